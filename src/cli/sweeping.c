#include "cli/sweeping.h"

#include <signal.h>
#include <unistd.h>

#include "cli/question.h"
#include "report/sweep_report.h"
#include "report/words.h"

#define DRIVER_CHECK (200 * MILLISECOND)

const char *sweeping_name(const char *source)
{
    bool is_sweep = text_starts(source, SWEEPING_PREFIX) && access(source, F_OK) != 0;
    return is_sweep && sweep_record_exists(source + strlen(SWEEPING_PREFIX)) ? source + strlen(SWEEPING_PREFIX) : NULL;
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

enum status sweeping_drive(struct invocation *invocation, struct sweep *sweep, struct error *error)
{
    bool interrupted = false;
    signal(SIGHUP, SIG_IGN); /* a dropped login loses the news, and nothing else */
    cli_on_stop_signals(invocation->loop, set_flag, &interrupted);
    for (size_t told = 0;; loop_turn(invocation->loop)) {
        while (told < sweep->news.count)
            fprintf(stderr, "%s %s\n", timestamp_format_seconds(clock_wall()).text, sweep->news.items[told++]);
        if (sweep->stage != SWEEP_RUNNING || interrupted)
            break;
    }
    cli_on_stop_signals(invocation->loop, NULL, NULL);
    if (sweep->stage == SWEEP_DONE)
        return STATUS_OK;
    if (sweep->stage == SWEEP_REFUSED)
        *error = sweep->error;
    else
        error_format(error, STATUS_FAILED,
                     "%s Running points go on, but no other starts. `rftop sweep --resume %s` goes on with the sweep, "
                     "and `rftop stop sweep/%s` ends it.",
                     sweep->error.status ? sweep->error.message : "interrupted.", sweep->record.name,
                     sweep->record.name);
    return error->status;
}

enum status sweeping_report(const char *name, enum report_format format, struct error *error)
{
    struct sweep_record record;
    bool driven = sweep_record_is_driven(name), loaded = sweep_record_load(&record, name, error);
    if (loaded)
        sweep_report_write(stdout, format, &record, driven);
    sweep_record_free(&record);
    return loaded ? STATUS_OK : error->status;
}

static plan_lines plan_stop(const struct sweep_record *record)
{
    plan_lines plan = {0};
    size_t queued = sweep_count_points(record, POINT_QUEUED);
    vec_push(&plan, (struct plan_line){PLAN_TARGET, mem_printf("Stop sweep/%s in namespace %s, context %s",
                                                               record->name, record->namespace, record->context)});
    vec_each (point, &record->points)
        if (point->state != POINT_QUEUED && point->state != POINT_DONE)
            vec_push(&plan,
                     (struct plan_line){
                         PLAN_DANGER,
                         mem_printf("Job %s is deleted if it is still running, once its logs are saved.", point->job)});
    if (queued)
        vec_push(&plan, (struct plan_line){PLAN_FACT,
                                           mem_printf("%s will not be started.", words_count(queued, "point").text)});
    return plan;
}

/* A dry run gives false with no error. */
static bool agree_to_stop(struct invocation *invocation, const struct sweep_record *record, struct error *error)
{
    bool dry = option_given(invocation, "dry-run");
    if (!dry && settings_read_only(&invocation->settings, record->context))
        return error_set(error, STATUS_FAILED,
                         "rftop is read-only in context \"%s\", so it stops nothing there. Leave out --read-only, or "
                         "change the config file.",
                         record->context);
    plan_lines plan = plan_stop(record);
    struct question question = {"Stop the sweep", "stopped", plan.items, plan.count};
    question_print_plan(plan.items, plan.count, stdout);
    if (dry)
        puts("That was a dry run: nothing was changed.");
    bool agreed = !dry && (option_given(invocation, "yes") || question_ask(invocation->loop, &question, error));
    plan_lines_free(&plan);
    return agreed;
}

static void wait_for_driver(struct loop *loop, const char *name)
{
    if (sweep_record_is_driven(name))
        fputs("Waiting for the rftop that drives it to end its points\n", stderr);
    while (sweep_record_is_driven(name)) {
        struct timer pause = {0};
        bool due = false;
        timer_start(&pause, loop, DRIVER_CHECK, set_flag, &due);
        while (!due)
            loop_turn(loop);
    }
}

enum status sweeping_stop(struct invocation *invocation, const char *name, struct error *error)
{
    struct sweep_record record;
    bool loaded = sweep_record_load(&record, name, error);
    bool over = loaded && sweep_count_points(&record, POINT_DONE) == record.points.count;
    bool asked = loaded && !over && agree_to_stop(invocation, &record, error) && sweep_ask_to_stop(name, error);
    sweep_record_free(&record);
    if (over)
        printf("sweep/%s is over already, so nothing was stopped.\n", name);
    if (!asked)
        return error->status;
    /* Whatever its driver leaves undone, or all of it if there is none, is done here. */
    wait_for_driver(invocation->loop, name);
    struct sweep *sweep = sweep_resume(invocation->loop, &invocation->settings, name, NULL, NULL);
    enum status status = sweeping_drive(invocation, sweep, error);
    if (status == STATUS_OK)
        printf("Stopped sweep/%s. `rftop report sweep/%s` shows what it found.\n", name, name);
    sweep_close(sweep);
    return status;
}
