/* Simple commands: what each does to the imagined shell, and how it is described. */
#include "action/manifest/script_shell.h"
#include "base/file.h"
#include "base/redact.h"

#define STEP_COST 256 /* so that many empty commands reach the limit too */

/* A simple command, expanded. */
struct call {
    struct shell *shell;
    struct shell_scope scope;
    struct step step;
    const struct script_node *heredoc;
};

/* The program's argument of this number, where 0 is the program; "" past the last. */
static const char *argument(const struct call *call, size_t number)
{
    return call->step.program + number < call->step.words.count
               ? buf_text(&call->step.words.items[call->step.program + number].text)
               : "";
}

static size_t argument_count(const struct call *call)
{
    return call->step.words.count - call->step.program;
}

static const char *program(const struct call *call)
{
    return strchr(argument(call, 0), ' ') ? argument(call, 0) : file_base_name(argument(call, 0));
}

static bool is_assignment(const char *text)
{
    size_t length = script_name_length(text);
    return length && (text[length] == '=' || text_starts(text + length, "+="));
}

static bool is_written_assignment(const struct script_node *word)
{
    const struct script_node *first = word->children.count ? word->children.items[0] : NULL;
    return first && first->kind == SCRIPT_TEXT && !first->quoted && is_assignment(buf_text(&first->text));
}

static void note_secret(struct step *step, const char *secret, struct spot spot)
{
    struct fact *fact = &step->facts[FACT_SECRET];
    if (secret && !fact->text.length) {
        fact_mark(fact, spot);
        buf_add_text(&fact->text, secret);
    }
}

static void note_set(struct step *step, const struct shell_variable *variable)
{
    fact_mark(&step->facts[FACT_SETS], variable->spot);
    buf_printf(&step->facts[FACT_SETS].text, "%s=%s\n", variable->name, variable->value);
    note_secret(step, variable->secret, variable->spot);
}

static struct shell_variable *assign(struct call *call, const struct step_word *word)
{
    const char *text = buf_text(&word->text);
    struct slice name = {text, script_name_length(text)};
    const struct shell_variable *old = text[name.length] == '+' ? shell_find(call->shell, name) : NULL;
    char *value = mem_printf("%s%s", old && old->value ? old->value : "", strchr(text, '=') + 1);
    struct shell_variable *variable = shell_set(call->shell, name, value, word->secret, word->spot);
    note_set(&call->step, variable);
    free(value);
    return variable;
}

/* Steps over assignments and over programs that only run another, such as `env A=1 timeout 60`. */
static void skip_wrappers(struct call *call, bool temporary)
{
    for (const char *wrapper = ""; argument_count(call); call->step.program++) {
        const struct step_word *word = &call->step.words.items[call->step.program];
        const char *text = argument(call, 0);
        if (is_assignment(text)) {
            assign(call, word)->exported |= temporary;
        } else if (text_equal(wrapper, "env") && text_equal(text, "-u") && argument_count(call) > 1) {
            shell_set(call->shell, slice_of(argument(call, 1)), NULL, NULL, word->spot);
            call->step.program++;
        } else if (script_is_among(program(call), "env exec time nohup sudo nice setsid stdbuf unbuffer timeout")) {
            wrapper = program(call);
        } else if (!*wrapper || !*text || !strchr("-0123456789", *text)) {
            return;
        }
    }
}

static void set_option(struct shell_options *options, const char *name, bool on)
{
    bool *option = script_is_among(name, "e errexit")     ? &options->errexit
                   : script_is_among(name, "x xtrace")    ? &options->xtrace
                   : script_is_among(name, "a allexport") ? &options->allexport
                   : text_equal(name, "pipefail")         ? &options->pipefail
                                                          : NULL;
    if (option)
        *option = on;
}

