#include "session/intake.h"

#include "base/redact.h"
#include "session/line_reader.h"
#include "session/notices.h"

enum {
    READ_BYTES = 32 << 10,
    READ_AHEAD_FROM = 2 << 20, /* bytes behind */
    REREAD_BYTES = 16 << 10,
    MARK_LINES = 256, /* a line is found again from the mark before it, which is about this far back at most */
    MARK_BYTES = 64 << 10,
    LINES_PER_CLOCK_CHECK = 64,
};

struct mark {
    uint32_t line;
    uint64_t offset;
};

enum lane_state {
    LANE_STARVED,  /* it has no whole line */
    LANE_SKIPPING, /* it is passing over the rest of a very long line, and the next one may be the earliest of all */
    LANE_HELD,     /* its next line belongs to a pass that the log has not reached */
    LANE_QUEUED,   /* its next line is in the heap */
    LANE_DRAINED,  /* it has ended, and every line has been taken in */
};

/* A queued lane, by the stamp of its next line. Of equals the lower stream number goes first. */
struct turn {
    nanos time;
    uint32_t number, lane;
};

/* One stream, and how far it has been taken in. */
struct lane {
    struct stream *stream;
    size_t number;
    struct line_reader line_reader;
    struct raw_line next; /* while it is queued */
    struct timestamp_memory stamps;
    uint32_t lines;
    enum lane_state state;
    uint64_t waiting_size; /* the stream's size when it was last found starved or held */
    struct notice ending;  /* its `ending` is known from when the source tells it until the stream is drained */
    VEC(struct mark) marks;
    struct mark next_mark; /* due at this line or this offset */
    struct line_reader rereader;
    uint32_t reread_line;        /* the line that the rereader is at; 0 for none */
    struct redact_state secrets; /* as of that line */
};

struct intake {
    struct fold *fold;
    bool keep_lines;
    VEC(struct lane) lanes;
    VEC(struct turn) heap;
    bool holding, skipping; /* some lane may be in that state */
    struct notices notices;
    unsigned long taken; /* lines and notices */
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
    vec_free(&intake->heap);
    notices_free(&intake->notices);
    unwrapper_free(&intake->unwrapper);
    buf_free(&intake->unmasked);
    free(intake);
}

void intake_add(struct intake *intake, struct stream *stream, size_t number)
{
    stream->number = number;
    vec_push(&intake->lanes, (struct lane){.stream = stream,
                                           .number = number,
                                           .line_reader = {.stream = stream, .read_size = READ_BYTES},
                                           .rereader = {.stream = stream, .read_size = REREAD_BYTES}});
}

void intake_set_ended(struct intake *intake, bool ended)
{
    vec_each (lane, &intake->lanes) {
        lane->stream->ended = ended;
        if (!ended && lane->state == LANE_DRAINED)
            lane->state = LANE_STARVED;
        if (!ended) /* half a line may have been taken for a whole one, which rereading would not repeat */
            lane->next_mark = (struct mark){0};
    }
}

void intake_end_stream(struct intake *intake, struct stream *stream, const struct ending *ending)
{
    stream->ended = true;
    vec_each (lane, &intake->lanes)
        if (lane->stream == stream && ending) {
            struct notice notice = {NOTICE_STREAM_ENDED, ending->time, .stream = lane->number, .ending = *ending};
            lane->ending = notices_keep(&intake->notices, notice);
            if (lane->state == LANE_DRAINED)
                lane->state = LANE_STARVED;
        }
}

void intake_replace_pod(struct intake *intake, const char *pod, nanos time)
{
    struct notice notice = {NOTICE_POD_REPLACED, time, .pod = pod};
    notices_add(&intake->notices, notices_keep(&intake->notices, notice));
}

void intake_set_job(struct intake *intake, const struct job_condition *condition)
{
    struct notice notice = {NOTICE_JOB, condition->time, .job = condition->status, .reason = condition->reason,
                            .message = condition->message};
    notices_add(&intake->notices, notices_keep(&intake->notices, notice));
}

/* Whether nothing from another lane, and no notice, is due by that time. */
static bool is_alone_until(const struct intake *intake, nanos time)
{
    for (size_t at = 1; at < MIN_OF(intake->heap.count, 3); at++)
        if (intake->heap.items[at].time <= time)
            return false;
    return !intake->notices.queue.count || intake->notices.queue.items[0].due > time;
}

