#include "base/yaml.h"
#include "fold/fold_state.h"

#define HANDLER(name, fields) fold_on_##name,
static void (*const handlers[])(struct fold *, const struct event *) = {EACH_EVENT(HANDLER)};

struct fold *fold_new(struct run *run, struct rules *rules)
{
    struct fold *fold = mem_alloc(sizeof *fold);
    fold->run = run;
    fold->rules = rules;
    fold_new_stream(fold);
    fold->stream = fold->streams.items[0];
    return fold;
}

void fold_free(struct fold *fold)
{
    if (!fold)
        return;
    vec_each (stream, &fold->streams) {
        unwrapper_free(&(*stream)->unwrapper);
        vec_free(&(*stream)->cursors);
        vec_free(&(*stream)->attended);
        vec_free(&(*stream)->ties.visits);
        vec_free(&(*stream)->ties.unlogged);
        buf_free(&(*stream)->last_words);
        free(*stream);
    }
    vec_each (pass, &fold->passes)
        fold_free_pass_state(pass);
    for (size_t at = 0; at < COUNT_OF(fold->extensions); at++)
        free(fold->extensions[at]);
    vec_free(&fold->streams);
    vec_free(&fold->passes);
    vec_free(&fold->parts);
    map_free(&fold->part_names);
    map_free(&fold->metric_names);
    map_free(&fold->key_owners);
    buf_free(&fold->scratch);
    free(fold);
}

unsigned long fold_event_count(const struct fold *fold)
{
    return fold->events;
}

void fold_observe(struct fold *fold, fold_observer *observer, void *context)
{
    fold->observer = observer;
    fold->observer_context = context;
}

/* Who may say what. Events that are not listed are taken from the benchmark's container of every pod. */
static const struct {
    bool from_init; /* an init container may clone the code, and may fail */
    bool measures;  /* only the benchmark's container prints it */
    bool known;     /* it shows the log to be of a benchmark that has rules of its own */
    bool frequent;  /* it may come many times a second, so it moves the run's clock only now and then */
    enum topic topic;
} sources[EVENT_KINDS] = {
    [EVENT_provenance] = {.from_init = true, .topic = TOPIC_PROVENANCE},
    [EVENT_setup] = {.from_init = true},
    [EVENT_failure] = {.from_init = true},
    [EVENT_traceback] = {.from_init = true},
    [EVENT_pass] = {.measures = true},
    [EVENT_launch] = {.measures = true, .known = true},
    [EVENT_prompt] = {.measures = true, .known = true},
    [EVENT_block] = {.measures = true, .known = true},
    [EVENT_stage] = {.measures = true, .known = true, .frequent = true},
    [EVENT_metric] = {.frequent = true},
    [EVENT_step] = {.frequent = true},
    [EVENT_bar] = {.frequent = true},
    [EVENT_sd_launch] = {.measures = true},
    [EVENT_sd_block] = {.measures = true, .known = true},
    [EVENT_topology] = {.known = true},
    [EVENT_activity] = {.known = true},
    [EVENT_result] = {.measures = true},
    [EVENT_table] = {.topic = TOPIC_NEFFS},
    [EVENT_neff] = {.topic = TOPIC_NEFFS},
    [EVENT_progress] = {.topic = TOPIC_NEFFS},
    [EVENT_mllog] = {.measures = true, .known = true},
    [EVENT_xla] = {.topic = TOPIC_XLA},
};

static bool is_heard(struct fold *fold, enum event_kind kind)
{
    const struct fold_stream *stream = fold->stream;
    if (stream->identity.role == STREAM_LOG && stream->identity.container_role == CONTAINER_INIT)
        return sources[kind].from_init;
    if (fold->part && sources[kind].measures && !stream->measures)
        fold_part_measures(fold);
    return !sources[kind].topic || fold_speaks_for_run(fold, sources[kind].topic);
}

static void take_event(void *context, const struct event *event)
{
    struct fold *fold = context;
    enum event_kind kind = event->rule->event;
    if (fold->observer)
        fold->observer(fold->observer_context, event->line, event->rule);
    bool is_chatter = kind == EVENT_ignore || kind == EVENT_chatter || kind == EVENT_compiling;
    if (!is_chatter)
        fold_place_lines(fold, fold->stored_in);
    if (!fold_admit(fold, event) || !is_heard(fold, kind))
        return;
    fold->events++;
    fold->known_benchmark |= sources[kind].known && !fold->run->training.steps.count;
    if (!is_chatter && kind != EVENT_command && kind != EVENT_xla) {
        if (!fold->run->info.recognized && !event->rule->general)
            fold_edit_run(fold)->recognized = true;
        if (kind != EVENT_block) /* a block keeps its own time */
            fold_tick(fold, sources[kind].frequent ? SECOND / 4 : 0);
    }
    handlers[kind](fold, event);
    fold_admitted(fold, event);
}

/* `set -x` prints a quoted argument of several lines as it stands, with no "+" on the later ones. Returns whether a
 * quote is open at the end of the text. */
