#include "analysis/cause.h"

#include <signal.h>

#include "analysis/faults.h"
#include "analysis/training.h"

enum {
    BLOCKS_THAT_SHOW_RECOVERY = 8, /* a pass that printed this many after an error caught it and went on */
    STEPS_THAT_SHOW_RECOVERY = 3,
    LAST_LINES = 50,        /* room for the runtime's dump, after the error that ends a log */
    MOST_WEIGHED = 512,     /* at each end of a pass, since weighing is quadratic */
    REPEATS_OF_NOISE = 300, /* a rank dies once, and unlabelled lines come from at most a node's ranks */
    MOST_NOISES = 4,
};

enum failure_kind fault_kind(const struct fault *fault)
{
    if (fault->kind != FAILURE_OTHER || fault->role != FAULT_EXIT || fault->exit_code >= 0)
        return fault->kind;
    int number = -fault->exit_code;
    return number == SIGKILL || number == SIGTERM || number == SIGINT ? FAILURE_KILLED : FAILURE_CRASHED;
}

/* Whether the launcher of the pod that printed the fault went on to say that a process had died. */
static bool exit_follows(const struct run *run, const struct fault *fault)
{
    const struct fault *end =
        run->faults.items + MIN_OF(run->faults.count, (size_t)(fault - run->faults.items) + MOST_WEIGHED);
    for (const struct fault *later = fault; later < end; later++)
        if (later->role == FAULT_EXIT && later->pass == fault->pass && later->stream == fault->stream)
            return true;
    return false;
}

/* For a fault within a pass. Another pod's blocks may only seem later, for having been held in a pipe. */
static size_t blocks_after(const struct run *run, const struct fault *fault)
{
    const struct pass *pass = &run->passes.items[fault->pass];
    const struct series *series = pass_series(pass, 0);
    size_t count = series ? series->blocks.count - RUN_COUNT_UNTIL(&series->blocks, fault->moment) : 0;
    const char *pod = run_stream(run, fault->stream)->identity.pod;
    return count && pod && series->pod && series->pod != pod && exit_follows(run, fault) ? 0 : count;
}

/* Whether the run went on unharmed after the error. */
static bool survived(const struct run *run, const struct fault *fault)
{
    const struct training *training = &run->training;
    size_t steps_before = RUN_COUNT_UNTIL(&training->steps, fault->moment);
    if (training->steps.count - steps_before >= STEPS_THAT_SHOW_RECOVERY)
        return true;
    /* A script may print its closing lines after training has died. */
    if (steps_before && fault->role == FAULT_CAUSE && run->info.done && !training_reached_total(run))
        return false;
    /* A torchrun may run any program, which need not print blocks or a summary to have gone well. */
    if (fault->pass != NO_PASS &&
        (!run->passes.items[fault->pass].info.only_traced || run->passes.items[fault->pass].series.count))
        return run->passes.items[fault->pass].info.summarized || blocks_after(run, fault) >= BLOCKS_THAT_SHOW_RECOVERY;
    const struct pass *last = vec_last(&run->passes);
    const struct phase *phase = vec_last(&run->phases);
    /* Past the limit it may belong to a pass that was not followed, and the end marker vouches for none. */
    if (run->passes.count == RUN_MAX_PASSES && last->moment < fault->moment)
        return false;
    /* An error between passes is the script's own. It was fatal only if nothing came of the run afterwards. */
    if (run->info.done || (last && last->moment > fault->moment) || (phase && phase->moment > fault->moment))
        return true;
    return run->info.ending.known ? run->info.ending.exit_code == 0 : !run->info.closed;
}

/* Whether the pass is a torchrun of the script's set-up: it came before every pass with a banner or a block, and the
 * first of those has a banner. */
static bool is_helper_pass(const struct run *run, int number)
{
    const struct pass *pass = run->passes.items, *last = vec_back(&run->passes);
    while (pass < last && pass->info.only_traced && !pass->series.count)
        pass++;
    return number < pass - run->passes.items && pass->info.announced;
}

