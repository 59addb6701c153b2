#include "report/run_table.h"

#include <math.h>
#include <time.h>

#define PARTIAL_MARK "*"
#define LONGEST_NOTE 40 /* in text */

const struct table_column run_columns[RUN_COLUMNS] = {
    [RUN_STARTED] = {"started", 12, 13, .key = "started"},
    [RUN_JOB] = {"Job", 15, .key = "job", .except = TABLE_PAGE},
    [RUN_SUFFIX] = {"pod", 5, 6, .key = "suffix"},
    [RUN_BRANCH] = {"branch", 8, .key = "branch"},
    [RUN_COMMIT] = {"commit", 7, .key = "commit"},
    [RUN_RANKS] = {"ranks", 6, .numeric = true, .key = "ranks"},
    [RUN_OUTCOME] = {"outcome", 12, .key = "outcome"},
    [RUN_FAILURE] = {"cause", .key = "failure_kind"},
    [RUN_FPS] = {"fps", 5, .numeric = true, .decimals = 2, .key = "median_fps", .except = TABLE_PAGE},
    [RUN_RESULT] = {"result", .numeric = true, .key = "objective_value", .except = TABLE_JSON},
    [RUN_PARTIAL] = {.key = "partial", .flag = true, .except = TABLE_JSON},
    [RUN_SIZE] = {"size", 10, .optional = 1, .numeric = true, .format = units_bytes, .key = "bytes"},
    [RUN_WHERE] = {"where", 17, .optional = 2, .key = "in_cluster", .except = TABLE_PAGE, .flag = true},
    [RUN_TAGS] = {"tags", .key = "tags"},
    [RUN_NOTE] = {"note", .key = "note"},
    [RUN_SOURCE] = {"source", .key = "source"},
    [RUN_RECORDING] = {.key = "recording"},
    [RUN_CONTEXT] = {.key = "context"},
    [RUN_NAMESPACE] = {.key = "namespace"},
    [RUN_POD] = {.key = "pod"},
    [RUN_SWEEP] = {.key = "sweep"},
    [RUN_DIRECTORY] = {"run dir", .key = "run_directory", .except = TABLE_TEXT},
    [RUN_OBJECTIVE] = {.key = "objective"},
    [RUN_SETUP] = {.key = "setup", .except = TABLE_CSV},
    [RUN_PHASE] = {.key = "phase"},
    [RUN_SILENCE] = {.key = "silence"},
    [RUN_STOP_REASON] = {.key = "stop_reason"},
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

static void result_cell(const struct objective *objective, bool with_unit, struct table_cell *cell)
{
    cell->number = objective->value;
    if (isfinite(objective->value))
        table_cell_printf(cell, "%s%s%s%s", objective->partial ? PARTIAL_MARK : "", objective_text(objective).text,
                          with_unit ? " " : "",
                          !with_unit         ? ""
                          : *objective->unit ? objective->unit
                                             : objective->name);
}

static void first_clause(const char *text, struct table_cell *cell)
{
    const char *aside = strstr(text, " (");
    table_cell_printf(cell, "%.*s", (int)(aside ? (size_t)(aside - text) : strlen(text)), text);
}

static void summary_cell(const struct summary *summary, enum run_column column, struct table_cell *cell)
{
    if (column == RUN_OBJECTIVE && cell->output == TABLE_JSON)
        cell->json = objective_json(&summary->objective);
    else if (column == RUN_OBJECTIVE && *summary->objective.name)
        cell->text = summary->objective.name;
    else if (column == RUN_RESULT)
        result_cell(&summary->objective, true, cell);
    else if (column == RUN_PARTIAL && isfinite(summary->objective.value))
        cell->number = summary->objective.partial;
    else if (column == RUN_SETUP)
        cell->json = setup_json(&summary->setup);
    else if (column == RUN_PHASE && *summary->phase)
        cell->text = summary->phase;
    else if (column == RUN_FAILURE && summary->failed)
        cell->text = failure_kind_names[summary->diagnosis.kind];
    else if (column == RUN_FAILURE && summary->silence == SILENCE_HUNG && !(cell->output & TABLE_DATA))
        cell->text = "likely hung";
    else if (column == RUN_FAILURE && summary->gate_failed && !(cell->output & TABLE_DATA))
        cell->text = "wrong output";
    else if (column == RUN_FAILURE && *summary->stop_reason && !(cell->output & TABLE_DATA))
        first_clause(summary->stop_reason, cell);
    else if (column == RUN_STOP_REASON && *summary->stop_reason)
        cell->text = summary->stop_reason;
    else if (column == RUN_SILENCE && summary->silence != SILENCE_NORMAL)
        cell->text = silence_verdict_names[summary->silence];
}

static cJSON *tags_json(const char *tags)
{
    cJSON *array = cJSON_CreateArray();
    for (; tags && *tags; tags += *tags == ',') {
        char *tag = mem_strndup(tags, strcspn(tags, ","));
        cJSON_AddItemToArray(array, cJSON_CreateString(tag));
        tags += strlen(tag);
        free(tag);
    }
    return array;
}

static void shorten_note(struct table_cell *cell)
{
    char start[LONGEST_NOTE];
    text_copy_safe(start, sizeof start, cell->text);
    table_cell_printf(cell, "%s%s", start, strlen(cell->text) > strlen(start) ? "..." : "");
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
        [RUN_TAGS] = entry->tags,
        [RUN_NOTE] = entry->note,
        [RUN_SWEEP] = entry->sweep,
        [RUN_DIRECTORY] = entry->run_directory,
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
    } else if (column == RUN_TAGS && cell->output == TABLE_JSON) {
        cell->json = tags_json(entry->tags);
    } else if (column == RUN_NOTE && entry->note && cell->output == TABLE_TEXT) {
        shorten_note(cell);
    } else if (entry->summary) {
        summary_cell(entry->summary, column, cell);
    }
}

