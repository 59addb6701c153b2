/* What a run was given, as keys and values: its revision and topology from the log, and its claim, resources, node,
 * image, script and variables from the Job. Every string is masked and safe to print. */
#ifndef RFTOP_ANALYSIS_SETUP_H
#define RFTOP_ANALYSIS_SETUP_H

#include "base/json.h"
#include "model/run.h"

/* What the cluster said of a run. Any of it may be NULL; see session/job_facts.h. */
struct job_facts {
    const cJSON *manifest; /* the Job, which may hold secrets */
    const char *container; /* the benchmark's; the first if NULL */
    const char *image_id;  /* that container's status.imageID */
    const char *node;
    const char *run_directory; /* the name of the one that is being read, if the source is one */
};
/* Without its path; NULL if neither the log nor the source says. */
const char *run_directory_name(const struct run *run, struct job_facts job);

enum setup_origin {
    SETUP_LOG,      /* branch, commit, pass, ranks, TP, SP, sequence length */
    SETUP_POD,      /* image digest, node */
    SETUP_MANIFEST, /* claim, cpu, memory, node selector, image, script and others: absent means not set */
    SETUP_ENV,      /* a variable, under its own name */
};

/* A key of another container than the benchmark's starts with that container's name and a slash. */
struct setup_entry {
    char *key, *value;
    enum setup_origin origin;
    uint64_t hash; /* of the value before it was masked or cut; never written anywhere */
};

/* Only what is known has an entry. A zeroed one is empty; the holder calls setup_free. */
struct setup {
    VEC(struct setup_entry) entries;
    bool has_manifest;
};

struct setup setup_of(const struct run *run, struct job_facts job);
void setup_free(struct setup *setup);
/* NULL if it is unknown or not set. A variable goes after a key of the same name, and "env.NAME" is only a variable. */
const char *setup_value(const struct setup *setup, const char *key);
/* The key by which setup_value finds this entry. The caller frees it. */
char *setup_entry_key(const struct setup *setup, const struct setup_entry *entry);
/* Appends the keys that are known to differ among these: variables first, then the manifest's, the log's and the pod's.
 * A key that one manifest sets and another does not differs; one that is only unknown of some does not. */
void setup_differing_keys(const struct setup *const *setups, size_t count, strings *keys);
/* Whether a set-up that has no value for the key is known not to set it. */
bool setup_is_unset(const struct setup *setup, const char *key);

/* The `setup` object of reports: {"branch": "main", "LATENT_W": "96"}. The caller owns each result. */
cJSON *setup_json(const struct setup *setup);
/* The form that setup_load reads back. */
cJSON *setup_save(const struct setup *setup);
struct setup setup_load(const cJSON *saved);

/* Something that two runs were given differently. */
struct setup_change {
    char *name;
    bool env;         /* an environment variable of the Job */
    char *base, *new; /* NULL where it is not set or not known */
};
typedef VEC(struct setup_change) setup_changes;
/* `unseen` gets the names of what bears on speed and could not be compared. */
void setup_compare(const struct setup *base, const struct setup *new, setup_changes *changes, strings *unseen);
void setup_changes_free(setup_changes *changes);

#endif
