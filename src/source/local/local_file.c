/* A file, and what is added to it. No portable call tells when a file changes or whether it still has a writer, so it
 * is polled, and taken to have ended once it has been still for long enough. If it then grows, the run goes on. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/diagnosis.h"
#include "source/local/feed.h"
#include "source/local/local_kinds.h"

#define POLL_INTERVAL (100 * MILLISECOND)
#define POLL_INTERVAL_WHEN_STILL (500 * MILLISECOND)
#define STILL_AFTER_LIKELY_END (10 * SECOND)
#define STILL_AFTER_ANYTHING (30 * MINUTE) /* a healthy compile has been silent for half of this */
/* A followed file is copied, so that its lines outlive a truncation, unless it is bigger than this when opened. */
#define LARGEST_COPY ((off_t)16 << 20)

enum { HEAD_BYTES = 4096, SAMPLE_BYTES = 256 };

struct sample {
    char bytes[SAMPLE_BYTES];
    size_t length;
};

struct file_source {
    struct session *session;
    char *path;
    int fd;
    off_t position;
    struct sample first, last; /* the run's first bytes, and those before `position` */
    bool replaced;             /* the file has begun anew, and what that means is not yet known */
    int later_runs;            /* the run's count when this file took over from another, or -1 */
    nanos grew_at;             /* on the steady clock */
    struct feed feed;
    struct timer timer;
};

static struct sample sample_at(int fd, off_t offset, off_t length)
{
    struct sample sample;
    ssize_t got = pread(fd, sample.bytes, (size_t)MIN_OF(length, SAMPLE_BYTES), offset);
    sample.length = got > 0 ? (size_t)got : 0;
    return sample;
}

static struct sample sample_before(int fd, off_t end)
{
    return sample_at(fd, MAX_OF(end - SAMPLE_BYTES, 0), end);
}

static bool samples_agree(const struct sample *a, const struct sample *b)
{
    return memcmp(a->bytes, b->bytes, MIN_OF(a->length, b->length)) == 0;
}

static void move_to(struct file_source *source, off_t position)
{
    if (source->first.length == (size_t)source->position && source->position < SAMPLE_BYTES)
        source->first = sample_at(source->fd, 0, position);
    source->position = position;
    source->last = sample_before(source->fd, position);
}

static void begin_run(struct file_source *source)
{
    struct session *session = source->session;
    char head[HEAD_BYTES];
    struct stat file;
    ssize_t length = pread(source->fd, head, sizeof head, 0);
    feed_free(&source->feed);
    source->feed = (struct feed){.stream = session_add_stream(session, NULL, session_spool(session))};
    source->later_runs = -1;
    source->position = 0;
    source->first.length = source->last.length = 0;
    if (length <= 0 || fstat(source->fd, &file) != 0)
        return;
    source->grew_at = clock_steady() - MAX_OF(clock_wall() - file.st_mtime * SECOND, 0);
    session->status.last_line_at = source->grew_at;
    bool copied = (session->flags & SESSION_FOLLOW) && file.st_size <= LARGEST_COPY;
    int head_fd =
        copied || !feed_is_needless((struct slice){head, (size_t)length}) ? -1 : fcntl(source->fd, F_DUPFD_CLOEXEC, 3);
    if (head_fd < 0)
        return;
    stream_set_head(source->feed.stream, head_fd, (uint64_t)file.st_size);
    source->feed.content = FEED_LINES;
    source->feed.decoder.decided = true;
    move_to(source, file.st_size);
}

/* Notices truncation, even if the file has since grown past where it was. */
static bool was_rewritten(const struct file_source *source)
{
    struct sample now = sample_before(source->fd, source->position);
    return now.length != source->last.length || !samples_agree(&now, &source->last);
}

