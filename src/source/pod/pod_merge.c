#include "source/pod/pod_merge.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "session/session.h"
#include "store/pod_lines.h"

#define OVERLAP (3 * SECOND)
#define DISORDER (2 * SECOND) /* the most that two stamps are expected to be out of order */
#define LATE_START (5 * SECOND)
#define LOCK_PATIENCE (5 * SECOND)
#define MOST_DOUBTS 64
#define PIECE 16384

/* ---- The stored log ---- */

/* From the offset through the next newline; empty at the end. Valid until the next call. */
static struct slice line_at(struct pod_merge *merge, uint64_t offset)
{
    struct buf *window = &merge->window;
    if (offset < merge->window_start || offset > merge->window_start + window->length) {
        buf_truncate(window, 0);
        merge->window_start = offset;
    }
    for (size_t searched = 0;;) {
        size_t skipped = (size_t)(offset - merge->window_start);
        const char *start = buf_text(window) + skipped;
        const char *end = memchr(start + searched, '\n', window->length - skipped - searched);
        if (end)
            return (struct slice){start, (size_t)(end - start) + 1};
        buf_drop_front(window, skipped);
        merge->window_start = offset;
        searched = window->length;
        size_t got = stream_read(merge->stream, offset + searched, buf_reserve(window, PIECE), PIECE);
        buf_commit(window, got);
        if (!got)
            return (struct slice){"", 0};
    }
}

/* The start of a line within `span` of the end. */
static uint64_t line_near_end(struct pod_merge *merge, uint64_t span)
{
    uint64_t size = stream_size(merge->stream);
    return span >= size ? 0 : size - span + line_at(merge, size - span).length;
}

static void find_last(struct pod_merge *merge)
{
    merge->known = stream_size(merge->stream);
    merge->anchor = 0;
    for (uint64_t span = 1024; !merge->anchor && span / 4 < merge->known + 256; span *= 4) {
        uint64_t at = line_near_end(merge, span);
        for (struct slice line; (line = line_at(merge, at)).length; at += line.length) {
            nanos stamp;
            size_t prefix = pod_line_stamp(line, &stamp);
            if (prefix && !slice_starts(slice_after(line, prefix), SESSION_GAP_MARKER)) {
                merge->last = stamp;
                merge->anchor = at + line.length;
            }
        }
    }
}

