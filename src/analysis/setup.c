#include "analysis/setup.h"

#include "analysis/stats.h"
#include "base/file.h"
#include "base/redact.h"

#define LONGEST_VALUE 200
#define ENV_PREFIX "env."

static char *safe_copy(const char *text)
{
    struct buf masked = {0}, safe = {0};
    redact_add_safe(&masked, slice_of(text));
    text_add_safe(&safe, buf_text(&masked), MIN_OF(masked.length, LONGEST_VALUE));
    if (masked.length > LONGEST_VALUE)
        buf_add_text(&safe, "...");
    buf_free(&masked);
    return buf_take(&safe);
}

struct builder {
    struct setup setup;
    struct map variables;  /* their places in the entries, since the last of a name wins */
    const char *container; /* what keys start with, or NULL */
};

static void add_hidden(struct builder *builder, enum setup_origin origin, const char *key, const char *value,
                       bool hidden)
{
    if (!value)
        return;
    char *whole = builder->container ? mem_printf("%s/%s", builder->container, key) : mem_strdup(key);
    size_t place = builder->setup.entries.count;
    if (origin == SETUP_ENV)
        place = map_insert(&builder->variables, slice_of(whole), place)->value;
    struct setup_entry *entry =
        place < builder->setup.entries.count ? &builder->setup.entries.items[place] : vec_add(&builder->setup.entries);
    free(entry->key);
    free(entry->value);
    *entry = (struct setup_entry){safe_copy(whole), safe_copy(hidden ? REDACT_MASK : value), origin,
                                  map_hash(slice_of(value))};
    free(whole);
}

static void add(struct builder *builder, enum setup_origin origin, const char *key, const char *value)
{
    add_hidden(builder, origin, key, value, false);
}

/* Takes the value, and leaves an empty one out. */
static void add_built(struct builder *builder, const char *key, struct buf *value)
{
    add(builder, SETUP_MANIFEST, key, value->length ? value->data : NULL);
    buf_free(value);
}

static void add_count(struct builder *builder, enum setup_origin origin, const char *key, int count)
{
    char text[16];
    snprintf(text, sizeof text, "%d", count);
    add(builder, origin, key, count ? text : NULL);
}

/* Text as it is, and anything else as JSON. */
static void print_value(struct buf *out, const cJSON *value)
{
    char *printed = value && !cJSON_IsString(value) && !cJSON_IsNull(value) ? cJSON_PrintUnformatted(value) : NULL;
    buf_add_text(out, printed ? printed : json_text_or(value, "", ""));
    cJSON_free(printed);
}

static void add_value(struct builder *builder, const char *key, const cJSON *value)
{
    struct buf text = {0};
    print_value(&text, value);
    add_built(builder, key, &text);
}

static void read_log(struct builder *builder, const struct run *run)
{
    int headline = run_headline_pass(run);
    add(builder, SETUP_LOG, "branch", run->info.branch);
    add(builder, SETUP_LOG, "commit", run->info.commit);
    if (headline == NO_PASS)
        return;
    const struct pass *pass = &run->passes.items[headline];
    add(builder, SETUP_LOG, "pass", pass_label(pass).text);
    add_count(builder, SETUP_LOG, "ranks", pass_rank_count(run, pass));
    add_count(builder, SETUP_LOG, "TP", pass->info.tp);
    add_count(builder, SETUP_LOG, "SP", pass->info.sp);
    add_count(builder, SETUP_LOG, "sequence length", pass->info.sequence_length);
}

/* "24" when it asks for as much as it may use, and otherwise "8, limit 24" or "8, no limit". */
static void add_resource(struct builder *builder, const cJSON *resources, const char *name)
{
    struct buf request = {0}, limit = {0};
    print_value(&request, cJSON_GetObjectItemCaseSensitive(json_at(resources, "requests"), name));
    print_value(&limit, cJSON_GetObjectItemCaseSensitive(json_at(resources, "limits"), name));
    if (!request.length)
        buf_add_text(&request, buf_text(&limit));
    else if (!text_equal(request.data, limit.data))
        buf_printf(&request, ", %s%s", limit.length ? "limit " : "no limit", buf_text(&limit));
    add_built(builder, name, &request);
    buf_free(&limit);
}

