/* The one number by which a run is judged: fps for a benchmark, and for other work perhaps a time or a loss. */
#ifndef RFTOP_ANALYSIS_OBJECTIVE_H
#define RFTOP_ANALYSIS_OBJECTIVE_H

#include "base/json.h"
#include "base/units.h"

enum better { BETTER_HIGHER, BETTER_LOWER };

struct objective {
    char name[64]; /* "fps", "latent fps", "time to train"; "" if the run has none */
    char unit[24];
    enum better better;
    int decimals;
    double value;   /* unrounded; NAN while there is none */
    size_t samples; /* how many measurements it rests on; 0 if it is the Job's own figure */
    char basis[80]; /* what the value is, where it is not a pass's fps: "median of 219 steps"; or "" */
    bool partial;   /* the measuring did not finish, or has not yet */
};

/* The value as every screen and report shows it: "8.02", or a dash. */
struct units_text objective_text(const struct objective *objective);
/* Whether it is the median fps of a pass, rather than a metric or a result of any name. */
bool objective_is_of_blocks(const struct objective *objective);
/* Whether the two measure the same thing. */
bool objective_comparable(const struct objective *a, const struct objective *b);
/* By how many percent `new` is better than `base`: negative if it is worse, NAN if they cannot be compared. */
double objective_gain_percent(const struct objective *base, const struct objective *new);

/* The `objective` of reports; NULL if the run has none. The caller owns each result. */
cJSON *objective_json(const struct objective *objective);
/* The form that objective_load reads back, to the last bit. */
cJSON *objective_save(const struct objective *objective);
struct objective objective_load(const cJSON *saved);

#endif