/* Reads the options of `set` or of a shell. Returns the number of the first argument that is not one. */
static size_t read_options(const struct call *call, struct shell_options *options, bool *runs_text)
{
    size_t at = 1;
    for (const char *flags; *(flags = argument(call, at)) == '-' || *flags == '+'; at++) {
        for (const char *letter = flags + 1; *letter && flags[1] != '-'; letter++) {
            *runs_text |= *letter == 'c';
            set_option(options, *letter == 'o' ? argument(call, ++at) : (char[]){*letter, '\0'}, *flags == '-');
        }
    }
    return at;
}

static void declare(struct call *call)
{
    bool exports = text_equal(program(call), "export"), local = text_equal(program(call), "local");
    for (size_t at = 1; at < argument_count(call); at++) {
        const struct step_word *word = &call->step.words.items[call->step.program + at];
        const char *text = argument(call, at);
        struct shell_variable *variable = NULL;
        if (*text == '-')
            exports = text_equal(text, "-n") ? false : exports || strchr(text, 'x');
        else if (is_assignment(text))
            variable = assign(call, word);
        else if (local)
            variable = shell_set(call->shell, slice_of(text), NULL, NULL, word->spot);
        else if ((variable = shell_find(call->shell, slice_of(text))))
            variable->exported = exports;
        if (variable) {
            variable->exported |= exports;
            variable->local |= local;
        }
    }
}

/* Gives every name among the arguments one value. */
static void set_named(struct call *call, const char *value)
{
    for (size_t at = 1; at < argument_count(call); at++)
        if (script_name_length(argument(call, at)))
            shell_set(call->shell, slice_of(argument(call, at)), value, NULL, call->step.spot);
}

static char *join_arguments(const struct call *call, size_t from)
{
    struct buf joined = {0};
    for (size_t at = from; at < argument_count(call); at++)
        buf_printf(&joined, "%s%s", at > from ? " " : "", argument(call, at));
    return buf_take(&joined);
}

static void run_builtin(struct call *call)
{
    const char *name = program(call);
    char *value = NULL;
    bool unused = false;
    if (script_is_among(name, "export declare typeset local readonly"))
        declare(call);
    else if (text_equal(name, "set"))
        read_options(call, &call->shell->options, &unused);
    else if (text_equal(name, "unset"))
        set_named(call, NULL);
    else if (script_is_among(name, "read mapfile readarray"))
        set_named(call, value = mem_printf("$(%s)", call->scope.upstream));
    else if (text_equal(name, "for"))
        shell_set(call->shell, slice_of(argument(call, 1)), value = join_arguments(call, 3), NULL, call->step.spot);
    else if (text_equal(name, "shift") && call->scope.arguments)
        for (long left = MAX_OF(strtol(argument(call, 1), NULL, 10), 1); left && call->scope.arguments->count; left--) {
            free(call->scope.arguments->items[0]);
            vec_remove(call->scope.arguments, 0);
        }
    free(value);
}

static void run_text(struct call *call, const char *text, struct spot spot, struct buf *said)
{
    struct shell *shell = call->shell;
    struct shell_scope scope = call->scope;
    if (!shell_spend(shell, strlen(text) * 16)) /* a tree is larger than its text */
        return;
    struct script_node *tree = script_parse(text, spot.line, &shell->cut);
    vec_push(&shell->trees, tree); /* its functions may be called later */
    scope.script = spot.value;
    shell->run(shell, scope, tree, said);
}

static void run_shell(struct call *call, struct buf *said)
{
    struct shell *shell = call->shell;
    struct shell_options outer = shell->options;
    size_t variables = shell->variables.count;
    step_words outer_traps = shell->traps;
    bool runs_text = false;
    shell->options = (struct shell_options){0};
    shell->traps = (step_words){0};
    size_t at = read_options(call, &shell->options, &runs_text);
    if (runs_text && at < argument_count(call))
        run_text(call, argument(call, at), call->step.words.items[call->step.program + at].spot, said);
    else if (call->heredoc)
        run_text(call, buf_text(&call->heredoc->text), (struct spot){call->scope.script, call->heredoc->line}, said);
    for (size_t trap = 0; trap < shell->traps.count; trap++)
        run_text(call, buf_text(&shell->traps.items[trap].text), shell->traps.items[trap].spot, said);
    step_words_free(&shell->traps);
    shell_forget_after(shell, variables);
    shell->traps = outer_traps;
    shell->options = outer;
}

