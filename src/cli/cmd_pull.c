#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "action/pull/describe.h"
#include "action/pull/names.h"
#include "analysis/training.h"
#include "base/redact.h"
#include "base/units.h"
#include "cli/pulling.h"
#include "source/open.h"

#define LOG_PROGRESS_EVERY (5 * SECOND) /* when standard error is not a terminal */

struct driver {
    struct pull *pull;
    bool watched;
    size_t shown; /* the width of the progress line on the terminal */
    nanos logged_at;
    int signals;
};

static void clear_progress(struct driver *driver)
{
    if (driver->shown)
        fprintf(stderr, "\r%*s\r", (int)driver->shown, "");
    driver->shown = 0;
}

static void draw_progress(struct driver *driver, const char *text)
{
    struct winsize size = {0};
    struct buf line = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    redact_add_safe(&line, (struct slice){text, strcspn(text, "\n")});
    size_t width = MIN_OF(line.length, (size_t)(size.ws_col ? size.ws_col : 80) - 1);
    while (width && (line.data[width] & 0xc0) == 0x80)
        width--;
    fprintf(stderr, "\r%-*.*s", (int)driver->shown, (int)width, buf_text(&line));
    driver->shown = MAX_OF(driver->shown, width);
    buf_free(&line);
}

static void show_progress(void *context)
{
    struct driver *driver = context;
    struct buf text = {0};
    double fraction = pull_describe_progress(driver->pull, &text);
    char *line = isnan(fraction) ? mem_strdup(text.data) : mem_printf("%3d%%  %s", (int)(fraction * 100), text.data);
    if (driver->watched) {
        draw_progress(driver, line);
    } else if (clock_steady() - driver->logged_at >= LOG_PROGRESS_EVERY) {
        driver->logged_at = clock_steady();
        cli_say("%s", line);
    }
    free(line);
    buf_free(&text);
}

static void on_signal(void *context)
{
    struct driver *driver = context;
    struct error error;
    driver->signals++;
    error_format(&error, STATUS_FAILED, "interrupted%s", driver->pull->copy_start ? "; pull again to resume" : "");
    pull_stop(driver->pull, &error);
}

/* Until the pull needs a choice or has ended. A second signal does not wait for the helper pod to go. */
static void wait_for(struct driver *driver)
{
    const struct pull *pull = driver->pull;
    while (driver->signals < 2 &&
           (pull->state == PULL_SEARCHING || pull->state == PULL_COPYING || pull->state == PULL_CLEANING))
        loop_turn(pull->loop);
    clear_progress(driver);
}

static void print_row(const char *first, const char *name)
{
    struct buf line = {0}, safe = {0};
    text_add_safe(&line, name, strlen(name));
    redact_add_safe(&safe, slice_of(buf_text(&line)));
    printf("%s  %s\n", first, buf_text(&safe));
    buf_free(&line);
    buf_free(&safe);
}

static void print_list(const struct pull *pull)
{
    char first[64];
    vec_each (run, &pull->runs)
        print_row(pull_describe_date(run->date).text, run->path);
    vec_each (file, &pull->files) {
        snprintf(first, sizeof first, "%s  %10s", file->wanted ? "pull" : "skip", units_bytes((double)file->size).text);
        print_row(first, file->path);
    }
}

static void say_route(const struct pull *pull)
{
    struct buf route = {0};
    pull_describe_route(pull, &route);
    cli_say("%s %s", pull->run_dir ? pull->run_dir : "run directories", route.data);
    buf_free(&route);
}

static void print_result(const struct pull *pull)
{
    struct buf text = {0}, safe = {0};
    pull_describe_result(pull, &text);
    if (text.length && !pull->error.status)
        buf_printf(&text, "Open it with: rftop %s\n", pull->destination);
    redact_add_safe(&safe, slice_of(buf_text(&text)));
    fputs(buf_text(&safe), stdout);
    buf_truncate(&text, 0);
    if (pull_describe_leftover(pull, &text))
        cli_say("%s", text.data);
    buf_free(&text);
    buf_free(&safe);
}

