/* Phrases that several kinds of report share. Each result is a value, as in base/units.h, and is safe to print. */
#ifndef RFTOP_REPORT_WORDS_H
#define RFTOP_REPORT_WORDS_H

#include "analysis/diagnosis.h"
#include "analysis/diff.h"

struct words {
    char text[256];
};

struct words words_printf(const char *format, ...) PRINTF_LIKE(1, 2);
/* Untrusted text, masked. One that is too long loses its start, since paths differ at their ends. NULL gives a dash. */
struct words words_name(const char *name, size_t longest);
/* "1 block", "96 blocks" */
struct words words_count(size_t count, const char *thing);
/* "main@19b0168", or a dash. */
struct words words_revision(const struct run *run);
/* "device-oom on rank 5 during clean" */
struct words words_failure(const struct diagnosis *diagnosis);
/* "Could not compare image digest and node: ...", or "" if all that bears on speed was seen. */
struct words words_unseen(const strings *unseen, bool have_manifests);
/* "+1.4%, within noise (95% interval -0.3% to +3.1%)" */
struct words words_verdict(const struct judged_change *change);
/* The same for an objective that is no fps: "loss: 0.31 to 0.28, -9.7%, better (noise unknown)" */
struct words words_objective_change(const struct diff *diff);
/* "noise between prompts", or "noise between whole runs (1.2%, from 5 repeats)" */
struct words words_noise(const struct judged_change *change);
/* A sentence or two on which noise a verdict rests on, and what that leaves out. */
struct words words_basis(const struct judged_change *change);

#endif
