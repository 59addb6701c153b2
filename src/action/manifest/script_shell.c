#include "action/manifest/script_shell.h"

#include "base/map.h"
#include "base/redact.h"

#define BLANKS " \t\n"

bool shell_spend(struct shell *shell, size_t work)
{
    shell->work += work;
    shell->cut |= shell->work > SHELL_MAX_WORK;
    return shell->work <= SHELL_MAX_WORK;
}

struct shell_variable *shell_find(struct shell *shell, struct slice name)
{
    for (size_t at = shell->variables.count; at-- > 0 && shell_spend(shell, 1);) {
        struct shell_variable *variable = &shell->variables.items[at];
        if (!variable->expired && slice_is(name, variable->name))
            return variable;
    }
    return NULL;
}

struct shell_variable *shell_set(struct shell *shell, struct slice name, const char *value, const char *secret,
                                 struct spot spot)
{
    const struct shell_variable *old = shell_find(shell, name);
    struct shell_variable variable = {.name = mem_strndup(name.data, name.length), .spot = spot};
    variable.exported = value && ((old && old->exported) || shell->options.allexport);
    variable.local = old && old->local;
    if (value && *value && redact_is_secret_name(variable.name)) {
        variable.value = mem_printf("$%s", variable.name);
        variable.secret = mem_strdup(variable.name);
    } else if (value) {
        variable.value = mem_strndup(value, strnlen(value, SHELL_MAX_VALUE));
        variable.secret = mem_strdup(secret);
    }
    shell_spend(shell, sizeof variable + (variable.value ? strlen(variable.value) : 0));
    vec_push(&shell->variables, variable);
    return &shell->variables.items[shell->variables.count - 1];
}

void shell_forget_after(struct shell *shell, size_t count)
{
    while (shell->variables.count > count) {
        struct shell_variable *variable = &shell->variables.items[--shell->variables.count];
        free(variable->name);
        free(variable->value);
        free(variable->secret);
    }
}

void shell_describe_environment(struct shell *shell, struct fact *fact)
{
    struct map newest = {0};
    for (size_t at = shell->variables.count; at-- > 0 && shell_spend(shell, 1);) {
        const struct shell_variable *variable = &shell->variables.items[at];
        if (variable->expired || map_insert(&newest, slice_of(variable->name), at)->value != at ||
            !variable->exported || !variable->value)
            continue;
        fact_mark(fact, variable->spot);
        buf_printf(&fact->text, "%s=%.*s\n", variable->name, (int)strcspn(variable->value, "\n"), variable->value);
    }
    map_free(&newest);
}

struct expansion {
    struct shell *shell;
    struct shell_scope scope;
    step_words *words;
    struct spot spot;
    const struct script_node *node;
    bool split;
    bool open; /* the last of `words` is still being added to */
};

static void expand_parts(struct expansion *expansion, const struct script_node *word);

static void add_piece(struct expansion *expansion, struct slice piece, const char *secret)
{
    if (!expansion->open)
        vec_push(expansion->words, (struct step_word){.spot = expansion->spot, .node = expansion->node});
    expansion->open = true;
    struct step_word *word = &expansion->words->items[expansion->words->count - 1];
    if (shell_spend(expansion->shell, piece.length + sizeof *word))
        buf_add(&word->text, piece.data, piece.length);
    if (!word->secret)
        word->secret = mem_strdup(secret);
}

static void add_value(struct expansion *expansion, const char *value, const char *secret, bool quoted)
{
    if (quoted || !expansion->split) {
        add_piece(expansion, slice_of(value), secret);
        return;
    }
    while (*value && !expansion->shell->cut) {
        size_t length = strcspn(value, BLANKS);
        if (length)
            add_piece(expansion, (struct slice){value, length}, secret);
        else
            expansion->open = false;
        value += MAX_OF(length, 1);
    }
}

static void add_arguments(struct expansion *expansion, const strings *arguments)
{
    vec_each (argument, arguments) {
        if (argument != arguments->items)
            add_value(expansion, " ", NULL, false);
        add_value(expansion, *argument, NULL, true);
    }
}

/* What cannot be known stays as it was written. */
static void add_unknown(struct expansion *expansion, const char *name, bool secret)
{
    add_piece(expansion, slice_of("$"), NULL);
    add_piece(expansion, slice_of(name), secret ? name : NULL);
}

static void expand_variable(struct expansion *expansion, const struct script_node *node)
{
    const char *name = buf_text(&node->text);
    const strings *arguments = expansion->scope.arguments;
    const struct shell_variable *variable = shell_find(expansion->shell, slice_of(name));
    const char *value = variable ? variable->value : NULL;
    bool secret = !variable && redact_is_secret_name(name); /* envFrom may supply it */
    if (arguments && *name >= '1' && *name <= '9')
        value = (size_t)(*name - '1') < arguments->count ? arguments->items[*name - '1'] : "";
    bool set = secret || (value && *value);

    if (arguments && (*name == '@' || *name == '*'))
        add_arguments(expansion, arguments);
    else if (node->operation == '#')
        add_unknown(expansion, "#", false);
    else if ((node->operation == '-' && !set) || (node->operation == '+' && set))
        expand_parts(expansion, node->children.items[0]);
    else if (value)
        add_value(expansion, value, variable ? variable->secret : NULL, node->quoted);
    else if (node->operation != '+' && !variable)
        add_unknown(expansion, name, secret);
}

/* The kubelet replaces $(NAME) with the value from `env` before the shell sees it. */
static const struct shell_variable *kubelet_variable(struct shell *shell, const struct script_node *node)
{
    const struct shell_variable *variable = NULL;
    const cJSON *entry;
    struct buf name = {0};
    if (node->children.count == 1)
        script_add_written(&name, node->children.items[0]);
    cJSON_ArrayForEach (entry, json_at(shell->container, "env"))
        if (shell_spend(shell, 1) && text_equal(json_text(entry, "name"), buf_text(&name)))
            variable = shell_find(shell, slice_of(buf_text(&name)));
    buf_free(&name);
    return variable && variable->value ? variable : NULL;
}

/* The output is unknown, so the commands stand for it: a rule can then see where a value came from. */
static void expand_substitution(struct expansion *expansion, const struct script_node *node)
{
    const struct shell_variable *variable = kubelet_variable(expansion->shell, node);
    struct shell_scope scope = expansion->scope;
    struct buf said = {0};
    if (variable) {
        add_value(expansion, variable->value, variable->secret, true);
        return;
    }
    scope.upstream = scope.downstream = scope.output = "";
    scope.tested |= node->tested;
    scope.captured = true;
    buf_add_text(&said, "$(");
    expansion->shell->run(expansion->shell, scope, node, &said);
    buf_add_char(&said, ')');
    add_piece(expansion, slice_of(said.data), NULL);
    buf_free(&said);
}

static void expand_parts(struct expansion *expansion, const struct script_node *word)
{
    vec_each (part, &word->children)
        if ((*part)->kind == SCRIPT_VARIABLE)
            expand_variable(expansion, *part);
        else if ((*part)->kind == SCRIPT_SUBSTITUTION)
            expand_substitution(expansion, *part);
        else
            add_piece(expansion, slice_of(buf_text(&(*part)->text)), NULL);
}

void shell_expand(struct shell *shell, struct shell_scope scope, const struct script_node *word, bool split,
                  step_words *words)
{
    struct expansion expansion = {shell, scope, words, {scope.script, word->line}, word, split, false};
    if (!split)
        add_piece(&expansion, slice_of(""), NULL);
    expand_parts(&expansion, word);
}
