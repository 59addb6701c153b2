/* A report for people, laid out as plain text for 80 columns or as Markdown. Everything given to it comes out as text
 * and nothing else, whatever it holds. */
#ifndef RFTOP_REPORT_PAGE_H
#define RFTOP_REPORT_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/vec.h"
#include "report/table.h"

struct page {
    FILE *out;
    bool markdown;
    enum { PAGE_EMPTY, PAGE_HEADING, PAGE_FACT, PAGE_BLOCK } last; /* what was written last */
};

void page_title(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_note(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* One item of a list, with a short label. */
void page_fact(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same for a constant name of any length, which is not lined up with the others. */
void page_item(struct page *page, const char *name, const char *text);
/* A line quoted from the log. */
void page_quote(struct page *page, const char *text);

/* Lines of ASCII that rftop drew itself, kept as they are. */
void page_figure(struct page *page, const char *lines);

/* Writes nothing for a table with no rows. */
void page_table(struct page *page, const struct table_source *source);
/* The same for its first `most` rows, and then page_rest. */
void page_table_head(struct page *page, struct table_source source, size_t most, const char *thing);
/* Says how many rows are left to the JSON report, if any. */
void page_rest(struct page *page, size_t shown, size_t count, const char *thing);

#endif
