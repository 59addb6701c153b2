#include "cli/headless.h"
#include "cli/monitor.h"
#include "tui/app/app.h"
#include "tui/app/playhead.h"

static enum status run(struct invocation *invocation, struct error *error)
{
    struct app_options options = {.source = invocation->arguments.items[0], .replay = true};
    if (!option_number(invocation, "speed", PLAYHEAD_LEAST_SPEED, PLAYHEAD_MOST_SPEED, &options.speed, error))
        return error->status;
    return monitor_has_screen() ? app_run(invocation->loop, &invocation->settings, &options, error)
                                : headless_report(invocation, options.source, error);
}

static const struct option_spec options[] = {
    {"speed", 0, "N", NULL, "times the run's own pace (default 4); silences are cut short"},
    {0},
};

const struct command command_replay = {
    .name = "replay",
    .arguments = "SOURCE",
    .summary = "play a run from its start",
    .order = 10,
    .least_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
