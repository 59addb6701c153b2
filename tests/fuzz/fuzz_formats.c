/* Lines of StreamDiffusionV2, torch-xla and MLPerf, through the rules, their folds and the analysis of metrics. */
#include "fold/fold.h"
#include "fuzz.h"
#include "report/diff_tables.h"

static void check(const struct run *run)
{
    vec_each (metric, &run->metrics)
        vec_each (point, &metric->points)
            if (point->moment < metric->moment || point->moment > run->now || point->time < 0)
                abort();
    vec_each (phase, &run->phases)
        if (phase->pass >= (int)run->passes.count || !phase->label || !phase->title)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct rules *rules;
    struct error error = {0};
    if (!rules && !(rules = rules_load(NULL, &error)))
        abort();
    struct run *run = run_new();
    struct fold *fold = fold_new(run, rules);
    fold_expect_log(fold, NULL);
    for (struct slice rest = {(const char *)data, size}; rest.length;) {
        const char *end = memchr(rest.data, '\n', rest.length);
        size_t length = end ? (size_t)(end - rest.data) : rest.length;
        fold_line(fold, 0, (struct slice){rest.data, length}, false);
        rest = slice_after(rest, length + (end != NULL));
    }
    fold_close(fold, NULL);

    struct run *past = run_as_of(run, run->now / 2);
    check(run);
    check(past);
    metrics_findings findings = metrics_xla_findings(run);
    metric_changes changes = metrics_compare(past, run);
    cJSON_Delete(metrics_json(run));
    struct table_source source = metric_change_source(&changes);
    cJSON_Delete(table_json(&source));
    vec_free(&findings);
    vec_free(&changes);
    run_free(past);
    fold_free(fold);
    run_free(run);
    return 0;
}