static void count_lines(struct intake *intake, struct lane *lane, uint32_t count, uint64_t offset_of_last)
{
    intake->taken += count;
    lane->lines += count;
    if (intake->keep_lines && (lane->lines >= lane->next_mark.line || offset_of_last >= lane->next_mark.offset)) {
        vec_push(&lane->marks, (struct mark){lane->lines, offset_of_last});
        lane->next_mark = (struct mark){lane->lines + MARK_LINES, offset_of_last + MARK_BYTES};
    }
}

/* Takes in as many of the lines that were scanned ahead as nothing else comes between. Returns their bytes. */
static size_t take_scanned(struct intake *intake, struct lane *lane)
{
    struct line_reader *reader = &lane->line_reader;
    size_t start = reader->at;
    for (const struct scanned_line *scanned; (scanned = line_reader_scanned(reader));) {
        struct slice stored = {reader->window.text.data + scanned->start, scanned->length};
        if (!is_alone_until(intake, scanned->line.time) ||
            !fold_scanned_line(intake->fold, lane->number, scanned, stored))
            break;
        count_lines(intake, lane, scanned->chatter_lines + 1, reader->window_offset + scanned->start);
        line_reader_pass_scanned(reader, scanned);
        if (intake->holding) /* the line may have let another lane go on */
            break;
    }
    if (reader->rules)
        reader->scanning = fold_takes_scanned(intake->fold);
    return reader->at - start;
}

static size_t take_one(struct intake *intake, struct lane *lane)
{
    const struct raw_line *raw = &lane->next;
    count_lines(intake, lane, 1, raw->offset);
    fold_keyworded_line(intake->fold, lane->number, raw->text, raw->plain, &lane->line_reader.window.finds);
    if (raw->cut)
        fold_line_was_cut(intake->fold);
    line_reader_advance(&lane->line_reader);
    return raw->text.length;
}

static bool goes_before(const struct turn *a, const struct turn *b)
{
    return a->time != b->time ? a->time < b->time : a->number < b->number;
}

