/* The gate between the rules and the handlers, which keeps a pass file from changing what its log says: see
 * fold_files.h. */
#include "fold/fold_state.h"

/* A file's lines are stamped on arrival, so its last ones may seem this much later than the log's next banner. */
#define ARRIVAL_LAG (2 * SECOND)

enum speaker {
    SPEAKER_EITHER,
    SPEAKER_SCRIPT,   /* the log has all that counts of this */
    SPEAKER_BOUNDARY, /* the script, between launches */
    SPEAKER_START,    /* a launch, at its start or a prompt's */
    SPEAKER_LAUNCH,
};

static enum speaker speaker_of(const struct event *event)
{
    switch (event->rule->event) {
    case EVENT_pass:
    case EVENT_phase:
    case EVENT_section:
    case EVENT_done:
        return SPEAKER_BOUNDARY;
    case EVENT_command:
    case EVENT_provenance:
    case EVENT_setup:
    case EVENT_median:
    case EVENT_table:
    case EVENT_neff:
    case EVENT_artifacts:
    case EVENT_progress:
        return SPEAKER_SCRIPT;
    case EVENT_topology:
        return event_is(event, FIELD_state, "measured") ? SPEAKER_START : SPEAKER_SCRIPT;
    case EVENT_utilization:
        return event_is(event, FIELD_state, "report") ? SPEAKER_SCRIPT : SPEAKER_LAUNCH;
    case EVENT_launch:
    case EVENT_activity:
    case EVENT_prompt:
    case EVENT_sd_launch:
        return SPEAKER_START;
    case EVENT_block:
    case EVENT_stage:
    case EVENT_summary:
    case EVENT_sd_clip:
    case EVENT_sd_block:
        return SPEAKER_LAUNCH;
    default:
        return SPEAKER_EITHER;
    }
}

static bool holds_values(const struct series *series, const struct event *event)
{
    decimal dit_ms = decimal_of(event_number(event, FIELD_dit_ms));
    decimal vae_ms = decimal_of(event_number(event, FIELD_vae_ms));
    if (!series)
        return false;
    vec_each (block, &series->blocks)
        if (block->dit_ms.code == dit_ms.code && block->vae_ms.code == vae_ms.code)
            return true;
    return false;
}

/* ---- A file's events ---- */

static bool is_launchs_line(const struct fold *fold, const struct fold_stream *file)
{
    const struct file_owner *owner = &file->ties.owner;
    uint32_t line = run_stream(fold->run, file->number)->lines;
    return owner->writer != WRITER_OTHER && line >= owner->first_line &&
           (!owner->last_line || line <= owner->last_line);
}

static void take_boundary(struct fold *fold, const struct event *event)
{
    struct fold_stream *file = fold->stream;
    bool is_banner = event->rule->event == EVENT_pass;
    if (is_banner) {
        const char *title = fold_field(fold, event, FIELD_title);
        file->ties.banner = title ? title : fold_text(fold, event->line->text);
    }
    /* In a file of the ranks' own, a heading is theirs. */
    if (is_banner || (file->progressed && (file->ties.owner.shared || file->ties.banner))) {
        file->ties.between = !is_banner;
        fold_end_pass(fold);
    }
}

/* The log has the pass from its start, and it started with another block than this launch does. */
static void check_first_block(struct fold *fold, const struct event *event)
{
    struct fold_stream *file = fold->stream;
    const struct pass *pass = &fold->run->passes.items[file->pass];
    const struct series *series = pass_series(pass, MAX_OF(fold_rank(event), 0));
    struct visit *visit = fold_find_visit(fold_log_of(fold, file), file->pass);
    file->ties.confirmed = true;
    if (!series || !visit || file->ties.banner || file->ties.owner.first_line > 1 || pass->info.start_missing ||
        fold_log_of(fold, file)->lost || series->blocks.items[0].index != event_int(event, FIELD_index, 0, 1, -1) ||
        holds_values(series, event))
        return;
    if (visit->launcher == fold_launcher_of(file))
        visit->launcher = 0;
    fold_end_pass(fold);
}

