#include "action/manifest/variables.h"

#include <ctype.h>
#include <strings.h>

#include "action/manifest/manifest.h"
#include "action/manifest/script.h"
#include "action/manifest/script_tree.h"
#include "base/map.h"

#define LONGEST_NAME 100

static void note_use(struct script_variable *variable, const char *line, const char *at)
{
    const char *after = at + strlen(variable->name), *value = after + 1 + (*after == '=' && after[1] == '"');
    bool braced = at - line >= 2 && text_starts(at - 2, "${");
    variable->read |= braced || (at > line && at[-1] == '$');
    variable->assigned |= *after == '=' && !(text_starts(value, "${") && text_starts(value + 2, variable->name));
    if (braced && !variable->fallback && (text_starts(after, ":-") || text_starts(after, ":="))) {
        size_t length = strcspn(after + 2, "}$`\"'\n");
        variable->fallback = after[2 + length] == '}' ? mem_strndup(after + 2, length) : NULL;
    }
}

static void scan(const char *text, script_variables *variables, struct map *places)
{
    for (const char *at = text; *at;) {
        size_t length = script_name_length(at);
        if (length && length <= LONGEST_NAME) {
            size_t place = map_insert(places, (struct slice){at, length}, variables->count)->value;
            if (place >= variables->count)
                vec_push(variables, (struct script_variable){mem_strndup(at, length)});
            note_use(&variables->items[place], text, at);
        }
        bool comment = *at == '#' && (at == text || isspace((unsigned char)at[-1]));
        at += comment ? strcspn(at, "\n") : MAX_OF(length, 1);
    }
}

script_variables variables_of(const cJSON *container)
{
    script_variables variables = {0};
    struct map places = {0};
    const cJSON *item;
    for (const char *const *list = (const char *const[]){"command", "args", "env", NULL}; *list; list++)
        cJSON_ArrayForEach (item, json_at(container, *list)) {
            const char *value = json_text_or(item, "value", "");
            scan(json_text_or(item, "", strstr(value, "$(") ? value : ""), &variables, &places);
        }
    map_free(&places);
    vec_each (variable, &variables)
        if (variable->assigned)
            mem_replace(&variable->fallback, NULL);
    return variables;
}

const struct script_variable *variables_find(const script_variables *variables, const char *name)
{
    vec_each (variable, variables)
        if (text_equal(variable->name, name))
            return variable;
    return NULL;
}

void variables_free(script_variables *variables)
{
    vec_each (variable, variables) {
        free(variable->name);
        free(variable->fallback);
    }
    vec_free(variables);
}

/* Adds the names of its variables, and returns whether it has this one anywhere. */
static bool mentions(const cJSON *container, const char *name, strings *names)
{
    script_variables variables = variables_of(container);
    const struct script_variable *found = variables_find(&variables, name);
    /* Any word of a script looks like a name, so one in small letters must be used as a variable. */
    bool mentioned = manifest_find_env(container, name) ||
                     (found && (found->read || found->assigned || !islower((unsigned char)*name)));
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_at(container, "env"))
        strings_add(names, json_text_or(entry, "name", ""));
    vec_each (variable, &variables)
        if (variable->read || (variable->assigned && isupper((unsigned char)*variable->name)))
            strings_add(names, variable->name);
    variables_free(&variables);
    return mentioned;
}

void variables_note_unknown(const cJSON *job, const char *name, const char *const *others, strings *notes)
{
    strings names = {0};
    bool mentioned = false;
    const cJSON *container;
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (container, json_at(job, *list))
            mentioned |= mentions(container, name, &names);
    for (; *others; others++)
        if (islower((unsigned char)*name) || strcasecmp(name, *others) == 0)
            strings_add(&names, *others);
    const char *nearest = NULL;
    vec_each (other, &names)
        nearest = strcasecmp(*other, name) == 0 ? *other : nearest;
    vec_push(&names, NULL);
    nearest = nearest ? nearest : text_nearest(name, (const char *const *)names.items);
    if (!mentioned)
        vec_push(notes, mem_printf("the manifest never mentions %s, so it matters only if a program reads it%s%s", name,
                                   nearest ? "; the nearest name is " : "", nearest ? nearest : ""));
    strings_free(&names);
}

struct search {
    const char *name, *value;
    int assignment; /* the script's first line that gives the variable a value that owes nothing to this one; or 0 */
    int option;     /* the first that passes --name with another value; or 0 */
    char *passed;
};

/* LATENT_W is --latent_w and --latent-w. Returns what follows the option's name, or NULL. */
static const char *after_option(const char *word, const char *name)
{
    if (!text_starts(word, "--"))
        return NULL;
    for (word += 2; *name; word++, name++)
        if (tolower((unsigned char)*name) != (*word == '-' ? '_' : *word))
            return NULL;
    return !*word || *word == '=' ? word : NULL;
}

static void look_at(void *context, struct step *step)
{
    struct search *search = context;
    size_t start = strlen(search->name) + 1;
    const char *sets = buf_text(&step->facts[FACT_SETS].text);
    if (!cJSON_IsString(step->spot.value))
        return;
    for (const char *line = sets; *line && !search->assignment; line += strcspn(line, "\n") + 1)
        if (text_starts(line, search->name) && line[start - 1] == '=' && line[start] != '$' &&
            !memmem(line + start, strcspn(line + start, "\n") + 1, search->value, strcspn(search->value, "\n")))
            search->assignment = step_spot(step, FACT_SETS, (size_t)(line - sets)).line + 1;
    for (size_t at = step->program; at < step->words.count && !search->option; at++) {
        const struct step_word *word = &step->words.items[at];
        const char *rest = after_option(buf_text(&word->text), search->name);
        const char *value = !rest                        ? NULL
                            : *rest                      ? rest + 1
                            : at + 1 < step->words.count ? buf_text(&word[1].text)
                                                         : NULL;
        if (value && !strchr("-$", *value) && !strstr(value, search->value)) {
            search->option = word->spot.line + 1;
            search->passed = mem_printf("%s%s%s", buf_text(&word->text), *rest ? "" : " ", *rest ? "" : value);
        }
    }
}

void variables_note_ignored(const cJSON *container, const char *name, const char *value, strings *notes)
{
    struct search search = {name, value};
    script_walk(container, look_at, &search);
    if (search.assignment)
        vec_push(notes, mem_printf("line %d of the script sets %s itself, over the value given here", search.assignment,
                                   name));
    else if (search.option)
        vec_push(notes,
                 mem_printf("line %d of the script passes %s, whatever %s is", search.option, search.passed, name));
    free(search.passed);
}
