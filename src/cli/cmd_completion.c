#include "base/embedded.h"
#include "base/text.h"
#include "cli/command.h"

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *shell = invocation->arguments.items[0];
    char *path = mem_printf("src/cli/completion.%s.in", shell);
    const struct embedded_file *script = embedded_find(path);
    free(path);
    if (script)
        fwrite(script->text, 1, script->length, stdout);
    else
        error_format(error, STATUS_USAGE, "there is no completion for \"%s\". Choose from: bash zsh fish", shell);
    return error->status;
}

const struct command command_completion = {.name = "completion",
                                           .arguments = "SHELL",
                                           .summary = "print the completion script for bash, zsh or fish",
                                           .order = 200,
                                           .least_arguments = 1,
                                           .most_arguments = 1,
                                           .run = run};
