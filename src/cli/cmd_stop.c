#include "action/launch/stop.h"
#include "cli/command.h"
#include "cli/question.h"
#include "cli/sweeping.h"

#define MOST_SECONDS 86400

static void on_signal(void *stop)
{
    stop_interrupt(stop);
}

/* Turns the loop until there is a plan to agree to, or it is over. */
static void advance(struct loop *loop, struct stop *stop)
{
    cli_on_stop_signals(loop, on_signal, stop);
    for (size_t printed = 0;; loop_turn(loop)) {
        while (printed < stop->steps.count)
            puts(stop->steps.items[printed++]);
        fflush(stdout);
        if (stop->stage == STOP_READY || stop->stage >= STOP_DONE)
            break;
    }
    cli_on_stop_signals(loop, NULL, NULL);
}

static bool drive(struct invocation *invocation, struct stop *stop, struct error *error)
{
    for (advance(invocation->loop, stop); stop->stage == STOP_READY; advance(invocation->loop, stop)) {
        struct question question = {stop->kills ? "Kill the running pod and delete the Job" : "Delete the Job",
                                    "deleted", stop->plan.items, stop->plan.count};
        question_print_plan(stop->plan.items, stop->plan.count, stdout);
        if (option_given(invocation, "dry-run"))
            return puts("That was a dry run: nothing was changed.") >= 0;
        if (!option_given(invocation, "yes") && !question_ask(invocation->loop, &question, error))
            return false;
        stop_proceed(stop);
    }
    *error = stop->error;
    return stop->stage == STOP_DONE;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    double seconds = 0;
    if (!option_number(invocation, "timeout", 1, MOST_SECONDS, &seconds, error))
        return error->status;
    if (text_starts(invocation->arguments.items[0], SWEEPING_PREFIX))
        return sweeping_stop(invocation, invocation->arguments.items[0] + strlen(SWEEPING_PREFIX), error);
    struct stop_target target = {invocation->arguments.items[0], .timeout = (nanos)(seconds * (double)SECOND),
                                 .plan_only = option_given(invocation, "dry-run")};
    struct stop *stop = stop_open(invocation->loop, &invocation->settings, &target, NULL, NULL);
    drive(invocation, stop, error);
    stop_close(stop);
    return error->status;
}

static const struct option_spec options[] = {
    {"yes", 'y', NULL, NULL, "do not ask"},
    {"dry-run", 0, NULL, NULL, "show the plan, and change nothing"},
    {"timeout", 0, "SECONDS", NULL, "how long to wait for the pods to go"},
    {0},
};

const struct command command_stop = {
    "stop", "SOURCE", "save a Job's logs and stacks, then end it", 85, 1, 1, options, run,
};
