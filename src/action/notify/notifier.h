/* Runs the config's notify command when a live run ends, fails, hangs or is about to run out of something. Any number
 * of rftops may watch a run: the one that first makes the event's mark in the recording runs the command. */
#ifndef RFTOP_ACTION_NOTIFY_NOTIFIER_H
#define RFTOP_ACTION_NOTIFY_NOTIFIER_H

#include "session/sessions.h"

struct notifier;

/* It is copied. */
struct notifier_spec {
    struct loop *loop;
    const struct settings *settings;
    struct sessions *sessions; /* whose silences it watches; with NULL, call notifier_check every few seconds */
    nanos since;               /* a Job that had finished before this is no news; 0 for now */
    /* Told each event, whoever runs the command and whether or not there is one. May be NULL. */
    void (*heard)(void *context, const char *event, const char *text);
    /* Told why the command failed. May be NULL, and the user is then told when rftop ends. */
    void (*failed)(void *context, const char *text);
    void *context;
};

/* Fails if the config's `notify` is wrong. */
struct notifier *notifier_open(const struct notifier_spec *spec, struct error *error);
/* Call it from the listener of any session: a run that has ended may be gone by the next turn. It is cheap. */
void notifier_check(struct notifier *notifier, const struct session *session);
/* Whether the config names a command. */
bool notifier_has_command(const struct notifier *notifier);
/* Turns the loop until the commands that are under way have ended. Accepts NULL. Call it before sessions_free. */
void notifier_close(struct notifier *notifier);

#endif
