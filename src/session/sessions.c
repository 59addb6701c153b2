#include "session/sessions.h"

/* Allocated singly, since its session points to its settings. */
struct member {
    char *source, *context, *namespace;
    struct settings settings;
    struct session *session;
    unsigned holders;
};

struct sessions {
    struct loop *loop;
    const struct settings *settings;
    session_listener *listener;
    void *context;
    VEC(struct member *) members;
    unsigned long revision;
};

struct sessions *sessions_new(struct loop *loop, const struct settings *settings, session_listener *listener,
                              void *context)
{
    struct sessions *sessions = mem_alloc(sizeof *sessions);
    *sessions = (struct sessions){loop, settings, listener, context};
    return sessions;
}

static void free_member(struct member *member)
{
    session_close(member->session);
    free(member->source);
    free(member->context);
    free(member->namespace);
    free(member);
}

void sessions_free(struct sessions *sessions)
{
    vec_each (member, &sessions->members)
        free_member(*member);
    vec_free(&sessions->members);
    free(sessions);
}

/* `asked` and `given` are NULL for the user's own, which the session has `resolved`. */
static bool same_place(const char *asked, const char *given, const char *resolved)
{
    return text_equal(asked, given) || (asked && text_equal(asked, resolved));
}

static bool answers(const struct sessions *sessions, const struct member *member, const struct session_request *request)
{
    const struct session *session = member->session;
    const struct session_identity *identity = &session->identity;
    const struct settings *own = sessions->settings;
    if (!(request->flags & SESSION_FOLLOW) || (request->flags & ~session->flags) || session->error.status != STATUS_OK)
        return false;
    if (text_starts(request->source, "run/") && identity->recording) /* not by its name: run/last moves on */
        return text_equal(request->source + strlen("run/"), identity->recording);
    if (identity->kind != SOURCE_POD)
        return text_equal(request->source, member->source);
    return (text_equal(request->source, member->source) || text_equal(request->source, identity->name)) &&
           same_place(request->context ? request->context : own->context, member->context, identity->context) &&
           same_place(request->namespace ? request->namespace : own->namespace, member->namespace, identity->namespace);
}

static struct member *find(const struct sessions *sessions, const struct session_request *request)
{
    vec_each (member, &sessions->members)
        if (answers(sessions, *member, request))
            return *member;
    return NULL;
}

struct session *sessions_find(const struct sessions *sessions, const struct session_request *request)
{
    const struct member *member = find(sessions, request);
    return member ? member->session : NULL;
}

struct session *sessions_open(struct sessions *sessions, const struct session_request *request, struct error *error)
{
    const struct settings *own = sessions->settings;
    struct member *member = find(sessions, request);
    if (member) {
        member->holders++;
        member->settings.tap_only_ranks &= request->unasked;
        return member->session;
    }
    member = mem_alloc(sizeof *member);
    *member = (struct member){mem_strdup(request->source), .settings = *own, .holders = 1};
    member->settings.tap_only_ranks = request->unasked;
    member->settings.context = member->context = mem_strdup(request->context ? request->context : own->context);
    member->settings.namespace = member->namespace =
        mem_strdup(request->namespace ? request->namespace : own->namespace);
    member->session = request->open(sessions->loop, &member->settings, member->source, request->flags, error);
    if (!member->session) {
        free_member(member);
        return NULL;
    }
    session_listen(member->session, sessions->listener, sessions->context);
    vec_push(&sessions->members, member);
    sessions->revision++;
    return member->session;
}

void sessions_release(struct sessions *sessions, struct session *session)
{
    for (size_t at = 0; at < sessions->members.count; at++) {
        struct member *member = sessions->members.items[at];
        if (member->session == session && --member->holders == 0) {
            vec_remove(&sessions->members, at);
            sessions->revision++;
            free_member(member);
            return;
        }
    }
}

unsigned long sessions_revision(const struct sessions *sessions)
{
    return sessions->revision;
}

size_t sessions_count(const struct sessions *sessions)
{
    return sessions->members.count;
}

struct session *sessions_at(const struct sessions *sessions, size_t index)
{
    return sessions->members.items[index]->session;
}
