/* The writers behind report.h, a file for each kind of output. A `compared` run is one whose findings have a baseline.
 */
#ifndef RFTOP_REPORT_WRITERS_H
#define RFTOP_REPORT_WRITERS_H

#include "report/findings.h"
#include "report/page.h"

#define REPORT_SCHEMA 1

/* text.c */
void text_write_run(struct page *page, const struct findings *findings);
void text_write_warnings(struct page *page, const warning_list *warnings, const char *whose);

/* tables.c: the sections of a run's report that are tables. Each writes nothing if the run has nothing for it. */
void tables_write_passes(struct page *page, const struct findings *findings);
void tables_write_indexes(struct page *page, const struct findings *findings);
void tables_write_ranks(struct page *page, const struct findings *findings);
void tables_write_phases(struct page *page, const struct findings *findings);
void tables_write_neffs(struct page *page, const struct findings *findings);
void tables_write_metrics(struct page *page, const struct findings *findings);
/* Says how many rows a table has left to the JSON report, if any. */
void tables_write_rest(struct page *page, size_t shown, size_t count, const char *thing);

/* compare.c */
void compare_write_figures(struct page *page, const struct findings *compared);
void compare_write_diff(struct page *page, const struct findings *base, const struct findings *compared);
void compare_write_runs(struct page *page, const struct findings *runs, size_t count);

/* json.c and json_diff.c */
void json_write_runs(FILE *out, const struct findings *runs, size_t count);
void json_write_diff(FILE *out, const struct findings *base, const struct findings *compared);
cJSON *json_of_source(const struct session_identity *identity);
cJSON *json_of_warnings(const warning_list *warnings);
cJSON *json_of_diff(const struct findings *compared);

/* csv.c */
void csv_write_blocks(FILE *out, const struct run *run);
void csv_write_points(FILE *out, const struct run *run);
void csv_write_neffs(FILE *out, const struct findings *runs, size_t count);
void csv_write_runs(FILE *out, const struct findings *runs, size_t count);
void csv_write_diff(FILE *out, const struct findings *compared);
void csv_write_neff_changes(FILE *out, const struct diff *diff);

/* chrome_trace.c: a Chrome trace, with a process for each run. */
void chrome_trace_write(FILE *out, const struct report_subject *subjects, size_t count);

#endif
