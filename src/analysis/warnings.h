/* Reasons not to trust a run's numbers. Each has a code that scripts may rely on; rftop-report(1) lists them. */
#ifndef RFTOP_ANALYSIS_WARNINGS_H
#define RFTOP_ANALYSIS_WARNINGS_H

#include "base/json.h"
#include "model/run.h"

struct warning {
    const char *code; /* constant */
    char *message;    /* the list's */
    int pass;         /* or NO_PASS */
    moment moment;    /* of the line that it is about, or 0 */
};
typedef VEC(struct warning) warning_list;

/* What the run cannot know. */
struct warning_context {
    double core_peak_tflops; /* settings.peak_tflops */
    /* The commit that the local checkout is at; NULL unless that is a checkout of the run's own repository.
     * checkout_head_if_related gives it. */
    const char *local_head;
    const cJSON *job; /* or NULL */
};

/* A code that many passes earn is listed for the headline pass and the first few others. Linear in the run's blocks. */
warning_list run_warnings(const struct run *run, const struct warning_context *context);
void warnings_add(warning_list *list, const char *code, int pass, const char *format, ...) PRINTF_LIKE(4, 5);
void warnings_free(warning_list *list);

/* Why a timed pass has no block lines, as a sentence with what to do; NULL if it has some, or none are expected. */
const char *pass_no_blocks_cause(const struct run *run, int index);

#endif
