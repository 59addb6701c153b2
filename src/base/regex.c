#include "base/regex.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MATCH_LIMIT = 200000, HEAP_LIMIT_KIB = 4096, STEPS_BETWEEN_LOOKS = 128, LONG_TEXT = 2048 };
#define MOST_CPU_SECONDS 0.02

struct program {
    pcre2_code *code;
    bool jit_tried, jit;
};

struct regex {
    struct program usual;
    struct program watched; /* made from these two when a trusted pattern first meets a long text */
    char *pattern;
    uint32_t options;
    bool takes_all; /* it is "^", as in a rule for which the keyword is enough */
    pcre2_match_data *match;
    pcre2_match_context *limits;
    PCRE2_SIZE *offsets;
    const char *subject;
    unsigned groups;     /* set by the last match */
    unsigned long steps; /* of this search, if it is watched */
    double deadline;
};

/* PCRE2's own limit starts afresh at each position in the text, and does not count plain scanning, so on a long line it
 * allows minutes. The clock is the thread's own, which a busy machine does not move. */
static int watch_step(pcre2_callout_block *block, void *context)
{
    struct regex *regex = context;
    struct timespec used = {0};
    (void)block;
    if (++regex->steps % STEPS_BETWEEN_LOOKS)
        return 0;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    double seconds = (double)used.tv_sec + (double)used.tv_nsec / 1e9;
    if (regex->steps == STEPS_BETWEEN_LOOKS)
        regex->deadline = seconds + MOST_CPU_SECONDS;
    return seconds > regex->deadline ? PCRE2_ERROR_CALLOUT : 0;
}

struct regex *regex_compile(const char *pattern, unsigned flags, struct error *error)
{
    int problem;
    PCRE2_SIZE offset;
    uint32_t options = (flags & REGEX_LITERAL ? PCRE2_LITERAL : PCRE2_DUPNAMES | PCRE2_NEVER_UTF) |
                       (flags & REGEX_CASELESS ? PCRE2_CASELESS : 0) | (flags & REGEX_MULTILINE ? PCRE2_MULTILINE : 0);
    if (flags & REGEX_UNTRUSTED)
        options |= PCRE2_AUTO_CALLOUT;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR why[160];
        pcre2_get_error_message(problem, why, sizeof why);
        error_format(error, STATUS_USAGE, "bad pattern at character %zu: %s", (size_t)offset + 1, (char *)why);
        return NULL;
    }
    struct regex *regex = mem_alloc(sizeof *regex);
    regex->usual.code = code;
    regex->pattern = mem_strdup(pattern);
    regex->options = options;
    regex->takes_all = !flags && text_equal(pattern, "^");
    regex->match = pcre2_match_data_create_from_pattern(code, NULL);
    regex->offsets = pcre2_get_ovector_pointer(regex->match);
    regex->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    pcre2_set_callout(regex->limits, watch_step, regex);
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->usual.code);
    pcre2_code_free(regex->watched.code);
    free(regex->pattern);
    free(regex);
}

/* Watching is slow, and even a sound pattern may take time by the square of the text's length. */
static struct program *program_for(struct regex *regex, size_t length)
{
    int problem;
    PCRE2_SIZE offset;
    if (length < LONG_TEXT || (regex->options & PCRE2_AUTO_CALLOUT))
        return &regex->usual;
    if (!regex->watched.code)
        regex->watched.code = pcre2_compile((PCRE2_SPTR)regex->pattern, PCRE2_ZERO_TERMINATED,
                                            regex->options | PCRE2_AUTO_CALLOUT, &problem, &offset, NULL);
    return regex->watched.code ? &regex->watched : &regex->usual;
}

enum regex_result regex_search(struct regex *regex, struct slice text, size_t from)
{
    if (regex->takes_all && !from) {
        regex_restore(regex, text.data ? text : slice_of(""), &(struct regex_groups){1, {1, 1}});
        return REGEX_MATCH;
    }
    struct program *program = program_for(regex, text.length);
    if (!program->jit_tried) { /* most rules never meet their keyword, so machine code is made on first use */
        program->jit_tried = true;
        program->jit = pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE) == 0;
    }
    regex->subject = text.data ? text.data : "";
    regex->groups = 0;
    regex->steps = 0;
    if (from > text.length)
        return REGEX_NO_MATCH;
    int result = (program->jit ? pcre2_jit_match : pcre2_match)(program->code, (PCRE2_SPTR)regex->subject, text.length,
                                                                from, 0, regex->match, regex->limits);
    if (result < 0)
        return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_TOO_COSTLY;
    regex->groups = (unsigned)result;
    return REGEX_MATCH;
}

bool regex_matches(struct regex *regex, struct slice text)
{
    return regex_search(regex, text, 0) == REGEX_MATCH;
}

struct slice regex_group(const struct regex *regex, unsigned number)
{
    if (number >= regex->groups)
        return (struct slice){0};
    const PCRE2_SIZE *pair = regex->offsets + 2 * (size_t)number;
    if (pair[0] == PCRE2_UNSET || pair[1] < pair[0])
        return (struct slice){0};
    return (struct slice){regex->subject + pair[0], pair[1] - pair[0]};
}

struct slice regex_named(const struct regex *regex, const char *name)
{
    for (unsigned index = 0, count = regex_name_count(regex), number; index < count; index++)
        if (strcmp(regex_name(regex, index, &number), name) == 0 && regex_group(regex, number).data)
            return regex_group(regex, number);
    return (struct slice){0};
}

bool regex_save(const struct regex *regex, struct regex_groups *groups)
{
    size_t count = 2 * (size_t)regex->groups, reach = 0;
    if (count > COUNT_OF(groups->bounds))
        return false;
    groups->count = (uint16_t)regex->groups;
    for (size_t at = 0; at < count; at++) { /* one more than each, which makes 0 of PCRE2_UNSET */
        reach |= regex->offsets[at] + 1;
        groups->bounds[at] = (uint16_t)(regex->offsets[at] + 1);
    }
    return reach <= UINT16_MAX;
}

void regex_restore(struct regex *regex, struct slice text, const struct regex_groups *groups)
{
    regex->subject = text.data;
    regex->groups = groups->count;
    for (size_t at = 0; at < 2 * (size_t)groups->count; at++)
        regex->offsets[at] = (PCRE2_SIZE)groups->bounds[at] - 1;
}

unsigned regex_name_count(const struct regex *regex)
{
    uint32_t count = 0;
    pcre2_pattern_info(regex->usual.code, PCRE2_INFO_NAMECOUNT, &count);
    return count;
}

const char *regex_name(const struct regex *regex, unsigned index, unsigned *number)
{
    PCRE2_SPTR table;
    uint32_t entry_size;
    pcre2_pattern_info(regex->usual.code, PCRE2_INFO_NAMETABLE, &table);
    pcre2_pattern_info(regex->usual.code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    PCRE2_SPTR entry = table + (size_t)index * entry_size;
    *number = (unsigned)entry[0] << 8 | entry[1];
    return (const char *)entry + 2;
}