static bool switch_if_rotated(struct file_source *source)
{
    struct stat opened, named;
    /* The writer goes on with the old file until it has been told, so wait for the new one's first bytes. */
    if (fstat(source->fd, &opened) != 0 || stat(source->path, &named) != 0 || !S_ISREG(named.st_mode) ||
        named.st_size == 0 || (opened.st_ino == named.st_ino && opened.st_dev == named.st_dev) ||
        opened.st_size > source->position)
        return false;
    int fd = open(source->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    close(source->fd);
    source->fd = fd;
    return true;
}

static void restart(struct file_source *source)
{
    session_restart(source->session);
    source->session->status.state = LINK_LIVE;
    begin_run(source);
}

/* A rotated log carries on where the old file stopped. One that starts as the run did has been saved again, and one
 * that follows the run's end is another run. Returns false while too little is there to tell. */
static bool judge_replacement(struct file_source *source)
{
    struct sample start = sample_at(source->fd, 0, SAMPLE_BYTES);
    bool same_start = samples_agree(&start, &source->first);
    if (!start.length || (same_start && start.length < source->first.length))
        return false;
    source->replaced = false;
    if (same_start || source->session->run->info.done) {
        restart(source);
    } else {
        source->later_runs = source->session->run->info.later_runs;
        source->position = 0;
        source->last.length = 0;
        source->feed.decoder = (struct decoder){0};
    }
    return true;
}

static bool has_ended(const struct file_source *source)
{
    const struct run *run = source->session->run;
    nanos still = clock_steady() - source->grew_at;
    if (source->feed.content == FEED_DOCUMENT)
        return still >= SECOND;
    if (session_backlog(source->session, NULL))
        return false;
    if (run->info.done)
        return still >= 2 * POLL_INTERVAL; /* the run directory may be named after the end marker */
    bool likely = run_looks_finished(run) || (run->now && !run->info.recognized);
    return still >= (likely ? STILL_AFTER_LIKELY_END : STILL_AFTER_ANYTHING);
}

static bool read_more(struct file_source *source, struct error *error)
{
    static char chunk[FEED_CHUNK];
    struct session *session = source->session;
    struct stat file;
    ssize_t got = pread(source->fd, chunk, sizeof chunk, source->position);
    if (got <= 0 || fstat(source->fd, &file) != 0)
        return false;
    if (session->source_ended)
        session_resume(session);
    session->status.state = LINK_LIVE;
    nanos age = clock_wall() - (file.st_mtime + 1) * SECOND; /* it is in whole seconds */
    session->status.last_line_at = source->grew_at = clock_steady() - MAX_OF(age, 0);
    move_to(source, source->position + got);
    session_wake(session);
    return feed_add(&source->feed, chunk, (size_t)got, error);
}

static void poll_file(void *context)
{
    struct file_source *source = context;
    struct session *session = source->session;
    struct error error = {0};
    bool follows = session->flags & SESSION_FOLLOW;
    if (source->later_runs >= 0 && session->run->info.later_runs > source->later_runs)
        restart(source); /* what looked like the rest of the run has turned out to be another */
    if (follows && !source->replaced)
        source->replaced = was_rewritten(source) || switch_if_rotated(source);
    bool grew = (!source->replaced || judge_replacement(source)) && read_more(source, &error);
    bool failed = error.status != STATUS_OK;
    if (failed || (!grew && !session->source_ended && (!follows || has_ended(source)))) {
        failed = failed || !feed_finish(&source->feed, &error);
        source_finish(session, failed ? &error : NULL);
    }
    if (failed || (!follows && !grew))
        return;
    bool still = clock_steady() - source->grew_at > STILL_AFTER_LIKELY_END && !session_backlog(session, NULL);
    timer_start(&source->timer, session->loop,
                grew    ? 0
                : still ? POLL_INTERVAL_WHEN_STILL
                        : POLL_INTERVAL,
                poll_file, source);
}

static void close_file(void *context)
{
    struct file_source *source = context;
    timer_stop(&source->timer);
    close(source->fd);
    feed_free(&source->feed);
    free(source->path);
    free(source);
}

void source_open_file(struct session *session, const char *path, int fd)
{
    struct file_source *source = mem_alloc(sizeof *source);
    *source = (struct file_source){.session = session, .path = mem_strdup(path), .fd = fd, .grew_at = clock_steady()};
    source_adopt(session, close_file, source);
    begin_run(source);
    timer_start(&source->timer, session->loop, 0, poll_file, source);
}
