#include "source/local/local_kinds.h"

void source_adopt(struct session *session, void (*close)(void *source), void *source)
{
    session->close_source = close;
    session->source = source;
}

void source_finish(struct session *session, struct error *error)
{
    if (error)
        error_prefix(error, "%s", session->identity.name);
    session->status.state = LINK_ENDED;
    session_end(session, NULL, error);
}
