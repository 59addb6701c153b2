#include <errno.h>
#include <locale.h>
#include <signal.h>

#include "action/pull/fetch.h"
#include "cli/arguments.h"
#include "cli/config.h"
#include "cli/sources.h"
#include "store/recorder.h"

static enum status run(struct invocation *invocation, int argc, char **argv, struct error *error)
{
    if (!arguments_parse(invocation, argc, argv, error))
        return error->status;
    if (option_given(invocation, "help")) {
        arguments_print_help(invocation->command, stdout);
        return STATUS_OK;
    }
    if (option_given(invocation, "version")) {
        puts("rftop " RFTOP_VERSION);
        return STATUS_OK;
    }
    if (!config_load(invocation, error))
        return error->status;
    strings resolved = {0};
    sources_resolve(invocation, &resolved);
    enum status status = invocation->command->run(invocation, error);
    strings_free(&resolved);
    return status;
}

int main(int argc, char **argv)
{
    struct invocation invocation = {.loop = loop_new()};
    struct error error = {0};
    setlocale(LC_CTYPE, ""); /* only this: numbers are read and written with a point everywhere */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a failed write, like a full disk */
    cJSON_InitHooks(&(cJSON_Hooks){mem_alloc, free});

    enum status status = run(&invocation, argc, argv, &error);
    strings losses = recorder_take_losses();
    vec_each (loss, &losses)
        cli_say("%s", *loss);
    strings_free(&losses);
    if (error.status != STATUS_OK)
        cli_say("%s", error.message);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && status == STATUS_OK) {
        cli_say("cannot write the output: %s. Check where it is going.", strerror(errno));
        status = STATUS_FAILED;
    }

    fetch_await_closed(invocation.loop);
    loop_free(invocation.loop);
    config_free(&invocation.settings);
    vec_free(&invocation.arguments);
    vec_free(&invocation.options);
    return (int)status;
}
