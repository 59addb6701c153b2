#include "action/instrument/instrument.h"

#include <ctype.h>

#include "action/manifest/script_tree.h"
#include "base/embedded.h"
#include "base/file.h"

/* The first line also lists which of the greps after tee were changed, so that one which the user had line-buffered
 * stays so on removal. */
#define BEGINS "# rftop --instrument begins; line-buffered:"
#define ENDS "# rftop --instrument ends\n"
#define LINE_BUFFERED " --line-buffered"
#define PYTHONPATH_IS "PYTHONPATH="
#define MAX_SCRIPT 120000 /* Linux starts no program with an argument over 128 KiB */
#define HOOK_FIRST "${RFTOP_HOOK:+$RFTOP_HOOK:}"

static bool is_one_of(const char *word, const char *const *list)
{
    while (*list && !text_equal(word, *list))
        list++;
    return *list;
}

/* ---- Finding the script ---- */

/* The value that holds a container's `sh -c` script, which may be anywhere in its command and args; or NULL. */
static cJSON *script_of(const cJSON *container)
{
    static const char *const shells[] = {"bash", "sh", "dash", "ash", NULL};
    const cJSON *lists[] = {json_at(container, "command"), json_at(container, "args")};
    bool in_shell = false, inline_script = false, option_value = false;
    cJSON *word;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        cJSON_ArrayForEach (word, lists[i]) {
            const char *text = json_text_or(word, "", "");
            bool option = *text == '-' || *text == '+';
            if (in_shell && !option && !option_value)
                return inline_script && cJSON_IsString(word) ? word : NULL;
            inline_script |= in_shell && *text == '-' && text[1] != '-' && strchr(text, 'c');
            option_value = option && text[1] != '-' && strpbrk(text, "oO");
            in_shell |= is_one_of(file_base_name(text), shells);
        }
    }
    return NULL;
}

static cJSON *containers_of(const cJSON *job)
{
    return json_at(job, "spec.template.spec.containers");
}

static cJSON *instrumented_script(const cJSON *job)
{
    const cJSON *container, *containers = containers_of(job);
    cJSON_ArrayForEach (container, containers) {
        cJSON *script = script_of(container);
        const char *begins = script ? strstr(script->valuestring, BEGINS) : NULL;
        if (begins && strstr(begins, ENDS))
            return script;
    }
    return NULL;
}

bool instrument_present(const cJSON *job)
{
    return instrumented_script(job);
}

/* ---- Finding the places to change ---- */

struct survey {
    VEC(size_t) greps; /* just after each `grep` that reads a pass from tee and can safely be line-buffered */
    VEC(size_t) paths; /* just after each `PYTHONPATH=` */
    bool launches;     /* it starts ranks */
    bool cut;
};

/* A word's text up to its first quote or expansion. */
static const char *plain_start(const struct script_node *word)
{
    const struct script_node *first =
        word->kind == SCRIPT_WORD && word->children.count ? word->children.items[0] : NULL;
    return first && first->kind == SCRIPT_TEXT && !first->quoted ? buf_text(&first->text) : "";
}

static bool is_assignment(const struct script_node *word)
{
    const char *text = plain_start(word);
    size_t name = script_name_length(text);
    return name && text[name] == '=';
}

/* The word that names a command's program, or NULL. */
static const struct script_node *program_word(const struct script_node *command)
{
    if (command->kind == SCRIPT_COMMAND)
        vec_each (word, &command->children)
            if ((*word)->kind == SCRIPT_WORD && !is_assignment(*word))
                return (*word)->children.count == 1 ? *word : NULL;
    return NULL;
}

static bool runs(const struct script_node *command, const char *program)
{
    const struct script_node *word = program_word(command);
    return word && text_equal(file_base_name(plain_start(word)), program);
}

/* With -m, -q or -l, a grep ends at a match as head does. */
static bool stops_early(const struct script_node *grep)
{
    static const char *const options[] = {"--max-count", "--quiet", "--silent", "--files-with"};
    vec_each (word, &grep->children) {
        const char *text = plain_start(*word);
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (text_starts(text, options[i]))
                return true;
        if (text[0] == '-' && text[1] != '-' && strpbrk(text, "mqlL"))
            return true;
    }
    return false;
}

