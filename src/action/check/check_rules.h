/* The rules of `rftop check`: check.yaml, which explains its own keys, with the config file's `check:` section laid
 * over it. */
#ifndef RFTOP_ACTION_CHECK_CHECK_RULES_H
#define RFTOP_ACTION_CHECK_CHECK_RULES_H

#include "action/manifest/script.h"
#include "base/regex.h"
#include "base/settings.h"

enum check_level { CHECK_OFF, CHECK_WARNING, CHECK_ERROR };
extern const char *const check_level_names[]; /* ended by NULL */

enum check_clause {
    CLAUSE_WHEN,
    CLAUSE_UNLESS,
    CLAUSE_UNLESS_ANYWHERE,
    CLAUSE_UNLESS_LATER,
    CLAUSE_SETTLED_BY,
    CLAUSE_ONLY_BEFORE,
    CLAUSE_KINDS
};

/* One way of breaking a rule: for each clause, a pattern or NULL for each fact. */
struct check_case {
    size_t rule;
    struct regex *patterns[CLAUSE_KINDS][FACT_KINDS];
    enum fact_kind first; /* of `when`: its match gives the line and {found} */
};

/* Its strings point into the tree. */
struct check_rule {
    const char *id, *reason, *fix;
    const char *differs_from; /* a key of `reference`, or NULL */
    enum check_level level;
    const char *group; /* of rules that share one finding; or NULL */
    bool once;
};

struct check_rules {
    cJSON *tree;
    cJSON *reference;           /* in the tree; every value is text */
    const cJSON *own_reference; /* in the settings: the part of it that the user set; or NULL */
    struct regex *banner;
    VEC(struct check_rule) rules;
    VEC(struct check_case) cases;
};

/* Follow with check_rules_free, even after a failure. */
bool check_rules_load(struct check_rules *rules, const struct settings *settings, struct error *error);
void check_rules_free(struct check_rules *rules);

#endif
