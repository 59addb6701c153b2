#include "action/manifest/manifest.h"

#include <math.h>

#include "action/manifest/kueue.h"
#include "action/manifest/script_tree.h"
#include "base/file.h"
#include "base/redact.h"
#include "base/yaml.h"

#define POD_SPEC "spec.template.spec"
#define LINE_SAMPLE 24 /* bytes of a script's line by which it is found in the file */

const char *const manifest_container_lists[] = {POD_SPEC ".initContainers", POD_SPEC ".containers", NULL};

static void remove_members(cJSON *object, const char *const *names)
{
    for (; cJSON_IsObject(object) && *names; names++)
        cJSON_DeleteItemFromObjectCaseSensitive(object, *names);
}

static void strip_metadata(cJSON *metadata, bool own_selector)
{
    static const char *const fields[] = {"resourceVersion",
                                         "uid",
                                         "creationTimestamp",
                                         "deletionTimestamp",
                                         "deletionGracePeriodSeconds",
                                         "selfLink",
                                         "generation",
                                         "managedFields",
                                         "finalizers",
                                         "ownerReferences",
                                         NULL};
    static const char *const labels[] = {"controller-uid", "job-name", "batch.kubernetes.io/controller-uid",
                                         "batch.kubernetes.io/job-name", NULL};
    static const char *const annotations[] = {"kubectl.kubernetes.io/last-applied-configuration",
                                              "batch.kubernetes.io/job-tracking", NULL};
    remove_members(metadata, fields);
    remove_members(json_at(metadata, "annotations"), annotations);
    if (!own_selector)
        remove_members(json_at(metadata, "labels"), labels);
}

void manifest_strip(cJSON *job)
{
    bool own_selector = json_true(job, "spec.manualSelector");
    remove_members(job, (const char *const[]){"status", NULL});
    strip_metadata(json_at(job, "metadata"), own_selector);
    strip_metadata(json_at(job, "spec.template.metadata"), own_selector);
    if (!own_selector)
        remove_members(json_at(job, "spec"), (const char *const[]){"selector", NULL});
}

static void strip_saved(struct manifest *manifest)
{
    manifest->kueue_placed = !kueue_strip(manifest->job);
    manifest_strip(manifest->job);
}

static bool refuse(const struct manifest *manifest, const cJSON *value, const char *why, struct error *error)
{
    if (value && yaml_line(value) && manifest->text.length)
        return yaml_mistake(error, manifest->origin, value, "%s", why);
    return error_set(error, STATUS_USAGE, "%s: %s", manifest->origin, why);
}

static bool is_list_of(const cJSON *list, cJSON_bool (*is_item)(const cJSON *))
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        if (!is_item(item))
            return false;
    return !list || cJSON_IsNull(list) || cJSON_IsArray(list);
}

/* Only what rftop itself relies on; the rest is the server's to judge. */
static bool check_shape(const struct manifest *manifest, struct error *error)
{
    const cJSON *job = manifest->job, *containers = json_at(job, POD_SPEC ".containers"), *container;
    if (!*json_text_or(job, "metadata.name", json_text_or(job, "metadata.generateName", "")))
        return refuse(manifest, job, "the Job has no name. Give it metadata.name, as text.", error);
    if (!cJSON_GetArraySize(containers) || !is_list_of(containers, cJSON_IsObject))
        return refuse(manifest, containers ? containers : job,
                      "the Job has no list of containers at " POD_SPEC ".containers. Check the indentation.", error);
    cJSON_ArrayForEach (container, containers)
        if (!is_list_of(json_at(container, "env"), cJSON_IsObject))
            return refuse(manifest, json_at(container, "env"),
                          "env must be a list, with entries like `- {name: BRANCH, value: main}`.", error);
    return true;
}

