#include "session/intake.h"

#include "base/redact.h"
#include "session/line_reader.h"

enum {
    READ_BYTES = 64 << 10,
    REREAD_BYTES = 16 << 10,
    MARK_LINES = 256, /* a line is found again from the mark before it, which is at most this far back */
    MARK_BYTES = 64 << 10,
    LINES_PER_CLOCK_CHECK = 64,
};

struct mark {
    uint32_t line;
    uint64_t offset;
};

/* One stream, and how far it has been taken in. */
struct lane {
    struct stream *stream;
    size_t number;
    struct line_reader line_reader;
    uint32_t lines;
    bool waiting; /* what is left is the start of a line, or belongs to a pass that the log has not reached */
    uint64_t waiting_size;
    VEC(struct mark) marks;
    struct mark next_mark; /* due at this line or this offset */
    struct line_reader rereader;
    uint32_t reread_line; /* the line that the rereader is at; 0 for none */
};

struct intake {
    struct fold *fold;
    bool keep_lines;
    VEC(struct lane) lanes;
    struct unwrapper unwrapper;
    struct buf unmasked;
};

struct intake *intake_new(struct fold *fold, bool keep_lines)
{
    struct intake *intake = mem_alloc(sizeof *intake);
    intake->fold = fold;
    intake->keep_lines = keep_lines;
    intake->unwrapper.show_pieces = true;
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    vec_each (lane, &intake->lanes) {
        line_reader_free(&lane->line_reader);
        line_reader_free(&lane->rereader);
        vec_free(&lane->marks);
        stream_free(lane->stream);
    }
    vec_free(&intake->lanes);
    unwrapper_free(&intake->unwrapper);
    buf_free(&intake->unmasked);
    free(intake);
}

void intake_add(struct intake *intake, struct stream *stream, size_t number)
{
    vec_push(&intake->lanes, (struct lane){.stream = stream,
                                           .number = number,
                                           .line_reader = {.stream = stream, .read_size = READ_BYTES},
                                           .rereader = {.stream = stream, .read_size = REREAD_BYTES}});
}

void intake_set_ended(struct intake *intake, bool ended)
{
    vec_each (lane, &intake->lanes) {
        lane->stream->ended = ended;
        if (!ended) /* half a line may have been taken for a whole one, which rereading would not repeat */
            lane->next_mark = (struct mark){0};
    }
}

static void take(struct intake *intake, struct lane *lane, const struct raw_line *raw)
{
    lane->lines++;
    if (intake->keep_lines && (lane->lines >= lane->next_mark.line || raw->offset >= lane->next_mark.offset)) {
        vec_push(&lane->marks, (struct mark){lane->lines, raw->offset});
        lane->next_mark = (struct mark){lane->lines + MARK_LINES, raw->offset + MARK_BYTES};
    }
    fold_line(intake->fold, lane->number, raw->text, raw->plain);
    if (raw->cut)
        fold_line_was_cut(intake->fold);
    line_reader_advance(&lane->line_reader);
}

/* The lane whose next line was written first; of equals the log, and then the one added first. */
static struct lane *pick(struct intake *intake, bool *alone, bool *skipping)
{
    struct lane *best = NULL;
    nanos best_time = 0;
    int candidates = 0;
    vec_each (lane, &intake->lanes)
        if (lane->number == 0 && lane->stream->ended &&
            line_reader_offset(&lane->line_reader) == stream_size(lane->stream))
            fold_log_ended(intake->fold);
    vec_each (lane, &intake->lanes) {
        struct raw_line raw;
        nanos time = 0;
        bool has_line = line_reader_peek(&lane->line_reader, &raw);
        bool skips = !has_line && !line_reader_starved(&lane->line_reader);
        *skipping |= skips;
        candidates += has_line;
        lane->waiting = !skips && !(has_line && fold_stream_ready(intake->fold, lane->number));
        lane->waiting_size = stream_size(lane->stream);
        if (lane->waiting || skips)
            continue;
        timestamp_parse(raw.text.data, raw.text.length, &time);
        if (!best || time < best_time || (time == best_time && lane->number < best->number)) {
            best = lane;
            best_time = time;
        }
    }
    *alone = candidates == 1;
    return *skipping ? NULL : best;
}

bool intake_take(struct intake *intake, nanos duration)
{
    nanos deadline = clock_steady() + duration;
    bool more = true;
    while (more && clock_steady() < deadline) {
        bool alone = false, skipping = false;
        struct lane *lane = pick(intake, &alone, &skipping);
        struct raw_line raw;
        size_t bytes = 0;
        more = lane || skipping;
        for (int left = alone ? LINES_PER_CLOCK_CHECK : 1;
             lane && left && bytes < READ_BYTES && line_reader_peek(&lane->line_reader, &raw); left--) {
            bytes += raw.text.length;
            take(intake, lane, &raw);
        }
    }
    vec_each (lane, &intake->lanes)
        if (!intake->keep_lines)
            stream_release(lane->stream, lane->line_reader.window_offset + lane->line_reader.window.length);
    return more;
}

uint64_t intake_backlog(const struct intake *intake, uint64_t *total)
{
    uint64_t size = 0, left = 0;
    vec_each (lane, &intake->lanes) {
        uint64_t held = stream_size(lane->stream);
        size += held;
        if (!lane->waiting || held != lane->waiting_size)
            left += held - line_reader_offset(&lane->line_reader);
    }
    if (total)
        *total = size;
    return left;
}

static bool reread(struct lane *lane, uint32_t line, struct raw_line *raw)
{
    size_t marks = RUN_COUNT_UNTIL(&lane->marks, line);
    if (!marks || line > lane->lines)
        return false;
    const struct mark *mark = &lane->marks.items[marks - 1];
    if (lane->reread_line <= mark->line || lane->reread_line > line) {
        line_reader_seek(&lane->rereader, mark->offset);
        lane->reread_line = mark->line;
    }
    for (;;) {
        if (!line_reader_peek(&lane->rereader, raw)) {
            if (line_reader_starved(&lane->rereader))
                return false;
            continue;
        }
        if (lane->reread_line == line)
            return true;
        line_reader_advance(&lane->rereader);
        lane->reread_line++;
    }
}

struct shown {
    struct buf *text;
    nanos time;
};

/* Of stretches that overwrite one another, a terminal would be left showing the last. */
static void show_line(void *context, struct line *line)
{
    struct shown *shown = context;
    shown->time = line->time;
    if (!line->whole.length)
        return;
    buf_truncate(shown->text, 0);
    buf_add(shown->text, line->whole.data, line->whole.length);
}

bool intake_line(struct intake *intake, struct place place, struct buf *out, nanos *time)
{
    struct shown shown = {&intake->unmasked, 0};
    struct raw_line raw;
    bool found = false;
    buf_truncate(out, 0);
    buf_truncate(shown.text, 0);
    vec_each (lane, &intake->lanes)
        if (lane->number == place.stream)
            found = reread(lane, place.line, &raw);
    if (found) {
        unwrap(&intake->unwrapper, raw.text, raw.plain, show_line, &shown);
        redact_add_safe(out, (struct slice){buf_text(shown.text), shown.text->length});
        for (char *at = out->data; at && (at = strchr(at, '\n'));) /* a JSON record may hold several lines */
            *at = ' ';
        if (raw.cut)
            buf_add_text(out, " [rftop: the rest of this line was left out]");
    }
    if (time)
        *time = shown.time;
    return found;
}
