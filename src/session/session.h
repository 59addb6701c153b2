/* One SOURCE being read: its streams, the run that they fold into, and how the connection is doing. The screen,
 * `follow` and the reports all open a session and read its fields; a source feeds it through the second half of this
 * header. Lines are taken in slices from the loop, so that keys are served during a large load. */
#ifndef RFTOP_SESSION_SESSION_H
#define RFTOP_SESSION_SESSION_H

#include "base/loop.h"
#include "base/settings.h"
#include "model/run.h"
#include "session/stream.h"
#include "video/video_files.h"

enum session_flags {
    SESSION_FOLLOW = 1,     /* go on as the source grows; otherwise stop at what it holds now */
    SESSION_KEEP_LINES = 2, /* session_line will be used */
    SESSION_STACKS = 4,     /* a snapshot of a running Job takes and records its stacks, hung or not */
};

enum source_kind { SOURCE_FILE, SOURCE_PIPE, SOURCE_DIRECTORY, SOURCE_DEMO, SOURCE_POD, SOURCE_RECORDING };

enum link_state {
    LINK_CONNECTING,
    LINK_WAITING, /* for a pod, or for it to start; `detail` says why */
    LINK_LIVE,
    LINK_RECONNECTING, /* `detail` says why, and `retry_at` when */
    LINK_ENDED,
};

/* Kept up by the source. Its strings belong to the session (set them with mem_replace), and are NULL when unknown.
 * They may hold a server's words: show them through redact_add_safe. */
struct session_status {
    enum link_state state;
    char *detail;
    nanos retry_at;     /* on the steady clock */
    nanos last_line_at; /* on the steady clock: when the newest line was written, as far as can be told; 0 before any */
    bool retry_due;     /* the run has ended, but its Job is expected to start another */
    int taps_on;        /* one for each pod */
    bool tap_on;        /* any is */
    char *tap_note;     /* why the tap is off, and what that means */
    int taking_stacks;  /* in how many pods */
    char *stacks_note;  /* why some pod gave none when last asked */
    char *warning;      /* a standing trouble, such as a full disk */
};

struct session_identity {
    enum source_kind kind;
    char *name; /* "job/rolling-forcing", or a file's name; never NULL */
    char *context, *server, *namespace, *job, *pod, *container;
    char *node, *image_id;       /* where the benchmark's container ran, and from which image */
    char *recording;             /* the ID that run/ID takes */
    char *directory;             /* a run directory on this machine */
    char *videos;                /* that directory if it holds videos, or the tarball that does, or the one video */
    video_sources packed_videos; /* those of that tarball */
    char *run_directory;         /* its name, also once it has been imported */
    cJSON *manifest;             /* the Job as the server gave it; it may hold secrets */
};

enum session_event {
    SESSION_CHANGED,   /* the run, the status or the probe */
    SESSION_RESTARTED, /* a new pod: `run` is a new, empty run, and the old one is gone */
};

struct session;
typedef void session_listener(void *context, struct session *session, enum session_event event);

/* How a source takes stacks: see session_take_stacks. */
struct stack_taker {
    loop_callback *take;
    void *context;
};

struct intake;
struct fold;
struct rules;
struct neff_loader;

struct session {
    struct loop *loop;
    const struct settings *settings;
    unsigned flags;
    struct run *run;
    unsigned long revision; /* differs whenever the run does */
    struct session_identity identity;
    struct session_status status;
    const struct probe *probe;          /* the tap's newest look at the pod's processes, while it is on; or NULL */
    bool finished;                      /* the source has ended and every line has been taken in */
    struct error error;                 /* why, if it ended badly */
    VEC(const struct stream *) streams; /* whole only with SESSION_KEEP_LINES */
    struct rules *rules;
    struct fold *fold; /* for fold_observe; replaced when the session restarts */

    /* The session's own. */
    struct intake *intake;
    struct probe newest_probe;
    struct neff_loader *profile_loader;   /* or NULL: see profile_files.h */
    VEC(struct stack_taker) stack_takers; /* a source adds and removes its own */
    session_listener *listener;
    void *listener_context;
    void (*close_source)(void *source);
    void *source;
    struct timer pump;
    bool source_ended, snapshot;
    struct ending ending;
    char *ending_reason, *ending_message;
};

