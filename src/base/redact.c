#include "base/redact.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/keywords.h"
#include "base/regex.h"
#include "base/vec.h"
#include "base/yaml.h"

/* Made on first use, and kept for the life of the process. */
static struct {
    struct keywords *keywords;
    struct regex *name;
    VEC(struct regex *) patterns;
} secrets;

/* Carrying on without a pattern would show secrets. */
static void *required(void *value, const struct error *error)
{
    if (!value) {
        fprintf(stderr, "rftop: the compiled-in secrets.yaml is broken: %s\n", error->message);
        abort();
    }
    return value;
}

static void load(void)
{
    struct error error = {0};
    const cJSON *entry, *word;
    const struct embedded_file *file = embedded_find("src/base/secrets.yaml");
    cJSON *tree = required(yaml_parse(file->path, file->text, file->length, &error), &error);
    secrets.keywords = keywords_new();
    secrets.name = required(regex_compile(json_text(tree, "name"), 0, &error), &error);
    cJSON_ArrayForEach (entry, json_at(tree, "secrets")) {
        cJSON_ArrayForEach (word, json_at(entry, "keywords"))
            keywords_add(secrets.keywords, word->valuestring, false, (unsigned)secrets.patterns.count);
        vec_push(&secrets.patterns, required(regex_compile(json_text(entry, "pattern"), 0, &error), &error));
    }
    cJSON_Delete(tree);
}

/* Leaves `out` empty when there is nothing to mask. */
static void mask(struct regex *pattern, struct slice text, struct buf *out)
{
    size_t copied = 0;
    for (enum regex_result result; (result = regex_search(pattern, text, copied)) != REGEX_NO_MATCH;) {
        /* Text that is too costly to judge is hidden. */
        struct slice secret = result == REGEX_MATCH ? regex_named(pattern, "secret") : slice_after(text, copied);
        if (!secret.length)
            break;
        size_t start = (size_t)(secret.data - text.data);
        buf_add(out, text.data + copied, start - copied);
        buf_add_text(out, REDACT_MASK);
        copied = start + secret.length;
    }
    if (copied)
        buf_add(out, text.data + copied, text.length - copied);
}

struct slice redact(struct slice text, struct buf *scratch)
{
    uint64_t present = 0;
    if (!secrets.keywords)
        load();
    keywords_scan(secrets.keywords, text, &present);
    for (; present; present &= present - 1) {
        struct buf masked = {0};
        mask(secrets.patterns.items[__builtin_ctzll(present)], text, &masked);
        if (masked.length) {
            buf_free(scratch);
            *scratch = masked;
            text = (struct slice){scratch->data, scratch->length};
        }
    }
    return text;
}

void redact_add_safe(struct buf *out, struct slice text)
{
    struct buf safe = {0}, scratch = {0};
    text_add_safe_lines(&safe, text.data, text.length); /* first, so that a colour code cannot split a secret */
    struct slice masked = redact((struct slice){buf_text(&safe), safe.length}, &scratch);
    buf_add(out, masked.data, masked.length);
    buf_free(&safe);
    buf_free(&scratch);
}

bool redact_is_secret_name(const char *name)
{
    if (!secrets.keywords)
        load();
    return regex_matches(secrets.name, slice_of(name));
}