static bool ends_in_quote(struct slice text, bool quoted)
{
    for (size_t at = 0; at < text.length; at++)
        if (text.data[at] == '\'')
            quoted = !quoted;
        else if (text.data[at] == '\\' && !quoted)
            at++;
    return quoted;
}

void fold_on_command(struct fold *fold, const struct event *event)
{
    enum { LONGEST_QUOTE = 200 };
    int ranks = event_int(event, FIELD_ranks, 1, RUN_MAX_RANKS, 0), pass = fold->stream->pass;
    if (ends_in_quote(event->line->text, false))
        fold->stream->quoted_lines = LONGEST_QUOTE;
    if (!ranks)
        return;
    /* The trace goes to standard error and may overtake its pass's banner, so only an error begins the pass
     * by it. */
    int nodes = event_int(event, FIELD_nodes, 1, RUN_MAX_RANKS / ranks, 1);
    fold_set_nodes(fold, nodes, ranks);
    fold->stream->node = event_int(event, FIELD_node, 0, nodes - 1, fold->stream->node);
    fold->stream->launch_traced = pass == NO_PASS || fold->stream->progressed;
    ranks *= nodes;
    fold->main.ranks = fold->side.ranks = ranks;
    fold->main.measured = fold->side.measured = true;
    fold->main.tp = fold->side.tp = event_int(event, FIELD_tp, 1, ranks, fold->main.tp);
    if (!fold->run->info.job_script)
        fold_edit_run(fold)->job_script = true;
    if (pass != NO_PASS && !fold->stream->progressed && !fold->run->passes.items[pass].info.activity)
        fold_measure_ranks(fold, pass, ranks);
}

void fold_on_ignore(struct fold *fold, const struct event *event)
{
    (void)fold;
    (void)event;
}

void fold_on_chatter(struct fold *fold, const struct event *event)
{
    (void)event;
    if (fold->run->info.recognized)
        return;
    fold_place_lines(fold, fold->stored_in);
    fold_edit_run(fold)->recognized = true;
}

static bool is_known_to_compile(const struct run *run)
{
    const struct note *note = vec_last(&run->notes);
    const struct fault *fault = vec_last(&run->faults);
    return note && note->kind == NOTE_COMPILE && (!fault || fault->moment < note->moment);
}

/* This matters only as a sign of life after a fault. A long run says it thousands of times, which would crowd out the
 * other notes. */
void fold_on_compiling(struct fold *fold, const struct event *event)
{
    fold_on_chatter(fold, event);
    if (is_known_to_compile(fold->run) || fold->stream->quoted_lines)
        return;
    fold_place_lines(fold, fold->stored_in);
    fold_tick(fold, 0);
    fold_add_note(fold, NOTE_COMPILE, slice_of("the compiler is at work"));
}

/* Makes fold->stream the part of a saved log that this line belongs to. */
static void choose_part(struct fold *fold, const struct line *line)
{
    if (fold->streams.items[RUN_FIRST_LOG]->unwrapper.writer_changed)
        fold_change_part(fold, line->time);
    if (!fold->part)
        return;
    fold->stream = fold->part;
    fold->stream_number = fold->part->number;
    fold->part->last_time = MAX_OF(fold->part->last_time, line->time);
}

static void keep_last_words(struct fold *fold, struct slice text)
{
    fold_place_lines(fold, fold->stored_in);
    buf_truncate(&fold->stream->last_words, 0);
    buf_add(&fold->stream->last_words, text.data, text.length);
    fold->stream->last_words_at = fold->run->now;
}

static void take_line(void *context, struct line *line)
{
    struct fold *fold = context;
    if (fold->stored_in == RUN_FIRST_LOG)
        choose_part(fold, line);
    struct fold_stream *stream = fold->stream;
    if (!stream->lines++)
        fold_begin_log(fold);
    if (stream->identity.container_role == CONTAINER_SIDECAR) {
        if (fold->observer)
            fold->observer(fold->observer_context, line, NULL);
        return;
    }
    if (stream->identity.container_role == CONTAINER_INIT && line->text.length)
        keep_last_words(fold, line->text);
    if (line->rank_is_local && fold->nodes.count > 1)
        line->rank = fold_global_rank(fold, line->rank, NO_PASS);
    if (line->rank == NO_RANK)
        line->rank = stream->ties.owner.rank;
    stream->ties.newest_time = line->time;
    bool quoted = stream->quoted_lines > 0;
    fold->time = line->time;
    if (line->time > fold->newest_time) {
        fold->newest_time = line->time;
        fold_tick(fold, MINUTE);
    }
    const struct rule *table = stream->table.rule;
    if (table || stream->traceback.lines)
        fold_place_lines(fold, fold->stored_in);
    bool is_row = table && fold_table_row(fold, line->text);
    bool guessing = !fold->known_benchmark && !stream->traceback.lines;
    /* Chatter says only that the log is a Neuron program's, and that the line is no part of a traceback. */
    bool with_chatter = !fold->known_benchmark || stream->traceback.lines || fold->observer;
    bool taken = fold->match
                     ? rules_replay(fold->rules, line, fold->match, take_event, fold)
                     : !is_row && (rules_match(fold->rules, line, fold->finds, with_chatter, take_event, fold) ||
                                   (guessing && rules_match_general(fold->rules, line, take_event, fold)));
    if (!taken) {
        if (fold->observer)
            fold->observer(fold->observer_context, line, is_row ? table : NULL);
        if (stream->traceback.lines)
            fold_traceback_line(fold, line);
    }
    if (quoted)
        stream->quoted_lines = ends_in_quote(line->text, true) ? stream->quoted_lines - 1 : 0;
}

