/* The loader of trace.h: scan the JSON, pair B with E, sum the spans, and total them. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/unpacker.h"
#include "profile/trace/pairing.h"
#include "profile/trace/self_time.h"
#include "profile/trace/totals.h"

enum { BYTES_A_STEP = 512 << 10, SPANS_A_STEP = 16384 };
#define READING_SHARE 0.85 /* of the time, roughly */

enum stage { STAGE_READING, STAGE_PAIRING, STAGE_SUMMING, STAGE_DONE };

struct trace_loader {
    char *name;
    double size; /* NAN for a pipe */
    struct unpacker *input;
    struct decoder decoder;
    enum stage stage;
    struct scan scan;
    struct accounts accounts;
    struct sorter *marks, *spans;
    struct pairing pairing;
    struct self_time sums;
    uint64_t bad_events;
    uint64_t work, worked; /* spans and marks to take from the sorters */
    struct trace *trace;
};

static bool open_input(struct trace_loader *loader, const char *path, struct error *error)
{
    struct stat found;
    struct archive_entry *entry;
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(error, STATUS_USAGE, "cannot open %s: %s. Check the path.", path, strerror(errno));
    loader->size = fstat(fd, &found) == 0 && S_ISREG(found.st_mode) ? (double)found.st_size : NAN;
    if (!(loader->input = unpacker_new(fd, error)))
        return false;
    libarchive.read_support_format_empty(loader->input->archive);
    int result = unpacker_start(loader->input);
    if (result == ARCHIVE_OK)
        result = libarchive.read_next_header(loader->input->archive, &entry);
    if (result == ARCHIVE_EOF && !unpacker_trouble(loader->input, false))
        return error_set(error, STATUS_USAGE, "%s is empty. Check that the profiler finished writing it.",
                         loader->name);
    return result == ARCHIVE_OK || error_set(error, STATUS_USAGE, "cannot read %s: %s. Check that the file is whole.",
                                             loader->name, unpacker_trouble(loader->input, true));
}

struct trace_loader *trace_loader_open(const char *path, struct error *error)
{
    struct trace_loader *loader = mem_alloc(sizeof *loader);
    loader->name = mem_strdup(strcmp(path, "-") == 0 ? "standard input" : path);
    loader->trace = mem_alloc(sizeof *loader->trace);
    loader->marks = sorter_new();
    loader->pairing.spans = loader->spans = sorter_new();
    loader->pairing.accounts = loader->sums.accounts = &loader->accounts;
    if (open_input(loader, path, error))
        return loader;
    trace_loader_close(loader);
    return NULL;
}

void trace_loader_close(struct trace_loader *loader)
{
    if (!loader)
        return;
    unpacker_free(loader->input);
    buf_free(&loader->scan.window);
    accounts_free(&loader->accounts);
    sorter_free(loader->marks);
    sorter_free(loader->spans);
    pairing_free(&loader->pairing);
    vec_free(&loader->sums.open);
    trace_free(loader->trace);
    free(loader->name);
    free(loader);
}

/* Warnings are made before the accounts' strings pass to the trace. */
PRINTF_LIKE(3, 4) static void warn(struct trace_loader *loader, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = mem_vprintf(format, arguments);
    va_end(arguments);
    vec_push(&loader->trace->warnings,
             (struct trace_warning){code, map_insert(&loader->accounts.texts, slice_of(message), 0)->key});
    free(message);
}

static void add_mark(struct trace_loader *loader, struct span *mark, bool ends)
{
    struct accounts_track *track = &loader->accounts.tracks.items[mark->track];
    track->unordered |= track->marked && mark->start < track->last_mark;
    track->marked = true;
    track->last_mark = mark->start;
    if (ends)
        mark->order |= PAIRING_END;
    else
        loader->accounts.rows.items[mark->row].begun = true;
    sorter_add(loader->marks, mark);
    loader->work += 1U + ends;
}

static void take_event(void *context, const struct scan_event *event)
{
    struct trace_loader *loader = context;
    if (!event->ph.length)
        return;
    struct span span = {.order = 2 * loader->trace->events++, .row = ACCOUNTS_NONE};
    int phase = event->ph.length == 3 ? event->ph.data[1] : 0;
    if (phase == 'M')
        accounts_describe(&loader->accounts, event);
    /* torch.profiler puts the recording itself on the timeline, as a span in a process of this name. */
    if ((phase != 'X' && phase != 'B' && phase != 'E') || (event->pid.length == 7 && slice_is(event->pid, "\"Spans\"")))
        return;
    if (!scan_nanoseconds(event->ts, &span.start) ||
        (phase == 'X' && (!scan_nanoseconds(event->dur, &span.length) || span.length < 0))) {
        loader->bad_events++;
        return;
    }
    span.track = accounts_track(&loader->accounts, event);
    if (span.track == ACCOUNTS_NONE)
        return;
    if (phase != 'E' || event->name.length > 2)
        span.row = accounts_row(&loader->accounts, span.track, event->name);
    if (phase == 'X') {
        sorter_add(loader->spans, &span);
        loader->work++;
    } else {
        add_mark(loader, &span, phase == 'E');
    }
}