static void read_resources(struct builder *builder, const cJSON *resources)
{
    const cJSON *requests = json_at(resources, "requests"), *limits = json_at(resources, "limits"), *entry;
    cJSON_ArrayForEach (entry, requests)
        if (entry->string)
            add_resource(builder, resources, entry->string);
    cJSON_ArrayForEach (entry, limits)
        if (entry->string && !cJSON_GetObjectItemCaseSensitive(requests, entry->string))
            add_resource(builder, resources, entry->string);
}

/* A value that comes from elsewhere is described by its reference, which is no secret. */
static char *describe_reference(const cJSON *from)
{
    return mem_printf("(%s %s%s%s)", from->string ? from->string : "from",
                      json_text_or(from, "name", json_text_or(from, "fieldPath", json_text_or(from, "resource", ""))),
                      json_text(from, "key") ? "/" : "", json_text_or(from, "key", ""));
}

static void read_variables(struct builder *builder, const cJSON *container)
{
    const cJSON *env = json_at(container, "env"), *entry;
    cJSON_ArrayForEach (entry, env) {
        const char *name = json_text(entry, "name");
        const cJSON *from = json_at(entry, "valueFrom");
        char *reference = from && from->child ? describe_reference(from->child) : NULL;
        if (name)
            add_hidden(builder, SETUP_ENV, name, reference ? reference : json_text_or(entry, "value", ""),
                       !reference && redact_is_secret_name(name));
        free(reference);
    }
}

/* A script is too long to show, so it goes by its size and a checksum of its masked text. */
static void read_script(struct builder *builder, const cJSON *container)
{
    static const char *const parts[] = {"command", "args"};
    struct buf script = {0}, description = {0};
    size_t lines = 0;
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        const cJSON *words = json_at(container, parts[part]), *word;
        cJSON_ArrayForEach (word, words) {
            redact_add_safe(&script, slice_of(json_text_or(word, "", "")));
            buf_add_char(&script, ' ');
        }
    }
    for (size_t at = 0; at < script.length; at++)
        lines += at == 0 || script.data[at] == '\n';
    if (lines)
        buf_printf(&description, "%zu lines, #%06x", lines, (unsigned)(map_hash(slice_of(script.data)) >> 40));
    add_built(builder, "script", &description);
    buf_free(&script);
}

