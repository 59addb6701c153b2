#include "action/manifest/branch.h"

#include <ctype.h>

#include "action/manifest/manifest.h"
#include "action/manifest/variables.h"
#include "kube/annotations.h"
#include "kube/pod.h"

#define MOST_EDITS 32
#define REQUESTED "(requested: "

bool branch_is_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (unsigned char)*at < 0x80 && !strchr("._/+@-#,=%", *at))
            return false;
    return *name && !strchr("-/.#=", *name) && !strstr(name, "..") && !strstr(name, "//") && !text_ends(name, "/") &&
           !text_ends(name, ".");
}

static const char *cloned_branch(const struct clone *clone)
{
    return clone->branches.count ? vec_last(&clone->branches)->value : NULL;
}

char *branch_of(const cJSON *job, const cJSON *container)
{
    clones list = clones_find(job);
    const struct clone *rival, *clone = clones_choose(&list, &rival);
    const char *branch = rival   ? NULL
                         : clone ? cloned_branch(clone)
                                 : json_text(manifest_find_env(container, BRANCH_VARIABLE), "value");
    char *known = branch && !strchr(branch, '$') ? mem_strdup(branch) : NULL;
    clones_free(&list);
    return known;
}

static void annotate(cJSON *job, const char *branch)
{
    cJSON *metadata = json_at(job, "metadata");
    if (branch && !cJSON_IsObject(json_at(metadata, "annotations")))
        json_set(metadata, "annotations", cJSON_CreateObject());
    if (branch)
        json_set(json_at(metadata, "annotations"), ANNOTATION_BRANCH, cJSON_CreateString(branch));
    else
        cJSON_DeleteItemFromObjectCaseSensitive(json_at(metadata, "annotations"), ANNOTATION_BRANCH);
}

/* ---- Editing a word ---- */

static void splice(const cJSON *script, const char *at, size_t removed, const char *added)
{
    char *text = mem_printf("%.*s%s%s", (int)(at - script->valuestring), script->valuestring, added, at + removed);
    cJSON_SetValuestring((cJSON *)script, text);
    free(text);
}

/* In a script within the script, such as a here-document, a word knows only its line. */
static const char *locate(const struct clone_word *word)
{
    const char *text = word->spot.value->valuestring, *line = text;
    if (word->offset <= strlen(text) && text_starts(text + word->offset, word->source))
        return text + word->offset;
    for (int left = word->spot.line; left && strchr(line, '\n'); left--)
        line = strchr(line, '\n') + 1;
    for (const char *at = line; (at = strstr(at, word->source)) && at < line + strcspn(line, "\n"); at++)
        if ((at == line || strchr(" \t;'\"", at[-1])) && strchr(" \t\n;'\")", at[strlen(word->source)]))
            return at;
    return NULL;
}

static void replace_word(const struct clone_word *word, const char *value)
{
    if (!cJSON_IsString(word->spot.value) || text_equal(word->source, ""))
        return;
    const char *at = word->source ? locate(word) : word->spot.value->valuestring;
    char *text = mem_printf("%s%s", word->prefix, value);
    if (at)
        splice(word->spot.value, at, strlen(word->source ? word->source : at), text);
    free(text);
}

static void add_option(const struct clone *clone, const char *branch)
{
    char *option = mem_printf("%s%s", clone->verb.source ? "clone -b " : "--branch=", branch);
    if (clone->verb.source)
        replace_word(&clone->verb, option);
    for (const char *const *list = (const char *const[]){"command", "args", NULL}; *list; list++) {
        cJSON *items = json_at(clone->container, *list);
        for (int at = 0; at < cJSON_GetArraySize(items) && !clone->verb.source; at++)
            if (cJSON_GetArrayItem(items, at) == clone->verb.spot.value)
                cJSON_InsertItemInArray(items, at + 1, cJSON_CreateString(option));
    }
    free(option);
}

/* ---- Changing the branch ---- */

struct goal {
    size_t clone; /* its place among the Job's */
    const char *branch;
    char *old; /* or NULL */
};

/* The ways to put a word right, the least intrusive first. */
enum remedy { REMEDY_ENV, REMEDY_ASSIGNMENT, REMEDY_WORD, REMEDIES };

/* What is still wrong, and the first case of it: a word, or with none a clone that names no branch. */
struct faults {
    size_t count;
    const struct clone *clone;
    const struct clone_word *word;
};

static void add_fault(struct faults *faults, const struct clone *clone, const struct clone_word *word)
{
    if (!faults->count++)
        *faults = (struct faults){1, clone, word};
}

static struct faults find_faults(const clones *list, const struct goal *goal)
{
    struct faults faults = {0};
    if (goal->clone >= list->count)
        return (struct faults){SIZE_MAX};
    vec_each (clone, list) {
        if (!clones_alike(clone, &list->items[goal->clone]))
            continue;
        if (!clone->branches.count)
            add_fault(&faults, clone, NULL);
        vec_each (word, &clone->branches)
            if (!text_equal(word->value, goal->branch))
                add_fault(&faults, clone, word);
        vec_each (word, &clone->others)
            if (text_equal(word->value, goal->old) && !text_equal(word->value, goal->branch))
                add_fault(&faults, clone, word);
    }
    return faults;
}

static void replace_assignment(const struct faults *faults, const char *branch)
{
    const struct clone_word *last = NULL;
    vec_each (word, &faults->clone->assignments)
        if (slice_is((struct slice){word->prefix, strlen(word->prefix) - 1}, faults->word->variable))
            last = word;
    if (last)
        replace_word(last, branch);
}

