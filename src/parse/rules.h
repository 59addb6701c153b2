/* The rules of every format, compiled in and the user's, and matching a line against them.
 * The first rule that matches wins; a user's rules come before the compiled-in ones. */
#ifndef RFTOP_PARSE_RULES_H
#define RFTOP_PARSE_RULES_H

#include "base/keywords.h"
#include "base/vec.h"
#include "parse/event.h"

#define RULES_MAX 1024
#define RULE_MAX_KEYWORDS 14

struct rules {
    VEC(struct rule) all;
    VEC(cJSON *) files;
    strings paths;
    struct keywords *keywords, *general_keywords;
    uint64_t always[RULES_MAX / 64];  /* rules with no keyword */
    uint64_t telling[RULES_MAX / 64]; /* rules whose keyword may lead to more than chatter */
    bool any_always;
    struct buf masked;
    const struct rule *switched_off; /* the newest rule to become too costly, until the caller clears this */
};

/* `user_files` are paths, weakest first; NULL for none. A mistake is reported with its file and line. */
struct rules *rules_load(const strings *user_files, struct error *error);
void rules_free(struct rules *rules);
/* Makes the rule's regex and finds its fields. A compiled-in rule waits for this until it is first tried. */
bool rule_compile(struct rule *rule, struct error *error);

typedef void event_handler(void *context, const struct event *event);
/* Calls the handler for the rule that matches, and returns whether one did. No event carries a secret: a line that
 * may match is masked first. `finds` is as for keywords_scan. A line that could only be chatter is tried only
 * `with_chatter`. */
bool rules_match(struct rules *rules, struct line *line, struct keyword_finds *finds, bool with_chatter,
                 event_handler *handler, void *context);

/* For a scanner. Takes the rules whose keywords a line has, adds those that are tried with any, and returns whether one
 * of them could make more of the line than chatter. */
bool rules_weigh(const struct rules *rules, uint64_t *candidates);
/* What rules_match would find in a line without `with_chatter`, if that is known. */
struct rule_match {
    bool found;
    uint16_t rule;
    struct regex_groups groups;
};
/* Stands in for rules_match, given a match that was found. */
bool rules_replay(struct rules *rules, const struct line *line, const struct rule_match *match, event_handler *handler,
                  void *context);

/* Like rules_match, for the `general` rules, which guess at any program's lines. They are for a line that no other rule
 * has taken, in a log that no known benchmark has written, so that they can neither change its figures nor slow it. */
bool rules_match_general(struct rules *rules, struct line *line, event_handler *handler, void *context);

/* What the formats say of a run directory's file with this name ({kind, side}), or NULL. */
const cJSON *rules_file(const struct rules *rules, const char *name);
/* The names of such files, in the order in which they are read. */
void rules_file_names(const struct rules *rules, strings *names);

#endif