/* `trouble` is why the bytes stopped early, or NULL. */
static bool finish_reading(struct trace_loader *loader, const char *trouble, struct error *error)
{
    const struct scan *scan = &loader->scan;
    bool empty = scan->found_events && scan->in_object && scan->state == SCAN_FINISHED;
    if (!loader->trace->events && !scan->oversized && !empty)
        return error_set(
            error, STATUS_USAGE,
            "%s has no Chrome trace events%s. Expected JSON with a \"traceEvents\" array, or a bare array, of "
            "objects with \"ph\", as torch.profiler writes; system_profile.json, .pftrace and .pb files are "
            "other formats.",
            loader->name, scan->found_events && !scan_is_whole(scan) ? " before it breaks off" : "");
    if (scan->state == SCAN_DAMAGED)
        warn(loader, "damaged", "The JSON is damaged at byte %" PRIu64 "; only the events before that are counted.",
             scan->offset);
    else if (trouble)
        warn(loader, "cut-off", "The file cannot be read to its end (%s); only the events before that are counted.",
             trouble);
    else if (!scan_is_whole(scan))
        warn(loader, "cut-off", "The file is cut off; only its whole events are counted.");
    loader->stage = STAGE_PAIRING;
    return true;
}

static bool read_some(struct trace_loader *loader, struct error *error)
{
    struct buf *window = &loader->scan.window;
    int result = ARCHIVE_OK;
    for (size_t taken = 0, size; taken < BYTES_A_STEP; taken += size) {
        const void *block;
        la_int64_t offset;
        result = libarchive.read_data_block(loader->input->archive, &block, &size, &offset);
        if (result != ARCHIVE_OK) {
            decoder_finish(&loader->decoder, window);
            break;
        }
        decoder_feed(&loader->decoder, block, size, window);
    }
    scan_window(&loader->scan, take_event, loader);
    if (result == ARCHIVE_OK && loader->scan.state < SCAN_FINISHED)
        return true;
    return finish_reading(loader, result == ARCHIVE_OK ? NULL : unpacker_trouble(loader->input, result < ARCHIVE_OK),
                          error);
}

static void finish(struct trace_loader *loader)
{
    const struct self_time *sums = &loader->sums;
    if (loader->pairing.unclosed)
        warn(loader, "unclosed-spans", "Left out for want of an E event: %" PRIu64 " B.", loader->pairing.unclosed);
    if (loader->pairing.unmatched)
        warn(loader, "unmatched-ends", "Left out for want of a B event: %" PRIu64 " E.", loader->pairing.unmatched);
    if (loader->bad_events)
        warn(loader, "bad-events", "Events left out for want of a usable ts or dur: %" PRIu64 ".", loader->bad_events);
    if (loader->scan.oversized)
        warn(loader, "limit", "Events left out for being over %zu MiB: %" PRIu64 ".", SCAN_MAX_EVENT >> 20,
             loader->scan.oversized);
    if (loader->accounts.names_cut)
        warn(loader, "limit", "Names cut at %d bytes, and summed together if they differ only after that: %zu.",
             ACCOUNTS_LONGEST_NAME, loader->accounts.names_cut);
    if (loader->accounts.crowded)
        warn(loader, "limit",
             "The trace is past a limit on names, threads or nesting (see rftop-trace(1)). Further names are summed as "
             "%s; further threads and levels are left out.",
             TRACE_OTHER_NAME);
    loader->trace->span_us = sums->spans ? (double)((uint64_t)sums->last - (uint64_t)sums->first) / 1000 : NAN;
    totals_fill(loader->trace, &loader->accounts);
    loader->stage = STAGE_DONE;
}

static void sum_some(struct trace_loader *loader)
{
    bool pairing = loader->stage == STAGE_PAIRING;
    struct span span;
    for (int taken = 0; sorter_next(pairing ? loader->marks : loader->spans, &span);) {
        if (pairing)
            pairing_add(&loader->pairing, &span);
        else
            self_time_add(&loader->sums, &span);
        loader->worked++;
        if (++taken == SPANS_A_STEP)
            return;
    }
    if (pairing) {
        pairing_finish(&loader->pairing);
        loader->stage = STAGE_SUMMING;
    } else {
        self_time_finish(&loader->sums);
        finish(loader);
    }
}

enum trace_step trace_loader_step(struct trace_loader *loader, struct error *error)
{
    if (loader->stage == STAGE_READING) {
        if (!read_some(loader, error))
            return TRACE_FAILED;
    } else if (loader->stage != STAGE_DONE) {
        sum_some(loader);
    }
    int failure = MAX_OF(sorter_failure(loader->marks), sorter_failure(loader->spans));
    if (failure) {
        error_format(error, STATUS_FAILED,
                     "cannot sort the events of %s in a temporary file: %s. Set TMPDIR to a directory with free space.",
                     loader->name, strerror(failure));
        return TRACE_FAILED;
    }
    return loader->stage == STAGE_DONE ? TRACE_DONE : TRACE_MORE;
}

struct trace_progress trace_loader_progress(const struct trace_loader *loader)
{
    struct trace_progress progress = {"summing", 1, loader->scan.offset, loader->trace ? loader->trace->events : 0};
    if (loader->stage == STAGE_READING) {
        double read = loader->scan.offset ? (double)unpacker_offset(loader->input) / loader->size : 0;
        progress.stage = "reading";
        progress.fraction = READING_SHARE * (read > 1 ? 1 : read);
    } else if (loader->stage != STAGE_DONE) {
        progress.fraction = READING_SHARE + (1 - READING_SHARE) * (double)loader->worked / (double)(loader->work + 1);
    }
    return progress;
}

struct trace *trace_loader_take(struct trace_loader *loader)
{
    struct trace *trace = loader->trace;
    loader->trace = NULL;
    return trace;
}