/* Its index, or -1. */
static long find_function(struct shell *shell, const char *name)
{
    for (size_t at = shell->functions.count; at-- > 0 && shell_spend(shell, 1);)
        if (text_equal(buf_text(&shell->functions.items[at].node->text), name))
            return shell->functions.items[at].running ? -1 : (long)at;
    return -1;
}

static void run_function(struct call *call, long index, struct buf *said)
{
    struct shell *shell = call->shell;
    struct shell_function function = shell->functions.items[index];
    struct shell_scope scope = call->scope;
    strings arguments = {0};
    size_t first = shell->variables.count;
    for (size_t at = 1; at < argument_count(call); at++)
        strings_add(&arguments, argument(call, at));
    scope.arguments = &arguments;
    scope.script = function.script;
    shell->functions.items[index].running = true;
    vec_each (body, &function.node->children)
        shell->run(shell, scope, *body, said);
    shell->functions.items[index].running = false;
    for (size_t at = first; at < shell->variables.count; at++)
        shell->variables.items[at].expired |= shell->variables.items[at].local;
    strings_free(&arguments);
}

/* Comments are left out of a here-document: in shell and Python alike they start with "#". */
static void describe_heredoc(struct fact *fact, const struct script_node *heredoc, const cJSON *script)
{
    fact_mark(fact, (struct spot){script, heredoc->line});
    for (const char *line = buf_text(&heredoc->text); *line; line += strcspn(line, "\n") + 1) {
        buf_add(&fact->text, line, line[strspn(line, " \t")] == '#' ? 0 : strcspn(line, "\n"));
        buf_add_char(&fact->text, '\n');
    }
}

static void describe_words(struct call *call, bool only_program)
{
    struct fact *command = &call->step.facts[FACT_COMMAND];
    struct buf scratch = {0};
    for (size_t at = 0; at < argument_count(call) && !(at && only_program); at++) {
        const struct step_word *word = &call->step.words.items[call->step.program + at];
        struct slice text = slice_of(buf_text(&word->text));
        buf_add_text(&command->text, at ? " " : "");
        fact_mark(command, word->spot);
        buf_add_text(&command->text, at ? text.data : program(call));
        note_secret(&call->step, word->secret, word->spot);
        if (call->shell->options.xtrace && redact(text, &scratch).data != text.data)
            note_secret(&call->step, "a credential", word->spot);
    }
    buf_free(&scratch);
}

static void visit(struct call *call)
{
    struct shell *shell = call->shell;
    struct fact *facts = call->step.facts;
    shell_describe_environment(shell, &facts[FACT_ENVIRONMENT]);
    buf_add_text(&facts[FACT_UPSTREAM].text, call->scope.upstream);
    buf_add_text(&facts[FACT_DOWNSTREAM].text, call->scope.downstream);
    buf_add_text(&facts[FACT_OUTPUT].text, call->scope.output);
    buf_printf(&facts[FACT_STATE].text, "%s%s%s%s%s%s", shell->options.errexit ? "errexit " : "",
               shell->options.pipefail ? "pipefail " : "", shell->options.xtrace ? "xtrace " : "",
               call->scope.tested ? "tested " : "", call->scope.condition ? "condition " : "",
               call->scope.captured ? "captured " : "");
    size_t work = STEP_COST;
    for (int kind = 0; kind < FACT_KINDS; kind++)
        work += facts[kind].text.length;
    if (shell_spend(shell, work))
        shell->visit(shell->context, &call->step);
}

