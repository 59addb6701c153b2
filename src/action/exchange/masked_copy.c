#include "action/exchange/masked_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "action/manifest/manifest_mask.h"
#include "base/file.h"
#include "base/redact.h"
#include "parse/unwrap.h"
#include "store/recording_archive.h"

#define PIECE ((size_t)128 << 10)
#define LONGEST_LINE ((size_t)16 << 20) /* a longer one is masked in parts */

struct masker {
    strings secrets;
    struct redact_state state;
    struct buf own, scratch, out;
    struct copy_hashes *hashes; /* or NULL */
    struct unwrapper unwrapper;
};

/* FNV-1a, which any cut into pieces leaves alike. */
static void fold_in(uint64_t *hash, struct slice bytes)
{
    for (size_t at = 0; at < bytes.length; at++)
        *hash = (*hash ^ (unsigned char)bytes.data[at]) * 0x100000001b3;
}

static void hash_printed(void *context, struct line *line)
{
    struct copy_hashes *hashes = context;
    if (line->text.length) {
        fold_in(&hashes->printed, line->text);
        fold_in(&hashes->printed, slice_of("\n"));
    }
}

static void mask_line(struct masker *masker, struct slice line)
{
    nanos time;
    size_t start = masker->out.length;
    size_t stamp = timestamp_parse(line.data, line.length, &time);
    stamp += stamp && stamp < line.length && line.data[stamp] == ' ';
    buf_add(&masker->out, line.data, stamp);
    line = manifest_mask_values(&masker->secrets, slice_after(line, stamp), &masker->own);
    line = redact_line(&masker->state, line, &masker->scratch);
    buf_add(&masker->out, line.data, line.length);
    if (masker->hashes)
        unwrap(&masker->unwrapper, (struct slice){buf_text(&masker->out) + start, masker->out.length - start}, false,
               hash_printed, masker->hashes);
}

/* Masks the whole lines at the front of `held`, and drops them from it. */
static void mask_lines(struct masker *masker, struct buf *held, bool last)
{
    struct slice rest = {buf_text(held), held->length};
    for (const char *end; (end = memchr(rest.data, '\n', rest.length));) {
        mask_line(masker, (struct slice){rest.data, (size_t)(end - rest.data)});
        buf_add_char(&masker->out, '\n');
        rest = slice_after(rest, (size_t)(end - rest.data) + 1);
    }
    if (rest.length && (last || rest.length > LONGEST_LINE)) {
        mask_line(masker, rest);
        rest.length = 0;
    }
    buf_drop_front(held, held->length - rest.length);
}

bool masked_copy_stream(const struct stream *stream, const cJSON *job, const char *path, struct copy_hashes *hashes,
                        struct error *error)
{
    struct masker masker = {manifest_secrets(job), .hashes = hashes};
    struct buf held = {0};
    int fd = file_create_private(path, error);
    bool written = fd >= 0;
    for (uint64_t offset = 0, size = stream_size(stream); written && offset < size;) {
        size_t got = stream_read(stream, offset, buf_reserve(&held, PIECE), (size_t)MIN_OF(PIECE, size - offset));
        buf_commit(&held, got);
        offset += got;
        mask_lines(&masker, &held, offset == size);
        if (hashes)
            fold_in(&hashes->written, (struct slice){masker.out.data, masker.out.length});
        written = file_write_all(fd, masker.out.data, masker.out.length) ||
                  error_set(error, STATUS_FAILED, "cannot write %s: %s. Free some space.", path, strerror(errno));
        buf_truncate(&masker.out, 0);
    }
    if (fd >= 0)
        close(fd);
    unwrapper_free(&masker.unwrapper);
    strings_free(&masker.secrets);
    buf_free(&masker.own);
    buf_free(&masker.scratch);
    buf_free(&masker.out);
    buf_free(&held);
    return written;
}

static bool copy_lines(const char *from, const char *to, const cJSON *job, struct error *error)
{
    int fd = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return error_set(error, STATUS_USAGE, "cannot read %s: %s. Check its permissions.", from, strerror(errno));
    struct stream *stream = stream_new(fd);
    bool copied = masked_copy_stream(stream, job, to, NULL, error);
    stream_free(stream);
    return copied;
}

/* Masking its text could break its syntax, so the values are masked one by one. Takes the tree. */
static bool copy_tree(cJSON *tree, const char *to, const cJSON *job, bool masked, struct error *error)
{
    if (masked)
        manifest_mask_tree(job, tree);
    char *text = cJSON_Print(tree);
    int fd = file_create_private(to, error);
    bool written =
        fd >= 0 && (file_write_all(fd, text, strlen(text)) ||
                    error_set(error, STATUS_FAILED, "cannot write %s: %s. Free some space.", to, strerror(errno)));
    if (fd >= 0)
        close(fd);
    cJSON_free(text);
    cJSON_Delete(tree);
    return written;
}

bool masked_copy_recording(const struct recording *recording, const char *folder, bool whole_manifest,
                           struct error *error)
{
    cJSON *job = recording_manifest(recording, &(struct error){0});
    strings paths = {0};
    bool copied = true;
    recording_travelling_files(recording->directory, &paths);
    for (size_t at = 0; at < paths.count && copied; at++) {
        const char *path = paths.items[at];
        char *from = recording_path(recording, path), *to = mem_printf("%s/%s", folder, path);
        bool is_manifest = text_equal(path, RECORDING_MANIFEST);
        cJSON *tree = text_ends(path, ".json") ? json_load(from, &(struct error){0}) : NULL;
        /* A manifest that cannot be read cannot be masked, and nor can a draft of one that a crash left behind. */
        if (tree)
            copied = copy_tree(tree, to, job, !(is_manifest && whole_manifest), error);
        else if (!text_starts(path, RECORDING_MANIFEST))
            copied = copy_lines(from, to, job, error);
        free(from);
        free(to);
    }
    strings_free(&paths);
    cJSON_Delete(job);
    return copied;
}
