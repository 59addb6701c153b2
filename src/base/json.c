#include "base/json.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

/* cJSON spends about 80 bytes on each value, so the size of the text alone does not bound its memory. */
static bool within_limits(const char *text, size_t length, struct error *error)
{
    size_t values = 0;
    int depth = 0;
    bool quoted = false;
    if (length > JSON_MAX_BYTES)
        return error_set(error, STATUS_USAGE, "the JSON is larger than the limit of %zu MiB", JSON_MAX_BYTES >> 20);
    for (size_t at = 0; at < length; at++) {
        char byte = text[at];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted)
            at += byte == '\\';
        else if (byte == ']' || byte == '}')
            depth--;
        else if ((byte == '[' || byte == '{') && ++depth > JSON_MAX_DEPTH)
            return error_set(error, STATUS_USAGE, "the JSON is nested past the limit of %d levels", JSON_MAX_DEPTH);
        else if ((byte == ',' || byte == '[' || byte == '{') && ++values > JSON_MAX_VALUES)
            return error_set(error, STATUS_USAGE, "the JSON has more than the limit of %d values", JSON_MAX_VALUES);
    }
    return true;
}

cJSON *json_parse(const char *text, size_t length, struct error *error)
{
    const char *stop = text;
    if (!within_limits(text, length, error))
        return NULL;
    cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);
    if (!value) {
        int line = 1;
        for (const char *at = text; at < stop; at++)
            line += *at == '\n';
        error_format(error, STATUS_USAGE, "not valid JSON at line %d. Check that it is whole.", line);
    }
    return value;
}

cJSON *json_parse_python(struct slice text, struct error *error)
{
    struct buf json = {0};
    bool quoted = false;
    size_t copied = 0;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.data[at];
        const char *word = quoted ? NULL : byte == 'N' ? "NaN" : byte == 'I' ? "Infinity" : NULL;
        if (word && slice_starts(slice_after(text, at), word)) {
            buf_add(&json, text.data + copied, at - copied);
            buf_add_text(&json, "1e999");
            copied = at + strlen(word);
            at = copied - 1;
        }
        quoted ^= byte == '"';
        at += quoted && byte == '\\';
    }
    buf_add(&json, text.data + copied, text.length - copied);
    cJSON *value = json_parse(buf_text(&json), json.length, error);
    buf_free(&json);
    return value;
}

cJSON *json_load(const char *path, struct error *error)
{
    struct buf text = {0};
    cJSON *value = NULL;
    if (file_read_text(path, JSON_MAX_BYTES, &text, error)) {
        value = json_parse(buf_text(&text), text.length, error);
        if (!value)
            error_prefix(error, "%s", path);
    }
    buf_free(&text);
    return value;
}

cJSON *json_at(const cJSON *value, const char *path)
{
    while (value && *path) {
        struct slice name = {path, strcspn(path, ".")};
        value = cJSON_IsObject(value) ? value->child : NULL;
        while (value && !slice_is(name, value->string))
            value = value->next;
        path += name.length + (path[name.length] == '.');
    }
    return (cJSON *)value;
}

const char *json_text(const cJSON *value, const char *path)
{
    return cJSON_GetStringValue(json_at(value, path));
}

const char *json_text_or(const cJSON *value, const char *path, const char *otherwise)
{
    const char *text = json_text(value, path);
    return text ? text : otherwise;
}

double json_number(const cJSON *value, const char *path)
{
    const cJSON *found = json_at(value, path);
    return found && cJSON_IsNumber(found) ? found->valuedouble : NAN;
}

int json_int_or(const cJSON *value, const char *path, int otherwise)
{
    double number = json_number(value, path);
    return number >= INT_MIN && number <= INT_MAX ? (int)number : otherwise;
}

bool json_true(const cJSON *value, const char *path)
{
    return cJSON_IsTrue(json_at(value, path));
}

void json_add_text(cJSON *object, const char *name, const char *text)
{
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_add_number(cJSON *object, const char *name, double value)
{
    cJSON_AddItemToObject(object, name, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_set(cJSON *object, const char *name, cJSON *value)
{
    if (cJSON_GetObjectItemCaseSensitive(object, name))
        cJSON_ReplaceItemInObjectCaseSensitive(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}

void json_print(const cJSON *value, FILE *out)
{
    char *text = cJSON_Print(value);
    fprintf(out, "%s\n", text ? text : "null");
    cJSON_free(text);
}
