#include "tui/dialogs/launch_variables.h"

#include "action/manifest/branch.h"
#include "action/manifest/variables.h"
#include "base/redact.h"

const char *launch_variable_label(const struct launch_variable *variable)
{
    const char *key = variable->key ? variable->key : "name";
    return key + (text_starts(key, VARIANT_ENV) ? strlen(VARIANT_ENV) : 0);
}

/* Takes the key. */
static void add(launch_variables *variables, const struct launch *launch, char *key, const char *value,
                enum launch_interest interest)
{
    struct launch_variable variable = {.key = key, .place = variables->count};
    const char *label = launch_variable_label(&variable);
    const cJSON *entry = text_starts(key ? key : "", VARIANT_ENV) ? manifest_find_env(launch->container, label) : NULL;
    struct buf shown = {0};
    if (entry)
        manifest_add_env_value(&shown, entry);
    else
        manifest_add_safe(&shown, launch->manifest.job, value);
    variable.shown = buf_take(&shown);
    variable.hidden = redact_is_secret_name(label) || !text_equal(variable.shown, value);
    variable.usual = variable.interest = variable.hidden ? INTEREST_OTHER : interest;
    field_set(&variable.field, variable.hidden ? "" : value);
    vec_push(variables, variable);
}

static void add_keys(launch_variables *variables, const struct launch *launch)
{
    add(variables, launch, NULL, json_text_or(launch->manifest.job, "metadata.name", ""), INTEREST_KEY);
    for (const char *const *key = variant_keys; *key; key++) {
        char *value = variant_value(launch->manifest.job, json_text(launch->container, "name"), *key);
        add(variables, launch, mem_strdup(*key), value ? value : "",
            text_equal(*key, "branch") ? INTEREST_BRANCH : INTEREST_KEY);
        free(value);
    }
}

static enum launch_interest interest_of(const char *name, const char *value, const struct script_variable *use)
{
    if (!use || !use->read || text_equal(name, BRANCH_VARIABLE)) /* `branch` stands for it */
        return INTEREST_OTHER;
    return use->fallback && !text_equal(use->fallback, value) ? INTEREST_CHANGED : INTEREST_READ;
}

launch_variables launch_variables_of(const struct launch *launch)
{
    launch_variables variables = {0};
    script_variables uses = variables_of(launch->container);
    const cJSON *entry;
    add_keys(&variables, launch);
    cJSON_ArrayForEach (entry, json_at(launch->container, "env")) {
        const char *name = json_text_or(entry, "name", ""), *value = json_text_or(entry, "value", "");
        if (manifest_is_env_name(name) && !json_at(entry, "valueFrom") &&
            entry == manifest_find_env(launch->container, name))
            add(&variables, launch, mem_printf(VARIANT_ENV "%s", name), value,
                interest_of(name, value, variables_find(&uses, name)));
    }
    vec_each (use, &uses)
        if (use->fallback && *use->fallback && !redact_is_secret_name(use->name) &&
            !manifest_find_env(launch->container, use->name))
            add(&variables, launch, mem_printf(VARIANT_ENV "%s", use->name), use->fallback,
                interest_of(use->name, use->fallback, use));
    variables_free(&uses);
    launch_variables_sort(&variables, launch);
    return variables;
}

static bool is_edited(const struct launch_variable *variable)
{
    return !text_equal(buf_text(&variable->field.text), variable->hidden ? "" : variable->shown);
}

static bool differs_from_old(const struct launch_variable *variable, const struct launch *launch)
{
    const char *container = json_text(launch->container, "name");
    if (!variable->key || !launch_old_job(launch) || text_equal(variable->key, VARIANT_ENV BRANCH_VARIABLE))
        return false;
    char *old = variant_value(launch_old_job(launch), container, variable->key);
    char *new = variant_value(launch->manifest.job, container, variable->key);
    bool differs = !text_equal(old, new);
    free(old);
    free(new);
    return differs;
}

static int by_interest(const void *left, const void *right)
{
    const struct launch_variable *a = left, *b = right;
    return a->interest != b->interest ? (int)a->interest - (int)b->interest : (int)a->place - (int)b->place;
}

void launch_variables_sort(launch_variables *variables, const struct launch *launch)
{
    vec_each (variable, variables)
        variable->interest =
            variable->usual > INTEREST_CHANGED && (is_edited(variable) || differs_from_old(variable, launch))
                ? INTEREST_CHANGED
                : variable->usual;
    vec_sort(variables, by_interest);
}

void launch_variables_read(const launch_variables *variables, struct variant *variant)
{
    vec_each (variable, variables) {
        const char *typed = buf_text(&variable->field.text);
        if (is_edited(variable) && variable->key)
            vec_push(&variant->settings, mem_printf("%s=%s", variable->key, typed));
        else if (is_edited(variable))
            mem_replace(&variant->name, typed);
    }
}

void launch_variables_free(launch_variables *variables)
{
    vec_each (variable, variables) {
        free(variable->key);
        free(variable->shown);
        field_free(&variable->field);
    }
    vec_free(variables);
}
