#include "report/page.h"

#include <ctype.h>

#include "base/ascii.h"
#include "base/units.h"
#include "report/words.h"

#define PAGE_WIDTH 80
#define FACT_INDENT 13

static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t at = 0; at < length; at++)
        width += (text[at] & 0xC0) != 0x80;
    return width;
}

static bool needs_escape(const char *text, size_t at)
{
    if (text[at] == '_') /* inside a word it is only an underscore */
        return !(at && isalnum((unsigned char)text[at - 1]) && isalnum((unsigned char)text[at + 1]));
    return strchr("\\`*[]<>|&~$#", text[at]) != NULL;
}

static void add_prepared(const struct page *page, struct buf *out, const char *text)
{
    struct buf safe = {0};
    text_add_for_locale(page->markdown ? &safe : out, text, strlen(text));
    for (size_t at = 0; at < safe.length; at++) {
        if (needs_escape(safe.data, at))
            buf_add_char(out, '\\');
        buf_add_char(out, safe.data[at]);
        /* A zero-width space keeps "@name" from notifying that user. */
        if (safe.data[at] == '@' && isalnum((unsigned char)safe.data[at + 1]) &&
            !(at && isalnum((unsigned char)safe.data[at - 1])))
            buf_add_text(out, "&#8203;");
    }
    buf_free(&safe);
}

/* The caller frees the result. */
static char *prepare(const struct page *page, const char *text)
{
    struct buf out = {0};
    add_prepared(page, &out, text);
    return buf_take(&out);
}

