/* The phases that a Job will go through, as far as the banners in its script tell. */
#ifndef RFTOP_ACTION_SWEEP_OUTLINE_H
#define RFTOP_ACTION_SWEEP_OUTLINE_H

#include "base/settings.h"

/* The holder calls strings_free on `phases`. */
struct outline {
    strings phases;    /* their labels, in order; masked */
    size_t saves_late; /* how many have begun when it last copies something to a volume or a bucket; or 0 */
};

bool outline_of(struct outline *outline, const cJSON *container, const struct settings *settings, struct error *error);

#endif