/* A line-buffered grep writes sooner, so if a later command has stopped reading, it dies of SIGPIPE where it did not
 * before. Only the end of a pipeline, where every command reads to the end, is safe. */
static void survey_pipeline(struct survey *survey, const char *text, const struct script_node *pipeline)
{
    struct script_node **commands = pipeline->children.items;
    size_t first = pipeline->children.count;
    while (first && (runs(commands[first - 1], "tee") || runs(commands[first - 1], "cat") ||
                     (runs(commands[first - 1], "grep") && !stops_early(commands[first - 1]))))
        first--;
    bool after_tee = false;
    for (size_t at = first; at < pipeline->children.count; at++) {
        const struct script_node *word = program_word(commands[at]);
        /* Only a plain `grep` gets the prelude's help where grep has no such option. */
        if (after_tee && text_equal(plain_start(word), "grep") && text_starts(text + word->offset, "grep"))
            vec_push(&survey->greps, word->offset + strlen("grep"));
        after_tee |= at > 0 && runs(commands[at], "tee");
    }
}

/* A script that sets PYTHONPATH would otherwise lose the hook, or hide it behind a sitecustomize of its own. */
static void survey_command(struct survey *survey, const char *text, const struct script_node *command)
{
    static const char *const setters[] = {"export", "env", "declare", "local", "readonly", NULL};
    bool unsetting = false; /* the word before was env's -u */
    vec_each (child, &command->children) {
        const struct script_node *word = *child;
        if (word->kind != SCRIPT_WORD)
            continue;
        const char *start = plain_start(word);
        if (!is_assignment(word) && !is_one_of(start, setters) && *start != '-' && !unsetting)
            return;
        unsetting = text_equal(start, "-u");
        struct buf written = {0};
        script_add_written(&written, word);
        /* An empty value must stay so: an empty entry after the hook's would mean the current directory. */
        if (text_starts(text + word->offset, PYTHONPATH_IS) && written.length > strlen(PYTHONPATH_IS) &&
            text[word->offset + strlen(PYTHONPATH_IS)] != '~')
            vec_push(&survey->paths, word->offset + strlen(PYTHONPATH_IS));
        buf_free(&written);
    }
}

static void survey_node(struct survey *survey, const char *text, const struct script_node *node, bool captured)
{
    static const char *const launchers[] = {"torchrun", "torch.distributed.", "mpirun", "srun"};
    for (size_t i = 0; node->kind == SCRIPT_TEXT && i < COUNT_OF(launchers); i++)
        survey->launches |= strstr(buf_text(&node->text), launchers[i]) != NULL;
    if (node->kind == SCRIPT_PIPELINE && !captured)
        survey_pipeline(survey, text, node);
    if (node->kind == SCRIPT_COMMAND)
        survey_command(survey, text, node);
    /* What a group or a substitution writes may be read by something that stops early. */
    vec_each (child, &node->children) {
        bool piped = node->kind == SCRIPT_PIPELINE && child != vec_last(&node->children);
        bool to_tee = piped && child + 1 == vec_last(&node->children) && runs(child[1], "tee");
        survey_node(survey, text, *child, captured || (piped && !to_tee) || node->kind == SCRIPT_SUBSTITUTION);
    }
}

static struct survey survey_script(const char *text)
{
    struct survey survey = {0};
    struct script_node *tree = script_parse(text, 0, &survey.cut);
    survey_node(&survey, text, tree, false);
    script_tree_free(tree);
    return survey;
}

static void survey_free(struct survey *survey)
{
    vec_free(&survey->greps);
    vec_free(&survey->paths);
}

/* ---- Changing them ---- */

struct edit {
    size_t offset, removed;
    const char *added;
};
typedef VEC(struct edit) edits;

