/* The short logs and the manifests of the runs on the demo's board. */
#ifndef RFTOP_SOURCE_DEMO_DEMO_SCRIPT_H
#define RFTOP_SOURCE_DEMO_DEMO_SCRIPT_H

#include "base/clock.h"
#include "base/json.h"

enum { DEMO_RANKS = 8, DEMO_PROMPTS = 16, DEMO_BLOCKS = 7 };

struct demo_setup {
    const char *job, *suffix, *branch, *commit;
    int latent_width, chunk;
    double fps;        /* that its blocks will be near */
    const char *sweep; /* or NULL */
    double slowing;    /* by what share its blocks grow longer over a whole pass */
};

/* Lives in its owner, who sets the first three fields and frees `text`. */
struct demo_script {
    const struct demo_setup *setup;
    nanos time; /* of the next line */
    uint64_t random;
    int blocks; /* written so far */
    struct buf text;
};

/* The Job, for the caller to own. */
cJSON *demo_manifest(const struct demo_setup *setup);

void demo_script_say(struct demo_script *script, const char *format, ...) PRINTF_LIKE(2, 3);
/* Up to where the warmup compiles. */
void demo_script_begin(struct demo_script *script);
/* Goes on until the clean pass has this many blocks; after its last, to the end of the run. */
void demo_script_run_to(struct demo_script *script, int blocks);

#endif