/* Puts the turn in the hole at `at`, or as far above it as it belongs. */
static void sift_up(struct turn *heap, size_t at, struct turn turn)
{
    for (; at && goes_before(&turn, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = turn;
}

/* Puts the turn in place of the first. Among interleaved streams it mostly belongs at the bottom, so the hole is moved
 * all the way down first, which takes half the comparisons. */
static void replace_first(struct intake *intake, struct turn turn)
{
    struct turn *heap = intake->heap.items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < intake->heap.count; at = child) {
        child += child + 1 < intake->heap.count && goes_before(&heap[child + 1], &heap[child]);
        heap[at] = heap[child];
    }
    sift_up(heap, at, turn);
}

static void drain(struct intake *intake, struct lane *lane)
{
    lane->state = LANE_DRAINED;
    fold_stream_drained(intake->fold, lane->number);
    if (lane->ending.ending.known)
        notices_add(&intake->notices, lane->ending);
    lane->ending.ending.known = false;
}

/* Looks for the lane's next line, and sets its state. Returns whether it should be in the heap, with that turn. */
static bool find_turn(struct intake *intake, struct lane *lane, struct turn *turn)
{
    bool has_line = line_reader_peek(&lane->line_reader, &lane->next);
    if (has_line && fold_stream_ready(intake->fold, lane->number)) {
        *turn = (struct turn){0, (uint32_t)lane->number, (uint32_t)(lane - intake->lanes.items)};
        if (intake->lanes.count > 1 || intake->notices.queue.count)
            timestamp_parse_next(&lane->stamps, lane->next.text.data, lane->next.text.length, &turn->time);
        lane->state = LANE_QUEUED;
        return true;
    }
    lane->state = has_line ? LANE_HELD : line_reader_starved(&lane->line_reader) ? LANE_STARVED : LANE_SKIPPING;
    lane->waiting_size = stream_size(lane->stream);
    intake->holding |= lane->state == LANE_HELD;
    intake->skipping |= lane->state == LANE_SKIPPING;
    if (lane->state == LANE_STARVED && lane->stream->ended)
        drain(intake, lane);
    return false;
}

static void queue_waiting_lanes(struct intake *intake, bool held_only)
{
    struct turn turn;
    intake->holding = false;
    intake->skipping &= held_only;
    vec_each (lane, &intake->lanes) {
        bool waits = held_only ? lane->state == LANE_HELD : lane->state != LANE_QUEUED && lane->state != LANE_DRAINED;
        if (waits && find_turn(intake, lane, &turn)) {
            vec_push(&intake->heap, turn);
            sift_up(intake->heap.items, intake->heap.count - 1, turn);
        }
    }
}

/* Takes the earliest lines in, as many as are worth one look at the clock. */
static void take_some(struct intake *intake)
{
    size_t bytes = 0;
    for (int left = LINES_PER_CLOCK_CHECK; left && bytes < READ_BYTES && intake->heap.count && !intake->skipping;
         left--) {
        struct lane *lane = &intake->lanes.items[intake->heap.items[0].lane];
        unsigned long events = intake->holding ? fold_event_count(intake->fold) : 0;
        if (intake->notices.queue.count)
            intake->taken += notices_deliver(&intake->notices, intake->fold, intake->heap.items[0].time);
        size_t scanned = take_scanned(intake, lane);
        bytes += scanned ? scanned : take_one(intake, lane);
        if (!find_turn(intake, lane, &intake->heap.items[0]))
            intake->heap.items[0] = intake->heap.items[--intake->heap.count];
        if (intake->heap.count > 1)
            replace_first(intake, intake->heap.items[0]);
        if (intake->holding && events != fold_event_count(intake->fold))
            queue_waiting_lanes(intake, true);
    }
}

/* One stream at a time may have the second thread: the one that is furthest behind. */
static void offer_read_ahead(struct intake *intake)
{
    struct lane *furthest = NULL;
    uint64_t most = READ_AHEAD_FROM;
    vec_each (lane, &intake->lanes) {
        uint64_t behind = stream_size(lane->stream) - line_reader_offset(&lane->line_reader);
        if (lane->line_reader.rules)
            return;
        if (behind > most && lane->state != LANE_HELD && fold_rules_of_log(intake->fold, lane->number)) {
            furthest = lane;
            most = behind;
        }
    }
    if (furthest)
        furthest->line_reader.rules = fold_rules_of_log(intake->fold, furthest->number);
}

bool intake_take(struct intake *intake, nanos duration)
{
    nanos deadline = clock_steady() + duration;
    offer_read_ahead(intake);
    queue_waiting_lanes(intake, false);
    do {
        take_some(intake);
        if (intake->skipping || intake->holding)
            queue_waiting_lanes(intake, !intake->skipping);
    } while ((intake->heap.count || intake->skipping) && clock_steady() < deadline);
    bool more = intake->heap.count || intake->skipping;
    if (!more)
        intake->taken += notices_deliver(&intake->notices, intake->fold, AFTER_ALL_LINES);
    vec_each (lane, &intake->lanes)
        if (!intake->keep_lines)
            stream_release(lane->stream, lane->line_reader.window_offset + lane->line_reader.window.text.length);
    return more;
}

unsigned long intake_taken(const struct intake *intake)
{
    return intake->taken;
}

uint64_t intake_backlog(const struct intake *intake, uint64_t *total)
{
    uint64_t size = 0, left = 0;
    vec_each (lane, &intake->lanes) {
        uint64_t held = stream_size(lane->stream);
        size += held;
        if (lane->state == LANE_QUEUED || lane->state == LANE_SKIPPING || held != lane->waiting_size)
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
    /* From far enough back to see the start of a private key that the line is part of. */
    while (mark > lane->marks.items && line - mark->line <= REDACT_MEMORY)
        mark--;
    if (lane->reread_line <= mark->line || lane->reread_line > line) {
        lane->secrets = (struct redact_state){0};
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
        redact_skip_line(&lane->secrets, raw->text);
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
    struct redact_state secrets = {0};
    vec_each (lane, &intake->lanes)
        if (lane->number == place.stream) {
            found = reread(lane, place.line, &raw);
            secrets = lane->secrets;
        }
    if (found) {
        unwrap(&intake->unwrapper, raw.text, raw.plain, show_line, &shown);
        struct slice text = {buf_text(shown.text), shown.text->length};
        struct buf scratch = {0};
        redact_add_safe(out, secrets.lines_left ? redact_line(&secrets, text, &scratch) : text);
        buf_free(&scratch);
        for (char *at = out->data; at && (at = strchr(at, '\n'));) /* a JSON record may hold several lines */
            *at = ' ';
        if (raw.cut)
            buf_add_text(out, " [rftop: the rest of this line was left out]");
    }
    if (time)
        *time = shown.time;
    return found;
}
