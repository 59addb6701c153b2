#include "tui/widgets/table.h"

#include <math.h>

#include "base/shorten.h"
#include "tui/widgets/bar.h"
#include "tui/widgets/table_order.h"

#define LEAST_BAR 3

void table_free(struct table *table)
{
    vec_free(&table->order);
    vec_free(&table->widths);
    free(table->filter);
    *table = (struct table){0};
}

static int width_of(const int *widths, int count)
{
    int total = -1;
    for (int i = 0; i < count; i++)
        total += widths[i] ? widths[i] + 1 : 0;
    return total;
}

void table_layout(const struct table_column *columns, int count, int width, int *widths)
{
    for (int i = 0; i < count; i++)
        widths[i] = table_has_column(&columns[i], TABLE_SCREEN) ? columns[i].width : 0;
    while (width_of(widths, count) > width) {
        int dropped = -1;
        for (int i = 0; i < count; i++)
            if (widths[i] && columns[i].optional && (dropped < 0 || columns[i].optional >= columns[dropped].optional))
                dropped = i;
        if (dropped < 0)
            return;
        widths[dropped] = 0;
    }
    /* Whole rounds only, so that columns that are alike stay alike. */
    for (;;) {
        int growing = 0;
        for (int i = 0; i < count; i++)
            growing += widths[i] && widths[i] < columns[i].most;
        if (!growing || width_of(widths, count) + growing > width)
            return;
        for (int i = 0; i < count; i++)
            widths[i] += widths[i] && widths[i] < columns[i].most;
    }
}

static void find_row(struct table *table, size_t row)
{
    for (size_t i = 0; i < table->order.count; i++)
        if (table->order.items[i] == row)
            table->selected = i;
}

/* New data leaves the selection on its row, unless that was the top one: then the top is what is being watched. */
static void refresh(struct table *table, const struct table_source *source)
{
    while (table->widths.count < (size_t)source->column_count)
        vec_push(&table->widths, 0);
    if (table->current && table->revision == source->revision && table->rows == source->rows)
        return;
    size_t row =
        table->selected && table->selected < table->order.count ? table->order.items[table->selected] : TABLE_NO_ROW;
    table_arrange(table, source);
    table->selected = MIN_OF(table->selected, table->order.count ? table->order.count - 1 : 0);
    find_row(table, row);
    table->current = true;
    table->revision = source->revision;
    table->rows = source->rows;
}

static void start_over(struct table *table)
{
    table->current = false;
    table->selected = table->top = 0;
}

size_t table_selected(struct table *table, const struct table_source *source)
{
    refresh(table, source);
    return table->order.count ? table->order.items[table->selected] : TABLE_NO_ROW;
}

void table_select(struct table *table, const struct table_source *source, size_t row)
{
    refresh(table, source);
    find_row(table, row);
}

void table_describe(struct table *table, const struct table_source *source, const char *noun, struct buf *out)
{
    refresh(table, source);
    if (table->filter)
        buf_printf(out, "%zu of %zu %s match %s", table->order.count, source->rows, noun, table->filter);
    else
        buf_printf(out, "%zu %s", source->rows, noun);
}

static struct rect take_column(struct rect *line, int width)
{
    struct rect taken = rect_take_left(line, width);
    rect_take_left(line, width ? 1 : 0);
    return taken;
}

static void draw_titles(const struct table *table, const struct table_source *source, struct canvas *canvas,
                        struct rect line)
{
    canvas_fill(canvas, line, ROLE_HEADING, ' ');
    for (int i = 0; i < source->column_count; i++) {
        const struct table_column *column = &source->columns[i];
        struct rect place = take_column(&line, table->widths.items[i]);
        if (rect_empty(place))
            continue;
        struct table_heading title = table_heading(column, TABLE_SCREEN);
        bool sorted = table->sorted && table->sort_column == i;
        const char *mark = !sorted ? "" : table_descending(table, source) ? "▼" : "▲";
        unsigned style = sorted ? ROLE_HEADING | STYLE_BOLD | STYLE_UNDERLINE : ROLE_HEADING;
        if (column->bar_after)
            place.width = MIN_OF(place.width, MAX_OF(column->bar_after, canvas_measure(canvas, title.text) + sorted));
        canvas_printf(canvas, place, column->numeric ? ALIGN_RIGHT : ALIGN_LEFT, style, "%s%s", title.text, mark);
    }
}

static void draw_cell(const struct table_column *column, const struct table_cell *cell, const char *const *texts,
                      size_t count, size_t at, struct canvas *canvas, struct rect place)
{
    bool unknown = !cell->text && isnan(cell->number);
    struct rect value = rect_take_left(&place, column->bar_after ? column->bar_after : place.width);
    struct buf fitted = {0};
    shorten_among(&fitted, texts[at], texts, column->numeric || column->prose ? 0 : count, (size_t)value.width);
    canvas_text(canvas, value, column->numeric ? ALIGN_RIGHT : ALIGN_LEFT, unknown ? ROLE_DIM : cell->style,
                buf_text(&fitted));
    buf_free(&fitted);
    rect_take_left(&place, 1);
    if (place.width >= LEAST_BAR)
        (column->signed_bar ? bar_draw_signed : bar_draw)(canvas, place, cell->bar_style, cell->bar);
}

