#include "action/manifest/manifest_mask.h"

#include "base/redact.h"

#define SHORTEST_SECRET 6 /* masking every "1" in a message would hide nothing and spoil it */

static const char *secret_value(const cJSON *entry)
{
    return redact_is_secret_name(json_text_or(entry, "name", "")) ? json_text(entry, "value") : NULL;
}

strings manifest_secrets(const cJSON *job)
{
    strings secrets = {0};
    const cJSON *container, *entry;
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (container, json_at(job, *list))
            cJSON_ArrayForEach (entry, json_at(container, "env"))
                if (secret_value(entry) && strlen(secret_value(entry)) >= SHORTEST_SECRET)
                    strings_add(&secrets, secret_value(entry));
    return secrets;
}

struct slice manifest_mask_values(const strings *secrets, struct slice text, struct buf *scratch)
{
    vec_each (secret, secrets) {
        struct buf masked = {0};
        struct slice rest = text;
        size_t length = strlen(*secret);
        for (const char *found; rest.length && (found = memmem(rest.data, rest.length, *secret, length));) {
            buf_add(&masked, rest.data, (size_t)(found - rest.data));
            buf_add_text(&masked, REDACT_MASK);
            rest = slice_after(rest, (size_t)(found - rest.data) + length);
        }
        if (!masked.length)
            continue;
        buf_add(&masked, rest.data, rest.length);
        buf_free(scratch);
        *scratch = masked;
        text = (struct slice){scratch->data, scratch->length};
    }
    return text;
}

void manifest_add_safe(struct buf *out, const cJSON *job, const char *text)
{
    strings secrets = manifest_secrets(job);
    struct buf scratch = {0};
    redact_add_safe(out, manifest_mask_values(&secrets, slice_of(text), &scratch));
    buf_free(&scratch);
    strings_free(&secrets);
}

/* Whether a string is a secret by where it stands: a secret variable's value, a member of such a name, or the argument
 * after an option such as --api-key. */
static bool stands_for_secret(const cJSON *parent, const cJSON *item, const cJSON *previous)
{
    const char *option = json_text_or(previous, "", "");
    if (item->string)
        return text_equal(item->string, "value") ? secret_value(parent) != NULL : redact_is_secret_name(item->string);
    return text_starts(option, "--") && !strchr(option, '=') && redact_is_secret_name(option + 2) &&
           *item->valuestring != '-';
}

static void mask_children(const strings *secrets, cJSON *parent)
{
    const cJSON *previous = NULL;
    cJSON *item;
    cJSON_ArrayForEach (item, parent) {
        if (cJSON_IsString(item) && *item->valuestring) {
            struct buf own = {0}, scratch = {0};
            struct slice masked =
                stands_for_secret(parent, item, previous)
                    ? slice_of(REDACT_MASK)
                    : redact(manifest_mask_values(secrets, slice_of(item->valuestring), &own), &scratch);
            char *text = mem_strndup(masked.data, masked.length);
            cJSON_SetValuestring(item, text);
            free(text);
            buf_free(&own);
            buf_free(&scratch);
        }
        mask_children(secrets, item);
        previous = item;
    }
}

void manifest_mask_tree(const cJSON *job, cJSON *tree)
{
    strings secrets = manifest_secrets(job);
    /* kubectl keeps a second copy of the whole manifest there, in which a short secret could not be found. */
    cJSON_DeleteItemFromObjectCaseSensitive(json_at(tree, "metadata.annotations"),
                                            "kubectl.kubernetes.io/last-applied-configuration");
    mask_children(&secrets, tree);
    strings_free(&secrets);
}
