/* Reporting mistakes in a YAML file by its name and line. */
#include <stdlib.h>

#include "base/text.h"
#include "base/yaml.h"

int yaml_line(const cJSON *value)
{
    return value ? value->valueint : 1;
}

bool yaml_mistake(struct error *error, const char *name, const cJSON *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    error_format(error, STATUS_USAGE, "%s:%d: %s", name, yaml_line(value), text);
    free(text);
    return false;
}

static int index_of(const char *word, const char *const *words)
{
    for (int at = 0; words[at]; at++)
        if (text_equal(word, words[at]))
            return at;
    return -1;
}

bool yaml_check_keys(const char *name, const cJSON *mapping, const char *const *keys, struct error *error)
{
    const cJSON *member;
    if (!cJSON_IsObject(mapping))
        return yaml_mistake(error, name, mapping, "expected `key: value` pairs here, such as `%s:`", keys[0]);
    cJSON_ArrayForEach (member, mapping)
        if (index_of(member->string, keys) < 0)
            return yaml_mistake(error, name, member, "unknown key \"%.80s\"; the nearest valid key is \"%s\"",
                                member->string, text_nearest(member->string, keys));
    return true;
}

int yaml_choice(const char *name, const cJSON *value, const char *const *choices, struct error *error)
{
    /* A bare `off` or `on` has been typed as a boolean. */
    const char *word = cJSON_IsBool(value) ? (cJSON_IsTrue(value) ? "on" : "off") : json_text_or(value, "", "");
    int found = index_of(word, choices);
    if (found < 0)
        yaml_mistake(error, name, value, "unknown value \"%.80s\"; the nearest valid one is \"%s\"", word,
                     text_nearest(word, choices));
    return found;
}
