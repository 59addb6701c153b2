/* MLPerf's :::MLLOG records: phases, scores and statistics, time to train, and the result. */
#include <math.h>
#include <strings.h>

#include "fold/fold_state.h"

#define GROUP "mllog"
#define MARKER ":::MLLOG"
#define LATEST_MS 9e12 /* past this, nanoseconds overflow */
enum { TITLE_SIZE = 48, NAME_SIZE = 200, REMEMBERED = 32 };

struct mllog_state {
    enum { BEFORE_RUN, IN_RUN, AFTER_RUN } place;
    double start_ms;
    char epoch[TITLE_SIZE]; /* the newest epoch's title, or "" */
    bool in_epoch;
    nanos eval_stopped; /* between epochs, until the next record shows whether any time passed; else 0 */
    bool ends_log;      /* it began after another format's output had ended */
    bool complained;
    uint64_t recent[REMEMBERED]; /* hashes of the newest measurements */
    size_t measurements;
};

/* The pass of another format that is still printing, which these records must not cut in two. */
static int busy_pass(const struct fold *fold)
{
    int pass = fold->stream->pass;
    return pass != NO_PASS && !fold->run->passes.items[pass].info.summarized ? pass : NO_PASS;
}

static void begin_phase(struct fold *fold, const char *label, const char *title)
{
    struct run *run = fold->run;
    const struct phase *current = vec_last(&run->phases);
    if (current && text_equal(current->label, label) && text_equal(current->title, title))
        return; /* every rank may log it */
    if (busy_pass(fold) == NO_PASS)
        fold_begin_phase(fold, slice_of(title), slice_of(label), (struct slice){0});
    else if (fold_has_room(fold, LIMIT_PHASES, run->phases.count))
        vec_push(&run->phases, (struct phase){run->now, busy_pass(fold), fold->time, fold_text(fold, slice_of(label)),
                                              fold_text(fold, slice_of(title)), NULL});
}

/* One log often holds several runs, one after another. */
static void begin_run(struct fold *fold, struct mllog_state *state, bool timed, double ms)
{
    state->place = timed ? IN_RUN : BEFORE_RUN;
    state->start_ms = ms;
    state->epoch[0] = '\0';
    state->in_epoch = false;
    memset(state->recent, 0, sizeof state->recent);
    const struct run *run = fold->run;
    if (run->info.done || (!run->info.job_script && run->passes.count && busy_pass(fold) == NO_PASS)) {
        /* What came before has ended, and must not make a log that stops in this run look whole. */
        fold_set_all_done(fold, false);
        fold_edit_run(fold)->job_script |= run->passes.count > 0;
        state->ends_log = true;
    }
    /* A traced launch alone does not make this a Job with an end marker of its own. */
    state->ends_log |= !run->phases.count;
    begin_phase(fold, timed ? "run" : "init", timed ? "run" : "init");
}

static void add_abort(struct fold *fold, const char *status)
{
    char message[120];
    snprintf(message, sizeof message, "run_stop has the status \"%.60s\"", status);
    fold_add_fault(fold,
                   (struct fault){.pass = NO_PASS,
                                  .role = FAULT_EXIT,
                                  .rank = NO_RANK,
                                  .rule = "mllog-record",
                                  .advice = "The run stopped without reaching its quality target. Look at "
                                            "eval_accuracy, and at its limit on epochs or steps."},
                   slice_of(message));
}

static void stop_run(struct fold *fold, struct mllog_state *state, const cJSON *record, double ms)
{
    const char *status = json_text_or(record, "metadata.status", "success");
    if (state->place == AFTER_RUN)
        return;
    bool reached = strcasecmp(status, "success") == 0;
    if (reached && state->place == IN_RUN && ms >= state->start_ms)
        fold_add_point(fold,
                       fold_metric(fold, slice_of("time_to_train"), &(struct metric){.unit = "s", .group = GROUP}),
                       (ms - state->start_ms) / 1000, NAN, 0);
    if (!reached)
        add_abort(fold, status);
    state->place = AFTER_RUN;
    /* Inside a Job's script, that script's own marker ends the log. */
    if (state->ends_log || (!fold->run->info.job_script && busy_pass(fold) == NO_PASS))
        fold_set_all_done(fold, true);
}

/* Whether another rank has logged this measurement. One that does not say where in the run it was taken cannot be told
 * from a true repeat, and is kept. */
static bool is_copy(struct mllog_state *state, const cJSON *record)
{
    static const char *const parts[] = {"metadata.step", "metadata.epoch_num", "metadata.samples_count"};
    struct buf identity = {0};
    for (size_t at = 0; at < COUNT_OF(parts); at++) {
        char *text = cJSON_PrintUnformatted(json_at(record, parts[at]));
        if (text)
            buf_printf(&identity, "%zu%s,", at, text);
        cJSON_free(text);
    }
    if (!identity.length)
        return false;
    char *value = cJSON_PrintUnformatted(json_at(record, "value"));
    buf_printf(&identity, "%s%s", json_text(record, "key"), value ? value : "");
    uint64_t hash = map_hash((struct slice){identity.data, identity.length});
    cJSON_free(value);
    buf_free(&identity);
    for (size_t at = 0; at < REMEMBERED; at++)
        if (state->recent[at] == hash)
            return true;
    state->recent[state->measurements++ % REMEMBERED] = hash;
    return false;
}

