#include "action/manifest/clone.h"

#include "action/manifest/manifest.h"
#include "action/manifest/script.h"
#include "action/manifest/script_tree.h"
#include "base/file.h"

#define MOST_CLONES 64
#define MOST_WORDS 1000 /* in each list of a clone */

struct finder {
    clones list;
    const cJSON *container;
    clone_words assignments; /* so far in this container */
    bool running;            /* a run has started, so a later checkout is for another */
};

static const char *text_at(const struct step *step, size_t at)
{
    return at < step->words.count ? buf_text(&step->words.items[at].text) : "";
}

/* The variable that the word ends with, if all before it is plain text. */
static char *only_variable(const struct script_node *word)
{
    const char *name = NULL;
    vec_each (part, &word->children) {
        if ((*part)->kind == SCRIPT_VARIABLE && !name)
            name = buf_text(&(*part)->text);
        else if ((*part)->kind != SCRIPT_TEXT || (name && (*part)->text.length))
            return NULL;
    }
    return name && manifest_is_env_name(name) ? mem_strdup(name) : NULL;
}

static struct clone_word read_word(const struct step *step, size_t at, size_t prefix)
{
    const struct step_word *word = &step->words.items[at];
    const struct script_node *node = word->node;
    return (struct clone_word){.spot = word->spot,
                               .offset = node ? node->offset : 0,
                               .source = node ? mem_strdup(buf_text(&node->text)) : NULL,
                               .variable = node ? only_variable(node) : NULL,
                               .prefix = mem_strndup(text_at(step, at), prefix),
                               .value = mem_strdup(text_at(step, at) + prefix)};
}

static void add_word(clone_words *words, const struct step *step, size_t at, size_t prefix)
{
    if (words->count < MOST_WORDS && at < step->words.count)
        vec_push(words, read_word(step, at, prefix));
}

static void free_word(struct clone_word *word)
{
    free(word->source);
    free(word->variable);
    free(word->prefix);
    free(word->value);
}

static void free_words(clone_words *words)
{
    vec_each (word, words)
        free_word(word);
    vec_free(words);
}

static void take_assignments(struct finder *finder, struct clone *clone)
{
    free_words(&clone->assignments);
    vec_each (word, &finder->assignments)
        vec_push(&clone->assignments, (struct clone_word){word->spot, word->offset, mem_strdup(word->source), NULL,
                                                          mem_strdup(word->prefix), mem_strdup(word->value)});
}

static char *last_component(const char *path)
{
    size_t end = strlen(path), start;
    end -= end && path[end - 1] == '/';
    for (start = end; start && !strchr("/:", path[start - 1]);)
        start--;
    char *name = mem_strndup(path + start, end - start);
    if (text_ends(name, ".git"))
        name[strlen(name) - strlen(".git")] = '\0';
    return name;
}

static void read_clone(struct finder *finder, const struct step *step, size_t verb)
{
    struct clone clone = {.container = finder->container, .verb = read_word(step, verb, 0)};
    const char *url = NULL, *directory = NULL;
    for (size_t at = verb + 1; at < step->words.count; at++) {
        const char *word = text_at(step, at);
        size_t flags = *word == '-' ? 1 + strspn(word + 1, "qvnls") : 0;
        if (text_equal(word, "--branch") || (flags && text_equal(word + flags, "b")))
            add_word(&clone.branches, step, ++at, 0);
        else if (text_starts(word, "--branch=") || (flags && word[flags] == 'b'))
            add_word(&clone.branches, step, at, word[1] == '-' ? strlen("--branch=") : flags + 1);
        else if (script_is_among(word, "--depth --origin -o --config -c --jobs -j --filter --reference --template"))
            at++;
        else if (*word != '-')
            *(url ? &directory : &url) = word;
    }
    clone.url = mem_strdup(url ? url : "");
    clone.directory = last_component(directory ? directory : clone.url);
    take_assignments(finder, &clone);
    vec_push(&finder->list, clone);
}

static bool looks_like_file(const char *word)
{
    const char *dot = strrchr(word, '.');
    return dot && (!dot[1] || script_is_among(dot, ".py .yaml .yml .txt .json .sh .toml"));
}

