/* What a run's profile files say about its NEFFs, beyond the Job's table: the profiler's summaries, the compiled graphs
 * and the calls in the system trace. These facts come from files and not from lines, so they have no moment.
 *
 * It is only appended to. It owns every string and array here; strings are masked, safe to print, and stay put until
 * neff_profile_free, as do the summaries and graphs. Unknown is NAN or NULL. */
#ifndef RFTOP_MODEL_NEFF_PROFILE_H
#define RFTOP_MODEL_NEFF_PROFILE_H

#include "base/map.h"
#include "base/vec.h"

#define NEFF_MAX_FILES 20000 /* summaries, graphs, and models in a trace: each */
#define NEFF_SHORT_ID 14     /* the Job's tables keep this much of an id */
#define NEFF_FOLDER_ID 8     /* and the name of a folder of pairs, this much */
#define NEFF_UUID_DIGITS 32

struct summary_value {
    const char *key;
    const char *text; /* NULL for a number */
    double number;
};

/* The profiler's summary of one execution, with its keys and units as the profiler wrote them. */
struct neff_summary {
    const char *id;
    double population, size_bytes;    /* from the name of a cluster's representative */
    VEC(struct summary_value) values; /* by key */
};

struct neff_tensor {
    const char *name, *dtype;
    const char *shape; /* "1x3x720x1280", or "scalar" */
};
typedef VEC(struct neff_tensor) neff_tensors;

struct source_line {
    const char *file;
    uint32_t line, instructions;
    bool compilers_own; /* the file is a part of the compiler, or one of its temporary files */
    const char *text;   /* of generated code that is in no checkout, as the demo's; else NULL */
};
/* By file and then by line, as strcmp. */
int source_line_order(const struct source_line *a, const struct source_line *b);

/* What a .neff file holds. */
struct neff_graph {
    const char *id;
    char uuid[NEFF_UUID_DIGITS + 1]; /* "" if the header could not be read */
    const char *compiler, *target;
    double size_bytes, cores;
    neff_tensors inputs, outputs;
    double instructions, instructions_with_line; /* of all its cores together */
    VEC(struct source_line) lines;               /* most instructions first */
    const char *problem;                         /* what could not be read */
};

/* One model's executions in the traced process. */
struct neff_calls {
    uint64_t model;
    const char *id;                  /* "neff_" and the model, as its captured file's name starts */
    char uuid[NEFF_UUID_DIGITS + 1]; /* or "" */
    double calls, total_us;
};

struct neff_profile {
    unsigned long revision; /* grows with each fact */
    VEC(struct neff_summary *) summaries;
    VEC(struct neff_graph *) graphs;
    VEC(struct neff_calls) calls;
    bool traced;                /* a trace was read, so `calls` means something */
    bool trace_whole;           /* ... to its end, and every execution in it was told to its model */
    VEC(const char *) problems; /* sentences about files that could not be read, or only in part */
    struct map texts;
};

void neff_profile_free(struct neff_profile *profile);
/* The profile's own copy of untrusted text, masked and safe to print. */
const char *neff_profile_text(struct neff_profile *profile, struct slice text);
void neff_profile_add_problem(struct neff_profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);

void neff_summary_free(struct neff_summary *summary);
void neff_graph_free(struct neff_graph *graph);

/* These accept a NULL summary. */
double neff_summary_number(const struct neff_summary *summary, const char *key);
const char *neff_summary_text(const struct neff_summary *summary, const char *key);
/* The line of the user's own code that has the most instructions; NULL if there is none, or no graph. */
const struct source_line *neff_graph_hottest_line(const struct neff_graph *graph);

/* Whether two ids name one NEFF: they are equal, or one is the other cut short by a table. */
bool neff_ids_match(const char *a, const char *b);

#endif
