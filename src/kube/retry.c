#include "kube/retry.h"

enum retry_verdict retry_judge(struct retry *retry, const struct kube_reply *reply, nanos patience)
{
    bool transient = reply->error.status == STATUS_CLUSTER && reply->status != 401 && reply->status != 403;
    bool first = !retry->failing_since;
    if (first)
        retry->failing_since = clock_steady();
    if (!transient || clock_steady() - retry->failing_since >= MIN_OF(patience, MINUTE))
        return RETRY_GIVE_UP;
    return first ? RETRY_FIRST : RETRY_AGAIN;
}

bool retry_may_have_happened(const struct kube_reply *reply)
{
    return !reply->unsent && (reply->status < 400 || reply->status >= 500);
}
