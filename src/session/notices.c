#include "session/notices.h"

static const char *keep_text(struct notices *notices, const char *text)
{
    if (!text)
        return NULL;
    strings_add(&notices->texts, text);
    return *vec_back(&notices->texts);
}

struct notice notices_keep(struct notices *notices, struct notice notice)
{
    notice.pod = keep_text(notices, notice.pod);
    notice.reason = keep_text(notices, notice.reason);
    notice.message = keep_text(notices, notice.message);
    notice.ending.reason = keep_text(notices, notice.ending.reason);
    notice.ending.message = keep_text(notices, notice.ending.message);
    return notice;
}

void notices_add(struct notices *notices, struct notice notice)
{
    /* Kubernetes cuts its times to whole seconds, so lines of that second may have come first. */
    struct queued_notice added = {notice.time ? notice.time + SECOND : AFTER_ALL_LINES, notice};
    size_t at = notices->queue.count;
    vec_push(&notices->queue, added);
    for (; at; at--) {
        const struct queued_notice *before = &notices->queue.items[at - 1];
        /* The Job's newest condition stands, whatever its time. */
        if (before->due <= added.due || (notice.kind == NOTICE_JOB && before->notice.kind == NOTICE_JOB))
            break;
        notices->queue.items[at] = *before;
    }
    notices->queue.items[at] = added;
}

size_t notices_deliver(struct notices *notices, struct fold *fold, nanos until)
{
    size_t count = 0;
    for (; notices->queue.count && notices->queue.items[0].due <= until; count++) {
        const struct notice *notice = &notices->queue.items[0].notice;
        if (notice->kind == NOTICE_STREAM_ENDED)
            fold_end_stream(fold, notice->stream, &notice->ending);
        else if (notice->kind == NOTICE_POD_REPLACED)
            fold_replace_pod(fold, notice->pod, notice->time);
        else
            fold_set_job(fold, &(struct job_condition){notice->job, notice->reason, notice->message, notice->time});
        vec_remove(&notices->queue, 0);
    }
    return count;
}

void notices_free(struct notices *notices)
{
    vec_free(&notices->queue);
    strings_free(&notices->texts);
}
