#include <math.h>
#include <unistd.h>

#include "base/background.h"
#include "cli/launching.h"
#include "cli/question.h"
#include "cli/sweeping.h"
#include "report/sweep_report.h"
#include "report/words.h"

#define MOST_SECONDS (7 * 86400)

static const struct option_spec options[] = {
    {"name", 0, "NAME", NULL, "the sweep's name; its Jobs are NAME-1 and so on"},
    {"vary", 0, "KEY=A,B", NULL, "a key of --set and its values; repeatable"},
    {"repeat", 0, "N", NULL, "run each combination this many times"},
    {"parallel", 0, "N", NULL, "run this many points at once; one unless given"},
    {"until", 0, "PHASE", NULL, "end each point once this phase is over"},
    {"stop-below", 0, "PERCENT", NULL, "end a point that is surely this far below the best"},
    {"start-timeout", 0, "SECS", NULL, "give a point up if it has not started by then"},
    {"output", 'o', "FORMAT", SWEEP_FORMAT_CHOICES, "how to print the report at the end"},
    {"resume", 0, "SWEEP", NULL, "go on with a sweep that was interrupted"},
    {"list", 0, NULL, NULL, "name the sweeps that were started here"},
    {"detach", 0, NULL, NULL, "go on in the background, past the end of the login"},
    LAUNCHING_SHARED_OPTIONS,
    {0},
};

static bool read_count(const struct invocation *invocation, const char *option, int *count, struct error *error)
{
    double number = 1;
    if (!option_number(invocation, option, 1, SWEEP_MOST_POINTS, &number, error))
        return false;
    *count = (int)number;
    return *count == number || error_set(error, STATUS_USAGE, "--%s takes a whole number", option);
}

static bool read_request(const struct invocation *invocation, struct sweep_request *request, struct error *error)
{
    *request = (struct sweep_request){
        .until = option_value(invocation, "until", NULL), .stop_below = NAN, .start_seconds = SWEEP_START_SECONDS};
    option_values(invocation, "vary", &request->vary);
    return launching_read_choices(invocation, &request->choices, error) &&
           read_count(invocation, "repeat", &request->repeat, error) &&
           read_count(invocation, "parallel", &request->parallel, error) &&
           option_number(invocation, "stop-below", 0, 99, &request->stop_below, error) &&
           option_number(invocation, "start-timeout", 1, MOST_SECONDS, &request->start_seconds, error);
}

/* Shows the plan and asks. A dry run gives false with no error. */
static bool agree(struct invocation *invocation, struct sweep *sweep, struct error *error)
{
    while (sweep->stage == SWEEP_PLANNING)
        loop_turn(invocation->loop);
    /* With -o, standard output holds the report alone. */
    bool apart = option_given(invocation, "output");
    question_print_plan(sweep->plan.items, sweep->plan.count, apart ? stderr : stdout);
    if (sweep->stage != SWEEP_READY) {
        *error = sweep->error;
        return false;
    }
    if (option_given(invocation, "dry-run")) {
        fputs("That was a dry run: nothing was changed.\n", apart ? stderr : stdout);
        return false;
    }
    struct words text = words_printf("Run %s", words_count(sweep->record.points.count, "point").text);
    struct question question = {text.text, "created", sweep->plan.items, apart ? 0 : sweep->plan.count,
                                text_equal(invocation->arguments.items[0], "-")};
    return option_given(invocation, "yes") || question_ask(invocation->loop, &question, error);
}

static bool detach(struct sweep *sweep, struct error *error)
{
    const char *name = sweep->record.name;
    char *driver = sweep_driver_name(name), *log = background_path(driver, ".log");
    printf("sweep/%s goes on in the background, and writes to %s\n"
           "`rftop report sweep/%s` shows how far it is, and `rftop stop sweep/%s` ends it.\n",
           name, log, name, name);
    free(log);
    free(driver);
    return sweep_detach(sweep, error);
}

static enum status see_through(struct invocation *invocation, struct sweep *sweep, struct error *error)
{
    enum report_format format = report_format_named(option_value(invocation, "output", NULL));
    if (sweep->stage == SWEEP_RUNNING && option_given(invocation, "detach") && !detach(sweep, error))
        return error->status;
    if (sweeping_drive(invocation, sweep, error) != STATUS_OK)
        return error->status;
    if (!option_given(invocation, "output"))
        putchar('\n');
    sweep_report_write(stdout, format, &sweep->record, false);
    vec_each (point, &sweep->record.points)
        if (point->result >= RESULT_CANCELLED)
            return STATUS_FAILED;
    return STATUS_OK;
}

static enum status start(struct invocation *invocation, struct error *error)
{
    const char *given = invocation->arguments.items[0];
    bool is_source = launch_is_source(given) && access(given, F_OK) != 0;
    struct launch_origin origin = {.file = is_source ? NULL : given, .source = is_source ? given : NULL};
    struct sweep_request request;
    struct sweep *sweep = read_request(invocation, &request, error)
                              ? sweep_open(invocation->loop, &invocation->settings, &origin, &request, NULL, NULL)
                              : NULL;
    bool agreed = sweep && agree(invocation, sweep, error);
    if (agreed)
        sweep_proceed(sweep);
    enum status status = agreed ? see_through(invocation, sweep, error) : error->status;
    sweep_close(sweep);
    variant_free(&request.choices.variant);
    strings_free(&request.vary);
    return status;
}

static enum status resume(struct invocation *invocation, const char *name, struct error *error)
{
    static const char *const allowed[] = {"resume", "detach", "output", "yes"};
    vec_each (given, &invocation->options) {
        bool refused = false;
        for (const struct option_spec *spec = options; spec->name; spec++)
            refused |= spec == given->spec;
        for (size_t at = 0; at < COUNT_OF(allowed); at++)
            refused &= !text_equal(given->spec->name, allowed[at]);
        if (refused) {
            error_format(error, STATUS_USAGE, "a sweep goes on as it was planned. Leave out --%s.", given->spec->name);
            return error->status;
        }
    }
    name = sweeping_name(name) ? sweeping_name(name) : name;
    struct sweep *sweep = sweep_resume(invocation->loop, &invocation->settings, name, NULL, NULL);
    enum status status = see_through(invocation, sweep, error);
    sweep_close(sweep);
    return status;
}

static enum status list(void)
{
    strings names = {0};
    sweep_record_list(&names);
    vec_each (name, &names) {
        struct sweep_record record;
        struct error error = {0};
        if (sweep_record_load(&record, *name, &error))
            printf("sweep/%s  %s, %zu of %zu points done\n", record.name,
                   sweep_record_state(&record, sweep_record_is_driven(*name)), sweep_count_points(&record, POINT_DONE),
                   record.points.count);
        else
            cli_say("%s", error.message);
        sweep_record_free(&record);
    }
    strings_free(&names);
    return STATUS_OK;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *resumed = option_value(invocation, "resume", NULL);
    bool lists = option_given(invocation, "list");
    if (invocation->arguments.count + (resumed != NULL) + lists != 1) {
        error_format(error, STATUS_USAGE,
                     "sweep takes one of a MANIFEST, --resume NAME and --list. See `rftop sweep --help`.");
        return error->status;
    }
    return lists ? list() : resumed ? resume(invocation, resumed, error) : start(invocation, error);
}

const struct command command_sweep = {
    .name = "sweep",
    .arguments = "MANIFEST",
    .summary = "run a Job for each combination of settings, and compare",
    .order = 82,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
