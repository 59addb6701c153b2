/* Lines that speak of failure, and the tracebacks that lead to them. */
#include <ctype.h>

#include "fold/fold_state.h"

enum {
    LONGEST_TRACEBACK = 400,
    LINES_AFTER_EXCUSE = 3, /* Python prints the traceback right after saying that it ignores it */
    /* Past the limit on error lines: */
    NEWEST_KEPT = 256,
    ENDINGS_KEPT = 1024,
    KEPT_BEFORE_EXIT = 16,
    LATE_TEXTS = 20000,
};

/* Ranks that fail alike differ in their ranks, process ids, addresses and times, so numbers are left out. */
static uint64_t signature_of(struct slice message)
{
    char words[RUN_MAX_TEXT + 1];
    size_t length = 0;
    bool in_number = false;
    for (size_t at = 0; at < MIN_OF(message.length, sizeof words); at++) {
        unsigned char byte = (unsigned char)message.data[at];
        in_number = isdigit(byte) || (in_number && (isxdigit(byte) || byte == 'x'));
        if (!in_number && byte != ' ')
            words[length++] = (char)byte;
    }
    return map_hash((struct slice){words, length});
}

static bool ends_process(const struct fault *fault)
{
    return fault->role == FAULT_EXIT || fault->role == FAULT_MARKER;
}

/* Of the faults past the limit, keeps the newest, each launcher's exit with what led to it, and each pass's last. */
static void thin_late_faults(struct run *run)
{
    struct fault *faults = run->faults.items;
    size_t kept = RUN_MAX_FAULTS, count = run->faults.count;
    for (size_t at = kept; at < count; at++) {
        bool newest = at + NEWEST_KEPT >= count, matters = newest || faults[at + 1].pass != faults[at].pass;
        for (size_t next = at; !matters && next <= at + KEPT_BEFORE_EXIT; next++)
            matters = ends_process(&faults[next]);
        if (newest || (matters && kept < RUN_MAX_FAULTS + ENDINGS_KEPT))
            faults[kept++] = faults[at];
    }
    run->faults.count = kept;
}

/* The run never frees a text, so past the limit lines that differ only in their numbers share one. */
static const char *late_message(struct fold *fold, struct slice message, const struct fault *fault)
{
    const struct run *run = fold->run;
    for (size_t back = 1; !ends_process(fault) && back <= NEWEST_KEPT; back++)
        if (run->faults.items[run->faults.count - back].signature == fault->signature)
            return run->faults.items[run->faults.count - back].message;
    if (fold->late_texts == LATE_TEXTS)
        return "an error whose text was not kept, after too many others";
    fold->late_texts++;
    return fold_text(fold, message);
}

void fold_add_fault(struct fold *fold, struct fault fault, struct slice message)
{
    struct run *run = fold->run;
    fault.moment = run->now;
    fault.time = fold->time;
    fault.stream = (uint32_t)fold->stream_number;
    fault.signature = signature_of(message);
    if (fold_has_room(fold, LIMIT_FAULTS, run->faults.count))
        fault.message = fold_text(fold, message);
    else
        fault.message = late_message(fold, message, &fault);
    vec_push(&run->faults, fault);
    if (run->faults.count == RUN_MAX_FAULTS + ENDINGS_KEPT + 4 * NEWEST_KEPT)
        thin_late_faults(run);
}

static uint32_t line_number(const struct fold *fold)
{
    return fold->stream->lines;
}

static uint64_t rank_bit(int rank)
{
    return (uint64_t)1 << (unsigned)(rank + 1) % 64;
}

static bool excuse_holds(const struct fold *fold, const struct line *line)
{
    const struct excuse *excuse = &fold->stream->excuse;
    return excuse->count && line_number(fold) <= excuse->until && (excuse->ranks & rank_bit(line->rank));
}

/* Whether this line ends a traceback that Python said it would ignore. */
static bool use_excuse(struct fold *fold, const struct fault *fault, const struct line *line)
{
    struct slice text = line->text;
    size_t at = 0;
    while (at < text.length && (isalnum((unsigned char)text.data[at]) || text.data[at] == '_' || text.data[at] == '.'))
        at++;
    bool is_exception = at && islower((unsigned char)text.data[at - 1]) && (at == text.length || text.data[at] == ':');
    if (!is_exception || ends_process(fault) || !excuse_holds(fold, line))
        return false;
    fold->stream->excuse.count--;
    return true;
}

/* torchrun names a process by its rank on its own node. Its report gives the world's, on the line before the exit code,
 * but other pods' lines may come between the two. */
