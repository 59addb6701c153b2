#include "parse/event.h"

#include <string.h>

#define EVENT_NAME(name, fields) #name,
#define FIELD_NAME(name) #name,
const char *const event_names[] = {EACH_EVENT(EVENT_NAME) NULL};
const char *const field_names[] = {EACH_FIELD(FIELD_NAME) NULL};

struct slice event_text(const struct event *event, enum field field)
{
    const struct rule *rule = event->rule;
    struct slice text = {0};
    if (rule->groups[field] == SEVERAL_GROUPS)
        text = regex_named(rule->regex, field_names[field]);
    else if (rule->groups[field])
        text = regex_group(rule->regex, rule->groups[field]);
    return text.data || !rule_constant(rule, field) ? text : slice_of(rule->constants[field]);
}

bool event_is(const struct event *event, enum field field, const char *word)
{
    struct slice text = event_text(event, field);
    return text.data && slice_is(text, word);
}

double event_number(const struct event *event, enum field field)
{
    return slice_number(event_text(event, field));
}

int event_int(const struct event *event, enum field field, int least, int most, int otherwise)
{
    double number = event_number(event, field);
    return number >= least && number <= most ? (int)number : otherwise;
}

int event_choice(const struct event *event, enum field field, const char *const *words, int otherwise)
{
    struct slice text = event_text(event, field);
    for (int at = 0; text.data && words[at]; at++)
        if (slice_is(text, words[at]))
            return at;
    return otherwise;
}

int field_find(const char *name)
{
    for (int field = 0; field < FIELDS; field++)
        if (strcmp(name, field_names[field]) == 0)
            return field;
    return -1;
}

bool rule_group_is_label(const struct rule *rule, const char *group)
{
    bool names_source = text_equal(group, "rank") || text_equal(group, "device");
    return text_equal(group, "unit") || (names_source && regex_name_count(rule->regex) > 1);
}
