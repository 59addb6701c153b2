/* The trend (analysis/trend.h) of some of the catalog's entries, in words and tables. */
#ifndef RFTOP_REPORT_RUN_TREND_H
#define RFTOP_REPORT_RUN_TREND_H

#include "analysis/trend.h"
#include "report/run_table.h"
#include "report/words.h"

/* A point's `run` is its place in the rows. The caller calls trend_free. */
struct trend run_trend_of(const catalog_rows *rows);
/* "First change: +12.0% at run/..., beyond the noise between 5 repeats", or why there is none. */
struct words run_trend_words(const struct trend *trend, const catalog_rows *rows);
/* "LATENT_W 96 to 64, commit 19b0168 to 0fcc5ca", or what could not be compared; "" with no change. */
struct words run_trend_differences(const struct trend *trend);

/* The points, oldest first. It lasts as long as both of its members. */
struct trend_table {
    const struct trend *trend;
    const struct run_table *runs;
    VEC(struct table_column) columns; /* for the caller to free */
};
struct table_source run_trend_source(struct trend_table *table);
void run_trend_write(struct page *page, const struct trend *trend, const struct run_table *runs);
/* The caller owns the result. */
cJSON *run_trend_json(const struct trend *trend, const struct run_table *runs);

#endif
