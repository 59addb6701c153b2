#include "source/tap/tap_reader.h"

#include <math.h>

#include "source/tap/stack_text.h"
#include "source/tap/tap_files.h"
#include "source/tap/tap_owners.h"
#include "source/tap/tap_probe.h"
#include "source/tap/tap_resources.h"
#include "source/tap/tap_takeover.h"
#include "source/tap/tap_telemetry.h"

/* From `date +%s.%N`. Some know no %N, and then the instant is only known to the second. 0 if unknown. */
static nanos read_instant(struct slice word, bool *precise)
{
    const char *dot = word.length ? memchr(word.data, '.', word.length) : NULL;
    double seconds = slice_number(word);
    *precise = dot && dot < word.data + word.length - 1 && !isnan(seconds);
    if (!*precise && dot)
        seconds = slice_number((struct slice){word.data, (size_t)(dot - word.data)});
    return seconds > 0 && seconds < 7e9 ? (nanos)(seconds * (double)SECOND) : 0;
}

/* A process id, or a file's key, which may be negative. 0 if it is neither. */
static int next_id(struct slice *arguments)
{
    struct slice word = slice_next_word(arguments);
    bool negative = slice_starts(word, "-");
    double id = slice_number(slice_after(word, negative));
    return id > 0 && id < 1e9 ? (int)(negative ? -id : id) : 0;
}

/* The instant at which the node had been up for that long, or 0. */
static nanos instant_at(const struct tap_reader *reader, double uptime)
{
    return uptime >= 0 && uptime < 1e9 ? reader->booted + (nanos)(uptime * (double)SECOND) : 0;
}

static void take_hello(struct tap_reader *reader, struct slice arguments)
{
    bool precise;
    reader->sampler.script = next_id(&arguments);
    reader->sampler.page_size = slice_number(slice_next_word(&arguments));
    nanos there = read_instant(slice_next_word(&arguments), &precise), here = clock_wall();
    bool agrees = !there || (!precise && here >= there && here < there + 2 * SECOND);
    reader->clock_offset = agrees ? 0 : there + (precise ? 0 : SECOND / 2) - here;
    reader->booted = 0;
    reader->booted = tap_reader_now(reader) - instant_at(reader, slice_number(slice_next_word(&arguments)));
}

static void take_end(struct tap_reader *reader, struct slice arguments)
{
    (void)arguments;
    reader->ended = true;
}

static void take_open(struct tap_reader *reader, struct slice arguments)
{
    bool precise;
    int key = next_id(&arguments);
    struct slice how = slice_next_word(&arguments);
    nanos written = read_instant(slice_next_word(&arguments), &precise), now = tap_reader_now(reader);
    tap_files_open(&reader->files, key, how, slice_trim(arguments));
    struct tap_file *file = tap_files_find(&reader->files, key);
    if (file)
        file->written = written && now - written > (precise ? 0 : 2 * SECOND) ? written : 0;
}

static void hold(struct tap_reader *reader, const struct tap_file *file)
{
    fold_hold_stream(reader->files.session->fold, file->stream->number, true);
    reader->holding = reader->held_anew = true;
}

static void take_owner(struct tap_reader *reader, struct slice arguments)
{
    enum { TICKS_PER_SECOND = 100 };
    struct tap_file *file = tap_files_find(&reader->files, next_id(&arguments));
    struct file_owner owner = {.writer = WRITER_RANKS, .launcher = next_id(&arguments)};
    double rank = slice_number(slice_next_word(&arguments));
    owner.rank = rank >= 0 && rank < RUN_MAX_RANKS ? (int)rank : NO_RANK;
    owner.shared = slice_is(slice_next_word(&arguments), "1");
    owner.started = instant_at(reader, slice_number(slice_next_word(&arguments)) / (double)TICKS_PER_SECOND);
    owner.seen = instant_at(reader, slice_number(slice_next_word(&arguments)));
    if (file && tap_owners_add(&reader->files, file, owner))
        hold(reader, file);
}

static void take_found(struct tap_reader *reader, struct slice arguments)
{
    (void)arguments;
    tap_owners_find_starts(&reader->files);
}

/* Lines are stamped on arrival, but those that were already in a file when it was opened get its time of writing:
 * an attach to a run that has been hung for an hour must not make it look alive. */