/* Whether the exit is that of a helper, which the script ran and got over before the work began. Otherwise torchrun
 * starts the work itself, unless MLLOG records go on to say when that began. */
static bool helper_failed(const struct run *run, const struct fault *exit)
{
    if (exit->pass != NO_PASS && is_helper_pass(run, exit->pass))
        return true;
    size_t begun = RUN_COUNT_UNTIL(&run->phases, exit->moment);
    if (exit->pass != NO_PASS || begun == run->phases.count || RUN_COUNT_UNTIL(&run->passes, exit->moment) ||
        (begun && !text_equal(run->phases.items[begun - 1].label, "setup")))
        return false;
    const struct phase *next = &run->phases.items[begun];
    if (next->pass == NO_PASS && (text_equal(next->title, "init") || text_equal(next->title, "run")))
        return true;
    return run->passes.count && (text_starts(exit->rule, "srun-") || text_starts(exit->rule, "mpirun-"));
}

/* For an error that may be harmless: whether nothing more came of what printed it. */
static bool died_after(const struct run *run, const struct fault *fault)
{
    const struct run_info *info = &run->info;
    if (fault->pass != NO_PASS && run->passes.items[fault->pass].info.ended) {
        const struct pass *pass = &run->passes.items[fault->pass];
        return pass->info.kind != PASS_WARMUP && pass->series.count && !blocks_after(run, fault);
    }
    if (info->ending.known) /* a pod that was stopped from outside has a better explanation */
        return info->ending.exit_code > 0 && !info->ending.deleted && text_equal(info->ending.reason, "Error") &&
               info->ending.exit_code != 128 + SIGKILL && info->ending.exit_code != 128 + SIGTERM;
    const struct note *note = vec_last(&run->notes);
    bool went_on = (fault->pass != NO_PASS && blocks_after(run, fault)) ||
                   (note && note->kind == NOTE_COMPILE && note->moment > fault->moment);
    return info->closed && !went_on && run->now - fault->moment <= LAST_LINES;
}

/* Whether only a pass file has the fault, and the log shows that the run did its work all the same: in a later pass,
 * or in any, if the log never heard of this one. */
static bool log_overrules(const struct run *run, const struct fault *fault)
{
    enum { LOOK_AHEAD = 64 };
    if (run_stream_is_log(run, fault->stream) || !run_stream(run, RUN_FIRST_LOG)->lines)
        return false;
    size_t first = fault->pass == NO_PASS ? 0 : (size_t)fault->pass + 1;
    if (first && run->passes.items[fault->pass].info.unlogged && run->info.done)
        first = 0;
    for (size_t at = first; at < MIN_OF(run->passes.count, first + LOOK_AHEAD); at++)
        if (!run->passes.items[at].info.unlogged && run->passes.items[at].series.count)
            return true;
    return false;
}

bool fault_proves_failure(const struct run *run, const struct fault *fault)
{
    /* A sweep plans the end only of a run that has not failed, so what the ranks say as they die is its doing. */
    if (ending_is_planned(&run->info.ending) || log_overrules(run, fault))
        return false;
    if (fault->role == FAULT_EXIT || fault->role == FAULT_MARKER)
        return !helper_failed(run, fault);
    return fault->role != FAULT_HINT && !survived(run, fault) &&
           (fault->role != FAULT_SUSPECT || died_after(run, fault));
}

/* Whether the launcher itself ended this process, after another had failed. */
static bool was_stopped(const struct run *run, const struct fault *line)
{
    if (line->exit_code == -SIGTERM)
        return true;
    vec_each (fault, &run->faults)
        if (line->pid && fault->pid == line->pid && fault->role == FAULT_HINT && fault->exit_code == -SIGTERM)
            return fault->pass == line->pass;
    return false;
}

static bool is_bare_exception(const struct fault *fault)
{
    return fault->role == FAULT_CAUSE && fault->kind == FAILURE_EXCEPTION;
}