static bool take_document(struct manifest *manifest, const cJSON *document, struct error *error)
{
    const char *kind = json_text(document, "kind");
    const cJSON *item;
    if (!kind)
        return refuse(manifest, document,
                      "this is not a Kubernetes object: it has no `kind`. Give the file that holds the Job.", error);
    if (text_ends(kind, "List") && cJSON_IsArray(json_at(document, "items"))) {
        cJSON_ArrayForEach (item, json_at(document, "items"))
            if (!take_document(manifest, item, error))
                return false;
    } else if (!text_equal(kind, "Job") || !text_starts(json_text_or(document, "apiVersion", "batch/"), "batch/")) {
        const char *name = json_text_or(document, "metadata.name", "?");
        vec_push(&manifest->others, yaml_line(document) ? mem_printf("%s/%s (line %d)", kind, name, yaml_line(document))
                                                        : mem_printf("%s/%s", kind, name));
    } else if (manifest->job) {
        return refuse(manifest, document, "this is a second Job. Put each Job in a file of its own.", error);
    } else {
        manifest->job = cJSON_Duplicate(document, true);
    }
    return true;
}

/* JSON is YAML too, and read as YAML it keeps its line numbers. But libyaml refuses escaped surrogate pairs, and takes
 * three characters for line breaks that JSON does not. */
static cJSON *parse_documents(struct manifest *manifest, struct error *error)
{
    struct error as_yaml = {0};
    const char *text = buf_text(&manifest->text);
    cJSON *documents = yaml_parse_all(manifest->origin, text, manifest->text.length, &as_yaml), *object = NULL;
    bool misread = !documents || strstr(text, "\xc2\x85") || strstr(text, "\u2028") || strstr(text, "\u2029");
    if (misread && slice_starts(slice_trim(slice_of(text)), "{"))
        object = json_parse(text, manifest->text.length, &(struct error){0});
    if (object) {
        cJSON_Delete(documents);
        cJSON_AddItemToArray(documents = cJSON_CreateArray(), object);
        buf_free(&manifest->text);
    } else if (!documents) {
        *error = as_yaml;
    }
    return documents;
}

bool manifest_parse(struct manifest *manifest, const char *name, struct slice text, struct error *error)
{
    *manifest = (struct manifest){.origin = mem_strdup(name)};
    buf_add(&manifest->text, text.data, text.length);
    cJSON *documents = parse_documents(manifest, error);
    bool ok = documents != NULL;
    for (const cJSON *document = ok ? documents->child : NULL; ok && document; document = document->next)
        ok = take_document(manifest, document, error);
    cJSON_Delete(documents);
    if (ok && !manifest->job)
        return error_set(error, STATUS_USAGE, "%s holds no batch/v1 Job%s%s. Give the file that holds the Job.", name,
                         manifest->others.count ? "; it starts with " : "",
                         manifest->others.count ? manifest->others.items[0] : "");
    /* Only one saved by `kubectl get` is stripped: in one that was written by hand, every field is meant. */
    if (ok && (json_at(manifest->job, "metadata.uid") || json_at(manifest->job, "metadata.resourceVersion") ||
               json_at(manifest->job, "status")))
        strip_saved(manifest);
    return ok && check_shape(manifest, error);
}

bool manifest_load(struct manifest *manifest, const char *path, struct error *error)
{
    struct buf text = {0};
    *manifest = (struct manifest){0};
    bool ok = file_read_text(path, YAML_MAX_BYTES, &text, error) &&
              manifest_parse(manifest, text_equal(path, "-") ? "standard input" : path,
                             (struct slice){buf_text(&text), text.length}, error);
    buf_free(&text);
    return ok;
}

bool manifest_adopt(struct manifest *manifest, const char *origin, const cJSON *job, struct error *error)
{
    *manifest = (struct manifest){.origin = mem_strdup(origin), .job = cJSON_Duplicate(job, true)};
    if (!check_shape(manifest, error))
        return false;
    strip_saved(manifest);
    /* The items of a list or a watch may come without these. */
    json_set(manifest->job, "apiVersion", cJSON_CreateString("batch/v1"));
    json_set(manifest->job, "kind", cJSON_CreateString("Job"));
    return true;
}

void manifest_free(struct manifest *manifest)
{
    free(manifest->origin);
    cJSON_Delete(manifest->job);
    strings_free(&manifest->others);
    buf_free(&manifest->text);
    *manifest = (struct manifest){0};
}

static const char *skip_lines(const char *text, int count)
{
    for (; count > 0 && *text; count--) {
        text += strcspn(text, "\r\n");
        text += text_starts(text, "\r\n") ? 2 : *text != '\0';
    }
    return text;
}

static bool line_holds(const char *line, struct slice sample)
{
    return memmem(line, strcspn(line, "\r\n"), sample.data, sample.length) != NULL;
}

