/* PCRE2 patterns whose backtracking and memory are bounded.
 * Patterns match bytes, so text need not be valid UTF-8; write (?:─)+ rather than ─+ . */
#ifndef RFTOP_BASE_REGEX_H
#define RFTOP_BASE_REGEX_H

#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

enum regex_flags {
    REGEX_CASELESS = 1,
    REGEX_LITERAL = 2,
    REGEX_MULTILINE = 4,
    REGEX_UNTRUSTED = 8, /* a user's pattern: its time is watched on every text, and not only on long ones */
};
enum regex_result { REGEX_NO_MATCH, REGEX_MATCH, REGEX_TOO_COSTLY };

struct regex;

struct regex *regex_compile(const char *pattern, unsigned flags, struct error *error);
void regex_free(struct regex *regex);

enum regex_result regex_search(struct regex *regex, struct slice text, size_t from);
bool regex_matches(struct regex *regex, struct slice text);
/* A group of the last match, inside the text that was searched; 0 is the whole. Absent if it took no part. */
struct slice regex_group(const struct regex *regex, unsigned number);
struct slice regex_named(const struct regex *regex, const char *name);
/* Carries the last match over to another regex of the same pattern. Saving fails if it has too many groups, or lies
 * too far into its text. */
struct regex_groups {
    uint16_t count, bounds[2 * 10];
};
bool regex_save(const struct regex *regex, struct regex_groups *groups);
void regex_restore(struct regex *regex, struct slice text, const struct regex_groups *groups);
/* The named groups, by name. A name may be used more than once. */
unsigned regex_name_count(const struct regex *regex);
const char *regex_name(const struct regex *regex, unsigned index, unsigned *number);

#endif
