#include "source/pod/log_probe.h"

#include "store/pod_lines.h"

#define TIMEOUT (15 * SECOND)

void log_probe_add_query(struct buf *query, const char *container)
{
    buf_add_text(query, "timestamps=true&container=");
    http_add_escaped(query, container, false);
}

static void on_data(void *context, struct slice bytes)
{
    struct log_probe *probe = context;
    size_t length = MIN_OF(bytes.length, LOG_PROBE_BYTES - probe->length);
    if (length)
        memcpy(probe->bytes + probe->length, bytes.data, length);
    probe->length += length;
}

static void on_done(void *context, struct kube_reply *reply)
{
    struct log_probe *probe = context;
    probe->call = NULL;
    if (!pod_line_stamp((struct slice){probe->bytes, probe->length}, &probe->stamp))
        probe->stamp = 0;
    probe->done(probe->context, reply);
}

void log_probe_send(struct log_probe *probe, enum log_probe_kind kind, kube_callback *done)
{
    static const char *const options[] = {
        [PROBE_NEWEST] = "&tailLines=1", [PROBE_OLDEST] = "", [PROBE_PREVIOUS] = "&tailLines=1&previous=true"};
    struct buf query = {0};
    log_probe_add_query(&query, probe->container);
    buf_printf(&query, "%s&limitBytes=%d", options[kind], LOG_PROBE_BYTES);
    probe->length = 0;
    probe->done = done;
    probe->call = kube_send(probe->kube, &(struct kube_request){.resource = "pods/log",
                                                                .name = probe->pod,
                                                                .query = buf_text(&query),
                                                                .timeout = TIMEOUT,
                                                                .data = on_data,
                                                                .done = on_done,
                                                                .context = probe});
    buf_free(&query);
}

void log_probe_cancel(struct log_probe *probe)
{
    kube_cancel(probe->call);
    probe->call = NULL;
}
