#include "analysis/setup.h"

#include "analysis/stats.h"
#include "base/redact.h"

#define CONTAINERS "spec.template.spec.containers"
#define LONGEST_VALUE 200

static char *safe_copy(const char *text)
{
    struct buf masked = {0}, safe = {0};
    if (!text)
        return NULL;
    redact_add_safe(&masked, slice_of(text));
    text_add_safe(&safe, buf_text(&masked), MIN_OF(masked.length, LONGEST_VALUE));
    if (masked.length > LONGEST_VALUE)
        buf_add_text(&safe, "...");
    buf_free(&masked);
    return buf_take(&safe);
}

static void add_change(struct diff *diff, const char *name, bool env, const char *base, const char *new)
{
    vec_push(&diff->setup, (struct setup_change){safe_copy(name), env, safe_copy(base), safe_copy(new)});
}

static void compare_text(struct diff *diff, const char *name, const char *base, const char *new)
{
    if (!text_equal(base, new))
        add_change(diff, name, false, base, new);
}

static void compare_count(struct diff *diff, const char *name, int base, int new)
{
    char before[16], after[16];
    snprintf(before, sizeof before, "%d", base);
    snprintf(after, sizeof after, "%d", new);
    compare_text(diff, name, base ? before : NULL, new ? after : NULL);
}

static void compare_passes(struct diff *diff, const struct run *base, const struct run *new)
{
    const struct pass *before = &base->passes.items[diff->base_pass], *after = &new->passes.items[diff->new_pass];
    compare_text(diff, "pass", pass_label(before).text, pass_label(after).text);
    compare_count(diff, "ranks", pass_rank_count(base, before), pass_rank_count(new, after));
    compare_count(diff, "TP", before->info.tp, after->info.tp);
    compare_count(diff, "SP", before->info.sp, after->info.sp);
    compare_count(diff, "sequence length", before->info.sequence_length, after->info.sequence_length);
}

struct variable {
    const char *name;
    char *value[2]; /* in the base and in the new run */
    bool literal[2];
};
struct variables {
    VEC(struct variable) list;
    struct map places;
};

/* A value that comes from elsewhere is described by its reference, which is no secret. */
static char *describe_reference(const cJSON *from)
{
    return mem_printf("(%s %s%s%s)", from->string ? from->string : "from",
                      json_text_or(from, "name", json_text_or(from, "fieldPath", json_text_or(from, "resource", ""))),
                      json_text(from, "key") ? "/" : "", json_text_or(from, "key", ""));
}

static void read_variables(struct variables *variables, const cJSON *container, int side)
{
    const cJSON *env = json_at(container, "env"), *entry;
    cJSON_ArrayForEach (entry, env) {
        const char *name = json_text(entry, "name");
        const cJSON *from = json_at(entry, "valueFrom");
        if (!name)
            continue;
        size_t place = map_insert(&variables->places, slice_of(name), variables->list.count)->value;
        if (place == variables->list.count)
            vec_push(&variables->list, (struct variable){.name = name});
        struct variable *variable = &variables->list.items[place];
        free(variable->value[side]);
        variable->literal[side] = !from || !from->child;
        variable->value[side] =
            variable->literal[side] ? mem_strdup(json_text_or(entry, "value", "")) : describe_reference(from->child);
    }
}

static const char *shown_value(const struct variable *variable, int side)
{
    return variable->literal[side] && redact_is_secret_name(variable->name) ? REDACT_MASK : variable->value[side];
}

static void compare_env(struct diff *diff, const cJSON *base, const cJSON *new)
{
    struct variables variables = {0};
    read_variables(&variables, base, 0);
    read_variables(&variables, new, 1);
    vec_each (variable, &variables.list) {
        if (!text_equal(variable->value[0], variable->value[1]))
            add_change(diff, variable->name, true, shown_value(variable, 0), shown_value(variable, 1));
        free(variable->value[0]);
        free(variable->value[1]);
    }
    vec_free(&variables.list);
    map_free(&variables.places);
}

/* A script is too long to show, so it goes by its size and a checksum of its masked text. */
static char *describe_script(const cJSON *container)
{
    static const char *const parts[] = {"command", "args"};
    struct buf script = {0};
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
    char *text =
        lines ? mem_printf("%zu lines, #%06x", lines, (unsigned)(map_hash(slice_of(buf_text(&script))) >> 40)) : NULL;
    buf_free(&script);
    return text;
}

static void compare_containers(struct diff *diff, const cJSON *base, const cJSON *new)
{
    char *before = describe_script(base), *after = describe_script(new);
    compare_text(diff, "image", json_text(base, "image"), json_text(new, "image"));
    compare_text(diff, "script", before, after);
    compare_env(diff, base, new);
    free(before);
    free(after);
}

void setup_compare(struct diff *diff, struct diff_side base, struct diff_side new)
{
    const cJSON *before = cJSON_GetArrayItem(json_at(base.manifest, CONTAINERS), 0);
    const cJSON *after = cJSON_GetArrayItem(json_at(new.manifest, CONTAINERS), 0);
    compare_text(diff, "branch", base.run->info.branch, new.run->info.branch);
    compare_text(diff, "commit", base.run->info.commit, new.run->info.commit);
    if (diff->base_pass != NO_PASS && diff->new_pass != NO_PASS)
        compare_passes(diff, base.run, new.run);
    diff->env_compared = before && after;
    for (; before && after; before = before->next, after = after->next)
        compare_containers(diff, before, after);
}
