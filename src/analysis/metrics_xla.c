/* The three usual reasons for a slow torch-xla job, as its metrics reports show them. Declared in metrics.h. */
#include <math.h>

#include "analysis/metrics.h"

#define RIVAL_SHARE 0.5    /* of ExecuteTime */
#define WARM_EXECUTIONS 20 /* by then a job with fixed shapes has compiled its graphs */
enum { FALLBACKS_NAMED = 4 };

static const struct point *last_point(const struct metric *metric)
{
    return &metric->points.items[metric->points.count - 1];
}

static char *add_finding(metrics_findings *findings, const char *code)
{
    struct metrics_finding *finding = vec_add(findings);
    finding->code = code;
    return finding->message;
}
#define SAY(findings, code, ...) snprintf(add_finding(findings, code), sizeof(findings)->items->message, __VA_ARGS__)

static void find_transfer(const struct run *run, const struct metric *execute, metrics_findings *findings)
{
    const struct metric *transfer = metrics_find(run, METRICS_XLA, "TransferToDeviceTime");
    if (!transfer)
        transfer = metrics_find(run, METRICS_XLA, "TransferToServerTime");
    if (!transfer || !execute)
        return;
    double moving = last_point(transfer)->value, executing = last_point(execute)->value;
    if (executing > 0 && moving >= RIVAL_SHARE * executing)
        SAY(findings, "xla-transfer-bound",
            "Host-to-device transfer (%s, %s) is %.0f%% of ExecuteTime (%s). Look for tensors or scalars made on "
            "the host in every step, and load batches with MpDeviceLoader.",
            transfer->name, metric_format(transfer, moving).text, moving / executing * 100,
            metric_format(execute, executing).text);
}

/* How many reports are warm-up: two, or the first quarter; or one, if there are just two and it came late enough. */
static size_t warm_up_reports(const struct metric *compile, const struct metric *execute)
{
    size_t reports = compile->points.count;
    if (reports == 2 && execute && execute->points.items[0].samples >= WARM_EXECUTIONS)
        return 1;
    return MAX_OF(2, reports / 4);
}

static void find_recompiling(const struct run *run, const struct metric *execute, metrics_findings *findings)
{
    static const char advice[] = "The graph keeps changing: look for tensor shapes that vary between steps.";
    const struct metric *compile = metrics_find(run, METRICS_XLA, "CompileTime");
    if (!compile)
        return;
    size_t warm_up = warm_up_reports(compile, execute);
    double graphs = 0, seconds = 0;
    for (size_t at = warm_up; at < compile->points.count; at++) {
        const struct point *point = &compile->points.items[at];
        if (point->samples > point[-1].samples) {
            graphs += point->samples - point[-1].samples;
            seconds += metric_value(compile, at, METRIC_PER_REPORT);
        }
    }
    double compiled = last_point(compile)->samples, executed = execute ? last_point(execute)->samples : NAN;
    if (graphs > 0)
        SAY(findings, "xla-recompiling",
            "Compilation goes on after warm-up: CompileTime gained %.0f graph%s and %s after report %zu of %zu. %s",
            graphs, graphs == 1 ? "" : "s", metric_format(compile, seconds).text, warm_up, compile->points.count,
            advice);
    else if (compile->points.count <= warm_up && executed >= WARM_EXECUTIONS && compiled >= executed / 2)
        SAY(findings, "xla-recompiling",
            "Compilation goes on after warm-up: CompileTime has %.0f graphs for %.0f executions. %s", compiled,
            executed, advice);
}

struct fallback {
    const char *name;
    double calls;
};

static int compare_fallbacks(const void *left, const void *right)
{
    const struct fallback *a = left, *b = right;
    return a->calls > b->calls ? -1 : a->calls < b->calls ? 1 : strcmp(a->name, b->name);
}

static void find_fallbacks(const struct run *run, metrics_findings *findings)
{
    VEC(struct fallback) fallbacks = {0};
    struct buf list = {0};
    vec_each (metric, &run->metrics)
        if (text_equal(metric->group, METRICS_XLA) && text_starts(metric->name, "aten::") && !metric->of &&
            metric->points.count && last_point(metric)->value > 0)
            vec_push(&fallbacks, (struct fallback){metric->name, last_point(metric)->value});
    vec_sort(&fallbacks, compare_fallbacks);
    for (size_t at = 0; at < MIN_OF(fallbacks.count, FALLBACKS_NAMED); at++)
        buf_printf(&list, "%s%.48s (%.0f)", at ? ", " : "", fallbacks.items[at].name, fallbacks.items[at].calls);
    if (fallbacks.count > FALLBACKS_NAMED)
        buf_printf(&list, " and %zu more", fallbacks.count - FALLBACKS_NAMED);
    if (fallbacks.count)
        SAY(findings, "xla-cpu-fallback",
            "Operations fell back to the CPU: %s. Each call waits for the device; keep them out of the step.",
            buf_text(&list));
    vec_free(&fallbacks);
    buf_free(&list);
}

metrics_findings metrics_xla_findings(const struct run *run)
{
    metrics_findings findings = {0};
    const struct metric *execute = metrics_find(run, METRICS_XLA, "ExecuteTime");
    if (!execute)
        execute = metrics_find(run, METRICS_XLA, "ExecuteReplicatedTime"); /* its name under SPMD */
    find_transfer(run, execute, &findings);
    find_recompiling(run, execute, &findings);
    find_fallbacks(run, &findings);
    return findings;
}