static void run_call(struct call *call, struct buf *said)
{
    struct shell *shell = call->shell;
    size_t first_temporary = shell->variables.count;
    bool only_assigns = true;
    vec_each (word, &call->step.words)
        only_assigns &= is_assignment(buf_text(&word->text));
    skip_wrappers(call, !only_assigns);
    size_t last_temporary = only_assigns ? first_temporary : shell->variables.count;

    long function = find_function(shell, argument(call, 0));
    bool is_shell = script_is_among(program(call), "bash sh dash ash zsh ksh"), runs_text = false;
    bool evaluates = script_is_among(program(call), "eval trap");
    if (is_shell)
        read_options(call, &(struct shell_options){0}, &runs_text);
    /* A script is no argument to match: its commands are visited one by one. */
    describe_words(call, runs_text || evaluates);
    if (call->heredoc && !is_shell)
        describe_heredoc(&call->step.facts[FACT_HEREDOC], call->heredoc, call->scope.script);
    run_builtin(call);
    visit(call);

    if (function >= 0) {
        run_function(call, function, said);
    } else if (runs_text || (is_shell && call->heredoc)) {
        run_shell(call, said);
    } else if (text_equal(program(call), "trap")) {
        vec_push(&shell->traps, (struct step_word){.spot = call->step.spot});
        buf_add_text(&shell->traps.items[shell->traps.count - 1].text, argument(call, 1));
    } else if (evaluates) {
        char *text = join_arguments(call, 1);
        run_text(call, text, call->step.spot, said);
        free(text);
    } else {
        buf_add_text(said, buf_text(&call->step.facts[FACT_COMMAND].text));
    }
    for (size_t at = first_temporary; at < last_temporary; at++)
        shell->variables.items[at].expired = true;
}

void shell_run_command(struct shell *shell, struct shell_scope scope, const struct script_node *node, struct buf *said)
{
    struct call call = {.shell = shell, .scope = scope, .step.spot = {scope.script, node->line}};
    /* A substitution's status is the command's own only when the command is nothing but assignments. */
    vec_each (child, &node->children)
        scope.tested |= (*child)->kind == SCRIPT_WORD && !is_written_assignment(*child);
    vec_each (child, &node->children)
        if ((*child)->kind == SCRIPT_WORD)
            shell_expand(shell, scope, *child, !is_written_assignment(*child), &call.step.words);
        else if ((*child)->kind == SCRIPT_HEREDOC)
            call.heredoc = *child;
    script_add_written(&call.step.facts[FACT_WRITTEN].text, node);
    run_call(&call, said);
    step_free(&call.step);
}

static void set_from_env(struct shell *shell, struct shell_scope scope, const cJSON *entry)
{
    const char *name = json_text_or(entry, "name", "");
    const cJSON *given = json_at(entry, "value");
    struct call call = {.shell = shell, .scope = scope, .step.spot = {entry}};
    char *value = json_at(entry, "valueFrom")                              ? mem_printf("$%s", name)
                  : cJSON_IsString(given) || !given || cJSON_IsNull(given) ? mem_strdup(json_text_or(given, "", ""))
                                                                           : cJSON_PrintUnformatted(given);
    struct shell_variable *variable =
        shell_set(shell, slice_of(name), value, json_at(entry, "valueFrom.secretKeyRef") ? name : NULL, call.step.spot);
    variable->exported = true;
    note_set(&call.step, variable);
    visit(&call);
    step_free(&call.step);
    free(value);
}

void shell_run_container(struct shell *shell)
{
    const cJSON *container = shell->container, *item;
    struct shell_scope scope = {.upstream = "", .downstream = "", .output = ""};
    struct call call = {.shell = shell, .scope = scope, .step.spot = {container}};
    struct buf said = {0};
    cJSON_ArrayForEach (item, json_at(container, "env"))
        set_from_env(shell, scope, item);
    for (const char *const *list = (const char *const[]){"command", "args", NULL}; *list; list++) {
        cJSON_ArrayForEach (item, json_at(container, *list)) {
            vec_push(&call.step.words, (struct step_word){.spot = {item}});
            buf_add_text(&call.step.words.items[call.step.words.count - 1].text, json_text_or(item, "", ""));
        }
    }
    run_call(&call, &said);
    step_free(&call.step);
    buf_free(&said);
}
