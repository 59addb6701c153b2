/* What a session knows of its Job, in the form that analysis takes. */
#ifndef RFTOP_SESSION_JOB_FACTS_H
#define RFTOP_SESSION_JOB_FACTS_H

#include "analysis/setup.h"
#include "session/session.h"

static inline struct job_facts identity_job_facts(const struct session_identity *identity)
{
    return (struct job_facts){identity->manifest, identity->container, identity->image_id, identity->node,
                              identity->run_directory};
}

#endif
