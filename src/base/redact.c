#include "base/redact.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/keywords.h"
#include "base/regex.h"
#include "base/vec.h"
#include "base/yaml.h"

struct block {
    struct regex *start, *end, *pattern; /* `end` may be NULL */
    int lines;
};

/* Made on first use, and kept for the life of the process. A pattern is compiled when a line first needs it. */
static struct {
    cJSON *tree;
    struct keywords *keywords; /* numbered by their place in `secrets`, and then in `blocks` */
    struct regex *name;
    VEC(struct regex *) patterns;
    VEC(struct block) blocks;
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

static void add_expanded(struct buf *out, const char *pattern)
{
    for (const char *open; (open = strstr(pattern, "{{")); pattern = strstr(open, "}}") + 2) {
        char *name = mem_strndup(open + 2, strcspn(open + 2, "}"));
        buf_printf(out, "%.*s(?x:", (int)(open - pattern), pattern);
        add_expanded(out, json_text(json_at(secrets.tree, "parts"), name));
        buf_add_char(out, ')');
        free(name);
    }
    buf_add_text(out, pattern);
}

static struct regex *compile(const char *pattern)
{
    struct error error = {0};
    struct buf whole = {0};
    add_expanded(&whole, pattern);
    struct regex *regex = required(regex_compile(buf_text(&whole), 0, &error), &error);
    buf_free(&whole);
    return regex;
}

static void add_keywords(const cJSON *entry)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, json_at(entry, "keywords"))
        keywords_add(secrets.keywords, word->valuestring, false,
                     (unsigned)(secrets.patterns.count + secrets.blocks.count));
}

static void load(void)
{
    struct error error = {0};
    const cJSON *entry;
    const struct embedded_file *file = embedded_find("src/base/secrets.yaml");
    secrets.tree = required(yaml_parse(file->path, file->text, file->length, &error), &error);
    secrets.keywords = keywords_new();
    cJSON_ArrayForEach (entry, json_at(secrets.tree, "secrets")) {
        add_keywords(entry);
        vec_push(&secrets.patterns, NULL);
    }
    cJSON_ArrayForEach (entry, json_at(secrets.tree, "blocks")) {
        add_keywords(entry);
        vec_push(&secrets.blocks, (struct block){0});
    }
}

static struct regex *pattern_at(int at)
{
    if (!secrets.patterns.items[at])
        secrets.patterns.items[at] =
            compile(json_text(cJSON_GetArrayItem(json_at(secrets.tree, "secrets"), at), "pattern"));
    return secrets.patterns.items[at];
}

static const struct block *block_at(int at)
{
    struct block *block = &secrets.blocks.items[at];
    if (block->start)
        return block;
    const cJSON *entry = cJSON_GetArrayItem(json_at(secrets.tree, "blocks"), at);
    *block = (struct block){.start = compile(json_text(entry, "start")),
                            .end = json_text(entry, "end") ? compile(json_text(entry, "end")) : NULL,
                            .pattern = compile(json_text(entry, "pattern")),
                            .lines = json_int_or(entry, "lines", 0)};
    return block;
}

/* A bit for each pattern, and then for each block, whose keyword the text holds. */
static uint64_t candidates(struct slice text)
{
    uint64_t present = 0;
    if (!secrets.tree)
        load();
    keywords_scan(secrets.keywords, text, NULL, &present);
    return present;
}

/* Returns `text` itself when there is nothing to mask. The text may lie in `scratch`. */
static struct slice mask(struct regex *pattern, struct slice text, struct buf *scratch)
{
    struct buf out = {0};
    size_t copied = 0;
    for (enum regex_result result; (result = regex_search(pattern, text, copied)) != REGEX_NO_MATCH;) {
        /* Text that is too costly to judge is hidden. */
        struct slice secret = result == REGEX_MATCH ? regex_named(pattern, "secret") : slice_after(text, copied);
        if (!secret.length)
            break;
        size_t start = (size_t)(secret.data - text.data);
        buf_add(&out, text.data + copied, start - copied);
        buf_add_text(&out, REDACT_MASK);
        copied = start + secret.length;
    }
    if (!copied)
        return text;
    buf_add(&out, text.data + copied, text.length - copied);
    buf_free(scratch);
    *scratch = out;
    return (struct slice){out.data, out.length};
}

