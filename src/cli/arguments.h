/* The command line: parsing it into an invocation, and describing it. */
#ifndef RFTOP_CLI_ARGUMENTS_H
#define RFTOP_CLI_ARGUMENTS_H

#include "cli/command.h"

/* Options may come before or after the command. The invocation borrows from `argv`. */
bool arguments_parse(struct invocation *invocation, int argc, char **argv, struct error *error);
/* Help for one command, or for the whole program if that is the monitor. */
/* The command's own or global option that a word such as "-o" or "--output=json" names, or NULL. */
const struct option_spec *arguments_find_option(const struct command *command, const char *word, const char **attached);
void arguments_print_help(const struct command *command, FILE *out);

#endif
