#include "action/manifest/script.h"

#include "action/manifest/script_shell.h"

static shell_runner shell_run;

static void run_pipeline(struct shell *shell, struct shell_scope scope, const struct script_node *node,
                         struct buf *said)
{
    struct buf upstream = {0};
    size_t inherited = strlen(scope.upstream), count = node->children.count;
    buf_add_text(&upstream, scope.upstream);
    for (size_t at = 0; at < count && shell_spend(shell, upstream.length); at++) {
        struct buf downstream = {0}, own = {0};
        struct shell_scope inner = scope;
        for (size_t later = at + 1; later < count; later++) {
            buf_add_text(&downstream, "| ");
            script_add_written(&downstream, node->children.items[later]);
        }
        buf_add_text(&downstream, scope.downstream);
        inner.upstream = buf_text(&upstream);
        inner.downstream = buf_text(&downstream);
        inner.tested |= node->tested;
        inner.condition |= node->condition;
        if (shell_spend(shell, downstream.length))
            shell_run(shell, inner, node->children.items[at], &own);
        buf_printf(&upstream, "%s%s", upstream.length ? " | " : "", buf_text(&own));
        buf_free(&downstream);
        buf_free(&own);
    }
    buf_add_text(said, buf_text(&upstream) + inherited);
    buf_free(&upstream);
}

static void run_list(struct shell *shell, struct shell_scope scope, const struct script_node *node, struct buf *said)
{
    struct shell_options outer = shell->options;
    size_t variables = shell->variables.count;
    vec_each (child, &node->children) {
        if ((*child)->kind != SCRIPT_PIPELINE)
            continue;
        buf_add_text(said, child == node->children.items ? "" : "; ");
        shell_run(shell, scope, *child, said);
    }
    if (node->kind != SCRIPT_LIST) {
        shell_forget_after(shell, variables);
        shell->options = outer;
    }
}

static void redirect(struct shell *shell, struct shell_scope *scope, const struct script_node *node, step_words *files)
{
    vec_each (child, &node->children) {
        if ((*child)->kind != SCRIPT_INPUT && (*child)->kind != SCRIPT_OUTPUT)
            continue;
        shell_expand(shell, *scope, (*child)->children.items[0], false, files);
        *((*child)->kind == SCRIPT_INPUT ? &scope->upstream : &scope->output) =
            buf_text(&files->items[files->count - 1].text);
    }
}

static void shell_run(struct shell *shell, struct shell_scope scope, const struct script_node *node, struct buf *said)
{
    step_words files = {0};
    shell->cut |= shell->depth >= SHELL_MAX_DEPTH;
    if (shell->depth >= SHELL_MAX_DEPTH || !shell_spend(shell, 1))
        return;
    shell->depth++;
    redirect(shell, &scope, node, &files);
    if (node->kind == SCRIPT_FUNCTION)
        vec_push(&shell->functions, (struct shell_function){node, scope.script});
    else if (node->kind == SCRIPT_COMMAND)
        shell_run_command(shell, scope, node, said);
    else if (node->kind == SCRIPT_PIPELINE)
        run_pipeline(shell, scope, node, said);
    else
        run_list(shell, scope, node, said);
    step_words_free(&files);
    shell->depth--;
}

bool script_walk(const cJSON *container, step_visitor *visitor, void *context)
{
    struct shell shell = {.run = shell_run, .container = container, .visit = visitor, .context = context};
    shell_run_container(&shell);
    shell_forget_after(&shell, 0);
    vec_free(&shell.variables);
    vec_free(&shell.functions);
    step_words_free(&shell.traps);
    vec_each (tree, &shell.trees)
        script_tree_free(*tree);
    vec_free(&shell.trees);
    return !shell.cut;
}
