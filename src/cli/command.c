#include "cli/command.h"

#include <signal.h>

#include "base/redact.h"
#include "command_list.h"

#define DECLARE(name) extern const struct command command_##name;
#define ADDRESS(name) &command_##name,
EACH_COMMAND(DECLARE)
const struct command *const commands[] = {EACH_COMMAND(ADDRESS) NULL};

const struct option_spec global_options[] = {
    {"namespace", 'n', "NAME", NULL, "the namespace, as in kubectl"},
    {"context", 0, "NAME", NULL, "the kubeconfig context"},
    {"kubeconfig", 0, "FILE", NULL, "the kubeconfig file"},
    {"container", 'c', "NAME", NULL, "the container whose log is read"},
    {"selector", 'l', "LABELS", NULL, "list and attach to only the Jobs with these labels"},
    {"baseline", 0, "SOURCE", NULL, "a past run to compare with"},
    {"theme", 0, "NAME", NULL, "the colour theme"},
    {"glyphs", 0, "KIND", "auto braille blocks ascii", "what plots are drawn with"},
    {"ascii", 0, NULL, NULL, "draw with ASCII only"},
    {"mouse", 0, NULL, NULL, "use the mouse"},
    {"read-only", 0, NULL, NULL, "allow no write to the cluster, and no exec"},
    {"no-tap", 0, NULL, NULL, "read only the container's log"},
    {"format", 0, "FILE", NULL, "add line rules from a file; may be repeated"},
    {"objective", 0, "METRIC", NULL, "judge runs by this; add :higher or :lower"},
    {"peak-tflops", 0, "N", NULL, "recompute MFU with this peak for one core"},
    {"target-fps", 0, "N", NULL, "the fps to aim for (16, real time)"},
    {"help", 'h', NULL, NULL, "show help"},
    {"version", 0, NULL, NULL, "show the version"},
    {0},
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

bool option_given(const struct invocation *invocation, const char *name)
{
    return option_value(invocation, name, NULL) != NULL;
}

const char *option_value(const struct invocation *invocation, const char *name, const char *otherwise)
{
    vec_each (option, &invocation->options)
        if (strcmp(option->spec->name, name) == 0)
            otherwise = option->value;
    return otherwise;
}

void option_values(const struct invocation *invocation, const char *name, strings *values)
{
    vec_each (option, &invocation->options)
        if (strcmp(option->spec->name, name) == 0)
            strings_add(values, option->value);
}

bool option_number(const struct invocation *invocation, const char *name, double least, double most, double *number,
                   struct error *error)
{
    const char *text = option_value(invocation, name, NULL);
    if (!text)
        return true;
    double value = slice_number(slice_of(text));
    if (!(value >= least && value <= most))
        return error_set(error, STATUS_USAGE, "--%s takes a number from %g to %g, not \"%s\"", name, least, most, text);
    *number = value;
    return true;
}

void cli_on_stop_signals(struct loop *loop, loop_callback *callback, void *context)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction now;
    for (size_t at = 0; at < COUNT_OF(signals); at++)
        if (sigaction(signals[at], NULL, &now) == 0 && now.sa_handler != SIG_IGN)
            loop_on_signal(loop, signals[at], callback, context);
}

void cli_say(const char *format, ...)
{
    struct buf safe = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    redact_add_safe(&safe, slice_of(text));
    fflush(stdout);
    fprintf(stderr, "rftop: %s\n", buf_text(&safe));
    buf_free(&safe);
    free(text);
}
