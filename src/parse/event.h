/* What a rule makes of a line. An event borrows from the line and its rule, and lasts until the next line. */
#ifndef RFTOP_PARSE_EVENT_H
#define RFTOP_PARSE_EVENT_H

#include "base/json.h"
#include "base/regex.h"
#include "parse/event_kinds.h"
#include "parse/unwrap.h"

#define EVENT_ENUM(name, fields) EVENT_##name,
enum event_kind { EACH_EVENT(EVENT_ENUM) EVENT_KINDS };

/* clang-format off */
#define EACH_FIELD(X) \
    X(advice) X(better) X(blocks) X(branch) X(class) X(code) X(commit) X(dit_ms) X(dma) X(done) X(fps) X(frames) \
    X(device) X(gpsimd) X(local_rank) X(node) X(nodes) X(step) X(busiest) X(software_packets) X(waste_us) \
    X(interval) X(left) \
    X(id) X(index) X(kind) X(label) X(length) X(message) X(mfu) X(ms) X(name) X(path) X(peak) X(pid) X(population) \
    X(prompt) X(prompts) X(rank) X(ranks) X(requested) X(role) X(side) X(size) X(sp) X(state) X(subject) X(tag) \
    X(tensor) X(text) X(tflops) X(title) X(total) X(total_us) X(tp) X(unit) X(vae_ms) X(value) X(vector)
/* clang-format on */

#define FIELD_ENUM(name) FIELD_##name,
enum field { EACH_FIELD(FIELD_ENUM) FIELDS };

extern const char *const event_names[], *const field_names[]; /* ended by NULL */

/* The group number of a field whose name stands for several groups. */
#define SEVERAL_GROUPS 255

struct rule {
    const char *name;   /* or NULL */
    const char *format; /* the name of its file's format */
    const char *file;
    const cJSON *source; /* as written, for its line and for `units` and `columns` */
    enum event_kind event;
    bool users_own;
    bool general;    /* see rules_match_general */
    bool continues;  /* later rules may match the same line */
    bool too_costly; /* it was switched off for running past the matcher's limit again and again */
    unsigned costly_lines;
    struct regex *regex;
    uint8_t groups[FIELDS]; /* 0 where the pattern has none */
    const char **constants; /* by field, from `set`: used where no group matched. NULL if it sets none. */
};

static inline const char *rule_constant(const struct rule *rule, enum field field)
{
    return rule->constants ? rule->constants[field] : NULL;
}

struct event {
    const struct rule *rule;
    const struct line *line;
};

/* Absent (data is NULL) if the rule gives no such field. */
struct slice event_text(const struct event *event, enum field field);
bool event_is(const struct event *event, enum field field, const char *word);
double event_number(const struct event *event, enum field field); /* or NAN */
/* A whole number from `least` to `most`, or `otherwise`. */
int event_int(const struct event *event, enum field field, int least, int most, int otherwise);
/* The index of the field's word in a NULL-terminated list, or `otherwise`. */
int event_choice(const struct event *event, enum field field, const char *const *words, int otherwise);
/* For a metric event: whether the group says what the others measure, and so is no metric itself. */
bool rule_group_is_label(const struct rule *rule, const char *group);
/* The field with that name, or -1. */
int field_find(const char *name);

#endif
