#include "report/sweep_report.h"

#include <math.h>

#include "analysis/sample.h"
#include "report/page.h"
#include "report/sweep_plot.h"
#include "report/words.h"

/* ---- The tables: of combinations, and of points. Both start with a column for each key. ---- */

enum column {
    COLUMN_VALUE,
    COLUMN_INTERVAL,
    COLUMN_LOW,
    COLUMN_HIGH,
    COLUMN_CHANGE,
    COLUMN_STANDING,
    COLUMN_STATUS,
    COLUMN_SETUP,
    COLUMN_RUNS, /* the last that combinations have */
    COLUMN_JOB,
    COLUMN_REPEAT,
    COLUMN_SOURCE,
    COLUMN_OBJECTIVE,
    COLUMN_FAILURE,
    COLUMN_REASON,
    COLUMNS
};

static const struct table_column own_columns[COLUMNS] = {
    [COLUMN_VALUE] = {"Figure", .numeric = true, .key = "value"},
    [COLUMN_INTERVAL] = {"95% interval", .numeric = true},
    [COLUMN_LOW] = {.numeric = true, .key = "low"},
    [COLUMN_HIGH] = {.numeric = true, .key = "high"},
    [COLUMN_CHANGE] = {"vs best", .numeric = true, .format = units_change, .key = "change_percent"},
    [COLUMN_STANDING] = {.key = "standing"},
    [COLUMN_STATUS] = {"Result", .key = "status"},
    [COLUMN_SETUP] = {.key = "setup", .except = TABLE_CSV},
    [COLUMN_RUNS] = {"Runs", .numeric = true, .key = "finished_runs"},
    [COLUMN_JOB] = {.key = "job"},
    [COLUMN_REPEAT] = {.numeric = true, .key = "repeat"},
    [COLUMN_SOURCE] = {.key = "source"},
    [COLUMN_OBJECTIVE] = {.key = "objective"},
    [COLUMN_FAILURE] = {.key = "failure_kind"},
    [COLUMN_REASON] = {.key = "reason"},
};

struct sweep_table {
    const struct sweep_results *results;
    bool of_points;
    struct table_column columns[SWEEP_MOST_KEYS + COLUMNS];
};

static cJSON *setup_of_combination(const struct sweep_record *record, size_t combination)
{
    cJSON *setup = cJSON_CreateObject();
    for (size_t key = 0; key < record->keys.count; key++)
        json_add_text(setup, record->keys.items[key].name, sweep_value(record, combination, key));
    return setup;
}

static const char *status_of(const struct combination_result *result)
{
    return result->counted ? "finished" : result->latest ? sweep_point_status(result->latest) : NULL;
}

static const char *result_in_words(const struct combination_result *result)
{
    static const char *const words[] = {NULL, "best", "within noise of best", "worse", "finished"};
    return result->standing ? words[result->standing] : status_of(result);
}

static void read_point_cell(const struct sweep_point *point, enum column column, struct table_cell *cell)
{
    const char *name = point->figure.objective.name;
    const char *texts[COLUMNS] = {[COLUMN_STATUS] = sweep_point_status(point),
                                  [COLUMN_JOB] = point->job,
                                  [COLUMN_OBJECTIVE] = *name ? name : NULL,
                                  [COLUMN_FAILURE] = point->failure_kind,
                                  [COLUMN_REASON] = point->reason};
    cell->text = texts[column];
    if (column == COLUMN_REPEAT)
        cell->number = point->repeat;
    else if (column == COLUMN_SOURCE && point->recording)
        table_cell_printf(cell, "run/%s", point->recording);
}

static void read_cell(const void *context, size_t row, int place, struct table_cell *cell)
{
    const struct sweep_table *table = context;
    const struct sweep_results *results = table->results;
    const struct sweep_record *record = results->record;
    const struct sweep_point *point = table->of_points ? &record->points.items[row] : NULL;
    size_t combination = point ? point->combination : row;
    const struct combination_result *result = &results->combinations[combination];
    struct estimate estimate = point ? sweep_point_estimate(results, point) : result->estimate;
    int column = place - (int)record->keys.count, decimals = results->objective.decimals;
    if (column < 0)
        cell->text = sweep_value(record, combination, (size_t)place);
    else if (column == COLUMN_VALUE || column == COLUMN_LOW || column == COLUMN_HIGH)
        cell->number = column == COLUMN_VALUE ? estimate.value : column == COLUMN_LOW ? estimate.low : estimate.high;
    else if (column == COLUMN_INTERVAL && isfinite(estimate.low))
        table_cell_printf(cell, "%s to %s", units_number(estimate.low, decimals).text,
                          units_number(estimate.high, decimals).text);
    else if (column == COLUMN_CHANGE && results->best && (result != results->best || cell->output & TABLE_DATA))
        cell->number = percent_change(results->best->estimate.value, estimate.value);
    else if (column == COLUMN_STANDING)
        cell->text = !point || sweep_point_counts(point) ? standing_names[result->standing] : NULL;
    else if (column == COLUMN_SETUP)
        cell->json = setup_of_combination(record, combination);
    else if (point)
        read_point_cell(point, (enum column)column, cell);
    else if (column == COLUMN_STATUS)
        cell->text = cell->output & TABLE_DATA ? status_of(result) : result_in_words(result);
    else if (column == COLUMN_RUNS) {
        cell->number = (double)result->counted;
        table_cell_printf(cell, "%zu of %zu", result->counted, result->runs);
    }
}