static bool try_lock(const struct pod_merge *merge)
{
    return flock(merge->stream->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* A process that was stopped while holding the lock must not stop this one for good. */
bool pod_merge_lock(struct pod_merge *merge)
{
    if (merge->detached || try_lock(merge)) {
        merge->locked_out_at = 0;
        return true;
    }
    if (!merge->locked_out_at)
        merge->locked_out_at = clock_steady();
    merge->detached = clock_steady() - merge->locked_out_at > LOCK_PATIENCE;
    return merge->detached;
}

void pod_merge_open(struct pod_merge *merge)
{
    merge->stream->stored = file_whole_lines(merge->stream->fd, 0, merge->stream->stored);
    find_last(merge);
}

/* Takes in what other processes have added. Taking a lock that is already held costs nothing. */
static void lock(struct pod_merge *merge)
{
    struct stream *stream = merge->stream;
    struct stat file;
    merge->detached = merge->detached || !try_lock(merge);
    if (!merge->detached && fstat(stream->fd, &file) == 0 && S_ISREG(file.st_mode)) {
        off_t whole = (off_t)file_whole_lines(stream->fd, 0, (uint64_t)file.st_size);
        bool repaired = whole == file.st_size || ftruncate(stream->fd, whole) == 0;
        if (!repaired || (stream->unsaved.length && (uint64_t)whole != stream->stored))
            merge->detached = true;
        else
            stream->stored = (uint64_t)whole;
    }
    if (merge->known != stream_size(stream)) {
        uint64_t anchor = merge->anchor;
        buf_free(&merge->window);
        find_last(merge);
        merge->overtaken = merge->overtaken || merge->anchor > anchor;
    }
}

static void store_and_unlock(struct pod_merge *merge, struct buf *fresh)
{
    if (merge->detached)
        buf_add(&merge->stream->unsaved, buf_text(fresh), fresh->length);
    else if (fresh->length || merge->stream->unsaved.length)
        stream_append(merge->stream, buf_text(fresh), fresh->length);
    merge->known = stream_size(merge->stream);
    flock(merge->stream->fd, LOCK_UN);
    buf_free(fresh);
}

/* ---- A reply ---- */

static void forget_doubts(struct pod_merge *merge)
{
    buf_free(&merge->doubtful);
    merge->doubts = 0;
}

nanos pod_merge_begin(struct pod_merge *merge)
{
    lock(merge);
    for (uint64_t span = PIECE;; span *= 2) {
        nanos stamp;
        merge->cursor = line_near_end(merge, span);
        if (!merge->cursor ||
            (pod_line_stamp(line_at(merge, merge->cursor), &stamp) && stamp < merge->last - 2 * DISORDER))
            break;
    }
    store_and_unlock(merge, &(struct buf){0});
    forget_doubts(merge);
    merge->added = 0;
    merge->gap_why = NULL;
    merge->matched = merge->overtaken = false;
    nanos from = merge->suspect ? MIN_OF(merge->suspect, merge->last) : merge->last;
    return from > OVERLAP ? from - OVERLAP : 0;
}

bool pod_merge_joined(const struct pod_merge *merge)
{
    return merge->cursor >= merge->anchor;
}

bool pod_merge_accounted_for(const struct pod_merge *merge)
{
    return pod_merge_joined(merge) || merge->overtaken;
}

/* Stored lines that are passed over on the way have been rotated off the node. */
static bool match(struct pod_merge *merge, uint64_t at, struct slice line)
{
    for (struct slice stored; (stored = line_at(merge, at)).length; at += stored.length) {
        if (stored.length == line.length && memcmp(stored.data, line.data, line.length) == 0) {
            merge->cursor = at + stored.length;
            merge->matched = true;
            forget_doubts(merge);
            return true;
        }
    }
    return false;
}

static bool is_old(struct pod_merge *merge, struct slice line, nanos stamp)
{
    bool given_up = merge->doubts >= MOST_DOUBTS && stamp < merge->last; /* each miss costs a search */
    if (stamp < merge->last - DISORDER || given_up || match(merge, merge->cursor, line))
        return true;
    if (pod_merge_joined(merge))
        return false;
    if (stamp > merge->last) /* new, unless it is from before the node's clock was set back */
        return !merge->matched && match(merge, 0, line);
    if (merge->doubts++ < MOST_DOUBTS)
        buf_add(&merge->doubtful, line.data, line.length);
    return true;
}

static bool seems_replayed(struct pod_merge *merge, uint64_t hash, nanos stamp)
{
    if (stamp >= merge->last || merge->last < merge->trusted_until)
        return false;
    bool seen = stamp < merge->last - DISORDER;
    for (size_t at = 0; at < MIN_OF(merge->recent_count, POD_MERGE_RECENT) && !seen; at++)
        seen = merge->recent[at] == hash;
    if (seen) {
        merge->trusted_until = merge->last + SECOND;
        merge->suspect = stamp;
    }
    return seen;
}

static void add_marker(struct pod_merge *merge, nanos from, nanos to, const char *why, struct buf *fresh)
{
    merge->gap_why = NULL;
    if (merge->anchor >= merge->known) { /* or one is there already */
        buf_printf(fresh, "%s " SESSION_GAP_MARKER "from %s to %s: ", timestamp_format(from).text,
                   timestamp_format_seconds(from).text, to ? timestamp_format_seconds(to).text : "the end");
        text_add_safe(fresh, why, strlen(why));
        buf_add_char(fresh, '\n');
    }
    buf_add(fresh, buf_text(&merge->doubtful), merge->doubtful.length);
    forget_doubts(merge);
}

static enum merge_result take_line(struct pod_merge *merge, struct slice line, struct buf *fresh)
{
    nanos stamp = merge->last;
    pod_line_stamp(line, &stamp);
    if (merge->cursor < merge->known && is_old(merge, line, stamp))
        return MERGE_OK;
    if (!merge->matched && !merge->added && merge->vouched && stamp > merge->vouched) {
        merge->refused = stamp;
        return MERGE_FOREIGN;
    }
    uint64_t hash = map_hash(line);
    if (seems_replayed(merge, hash, stamp))
        return MERGE_REPLAYED;
    if (!pod_merge_joined(merge))
        add_marker(merge, merge->last, stamp, "the node rotated the log before rftop could read on", fresh);
    else if (merge->gap_why && stamp == merge->gap_before)
        add_marker(merge, merge->last, stamp, merge->gap_why, fresh);
    else if (!merge->last && merge->started && stamp > merge->started + LATE_START)
        add_marker(merge, merge->started, stamp, "the log begins late, so the node may have rotated its start", fresh);
    buf_add(fresh, line.data, line.length);
    merge->recent[merge->recent_count++ % POD_MERGE_RECENT] = hash;
    merge->cursor = merge->anchor = merge->known + fresh->length;
    merge->last = stamp;
    merge->suspect = 0;
    merge->added++;
    return MERGE_OK;
}

enum merge_result pod_merge_take(struct pod_merge *merge, struct slice lines)
{
    enum merge_result result = MERGE_OK;
    struct buf fresh = {0};
    lock(merge);
    for (const char *end; result == MERGE_OK && lines.length && (end = memchr(lines.data, '\n', lines.length));) {
        size_t length = (size_t)(end - lines.data) + 1;
        result = take_line(merge, (struct slice){lines.data, length}, &fresh);
        lines = slice_after(lines, length);
    }
    store_and_unlock(merge, &fresh);
    return result;
}

void pod_merge_expect_gap(struct pod_merge *merge, nanos before, const char *why)
{
    merge->gap_before = before;
    merge->gap_why = why;
}

void pod_merge_mark_gap(struct pod_merge *merge, const char *why)
{
    struct buf fresh = {0};
    lock(merge);
    add_marker(merge, merge->last ? merge->last : merge->started ? merge->started : clock_wall(), 0, why, &fresh);
    store_and_unlock(merge, &fresh);
    find_last(merge);
    merge->cursor = merge->known;
}

void pod_merge_free(struct pod_merge *merge)
{
    buf_free(&merge->doubtful);
    buf_free(&merge->window);
}
