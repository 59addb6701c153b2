#include "tui/views/board_panel.h"

#include "tui/views/board_ledger.h"
#include "tui/views/board_plot.h"
#include "tui/views/board_table.h"

#define TABLE_TRIMMINGS 3 /* rows: its titles, and its remark with a gap */
#define LEAST_OVERLAY_HEIGHT 8

static const char *const kind_names[PANEL_KINDS] = {"plot", "table", "trend", "grid"};

static void draw_rule(enum panel_kind kind, const char *title, struct canvas *canvas, struct rect line)
{
    int width = 3;
    for (int each = 0; each < PANEL_KINDS; each++)
        width += (int)strlen(kind_names[each]) + 2;
    canvas_fill(canvas, line, ROLE_BORDER, L'─');
    line = rect_inset(line, 1, 0);
    struct rect kinds = rect_take_right(&line, width);
    canvas_add(canvas, &line, ROLE_TITLE, " %s ", title);
    canvas_add(canvas, &kinds, ROLE_KEY, " %s ", keys_name(ACTION_VARIANT, true).text);
    for (int each = 0; each < PANEL_KINDS; each++)
        canvas_add(canvas, &kinds, each == (int)kind ? ROLE_TAB : ROLE_DIM, " %s ", kind_names[each]);
}

/* The board's runs lie in one array, newest first. */
static int compare_places(const void *a, const void *b)
{
    const struct catalog_entry *first = *(const struct catalog_entry *const *)a;
    const struct catalog_entry *second = *(const struct catalog_entry *const *)b;
    return (first > second) - (first < second);
}

/* Brings to the front the run that the others are judged against: the baseline, or else the first that has finished. */
static void choose_reference(const struct panel_subject *subject, catalog_rows *rows)
{
    size_t chosen = 0;
    for (size_t at = rows->count; at-- > 0;)
        chosen = summary_is_result(rows->items[at]->summary) ? at : chosen;
    for (size_t at = 0; at < rows->count; at++)
        chosen = board_run_is_baseline(board_run_of(rows->items[at]), &subject->baseline) ? at : chosen;
    const struct catalog_entry *reference = rows->items[chosen];
    memmove(rows->items + 1, rows->items, chosen * sizeof(struct catalog_entry *));
    rows->items[0] = reference;
}

/* The table takes what it needs, and a plot of the same runs has the rest. */
static void draw_comparison(struct board_panel *panel, const struct panel_subject *subject, catalog_rows *rows,
                            struct canvas *canvas, struct rect area)
{
    vec_each (run, &subject->board->runs)
        if (rows->count == 1 && &run->entry != rows->items[0] && board_run_is_baseline(run, &subject->baseline))
            vec_push(rows, &run->entry);
    choose_reference(subject, rows);
    int spare = area.height - (int)rows->count - TABLE_TRIMMINGS;
    if (spare >= LEAST_OVERLAY_HEIGHT)
        board_plot_overlay(panel, rows, canvas, rect_take_bottom(&area, spare));
    board_ledger_table(panel, subject, rows, canvas, area);
}

/* One marked run is compared with the selected one. */
static catalog_rows choose_runs(enum panel_kind kind, const struct panel_subject *subject, struct words *title)
{
    const struct board_line *selected = subject->selected;
    catalog_rows rows = board_marked(subject->board);
    bool of_many = kind == PANEL_TREND || kind == PANEL_GRID;
    *title = words_printf("%s", words_count(rows.count, "marked run").text);
    if (rows.count > 1 || !selected)
        return rows;
    if (rows.count && !of_many && selected->kind == LINE_RUN && &selected->run->entry != rows.items[0]) {
        *title = words_printf("the marked run and the selected one");
        vec_push(&rows, &selected->run->entry);
        return rows;
    }
    vec_free(&rows);
    if (selected->kind == LINE_SWEEP) {
        *title = words_printf("sweep %s", selected->run->entry.sweep);
        return board_runs_of(selected);
    }
    if (of_many) {
        *title = words_printf("%s", subject->board->filter ? "the runs that match" : "all runs");
        vec_each (row, &subject->board->matching)
            vec_push(&rows, *row);
        return rows;
    }
    struct table_cell name;
    board_title_cell(selected->run, &name);
    *title = words_printf("%s", name.text);
    return board_runs_of(selected);
}

void board_panel_draw(struct board_panel *panel, const struct panel_subject *subject, struct canvas *canvas,
                      struct rect area)
{
    struct words title;
    catalog_rows rows = choose_runs(panel->kind, subject, &title);
    if (panel->kind == PANEL_TREND || panel->kind == PANEL_GRID)
        vec_sort(&rows, compare_places);
    if (rows.count)
        draw_rule(panel->kind, title.text, canvas, rect_take_top(&area, 1));
    if (!rows.count || rect_empty(area))
        vec_free(&rows);
    else if (panel->kind == PANEL_TREND)
        board_ledger_trend(panel, subject, &rows, canvas, area);
    else if (panel->kind == PANEL_GRID)
        board_ledger_grid(panel, subject, &rows, canvas, area);
    else if (panel->kind == PANEL_TABLE)
        draw_comparison(panel, subject, &rows, canvas, area);
    else if (rows.count > 1)
        board_plot_overlay(panel, &rows, canvas, area);
    else
        board_plot_run(panel, subject, board_run_of(rows.items[0]), canvas, area);
    vec_free(&rows);
}

void board_panel_free(struct board_panel *panel)
{
    previews_free(&panel->previews);
    repeats_free(&panel->repeats);
    trend_free(&panel->trend);
    run_grid_free(&panel->grid);
    course_free(&panel->baseline_course);
}
