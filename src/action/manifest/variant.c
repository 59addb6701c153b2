#include "action/manifest/variant.h"

#include "action/manifest/branch.h"
#include "action/manifest/manifest.h"
#include "action/manifest/script_tree.h"
#include "action/manifest/variables.h"
#include "kube/pod.h"

#define LOWER_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define LONGEST_JOB_NAME 63 /* it becomes a label's value */
#define LONGEST_NAME 253

/* What one setting is applied to. */
struct target {
    cJSON *job, *pod, *container; /* `pod` is the template's spec */
    const char *key;
    strings *notes;
};

static bool is_object_name(const char *name, size_t longest)
{
    size_t length = strlen(name);
    return length && length <= longest && !name[strspn(name, LOWER_AND_DIGITS "-.")] && !strchr("-.", *name) &&
           !strchr("-.", name[length - 1]);
}

static bool is_claim(const char *value)
{
    return is_object_name(value, LONGEST_NAME);
}

static bool is_quantity(const char *value)
{
    return quantity_parse(value) > 0;
}

static bool is_image(const char *value)
{
    return *value && !strpbrk(value, " \t\r\n");
}

static bool is_node(const char *value)
{
    return strchr(value, '=') ? *value != '=' && is_image(value) : is_object_name(value, LONGEST_NAME);
}

/* The member, which is first made an empty object, or list, if it is not one. */
static cJSON *make_member(cJSON *object, const char *name, bool list)
{
    if (!(list ? cJSON_IsArray : cJSON_IsObject)(json_at(object, name)))
        json_set(object, name, list ? cJSON_CreateArray() : cJSON_CreateObject());
    return json_at(object, name);
}

static bool set_branch(const struct target *target, const char *value, struct error *error)
{
    return branch_set(target->job, json_text(target->container, "name"), value, target->notes, error);
}

static char *get_branch(const struct target *target)
{
    return branch_of(target->job, target->container);
}

static cJSON *claim_of(const struct target *target)
{
    const cJSON *claims = json_at(target->container, "resources.claims");
    claims = cJSON_GetArraySize(claims) ? claims : json_at(target->pod, "resourceClaims");
    return cJSON_GetArraySize(claims) == 1 ? manifest_claim(target->job, json_text(claims->child, "name")) : NULL;
}

static bool set_claim(const struct target *target, const char *value, struct error *error)
{
    cJSON *claim = claim_of(target);
    if (claim) {
        cJSON_SetValuestring(claim, value);
        return true;
    }
    if (cJSON_GetArraySize(json_at(target->pod, "resourceClaims")))
        return error_set(error, STATUS_USAGE,
                         "the container has not exactly one resource claim, so which to change is not clear. Edit "
                         "resourceClaims in the manifest.");
    claim = json_append_object(make_member(target->pod, "resourceClaims", true));
    json_add_text(claim, "name", "devices");
    json_add_text(claim, "resourceClaimTemplateName", value);
    json_add_text(json_append_object(make_member(make_member(target->container, "resources", false), "claims", true)),
                  "name", "devices");
    return true;
}

static char *get_claim(const struct target *target)
{
    return mem_strdup(json_text(claim_of(target), ""));
}

/* Whichever of the request and the limit it has, or both if it has neither. */
static bool set_resource(const struct target *target, const char *value, struct error *error)
{
    cJSON *resources = make_member(target->container, "resources", false);
    bool request = json_at(json_at(resources, "requests"), target->key);
    bool limit = json_at(json_at(resources, "limits"), target->key);
    (void)error;
    if (request || !limit)
        json_set(make_member(resources, "requests", false), target->key, cJSON_CreateString(value));
    if (limit || !request)
        json_set(make_member(resources, "limits", false), target->key, cJSON_CreateString(value));
    return true;
}

static char *get_resource(const struct target *target)
{
    const cJSON *amount = manifest_request(target->container, target->key);
    return cJSON_IsNumber(amount) ? cJSON_PrintUnformatted(amount) : mem_strdup(json_text(amount, ""));
}

