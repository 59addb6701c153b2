/* Keeps a session open on every Job of the namespace that launches ranks, asks for a device or prints a log that rftop
 * knows, and whose labels match settings.selector. It has no screen: the board and `rftop record` are both built on it.
 * The sessions are in the caller's set, whose listener hears of them. Only Jobs with ranks are tapped, since a
 * namespace may be shared.
 *
 *   State     Meaning                                          Goes to
 *   NEW       it has only been listed                          SNIFFING, QUEUED, DONE
 *   SNIFFING  its spec says nothing, so its log is sampled     QUEUED; DONE if it ends without a known line
 *   QUEUED    it waits for a turn, or to be tried again        ATTACHED
 *   ATTACHED  it has a session                                 DONE once both have finished; QUEUED after an error
 *   DONE      nothing more is to be read                       NEW if a Job is made again under its name
 *
 * A Job that had finished before the fleet was opened is attached only if its recording is behind it. */
#ifndef RFTOP_SOURCE_FLEET_H
#define RFTOP_SOURCE_FLEET_H

#include "session/sessions.h"

enum fleet_job_state { FLEET_NEW, FLEET_SNIFFING, FLEET_QUEUED, FLEET_ATTACHED, FLEET_DONE };

struct fleet_job {
    char *name;
    enum fleet_job_state state;
    struct session *session; /* NULL unless attached */
};

struct fleet;

/* `flags` are added to SESSION_FOLLOW. `changed` is called from the loop after the list, a job's state or the problem
 * has changed. A session that a job no longer has is released only once that call returns. It must not close the
 * fleet. Fails if there is no usable kubeconfig. */
struct fleet *fleet_open(struct loop *loop, const struct settings *settings, struct sessions *sessions, unsigned flags,
                         loop_callback *changed, void *context, struct error *error);
/* Call it straight after fleet_open to take in finished Jobs too: those that have no recording, and any that finished
 * after `since`. */
void fleet_include_finished(struct fleet *fleet, nanos since);
/* Accepts NULL. Call it before sessions_free. */
void fleet_close(struct fleet *fleet);

/* The Jobs that are listed, and those that have gone but are still being read. A pointer lasts until `changed`. */
size_t fleet_count(const struct fleet *fleet);
const struct fleet_job *fleet_job(const struct fleet *fleet, size_t at);
/* How many have the tap on now. */
size_t fleet_tapped(const struct fleet *fleet);
/* Why the Jobs cannot be listed, which may hold a server's words; or NULL. It keeps trying. */
const char *fleet_problem(const struct fleet *fleet);

#endif