static void read_container(struct builder *builder, const cJSON *container)
{
    read_resources(builder, json_at(container, "resources"));
    add(builder, SETUP_MANIFEST, "image", json_text(container, "image"));
    read_script(builder, container);
    add_value(builder, "env from", json_at(container, "envFrom"));
    read_variables(builder, container);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Frees the list. Its order in the manifest means nothing. */
static void add_list(struct builder *builder, const char *key, strings *list)
{
    struct buf joined = {0};
    vec_sort(list, compare_texts);
    vec_each (item, list)
        buf_printf(&joined, "%s%s", joined.length ? "," : "", *item);
    add_built(builder, key, &joined);
    strings_free(list);
}

static void read_pod_spec(struct builder *builder, const cJSON *spec)
{
    const cJSON *claims = json_at(spec, "resourceClaims"), *selector = json_at(spec, "nodeSelector");
    const cJSON *volumes = json_at(spec, "volumes"), *entry;
    strings names = {0}, labels = {0}, sizes = {0};
    cJSON_ArrayForEach (entry, claims) {
        const cJSON *source = json_at(entry, "source") ? json_at(entry, "source") : entry; /* before Kubernetes 1.31 */
        strings_add(&names,
                    json_text_or(source, "resourceClaimTemplateName", json_text_or(source, "resourceClaimName", "?")));
    }
    cJSON_ArrayForEach (entry, selector)
        vec_push(&labels, mem_printf("%s=%s", entry->string ? entry->string : "", json_text_or(entry, "", "")));
    cJSON_ArrayForEach (entry, volumes)
        if (text_equal(json_text(entry, "emptyDir.medium"), "Memory"))
            strings_add(&sizes, json_text_or(entry, "emptyDir.sizeLimit", "no limit"));
    add_list(builder, "claim", &names);
    add_list(builder, "node selector", &labels);
    add_list(builder, "shared memory", &sizes);
    add_value(builder, "affinity", json_at(spec, "affinity"));
}

static void read_job(struct builder *builder, struct job_facts job)
{
    const cJSON *spec = json_at(job.manifest, "spec.template.spec"), *containers = json_at(spec, "containers");
    const cJSON *benchmark = cJSON_GetArrayItem(containers, 0), *container;
    cJSON_ArrayForEach (container, containers)
        if (job.container && text_equal(json_text(container, "name"), job.container))
            benchmark = container;
    const char *digest = strstr(job.image_id ? job.image_id : json_text_or(benchmark, "image", ""), "sha256:");
    add(builder, SETUP_POD, "image digest", digest);
    add(builder, SETUP_POD, "node", job.node ? job.node : json_text(spec, "nodeName"));
    builder->setup.has_manifest = benchmark != NULL;
    if (!benchmark)
        return;
    int pods = json_int_or(job.manifest, "spec.parallelism", 1);
    add_count(builder, SETUP_MANIFEST, "pods", pods > 1 ? pods : 0);
    read_pod_spec(builder, spec);
    read_container(builder, benchmark);
    cJSON_ArrayForEach (container, containers) {
        builder->container = json_text_or(container, "name", "container");
        if (container != benchmark)
            read_container(builder, container);
    }
}

const char *run_directory_name(const struct run *run, struct job_facts job)
{
    return run->info.run_dir ? file_base_name(run->info.run_dir) : job.run_directory;
}

struct setup setup_of(const struct run *run, struct job_facts job)
{
    struct builder builder = {0};
    read_log(&builder, run);
    read_job(&builder, job);
    map_free(&builder.variables);
    return builder.setup;
}

void setup_free(struct setup *setup)
{
    vec_each (entry, &setup->entries) {
        free(entry->key);
        free(entry->value);
    }
    vec_free(&setup->entries);
}

static const struct setup_entry *find(const struct setup *setup, const char *key, bool env)
{
    vec_each (entry, &setup->entries)
        if ((entry->origin == SETUP_ENV) == env && text_equal(entry->key, key))
            return entry;
    return NULL;
}

const char *setup_value(const struct setup *setup, const char *key)
{
    const struct setup_entry *entry = find(setup, key, false);
    if (!entry)
        entry = find(setup, key + (text_starts(key, ENV_PREFIX) ? strlen(ENV_PREFIX) : 0), true);
    return entry ? entry->value : NULL;
}

char *setup_entry_key(const struct setup *setup, const struct setup_entry *entry)
{
    return mem_printf("%s%s", entry->origin == SETUP_ENV && find(setup, entry->key, false) ? ENV_PREFIX : "",
                      entry->key);
}

struct seen_key {
    const struct setup *setup; /* the first to have it */
    const struct setup_entry *entry;
    size_t count;
    bool differs;
};
typedef VEC(struct seen_key) seen_keys;

/* Neighbours mostly have the same keys in the same order, so the search starts after the last one found. */
static struct seen_key *find_seen(const seen_keys *seen, const struct setup_entry *entry, size_t *next)
{
    for (size_t tried = 0; tried < seen->count; tried++) {
        struct seen_key *key = &seen->items[(*next)++ % seen->count];
        if (key->entry->origin == entry->origin && strcmp(key->entry->key, entry->key) == 0)
            return key;
    }
    return NULL;
}

void setup_differing_keys(const struct setup *const *setups, size_t count, strings *keys)
{
    static const enum setup_origin order[] = {SETUP_ENV, SETUP_MANIFEST, SETUP_LOG, SETUP_POD};
    seen_keys seen = {0};
    size_t manifests = 0;
    for (size_t at = 0; at < count; at++) {
        size_t next = 0;
        manifests += setups[at]->has_manifest;
        vec_each (entry, &setups[at]->entries) {
            struct seen_key *key = find_seen(&seen, entry, &next);
            if (key) {
                key->count++;
                key->differs = key->differs || strcmp(key->entry->value, entry->value) != 0;
            } else {
                vec_push(&seen, (struct seen_key){setups[at], entry, 1});
            }
        }
    }
    for (size_t at = 0; at < COUNT_OF(order); at++) {
        bool of_manifest = order[at] == SETUP_ENV || order[at] == SETUP_MANIFEST;
        vec_each (key, &seen)
            if (key->entry->origin == order[at] && (key->differs || (of_manifest && key->count < manifests)))
                vec_push(keys, setup_entry_key(key->setup, key->entry));
    }
    vec_free(&seen);
}

bool setup_is_unset(const struct setup *setup, const char *key)
{
    static const char *const observed[] = {"branch", "commit",          "pass",         "ranks", "TP", "SP",
                                           "CP",     "sequence length", "image digest", "node"};
    for (size_t at = 0; at < COUNT_OF(observed); at++)
        if (text_equal(key, observed[at]))
            return false;
    return setup->has_manifest;
}

cJSON *setup_json(const struct setup *setup)
{
    cJSON *object = cJSON_CreateObject();
    vec_each (entry, &setup->entries) {
        char *key = setup_entry_key(setup, entry);
        json_add_text(object, key, entry->value);
        free(key);
    }
    return object;
}

static const char *const origin_names[] = {"log", "pod", "manifest", "env"};

cJSON *setup_save(const struct setup *setup)
{
    cJSON *saved = cJSON_CreateObject(), *groups[COUNT_OF(origin_names)];
    cJSON_AddBoolToObject(saved, "has_manifest", setup->has_manifest);
    for (size_t origin = 0; origin < COUNT_OF(groups); origin++)
        groups[origin] = cJSON_AddObjectToObject(saved, origin_names[origin]);
    vec_each (entry, &setup->entries)
        json_add_text(groups[entry->origin], entry->key, entry->value);
    return saved;
}

static char *printable_copy(const char *text)
{
    struct buf safe = {0};
    text_add_safe(&safe, text, strlen(text));
    return buf_take(&safe);
}

struct setup setup_load(const cJSON *saved)
{
    struct setup setup = {.has_manifest = json_true(saved, "has_manifest")};
    for (size_t origin = 0; origin < COUNT_OF(origin_names); origin++) {
        const cJSON *group = json_at(saved, origin_names[origin]), *item;
        cJSON_ArrayForEach (item, group)
            if (item->string && cJSON_IsString(item))
                vec_push(&setup.entries,
                         (struct setup_entry){printable_copy(item->string), printable_copy(item->valuestring),
                                              (enum setup_origin)origin, map_hash(slice_of(item->valuestring))});
    }
    return setup;
}

/* Whether this run's lack of a key that the other has is a difference. */
static bool lack_counts(const struct setup *setup, const struct setup_entry *other)
{
    if (other->origin == SETUP_LOG)
        return text_equal(other->key, "branch") || text_equal(other->key, "commit") || find(setup, "pass", false);
    return other->origin != SETUP_POD && setup->has_manifest;
}

static void add_change(setup_changes *changes, const struct setup_entry *base, const struct setup_entry *new)
{
    const struct setup_entry *either = base ? base : new;
    vec_push(changes,
             (struct setup_change){mem_strdup(either->key), either->origin == SETUP_ENV,
                                   mem_strdup(base ? base->value : NULL), mem_strdup(new ? new->value : NULL)});
}

static bool has_change(const setup_changes *changes, const char *name)
{
    vec_each (change, changes)
        if (text_equal(change->name, name))
            return true;
    return false;
}

void setup_compare(const struct setup *base, const struct setup *new, setup_changes *changes, strings *unseen)
{
    static const char *const needed[] = {"commit", "ranks", "sequence length", "image digest", "node"};
    static const char *const of_manifest[] = {"claim", "resources", "node selector", "image", "script", "env"};
    for (enum setup_origin origin = SETUP_LOG; origin <= SETUP_ENV; origin++) {
        vec_each (entry, &base->entries) {
            const struct setup_entry *other =
                entry->origin == origin ? find(new, entry->key, origin == SETUP_ENV) : NULL;
            if (entry->origin == origin && (other ? other->hash != entry->hash : lack_counts(new, entry)))
                add_change(changes, entry, other);
        }
        vec_each (entry, &new->entries)
            if (entry->origin == origin && !find(base, entry->key, origin == SETUP_ENV) && lack_counts(base, entry))
                add_change(changes, NULL, entry);
    }
    for (size_t at = 0; at < COUNT_OF(needed); at++)
        if ((!find(base, needed[at], false) || !find(new, needed[at], false)) && !has_change(changes, needed[at]))
            strings_add(unseen, needed[at]);
    for (size_t at = 0; at < COUNT_OF(of_manifest) && !(base->has_manifest && new->has_manifest); at++)
        strings_add(unseen, of_manifest[at]);
}

void setup_changes_free(setup_changes *changes)
{
    vec_each (change, changes) {
        free(change->name);
        free(change->base);
        free(change->new);
    }
    vec_free(changes);
}