static struct table_source describe_table(struct sweep_table *table, const struct sweep_results *results,
                                          bool of_points)
{
    const struct sweep_record *record = results->record;
    struct table_column *own = table->columns + record->keys.count;
    *table = (struct sweep_table){results, of_points};
    for (size_t key = 0; key < record->keys.count; key++) {
        const char *name = record->keys.items[key].name;
        table->columns[key] = (struct table_column){name, .key = name, .except = TABLE_JSON};
    }
    memcpy(own, own_columns, sizeof own_columns);
    own[COLUMN_VALUE].title = *results->objective.name ? results->objective.name : own[COLUMN_VALUE].title;
    own[COLUMN_VALUE].decimals = results->objective.decimals;
    own[COLUMN_RUNS].except = of_points ? TABLE_EVERYWHERE : record->points.count == results->count ? TABLE_PAGE : 0;
    return (struct table_source){table->columns, (int)record->keys.count + (of_points ? COLUMNS : COLUMN_RUNS + 1),
                                 of_points ? record->points.count : results->count, read_cell, table};
}

/* ---- The grid ---- */

static void read_grid_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct sweep_results *results = context;
    const struct sweep_key *keys = results->record->keys.items;
    if (column == 0) {
        cell->text = keys[0].values.items[row];
        return;
    }
    const struct combination_result *result = &results->combinations[row * keys[1].values.count + (size_t)column - 1];
    const char *word = result == results->best ? "best" : result->counted ? NULL : status_of(result);
    if (isnan(result->estimate.value))
        cell->text = word;
    else
        table_cell_printf(cell, "%s%s%s", word ? word : "", word ? " " : "",
                          units_number(result->estimate.value, results->objective.decimals).text);
}

static void write_grid(struct page *page, const struct sweep_results *results)
{
    const struct sweep_key *keys = results->record->keys.items;
    struct words corner = words_printf("%s \\ %s", keys[0].name, keys[1].name);
    struct table_column columns[SWEEP_MOST_POINTS + 1] = {{corner.text}};
    for (size_t at = 0; at < keys[1].values.count; at++)
        columns[at + 1] = (struct table_column){keys[1].values.items[at], .numeric = true};
    page_heading(page, "%s by %s and %s", results->objective.name, keys[0].name, keys[1].name);
    page_table(page, &(struct table_source){columns, (int)keys[1].values.count + 1, keys[0].values.count,
                                            read_grid_cell, results});
}

/* ---- The page ---- */

static void write_progress(struct page *page, const struct sweep_record *record, bool driven)
{
    static const char *const statuses[] = {"finished",   "stopped",   "failed",  "hung",
                                           "incomplete", "cancelled", "running", "queued"};
    struct buf counts = {0};
    for (size_t at = 0; at < COUNT_OF(statuses); at++) {
        size_t count = 0;
        vec_each (point, &record->points)
            count += text_equal(sweep_point_status(point), statuses[at]);
        if (count)
            buf_printf(&counts, "%s%zu %s", counts.length ? ", " : "", count, statuses[at]);
    }
    page_fact(page, "Points", "%s", buf_text(&counts));
    if (text_equal(sweep_record_state(record, driven), "interrupted"))
        page_fact(page, "Paused", "nothing is driving it. To go on: rftop sweep --resume %s", record->name);
    buf_free(&counts);
}