static void take_data(struct tap_reader *reader, struct slice arguments)
{
    struct tap_file *file = reader->file = tap_files_find(&reader->files, next_id(&arguments));
    struct session_status *status = &reader->files.session->status;
    nanos now = tap_reader_now(reader);
    if (!file)
        return;
    tap_owners_resume(&reader->files, file);
    reader->stamp = file->written ? MIN_OF(file->written, now) : now;
    file->written = 0;
    nanos at = clock_steady() - (now - reader->stamp);
    status->last_line_at = status->last_line_at ? MAX_OF(status->last_line_at, at) : at;
}

static void take_data_body(struct tap_reader *reader, struct slice text, bool ends_line)
{
    if (reader->file)
        tap_files_add(&reader->files, reader->file, text, ends_line, reader->stamp);
}

static void take_close(struct tap_reader *reader, struct slice arguments)
{
    struct tap_file *file = tap_files_find(&reader->files, next_id(&arguments));
    if (file)
        tap_files_finish(&reader->files, file, tap_reader_now(reader));
}

static void take_hook_line(struct tap_reader *reader, struct slice text, bool ends_line)
{
    (void)ends_line;
    cJSON *record = stack_text_hook_record(text);
    if (record)
        tap_telemetry_add(&reader->files, tap_reader_now(reader), record);
}

/* Every record that the script sends. One that is not here is passed over with its body. */
static const struct tap_record {
    const char *word;
    void (*take)(struct tap_reader *reader, struct slice arguments);            /* or NULL */
    void (*body)(struct tap_reader *reader, struct slice text, bool ends_line); /* or NULL; see tap_wire.body */
} records[] = {
    {"hello", take_hello, NULL},
    {"end", take_end, NULL},
    {"open", take_open, NULL},
    {"owner", take_owner, NULL},
    {"found", take_found, NULL},
    {"data", take_data, take_data_body},
    {"close", take_close, NULL},
    {"sample", tap_probe_begin, tap_probe_line},
    {"about", NULL, tap_probe_line},
    {"memory", tap_probe_memory, NULL},
    {"captures", tap_probe_captures, NULL},
    {"sampled", tap_probe_end, NULL},
    {"weighed", tap_probe_weigh, NULL},
    {"space", NULL, tap_resources_space_line},
    {"folders", NULL, tap_resources_folder_line},
    {"cache", tap_resources_cache, NULL},
    {"devices", tap_resources_devices, tap_resources_device_line},
    {"measured", tap_resources_end, NULL},
    {"hook", NULL, take_hook_line},
};

static void flush(struct tap_reader *reader)
{
    if (reader->file)
        tap_files_flush(&reader->files, reader->file);
}

static void on_record(void *context, struct slice word, struct slice arguments)
{
    struct tap_reader *reader = context;
    flush(reader);
    reader->file = NULL;
    reader->record = NULL;
    tap_files_take_over(&reader->files);
    for (size_t at = 0; at < COUNT_OF(records); at++)
        if (slice_is(word, records[at].word))
            reader->record = &records[at];
    if (reader->record && reader->record->take)
        reader->record->take(reader, arguments);
}

static void on_body(void *context, struct slice text, bool ends_line)
{
    struct tap_reader *reader = context;
    if (reader->record && reader->record->body)
        reader->record->body(reader, text, ends_line);
}

void tap_reader_start(struct tap_reader *reader, struct session *session, const struct stream *log,
                      const char *directory, bool to_continue)
{
    *reader = (struct tap_reader){.wire = {.record = on_record, .body = on_body, .context = reader}};
    tap_files_load(&reader->files, session, log, directory, to_continue);
    vec_each (file, &reader->files.list)
        hold(reader, file);
}

void tap_reader_feed(struct tap_reader *reader, struct slice bytes)
{
    tap_wire_feed(&reader->wire, bytes);
    flush(reader);
}

void tap_reader_release(struct tap_reader *reader)
{
    vec_each (file, &reader->files.list)
        fold_hold_stream(reader->files.session->fold, file->stream->number, false);
    reader->holding = false;
    session_wake(reader->files.session);
}

void tap_reader_reset(struct tap_reader *reader)
{
    reader->file = NULL;
    reader->record = NULL;
    reader->ended = false;
    sampler_free(&reader->sampler);
    tap_resources_reset(reader);
    tap_owners_give_up(&reader->files);
    vec_each (file, &reader->files.list) {
        file->open = false;
        file->unwatched = true;
    }
}

void tap_reader_free(struct tap_reader *reader)
{
    tap_reader_reset(reader);
    tap_files_take_over(&reader->files);
    tap_reader_release(reader);
    tap_files_free(&reader->files);
    tap_wire_free(&reader->wire);
}
