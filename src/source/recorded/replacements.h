/* Works out which of a Job's pods were replaced by later ones. Kubernetes does not say, and a live run and its replay
 * must agree, so both go by what a recording keeps. */
#ifndef RFTOP_SOURCE_RECORDED_REPLACEMENTS_H
#define RFTOP_SOURCE_RECORDED_REPLACEMENTS_H

#include "session/session.h"

struct job_pod {
    const char *name;
    int index; /* -1 if the Job is not Indexed */
    nanos created;
    struct ending ending; /* of its benchmark's last attempt */
    bool is_replacement;
};
typedef VEC(struct job_pod) job_pods;

/* Call for each container's log, a pod's attempts in order. The strings are borrowed. */
void replacements_add(job_pods *pods, const struct stream_identity *identity, nanos created,
                      const struct ending *ending);
/* Tells the session of each replaced pod that is not in `told` yet, and adds it there. Frees `pods`. */
void replacements_tell(job_pods *pods, struct session *session, strings *told);

#endif
