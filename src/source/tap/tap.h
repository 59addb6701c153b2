/* The tap: follows the files that a running container's ranks write, which are ahead of its log and unfiltered, and
 * samples its processes. It adds a stream to the session for each file and one for telemetry, keeps them in the
 * recording, reconnects by itself, and keeps up status.tap_on and status.tap_note. A line moves status.last_line_at
 * forward, so whoever else sets that should never move it back. A session may have several taps; the pod's source owns
 * them. This file is the connection, and tap_reader.h is what comes over it. */
#ifndef RFTOP_SOURCE_TAP_TAP_H
#define RFTOP_SOURCE_TAP_TAP_H

#include "session/session.h"

struct kube;
struct tap;

struct tap_target {
    struct kube *kube; /* must outlive the tap */
    const char *pod, *container;
    const struct stream *log; /* of that attempt of the container; it must outlive the tap */
    /* The container's folder in the recording, or NULL. Its passes/ and telemetry.txt are the tap's, and what is there
     * already is taken in and continued. The tap locks that folder itself; if another rftop has it, this one keeps
     * temporary files, and takes over when that one has gone. */
    const char *directory;
    double disk_limit; /* the container's, of ephemeral storage, in bytes; 0 or NAN for none */
    /* Set for a snapshot: read what the files hold now, then call this, once, from the loop. It is called whatever
     * happens, within ten seconds, or half a minute if it takes stacks, and may call tap_stop. */
    loop_callback *done;
    void *context;
};

/* Call once for each attempt of a container, when it is running. Copies the target.
 * Never fails: with --no-tap, in a read-only context or without permission, it takes in
 * what was recorded and sets status.tap_note. */
struct tap *tap_start(struct session *session, const struct tap_target *target);
/* Call before session_end, session_restart and session_close. The streams stay with the session. Accepts NULL. */
void tap_stop(struct tap *tap);

/* Instead of tap_start, for a recording or a pod that has ended: adds what was recorded as streams. With
 * `log_arriving`, the log is still being fetched, and the files wait for it. */
void tap_add_recorded(struct session *session, const char *directory, const struct stream *log, bool log_arriving);

#endif
