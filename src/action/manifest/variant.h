/* A variant of a Job: another name, settings and labels. It is a plain value, applied to a copy of a manifest. */
#ifndef RFTOP_ACTION_MANIFEST_VARIANT_H
#define RFTOP_ACTION_MANIFEST_VARIANT_H

#include "base/json.h"
#include "base/vec.h"

#define VARIANT_ENV "env." /* before a key that is a variable even if it is called cpu */

/* It owns its fields. A zeroed one changes nothing. */
struct variant {
    char *name; /* of the Job; NULL to keep the manifest's */
    /* KEY=VALUE, where a later one wins. A KEY is one of variant_keys, or else a variable; NAME- removes a variable. */
    strings settings;
    strings labels; /* KEY=VALUE, for the Job and its pods */
};

extern const char *const variant_keys[]; /* branch, claim, cpu and so on; ended by NULL */

struct variant variant_copy(const struct variant *variant);
void variant_free(struct variant *variant);

/* These fail, with STATUS_USAGE, on what could be right for no manifest. */
bool variant_check_name(const char *name, struct error *error);
bool variant_check_setting(const char *setting, struct error *error);

/* Edits the Job, whose benchmark runs in `container`, and appends a note for each setting that may not do what was
 * meant. Notes and errors are not masked. After a failure the Job is edited in part. */
bool variant_apply(const struct variant *variant, cJSON *job, const char *container, strings *notes,
                   struct error *error);
/* What the Job has for a key, for the caller to free; NULL if it has nothing, or that cannot be told. */
char *variant_value(const cJSON *job, const char *container, const char *key);

#endif
