/* The Compare view: the verdict and the figures beside the baseline's, and the NEFFs or metrics that changed. */
#include "tui/views/comparison.h"
#include "tui/views/layout.h"
#include "tui/views/views.h"

enum page { PAGE_FIGURES, PAGE_NEFFS, PAGE_METRICS, PAGES };

struct compare {
    struct comparison comparison;
    enum page page; /* what the keys act on; with room, a table is shown beside the figures all the same */
    bool chosen;
    struct table tables[PAGES];
    int top;
};

static void *create(const struct view_host *host)
{
    (void)host;
    return mem_alloc(sizeof(struct compare));
}

static void destroy(void *state)
{
    struct compare *compare = state;
    comparison_free(&compare->comparison);
    for (int page = 0; page < PAGES; page++)
        table_free(&compare->tables[page]);
    free(compare);
}

static bool available(const struct view_data *data)
{
    return data->baseline;
}

static bool has_page(const struct compare *compare, enum page page)
{
    return page == PAGE_FIGURES ||
           (page == PAGE_NEFFS ? compare->comparison.diff->neffs_compared : compare->comparison.metrics.count > 0);
}

static enum page page_after(const struct compare *compare, enum page page)
{
    do
        page = (page + 1) % PAGES;
    while (!has_page(compare, page));
    return page;
}

static bool update(struct compare *compare, const struct view_data *data)
{
    if (!data->baseline)
        return false;
    comparison_update(&compare->comparison, data);
    if (!compare->chosen || !has_page(compare, compare->page))
        compare->page = compare->comparison.diff->figures.count ? PAGE_FIGURES : page_after(compare, PAGE_FIGURES);
    return true;
}

static struct table_source source_of(const struct compare *compare, enum page page)
{
    return (page == PAGE_NEFFS ? comparison_neffs : comparison_metrics)(&compare->comparison);
}

static void count_neffs(const struct diff *diff, struct canvas *canvas, struct rect *line)
{
    size_t counts[NEFF_CHANGE_KINDS] = {0};
    vec_each (change, &diff->neffs)
        counts[change->kind]++;
    for (size_t kind = 0; kind < COUNT_OF(counts); kind++)
        if (counts[kind] || kind != NEFF_RECOMPILED)
            canvas_add(canvas, line, ROLE_DIM, "%s %zu %s", kind ? "," : ":", counts[kind], neff_change_names[kind]);
    canvas_add(canvas, line, ROLE_DIM, "; %zu the same", diff->neffs_unchanged);
}

static void draw_table(struct compare *compare, enum page page, struct canvas *canvas, struct rect area)
{
    struct table *table = &compare->tables[page];
    struct table_source source = source_of(compare, page);
    struct rect line = rect_take_top(&area, area.height > 3);
    struct buf text = {0};
    table_describe(table, &source, page == PAGE_NEFFS ? "changed NEFFs" : "metrics", &text);
    canvas_add(canvas, &line, ROLE_TITLE, "%s", buf_text(&text));
    buf_free(&text);
    if (page == PAGE_NEFFS && !table->filter)
        count_neffs(compare->comparison.diff, canvas, &line);
    table->unfocused = page != compare->page;
    if (source.rows)
        table_draw(table, &source, canvas, area);
    else
        canvas_message(canvas, area, "No NEFF changed by more than noise", NULL);
}

static void draw(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    struct compare *compare = state;
    if (!update(compare, data)) {
        canvas_message(canvas, area, "No baseline", "Choose one with b in the Runs view, or start with --baseline.");
        return;
    }
    if (area.height > 4 && comparison_draw_verdict(&compare->comparison, canvas, area))
        rect_take_top(&area, area.height > 12 ? 2 : 1);
    enum page table = compare->page == PAGE_FIGURES ? page_after(compare, PAGE_FIGURES) : compare->page;
    bool worth_room = table != PAGE_FIGURES && (table == compare->page || source_of(compare, table).rows);
    struct compare_layout layout = layout_compare(area, worth_room, compare->page != PAGE_FIGURES);
    if (!rect_empty(layout.table))
        draw_table(compare, table, canvas, layout.table);
    if (rect_empty(layout.figures))
        return;
    struct sheet sheet = sheet_open(canvas, layout.figures, COMPARISON_WIDTH);
    comparison_write(&compare->comparison, &sheet);
    sheet_show(&sheet, canvas, &compare->top);
}

static bool act(void *state, const struct view_data *data, enum action action, struct request *request)
{
    struct compare *compare = state;
    if (!update(compare, data))
        return false;
    if (action == ACTION_VARIANT) {
        if (page_after(compare, compare->page) == compare->page)
            request->notice = "NEFFs are compared when both runs have a table.";
        compare->page = page_after(compare, compare->page);
        compare->chosen = true;
        return true;
    }
    if (compare->page == PAGE_FIGURES)
        return sheet_scroll(&compare->top, action);
    struct table_source source = source_of(compare, compare->page);
    return table_act(&compare->tables[compare->page], &source, action, request);
}

static void typed(void *state, const struct view_data *data, enum typing typing, const char *text,
                  struct request *request)
{
    struct compare *compare = state;
    (void)data;
    (void)request;
    table_typed(&compare->tables[compare->page], typing, text);
}

static void click(void *state, const struct view_data *data, int x, int y)
{
    struct compare *compare = state;
    if (!update(compare, data) || compare->page == PAGE_FIGURES)
        return;
    struct table_source source = source_of(compare, compare->page);
    table_click(&compare->tables[compare->page], &source, x, y);
}

static const struct hint hints[] = {
    {ACTION_VARIANT, ACTION_NONE, "figures, NEFFs, metrics"},
    {ACTION_UP, ACTION_DOWN},
    {ACTION_BASELINE},
    {ACTION_SORT},
    {ACTION_FILTER},
    {0},
};

const struct view compare_view = {"Compare", hints, create, destroy, available, draw, act, typed, click};
