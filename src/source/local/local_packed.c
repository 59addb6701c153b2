/* A compressed log, or a tarball of a run's files, unpacked a piece at each turn of the loop. Nothing is written under
 * a name from the archive. */
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/unpacker.h"
#include "session/profile_files.h"
#include "source/local/feed.h"
#include "source/local/local_kinds.h"
#include "source/local/run_files.h"

struct packed_source {
    struct session *session;
    struct unpacker *input;
    struct run_files *files; /* NULL unless it is a tarball */
    struct feed feed;        /* has a stream if it is a log */
    video_sources videos;    /* the session's once the tarball has ended */
    bool in_entry;
    char *entry_path;
    int entry_fd; /* where a wanted entry is going, or -1 */
    struct timer timer;
    char chunk[FEED_CHUNK];
};

static void close_packed(void *context)
{
    struct packed_source *source = context;
    timer_stop(&source->timer);
    unpacker_free(source->input);
    run_files_free(source->files);
    feed_free(&source->feed);
    video_sources_free(&source->videos);
    if (source->entry_fd >= 0)
        close(source->entry_fd);
    free(source->entry_path);
    free(source);
}

/* A directory's own videos are those of its tarball too. */
static bool wants_video(const struct packed_source *source, const char *path)
{
    return video_container(path) && !source->session->identity.videos && source->videos.count <= VIDEO_MAX_FILES;
}

/* A tarball is usually of one folder, whose name is no part of a video's. */
static size_t top_folder_length(const video_sources *videos)
{
    const char *first = videos->items[0].path;
    size_t dot = text_starts(first, "./") ? strlen("./") : 0, length = dot + strcspn(first + dot, "/") + 1;
    bool shared = first[length - 1];
    vec_each (video, videos)
        shared = shared && strncmp(video->path, first, length) == 0;
    return shared ? length : 0;
}

static void hand_over_videos(struct packed_source *source)
{
    struct session_identity *identity = &source->session->identity;
    size_t skipped = top_folder_length(&source->videos);
    vec_each (video, &source->videos) {
        const char *below = video->path + (skipped ? skipped : text_starts(video->path, "./") ? strlen("./") : 0);
        vec_push(&identity->packed_videos,
                 (struct video_source){mem_printf("%s/%s", identity->name, below), video->copy});
        video->copy = -1;
    }
    mem_replace(&identity->videos, identity->name);
}

static void end_entry(struct packed_source *source)
{
    if (source->entry_fd >= 0 && video_container(source->entry_path))
        vec_push(&source->videos, (struct video_source){mem_strdup(source->entry_path), source->entry_fd});
    else if (source->entry_fd >= 0)
        run_files_add(source->files, source->entry_path, source->entry_fd);
    source->entry_fd = -1;
    source->in_entry = false;
}

/* What came before the damage is worth reading: a download or a gzip that was cut off is common. */
static void finish(struct packed_source *source, bool failed)
{
    const char *damage = unpacker_trouble(source->input, failed);
    struct session *session = source->session;
    struct error error = {0};
    end_entry(source);
    if (source->videos.count)
        hand_over_videos(source);
    bool any = source->files ? run_files_finish(source->files) > 0 || session->identity.videos
                             : source->feed.stream && feed_finish(&source->feed, &error) &&
                                   (!damage || stream_size(source->feed.stream));
    if (any && damage) {
        char *line = mem_printf("\n" SESSION_LEFT_OUT_MARKER "the rest of the file cannot be unpacked (%s)\n", damage);
        stream_append(source->files ? session_add_pass_file(session, "archive", session_spool(session))
                                    : source->feed.stream,
                      line, strlen(line));
        free(line);
    }
    if (!any && damage)
        error_format(&error, STATUS_USAGE, "cannot unpack it: %s. Fetch the file again.", damage);
    else if (!any && !source->files && !source->feed.stream)
        error_format(&error, STATUS_USAGE,
                     "it is empty once unpacked. Check that the log was saved before it was packed.");
    else if (!any && error.status == STATUS_OK)
        error_format(&error, STATUS_USAGE, "it holds no file that rftop reads. " RUN_FILES_EXPECTED);
    source_finish(session, any ? NULL : &error);
}

static bool cannot_keep(struct error *error)
{
    return error_set(error, STATUS_USAGE, "cannot write a temporary file: %s. Set TMPDIR, or unpack it yourself.",
                     strerror(errno));
}

static bool begin_entry(struct packed_source *source, struct archive_entry *entry, struct error *error)
{
    struct session *session = source->session;
    const char *path = libarchive.entry_pathname(entry);
    source->in_entry = true;
    if (libarchive.format(source->input->archive) == ARCHIVE_FORMAT_RAW) {
        source->feed.stream = session_add_stream(session, NULL, session_spool(session));
        return true;
    }
    if (!source->files)
        source->files = run_files_new(session);
    if (!path || libarchive.entry_filetype(entry) != AE_IFREG ||
        !(run_files_wants(source->files, path) || wants_video(source, path)))
        return true;
    mem_replace(&source->entry_path, path);
    source->entry_fd = file_temporary();
    return source->entry_fd >= 0 || cannot_keep(error);
}

static bool take_data(struct packed_source *source, size_t length, struct error *error)
{
    if (source->files)
        return source->entry_fd < 0 || file_write_all(source->entry_fd, source->chunk, length) || cannot_keep(error);
    session_wake(source->session);
    return feed_add(&source->feed, source->chunk, length, error);
}

static void unpack(void *context)
{
    struct packed_source *source = context;
    struct error error = {0};
    struct archive_entry *entry = NULL;
    /* Each profile file is read before the next is unpacked, so that their temporary files do not pile up. */
    if (neff_loader_busy(source->session->profile_loader)) {
        timer_start(&source->timer, source->session->loop, 0, unpack, source);
        return;
    }
    la_ssize_t result = source->in_entry
                            ? libarchive.read_data(source->input->archive, source->chunk, sizeof source->chunk)
                            : libarchive.read_next_header(source->input->archive, &entry);
    if (source->in_entry ? result < 0 : result != ARCHIVE_OK && result != ARCHIVE_WARN) {
        finish(source, result != ARCHIVE_EOF);
        return;
    }
    if (!source->in_entry)
        begin_entry(source, entry, &error);
    else if (result > 0)
        take_data(source, (size_t)result, &error);
    else
        end_entry(source);
    if (error.status != STATUS_OK)
        source_finish(source->session, &error);
    else
        timer_start(&source->timer, source->session->loop, 0, unpack, source);
}

void source_open_packed(struct session *session, int fd)
{
    struct error error = {0};
    lseek(fd, 0, SEEK_SET);
    struct unpacker *input = unpacker_new(fd, &error);
    if (!input) {
        source_adopt(session, NULL, NULL);
        source_finish(session, &error);
        return;
    }
    struct packed_source *source = mem_alloc(sizeof *source);
    source->input = input;
    source->session = session;
    source->entry_fd = -1;
    source_adopt(session, close_packed, source);
    libarchive.read_support_format_tar(input->archive);
    if (unpacker_start(input) != ARCHIVE_OK)
        finish(source, true);
    else
        timer_start(&source->timer, session->loop, 0, unpack, source);
}
