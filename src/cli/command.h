/* A command, and what it is given. Each cmd_NAME.c defines `const struct command command_NAME`; the build lists them,
 * and parsing, --help and the completions all work from these tables. */
#ifndef RFTOP_CLI_COMMAND_H
#define RFTOP_CLI_COMMAND_H

#include "base/loop.h"
#include "base/settings.h"

struct option_spec {
    const char *name;    /* "output", for --output */
    char letter;         /* 'o', or 0 */
    const char *value;   /* "FORMAT"; NULL for a switch. FILE, DIR and SOURCE are completed as such. */
    const char *choices; /* "text json": checked when parsing, and completed. Or NULL. */
    const char *help;
};

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct invocation {
    const struct command *command;
    VEC(const char *) arguments;
    VEC(struct given_option) options;
    struct settings settings;
    struct loop *loop;
};

#define ANY_NUMBER (-1)

struct command {
    const char *name;      /* "" for the monitor */
    const char *arguments; /* "SOURCE...", "MANIFEST", "" */
    const char *summary;   /* one line, no full stop; NULL hides the command */
    int order;             /* its place in --help */
    int least_arguments, most_arguments;
    const struct option_spec *options; /* ended by an entry with no name; or NULL */
    /* Returns the exit status. If it has set `error`, the message is printed for it. */
    enum status (*run)(struct invocation *invocation, struct error *error);
};

extern const struct command *const commands[]; /* ended by NULL */
extern const struct option_spec global_options[];

const struct command *command_find(const char *name);

bool option_given(const struct invocation *invocation, const char *name);
/* The last value given, or `otherwise`. */
const char *option_value(const struct invocation *invocation, const char *name, const char *otherwise);
/* Appends every value given. */
void option_values(const struct invocation *invocation, const char *name, strings *values);
/* Leaves `number` alone if the option was not given; refuses anything but a number from `least` to `most`. */
bool option_number(const struct invocation *invocation, const char *name, double least, double most, double *number,
                   struct error *error);

/* Takes SIGINT, SIGTERM and SIGHUP, or with a NULL callback gives them back. One that is ignored, as under nohup,
 * stays so. */
void cli_on_stop_signals(struct loop *loop, loop_callback *callback, void *context);

/* Prints "rftop: ..." and a newline to standard error, masked and safe for a terminal. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
