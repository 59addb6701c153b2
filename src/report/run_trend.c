#include "report/run_trend.h"

#include <math.h>

#include "report/diff_tables.h"

#define BAR_CELLS 16

struct trend run_trend_of(const catalog_rows *rows)
{
    VEC(const struct summary *) summaries = {0};
    vec_each (row, rows)
        vec_push(&summaries, (*row)->summary);
    struct trend trend = trend_of(summaries.items, summaries.count);
    vec_free(&summaries);
    return trend;
}

static const struct catalog_entry *entry_at(const struct trend *trend, const catalog_rows *rows, size_t point)
{
    return rows->items[trend->points.items[point].run];
}

struct words run_trend_words(const struct trend *trend, const catalog_rows *rows)
{
    size_t tried = trend->points.count - 1;
    if (trend->points.count < 2)
        return words_printf("A trend takes two finished runs, and there %s.",
                            trend->points.count ? "is one" : "are none");
    if (trend->changed != TREND_NONE)
        return words_printf("First change: %s at %s, beyond the %s.", units_change(trend->change.change_percent).text,
                            words_name(entry_at(trend, rows, trend->changed)->source, 80).text,
                            words_noise(&trend->change).text);
    if (trend->unjudged == tried)
        return words_printf("Cannot tell a change from noise: no set-up was repeated enough, and the runs have no "
                            "prompts to compare.");
    if (trend->unjudged)
        return words_printf("No change beyond noise was seen, but %s could not be judged.",
                            words_count(trend->unjudged, "run").text);
    return words_printf("No run changed by more than the %s.", words_noise(&trend->change).text);
}

struct words run_trend_differences(const struct trend *trend)
{
    struct table_source source = setup_change_source(&trend->differences);
    struct words list = {0};
    for (size_t row = 0; row < source.rows; row++) {
        struct table_cell base, new;
        table_read_cell(&source, row, SETUP_CHANGE_BASE, TABLE_TEXT, &base);
        table_read_cell(&source, row, SETUP_CHANGE_NEW, TABLE_TEXT, &new);
        list = words_printf("%s%s%s %s to %s", list.text, row ? ", " : "", trend->differences.items[row].name,
                            words_name(base.text, 32).text, words_name(new.text, 32).text);
    }
    if (source.rows || trend->changed == TREND_NONE)
        return list;
    return words_printf(trend->unseen.count ? "nothing that is known of both runs" : "nothing in the set-up");
}

enum { STARTED, VALUE, BAR, MARK, SOURCE, BEST, CHANGED, FIXED };

static void read_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct trend_table *table = context;
    const struct trend *trend = table->trend;
    const struct catalog_entry *entry = entry_at(trend, &table->runs->rows, row);
    const strings *keys = &table->runs->differing.keys;
    double value = trend->points.items[row].value;
    if (column > MARK && (size_t)(column - SOURCE) < keys->count) {
        setup_key_cell(&entry->summary->setup, keys->items[column - SOURCE], cell);
        return;
    }
    column -= column > MARK ? (int)keys->count : 0;
    if (column == STARTED || column == SOURCE) {
        run_cell(entry, column == STARTED ? RUN_STARTED : RUN_SOURCE, cell);
    } else if (column == BAR) {
        double best = trend->points.items[trend->best].value;
        double share = trend->objective.better == BETTER_HIGHER ? value / best : best / value;
        int cells = share > 0 && share <= 1 ? (int)lround(share * BAR_CELLS) : 0;
        cell->text = memset(cell->buffer, '#', (size_t)cells);
        cell->buffer[cells] = '\0';
    } else if (column == MARK) {
        cell->text = row == trend->best && row == trend->changed ? "changed, best"
                     : row == trend->best                        ? "best"
                     : row == trend->changed                     ? "changed"
                                                                 : "";
    } else {
        cell->number = column == VALUE ? value : column == BEST ? row == trend->best : row == trend->changed;
    }
}

struct table_source run_trend_source(struct trend_table *table)
{
    const struct objective *objective = &table->trend->objective;
    const struct table_column fixed[FIXED] = {
        [STARTED] = run_columns[RUN_STARTED],
        [VALUE] = {objective->name, .numeric = true, .decimals = objective->decimals, .key = "value"},
        [BAR] = {"", .except = TABLE_MARKDOWN},
        [MARK] = {""},
        [SOURCE] = run_columns[RUN_SOURCE],
        [BEST] = {.key = "best", .flag = true},
        [CHANGED] = {.key = "first_change", .flag = true},
    };
    table->columns.count = 0;
    for (int at = 0; at < FIXED; at++) {
        for (size_t key = 0; at == SOURCE && key < table->runs->differing.columns.count; key++) {
            struct table_column column = table->runs->differing.columns.items[key];
            column.key = column.key ? column.key : column.title;
            vec_push(&table->columns, column);
        }
        vec_push(&table->columns, fixed[at]);
    }
    return (struct table_source){table->columns.items, (int)table->columns.count, table->trend->points.count, read_cell,
                                 table};
}

void run_trend_write(struct page *page, const struct trend *trend, const struct run_table *runs)
{
    struct trend_table table = {trend, runs};
    struct table_source source = run_trend_source(&table), changes = setup_change_source(&trend->differences);
    if (source.rows) {
        page_heading(page, "%s over %s, oldest first", trend->objective.name,
                     words_count(source.rows, "finished run").text);
        page_table(page, &source);
        page_note(page, "Best: %s %s, %s.",
                  units_number(trend->points.items[trend->best].value, trend->objective.decimals).text,
                  trend->objective.unit, entry_at(trend, &runs->rows, trend->best)->source);
    }
    page_note(page, "%s", run_trend_words(trend, &runs->rows).text);
    if (runs->rows.count > source.rows)
        page_note(page, "Left out: %s that failed, did not finish or measured something else.",
                  words_count(runs->rows.count - source.rows, "run").text);
    if (changes.rows) {
        page_heading(page, "What differed there from the run before");
        page_table(page, &changes);
    } else if (trend->changed != TREND_NONE) {
        page_note(page, "What differed there from the run before: %s.", run_trend_differences(trend).text);
    }
    if (trend->unseen.count)
        page_note(page, "%s", words_unseen(&trend->unseen, true).text);
    vec_free(&table.columns);
}

cJSON *run_trend_json(const struct trend *trend, const struct run_table *runs)
{
    struct trend_table table = {trend, runs};
    struct table_source points = run_trend_source(&table), changes = setup_change_source(&trend->differences);
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "objective", points.rows ? trend->objective.name : NULL);
    cJSON_AddItemToObject(object, "points", table_json(&points));
    json_add_text(object, "best", points.rows ? entry_at(trend, &runs->rows, trend->best)->source : NULL);
    json_add_number(object, "unjudged", (double)trend->unjudged);
    vec_free(&table.columns);
    if (trend->changed == TREND_NONE) {
        cJSON_AddNullToObject(object, "first_change");
        return object;
    }
    cJSON *change = judged_change_json(&trend->change);
    json_add_text(change, "source", entry_at(trend, &runs->rows, trend->changed)->source);
    cJSON_AddItemToObject(change, "setup", table_json(&changes));
    cJSON_AddItemToObject(object, "first_change", change);
    return object;
}