static int by_offset(const void *a, const void *b)
{
    size_t left = ((const struct edit *)a)->offset, right = ((const struct edit *)b)->offset;
    return (left > right) - (left < right);
}

/* Makes `out`, followed by the edited text, the script's value. Frees `out` and the edits. */
static void apply(cJSON *script, struct buf *out, const char *text, edits *list)
{
    size_t at = 0;
    vec_sort(list, by_offset);
    vec_each (edit, list) {
        buf_add(out, text + at, edit->offset - at);
        buf_add_text(out, edit->added);
        at = edit->offset + edit->removed;
    }
    buf_add_text(out, text + at);
    cJSON_SetValuestring(script, buf_text(out));
    buf_free(out);
    vec_free(list);
}

static bool is_line_buffered(const char *arguments)
{
    const char *option = strstr(arguments, "--line-buffered");
    return option && option < arguments + strcspn(arguments, "|;\n");
}

/* A digit that is next to no redirection in the script, or 0. */
static char free_descriptor(const char *text)
{
    for (const char *digit = "7685439"; *digit; digit++) {
        const char uses[][3] = {{*digit, '>'}, {*digit, '<'}, {'&', *digit}};
        if (!strstr(text, uses[0]) && !strstr(text, uses[1]) && !strstr(text, uses[2]))
            return *digit;
    }
    return 0;
}

static void add_prelude(struct buf *out, const char *script, char descriptor)
{
    /* "dir:$PYTHONPATH" with PYTHONPATH unset has an empty entry, the current directory, which the Job may rely on. */
    bool joins_blindly = false;
    static const char *const joins[] = {
        ":$PYTHONPATH", ":${PYTHONPATH}", "$PYTHONPATH:", "${PYTHONPATH}:", "${PYTHONPATH:-}", "${PYTHONPATH-}"};
    for (size_t i = 0; i < COUNT_OF(joins); i++)
        for (const char *at = script; (at = strstr(at, joins[i])); at++)
            joins_blindly |= at == script || at[-1] != '+';

    const char *at = embedded_find("src/action/instrument/prelude.sh.in")->text;
    while (*at == '#')
        at += strcspn(at, "\n") + 1;
    for (; *at; at++) {
        if (text_starts(at, "@HOOK@\n"))
            buf_add_text(out, embedded_find("src/action/instrument/rank_hook.py.in")->text);
        else if (text_starts(at, "@REST@"))
            buf_add_text(out, joins_blindly ? ":${PYTHONPATH-}" : "${PYTHONPATH:+:$PYTHONPATH}");
        else
            buf_add_char(out, *at == '9' ? descriptor : *at);
        at += text_starts(at, "@HOOK@\n") ? strlen("@HOOK@") : text_starts(at, "@REST@") ? strlen("@REST") : 0;
    }
    buf_add_text(out, ENDS);
}

static void note_change(strings *changes, char *phrase)
{
    if (changes)
        strings_add(changes, phrase);
    free(phrase);
}

static void rewrite(cJSON *script, const struct survey *survey, char descriptor, strings *changes)
{
    const char *text = script->valuestring;
    struct buf out = {0};
    edits list = {0};
    buf_add_text(&out, BEGINS);
    for (size_t i = 0; i < survey->greps.count; i++) {
        if (is_line_buffered(text + survey->greps.items[i]))
            continue;
        buf_printf(&out, " %zu", i + 1);
        vec_push(&list, (struct edit){survey->greps.items[i], 0, LINE_BUFFERED});
    }
    buf_add_char(&out, '\n');
    if (list.count)
        note_change(changes, mem_printf("line-buffer %zu grep%s after tee, so that blocks reach the log at once",
                                        list.count, list.count > 1 ? "s" : ""));
    note_change(changes, mem_strdup("add a prelude that has every rank but 0 write its block lines to the log"));
    note_change(changes, mem_strdup("sample each rank's stack, unless RFTOP_SAMPLING is off"));
    if (survey->paths.count)
        note_change(changes, mem_strdup("keep the prelude's hook first where the script sets PYTHONPATH"));
    vec_each (offset, &survey->paths)
        vec_push(&list, (struct edit){*offset, 0, HOOK_FIRST});
    add_prelude(&out, text, descriptor);
    apply(script, &out, text, &list);
}