static void drive(struct driver *driver, const struct invocation *invocation, const char *directory)
{
    struct pull *pull = driver->pull;
    struct error error = {0};
    const char *run = option_value(invocation, "run", directory ? directory : pull->named);
    if (option_given(invocation, "list-runs"))
        pull_list_runs(pull);
    else if (run)
        pull_list_files(pull, run);
    else
        error_format(&error, STATUS_FAILED,
                     "%s. Name a directory with --run NAME or --run latest; --list-runs shows them",
                     pull_describe_unnamed(pull));
    wait_for(driver);
    if (pull->state == PULL_PICKING || pull->state == PULL_CHOOSING)
        say_route(pull);
    if (pull->state == PULL_PICKING || (pull->state == PULL_CHOOSING && option_given(invocation, "list"))) {
        print_list(pull);
    } else if (pull->state == PULL_CHOOSING) {
        char *usual = pull_default_destination(pull);
        if (pull->run_going && text_equal(pull->run_dir, pull->named))
            cli_say(PULL_STILL_GOING);
        pull_copy(pull, option_value(invocation, "directory", usual), &error);
        free(usual);
        wait_for(driver);
    }
    pull_stop(pull, &error);
    wait_for(driver);
    print_result(pull);
}

/* `which` is a step, "best" or "last". NULL, with the reason, if the log names no such file. */
static char *checkpoint_path(const struct run *run, const char *which, struct error *error)
{
    struct checkpoints checkpoints = training_checkpoints(run);
    const struct checkpoint *last = vec_last(&checkpoints.all);
    const struct checkpoint *chosen = text_equal(which, "best")   ? checkpoints.best
                                      : text_equal(which, "last") ? last
                                                                  : NULL;
    vec_each (checkpoint, &checkpoints.all)
        chosen = checkpoint->step == slice_number(slice_of(which)) ? checkpoint : chosen;
    char *path = chosen && chosen->path ? pull_name_clean_directory(chosen->path) : NULL;
    if (!last)
        error_format(error, STATUS_FAILED, "the log names no checkpoint. Pull by name, with --run and --only");
    else if (!chosen)
        error_format(
            error, STATUS_USAGE,
            "there is no checkpoint \"%.40s\". Give last, or a step from %.0f to %.0f; `rftop report` lists them",
            which, checkpoints.all.items[0].step, last->step);
    else if (!path)
        error_format(error, STATUS_FAILED,
                     "the log has no full path for the checkpoint of step %.0f. Pull by name, with --run and --only",
                     chosen->step);
    vec_free(&checkpoints.all);
    return path;
}

/* Narrows the pull to one checkpoint, be it a file or a folder, and gives the directory that holds it. */
static bool choose_checkpoint(const struct run *run, const char *which, struct pull_options *options, char **directory,
                              struct error *error)
{
    char *path = *directory = which ? checkpoint_path(run, which, error) : NULL,
         *slash = path ? strrchr(path, '/') : NULL;
    struct buf glob = {0};
    if (!slash)
        return !which;
    for (const char *at = slash; *at; at++)
        buf_printf(&glob, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    strings_add(&options->only, buf_text(&glob));
    buf_free(&glob);
    *slash = '\0';
    return true;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct pull_options options = {0};
    struct session *session = NULL;
    char *directory = NULL;
    invocation->settings.no_tap = true; /* the log alone names the directory */
    bool valid = pulling_read_options(invocation, &options, error);
    options.all = option_given(invocation, "all");
    option_values(invocation, "only", &options.only);
    if (valid &&
        (session = session_load(invocation->loop, &invocation->settings, invocation->arguments.items[0], error)) &&
        choose_checkpoint(session->run, option_value(invocation, "checkpoint", NULL), &options, &directory, error)) {
        struct driver driver = {.watched = isatty(STDERR_FILENO), .logged_at = clock_steady()};
        driver.pull = pull_new(session, &options, show_progress, &driver);
        session_close(session);
        session = NULL;
        cli_on_stop_signals(invocation->loop, on_signal, &driver);
        drive(&driver, invocation, directory);
        cli_on_stop_signals(invocation->loop, NULL, NULL);
        *error = driver.pull->error;
        pull_free(driver.pull);
    }
    session_close(session);
    free(directory);
    pull_options_free(&options);
    return error->status;
}

static const struct option_spec options[] = {
    {"directory", 'd', "DIR", NULL, "put the files straight in DIR (default: ./ and the run directory's name)"},
    {"only", 0, "GLOB", NULL, "pull only what matches; may be repeated"},
    {"checkpoint", 0, "STEP", NULL, "pull only that checkpoint of a training run; or best, or last"},
    {"all", 0, NULL, NULL, "also pull the huge files, such as trace.json.gz and rf_results.tar.gz"},
    {"run", 0, "NAME", NULL, "a run directory's name or path, or latest, in place of the one that the log names"},
    {"list", 0, NULL, NULL, "list the files with their sizes, and pull nothing"},
    {"list-runs", 0, NULL, NULL, "list the volume's run directories, newest first"},
    PULLING_ROUTE_OPTIONS,
    {0},
};

const struct command command_pull = {
    .name = "pull",
    .arguments = "SOURCE",
    .summary = "fetch a run's directory from the Job's volume",
    .order = 100,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
