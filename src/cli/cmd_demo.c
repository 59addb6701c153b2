#include "cli/headless.h"
#include "cli/monitor.h"
#include "source/demo/demo.h"
#include "tui/app/app.h"

static enum status run(struct invocation *invocation, struct error *error)
{
    if (monitor_has_screen())
        return app_run(invocation->loop, &invocation->settings, &(struct app_options){.demo = true}, error);
    struct session *session =
        session_open_demo(invocation->loop, &invocation->settings, SESSION_FOLLOW | SESSION_KEEP_LINES, error);
    if (!session)
        return error->status;
    enum status status = headless_follow_session(invocation, session, error);
    session_close(session);
    return status;
}

const struct command command_demo = {
    .name = "demo",
    .arguments = "",
    .summary = "monitor generated runs; needs no cluster",
    .order = 20,
    .run = run,
};
