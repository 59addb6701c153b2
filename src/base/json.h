/* Conveniences over cJSON. Readers accept NULL and missing members, so lookups chain without checks.
 * A path is member names joined by dots ("status.phase"); "" is the value itself. */
#ifndef RFTOP_BASE_JSON_H
#define RFTOP_BASE_JSON_H

#include <cJSON.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"

#define JSON_MAX_BYTES ((size_t)32 << 20)
#define JSON_MAX_DEPTH 100
#define JSON_MAX_VALUES 1000000

/* Parses within the limits above. The caller owns the result (cJSON_Delete). */
cJSON *json_parse(const char *text, size_t length, struct error *error);
/* The same for a file, in any encoding that file_read_text accepts. Errors name the file. */
cJSON *json_load(const char *path, struct error *error);
/* Python writes NaN and Infinity bare, which is not JSON. Here a number too large to hold stands in for them. */
cJSON *json_parse_python(struct slice text, struct error *error);

cJSON *json_at(const cJSON *value, const char *path);
const char *json_text(const cJSON *value, const char *path); /* NULL unless a string */
const char *json_text_or(const cJSON *value, const char *path, const char *otherwise);
double json_number(const cJSON *value, const char *path); /* NAN unless a number */
int json_int_or(const cJSON *value, const char *path, int otherwise);
bool json_true(const cJSON *value, const char *path);

/* Unknown (NULL, NAN) is added as null. */
void json_add_text(cJSON *object, const char *name, const char *text);
void json_add_number(cJSON *object, const char *name, double value);
/* Appends an empty object to an array and returns it. */
cJSON *json_append_object(cJSON *array);
/* Adds or replaces a member, taking `value`. */
void json_set(cJSON *object, const char *name, cJSON *value);
/* Writes indented JSON and a newline. */
void json_print(const cJSON *value, FILE *out);

#endif