/* Breaks between words only, so that a path or a hash can be copied whole. */
static void put_wrapped(FILE *out, const char *text, size_t column, size_t indent)
{
    for (bool first = true; *text; first = false) {
        size_t gap = strspn(text, " "), length = strcspn(text + gap, " "), width = width_of(text + gap, length);
        if (!first && length && column + gap + width > PAGE_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (length) {
            fprintf(out, "%*s", (int)gap, "");
            column += gap;
        }
        fwrite(text + gap, 1, length, out);
        column += width;
        text += gap + length;
    }
    fputc('\n', out);
}

PRINTF_LIKE(4, 0)
static void put(const struct page *page, const char *lead, size_t indent, const char *format, va_list arguments)
{
    char *raw = mem_vprintf(format, arguments), *text = prepare(page, raw);
    fputs(lead, page->out);
    if (page->markdown)
        fprintf(page->out, "%s\n", text);
    else
        put_wrapped(page->out, text, width_of(lead, strlen(lead)), indent);
    free(text);
    free(raw);
}

static void separate(struct page *page, bool blank_line)
{
    if (blank_line && page->last != PAGE_EMPTY)
        fputc('\n', page->out);
}

void page_title(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    separate(page, true);
    put(page, page->markdown ? "### " : "", 0, format, arguments);
    va_end(arguments);
    page->last = PAGE_HEADING;
}

void page_heading(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    separate(page, true);
    put(page, page->markdown ? "#### " : "", 0, format, arguments);
    va_end(arguments);
    page->last = PAGE_HEADING;
}

void page_note(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    separate(page, page->markdown);
    put(page, page->markdown ? "" : "  ", 2, format, arguments);
    va_end(arguments);
    page->last = PAGE_BLOCK;
}

void page_fact(struct page *page, const char *label, const char *format, ...)
{
    va_list arguments;
    char *name = prepare(page, label);
    char *lead = page->markdown ? mem_printf("- **%s:** ", name) : mem_printf("  %-*s  ", FACT_INDENT - 4, name);
    va_start(arguments, format);
    separate(page, page->markdown && page->last != PAGE_FACT);
    put(page, lead, FACT_INDENT, format, arguments);
    va_end(arguments);
    page->last = PAGE_FACT;
    free(lead);
    free(name);
}

void page_item(struct page *page, const char *name, const char *text)
{
    if (page->markdown) {
        page_fact(page, name, "%s", text);
        return;
    }
    char *safe = prepare(page, text);
    int column = fprintf(page->out, "  %s: ", name);
    put_wrapped(page->out, safe, (size_t)MAX_OF(column, 0), 4);
    page->last = PAGE_FACT;
    free(safe);
}

void page_quote(struct page *page, const char *text)
{
    struct buf safe = {0};
    int ticks = 3;
    text_add_for_locale(&safe, text, strlen(text));
    separate(page, page->markdown);
    if (page->markdown) {
        /* Only a line of backticks could close the fence, so it is made longer than any that this one starts with. */
        const char *line = buf_text(&safe);
        ticks += (int)strspn(line + strspn(line, " "), "`");
        char *fence = memset(mem_alloc((size_t)ticks + 1), '`', (size_t)ticks);
        fprintf(page->out, "%s\n%s\n%s\n", fence, line, fence);
        free(fence);
    } else {
        fputs("  > ", page->out);
        put_wrapped(page->out, buf_text(&safe), 4, 4);
    }
    page->last = PAGE_BLOCK;
    buf_free(&safe);
}

void page_figure(struct page *page, const char *lines)
{
    separate(page, page->markdown);
    fprintf(page->out, page->markdown ? "```\n%s```\n" : "%s", lines);
    page->last = PAGE_BLOCK;
}

struct column {
    bool right;
    size_t width;
    int number; /* in the table's description */
};
typedef VEC(struct column) columns;

static void add_spaces(struct buf *line, size_t count)
{
    memset(buf_reserve(line, count), ' ', count);
    buf_commit(line, count);
}

/* Returns the first cell of the next row. */
static const char *put_row(const struct page *page, const columns *layout, const char *cell)
{
    struct buf line = {0};
    vec_each (column, layout) {
        size_t length = strlen(cell), padding = column->width - width_of(cell, length);
        buf_add_text(&line, page->markdown ? "| " : "  ");
        add_spaces(&line, column->right ? padding : 0);
        buf_add(&line, cell, length);
        add_spaces(&line, (column->right ? 0 : padding) + page->markdown);
        cell += length + 1;
    }
    while (!page->markdown && line.length && line.data[line.length - 1] == ' ')
        buf_truncate(&line, line.length - 1);
    fprintf(page->out, "%s%s\n", buf_text(&line), page->markdown ? "|" : "");
    buf_free(&line);
    return cell;
}

static void put_rule(FILE *out, const columns *layout)
{
    vec_each (column, layout) {
        fputs("| ", out);
        for (size_t at = 1; at < MAX_OF(column->width, 2); at++)
            fputc('-', out);
        fputs(column->right ? ": " : "- ", out);
    }
    fputs("|\n", out);
}

/* `cells` has the titles and then the rows, each cell ended by a NUL. */
static void add_cell(const struct page *page, struct buf *cells, struct column *column, const char *text)
{
    size_t start = cells->length;
    add_prepared(page, cells, text);
    column->width = MAX_OF(column->width, width_of(buf_text(cells) + start, cells->length - start));
    buf_add_char(cells, '\0');
}

void page_table(struct page *page, const struct table_source *source)
{
    enum table_output output = page->markdown ? TABLE_MARKDOWN : TABLE_TEXT;
    columns layout = {0};
    struct buf cells = {0};
    for (int at = 0; at < source->column_count; at++)
        if (table_has_column(&source->columns[at], output)) {
            vec_push(&layout, (struct column){source->columns[at].numeric, 0, at});
            add_cell(page, &cells, vec_back(&layout), table_heading(&source->columns[at], output).text);
        }
    for (size_t row = 0; row < source->rows; row++)
        vec_each (column, &layout) {
            struct table_cell cell;
            table_read_cell(source, row, column->number, output, &cell);
            add_cell(page, &cells, column, table_cell_text(&source->columns[column->number], &cell));
        }
    if (layout.count && source->rows) {
        separate(page, page->markdown || page->last != PAGE_HEADING);
        const char *next = put_row(page, &layout, buf_text(&cells));
        if (page->markdown)
            put_rule(page->out, &layout);
        for (size_t row = 0; row < source->rows; row++)
            next = put_row(page, &layout, next);
        page->last = PAGE_BLOCK;
    }
    buf_free(&cells);
    vec_free(&layout);
}

void page_table_head(struct page *page, struct table_source source, size_t most, const char *thing)
{
    size_t count = source.rows;
    source.rows = MIN_OF(count, most);
    page_table(page, &source);
    page_rest(page, most, count, thing);
}

void page_rest(struct page *page, size_t shown, size_t count, const char *thing)
{
    if (count > shown)
        page_note(page, "... and %s, which -o json lists.", words_count(count - shown, thing).text);
}
