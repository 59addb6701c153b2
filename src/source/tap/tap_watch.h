/* A tap's watch for a hang. It judges the run's silence, notes the verdict in telemetry, and at a likely hang or when
 * asked takes its container's stacks over a connection of its own. So a hang is recorded whoever has the session open,
 * with or without a screen. */
#ifndef RFTOP_SOURCE_TAP_TAP_WATCH_H
#define RFTOP_SOURCE_TAP_TAP_WATCH_H

#include "source/tap/stack_text.h"
#include "source/tap/tap.h"
#include "source/tap/tap_reader.h"

/* The holder sets the first four, and calls tap_watch_stop. */
struct tap_watch {
    struct session *session;
    const struct tap_target *target;
    struct tap_reader *reader;
    const char *why_off; /* NULL if commands may be run in the container */

    struct timer check;
    int waits; /* of a snapshot, for the session to catch up */
    bool hung; /* and the stacks have been taken for it */

    struct kube_exec *exec; /* while stacks are being taken */
    struct timer limit;
    struct tap_wire wire;
    bool ended;
    struct stack_text stack;
    cJSON *taken; /* the records so far */
};

/* Watches until stopped, and answers session_take_stacks. Call tap_watch_sampled after each sample. */
void tap_watch_start(struct tap_watch *watch);
void tap_watch_sampled(struct tap_watch *watch);

/* For a snapshot whose files have been read: whether its processes are worth sampling for a second. */
bool tap_watch_wants_glance(const struct tap_watch *watch);
/* Judges once, takes the stacks if they are called for, and calls the target's `done`, from the loop. */
void tap_watch_conclude(struct tap_watch *watch);

void tap_watch_stop(struct tap_watch *watch);

#endif
