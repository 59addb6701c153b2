/* The set of open sessions. It lives above the screen: a session in it goes on reading, recording and tapping whether
 * or not anything shows it. A SOURCE that is opened twice is one session, which closes when its last holder lets go.
 *
 * Sessions share their compiled rules (parse/rules_share.h), and those of one context and namespace share a client
 * (kube/client.h) and its watches (kube/watch.h). */
#ifndef RFTOP_SESSION_SESSIONS_H
#define RFTOP_SESSION_SESSIONS_H

#include "session/session.h"

/* What opens a SOURCE, such as session_open: sources are built on sessions, so the set has to be told. */
typedef struct session *session_opener(struct loop *loop, const struct settings *settings, const char *source,
                                       unsigned flags, struct error *error);

/* A SOURCE, and how to read it. */
struct session_request {
    const char *source;
    const char *context, *namespace; /* NULL for the user's own */
    unsigned flags;
    session_opener *open;
    bool unasked; /* the user did not name it: see settings.tap_only_ranks. Any other holder lifts that. */
};

struct sessions;

/* `listener` hears of every session, from the loop, and must not release one. Do not use session_listen on them. */
NEVER_NULL struct sessions *sessions_new(struct loop *loop, const struct settings *settings, session_listener *listener,
                                         void *context);
/* Closes those that are left. */
void sessions_free(struct sessions *sessions);

/* The open session that the request names, or NULL. Only sessions that follow are shared, as a snapshot is of its own
 * time. A Job or pod is known by its name, and also by the ID of the recording that its session is writing. */
struct session *sessions_find(const struct sessions *sessions, const struct session_request *request);
/* That session with one more holder, or else a new one. The request is copied. */
struct session *sessions_open(struct sessions *sessions, const struct session_request *request, struct error *error);
/* Accepts NULL. */
void sessions_release(struct sessions *sessions, struct session *session);

/* Goes up whenever a session is added or closed. */
unsigned long sessions_revision(const struct sessions *sessions);
/* In the order in which they were opened. */
size_t sessions_count(const struct sessions *sessions);
struct session *sessions_at(const struct sessions *sessions, size_t index);

#endif