static void note_costly_rule(struct fold *fold)
{
    const struct rule *rule = fold->rules->switched_off;
    char *text =
        mem_printf("the rule at %s:%d was switched off because its pattern backtracks without end. Simplify it.",
                   rule->file, yaml_line(rule->source));
    fold_add_note(fold, NOTE_LIMIT, slice_of(text));
    fold->rules->switched_off = NULL;
    free(text);
}

const struct rules *fold_rules_of_log(const struct fold *fold, size_t stream)
{
    return fold->streams.items[stream]->identity.role == STREAM_LOG ? fold->rules : NULL;
}

void fold_keyworded_line(struct fold *fold, size_t stream, struct slice stored, bool plain, struct keyword_finds *finds)
{
    if (fold->lines == UINT32_MAX)
        return;
    fold->stream = fold->streams.items[stream];
    fold->stream_number = fold->stored_in = stream;
    fold_count_lines(fold, stream, 1);
    if (fold->stream->identity.role == STREAM_TELEMETRY) {
        fold_place_lines(fold, stream);
        fold->events++;
        fold_telemetry_line(fold, stored);
        return;
    }
    struct unwrapper *unwrapper = &fold->stream->unwrapper;
    fold->finds = finds;
    unwrap(unwrapper, stored, plain, take_line, fold);
    fold->finds = NULL;
    if (fold->rules->switched_off)
        note_costly_rule(fold);
    if (unwrapper->cut)
        fold_line_was_cut(fold);
    unwrapper->cut = false;
}

void fold_line(struct fold *fold, size_t stream, struct slice stored, bool plain)
{
    fold_keyworded_line(fold, stream, stored, plain, NULL);
}

bool fold_takes_scanned(const struct fold *fold)
{
    return fold->known_benchmark && !fold->observer && !fold->rules->any_always;
}

/* What take_line does with a line that no rule wants must be either ruled out here, or made good by the next line. */
bool fold_scanned_line(struct fold *fold, size_t number, const struct scanned_line *scanned, struct slice stored)
{
    struct fold_stream *holder = fold->streams.items[number];
    struct fold_stream *stream = number == RUN_FIRST_LOG && fold->part ? fold->part : holder;
    uint32_t chatter = scanned->chatter_lines;
    if (!fold_takes_scanned(fold) || fold->lines >= UINT32_MAX - chatter || !stream->lines ||
        stream->identity.role != STREAM_LOG || stream->identity.container_role == CONTAINER_INIT ||
        stream->table.rule || stream->traceback.lines || stream->quoted_lines ||
        (scanned->compiling && !is_known_to_compile(fold->run)) ||
        (chatter && scanned->line.time - fold->run->last_time > MINUTE) ||
        !unwrap_is_settled(&holder->unwrapper, scanned->line.time))
        return false;
    stream->lines += chatter;
    fold_count_lines(fold, number, chatter + scanned->match.found);
    if (!scanned->match.found) {
        fold_line(fold, number, stored, true);
        return true;
    }
    struct line line = scanned->line;
    fold->stream = holder;
    fold->stream_number = fold->stored_in = number;
    fold->match = &scanned->match;
    take_line(fold, &line);
    fold->match = NULL;
    return true;
}

void fold_line_was_cut(struct fold *fold)
{
    fold_has_room(fold, LIMIT_LINE, SIZE_MAX);
}

void fold_set_spec_ranks(struct fold *fold, int ranks)
{
    if (ranks > 0 && ranks <= RUN_MAX_RANKS && ranks != fold->run->info.spec_ranks)
        fold_edit_run(fold)->spec_ranks = ranks;
}

void fold_close(struct fold *fold, const struct ending *ending)
{
    for (size_t number = 0; number < fold->streams.count; number++) {
        fold->stream = fold->streams.items[number];
        fold->stream_number = fold->stored_in = number;
        fold_place_lines(fold, number);
        unwrap_finish(&fold->stream->unwrapper, take_line, fold);
    }
    fold_find_replaced_parts(fold);
    fold_tick(fold, 0);
    struct run_info *info = fold_edit_run(fold);
    info->closed = true;
    if (ending)
        info->ending = fold_copy_ending(fold, ending);
}

void fold_reopen(struct fold *fold)
{
    vec_each (stream, &fold->streams)
        (*stream)->drained = false;
    fold_edit_run(fold)->closed = false;
}
