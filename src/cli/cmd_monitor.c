#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/headless.h"
#include "cli/monitor.h"
#include "store/index/catalog.h"
#include "tui/app/app.h"

#define INPUT_PATIENCE_MS 3000

bool monitor_has_screen(void)
{
    if (app_possible())
        return true;
    if (isatty(STDOUT_FILENO))
        cli_say(
            "printing plain text: the screen needs a keyboard, and a TERM that can move the cursor, such as xterm.");
    return false;
}

static bool input_is_data(void)
{
    struct stat input;
    return fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISREG(input.st_mode));
}

/* Under cron and CI, standard input is often an empty pipe, which may never close. */
static bool input_brings_data(void)
{
    int waiting = 0;
    if (!input_is_data())
        return false;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, INPUT_PATIENCE_MS) == 0)
        cli_say("nothing has come on standard input, so looking for a Job. To wait for it, give - as the SOURCE.");
    return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
}

static enum status follow_only_job(struct invocation *invocation, struct error *error)
{
    struct catalog *catalog = catalog_open(invocation->loop, &invocation->settings, CATALOG_NAMES_ONLY, NULL, NULL);
    while (!catalog->listed)
        loop_turn(invocation->loop);
    const struct catalog_entry *entry = catalog_only_running(catalog);
    char *source = entry ? mem_strdup(entry->source) : NULL;
    *error = catalog->error;
    if (!source && error->status == STATUS_OK)
        error_format(error, STATUS_USAGE,
                     "namespace %s does not have exactly one running benchmark Job. Name a SOURCE: `rftop runs` lists "
                     "them.",
                     catalog->namespace);
    catalog_close(catalog);
    enum status status = source ? headless_follow(invocation, source, error) : error->status;
    free(source);
    return status;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    const char *source = invocation->arguments.count ? invocation->arguments.items[0] : NULL;
    if (monitor_has_screen())
        return app_run(invocation->loop, &invocation->settings,
                       &(struct app_options){.source = !source && input_is_data() ? "-" : source}, error);
    if (!source)
        return input_brings_data() ? headless_report(invocation, "-", error) : follow_only_job(invocation, error);
    bool saved = text_equal(source, "-") || text_starts(source, "run/") || access(source, F_OK) == 0;
    return (saved ? headless_report : headless_follow)(invocation, source, error);
}

const struct command command_monitor = {
    .name = "",
    .arguments = "[SOURCE]",
    .summary = "monitor a run; with no SOURCE, the running Job or the board",
    .order = 0,
    .most_arguments = 1,
    .run = run,
};