static bool admit_from_file(struct fold *fold, const struct event *event)
{
    struct fold_stream *file = fold->stream;
    struct file_ties *ties = &file->ties;
    enum speaker speaker = speaker_of(event);
    if (speaker == SPEAKER_BOUNDARY)
        take_boundary(fold, event);
    if (speaker == SPEAKER_BOUNDARY || speaker == SPEAKER_SCRIPT || !is_launchs_line(fold, file))
        return false;
    const struct visit *visit = ties->owner.shared ? fold_find_visit(fold_log_of(fold, file), file->pass) : NULL;
    if (visit && visit->left && fold->time > visit->left + ARRIVAL_LAG)
        fold_end_pass(fold);
    if (event->rule->event == EVENT_block && file->pass != NO_PASS && !ties->confirmed)
        check_first_block(fold, event);
    ties->between &= speaker != SPEAKER_START;
    if (file->pass != NO_PASS || ties->between)
        return !ties->between;
    bool has_pass = fold_pass_begun_elsewhere(fold) != NO_PASS;
    if (speaker != SPEAKER_EITHER) /* a file with the script's banners waits for the log's copy of them */
        return has_pass || !ties->banner;
    /* An error joins a pass but begins none. Where the writer is unknown, only the file's name speaks for it. */
    if (ties->owner.writer == WRITER_UNKNOWN)
        return file->file;
    if (has_pass && file->last_pass == NO_PASS)
        fold_open_pass(fold, true);
    return file->last_pass == NO_PASS || file->pass != NO_PASS;
}

/* ---- A log's first block of a pass ---- */

/* A block from the middle of a prompt proves nothing: the log may show only a launch's end, before its file does. */
static bool contradicts(const struct fold *fold, const struct event *event, int rank)
{
    const struct pass *pass = &fold->run->passes.items[fold->stream->pass];
    const struct series *series = pass_series(pass, rank);
    const struct visit *visit = fold_find_visit(fold->stream, fold->stream->pass);
    int index = event_int(event, FIELD_index, 0, 1, -1);
    return visit && visit->launcher && series && index >= 0 && series->blocks.count > (size_t)index &&
           !fold->stream->lost && !holds_values(series, event);
}

/* The pass gets what the log has said of it so far. */
static int add_pass_for_log(struct fold *fold)
{
    const struct file_ties *ties = &fold->stream->ties;
    int number = fold_add_pass(fold, PASS_OTHER, "run");
    if (number == NO_PASS)
        return NO_PASS;
    struct pass *pass = &fold->run->passes.items[number];
    pass->info.prompts = ties->early_prompts;
    for (int kind = 0; kind < EARLY_STAGES; kind++)
        if (ties->early_stages[kind].moment) {
            vec_push(&pass->stages[kind], ties->early_stages[kind]);
            vec_last(&pass->stages[kind])->moment = fold->run->now;
        }
    return number;
}

static void move_log(struct fold *fold, const struct event *event, int rank)
{
    struct fold_stream *log = fold->stream;
    int from = log->pass, to = NO_PASS;
    vec_each (visit, &log->ties.unlogged) {
        const struct pass *pass = &fold->run->passes.items[visit->pass];
        if (pass->info.unlogged && holds_values(pass_series(pass, rank), event))
            to = visit->pass;
    }
    /* The newest launch's file may not have brought the block yet. */
    const struct visit *newest = vec_last(&log->ties.unlogged);
    if (to == NO_PASS && newest && newest->pass > from && !fold->run->passes.items[newest->pass].series.count)
        to = newest->pass;
    to = to == NO_PASS ? add_pass_for_log(fold) : to;
    if (to == NO_PASS)
        return;
    struct pass_info *old = fold_edit_pass(fold, from), *new = fold_edit_pass(fold, to);
    new->kind = old->kind;
    new->title = old->title;
    new->label = old->label;
    new->side = old->side;
    new->announced = old->announced;
    new->unlogged = false;
    old->kind = PASS_OTHER;
    old->title = "run";
    old->label = old->side = NULL;
    old->announced = false;
    old->unlogged = old->ended = true;
    vec_each (phase, &fold->run->phases)
        phase->pass = phase->pass == from ? to : phase->pass == to ? from : phase->pass;

    struct visit *stay = fold_find_visit(log, from), *begun = fold_find_visit(log, to), left = *stay;
    stay->pass = to;
    stay->launcher = begun ? begun->launcher : 0;
    vec_push(&log->ties.unlogged, left);
    log->pass = log->last_pass = log->report_pass = to;
    fold_leave_pass(fold, log, from);
    fold_attend_pass(fold, to);
}

