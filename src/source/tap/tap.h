/* The tap: follows the files that `tee` is writing in a running container, which are ahead of its log and unfiltered,
 * and samples its processes. It adds a stream to the session for each file, keeps them in the recording, reconnects
 * by itself, and keeps up session.probe, status.tap_on and status.tap_note. A line moves status.last_line_at forward,
 * so whoever else sets that should never move it back. The pod's source owns the tap. */
#ifndef RFTOP_SOURCE_TAP_TAP_H
#define RFTOP_SOURCE_TAP_TAP_H

#include "session/session.h"

struct kube;
struct tap;

struct tap_target {
    struct kube *kube; /* must outlive the tap */
    const char *pod, *container;
    /* The recording's directory, or NULL. Pass files go in its passes/ folder, and what is there already is taken in
     * and continued. The tap locks that folder itself; if another rftop has it, this one keeps temporary files, and
     * takes over when that one has gone. */
    const char *directory;
    /* Set for a snapshot: read what the files hold now, then call this, once, from the loop. It is called whatever
     * happens, within about ten seconds, and may call tap_stop. */
    loop_callback *done;
    void *context;
};

/* Call once per run, when the container is running and after the log's stream has been added. Copies the target.
 * Never fails: with --no-tap, in a read-only context or without permission, it takes in
 * what was recorded and sets status.tap_note. */
struct tap *tap_start(struct session *session, const struct tap_target *target);
/* Call before session_end, session_restart and session_close. The streams stay with the session. Accepts NULL. */
void tap_stop(struct tap *tap);

/* Instead of tap_start, for a recording or a pod that has ended: adds the recorded pass files as streams. */
void tap_add_recorded(struct session *session, const char *directory);

#endif
