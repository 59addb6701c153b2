/* Looks a Job over for the mistakes that waste a benchmark run. It runs nothing and needs no cluster. */
#ifndef RFTOP_ACTION_CHECK_CHECK_H
#define RFTOP_ACTION_CHECK_CHECK_H

#include "action/check/check_rules.h"
#include "action/manifest/manifest.h"

#define CHECK_MAX_FINDINGS 20 /* of one case in one container */

/* Its texts are masked and safe to print. */
struct check_finding {
    const struct check_rule *rule;
    int line;        /* in the file; 0 if there is none, or the value is not from it */
    int script_line; /* in the container's script, from 1; 0 if it is not in one */
    char *reason, *fix;
};
typedef VEC(struct check_finding) check_findings;

struct check_subject {
    const struct manifest *manifest;
    const cJSON *job;       /* the manifest's, or an edited copy */
    const cJSON *container; /* the one that runs the benchmark, whose resources are compared */
    const char *branch;     /* of the local checkout; NULL or "" for none */
};

/* Gives the findings in the order of their lines. They borrow from the rules. */
check_findings check_job(const struct check_rules *rules, const struct check_subject *subject);
void check_findings_free(check_findings *list);
size_t check_findings_count(const check_findings *list, enum check_level level);

/* Appends "job.yaml:12", or for a Job with no file "job/NAME, script line 3". */
void check_add_place(struct buf *out, const struct manifest *manifest, const struct check_finding *finding);
/* Writes each as a compiler would, with its fix on the next line. */
void check_findings_print(const check_findings *list, const struct manifest *manifest, FILE *out);

#endif
