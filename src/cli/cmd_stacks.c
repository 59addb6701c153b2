#include "analysis/stacks.h"
#include "cli/command.h"
#include "report/stack_report.h"
#include "source/open.h"

static void explain_none(const struct session *session, struct error *error)
{
    const char *name = session->identity.name;
    if (session->status.stacks_note)
        error_format(error, STATUS_FAILED, "no stacks could be taken from %s: %s.", name, session->status.stacks_note);
    else
        error_format(error, STATUS_FAILED,
                     "%s has no stacks. They are taken from a running Job (job/NAME), at a hang or when asked for, "
                     "and are then kept in its recording.",
                     name);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct session *session =
        session_open(invocation->loop, &invocation->settings, invocation->arguments.items[0], SESSION_STACKS, error);
    while (session && !session->finished)
        loop_turn(invocation->loop);
    if (session && session->error.status != STATUS_OK)
        *error = session->error;
    if (!session || error->status != STATUS_OK) {
        session_close(session);
        return error->status;
    }
    struct report_subject subject = report_subject_of(session);
    bool any = session->run->stack_log.stacks.count;
    report_write_stacks(stdout, report_format_named(option_value(invocation, "output", NULL)), &subject);
    if (!any)
        explain_none(session, error);
    else if (session->status.stacks_note)
        cli_say("these may be earlier stacks: %s.", session->status.stacks_note);
    session_close(session);
    return any ? STATUS_OK : error->status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json markdown", "what to write; text unless given"},
    {0},
};

const struct command command_stacks = {
    "stacks", "SOURCE", "show where each rank is, or was when last seen", 45, 1, 1, options, run,
};
