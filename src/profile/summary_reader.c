#include "profile/summary_reader.h"

#include <math.h>

#include "base/encoding.h"
#include "base/json.h"

#define LARGEST_EXACT 9007199254740992.0
#define LONGEST_SECONDS 1e9
enum { NAME_DIGITS = 40, MOST_LINES_BEFORE = 8 };

static struct buf decode(struct slice bytes)
{
    struct decoder decoder = {0};
    struct buf text = {0};
    if (bytes.length)
        decoder_feed(&decoder, bytes.data, bytes.length, &text);
    decoder_finish(&decoder, &text);
    return text;
}

static struct slice next_line(struct slice *rest)
{
    const char *end = rest->length ? memchr(rest->data, '\n', rest->length) : NULL;
    struct slice line = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = slice_after(*rest, line.length + 1);
    return line;
}

/* "n_" and 40 hexadecimal digits: the profiler's name for a graph. */
static bool is_heading(struct slice line)
{
    line = slice_trim(line);
    return slice_starts(line, "n_") && line.length == strlen("n_") + NAME_DIGITS;
}

/* summary-text, as the tree that summary-json would be. */
static cJSON *parse_text(struct slice rest)
{
    cJSON *root = cJSON_CreateObject(), *summary = root;
    while (rest.length) {
        struct slice line = next_line(&rest), value = line, word = slice_next_word(&value);
        char *key = mem_strndup(word.length ? word.data : "", word.length);
        value = slice_trim(value);
        if (is_heading(line)) {
            summary = cJSON_AddObjectToObject(root, key);
        } else if (value.length && word.data != line.data) {
            char *text = mem_strndup(value.data, value.length);
            bool numeric = !text_ends(key, "_version") && !isnan(slice_number(value));
            cJSON_AddItemToObject(summary, key,
                                  numeric ? cJSON_CreateNumber(slice_number(value)) : cJSON_CreateString(text));
            free(text);
        }
        free(key);
    }
    return root;
}

static cJSON *parse(const struct buf *text)
{
    struct error unused;
    cJSON *root = json_parse(buf_text(text), text->length, &unused);
    /* The file is the tool's standard output, where its own messages may come first. */
    const char *later = root ? NULL : strstr(buf_text(text), "\n{");
    if (later)
        root = json_parse(later, strlen(later), &unused);
    return root ? root : parse_text((struct slice){text->data, text->length});
}

static double seconds_of(const cJSON *summary)
{
    double seconds = json_number(summary, "total_time");
    return seconds > 0 && seconds < LONGEST_SECONDS ? seconds : 0;
}

static const cJSON *slowest_summary(const cJSON *root)
{
    const cJSON *slowest = root, *summary;
    const cJSON *list = cJSON_IsArray(json_at(root, "summary")) ? json_at(root, "summary") : root;
    cJSON_ArrayForEach (summary, list)
        if (seconds_of(summary) > seconds_of(slowest))
            slowest = summary;
    return seconds_of(slowest) > 0 ? slowest : NULL;
}

static int compare_values(const void *left, const void *right)
{
    return strcmp(((const struct summary_value *)left)->key, ((const struct summary_value *)right)->key);
}

static void add_value(struct neff_profile *profile, struct neff_summary *summary, const cJSON *value)
{
    struct summary_value fact = {neff_profile_text(profile, slice_of(value->string)),
                                 neff_profile_text(profile, slice_of(json_text(value, ""))), json_number(value, "")};
    /* An identifier such as ultraserver_id has lost digits in a double, and would be shown wrong. */
    if (!fact.key || (!fact.text && !isfinite(fact.number)) ||
        (text_ends(fact.key, "_id") && fact.number > LARGEST_EXACT))
        return;
    vec_each (earlier, &summary->values)
        if (earlier->key == fact.key)
            return;
    vec_push(&summary->values, fact);
}

struct neff_summary *summary_read(struct neff_profile *profile, const char *id, struct slice bytes)
{
    if (bytes.length > SUMMARY_MAX_BYTES)
        return NULL;
    struct buf text = decode(bytes);
    cJSON *root = parse(&text);
    const cJSON *slowest = slowest_summary(root), *value;
    struct neff_summary *summary = NULL;
    if (slowest) {
        summary = mem_alloc(sizeof *summary);
        id = id ? id : slowest->string ? slowest->string : "summary";
        *summary = (struct neff_summary){neff_profile_text(profile, slice_of(id)), NAN, NAN};
        add_value(profile, summary, json_at(slowest, "total_time"));
        cJSON_ArrayForEach (value, slowest)
            if (summary->values.count < SUMMARY_MAX_VALUES)
                add_value(profile, summary, value);
        vec_sort(&summary->values, compare_values);
    }
    cJSON_Delete(root);
    buf_free(&text);
    return summary;
}

bool summary_sniff(struct slice head)
{
    struct buf text = decode(head);
    struct slice rest = {buf_text(&text), text.length}, line = {0};
    bool found = false;
    for (int lines = 0; lines < MOST_LINES_BEFORE && rest.length; lines++) {
        line = slice_trim(next_line(&rest));
        bool is_tools_message =
            slice_starts(line, "INFO[") || slice_starts(line, "WARN[") || slice_starts(line, "time=");
        if (line.length && !is_tools_message)
            break;
    }
    if (is_heading(line))
        found = true;
    else if (slice_starts(line, "{"))
        found = strstr(line.data, "\"total_time\"") && strstr(line.data, "_active_time");
    buf_free(&text);
    return found;
}
