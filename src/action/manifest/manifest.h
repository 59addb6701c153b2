/* A Job's manifest, from a file or from the cluster, in the form in which it can be created. The Job may hold secrets:
 * show it only through the last three functions here. */
#ifndef RFTOP_ACTION_MANIFEST_MANIFEST_H
#define RFTOP_ACTION_MANIFEST_MANIFEST_H

#include "base/json.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/vec.h"

/* It owns its fields. A zeroed one may be freed. */
struct manifest {
    char *origin; /* the file's name, or "job/NAME" or "run/ID" */
    cJSON *job;
    strings others;    /* the file's other documents, as "ConfigMap/name (line 40)" */
    struct buf text;   /* of the file, if the Job's values know their lines in it */
    bool kueue_placed; /* its node selector and tolerations may be partly Kueue's; see kueue.h */
};

#define MANIFEST_HOSTNAME "kubernetes.io/hostname"
extern const char *const manifest_container_lists[]; /* paths in a Job, in the order of running; ended by NULL */

/* The file must hold exactly one Job. "-" is standard input. */
bool manifest_load(struct manifest *manifest, const char *path, struct error *error);
bool manifest_parse(struct manifest *manifest, const char *name, struct slice text, struct error *error);
/* From an object that the server gave, which is copied. */
bool manifest_adopt(struct manifest *manifest, const char *origin, const cJSON *job, struct error *error);
void manifest_free(struct manifest *manifest);

/* Removes what the server added to a Job, and would refuse or misread in a new one. */
void manifest_strip(cJSON *job);
/* The file's line for a line (from 0) of one of the Job's values; 0 if the value is not from a file. */
int manifest_line(const struct manifest *manifest, const cJSON *value, int line);

/* The same for a value, which may be a number or NULL. */
double manifest_amount(const cJSON *value);
/* A container's request, or else its limit, which Kubernetes then takes for the request; or NULL. */
const cJSON *manifest_request(const cJSON *container, const char *resource);
/* The text that names the template, or the claim, of the pod's resource claim of this name; or NULL. */
cJSON *manifest_claim(const cJSON *job, const char *name);

/* Whether Kubernetes and a shell both take it as a variable's name. */
bool manifest_is_env_name(const char *name);
/* The entry that takes effect, or NULL. */
const cJSON *manifest_find_env(const cJSON *container, const char *name);
/* Sets the variable in one of the Job's containers, and in every other that has it: an init container may be the one
 * that clones BRANCH. A NULL value removes it. */
void manifest_set_env(cJSON *job, const cJSON *chosen, const char *name, const char *value);

/* Appends an env entry's value, or where it comes from, with a secret masked. */
void manifest_add_env_value(struct buf *out, const cJSON *entry);
/* Appends any text, such as a server's complaint, safe for a terminal and with the Job's own secrets masked too. */
void manifest_add_safe(struct buf *out, const cJSON *job, const char *text);
/* Appends a line for each difference between two Jobs, names aside. Unless `defaulted`, the server has not filled
 * `after` in as it has `before`, so a field that only `before` has is no difference. */
void manifest_diff(const cJSON *before, const cJSON *after, bool defaulted, strings *changes);

#endif
