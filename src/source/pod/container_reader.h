/* One attempt of one container in a run: its log, its tap, and its folder in the recording. source/pod/pod_run.h makes
 * these, and judges how each ended.
 *
 *   READING ──▶ TAPPING ──▶ READ ──▶ SETTLED
 *
 * READING lasts as long as the log does. Only a snapshot of a running benchmark has TAPPING, while the tap reads its
 * files once. READ waits for the run to give the ending. One that the recording already had whole starts as READ. */
#ifndef RFTOP_SOURCE_POD_CONTAINER_READER_H
#define RFTOP_SOURCE_POD_CONTAINER_READER_H

#include "session/session.h"
#include "source/pod/pod_log.h"
#include "store/recorder.h"

enum reader_state { READER_READING, READER_TAPPING, READER_READ, READER_SETTLED };

/* What a run's readers share. Callbacks come from the loop, and must not free a reader. */
struct reader_setting {
    struct session *session; /* NULL to record and no more */
    struct kube *kube;
    enum pod_log_mode mode;
    struct recorder recorder;
    loop_callback *lines;    /* a log has grown, or its connection has changed */
    loop_callback *progress; /* a reader's state has changed */
    loop_callback *doubt;    /* a pod's status may be out of date */
    void *context;
};

struct container_reader {
    struct reader_setting *setting;
    enum reader_state state;
    struct stream_identity identity;
    char *pod, *pod_uid, *container;
    nanos pod_created;
    char *folder; /* NULL if it is not being recorded */
    struct stream *stream;
    struct pod_log *log;  /* NULL once all that it read is on the disk */
    struct error error;   /* why the log could not be read */
    char *lost;           /* why its end was no longer to be had, or NULL */
    bool whole;           /* the log was read to its end */
    struct ending ending; /* as recorded; once SETTLED, as judged. It may be unknown. */

    bool running, placed, tapped, ending_saved;
    bool launches_ranks; /* by its spec */
    double disk_limit;   /* for the tap */
    struct tap *tap;
    struct timer tap_check;
    char *reason, *message;
};

/* Takes `folder`. Of `found`, a container that is new to the recording needs only its identity, UID and time. `pod` is
 * NULL if the cluster no longer has it, which leaves only what was recorded. */
NEVER_NULL struct container_reader *container_reader_new(struct reader_setting *setting,
                                                         const struct recorded_container *found, char *folder,
                                                         const cJSON *pod);
/* `pod` is its new state, or with `gone` its last. */
void container_reader_update(struct container_reader *reader, const cJSON *pod, bool gone);
/* Gives the ending, which may be unknown, and stops whatever is still being read. */
void container_reader_settle(struct container_reader *reader, const struct ending *ending);
/* Saves the ending once the log is stored. With `retry`, first tries again what a full disk held back. Returns whether
 * nothing is left to save. */
bool container_reader_save(struct container_reader *reader, bool retry);
/* Call it before the session's streams go. */
void container_reader_free(struct container_reader *reader);

#endif