static const char *objection(const char *text, const struct survey *survey)
{
    size_t growth = survey->greps.count * 2 * strlen(LINE_BUFFERED) + survey->paths.count * strlen(HOOK_FIRST);
    if (strlen(text) + growth > MAX_SCRIPT)
        return "its script would become too long for one argument";
    if (survey->cut)
        return "its script is too large or too deeply nested to be read";
    if (strstr(text, "RFTOP_HOOK") || strstr(text, "RFTOP_LOG") || strstr(text, "# rftop --instrument"))
        return "its script holds part of an earlier prelude; remove what is left of it";
    return free_descriptor(text) ? NULL : "its script uses every descriptor from 3 to 9";
}

bool instrument_add(cJSON *job, strings *changes, struct error *error)
{
    if (instrument_present(job))
        return true;
    const cJSON *container, *containers = containers_of(job);
    cJSON *chosen = NULL;
    const char *why = "no container's command is a `bash -c` or `sh -c` script";
    int candidates = 0;
    cJSON_ArrayForEach (container, containers) {
        cJSON *script = script_of(container);
        if (!script)
            continue;
        struct survey survey = survey_script(script->valuestring);
        why = "its script starts no ranks with torchrun, and has no `| tee FILE | grep`";
        if (survey.launches || survey.greps.count || survey.cut) {
            chosen = script;
            candidates++;
        }
        survey_free(&survey);
    }
    struct survey survey = survey_script(chosen ? chosen->valuestring : "");
    if (chosen)
        why = candidates > 1 ? "more than one container looks like the benchmark"
                             : objection(chosen->valuestring, &survey);
    if (chosen && !why)
        rewrite(chosen, &survey, free_descriptor(chosen->valuestring), changes);
    survey_free(&survey);
    return !why || error_set(error, STATUS_USAGE,
                             "cannot instrument this Job: %s. Launch it without --instrument: the tap "
                             "still shows blocks as they are written",
                             why);
}

void instrument_greps(cJSON *job)
{
    const cJSON *container;
    cJSON_ArrayForEach (container, containers_of(job)) {
        cJSON *script = script_of(container);
        struct survey survey = survey_script(script ? script->valuestring : "");
        edits list = {0};
        vec_each (offset, &survey.greps)
            vec_push(&list, (struct edit){*offset, 0, LINE_BUFFERED});
        if (list.count)
            apply(script, &(struct buf){0}, script->valuestring, &list);
        survey_free(&survey);
    }
}

void instrument_remove(cJSON *job, strings *changes)
{
    cJSON *script = instrumented_script(job);
    if (!script)
        return;
    const char *begins = strstr(script->valuestring, BEGINS), *numbers = begins + strlen(BEGINS);
    char *text = mem_printf("%.*s%s", (int)(begins - script->valuestring), script->valuestring,
                            strstr(begins, ENDS) + strlen(ENDS));
    struct survey survey = survey_script(text);
    edits list = {0};
    for (unsigned long last = 0; numbers[0] == ' ' && isdigit((unsigned char)numbers[1]);) {
        char *end;
        unsigned long number = strtoul(numbers, &end, 10);
        numbers = end;
        if (number > last && number <= survey.greps.count &&
            text_starts(text + survey.greps.items[number - 1], LINE_BUFFERED))
            vec_push(&list, (struct edit){survey.greps.items[number - 1], strlen(LINE_BUFFERED), ""});
        last = MAX_OF(last, number);
    }
    for (const char *at = text; (at = strstr(at, HOOK_FIRST)); at++)
        vec_push(&list, (struct edit){(size_t)(at - text), strlen(HOOK_FIRST), ""});
    note_change(changes, mem_strdup("remove the instrumentation: only rank 0 prints, and grep may hold lines back"));
    apply(script, &(struct buf){0}, text, &list);
    survey_free(&survey);
    free(text);
}