static void read_other(struct finder *finder, struct clone *clone, const struct step *step, size_t verb)
{
    bool checks_out = script_is_among(text_at(step, verb), "checkout switch"), files = false;
    size_t operands = 0, last = 0;
    for (size_t at = verb + 1; at < step->words.count; at++) {
        files |= text_equal(text_at(step, at), "--") || looks_like_file(text_at(step, at));
        operands += *text_at(step, at) != '-';
        last = *text_at(step, at) != '-' ? at : last;
    }
    bool moves = checks_out || text_equal(text_at(step, verb), "reset");
    bool creates = checks_out && script_is_among(text_at(step, verb + 1), "-b -B -c -C");
    bool remote = operands && text_starts(text_at(step, last), "origin/");
    bool names_branch = operands && !files && !strstr(text_at(step, last), "HEAD") &&
                        (checks_out ? remote || (operands == 1 && !creates) : moves && remote);
    if (script_is_among(text_at(step, verb), "fetch pull") && operands == 2 && !clone->branches.count)
        names_branch = !strchr(text_at(step, last), ':');
    for (size_t at = verb + 1; at < step->words.count; at++) {
        size_t prefix = text_starts(text_at(step, at), "origin/") ? strlen("origin/") : 0;
        add_word(names_branch && at == last ? &clone->branches : &clone->others, step, at, prefix);
    }
    if (names_branch)
        take_assignments(finder, clone);
    else if (moves && operands > (size_t)creates && !files && !strstr(text_at(step, last), "HEAD"))
        clone->moved = step->spot.line + 1;
}

static void read_git(struct finder *finder, const struct step *step, size_t verb)
{
    struct clone *clone = vec_last(&finder->list);
    for (; *text_at(step, verb) == '-'; verb += 1 + script_is_among(text_at(step, verb), "-C -c"))
        vec_each (other, &finder->list)
            if (text_equal(text_at(step, verb), "-C") &&
                text_equal(file_base_name(text_at(step, verb + 1)), other->directory))
                clone = other;
    if (text_equal(text_at(step, verb), "clone") && finder->list.count < MOST_CLONES)
        read_clone(finder, step, verb);
    else if (clone && !finder->running && script_is_among(text_at(step, verb), "checkout switch reset fetch pull"))
        read_other(finder, clone, step, verb);
}

static void enter_directory(struct finder *finder, const char *path)
{
    char *within = mem_printf("/%s/", path);
    const struct clone *entered = NULL;
    vec_each (clone, &finder->list) {
        char *component = mem_printf("/%s/", clone->directory);
        entered = strstr(within, component) ? clone : entered;
        free(component);
    }
    vec_each (clone, &finder->list)
        if (entered || text_starts(path, "..") || *path == '/')
            clone->entered = entered && text_equal(clone->directory, entered->directory);
    free(within);
}

static void visit(void *context, struct step *step)
{
    struct finder *finder = context;
    const char *program = file_base_name(text_at(step, step->program));
    bool declares = script_is_among(program, "export local declare readonly");
    for (size_t at = 0; at < (declares ? step->words.count : step->program); at++) {
        size_t length = script_name_length(text_at(step, at));
        if (length && text_at(step, at)[length] == '=')
            add_word(&finder->assignments, step, at, length + 1);
    }
    if (text_equal(program, "git"))
        read_git(finder, step, step->program + 1);
    else if (text_equal(program, "clone") && !step->words.items[step->program].node) /* the image's entrypoint is git */
        read_git(finder, step, step->program);
    else if (script_is_among(program, "cd pushd") && !finder->running)
        enter_directory(finder, text_at(step, step->program + 1));
    finder->running |= finder->list.count && script_is_among(program, "torchrun mpirun srun deepspeed accelerate");
}

clones clones_find(const cJSON *job)
{
    struct finder finder = {0};
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (finder.container, json_at(job, *list)) {
            script_walk(finder.container, visit, &finder);
            free_words(&finder.assignments);
        }
    return finder.list;
}

static int likelihood(const struct clone *clone)
{
    const struct clone_word *deciding = vec_last(&clone->branches);
    const char *variable = deciding ? deciding->variable : NULL;
    return 4 * text_equal(variable, BRANCH_VARIABLE) + 2 * clone->entered + (variable != NULL);
}

bool clones_alike(const struct clone *a, const struct clone *b)
{
    return text_equal(a->url, b->url) && text_equal(a->directory, b->directory);
}

const struct clone *clones_choose(const clones *list, const struct clone **rival)
{
    const struct clone *best = NULL;
    *rival = NULL;
    vec_each (clone, list)
        if (!best || likelihood(clone) > likelihood(best))
            best = clone;
    vec_each (clone, list)
        if (best && likelihood(clone) == likelihood(best) && !clones_alike(clone, best))
            *rival = clone;
    return best;
}

void clones_free(clones *list)
{
    vec_each (clone, list) {
        free(clone->url);
        free(clone->directory);
        free_word(&clone->verb);
        free_words(&clone->branches);
        free_words(&clone->others);
        free_words(&clone->assignments);
    }
    vec_free(list);
}
