/* The kubeconfig files that apply, and the merge: for each name, the earliest file's entry wins whole. */
#ifndef RFTOP_KUBE_CONFIG_FILES_H
#define RFTOP_KUBE_CONFIG_FILES_H

#include "base/buf.h"
#include "base/json.h"
#include "base/vec.h"

struct config_file {
    char *path;
    cJSON *tree;
};
typedef VEC(struct config_file) config_files;

/* Borrowed from the files. */
struct config_entry {
    const char *file;
    const cJSON *body; /* may be NULL, as for a user with no credentials */
};

/* `path` is the one that the user named, or NULL. Finding no file is not an error. Free them even after a failure. */
bool config_files_load(config_files *files, const char *path, struct error *error);
void config_files_free(config_files *files);

/* NULL if no file sets one. */
const char *config_files_current_context(const config_files *files);
/* `kind` is "context", "cluster" or "user". An error names the nearest one that exists. */
bool config_files_find(const config_files *files, const char *kind, const char *name, struct config_entry *entry,
                       struct error *error);

/* A member's text; NULL if it is absent or empty. */
const char *config_entry_text(const struct config_entry *entry, const char *key);
/* The same as a path, relative to the entry's own file. The caller frees it. */
char *config_entry_path(const struct config_entry *entry, const char *key);

#endif