static void write_best(struct page *page, const struct sweep_results *results)
{
    const struct objective *objective = &results->objective;
    struct buf close = {0};
    size_t untold = 0, worse = 0;
    if (!results->best) {
        page_fact(page, "Best", "none, since no point has finished with a figure");
        return;
    }
    for (size_t at = 0; at < results->count; at++) {
        char *values = sweep_point_values(results->record, at);
        enum standing standing = results->combinations[at].standing;
        if (standing == STANDING_BEST)
            page_fact(page, "Best", "%s%s%s %s", values, *values ? ", at " : "",
                      units_number(results->best->estimate.value, objective->decimals).text, objective->unit);
        else if (standing == STANDING_WITHIN_NOISE)
            buf_printf(&close, "%s%s", close.length ? "; " : "", values);
        untold += standing == STANDING_UNTOLD;
        worse += standing == STANDING_WORSE;
        free(values);
    }
    if (close.length || (worse && !untold))
        page_fact(page, "As good", "%s", close.length ? close.data : "no other that finished is within noise of it");
    if (run_noise_known(results->repeats))
        page_fact(page, "Noise", "between prompts, or between repeats (%.1f%%), whichever is more",
                  run_noise_percent(results->repeats));
    else if (untold || isnan(results->best->estimate.low))
        page_fact(page, "Noise", "cannot be told from these runs. --repeat would show it.");
    else
        page_fact(page, "Noise", "between prompts only. Whole runs may differ by more, which --repeat would show.");
    buf_free(&close);
}

static void write_reasons(struct page *page, const struct sweep_record *record)
{
    bool first = true;
    vec_each (point, &record->points) {
        if (!point->reason || point->result == RESULT_FINISHED || (point->result == RESULT_CANCELLED && !point->uid))
            continue;
        char *values = sweep_point_values(record, point->combination);
        if (first)
            page_heading(page, "Points that did not finish");
        page_fact(page, sweep_point_status(point), "%s (%s): %s%s%s", point->job, values, point->reason,
                  point->recording ? "; see run/" : "", point->recording ? point->recording : "");
        first = false;
        free(values);
    }
}

static void write_page(struct page *page, const struct sweep_results *results, bool driven)
{
    const struct sweep_record *record = results->record;
    struct sweep_table table;
    struct table_source source = describe_table(&table, results, false);
    char *plot = sweep_plot(results);
    page_title(page, "sweep/%s, of %s", record->name, record->origin);
    write_progress(page, record, driven);
    write_best(page, results);
    if (record->until)
        page_fact(page, "Until", "each point ends once phase %s is over", record->until);
    page_table(page, &source);
    if (record->keys.count == 2 && *results->objective.name)
        write_grid(page, results);
    if (plot) {
        page_heading(page, "%s by %s", results->objective.name, record->keys.items[0].name);
        page_figure(page, plot);
    }
    write_reasons(page, record);
    free(plot);
}

static void write_json(FILE *out, const struct sweep_results *results, bool driven)
{
    const struct sweep_record *record = results->record;
    struct objective objective = results->objective;
    struct sweep_table table;
    cJSON *report = cJSON_CreateObject();
    objective.value = results->best ? results->best->estimate.value : NAN;
    objective.partial = !text_equal(sweep_record_state(record, driven), "done");
    json_add_number(report, "schema", 1);
    json_add_text(report, "sweep", record->name);
    json_add_text(report, "state", sweep_record_state(record, driven));
    json_add_text(report, "context", record->context);
    json_add_text(report, "namespace", record->namespace);
    json_add_text(report, "until", record->until);
    json_add_number(report, "stop_below_percent", record->stop_below);
    cJSON *keys = cJSON_AddArrayToObject(report, "keys");
    vec_each (key, &record->keys)
        cJSON_AddItemToArray(keys, cJSON_CreateString(key->name));
    json_set(report, "objective", *objective.name ? objective_json(&objective) : cJSON_CreateNull());
    json_set(report, "best",
             results->best ? setup_of_combination(record, (size_t)(results->best - results->combinations))
                           : cJSON_CreateNull());
    json_add_number(report, "run_noise_percent", run_noise_percent(results->repeats));
    for (int of_points = 0; of_points < 2; of_points++) {
        struct table_source source = describe_table(&table, results, of_points);
        json_set(report, of_points ? "points" : "combinations", table_json(&source));
    }
    json_print(report, out);
    cJSON_Delete(report);
}

void sweep_report_write(FILE *out, enum report_format format, const struct sweep_record *record, bool driven)
{
    struct sweep_results results = sweep_results_of(record);
    struct sweep_table table;
    struct table_source points = describe_table(&table, &results, true);
    if (format == REPORT_JSON)
        write_json(out, &results, driven);
    else if (format == REPORT_CSV)
        table_csv(out, &points);
    else
        write_page(&(struct page){out, format == REPORT_MARKDOWN}, &results, driven);
    free(results.combinations);
}