static const struct objective *objective_of(const struct catalog_entry *entry)
{
    return entry->summary && isfinite(entry->summary->objective.value) ? &entry->summary->objective : NULL;
}

/* Where every run is measured in one unit, that heads the column, and is not repeated in it. */
static const char *result_title(const catalog_rows *rows)
{
    const char *unit = NULL;
    vec_each (row, rows) {
        const struct objective *objective = objective_of(*row);
        if (objective && unit && !text_equal(unit, objective->name))
            return run_columns[RUN_RESULT].title;
        unit = objective ? objective->name : unit;
    }
    return !unit ? "fps" : text_ends(unit, "fps") ? unit : run_columns[RUN_RESULT].title;
}

static bool has_text(const catalog_rows *rows, enum run_column column)
{
    struct table_cell cell = {.output = TABLE_TEXT};
    for (size_t at = 0; at < rows->count && !cell.text; at++)
        run_cell(rows->items[at], column, &cell);
    return cell.text != NULL;
}

static struct table_column column_for(const catalog_rows *rows, enum run_column which)
{
    struct table_column column = run_columns[which];
    bool of_setup = which == RUN_BRANCH || which == RUN_COMMIT || which == RUN_RANKS;
    bool occasional =
        which == RUN_SUFFIX || which == RUN_FAILURE || which == RUN_TAGS || which == RUN_NOTE || which == RUN_DIRECTORY;
    if (of_setup || (occasional && !has_text(rows, which)))
        column.except |= TABLE_SCREEN | TABLE_PAGE;
    if (which == RUN_RESULT)
        column.title = result_title(rows);
    return column;
}

struct run_table run_table_of(catalog_rows rows)
{
    struct run_table table = {rows};
    vec_each (row, &rows)
        if ((*row)->summary)
            vec_push(&table.setups, &(*row)->summary->setup);
    table.differing = setup_columns_of(table.setups.items, table.setups.count, run_columns, RUN_COLUMNS);
    for (enum run_column which = 0; which < RUN_COLUMNS; which++) {
        for (size_t at = 0; which == RUN_OUTCOME && at < table.differing.columns.count; at++)
            vec_push(&table.columns, table.differing.columns.items[at]);
        vec_push(&table.columns, column_for(&rows, which));
    }
    return table;
}

void run_table_free(struct run_table *table)
{
    vec_free(&table->rows);
    vec_free(&table->setups);
    vec_free(&table->columns);
    setup_columns_free(&table->differing);
}

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct run_table *table = context;
    const struct catalog_entry *entry = table->rows.items[row];
    int key = column - RUN_OUTCOME, keys = (int)table->differing.keys.count;
    enum run_column which = (enum run_column)(key < 0 ? column : column - keys);
    if (key >= 0 && key < keys)
        setup_key_cell(entry->summary ? &entry->summary->setup : NULL, table->differing.keys.items[key], cell);
    else if (which == RUN_RESULT && entry->summary)
        result_cell(&entry->summary->objective, table->columns.items[column].title == run_columns[which].title, cell);
    else
        run_cell(entry, which, cell);
}

struct table_source run_table_source(const struct run_table *table)
{
    return (struct table_source){table->columns.items, (int)table->columns.count, table->rows.count, read_cell, table};
}

void run_table_write(struct page *page, const struct run_table *table)
{
    struct table_source source = run_table_source(table);
    bool partial = false;
    vec_each (row, &table->rows)
        partial = partial || (objective_of(*row) && objective_of(*row)->partial);
    page_table(page, &source);
    if (partial)
        page_note(page, "A figure marked " PARTIAL_MARK " is partial: its measuring did not finish, or has not yet.");
    setup_write_shared(page, &table->differing, table->setups.items, table->setups.count);
}
