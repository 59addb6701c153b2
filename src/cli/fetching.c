#include "cli/fetching.h"

#include "action/pull/describe.h"

static void on_changed(void *context)
{
    (void)context;
}

static void on_signal(void *fetch)
{
    struct error error;
    error_format(&error, STATUS_FAILED, "it was interrupted");
    pull_stop(((struct fetch *)fetch)->pull, &error);
}

static bool load_route(const struct invocation *invocation, struct pull_options *options, struct error *error)
{
    if (!pull_options_load(options, &invocation->settings, error))
        return false;
    for (int via = 0; pull_via_names[via]; via++)
        if (text_equal(option_value(invocation, "via", NULL), pull_via_names[via]))
            options->via = (enum pull_via)via;
    options->mount = option_value(invocation, "mount", options->mount);
    options->s3 = option_value(invocation, "s3", options->s3);
    options->job = option_value(invocation, "job", NULL);
    return true;
}

bool fetching_wait(const struct invocation *invocation, const struct session *session,
                   void (*choose)(void *context, pull_files *files), void *context)
{
    struct pull_options options;
    struct error error = {0};
    struct buf leftover = {0};
    struct fetch *fetch =
        load_route(invocation, &options, &error)
            ? fetch_start(session, &(struct fetch_spec){choose, on_changed, context, &options}, &error)
            : NULL;
    if (fetch) {
        cli_on_stop_signals(invocation->loop, on_signal, fetch);
        while (!fetch->ended)
            loop_turn(invocation->loop);
        cli_on_stop_signals(invocation->loop, NULL, NULL);
        error = fetch->error;
        if (pull_describe_leftover(fetch->pull, &leftover))
            cli_say("%s", leftover.data);
    }
    if (error.status)
        cli_say("the files of %s were not fetched: %s", session->identity.name, error.message);
    fetch_close(fetch);
    pull_options_free(&options);
    buf_free(&leftover);
    return !error.status;
}