/* In a `|` block the lines are the file's own. A folded or quoted one has other breaks, so its line is looked for. */
int manifest_line(const struct manifest *manifest, const cJSON *value, int line)
{
    int first = value && manifest->text.length ? yaml_line(value) : 0;
    if (first <= 0 || !line || !cJSON_IsString(value))
        return MAX_OF(first, 0);
    const char *wanted = skip_lines(value->valuestring, line), *start = skip_lines(manifest->text.data, first - 1);
    struct slice sample = slice_trim((struct slice){wanted, strcspn(wanted, "\r\n")});
    sample.length = MIN_OF(sample.length, LINE_SAMPLE);
    if (line_holds(skip_lines(start, line), sample))
        return first + line;
    for (int number = first; *start; start = skip_lines(start, 1), number++)
        if (line_holds(start, sample))
            return number;
    return first;
}

double manifest_amount(const cJSON *value)
{
    return cJSON_IsNumber(value) ? value->valuedouble : quantity_parse(json_text_or(value, "", ""));
}

const cJSON *manifest_request(const cJSON *container, const char *resource)
{
    const cJSON *request = cJSON_GetObjectItemCaseSensitive(json_at(container, "resources.requests"), resource);
    return request ? request : cJSON_GetObjectItemCaseSensitive(json_at(container, "resources.limits"), resource);
}

/* The pod names a claim's template; the container only refers to the pod's entry. Before Kubernetes 1.31 the template
 * was under `source`. */
cJSON *manifest_claim(const cJSON *job, const char *name)
{
    static const char *const paths[] = {"resourceClaimTemplateName", "resourceClaimName",
                                        "source.resourceClaimTemplateName", "source.resourceClaimName"};
    const cJSON *claim;
    cJSON_ArrayForEach (claim, json_at(job, POD_SPEC ".resourceClaims"))
        for (size_t at = 0; at < COUNT_OF(paths) && text_equal(json_text(claim, "name"), name); at++)
            if (json_text(claim, paths[at]))
                return json_at(claim, paths[at]);
    return NULL;
}

bool manifest_is_env_name(const char *name)
{
    return *name && !name[script_name_length(name)];
}

const cJSON *manifest_find_env(const cJSON *container, const char *name)
{
    const cJSON *entry, *last = NULL;
    cJSON_ArrayForEach (entry, json_at(container, "env"))
        if (text_equal(json_text(entry, "name"), name))
            last = entry;
    return last;
}

static void set_env(cJSON *container, const char *name, const char *value)
{
    cJSON *env = cJSON_CreateArray(), *entry, *given = NULL;
    /* It keeps its place, since later entries may refer to it as $(NAME). */
    cJSON_ArrayForEach (entry, json_at(container, "env"))
        if (!text_equal(json_text(entry, "name"), name))
            cJSON_AddItemToArray(env, cJSON_Duplicate(entry, true));
        else if (value && !given)
            given = json_append_object(env);
    if (value) {
        given = given ? given : json_append_object(env);
        json_add_text(given, "name", name);
        json_add_text(given, "value", value);
    }
    json_set(container, "env", env);
}

void manifest_set_env(cJSON *job, const cJSON *chosen, const char *name, const char *value)
{
    cJSON *container;
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (container, json_at(job, *list))
            if ((container == chosen && value) || manifest_find_env(container, name))
                set_env(container, name, value);
}

void manifest_add_env_value(struct buf *out, const cJSON *entry)
{
    const cJSON *from = json_at(entry, "valueFrom"), *value = json_at(entry, "value");
    char *text = cJSON_IsObject(from) && from->child
                     ? mem_printf("(from %s %s)", from->child->string,
                                  json_text_or(from->child, "name", json_text_or(from->child, "fieldPath", "")))
                 : !value || cJSON_IsNull(value)                          ? mem_strdup("")
                 : redact_is_secret_name(json_text_or(entry, "name", "")) ? mem_strdup(REDACT_MASK)
                 : cJSON_IsString(value)                                  ? mem_strdup(value->valuestring)
                                                                          : cJSON_PrintUnformatted(value);
    struct buf scratch = {0};
    struct slice masked = redact(slice_of(text), &scratch);
    text_add_safe(out, masked.data, masked.length);
    buf_free(&scratch);
    free(text);
}
