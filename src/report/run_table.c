#include "report/run_table.h"

#include <math.h>
#include <time.h>

#include "analysis/summary.h"

const struct table_column run_columns[RUN_COLUMNS] = {
    [RUN_STARTED] = {"started", 12, 13, .key = "started"},
    [RUN_JOB] = {"Job", 15, .key = "job", .except = TABLE_PAGE},
    [RUN_SUFFIX] = {"pod", 5, 6, .key = "suffix"},
    [RUN_BRANCH] = {"branch", 8, .key = "branch"},
    [RUN_COMMIT] = {"commit", 7, .key = "commit"},
    [RUN_RANKS] = {"ranks", 6, .numeric = true, .key = "ranks"},
    [RUN_OUTCOME] = {"outcome", 12, .key = "outcome"},
    [RUN_FPS] = {"fps", 5, .numeric = true, .decimals = 2, .key = "median_fps"},
    [RUN_SIZE] = {"size", 10, .optional = 1, .numeric = true, .format = units_bytes, .key = "bytes"},
    [RUN_WHERE] = {"where", 17, .optional = 2, .key = "in_cluster", .except = TABLE_PAGE, .flag = true},
    [RUN_SOURCE] = {"source", .key = "source"},
    [RUN_RECORDING] = {.key = "recording"},
    [RUN_CONTEXT] = {.key = "context"},
    [RUN_NAMESPACE] = {.key = "namespace"},
    [RUN_POD] = {.key = "pod"},
    [RUN_OBJECTIVE] = {.key = "objective", .except = TABLE_CSV},
    [RUN_SETUP] = {.key = "setup", .except = TABLE_CSV},
    [RUN_PHASE] = {.key = "phase"},
    [RUN_FAILURE] = {.key = "failure_kind"},
};

static void started_cell(nanos started, struct table_cell *cell)
{
    time_t seconds = (time_t)(started / SECOND);
    struct tm local;
    cell->number = (double)seconds;
    if (cell->output & TABLE_DATA)
        table_cell_printf(cell, "%s", timestamp_format_seconds(started).text);
    else if (localtime_r(&seconds, &local) && strftime(cell->buffer, sizeof cell->buffer, "%b %d %H:%M", &local))
        cell->text = cell->buffer;
}

static void summary_cell(const struct summary *summary, enum run_column column, struct table_cell *cell)
{
    if (column == RUN_OBJECTIVE)
        cell->json = objective_json(&summary->objective);
    else if (column == RUN_SETUP)
        cell->json = setup_json(&summary->setup);
    else if (column == RUN_PHASE && *summary->phase)
        cell->text = summary->phase;
    else if (column == RUN_FAILURE && summary->failed)
        cell->text = failure_kind_names[summary->diagnosis.kind];
}

void run_cell(const struct catalog_entry *entry, enum run_column column, struct table_cell *cell)
{
    const char *texts[RUN_COLUMNS] = {
        [RUN_JOB] = entry->job,
        [RUN_SUFFIX] = entry->suffix,
        [RUN_BRANCH] = entry->branch,
        [RUN_COMMIT] = entry->commit,
        [RUN_OUTCOME] = entry->outcome,
        [RUN_SOURCE] = entry->source,
        [RUN_RECORDING] = entry->recording,
        [RUN_CONTEXT] = entry->context,
        [RUN_NAMESPACE] = entry->namespace,
        [RUN_POD] = entry->pod,
    };
    cell->text = texts[column];
    if (column == RUN_STARTED && entry->started) {
        started_cell(entry->started, cell);
    } else if (column == RUN_COMMIT && entry->commit && !(cell->output & TABLE_DATA)) {
        table_cell_printf(cell, "%.7s", entry->commit);
    } else if (column == RUN_RANKS && entry->ranks) {
        cell->number = entry->ranks;
    } else if (column == RUN_FPS || column == RUN_SIZE) {
        cell->number = column == RUN_FPS ? entry->median_fps : entry->bytes;
    } else if (column == RUN_WHERE && cell->output & TABLE_DATA) {
        cell->number = entry->in_cluster;
    } else if (column == RUN_WHERE) {
        cell->text = !entry->in_cluster ? "recorded" : entry->recording ? "cluster, recorded" : "cluster";
    } else if (entry->summary) {
        summary_cell(entry->summary, column, cell);
    }
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    run_cell(&((const struct catalog *)context)->entries.items[row], (enum run_column)column, cell);
}

struct table_source run_source(const struct catalog *catalog)
{
    return (struct table_source){run_columns, RUN_COLUMNS, catalog->entries.count, read_cell, catalog};
}