/* A column at a time, since a name that is too long keeps what tells it from the others in sight. */
static void draw_column(const struct table *table, const struct table_source *source, int column, struct canvas *canvas,
                        struct rect area)
{
    size_t count = MIN_OF((size_t)area.height, table->order.count - table->top);
    struct table_cell *cells = mem_array(count + 1, sizeof *cells);
    strings texts = {0};
    for (size_t at = 0; at < count; at++) {
        table_read_cell(source, table->order.items[table->top + at], column, TABLE_SCREEN, &cells[at]);
        strings_add(&texts, table_cell_text(&source->columns[column], &cells[at]));
    }
    for (size_t at = 0; at < count; at++)
        draw_cell(&source->columns[column], &cells[at], (const char *const *)texts.items, count, at, canvas,
                  rect_row(area, (int)at));
    strings_free(&texts);
    free(cells);
}

static void draw_scroll_bar(const struct table *table, struct canvas *canvas, struct rect track)
{
    size_t height = (size_t)track.height, size = MAX_OF(1, height * height / table->order.count);
    canvas_fill(canvas, track, ROLE_BORDER, L'│');
    rect_take_top(&track, (int)(table->top * (height - size) / (table->order.count - height)));
    canvas_fill(canvas, rect_take_top(&track, (int)size), ROLE_ACCENT, L'█');
}

void table_draw(struct table *table, const struct table_source *source, struct canvas *canvas, struct rect area)
{
    refresh(table, source);
    table->area = area;
    struct rect titles = rect_take_top(&area, 1);
    size_t height = (size_t)area.height, count = table->order.count;
    table->top = MIN_OF(table->top, MIN_OF(table->selected, count > height ? count - height : 0));
    size_t lowest =
        table->selected + (height > 4 && table->selected + 1 < count); /* a row more shows what comes next */
    if (height && lowest >= table->top + height)
        table->top = lowest + 1 - height;
    if (height && count > height)
        draw_scroll_bar(table, canvas, rect_take_right(&area, 1));
    table_layout(source->columns, source->column_count, area.width, table->widths.items);
    draw_titles(table, source, canvas, titles);
    struct rect rest = area;
    for (int i = 0; i < source->column_count; i++) {
        struct rect place = take_column(&rest, table->widths.items[i]);
        if (!rect_empty(place))
            draw_column(table, source, i, canvas, place);
    }
    if (count && !table->unfocused)
        canvas_mark(canvas, rect_row(area, (int)(table->selected - table->top)), STYLE_SELECTED);
    if (!count && table->filter)
        canvas_message(canvas, area, "No row matches the filter", "Esc drops it.");
}

/* Columns that are not on screen are passed over, and after the last comes the view's own order. */
static void sort_by_next(struct table *table, const struct table_source *source)
{
    int column = table->sorted ? table->sort_column + 1 : 0;
    while (column < source->column_count && !(table->widths.items[column] && *source->columns[column].title))
        column++;
    table->sorted = column < source->column_count;
    table->sort_column = table->sorted ? column : 0;
    table->reversed = false;
    start_over(table);
}

static bool move(struct table *table, enum action action)
{
    size_t page = (size_t)MAX_OF(table->area.height - 2, 1), last = table->order.count ? table->order.count - 1 : 0;
    size_t distance = action == ACTION_UP || action == ACTION_DOWN      ? 1
                      : action == ACTION_FIRST || action == ACTION_LAST ? last
                                                                        : page;
    if (action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_FIRST)
        table->selected -= MIN_OF(table->selected, distance);
    else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_LAST)
        table->selected = MIN_OF(table->selected + distance, last);
    else
        return false;
    return true;
}

bool table_act(struct table *table, const struct table_source *source, enum action action, struct request *request)
{
    refresh(table, source);
    switch (action) {
    case ACTION_SORT:
        sort_by_next(table, source);
        return true;
    case ACTION_REVERSE:
        table->reversed = !table->reversed;
        start_over(table);
        return true;
    case ACTION_FILTER:
        request->ask = "Filter (words, !not, column>number)";
        request->ask_text = table->filter ? table->filter : "";
        return true;
    case ACTION_BACK:
        if (!table->filter)
            return false;
        table_typed(table, TYPING_CANCELLED, NULL);
        return true;
    default:
        return move(table, action);
    }
}

void table_typed(struct table *table, enum typing typing, const char *text)
{
    const char *filter = typing == TYPING_CANCELLED || !slice_trim(slice_of(text)).length ? NULL : text;
    if (text_equal(filter, table->filter))
        return;
    mem_replace(&table->filter, filter);
    start_over(table);
}

void table_click(struct table *table, const struct table_source *source, int x, int y)
{
    refresh(table, source);
    if (!rect_holds(table->area, x, y))
        return;
    size_t line = (size_t)(y - table->area.y);
    if (line && table->top + line <= table->order.count)
        table->selected = table->top + line - 1;
    struct rect titles = rect_row(table->area, 0);
    for (int i = 0; i < source->column_count; i++)
        if (rect_holds(take_column(&titles, table->widths.items[i]), x, y)) {
            table->reversed = table->sorted && table->sort_column == i && !table->reversed;
            table->sorted = true;
            table->sort_column = i;
            start_over(table);
        }
}
