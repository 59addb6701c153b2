#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/redact.h"
#include "base/units.h"
#include "cli/command.h"
#include "report/trace_report.h"

#define PROGRESS_EVERY (200 * MILLISECOND)
enum { PROGRESS_WIDTH = 50, TEXT_ROWS = 30 };

static void show_progress(struct trace_progress progress)
{
    char line[PROGRESS_WIDTH + 1];
    snprintf(line, sizeof line, "%s: %s%s%s, %llu events", progress.stage,
             isnan(progress.fraction) ? "" : units_number(progress.fraction * 100, 0).text,
             isnan(progress.fraction) ? "" : "%, ", units_bytes((double)progress.bytes).text,
             (unsigned long long)progress.events);
    fprintf(stderr, "\r%-*s", PROGRESS_WIDTH, line);
}

static struct trace *load(const char *path, struct error *error)
{
    struct trace_loader *loader = trace_loader_open(path, error);
    if (!loader)
        return NULL;
    bool watched = isatty(STDERR_FILENO), shown = false;
    nanos due = 0;
    enum trace_step step;
    while ((step = trace_loader_step(loader, error)) == TRACE_MORE) {
        struct trace_progress progress = trace_loader_progress(loader);
        if (watched && progress.bytes > 4 << 20 && clock_steady() >= due) {
            show_progress(progress);
            due = clock_steady() + PROGRESS_EVERY;
            shown = true;
        }
    }
    if (shown)
        fprintf(stderr, "\r%*s\r", PROGRESS_WIDTH, "");
    struct trace *trace = step == TRACE_DONE ? trace_loader_take(loader) : NULL;
    trace_loader_close(loader);
    return trace;
}

static char *trace_path(const char *given, struct error *error)
{
    struct stat found;
    char *path = stat(given, &found) == 0 && S_ISDIR(found.st_mode) ? trace_find(given) : mem_strdup(given);
    if (!path)
        error_format(error, STATUS_USAGE,
                     "%s has no trace.json or trace.json.gz. `rftop pull` fetches a run's trace only with --all.",
                     given);
    return path;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    bool json = text_equal(option_value(invocation, "output", "text"), "json");
    const char *sort = option_value(invocation, "sort", "total"), *by = option_value(invocation, "by", "");
    double top = json ? 0 : TEXT_ROWS;
    if (!option_number(invocation, "top", 0, 1e9, &top, error))
        return error->status;
    struct trace_layout layout = {
        .order = text_equal(sort, "self")    ? TRACE_BY_SELF
                 : text_equal(sort, "count") ? TRACE_BY_COUNT
                                             : TRACE_BY_TOTAL,
        .grouping = text_equal(by, "process")  ? TRACE_EACH_PROCESS
                    : text_equal(by, "thread") ? TRACE_EACH_THREAD
                                               : TRACE_WHOLE,
        .top = (size_t)top,
    };

    char *path = trace_path(invocation->arguments.items[0], error);
    struct trace *trace = path ? load(path, error) : NULL;
    if (trace) {
        struct buf name = {0};
        redact_add_safe(&name, slice_of(path));
        (json ? trace_print_json : trace_print_text)(stdout, trace, buf_text(&name), &layout);
        buf_free(&name);
    }
    trace_free(trace);
    free(path);
    return error->status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json", "text (the default) or json"},
    {"sort", 0, "KEY", "total self count", "order the operations by total time (the default), self time or count"},
    {"by", 0, "GROUP", "process thread", "a table of operations for each process, or each thread"},
    {"top", 0, "N", NULL, "rows in each table of operations, 0 for all (default 30; in JSON, all)"},
    {0},
};

const struct command command_trace = {
    .name = "trace",
    .arguments = "FILE",
    .summary = "sum a Chrome trace by operation, process and thread",
    .order = 110,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
