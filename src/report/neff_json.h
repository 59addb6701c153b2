/* The parts of a NEFF's JSON that are lists and objects. The caller owns each result; NULL stands for unknown. */
#ifndef RFTOP_REPORT_NEFF_JSON_H
#define RFTOP_REPORT_NEFF_JSON_H

#include "analysis/causes.h"
#include "report/source_text.h"

/* Their names, or with `in_detail` an object for each. */
cJSON *json_of_causes(const struct causes *causes, bool in_detail);
cJSON *json_of_roofline(const struct ranked_neff *row);
/* The graph and `texts` may be NULL. */
cJSON *json_of_source_lines(const struct neff_graph *graph, size_t most, struct source_texts *texts);
/* Adds what only `rftop neff` gives to a row of `neffs`: the shapes, every line, and the whole summary. */
void json_add_neff_depth(cJSON *object, const struct ranked_neff *row, const cJSON *config, struct source_texts *texts);

#endif
