#include "analysis/objective.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/sample.h"

#define MOST_DECIMALS 9

struct units_text objective_text(const struct objective *objective)
{
    return units_number(objective->value, objective->decimals);
}

bool objective_is_of_blocks(const struct objective *objective)
{
    return text_ends(objective->name, "fps") && text_equal(objective->name, objective->unit);
}

bool objective_comparable(const struct objective *a, const struct objective *b)
{
    return *a->name && text_equal(a->name, b->name) && text_equal(a->unit, b->unit) && a->better == b->better;
}

double objective_gain_percent(const struct objective *base, const struct objective *new)
{
    double change = objective_comparable(base, new) ? percent_change(base->value, new->value) : NAN;
    return base->better == BETTER_HIGHER ? change : -change;
}

cJSON *objective_json(const struct objective *objective)
{
    if (!*objective->name)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "name", objective->name);
    json_add_text(object, "unit", objective->unit);
    json_add_text(object, "better", objective->better == BETTER_HIGHER ? "higher" : "lower");
    json_add_number(object, "value", objective->value);
    cJSON_AddBoolToObject(object, "partial", objective->partial);
    return object;
}

cJSON *objective_save(const struct objective *objective)
{
    cJSON *saved = objective_json(objective);
    char exact[32];
    if (!saved)
        return cJSON_CreateNull();
    /* cJSON prints 15 digits, which can carry a median such as 8.005 to the other side of its rounding. */
    snprintf(exact, sizeof exact, "%.17g", objective->value);
    json_add_text(saved, "exact", exact);
    json_add_number(saved, "decimals", objective->decimals);
    json_add_number(saved, "samples", (double)objective->samples);
    return saved;
}

struct objective objective_load(const cJSON *saved)
{
    int decimals = json_int_or(saved, "decimals", 2);
    struct objective objective = {
        .better = text_equal(json_text(saved, "better"), "lower") ? BETTER_LOWER : BETTER_HIGHER,
        .decimals = decimals >= 0 && decimals <= MOST_DECIMALS ? decimals : 2,
        .value = strtod(json_text_or(saved, "exact", "nan"), NULL),
        .samples = (size_t)MAX_OF(json_int_or(saved, "samples", 0), 0),
        .partial = json_true(saved, "partial"),
    };
    text_copy_safe(objective.name, sizeof objective.name, json_text(saved, "name"));
    text_copy_safe(objective.unit, sizeof objective.unit, json_text(saved, "unit"));
    return objective;
}
