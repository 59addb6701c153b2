/* Whether a request of an action is worth sending again. A zeroed one has seen no failure; zero it after a success. */
#ifndef RFTOP_KUBE_RETRY_H
#define RFTOP_KUBE_RETRY_H

#include "kube/client.h"

#define RETRY_AFTER SECOND

struct retry {
    nanos failing_since;
};

enum retry_verdict { RETRY_GIVE_UP, RETRY_FIRST, RETRY_AGAIN };

/* Gives up on a failure that cannot pass, or that has lasted a minute or `patience`, whichever is less. */
enum retry_verdict retry_judge(struct retry *retry, const struct kube_reply *reply, nanos patience);
/* Whether a write may have taken effect, whatever its reply says. */
bool retry_may_have_happened(const struct kube_reply *reply);

#endif
