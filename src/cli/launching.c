#include "cli/launching.h"

#include "cli/headless.h"
#include "cli/question.h"
#include "cli/recording_service.h"
#include "tui/app/app.h"

#define MOST_SECONDS 86400

const struct option_spec launching_options[] = {
    {"job", 0, "NAME", NULL, "the Job that a saved log or directory is of"},
    {"name", 0, "NAME", NULL, "start a Job of this name beside the old one"},
    LAUNCHING_SHARED_OPTIONS,
    {"detach", 0, NULL, NULL, "exit once the Job is created"},
    {0},
};

/* In the order given, so that the last wins. */
static bool read_settings(const struct invocation *invocation, strings *settings, struct error *error)
{
    static const struct {
        const char *option, *prefix;
    } setters[] = {{"branch", "branch="}, {"set", ""}, {"set-env", VARIANT_ENV}};
    vec_each (given, &invocation->options)
        for (size_t at = 0; at < COUNT_OF(setters); at++) {
            if (!text_equal(given->spec->name, setters[at].option))
                continue;
            vec_push(settings, mem_printf("%s%s", setters[at].prefix, given->value));
            if (!variant_check_setting(settings->items[settings->count - 1], error))
                return error_wrap(error, "--%s", setters[at].option);
        }
    return true;
}

bool launching_read_choices(const struct invocation *invocation, struct launch_choices *choices, struct error *error)
{
    bool on = option_given(invocation, "instrument"), off = option_given(invocation, "no-instrument");
    double seconds = 0;
    if (on && off)
        return error_set(error, STATUS_USAGE, "--instrument and --no-instrument contradict each other. Give one.");
    if (!option_number(invocation, "timeout", 1, MOST_SECONDS, &seconds, error))
        return false;
    *choices = (struct launch_choices){.instrument = on    ? INSTRUMENT_ON
                                                     : off ? INSTRUMENT_OFF
                                                           : INSTRUMENT_AS_IS,
                                       .force = option_given(invocation, "force"),
                                       .plan_only = option_given(invocation, "dry-run"),
                                       .timeout = (nanos)(seconds * (double)SECOND)};
    choices->variant.name = mem_strdup(option_value(invocation, "name", NULL));
    if (choices->variant.name && !variant_check_name(choices->variant.name, error))
        return error_wrap(error, "--name");
    return read_settings(invocation, &choices->variant.settings, error);
}

static void on_signal(void *launch)
{
    launch_interrupt(launch);
}

static void print_plan(const struct launch *launch)
{
    check_findings_print(&launch->findings, &launch->manifest, stdout);
    if (launch->findings.count && launch->plan.count)
        putchar('\n');
    question_print_plan(launch->plan.items, launch->plan.count, stdout);
}

static bool confirm(struct loop *loop, struct launch *launch, bool input_taken, struct error *error)
{
    const char *text = launch->kills      ? "Kill the running pod and replace the Job"
                       : launch->replaces ? "Replace the Job"
                                          : "Create the Job";
    struct question question = {text, "deleted or created", launch->plan.items, launch->plan.count, input_taken};
    bool agreed = question_ask(loop, &question, error);
    cli_on_stop_signals(loop, on_signal, launch);
    return agreed;
}

static void carry_out(struct loop *loop, struct launch *launch)
{
    launch_proceed(launch);
    for (size_t printed = 0;; loop_turn(loop)) {
        while (printed < launch->steps.count)
            puts(launch->steps.items[printed++]);
        fflush(stdout);
        if (launch->stage >= LAUNCH_DONE || launch->stage == LAUNCH_READY || launch->stage == LAUNCH_REFUSED)
            return;
    }
}

static enum status drive(struct invocation *invocation, struct launch *launch, bool input_taken, struct error *error)
{
    while (launch->stage < LAUNCH_REFUSED)
        loop_turn(invocation->loop);
    print_plan(launch);
    if (launch->stage == LAUNCH_READY && option_given(invocation, "dry-run")) {
        puts("That was a dry run: nothing was changed.");
        return STATUS_OK;
    }
    while (launch->stage == LAUNCH_READY) {
        if (!option_given(invocation, "yes") && !confirm(invocation->loop, launch, input_taken, error))
            return error->status;
        carry_out(invocation->loop, launch);
        if (launch->stage == LAUNCH_READY) {
            putchar('\n');
            print_plan(launch);
        }
    }
    if (launch->error.status)
        cli_say("%s", launch->error.message);
    if (launch->recovery)
        fprintf(stderr, "%s\n", launch->recovery);
    return launch->error.status;
}

static enum status attach(struct invocation *invocation, const struct launch *launch, struct error *error)
{
    char *source = mem_printf("job/%s", launch->name);
    struct app_options options = {source, .context = kube_context(launch->kube),
                                  .namespace = kube_namespace(launch->kube)};
    struct invocation there = *invocation;
    there.settings.context = options.context;
    there.settings.namespace = options.namespace;
    enum status status = app_possible() ? app_run(invocation->loop, &invocation->settings, &options, error)
                                        : headless_follow(&there, source, error);
    free(source);
    return status;
}

enum status launching_run(struct invocation *invocation, const struct launch_origin *origin, struct error *error)
{
    struct launch_choices choices = {0};
    bool valid = launching_read_choices(invocation, &choices, error);
    struct launch *launch =
        valid ? launch_open(invocation->loop, &invocation->settings, origin, &choices, NULL, NULL) : NULL;
    variant_free(&choices.variant);
    if (!launch)
        return error->status;
    loop_turn(invocation->loop); /* reads a file, which may be a terminal, while Ctrl-C still simply ends rftop */
    cli_on_stop_signals(invocation->loop, on_signal, launch);
    enum status status = drive(invocation, launch, text_equal(origin->file, "-"), error);
    cli_on_stop_signals(invocation->loop, NULL, NULL);
    if (launch->stage == LAUNCH_DONE && option_given(invocation, "detach"))
        recording_service_warn_unrecorded(launch->kube, launch->name);
    else if (launch->stage == LAUNCH_DONE)
        status = attach(invocation, launch, error);
    launch_close(launch);
    return status;
}