static bool set_image(const struct target *target, const char *value, struct error *error)
{
    (void)error;
    json_set(target->container, "image", cJSON_CreateString(value));
    return true;
}

static char *get_image(const struct target *target)
{
    return mem_strdup(json_text(target->container, "image"));
}

/* A selector and not nodeName, which would bypass the scheduler, and with it the allocation of resource claims. */
static bool set_node(const struct target *target, const char *value, struct error *error)
{
    const char *equals = strchr(value, '=');
    char *label = equals ? mem_strndup(value, (size_t)(equals - value)) : mem_strdup(MANIFEST_HOSTNAME);
    cJSON *selector = make_member(target->pod, "nodeSelector", false);
    (void)error;
    cJSON_DeleteItemFromObjectCaseSensitive(target->pod, "nodeName");
    cJSON_DeleteItemFromObjectCaseSensitive(selector, MANIFEST_HOSTNAME);
    json_set(selector, label, cJSON_CreateString(equals ? equals + 1 : value));
    free(label);
    return true;
}

static char *get_node(const struct target *target)
{
    const cJSON *selector = json_at(target->pod, "nodeSelector");
    const char *name =
        json_text_or(target->pod, "nodeName", json_text(cJSON_GetObjectItem(selector, MANIFEST_HOSTNAME), ""));
    if (name || !cJSON_IsObject(selector) || !selector->child)
        return mem_strdup(name);
    return mem_printf("%s=%s", selector->child->string, json_text_or(selector->child, "", ""));
}

const char *const variant_keys[] = {"branch", "claim", "cpu", "memory", "ephemeral-storage", "image", "node", NULL};

/* In the order of variant_keys. */
static const struct key {
    bool (*valid)(const char *value);
    const char *wanted; /* what a valid value is */
    bool (*set)(const struct target *target, const char *value, struct error *error);
    char *(*get)(const struct target *target);
} keys[] = {
    {branch_is_name, "a branch or tag, of letters, digits and . _ / + @ -", set_branch, get_branch},
    {is_claim, "a claim template's name, such as m-trn2", set_claim, get_claim},
    {is_quantity, "a quantity, such as 24 or 500m", set_resource, get_resource},
    {is_quantity, "a quantity, such as 256Gi", set_resource, get_resource},
    {is_quantity, "a quantity, such as 250Gi", set_resource, get_resource},
    {is_image, "an image, such as registry/name:tag", set_image, get_image},
    {is_node, "a node's name, or LABEL=VALUE", set_node, get_node},
};

/* NULL for a variable. */
static const struct key *key_of(const char *setting)
{
    for (size_t at = 0; at < COUNT_OF(keys); at++)
        if (slice_is((struct slice){setting, strcspn(setting, "=")}, variant_keys[at]))
            return &keys[at];
    return NULL;
}

static const char *variable_in(const char *setting)
{
    return setting + (text_starts(setting, VARIANT_ENV) ? strlen(VARIANT_ENV) : 0);
}

bool variant_check_name(const char *name, struct error *error)
{
    return is_object_name(name, LONGEST_JOB_NAME) ||
           error_set(error, STATUS_USAGE,
                     "\"%s\" cannot name a Job. Use at most %d small letters, digits, - and ., with a letter or digit "
                     "at each end.",
                     name, LONGEST_JOB_NAME);
}

bool variant_check_setting(const char *setting, struct error *error)
{
    const struct key *key = key_of(setting);
    const char *equals = strchr(setting, '='), *variable = variable_in(setting);
    size_t length = script_name_length(variable);
    if (key)
        return (equals && key->valid(equals + 1)) ||
               error_set(error, STATUS_USAGE, "%s must be %s", variant_keys[key - keys], key->wanted);
    if (length && (variable[length] == '=' || text_equal(variable + length, "-")))
        return true;
    return error_set(error, STATUS_USAGE,
                     "\"%.*s\" does not set a variable. Write NAME=VALUE, or NAME- to remove one; a name has only "
                     "letters, digits and _.%s",
                     (int)strcspn(variable, "="), variable,
                     variable == setting ? " The other keys are branch, claim, cpu, memory, ephemeral-storage, image "
                                           "and node."
                                         : "");
}

