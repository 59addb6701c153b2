#include "analysis/diagnosis.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/cause.h"
#include "analysis/faults.h"
#include "analysis/neffs.h"
#include "analysis/training.h"

const char *const outcome_names[] = {"running", "succeeded", "failed", "incomplete", "stopped", NULL};

static const char *const advice_by_kind[] = {
    [FAILURE_OTHER] = "Read the lines before this one. If the Job's grep dropped the cause, the pass file has it.",
    [FAILURE_DEVICE_OOM] =
        "The model does not fit in device memory. Use more ranks, a shorter sequence or fewer frames.",
    [FAILURE_HOST_OOM] = "The container ran out of host memory. Raise the pod's memory limit, or load less per rank.",
    [FAILURE_KILLED] = "Something killed the process, most often the kernel for want of host memory. Check the pod's "
                       "memory limit and its events.",
    [FAILURE_CRASHED] = "Native code crashed. Relaunch with PYTHONFAULTHANDLER=1 to see where, and check that the "
                        "runtime and the driver match.",
    [FAILURE_COMPILE_ERROR] =
        "The compiler rejected a graph. Look up the error's code, and undo the last change to the "
        "model or to NEURON_CC_FLAGS.",
    [FAILURE_CORES_UNAVAILABLE] = "The cores are taken, or there are too few. Match the ranks to the claim, and wait "
                                  "until the previous pod is gone.",
    [FAILURE_COLLECTIVE_TIMEOUT] = "A rank never reached a collective. Find the one that was still compiling, hung or "
                                   "took another branch.",
    [FAILURE_PROFILER_CONFLICT] = "Two profilers ran at once. Set NEURON_RT_INSPECT_* and NEURON_PROFILE_ENABLE in "
                                  "separate passes.",
    [FAILURE_EXCEPTION] = "Read the traceback above this line, in the pass file if the Job's grep dropped it.",
    [FAILURE_EVICTED] =
        "The node evicted the pod. Raise the limit that the message names, or write less to local disk.",
    [FAILURE_NOT_STARTED] = "The container never ran. Check its image, its resource claim and the pod's events.",
    [FAILURE_RUNTIME_ERROR] = "The Neuron runtime reported an error. Read its first ERROR line, and relaunch with "
                              "NEURON_RT_LOG_LEVEL=INFO if that does not say why.",
    [FAILURE_VERSION_MISMATCH] = "Parts of the Neuron software do not match. Take the compiler, runtime and driver "
                                 "from one SDK release, and clear the compile cache.",
    [FAILURE_HUNG] =
        "It had hung before it was stopped. Relaunch with --instrument to see the line that each rank is at.",
};

const char *failure_advice(enum failure_kind kind)
{
    return advice_by_kind[kind];
}

static const struct fault *first_proof(const struct run *run)
{
    const struct fault *first = NULL;
    /* A pass file may be read after the log, so the earliest pass goes before the earliest line. */
    vec_each (fault, &run->faults)
        if ((!first || (fault->pass != NO_PASS && fault->pass < first->pass)) && fault_proves_failure(run, fault))
            first = fault;
    return first;
}

bool pass_crashed(const struct run *run, int pass)
{
    vec_each (fault, &run->faults)
        if (fault->pass == pass && fault_proves_failure(run, fault))
            return true;
    return false;
}

/* Pass files and tables have no end marker. */
static bool reached_summaries(const struct run *run)
{
    bool any = run_has_neffs(run);
    if (run_is_training(run))
        return training_reached_total(run);
    if (run->passes.count == RUN_MAX_PASSES) /* later ones were not followed */
        return false;
    vec_each (pass, &run->passes) {
        if (pass->info.kind != PASS_WARMUP && !pass->info.summarized && !pass->info.superseded)
            return false;
        any |= pass->info.summarized;
    }
    return any;
}

static bool pod_failed(const struct run *run)
{
    const struct run_info *info = &run->info;
    const struct ending *ending = &info->ending;
    bool stopped = text_equal(ending->reason, "Evicted") || text_equal(ending->reason, "DeadlineExceeded");
    if (!ending->known || ending_is_planned(ending))
        return false;
    /* A script may catch SIGTERM and exit with 0. But a pod may also be deleted just after it has finished. */
    bool unfinished = info->job_script || (run->passes.count && !reached_summaries(run));
    if (ending->exit_code == 0 && (stopped || ending->deleted))
        return !info->done && (stopped || unfinished);
    if (ending->deleted && ending->exit_code < 0)
        return !info->done;
    return ending->exit_code > 0 || ending->never_started || stopped || text_equal(ending->reason, "OOMKilled");
}

bool run_looks_finished(const struct run *run)
{
    const struct fault *fault = vec_last(&run->faults);
    const struct phase *phase = vec_last(&run->phases);
    bool just_crashed = fault && (fault->role == FAULT_EXIT || fault->role == FAULT_MARKER) &&
                        (!phase || phase->moment < fault->moment);
    return run->info.done || just_crashed || (!run->info.job_script && reached_summaries(run));
}

enum outcome planned_outcome(const struct run *run)
{
    return run->info.done && !run->faults.count ? OUTCOME_SUCCEEDED : OUTCOME_STOPPED;
}