static void add_number(struct fold *fold, const char *name, const cJSON *value)
{
    double number = cJSON_IsNumber(value) ? value->valuedouble : slice_number(slice_of(json_text(value, "")));
    if (!isnan(number))
        fold_add_point(fold, fold_metric(fold, slice_of(name), &(struct metric){.group = GROUP}),
                       isfinite(number) ? number : NAN, NAN, 0);
}

/* The value is a number, or an object of them. */
static void take_measurement(struct fold *fold, const char *key, const cJSON *value)
{
    const cJSON *member;
    char name[NAME_SIZE];
    if (!cJSON_IsObject(value)) {
        add_number(fold, key, value);
        return;
    }
    cJSON_ArrayForEach (member, value) {
        snprintf(name, sizeof name, "%s %s", key, member->string);
        add_number(fold, text_equal(key, "tracked_stats") ? member->string : name, member);
    }
}

static bool is_measurement(const char *key)
{
    return text_equal(key, "eval_accuracy") || text_equal(key, "tracked_stats") || text_equal(key, "train_loss") ||
           text_equal(key, "eval_loss") || text_equal(key, "throughput");
}

static void take_interval(struct fold *fold, struct mllog_state *state, const char *key, const cJSON *record)
{
    double epoch = json_number(record, "metadata.epoch_num");
    if (text_equal(key, "epoch_start")) {
        snprintf(state->epoch, sizeof state->epoch, isfinite(epoch) ? "epoch %.12g" : "epoch", epoch);
        state->in_epoch = true;
        begin_phase(fold, "epoch", state->epoch);
    } else if (text_equal(key, "epoch_stop")) {
        state->in_epoch = false;
    } else if (text_equal(key, "eval_start")) {
        begin_phase(fold, "eval", "eval");
    } else if (text_equal(key, "eval_stop") && (state->in_epoch || !*state->epoch)) {
        /* Training resumes. Between epochs, the next one's start will say so. */
        begin_phase(fold, state->in_epoch ? "epoch" : "run", state->in_epoch ? state->epoch : "run");
    } else if (text_equal(key, "eval_stop")) {
        state->eval_stopped = fold->time;
    }
}

/* Time between an evaluation's end and the next epoch is the run's, not the evaluation's. */
static void end_evaluation(struct fold *fold, struct mllog_state *state)
{
    nanos now = fold->time;
    if (!state->eval_stopped || now - state->eval_stopped < SECOND)
        return;
    fold->time = state->eval_stopped;
    begin_phase(fold, "run", "run");
    fold->time = now;
    state->eval_stopped = 0;
}

static void take_record(struct fold *fold, struct mllog_state *state, const char *key, const cJSON *record)
{
    double ms = json_number(record, "time_ms");
    if (!(ms > 0 && ms < LATEST_MS))
        ms = NAN;
    /* The collector's stamps are one clock for the whole log, so a record's own is used only without them. */
    if (!fold->time && !isnan(ms)) {
        fold->time = (nanos)ms * MILLISECOND;
        fold->newest_time = MAX_OF(fold->newest_time, fold->time);
        fold_tick(fold, 0);
    }
    end_evaluation(fold, state);
    if (text_ends(key, "_start") || text_equal(key, "run_stop"))
        state->eval_stopped = 0;
    if (text_equal(key, "init_start"))
        begin_run(fold, state, false, NAN);
    else if (text_equal(key, "run_start") && state->place != IN_RUN)
        begin_run(fold, state, true, ms);
    else if (text_equal(key, "run_stop"))
        stop_run(fold, state, record, ms);
    else if (is_measurement(key) && !is_copy(state, record))
        take_measurement(fold, key, json_at(record, "value"));
    else if (state->place != AFTER_RUN)
        take_interval(fold, state, key, record);
}

/* Takes the text up to the next marker off the front: ranks that write at once put several records on a line. */
static struct slice next_record(struct slice *rest)
{
    struct slice record = slice_after(*rest, slice_starts(*rest, MARKER) ? strlen(MARKER) : 0);
    size_t end = 0;
    while (end < record.length && !(record.data[end] == ':' && slice_starts(slice_after(record, end), MARKER)))
        end++;
    *rest = slice_after(record, end);
    return (struct slice){record.data, end};
}

void fold_on_mllog(struct fold *fold, const struct event *event)
{
    struct mllog_state *state = fold_extension(fold, EXTENSION_MLLOG, sizeof *state);
    for (struct slice rest = event_text(event, FIELD_text); rest.length && fold_keeps_points(fold);) {
        cJSON *record = json_parse_python(next_record(&rest), &(struct error){0});
        if (json_text(record, "key")) {
            take_record(fold, state, json_text(record, "key"), record);
        } else if (!state->complained) {
            state->complained = true;
            fold_add_note(fold, NOTE_LIMIT, slice_of("an MLLOG record is cut short, or is not JSON with a key"));
        }
        cJSON_Delete(record);
    }
}