static struct target target_of(const cJSON *job, const char *container, const char *key, struct error *error)
{
    return (struct target){(cJSON *)job, json_at(job, "spec.template.spec"),
                           (cJSON *)pod_container(json_at(job, "spec.template"), container, error), key};
}

static void set_variable(const struct target *target, const char *name, const char *value)
{
    variables_note_unknown(target->job, name, variant_keys, target->notes);
    manifest_set_env(target->job, target->container, name, value);
    if (value)
        variables_note_ignored(target->container, name, value, target->notes);
    if (text_equal(name, BRANCH_VARIABLE))
        branch_note_variable(target->job, target->container, value, target->notes);
}

static bool apply_setting(const char *setting, cJSON *job, const char *container, strings *notes, struct error *error)
{
    const struct key *key = key_of(setting);
    const char *equals = strchr(setting, '=');
    struct target target = target_of(job, container, key ? variant_keys[key - keys] : NULL, error);
    target.notes = notes;
    if (!target.container || !variant_check_setting(setting, error))
        return false;
    if (key)
        return key->set(&target, equals + 1, error) || error_wrap(error, "cannot set the %s", target.key);
    char *name = mem_strndup(variable_in(setting), script_name_length(variable_in(setting)));
    set_variable(&target, name, equals ? equals + 1 : NULL);
    free(name);
    return true;
}

static void add_label(cJSON *object, const char *label)
{
    char *key = mem_strndup(label, strcspn(label, "="));
    json_set(make_member(make_member(object, "metadata", false), "labels", false), key,
             cJSON_CreateString(label + strlen(key) + (label[strlen(key)] == '=')));
    free(key);
}

static void rename_job(cJSON *job, const char *name)
{
    if (text_equal(json_text(job, "metadata.name"), name))
        return;
    json_set(json_at(job, "metadata"), "name", cJSON_CreateString(name));
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(job, "metadata"), "generateName");
    /* Two Jobs with one selector would each take the other's pods for its own. */
    if (json_true(job, "spec.manualSelector")) {
        cJSON_DeleteItemFromObjectCaseSensitive(json_at(job, "spec"), "manualSelector");
        manifest_strip(job);
    }
}

bool variant_apply(const struct variant *variant, cJSON *job, const char *container, strings *notes,
                   struct error *error)
{
    if (variant->name && !variant_check_name(variant->name, error))
        return false;
    if (variant->name)
        rename_job(job, variant->name);
    branch_forget_stale(job, target_of(job, container, NULL, error).container);
    vec_each (setting, &variant->settings)
        if (!apply_setting(*setting, job, container, notes, error))
            return false;
    vec_each (label, &variant->labels) {
        add_label(job, *label);
        add_label(json_at(job, "spec.template"), *label);
    }
    return true;
}

char *variant_value(const cJSON *job, const char *container, const char *key)
{
    struct target target = target_of(job, container, key, &(struct error){0});
    if (!target.container)
        return NULL;
    return key_of(key) ? key_of(key)->get(&target)
                       : mem_strdup(json_text(manifest_find_env(target.container, variable_in(key)), "value"));
}

struct variant variant_copy(const struct variant *variant)
{
    struct variant copy = {.name = mem_strdup(variant->name)};
    vec_each (setting, &variant->settings)
        strings_add(&copy.settings, *setting);
    vec_each (label, &variant->labels)
        strings_add(&copy.labels, *label);
    return copy;
}

void variant_free(struct variant *variant)
{
    free(variant->name);
    strings_free(&variant->settings);
    strings_free(&variant->labels);
    *variant = (struct variant){0};
}
