/* Writes a report's JSON object a member at a time, and its tables a row at a time, so that memory does not follow
 * their length. */
#ifndef RFTOP_REPORT_JSON_WRITER_H
#define RFTOP_REPORT_JSON_WRITER_H

#include "report/table.h"

#define REPORT_SCHEMA 1

void json_open_report(FILE *out);
void json_close_report(FILE *out);
/* Takes the value. NULL, and NAN, are written as null. */
void json_put(FILE *out, const char *name, cJSON *value);
void json_put_text(FILE *out, const char *name, const char *text);
void json_put_number(FILE *out, const char *name, double value);
void json_put_table(FILE *out, const char *name, const struct table_source *source);

/* As json_add_text and json_add_number, for what the model keeps as -1 or "" when it is unknown. */
void json_add_index(cJSON *object, const char *name, int index);
void json_add_words(cJSON *object, const char *name, const char *text);
/* Masks it first. */
void json_add_name(cJSON *object, const char *name, const char *untrusted);

#endif
