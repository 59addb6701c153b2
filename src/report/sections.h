/* A run's report is a list of sections. To add one, write section_NAME.c, declare it here and give it a row in
 * sections.c. */
#ifndef RFTOP_REPORT_SECTIONS_H
#define RFTOP_REPORT_SECTIONS_H

#include "report/findings.h"
#include "report/json_writer.h"
#include "report/page.h"
#include "report/words.h"

/* Either may be NULL. */
struct section {
    void (*page)(struct page *page, const struct findings *findings); /* writes nothing if the run has nothing for it */
    void (*json)(FILE *out, const struct findings *findings);         /* writes its keys whatever the run has */
};

extern const struct section section_failure;
extern const struct section section_outcome;
extern const struct section section_stacks;
extern const struct section section_errors;
extern const struct section section_identity;
extern const struct section section_warnings;
extern const struct section section_pods;
extern const struct section section_baseline;
extern const struct section section_training;
extern const struct section section_results;
extern const struct section section_headline;
extern const struct section section_passes;
extern const struct section section_indexes;
extern const struct section section_ranks;
extern const struct section section_probe;
extern const struct section section_shortage;
extern const struct section section_resources;
extern const struct section section_videos, section_neffs;
extern const struct section section_quality;
extern const struct section section_metrics;
extern const struct section section_phases;

void sections_write_page(struct page *page, const struct findings *findings);
/* An object for one run, and an array for several. */
void sections_write_json(FILE *out, const struct findings *runs, size_t count);

/* What a diff shares with the sections. `whose` may be NULL. The caller owns the JSON. */
void warnings_write(struct page *page, const warning_list *warnings, const char *whose);
cJSON *json_of_warnings(const warning_list *warnings);
cJSON *json_of_source(const struct session_identity *identity);

/* The CSV of a run's NEFFs, and of its metrics' points. */
void neffs_write_csv(FILE *out, const struct findings *runs, size_t count);
void metrics_write_csv(FILE *out, const struct run *run);

#endif