/* Applies it to the first fault, and returns how many there were. */
static size_t apply_remedy(cJSON *job, const struct goal *goal, enum remedy remedy)
{
    clones list = clones_find(job);
    struct faults faults = find_faults(&list, goal);
    const char *variable = faults.word ? faults.word->variable : NULL;
    if (remedy == REMEDY_ENV && variable)
        manifest_set_env(job, faults.clone->container, variable, goal->branch);
    else if (remedy == REMEDY_ASSIGNMENT && variable)
        replace_assignment(&faults, goal->branch);
    else if (remedy == REMEDY_WORD && faults.word)
        replace_word(faults.word, goal->branch);
    else if (remedy == REMEDY_WORD && faults.clone)
        add_option(faults.clone, goal->branch);
    clones_free(&list);
    return faults.count;
}

static size_t count_faults(cJSON *job, const struct goal *goal)
{
    return apply_remedy(job, goal, REMEDIES);
}

/* Tries each remedy on a copy, and keeps the first that helps. */
static bool mend_one(cJSON *job, const struct goal *goal)
{
    bool helped = false;
    for (enum remedy remedy = 0; remedy < REMEDIES && !helped; remedy++) {
        cJSON *copy = cJSON_Duplicate(job, true);
        size_t before = apply_remedy(copy, goal, remedy);
        helped = count_faults(copy, goal) < before;
        if (helped)
            apply_remedy(job, goal, remedy);
        cJSON_Delete(copy);
    }
    return helped;
}

/* A script with the branch written out has it in its provenance line too. */
static void update_provenance(cJSON *job, const struct goal *goal)
{
    char *was = mem_printf(REQUESTED "%s)", goal->old), *now = mem_printf(REQUESTED "%s)", goal->branch);
    const cJSON *container, *item;
    cJSON_ArrayForEach (container, json_at(job, "spec.template.spec.containers"))
        for (const char *const *list = (const char *const[]){"command", "args", NULL}; *list; list++)
            cJSON_ArrayForEach (item, json_at(container, *list))
                if (strstr(json_text_or(item, "", ""), was))
                    splice(item, strstr(item->valuestring, was), strlen(was), now);
    free(was);
    free(now);
}

static bool reach(cJSON *job, const struct goal *goal)
{
    for (int edits = 0; edits < MOST_EDITS && count_faults(job, goal) && mend_one(job, goal); edits++)
        continue;
    if (goal->old)
        update_provenance(job, goal);
    return !count_faults(job, goal);
}

/* The image, or a script in it, may do the cloning. */
static bool set_variable(cJSON *job, const char *name, const char *branch, struct error *error)
{
    const cJSON *container = pod_container(json_at(job, "spec.template"), name, error);
    script_variables variables = variables_of(container);
    const struct script_variable *used = variables_find(&variables, BRANCH_VARIABLE);
    bool possible = manifest_find_env(container, BRANCH_VARIABLE) || (used && used->read);
    variables_free(&variables);
    if (possible)
        manifest_set_env(job, container, BRANCH_VARIABLE, branch);
    return possible || error_set(error, STATUS_USAGE,
                                 "the manifest has no `git clone` and no " BRANCH_VARIABLE " variable. If another "
                                 "variable chooses the code, set that with --set.");
}

bool branch_set(cJSON *job, const char *container, const char *branch, strings *notes, struct error *error)
{
    clones list = clones_find(job);
    const struct clone *rival, *clone = clones_choose(&list, &rival);
    bool ok;
    if (!clone) {
        ok = set_variable(job, container, branch, error);
        variables_note_ignored(pod_container(json_at(job, "spec.template"), container, error), BRANCH_VARIABLE, branch,
                               notes);
    } else if (rival) {
        ok = error_set(error, STATUS_USAGE,
                       "the script clones both %s and %s, and which is measured is not clear. Write -b "
                       "\"$" BRANCH_VARIABLE "\" in that one's `git clone`.",
                       clone->directory, rival->directory);
    } else {
        struct goal goal = {(size_t)(clone - list.items), branch, mem_strdup(cloned_branch(clone))};
        ok = reach(job, &goal) ||
             error_set(error, STATUS_USAGE,
                       "rftop cannot edit the `git clone` on line %d of the script. Write -b \"$" BRANCH_VARIABLE
                       "\" in it.",
                       clone->verb.spot.line + 1);
        if (clone->moved)
            vec_push(notes, mem_printf("line %d of the script moves the checkout after the clone, so branch %s may "
                                       "not be what runs",
                                       clone->moved, branch));
        free(goal.old);
    }
    annotate(job, branch);
    clones_free(&list);
    return ok;
}

void branch_note_variable(cJSON *job, const cJSON *container, const char *value, strings *notes)
{
    clones list = clones_find(job);
    char *cloned = branch_of(job, container);
    bool follows = value && cloned && strstr(cloned, value);
    if (value && list.count && !follows)
        vec_push(notes, mem_printf("the script clones %s whatever " BRANCH_VARIABLE " is; to run %s, use --branch %s",
                                   cloned ? cloned : "the default branch", value, value));
    annotate(job, follows ? cloned : value && *value ? value : NULL);
    clones_free(&list);
    free(cloned);
}

void branch_forget_stale(cJSON *job, const cJSON *container)
{
    const char *asked = annotation_text(job, ANNOTATION_BRANCH);
    char *cloned = asked ? branch_of(job, container) : NULL;
    if (!text_equal(asked, cloned))
        annotate(job, NULL);
    free(cloned);
}
