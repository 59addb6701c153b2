/* The YAML 1.1 types that kubectl gives to plain scalars. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/buf.h"
#include "base/vec.h"
#include "base/yaml.h"

static bool is_one_of(const char *text, const char *words)
{
    size_t length = strlen(text);
    for (const char *word = words; *word; word += strcspn(word, " "), word += *word == ' ')
        if (strcspn(word, " ") == length && strncmp(word, text, length) == 0)
            return true;
    return false;
}

static cJSON *as_integer(const char *text)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    int base = digits[0] == '0' ? 8 : 10;
    if (digits[0] == '0' && digits[1] && strchr("xXoObB", digits[1])) {
        base = strchr("xX", digits[1]) ? 16 : strchr("oO", digits[1]) ? 8 : 2;
        digits += 2;
    }
    if (!*digits || digits[strspn(digits, "0123456789abcdefABCDEF")])
        return NULL;
    char *end = NULL, exact[24];
    errno = 0;
    uintmax_t value = strtoumax(digits, &end, base);
    if (*end || errno)
        return NULL;
    if (value < 1000000000000000U) /* cJSON prints 15 digits exactly */
        return cJSON_CreateNumber(negative && value ? -(double)value : (double)value);
    snprintf(exact, sizeof exact, "%s%ju", negative ? "-" : "", value);
    return cJSON_CreateRaw(exact);
}

static cJSON *as_float(const char *text)
{
    char *end = NULL;
    if (text[strspn(text, "0123456789+-.eE")])
        return NULL;
    double value = strtod(text, &end);
    return end != text && !*end && isfinite(value) ? cJSON_CreateNumber(value) : NULL;
}

static cJSON *as_number(const char *text)
{
    struct buf bare = {0};
    for (; *text; text++)
        if (*text != '_')
            buf_add_char(&bare, *text);
    cJSON *number = as_integer(buf_text(&bare));
    if (!number)
        number = as_float(buf_text(&bare));
    buf_free(&bare);
    return number;
}

cJSON *yaml_type_scalar(const char *text)
{
    if (*text && !strchr("0123456789+-.", *text) && (!strchr("~nNyYoOtTfF", *text) || strlen(text) > strlen("false")))
        return cJSON_CreateString(text); /* most text, decided at once */
    if (!*text || is_one_of(text, "~ null Null NULL"))
        return cJSON_CreateNull();
    if (is_one_of(text, "y Y yes Yes YES on On ON true True TRUE"))
        return cJSON_CreateTrue();
    if (is_one_of(text, "n N no No NO off Off OFF false False FALSE"))
        return cJSON_CreateFalse();
    if (is_one_of(text + (*text == '-' || *text == '+'), ".inf .Inf .INF") || is_one_of(text, ".nan .NaN .NAN"))
        return NULL;
    cJSON *number = *text == '.' ? as_float(text) : strchr("0123456789+-", *text) ? as_number(text) : NULL;
    return number ? number : cJSON_CreateString(text);
}