/* Of a chain of exceptions the first is the cause, unless it is how Python code looks something up or ends a loop, or
 * an import that had a fallback. A library that says why it cannot load names the import as the "direct cause". */
static bool was_handled(const struct run *run, const struct fault *fault)
{
    enum { LOOK_AHEAD = 16 };
    static const char *const routine[] = {"KeyError",      "StopIteration", "StopAsyncIteration",
                                          "GeneratorExit", "_queue.Empty",  "queue.Empty"};
    const struct fault *end = run->faults.items + run->faults.count;
    bool is_import = text_starts(fault->message, "ImportError") || text_starts(fault->message, "ModuleNotFoundError");
    bool is_routine = is_import, chained = false;
    for (size_t at = 0; at < COUNT_OF(routine); at++)
        is_routine |= text_starts(fault->message, routine[at]);
    for (const struct fault *next = fault + 1; is_routine && next < end && next <= fault + LOOK_AHEAD; next++) {
        if (next->rank != fault->rank || next->signature == fault->signature)
            continue;
        if (!text_equal(next->rule, "chained-exception"))
            return chained && next->role != FAULT_EXIT && next->role != FAULT_MARKER;
        if (is_import && !chained && !text_starts(next->message, "During handling"))
            return false;
        chained = true;
    }
    return false;
}

enum weight { NONE, MARKER, VICTIM_EXIT, EXIT, ABORT, SYMPTOM, SIGNAL, CAUSE };

/* How well a line explains the failure; of equals the first is taken. */
static enum weight weight_of(const struct run *run, const struct fault *fault)
{
    switch (fault->role) {
    case FAULT_CAUSE:
        return is_bare_exception(fault) && was_handled(run, fault) ? VICTIM_EXIT : CAUSE;
    case FAULT_ECHO:
        return CAUSE;
    case FAULT_SUSPECT:
        return was_stopped(run, fault) ? SYMPTOM : CAUSE;
    case FAULT_SYMPTOM:
        /* "Connection closed by peer" says less than the abort of that peer; a watchdog's timeout says more. */
        return fault->kind == FAILURE_EXCEPTION ? EXIT : SYMPTOM;
    case FAULT_EXIT:
        if (fault->exit_code == -SIGABRT)
            return ABORT;
        if (fault->exit_code >= 0)
            return fault->kind == FAILURE_OTHER ? EXIT : SIGNAL;
        return was_stopped(run, fault) ? VICTIM_EXIT : SIGNAL;
    case FAULT_MARKER:
        return MARKER;
    default:
        return NONE;
    }
}

/* An error that the pass outlived by many blocks does not explain a later death. */
static bool is_stale(const struct run *run, const struct fault *fault)
{
    return fault->pass != NO_PASS && fault->role != FAULT_EXIT && fault->role != FAULT_MARKER &&
           blocks_after(run, fault) >= BLOCKS_THAT_SHOW_RECOVERY;
}

static bool in_log(const struct run *run, const struct fault *fault)
{
    return run_stream_is_log(run, fault->stream);
}

static bool is_vague(const struct fault *fault)
{
    return fault->role == FAULT_SUSPECT || fault->role == FAULT_ECHO;
}

static bool is_timeout(const struct fault *fault)
{
    return fault->role == FAULT_SYMPTOM && fault->kind == FAILURE_COLLECTIVE_TIMEOUT;
}

/* No error of the runtime's makes the kernel or a user kill a process. */
static bool is_kill(const struct run *run, const struct fault *fault)
{
    return fault->role == FAULT_EXIT && (fault_kind(fault) == FAILURE_KILLED || fault->kind == FAILURE_EVICTED) &&
           weight_of(run, fault) == SIGNAL;
}

/* Whether the later line only follows from the earlier one, although it weighs more. */
static bool follows_from(const struct run *run, const struct fault *later, const struct fault *earlier)
{
    if (is_timeout(earlier))
        return is_vague(later) ||
               (earlier->pid && is_bare_exception(later) && fault_rank(run, later) == fault_rank(run, earlier));
    return later->role == FAULT_SUSPECT && is_kill(run, earlier);
}