static void confirm(struct fold *fold, const struct event *event)
{
    struct fold_stream *log = fold->stream;
    int rank = MAX_OF(fold_rank(event), 0);
    if (log->pass == NO_PASS && log->echo == ECHO_NO && fold_pass_begun_elsewhere(fold) != NO_PASS) {
        fold_open_pass(fold, true);
        fold_admitted(fold, NULL);
    }
    if (log->pass != NO_PASS && !log->ties.confirmed && contradicts(fold, event, rank))
        move_log(fold, event, rank);
}

bool fold_admit(struct fold *fold, const struct event *event)
{
    if (fold_is_file_beside_log(fold, fold->stream))
        return admit_from_file(fold, event);
    if (event->rule->event == EVENT_block && fold->streams.count > 1)
        confirm(fold, event);
    return true;
}

/* ---- What the tying goes by ---- */

static void remember_start(struct fold *fold, const struct event *event)
{
    struct file_ties *ties = &fold->stream->ties;
    enum event_kind kind = event->rule->event;
    int stage = kind == EVENT_stage ? event_choice(event, FIELD_kind, stage_kind_names, STAGE_VIDEO) : EARLY_STAGES;
    if (kind == EVENT_launch || kind == EVENT_prompt)
        ties->early_prompts = event_int(event, FIELD_prompts, 1, INT32_MAX, ties->early_prompts);
    if (stage < EARLY_STAGES)
        ties->early_stages[stage] = (struct stage){fold->run->now,
                                                   0,
                                                   fold->time,
                                                   event_number(event, FIELD_ms),
                                                   event_number(event, FIELD_tflops),
                                                   event_number(event, FIELD_mfu)};
    ties->confirmed = kind == EVENT_block;
}

static void follow_log(struct fold *fold, const struct event *event)
{
    struct fold_stream *log = fold->stream;
    struct file_ties *ties = &log->ties;
    struct visit *visit = vec_last(&ties->visits);
    if (visit && !visit->left && visit->pass != log->pass)
        visit->left = MAX_OF(fold->time, 1);
    if (log->pass == NO_PASS)
        return;
    if (!visit || visit->left) {
        const struct visit *begun = fold_find_visit(log, log->pass);
        struct visit next = {.pass = log->pass, .entered = fold->time, .launcher = begun ? begun->launcher : 0};
        vec_push(&ties->visits, next);
        visit = vec_last(&ties->visits);
        ties->confirmed = false;
        ties->early_prompts = 0;
        memset(ties->early_stages, 0, sizeof ties->early_stages);
    }
    if (!event || ties->confirmed || speaker_of(event) < SPEAKER_START)
        return;
    visit->spoke = visit->spoke ? visit->spoke : fold->time;
    remember_start(fold, event);
}

void fold_admitted(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    if (stream->identity.role == STREAM_LOG) {
        follow_log(fold, event);
    } else if (fold_is_file_beside_log(fold, stream) && stream->progressed) {
        struct visit *visit = fold_find_visit(fold_log_of(fold, stream), stream->pass);
        if (visit && !visit->launcher)
            visit->launcher = fold_launcher_of(stream);
    }
}
