/* Runs side by side. A `compared` run is one whose findings have a baseline. */
#ifndef RFTOP_REPORT_COMPARE_H
#define RFTOP_REPORT_COMPARE_H

#include "report/findings.h"
#include "report/page.h"

/* compare.c: the diff of two, for people and as CSV. */
void compare_write_figures(struct page *page, const struct findings *compared);
void compare_write_diff(struct page *page, const struct findings *base, const struct findings *compared);
void compare_write_csv(FILE *out, const struct findings *compared);

/* compare_json.c */
cJSON *json_of_diff(const struct findings *compared);
void compare_write_json(FILE *out, const struct findings *base, const struct findings *compared);

/* compare_runs.c: the table of several. */
void compare_write_runs(struct page *page, const struct findings *runs, size_t count);
void compare_write_runs_csv(FILE *out, const struct findings *runs, size_t count);

#endif