/* Of two lines of the greatest weight, whether the later names what the earlier only hints at. */
static bool says_more(const struct run *run, const struct fault *later, const struct fault *earlier)
{
    bool specific = later->role == FAULT_CAUSE && later->kind != FAILURE_EXCEPTION;
    /* A bare exception is often only Python's word for what the runtime or the compiler goes on to name. */
    if (is_bare_exception(earlier))
        return (specific || later->kind == FAILURE_COMPILE_ERROR) &&
               (earlier->rank == NO_RANK || fault_rank(run, later) == NO_RANK ||
                fault_rank(run, later) == earlier->rank);
    if (earlier->role == FAULT_ECHO && !earlier->pid && earlier->kind == FAILURE_RUNTIME_ERROR &&
        later->role == FAULT_SUSPECT)
        return true;
    if (text_starts(earlier->message, "terminate called") && text_starts(later->message, "what():"))
        return true;
    return specific && is_vague(earlier);
}

static bool explains_better(const struct run *run, const struct fault *fault, const struct fault *best)
{
    enum weight weight = weight_of(run, fault), best_weight = best ? weight_of(run, best) : NONE;
    if (!best)
        return weight > NONE;
    if (best->role == FAULT_SUSPECT && is_kill(run, fault))
        return true;
    /* The C++ exception that aborts a rank may itself be a timeout or a lost peer. */
    if (text_starts(best->message, "terminate called") && fault->role == FAULT_SYMPTOM &&
        fault->moment == best->moment + 1)
        return true;
    if (weight != best_weight)
        return weight > best_weight && !follows_from(run, fault, best);
    if (weight == CAUSE && says_more(run, fault, best))
        return true;
    /* The log's copy of a line is the one that `kubectl logs` can show. */
    return fault->message == best->message && !in_log(run, best) && in_log(run, fault);
}

struct noises {
    uint64_t signatures[MOST_NOISES];
    size_t count;
};

static const struct fault *weigh(const struct run *run, const struct fault *proof, const struct noises *noises)
{
    VEC(const struct fault *) candidates = {0};
    const struct fault *best = NULL;
    vec_each (fault, &run->faults) {
        bool related = fault->pass == proof->pass && (fault->pass != NO_PASS || fault_same_phase(run, fault, proof));
        for (size_t at = 0; at < noises->count; at++)
            related &= fault->signature != noises->signatures[at];
        if (related && !is_stale(run, fault))
            vec_push(&candidates, fault);
    }
    for (size_t at = 0; at < candidates.count; at++)
        if ((at < MOST_WEIGHED || at + MOST_WEIGHED >= candidates.count) &&
            explains_better(run, candidates.items[at], best))
            best = candidates.items[at];
    vec_free(&candidates);
    return best;
}

/* Whether the same process went on to say it again and again, which shows that it was not fatal. */
static bool is_noise(const struct run *run, const struct fault *fault)
{
    size_t repeats = 0;
    if (!is_bare_exception(fault) && fault->role != FAULT_SUSPECT)
        return false;
    vec_each (other, &run->faults)
        repeats += other->signature == fault->signature && other->pass == fault->pass && other->rank == fault->rank &&
                   other->pid == fault->pid && other->stream == fault->stream;
    return repeats > REPEATS_OF_NOISE;
}

const struct fault *fault_first_cause(const struct run *run, const struct fault *proof)
{
    struct noises noises = {0};
    const struct fault *best = weigh(run, proof, &noises);
    while (best && noises.count < MOST_NOISES && is_noise(run, best)) {
        noises.signatures[noises.count++] = best->signature;
        const struct fault *other = weigh(run, proof, &noises);
        if (!other || weight_of(run, other) < ABORT)
            break;
        best = other;
    }
    return best ? best : proof;
}