void session_close(struct session *session);

/* The listener is called from the loop, and must not close the session. */
void session_listen(struct session *session, session_listener *listener, void *context);
/* Has each running pod of a followed Job take and record its ranks' stacks. They are in the run once
 * status.taking_stacks and the backlog are 0. False if there is no such pod. */
bool session_take_stacks(struct session *session);
/* Bytes stored but not yet taken in; 0 when caught up. `total` may be NULL. */
uint64_t session_backlog(const struct session *session, uint64_t *total);

/* Replaces `out` with a line of a stream, without its timestamp and other wrapping, masked and safe to print.
 * Reading neighbours in turn is fast. Lines are 1-based, up to run_line_at(run, stream, run->now). `time` may be NULL.
 */
bool session_line(struct session *session, struct place place, struct buf *out, nanos *time);

/* ---- For sources ---- */

/* A session with no source yet. Fails if a format file is wrong. */
struct session *session_new(struct loop *loop, const struct settings *settings, unsigned flags, struct error *error);
void session_set_source(struct session *session, enum source_kind kind, const char *name, void (*close)(void *source),
                        void *source);
/* Adds a stream over the descriptor (see stream_new). The identity is copied; NULL means a log of unknown origin. Each
 * attempt of each container is a log of its own, also one that never started and so stays empty. A pass file is held
 * back until its pod's log has reached its pass. */
struct stream *session_add_stream(struct session *session, const struct stream_identity *identity, int fd);
/* The same for a pass file of which only the name is known. */
struct stream *session_add_pass_file(struct session *session, const char *name, int fd);
/* Nothing more will be appended to this stream. `ending` is its container's, or NULL. It may be told again when more
 * is known. Like the next two, this is copied, and reaches the run after the lines that were written before it. */
void session_end_stream(struct session *session, struct stream *stream, const struct ending *ending);
/* The Job has made, or will make, another pod in place of this one, whose streams must have been added. How it ended
 * is then an event of the run and not its outcome. A container's later attempt replaces the earlier ones by itself. */
void session_replace_pod(struct session *session, const char *pod, nanos time);
/* Call when the Job's own conditions change. It does not end the session. */
void session_set_job(struct session *session, const struct job_condition *condition);
/* A descriptor for a stream that has no file of its own: a temporary file, or none if lines need not be kept. */
int session_spool(const struct session *session);
/* Call after a stream grew or the status changed. */
void session_wake(struct session *session);
/* The number of ranks that the pod's spec launches. */
void session_set_spec_ranks(struct session *session, int ranks);
/* The same where it launches one torchrun across that many pods, in the order of their indexes. */
void session_set_spec_nodes(struct session *session, int nodes, int ranks_each);
/* Nothing more will come for this run. `ending` (copied) and `error` may be NULL. The ending stands for
 * streams that were given none of their own. With neither, a run whose
 * status.state is still LINK_LIVE stays `running`: that is how a snapshot of a live pod ends. */
void session_end(struct session *session, const struct ending *ending, const struct error *error);
/* Takes session_end back: a file that looked finished has grown. */
void session_resume(struct session *session);
/* Frees the run and every stream, and starts an empty run. A finished session may be restarted. */
void session_restart(struct session *session);

/* What a source writes into the log, after a timestamp and a space, where lines may be missing. Its own words follow.
 */
#define SESSION_GAP_MARKER "[rftop] possible gap: "
/* And where it could not read a part of its input. */
#define SESSION_LEFT_OUT_MARKER "[rftop] left out: "

#define SESSION_EXPECTED                                                                                              \
    "Expected a benchmark's log, with lines such as \"block  1: DiT 1158.2 ms  VAE 337.9 ms  12 frames  8.02 fps\", " \
    "\"step 7 loss=2.31\" or \"RESULT NAME fps=17.9\"; a run directory, per_neff_mfu.txt or tflops_report.json. "     \
    "For another kind of log, give its rules with --format."

#endif