enum outcome container_outcome(const struct run *run)
{
    const struct run_info *info = &run->info;
    if (first_proof(run) || pod_failed(run))
        return OUTCOME_FAILED;
    if (!info->closed)
        return OUTCOME_RUNNING;
    if (ending_is_planned(&info->ending))
        return planned_outcome(run);
    if (info->done || (info->ending.known && info->ending.exit_code == 0))
        return OUTCOME_SUCCEEDED;
    return !info->job_script && reached_summaries(run) ? OUTCOME_SUCCEEDED : OUTCOME_INCOMPLETE;
}

static void describe_pod(const struct ending *ending, char *text, size_t size)
{
    char code[40] = "";
    if (!ending->known)
        return;
    if (ending->exit_code >= 0)
        snprintf(code, sizeof code, " with exit code %d", ending->exit_code);
    const char *verb = ending->never_started ? "never started" : ending->deleted ? "was deleted" : "ended";
    if (ending->reason && *ending->reason)
        snprintf(text, size, "the pod %s%s (%.80s)", verb, code, ending->reason);
    else
        snprintf(text, size, "the pod %s%s", verb, code);
}

static enum failure_kind kind_of_ending(const struct ending *ending)
{
    enum { SIGNALLED = 128 };
    if (text_equal(ending->reason, "OOMKilled"))
        return FAILURE_HOST_OOM;
    if (text_equal(ending->reason, "Evicted"))
        return FAILURE_EVICTED;
    if (ending->never_started)
        return FAILURE_NOT_STARTED;
    if (ending->deleted || text_equal(ending->reason, "DeadlineExceeded") || ending->exit_code == SIGNALLED + SIGKILL ||
        ending->exit_code == SIGNALLED + SIGTERM)
        return FAILURE_KILLED;
    return ending->exit_code > SIGNALLED && ending->exit_code < SIGNALLED + 32 ? FAILURE_CRASHED : FAILURE_OTHER;
}

static void diagnose_ending(const struct run *run, struct diagnosis *diagnosis)
{
    static const char *const messages[] = {
        [FAILURE_OTHER] = "the Job's script exited with an error",
        [FAILURE_HOST_OOM] = "the container was killed for passing its memory limit (OOMKilled)",
        [FAILURE_KILLED] = "the container was stopped from outside",
        [FAILURE_CRASHED] = "the container's process died of a signal",
        [FAILURE_EVICTED] = "the pod was evicted",
        [FAILURE_NOT_STARTED] = "the pod never started",
    };
    const struct ending *ending = &run->info.ending;
    const struct phase *phase = vec_last(&run->phases);
    diagnosis->kind = kind_of_ending(ending);
    diagnosis->message = ending->message && *ending->message ? ending->message : messages[diagnosis->kind];
    diagnosis->pass = phase ? phase->pass : NO_PASS;
    diagnosis->phase = phase ? phase->label : NULL;
    if (diagnosis->kind == FAILURE_OTHER)
        diagnosis->advice = "Read the end of the log: under `set -e` the last command printed is the one that failed.";
    else if (text_equal(ending->reason, "Replaced") || text_equal(ending->reason, "Stopped"))
        diagnosis->advice =
            "It was ended on purpose, so there is nothing to mend. Its figures are of what it had done.";
    else if (diagnosis->kind == FAILURE_KILLED && ending->deleted)
        diagnosis->advice = "The pod was deleted while it ran. Relaunch the Job if that was not meant.";
}

static void diagnose_fault(const struct run *run, const struct fault *cause, struct diagnosis *diagnosis)
{
    enum failure_kind of_pod = pod_failed(run) ? kind_of_ending(&run->info.ending) : FAILURE_OTHER;
    diagnosis->kind = fault_kind(cause);
    diagnosis->rank = fault_rank(run, cause);
    diagnosis->pass = cause->pass;
    diagnosis->moment = cause->moment;
    diagnosis->message = cause->message;
    diagnosis->advice = cause->advice;
    /* The log shows only a kill. The pod's status says by whom. */
    if (diagnosis->kind == FAILURE_KILLED && (of_pod == FAILURE_HOST_OOM || of_pod == FAILURE_EVICTED)) {
        diagnosis->kind = of_pod;
        diagnosis->advice = NULL;
    }
    const struct phase *phase = fault_phase(run, cause);
    diagnosis->phase = phase ? phase->label : NULL;
    fault_describe_repeats(run, cause, diagnosis->repeats, sizeof diagnosis->repeats);
    fault_describe_victims(run, cause, diagnosis->rank, diagnosis->victims, sizeof diagnosis->victims);
}

bool container_diagnose(const struct run *run, struct diagnosis *diagnosis)
{
    const struct fault *proof = first_proof(run);
    *diagnosis = (struct diagnosis){.rank = NO_RANK, .pass = NO_PASS};
    if (!proof && !pod_failed(run))
        return false;
    if (proof)
        diagnose_fault(run, fault_first_cause(run, proof), diagnosis);
    else
        diagnose_ending(run, diagnosis);
    if (!diagnosis->advice)
        diagnosis->advice = advice_by_kind[diagnosis->kind];
    describe_pod(&run->info.ending, diagnosis->pod, sizeof diagnosis->pod);
    diagnosis->before_archiving = run->info.closed && !run->info.run_dir && !run->info.done &&
                                  (run->info.job_script || run->info.ending.known) && !run->info.ending.never_started;
    return true;
}
