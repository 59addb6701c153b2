#include "source/local.h"

struct session *session_open(struct loop *loop, const struct settings *settings, const char *source, unsigned flags,
                             struct error *error)
{
    struct session *session = session_new(loop, settings, flags, error);
    if (!session || source_open_local(session, source, error))
        return session;
    session_close(session);
    return NULL;
}
