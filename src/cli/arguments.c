#include "cli/arguments.h"

#include <sys/stat.h>

#include "base/text.h"

/* The option that a word names, and any value attached to it: --name=value, -ovalue or -o=value. */
static const struct option_spec *match(const struct option_spec *options, const char *word, const char **attached)
{
    bool is_long = word[1] == '-';
    struct slice name = {word + 2, is_long ? strcspn(word + 2, "=") : 0};
    const char *rest = name.data + name.length;
    *attached = *rest == '=' ? rest + 1 : *rest ? rest : NULL;
    for (const struct option_spec *spec = options; spec && spec->name; spec++)
        if (is_long ? slice_is(name, spec->name) : spec->letter == word[1])
            return spec;
    return NULL;
}

const struct option_spec *arguments_find_option(const struct command *command, const char *word, const char **attached)
{
    const struct option_spec *spec = match(command->options, word, attached);
    return spec ? spec : match(global_options, word, attached);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1];
}

static bool takes_next_word(const char *word)
{
    const char *attached;
    const struct option_spec *spec = match(global_options, word, &attached);
    for (const struct command *const *command = commands; !spec && *command; command++)
        spec = match((*command)->options, word, &attached);
    return spec && spec->value && !attached;
}

/* Where the first word that is neither an option nor an option's value stands, or 0. */
static int first_plain_word(int argc, char **argv)
{
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        if (!is_option(argv[at]))
            return at;
        at += takes_next_word(argv[at]);
    }
    return 0;
}

static const char *usage_hint(const struct command *command, char *text, size_t size)
{
    snprintf(text, size, "See `rftop %s%s--help`.", command->name, *command->name ? " " : "");
    return text;
}

static bool unknown_option(const struct command *command, const char *word, struct error *error)
{
    VEC(const char *) names = {0};
    char hint[64], *name = mem_strndup(word, strcspn(word, "="));
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
        vec_push(&names, spec->name);
    for (const struct option_spec *spec = global_options; spec->name; spec++)
        vec_push(&names, spec->name);
    vec_push(&names, NULL);
    error_format(error, STATUS_USAGE, "unknown option %s; the nearest is --%s. %s", name,
                 text_nearest(name + strspn(name, "-"), names.items), usage_hint(command, hint, sizeof hint));
    vec_free(&names);
    free(name);
    return false;
}

static bool is_choice(const char *choices, const char *value)
{
    for (struct slice rest = slice_of(choices), word; (word = slice_next_word(&rest)).length;)
        if (slice_is(word, value))
            return true;
    return false;
}

static bool take_option(struct invocation *invocation, char **argv, int *at, struct error *error)
{
    const char *word = argv[*at], *value;
    const struct option_spec *spec = arguments_find_option(invocation->command, word, &value);
    if (!spec)
        return unknown_option(invocation->command, word, error);
    if (!spec->value && value)
        return error_set(error, STATUS_USAGE, "--%s takes no value. Give it alone.", spec->name);
    if (!value)
        value = spec->value ? argv[++*at] : "";
    if (!value)
        return error_set(error, STATUS_USAGE, "--%s needs a value: --%s %s", spec->name, spec->name, spec->value);
    if (spec->choices && !is_choice(spec->choices, value))
        return error_set(error, STATUS_USAGE, "--%s cannot be \"%s\". Choose from: %s", spec->name, value,
                         spec->choices);
    vec_push(&invocation->options, (struct given_option){spec, value});
    return true;
}

/* A first word that is no command, file or KIND/NAME is more likely a mistyped command than a missing file. */
static bool check_first_word(const char *word, struct error *error)
{
    struct stat file;
    VEC(const char *) names = {0};
    if (strpbrk(word, "/.-") || stat(word, &file) == 0)
        return true;
    for (const struct command *const *command = commands; *command; command++)
        if (*(*command)->name && (*command)->summary)
            vec_push(&names, (*command)->name);
    vec_push(&names, NULL);
    error_format(error, STATUS_USAGE,
                 "\"%s\" is neither a command nor a file; the nearest command is `%s`. For a Job, write job/%s.", word,
                 text_nearest(word, names.items), word);
    vec_free(&names);
    return false;
}

static bool check_count(const struct invocation *invocation, struct error *error)
{
    const struct command *command = invocation->command;
    int count = (int)invocation->arguments.count;
    char hint[64];
    if (count < command->least_arguments)
        return error_set(error, STATUS_USAGE, "%s needs %s. %s", command->name, command->arguments,
                         usage_hint(command, hint, sizeof hint));
    if (command->most_arguments != ANY_NUMBER && count > command->most_arguments)
        return error_set(error, STATUS_USAGE, "one argument too many: \"%s\". %s",
                         invocation->arguments.items[command->most_arguments], usage_hint(command, hint, sizeof hint));
    return true;
}

bool arguments_parse(struct invocation *invocation, int argc, char **argv, struct error *error)
{
    int first = first_plain_word(argc, argv);
    bool options_over = false;
    invocation->command = first && *argv[first] ? command_find(argv[first]) : NULL;
    if (!invocation->command) {
        if (first && !check_first_word(argv[first], error))
            return false;
        invocation->command = command_find("");
        first = 0;
    }
    for (int at = 1; at < argc; at++) {
        if (at == first)
            continue;
        if (options_over || !is_option(argv[at]))
            vec_push(&invocation->arguments, argv[at]);
        else if (strcmp(argv[at], "--") == 0)
            options_over = true;
        else if (!take_option(invocation, argv, &at, error))
            return false;
    }
    return option_given(invocation, "help") || option_given(invocation, "version") || check_count(invocation, error);
}

static void print_options(const char *heading, const struct option_spec *options, FILE *out)
{
    if (options)
        fprintf(out, "\n%s:\n", heading);
    for (const struct option_spec *spec = options; spec && spec->name; spec++) {
        char letter[] = {'-', spec->letter, ',', '\0'}, name[48];
        snprintf(name, sizeof name, "--%s %s", spec->name, spec->value ? spec->value : "");
        fprintf(out, "  %-3s %-22s %s\n", spec->letter ? letter : "", name, spec->help);
        if (spec->choices)
            fprintf(out, "%29s(%s)\n", "", spec->choices);
    }
}

static int compare_order(const void *a, const void *b)
{
    return (*(const struct command *const *)a)->order - (*(const struct command *const *)b)->order;
}

static void print_commands(FILE *out)
{
    VEC(const struct command *) shown = {0};
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            vec_push(&shown, *command);
    vec_sort(&shown, compare_order);
    vec_each (command, &shown) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s%s%s", (*command)->name, *(*command)->name ? " " : "", (*command)->arguments);
        fprintf(out, "  rftop %-20s %s\n", usage, (*command)->summary);
    }
    vec_free(&shown);
}

void arguments_print_help(const struct command *command, FILE *out)
{
    if (*command->name) {
        fprintf(out, "Usage: rftop %s [OPTION]... %s\n  %s\n", command->name, command->arguments,
                command->summary ? command->summary : "");
    } else {
        fputs("rftop: a monitor for Rolling Forcing benchmark Jobs and their logs\n\nUsage:\n", out);
        print_commands(out);
        fputs("\nA SOURCE is job/NAME, pod/NAME, run/ID, run/last, a log file, a run directory,\n"
              "rf_results.tar.gz, or - for standard input.\n",
              out);
    }
    print_options("Options", command->options, out);
    print_options("Options of every command", global_options, out);
    fputs("\nExit status: 0 done; 1 the run, a gate or an action failed; 2 bad usage or\n"
          "input; 3 the cluster could not be reached or refused. See rftop(1).\n",
          out);
}
