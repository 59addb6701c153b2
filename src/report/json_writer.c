#include "report/json_writer.h"

#include <math.h>

#include "report/words.h"

/* Takes the value. */
static void put_value(FILE *out, cJSON *value, bool one_line)
{
    char *text = one_line ? cJSON_PrintUnformatted(value) : cJSON_Print(value);
    for (const char *line = text, *end; line; line = end ? end + 1 : NULL) {
        end = strchr(line, '\n');
        fwrite(line, 1, end ? (size_t)(end - line) : strlen(line), out);
        fputs(end ? "\n\t" : "", out);
    }
    cJSON_free(text);
    cJSON_Delete(value);
}

void json_open_report(FILE *out)
{
    fprintf(out, "{\n\t\"schema\":\t%d", REPORT_SCHEMA);
}

void json_close_report(FILE *out)
{
    fputs("\n}", out);
}

void json_put(FILE *out, const char *name, cJSON *value)
{
    fprintf(out, ",\n\t\"%s\":\t", name);
    put_value(out, value ? value : cJSON_CreateNull(), false);
}

void json_put_text(FILE *out, const char *name, const char *text)
{
    json_put(out, name, text ? cJSON_CreateString(text) : NULL);
}

void json_put_number(FILE *out, const char *name, double value)
{
    json_put(out, name, isfinite(value) ? cJSON_CreateNumber(value) : NULL);
}

void json_put_table(FILE *out, const char *name, const struct table_source *source)
{
    fprintf(out, ",\n\t\"%s\":\t[", name);
    for (size_t row = 0; row < source->rows; row++) {
        fputs(row ? ",\n\t\t" : "\n\t\t", out);
        put_value(out, table_json_row(source, row), true);
    }
    fputs(source->rows ? "\n\t]" : "]", out);
}

void json_add_index(cJSON *object, const char *name, int index)
{
    json_add_number(object, name, index >= 0 ? (double)index : NAN);
}

void json_add_words(cJSON *object, const char *name, const char *text)
{
    json_add_text(object, name, text && *text ? text : NULL);
}

void json_add_name(cJSON *object, const char *name, const char *untrusted)
{
    json_add_text(object, name, untrusted ? words_name(untrusted, SIZE_MAX).text : NULL);
}