static int rank_in_world(struct fold *fold, const struct event *event, const struct fault *fault, int rank)
{
    struct fold_stream *stream = fold->stream;
    int local = event_int(event, FIELD_local_rank, 0, RUN_MAX_RANKS, NO_RANK);
    if (local != NO_RANK)
        return fold_global_rank(fold, local, fault->pass);
    if (fault->role == FAULT_HINT && rank != NO_RANK) {
        stream->stated.line = stream->lines;
        stream->stated.rank = rank;
    }
    bool is_stated = fault->role == FAULT_EXIT && stream->stated.line && stream->lines - stream->stated.line <= 2;
    return rank == NO_RANK && is_stated && fold->streams.count > 1 ? stream->stated.rank : rank;
}

void fold_on_failure(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    struct slice message = event_text(event, FIELD_message);
    int rank = fold_rank(event);
    struct fault fault = {
        .kind = (enum failure_kind)event_choice(event, FIELD_kind, failure_kind_names, FAILURE_OTHER),
        .role = (enum fault_role)event_choice(event, FIELD_role, fault_role_names, FAULT_CAUSE),
        .pid = event_int(event, FIELD_pid, 1, INT32_MAX, 0),
        .exit_code = event_int(event, FIELD_code, -255, 255, 0),
    };
    /* A script's text has no process ids, so such a line is real although a traced quote seems to be open. */
    if (stream->quoted_lines && !fault.pid)
        return;
    if (stream->traceback.lines && event->line->margin == stream->traceback.margin && !fault.pid) {
        rank = rank == NO_RANK ? stream->traceback.rank : rank;
        stream->traceback.lines = 0;
    }
    if (use_excuse(fold, &fault, event->line))
        return;
    fault.pass = fold_pass_of_fault(fold);
    rank = rank_in_world(fold, event, &fault, rank);
    fault.rank = rank < RUN_MAX_RANKS ? rank : NO_RANK;
    fault.rule = fold_text(fold, slice_of(event->rule->name ? event->rule->name : event->rule->format));
    fault.advice = fold_field(fold, event, FIELD_advice);
    fold_add_fault(fold, fault, message.data ? message : event->line->text);
    stream->progressed |= fault.role == FAULT_EXIT && stream->pass != NO_PASS;
}

/* Ranks that exit together mix their tracebacks, so excuses are counted. */
static void add_excuse(struct fold *fold, int rank)
{
    struct excuse *excuse = &fold->stream->excuse;
    if (!excuse->count || line_number(fold) > excuse->until)
        *excuse = (struct excuse){0};
    excuse->count++;
    excuse->ranks |= rank_bit(rank);
    excuse->until = MAX_OF(excuse->until, line_number(fold) + LINES_AFTER_EXCUSE);
}

void fold_on_traceback(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    int rank = fold_rank(event);
    if (event_is(event, FIELD_state, "ignored")) {
        add_excuse(fold, event->line->rank);
        return;
    }
    if (excuse_holds(fold, event->line))
        stream->excuse.until = line_number(fold) + LONGEST_TRACEBACK;
    bool follows_heading = stream->traceback.lines == LONGEST_TRACEBACK;
    stream->traceback.rank = rank == NO_RANK && follows_heading ? stream->traceback.rank : rank;
    stream->traceback.lines = LONGEST_TRACEBACK;
    stream->traceback.margin = event->line->margin;
}

/* "StopIteration", "torch._dynamo.exc.Unsupported: ..." or "socket.gaierror: ...".
 * Not "WARNING: ..." or "Note: ...". */
static bool names_a_class(struct slice text)
{
    size_t at = 0, name = 0;
    int words = 0;
    for (; at < text.length && (isalnum((unsigned char)text.data[at]) || text.data[at] == '_' || text.data[at] == '.');
         at++) {
        name = text.data[at] == '.' ? at + 1 : name;
        words += at && islower((unsigned char)text.data[at]) && isupper((unsigned char)text.data[at - 1]);
    }
    while (name && name < at && text.data[name] == '_')
        name++;
    struct slice own = {text.data + name, at - name};
    bool capital = own.length && isupper((unsigned char)own.data[0]) && words + (name > 0) >= 2;
    bool old_style =
        name && (slice_is(own, "timeout") || slice_is(slice_after(own, own.length - MIN_OF(own.length, 5)), "error"));
    return (capital || old_style) && (at == text.length || text.data[at] == ':');
}

void fold_traceback_line(struct fold *fold, const struct line *line)
{
    static const char *constants[FIELDS] = {[FIELD_kind] = "exception"};
    static const struct rule exception = {.name = "exception", .constants = constants};
    struct fold_stream *stream = fold->stream;
    bool at_margin = line->margin == stream->traceback.margin;
    if (at_margin && names_a_class(line->text))
        fold_on_failure(fold, &(struct event){&exception, line});
    else if (at_margin && use_excuse(fold, &(struct fault){0}, line)) /* a class of one word, such as "Empty" */
        stream->traceback.lines = 0;
    else
        stream->traceback.lines--;
}
