/* A column for each key that differs among some runs' set-ups, and none for the rest. Every table of runs has these. */
#ifndef RFTOP_REPORT_SETUP_COLUMNS_H
#define RFTOP_REPORT_SETUP_COLUMNS_H

#include "analysis/setup.h"
#include "report/page.h"

/* The holder calls setup_columns_free. */
struct setup_columns {
    strings keys;                     /* as setup_value takes them, the most telling first */
    VEC(struct table_column) columns; /* beside the keys. None is in JSON, where a run has its whole `setup`. */
    strings csv_keys;
};

/* `fixed` are the table's other columns, whose keys these must not repeat in CSV. */
struct setup_columns setup_columns_of(const struct setup *const *setups, size_t count, const struct table_column *fixed,
                                      int fixed_count);
void setup_columns_free(struct setup_columns *columns);
bool setup_columns_have(const struct setup_columns *columns, const char *key);
/* `setup` may be NULL. */
void setup_key_cell(const struct setup *setup, const char *key, struct table_cell *cell);
/* Notes the revision and ranks that have no column because every run has the same. */
void setup_write_shared(struct page *page, const struct setup_columns *columns, const struct setup *const *setups,
                        size_t count);

#endif
