/* YAML to cJSON, typed as kubectl types it, with anchors, merge keys and several documents. Every value remembers
 * its line, so that whoever reads the tree can say where a mistake is. The caller owns results (cJSON_Delete). */
#ifndef RFTOP_BASE_YAML_H
#define RFTOP_BASE_YAML_H

#include "base/json.h"

#define YAML_MAX_BYTES ((size_t)8 << 20)
#define YAML_MAX_DEPTH 64
#define YAML_MAX_VALUES 200000               /* with aliases expanded */
#define YAML_MAX_EXPANDED ((size_t)32 << 20) /* bytes of text, with aliases expanded */

bool yaml_is_file_name(const char *path);

/* Returns an array of the documents in UTF-8 text that are not empty. `name` is the file's, for errors.
 * Integers that a double cannot hold are cJSON_Raw. */
cJSON *yaml_parse_all(const char *name, const char *text, size_t length, struct error *error);
cJSON *yaml_load_all(const char *path, struct error *error);
/* The only document, which must be a mapping; an empty file gives an empty one. These are for rftop's own files, so a
 * repeated key is a mistake, where above, as in kubectl, the last one wins. */
cJSON *yaml_parse(const char *name, const char *text, size_t length, struct error *error);
cJSON *yaml_load(const char *path, struct error *error);

/* The 1-based line of a value: its key's in a mapping, but for a `|` or `>` scalar the line on which its text starts.
 * Meaningless for a tree that did not come from here. */
int yaml_line(const cJSON *value);
/* Sets "NAME:LINE: message" with status 2, and returns false. */
bool yaml_mistake(struct error *error, const char *name, const cJSON *value, const char *format, ...) PRINTF_LIKE(4, 5);
/* Requires a mapping whose keys are all in the NULL-terminated list; an error names the nearest valid key. */
bool yaml_check_keys(const char *name, const cJSON *mapping, const char *const *keys, struct error *error);
/* The index of a string value in a NULL-terminated list, or -1 with an error that names the nearest choice. */
int yaml_choice(const char *name, const cJSON *value, const char *const *choices, struct error *error);

/* Types one plain scalar. Gives NULL for .inf and .nan, which JSON cannot hold. */
cJSON *yaml_type_scalar(const char *text);

#endif
