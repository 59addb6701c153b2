#include "tui/widgets/sheet.h"

#include <stdlib.h>

#define MOST_ROWS 400
#define COLUMN_GAP 3
#define PAGE_ROWS 10

struct sheet sheet_open(const struct canvas *canvas, struct rect area, int column_width)
{
    struct sheet sheet = {.area = area, .columns = MAX_OF((area.width + COLUMN_GAP) / (column_width + COLUMN_GAP), 1)};
    canvas_reset(&sheet.page, (area.width + COLUMN_GAP) / sheet.columns - COLUMN_GAP, MOST_ROWS, canvas->glyphs);
    return sheet;
}

static struct rect take_rows(struct sheet *sheet, int count)
{
    struct rect rest = canvas_area(&sheet->page);
    rect_take_top(&rest, sheet->rows);
    struct rect taken = rect_take_top(&rest, count);
    sheet->rows += taken.height;
    return taken;
}

struct rect sheet_row(struct sheet *sheet)
{
    return take_rows(sheet, 1);
}

struct rect sheet_heading(struct sheet *sheet, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    take_rows(sheet, sheet->rows ? 1 : 0);
    struct rect row = sheet_row(sheet);
    canvas_add(&sheet->page, &row, ROLE_TITLE, "%s", text);
    rect_take_left(&row, 1);
    canvas_fill(&sheet->page, row, ROLE_BORDER, L'─');
    free(text);
    return row;
}

void sheet_paragraph(struct sheet *sheet, const char *mark, unsigned style, const char *text)
{
    int indent = canvas_measure(&sheet->page, mark);
    struct rect measure = {0, 0, sheet->page.width - indent, 0};
    struct rect rows = take_rows(sheet, canvas_wrap(&sheet->page, measure, style, text));
    canvas_text(&sheet->page, rect_take_left(&rows, indent), ALIGN_LEFT, style, mark);
    canvas_wrap(&sheet->page, rows, style, text);
}

void sheet_pair(struct sheet *sheet, const char *label, unsigned style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value = mem_vprintf(format, arguments);
    va_end(arguments);
    struct rect row = sheet_row(sheet);
    canvas_add(&sheet->page, &row, ROLE_DIM, "%s", label);
    if (canvas_measure(&sheet->page, value) < row.width)
        canvas_text(&sheet->page, row, ALIGN_RIGHT, style, value);
    else
        sheet_paragraph(sheet, "  ", style, value);
    free(value);
}

void sheet_break(struct sheet *sheet)
{
    sheet->column_break = sheet->rows;
}

static bool row_is_blank(const struct sheet *sheet, int row)
{
    for (int x = 0; x < sheet->page.width; x++)
        if (canvas_at(&sheet->page, x, row).character != ' ')
            return false;
    return true;
}

static void copy_row(const struct sheet *sheet, int row, struct canvas *canvas, struct rect line)
{
    for (int x = 0; x < line.width; x++) {
        struct cell cell = canvas_at(&sheet->page, x, row);
        if (cell.character)
            canvas_put(canvas, line.x + x, line.y, cell.style, cell.character);
    }
}

/* Where a column that starts at `row` ends: between sections, unless that would leave it more than half empty. */
static int column_end(const struct sheet *sheet, int row, bool last)
{
    int end = row + sheet->area.height;
    if (!last && row < sheet->column_break && sheet->column_break <= end)
        return sheet->column_break;
    for (int gap = end; !last && end < sheet->rows && gap > row + sheet->area.height / 2; gap--)
        if (row_is_blank(sheet, gap))
            return gap;
    return MIN_OF(end, sheet->rows);
}

/* Returns the first row that was left out. Without a canvas it only measures. */
static int flow(const struct sheet *sheet, int row, struct canvas *canvas)
{
    struct rect rest = sheet->area;
    for (int i = 0; i < sheet->columns; i++) {
        struct rect column = rect_take_left(&rest, sheet->page.width);
        rect_take_left(&rest, COLUMN_GAP);
        row += i && row < sheet->rows && row_is_blank(sheet, row);
        for (int end = column_end(sheet, row, i == sheet->columns - 1); row < end; row++)
            if (canvas)
                copy_row(sheet, row, canvas, rect_take_top(&column, 1));
    }
    return row;
}

void sheet_show(struct sheet *sheet, struct canvas *canvas, int *top)
{
    int lowest = 0;
    while (lowest < *top && lowest < sheet->rows && flow(sheet, lowest, NULL) < sheet->rows)
        lowest++;
    *top = lowest;
    int hidden = sheet->rows - flow(sheet, *top, canvas);
    if (hidden > 0 && sheet->area.height > 1) {
        struct rect last = rect_row(sheet->area, sheet->area.height - 1);
        rect_take_left(&last, (sheet->columns - 1) * (sheet->page.width + COLUMN_GAP));
        canvas_fill(canvas, last, ROLE_TEXT, ' ');
        canvas_printf(canvas, last, ALIGN_RIGHT, ROLE_DIM, "↓ %d more lines", hidden + 1);
    }
    canvas_free(&sheet->page);
}

bool sheet_scroll(int *top, enum action action)
{
    int by = action == ACTION_UP || action == ACTION_DOWN             ? 1
             : action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN ? PAGE_ROWS
             : action == ACTION_FIRST || action == ACTION_LAST        ? MOST_ROWS
                                                                      : 0;
    bool back = action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_FIRST;
    *top = back ? MAX_OF(*top - by, 0) : MIN_OF(*top + by, MOST_ROWS);
    return by;
}
