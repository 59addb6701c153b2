/* A table is described once, as columns and a function that gives a cell. The screen (tui/widgets/table.h), text and
 * Markdown (page_table), and CSV and JSON (below) all draw from that. Columns may be made at run time.
 *
 * A column is on the screen if it has a width, on a page if it has a title, and in CSV and JSON if it has a key, unless
 * `except` says otherwise. */
#ifndef RFTOP_REPORT_TABLE_H
#define RFTOP_REPORT_TABLE_H

#include "base/json.h"
#include "base/units.h"

enum table_output {
    TABLE_SCREEN = 1,
    TABLE_TEXT = 2,
    TABLE_MARKDOWN = 4,
    TABLE_CSV = 8,
    TABLE_JSON = 16,
    TABLE_PAGE = TABLE_TEXT | TABLE_MARKDOWN,
    TABLE_DATA = TABLE_CSV | TABLE_JSON,
    TABLE_EVERYWHERE = TABLE_SCREEN | TABLE_PAGE | TABLE_DATA,
};

struct table_column {
    const char *title;
    int width;    /* on the screen, the least it needs, title and sort mark included */
    int most;     /* it takes spare room up to this width; 0 for none */
    int optional; /* its priority: when the columns do not fit the screen, the highest goes first; 0 never goes */
    bool numeric; /* aligned right, and sorted largest first */
    int decimals;
    struct units_text (*format)(double number); /* instead of `decimals` */
    int bar_after; /* if not 0, the value takes this many cells, and the cell's bar takes the rest */
    bool signed_bar;

    const char *key;        /* once released, it never changes */
    const char *unit;       /* follows the title: "DiT ms" */
    const char *page_title; /* where a page has room for a longer one */
    unsigned except;        /* outputs that leave it out */
    bool flag;              /* its number is 0 or 1, and in JSON false or true */
    bool prose; /* on the screen, text that is too long loses its end, and not what it shares with its neighbours */
};

/* It comes with no text, and NAN for the numbers. People get the text if there is one. CSV and JSON get the number of a
 * numeric column, and of any other its text, or failing that its number. */
struct table_cell {
    enum table_output output; /* who is asking */
    const char *text;         /* borrowed, or `buffer`. NULL shows the number, or a dash for NAN. */
    double number;            /* what the row sorts by; without one, it sorts by its text. Unknown sorts last. */
    cJSON *json;              /* for TABLE_JSON only, an array or object instead; the table takes it */
    unsigned style;           /* this and the bar are for the screen */
    double bar;               /* a fraction */
    unsigned bar_style;
    char buffer[256];
};
void table_cell_printf(struct table_cell *cell, const char *format, ...) PRINTF_LIKE(2, 3);

/* Made afresh for each call. */
struct table_source {
    const struct table_column *columns;
    int column_count;
    size_t rows;
    void (*cell)(const void *context, size_t row, int column, struct table_cell *cell);
    const void *context;
    unsigned long revision; /* the screen sorts and filters again when this, or the number of rows, changes */
    const size_t *chosen;   /* if not NULL, the `rows` rows to give, by their numbers */
    const char *csv_order;  /* keys that CSV puts first, as "id,total_us", where they were released in another order */
};

bool table_has_column(const struct table_column *column, enum table_output output);
struct table_heading {
    char text[128];
};
struct table_heading table_heading(const struct table_column *column, enum table_output output);
void table_read_cell(const struct table_source *source, size_t row, int column, enum table_output output,
                     struct table_cell *cell);
/* What people see of a cell. It may be kept in the cell's buffer. */
const char *table_cell_text(const struct table_column *column, struct table_cell *cell);

/* An object for one row, or an array of them all. Unknown is null. The caller owns the result. */
cJSON *table_json_row(const struct table_source *source, size_t row);
cJSON *table_json(const struct table_source *source);

/* Unknown is an empty cell, and no text can be taken for a formula. Rows may follow from several sources. */
void table_csv_header(FILE *out, const struct table_source *source);
void table_csv_rows(FILE *out, const struct table_source *source);
void table_csv(FILE *out, const struct table_source *source);

#endif