static struct slice mask_patterns(uint64_t present, struct slice text, struct buf *scratch)
{
    for (; present && (size_t)__builtin_ctzll(present) < secrets.patterns.count; present &= present - 1)
        text = mask(pattern_at(__builtin_ctzll(present)), text, scratch);
    return text;
}

static void advance(struct redact_state *state, uint64_t present, struct slice line)
{
    if (state->lines_left) {
        struct regex *end = block_at(state->block)->end;
        state->lines_left = end && regex_matches(end, line) ? 0 : state->lines_left - 1;
    }
    for (present >>= secrets.patterns.count; present && !state->lines_left; present &= present - 1) {
        const struct block *block = block_at(__builtin_ctzll(present));
        if (regex_matches(block->start, line))
            *state = (struct redact_state){__builtin_ctzll(present), block->lines};
    }
}

static struct slice mask_line(struct redact_state *state, struct slice line, struct buf *scratch)
{
    uint64_t present = candidates(line);
    struct redact_state before = *state;
    advance(state, present, line);
    if (before.lines_left)
        line = mask(block_at(before.block)->pattern, line, scratch);
    return mask_patterns(present, line, scratch);
}

static struct slice mask_lines(struct slice text, struct buf *scratch)
{
    struct redact_state state = {0};
    struct buf out = {0}, one = {0};
    bool found = false;
    for (struct slice rest = text; rest.length;) {
        const char *end = memchr(rest.data, '\n', rest.length);
        struct slice line = {rest.data, end ? (size_t)(end - rest.data) : rest.length};
        struct slice masked = mask_line(&state, line, &one);
        found |= masked.data != line.data;
        buf_add(&out, masked.data, masked.length);
        buf_add_text(&out, end ? "\n" : "");
        rest = slice_after(rest, line.length + 1);
    }
    buf_free(&one);
    buf_free(found ? scratch : &out);
    if (found)
        *scratch = out;
    return found ? (struct slice){out.data, out.length} : text;
}

struct slice redact(struct slice text, struct buf *scratch)
{
    uint64_t present = candidates(text);
    return present && memchr(text.data, '\n', text.length) ? mask_lines(text, scratch)
                                                           : mask_patterns(present, text, scratch);
}

bool redact_may_mask(struct slice text)
{
    return candidates(text) != 0;
}

struct slice redact_line(struct redact_state *state, struct slice line, struct buf *scratch)
{
    if (!line.length || !memchr(line.data, '\033', line.length))
        return mask_line(state, line, scratch);
    struct buf plain = {0};
    struct redact_state before = *state;
    text_add_safe(&plain, line.data, line.length);
    struct slice bare = {buf_text(&plain), plain.length}, masked = mask_line(state, bare, scratch);
    bool found = masked.data != bare.data;
    buf_free(&plain);
    return found ? masked : mask_line(&before, line, scratch);
}

void redact_skip_line(struct redact_state *state, struct slice line)
{
    advance(state, candidates(line), line);
}

void redact_add_safe(struct buf *out, struct slice text)
{
    struct buf before = {0}, safe = {0}, scratch = {0};
    /* Making it safe turns a tab, which may be all that parts a name from its value, into a space. */
    if (text.length && memchr(text.data, '\t', text.length) && !memchr(text.data, '\033', text.length))
        text = redact(text, &before);
    text_add_safe_lines(&safe, text.data, text.length); /* first, so that a colour code cannot split a secret */
    struct slice masked = redact((struct slice){buf_text(&safe), safe.length}, &scratch);
    buf_add(out, masked.data, masked.length);
    buf_free(&before);
    buf_free(&safe);
    buf_free(&scratch);
}

bool redact_is_secret_name(const char *name)
{
    if (!secrets.tree)
        load();
    if (!secrets.name)
        secrets.name = compile("(?i){{name}}$");
    return regex_matches(secrets.name, slice_of(name));
}
