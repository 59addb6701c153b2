#include "kube/exec.h"

#include <stdlib.h>
#include <string.h>

#include "kube/client.h"
#include "net/upgrade.h"
#include "net/websocket.h"

/* Older versions have no structured status, and so no way to tell success from a cut. */
#define PROTOCOL_V5 "v5.channel.k8s.io"
#define PROTOCOL_V4 "v4.channel.k8s.io"

#define PING_EVERY (10 * SECOND)
#define MAX_QUIET_PINGS 3
#define RECEIVE_SIZE ((size_t)64 << 10)
#define RECEIVE_PER_TURN ((size_t)1 << 20) /* then keys get their turn */
#define INPUT_PER_FRAME ((size_t)16 << 10)
#define MAX_STATUS ((size_t)64 << 10)
#define ERRORS_KEPT 400

enum channel { CHANNEL_INPUT, CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_STATUS };

struct kube_exec {
    struct kube *kube;
    struct kube_exec_request request; /* for its handlers; the strings are in `pod` and `query` */
    char *pod;
    struct buf query;

    struct kube_call *call;
    struct http_transfer *socket;
    struct upgrade_key key;
    struct websocket_reader reader;
    struct timer ping, resume;
    int quiet_pings;
    unsigned char channel; /* of the message being read */
    bool upgraded, renewed;
    bool serving, freed; /* a handler may free the exec while `serve` still needs it */

    struct buf reply;   /* to the upgrade */
    struct buf sending; /* framed; never added to, since TLS may need a send repeated from the same address */
    struct buf control; /* pings and pongs, framed */
    struct buf input;   /* not framed yet */
    struct buf errors, status;
};

static void connect_socket(struct kube_exec *exec);

static void disconnect(struct kube_exec *exec)
{
    kube_cancel(exec->call);
    if (exec->socket)
        loop_unwatch(kube_loop(exec->kube), http_socket(exec->socket));
    http_cancel(exec->socket);
    exec->call = NULL;
    exec->socket = NULL;
    timer_stop(&exec->ping);
    timer_stop(&exec->resume);
    buf_free(&exec->reply);
    buf_free(&exec->sending);
    buf_free(&exec->control);
}

static void destroy(struct kube_exec *exec)
{
    free(exec->pod);
    buf_free(&exec->query);
    buf_free(&exec->input);
    buf_free(&exec->errors);
    buf_free(&exec->status);
    free(exec);
}

void kube_exec_free(struct kube_exec *exec)
{
    if (!exec)
        return;
    disconnect(exec);
    exec->freed = true;
    if (!exec->serving)
        destroy(exec);
}

static void finish(struct kube_exec *exec, const struct kube_exec_result *result)
{
    disconnect(exec);
    exec->request.done(exec->request.context, result);
}

static int exit_code_of(const cJSON *status)
{
    const cJSON *cause, *causes = json_at(status, "details.causes");
    if (text_equal(json_text(status, "status"), "Success"))
        return 0;
    cJSON_ArrayForEach (cause, causes) {
        double code = slice_number(slice_of(json_text_or(cause, "message", "")));
        if (text_equal(json_text(cause, "reason"), "ExitCode") && code > 0 && code < 65536)
            return (int)code;
    }
    return -1;
}

/* Ends with the status that the server sent; only if there is none does `why` matter. */
static void conclude(struct kube_exec *exec, const char *why)
{
    struct error ignored = {0};
    cJSON *status = exec->status.length ? json_parse(exec->status.data, exec->status.length, &ignored) : NULL;
    struct kube_exec_result result = {KUBE_EXEC_EXITED, exit_code_of(status)};
    struct slice errors = slice_trim(slice_of(buf_text(&exec->errors)));
    if (!json_text(status, "status")) {
        result.end = KUBE_EXEC_BROKEN;
        error_format(&result.error, STATUS_CLUSTER, "exec in pod %s broke off: %s", exec->pod, why);
    } else if (result.exit_code < 0) {
        result.end = KUBE_EXEC_FAILED;
        error_format(&result.error, STATUS_FAILED, "exec in pod %s failed: %s", exec->pod,
                     json_text_or(status, "message", "no reason was given"));
    } else if (result.exit_code) {
        error_format(&result.error, STATUS_FAILED, "the command in pod %s exited with status %d%s%.*s", exec->pod,
                     result.exit_code, errors.length ? ": " : "", (int)errors.length, errors.data);
    }
    cJSON_Delete(status);
    finish(exec, &result);
}

static void take_data(struct kube_exec *exec, struct websocket_event event)
{
    struct slice bytes = event.payload;
    if (event.first) {
        exec->channel = (unsigned char)bytes.data[0];
        bytes = slice_after(bytes, 1);
    }
    if (!bytes.length)
        return;
    if (exec->channel == CHANNEL_OUTPUT && exec->request.output) {
        exec->request.output(exec->request.context, bytes);
    } else if (exec->channel == CHANNEL_ERRORS) {
        buf_add(&exec->errors, bytes.data, bytes.length);
        if (exec->errors.length > ERRORS_KEPT)
            buf_drop_front(&exec->errors, exec->errors.length - ERRORS_KEPT);
    } else if (exec->channel == CHANNEL_STATUS && exec->status.length < MAX_STATUS) {
        buf_add(&exec->status, bytes.data, bytes.length);
    }
}

static void take_frames(struct kube_exec *exec, struct slice bytes)
{
    while (exec->socket) {
        struct websocket_event event = websocket_read(&exec->reader, &bytes);
        if (event.kind == WEBSOCKET_MORE)
            return;
        if (event.kind == WEBSOCKET_DATA)
            take_data(exec, event);
        else if (event.kind == WEBSOCKET_PING && exec->control.length < INPUT_PER_FRAME)
            websocket_add_frame(&exec->control, WEBSOCKET_OP_PONG, event.payload);
        else if (event.kind == WEBSOCKET_CLOSE)
            conclude(exec, "the server closed the stream without the command's status");
        else if (event.kind == WEBSOCKET_BROKEN)
            conclude(exec, event.payload.data);
    }
}

static void take_refusal(struct kube_exec *exec, const struct upgrade_reply *reply)
{
    if (reply->status == 401 && !exec->renewed) {
        exec->renewed = true;
        disconnect(exec);
        connect_socket(exec);
        return;
    }
    struct kube_exec_result result = {KUBE_EXEC_REFUSED, -1, reply->status};
    kube_explain(exec->kube, "create", "pods/exec", reply->status, reply->rest, &result.error);
    finish(exec, &result);
}

static void take_reply(struct kube_exec *exec, struct slice bytes, bool ended)
{
    buf_add(&exec->reply, bytes.data, bytes.length);
    struct buf received = exec->reply; /* held here, since ending the exec frees its own */
    struct upgrade_reply reply = upgrade_read_reply((struct slice){received.data, received.length}, ended, &exec->key);
    if (reply.state == UPGRADE_INCOMPLETE)
        return;
    exec->reply = (struct buf){0};
    if (reply.state == UPGRADE_REFUSED) {
        take_refusal(exec, &reply);
    } else if (reply.state == UPGRADE_INVALID) {
        conclude(exec, received.length ? "the reply is not a WebSocket server's" : "the server sent no reply");
    } else if (!slice_is(reply.protocol, PROTOCOL_V5) && !slice_is(reply.protocol, PROTOCOL_V4)) {
        conclude(exec, "the server speaks neither " PROTOCOL_V5 " nor " PROTOCOL_V4);
    } else {
        exec->upgraded = true;
        take_frames(exec, reply.rest);
    }
    buf_free(&received);
}

static void on_resume(void *context);

static void receive(struct kube_exec *exec)
{
    char bytes[RECEIVE_SIZE];
    for (size_t total = 0; exec->socket;) {
        if (total >= RECEIVE_PER_TURN) {
            timer_start(&exec->resume, kube_loop(exec->kube), 0, on_resume, exec);
            return;
        }
        ssize_t got = http_receive(exec->socket, bytes, sizeof bytes);
        if (got == HTTP_AGAIN)
            return;
        struct slice piece = {bytes, got > 0 ? (size_t)got : 0};
        exec->quiet_pings = 0;
        total += piece.length;
        if (!exec->upgraded)
            take_reply(exec, piece, got <= 0);
        else if (got <= 0)
            conclude(exec, "the connection ended without the command's status");
        else
            take_frames(exec, piece);
    }
}

static void frame_input(struct kube_exec *exec)
{
    struct buf message = {0};
    size_t length = MIN_OF(exec->input.length, INPUT_PER_FRAME);
    buf_add_char(&message, CHANNEL_INPUT);
    buf_add(&message, exec->input.data, length);
    buf_drop_front(&exec->input, length);
    websocket_add_frame(&exec->sending, WEBSOCKET_OP_BINARY, (struct slice){message.data, message.length});
    buf_free(&message);
}

static void send_waiting(struct kube_exec *exec)
{
    for (;;) {
        if (!exec->sending.length && exec->control.length) {
            buf_add(&exec->sending, exec->control.data, exec->control.length);
            buf_free(&exec->control);
        }
        if (!exec->sending.length && exec->upgraded && exec->input.length)
            frame_input(exec);
        if (!exec->sending.length)
            return;
        ssize_t sent = http_send(exec->socket, exec->sending.data, exec->sending.length);
        if (sent == HTTP_AGAIN || sent == 0)
            return;
        /* After a failure, what was received may still hold output and a status: reading finds the end. */
        buf_drop_front(&exec->sending, sent < 0 ? exec->sending.length : (size_t)sent);
    }
}

static void on_socket(void *context, int fd, short revents)
{
    (void)fd, (void)revents;
    on_resume(context);
}

static void on_resume(void *context)
{
    struct kube_exec *exec = context;
    exec->serving = true;
    receive(exec);
    exec->serving = false;
    if (exec->freed) {
        destroy(exec);
    } else if (exec->socket) {
        send_waiting(exec);
        loop_watch(kube_loop(exec->kube), http_socket(exec->socket), exec->sending.length ? POLLIN | POLLOUT : POLLIN,
                   on_socket, exec);
    }
}

/* Pings are counted, not timed, so that a suspended rftop does not take its own pause for the server's. */
static void on_ping(void *context)
{
    struct kube_exec *exec = context;
    if (++exec->quiet_pings > MAX_QUIET_PINGS) {
        conclude(exec, "the server stopped answering");
        return;
    }
    timer_start(&exec->ping, kube_loop(exec->kube), timer_next_beat(PING_EVERY), on_ping, exec);
    if (exec->quiet_pings == 1) /* the server has been heard since the last time */
        return;
    if (exec->upgraded)
        websocket_add_frame(&exec->control, WEBSOCKET_OP_PING, slice_of(""));
    on_resume(exec);
}

static void on_connected(void *context, const struct kube_connection *connection, const struct error *error)
{
    struct kube_exec *exec = context;
    exec->call = NULL;
    if (!connection) {
        enum kube_exec_end end = kube_read_only(exec->kube) ? KUBE_EXEC_REFUSED : KUBE_EXEC_BROKEN;
        finish(exec, &(struct kube_exec_result){end, -1, 0, *error});
        return;
    }
    char *target = mem_printf("%s?%s", connection->path, exec->query.data);
    exec->socket = connection->socket;
    exec->key = upgrade_new_key();
    upgrade_add_request(&exec->sending, target, connection->headers, PROTOCOL_V5 ", " PROTOCOL_V4, &exec->key);
    free(target);
    timer_start(&exec->ping, kube_loop(exec->kube), PING_EVERY, on_ping, exec);
    on_resume(exec);
}

static void connect_socket(struct kube_exec *exec)
{
    exec->call = kube_connect(exec->kube, exec->pod, exec->renewed, on_connected, exec);
}

struct kube_exec *kube_exec_start(struct kube *kube, const struct kube_exec_request *request)
{
    struct kube_exec *exec = mem_alloc(sizeof *exec);
    exec->kube = kube;
    exec->request = *request;
    exec->pod = mem_strdup(request->pod);
    buf_printf(&exec->query, "stdout=true&stderr=true%s", request->input ? "&stdin=true" : "");
    if (request->container) {
        buf_add_text(&exec->query, "&container=");
        http_add_escaped(&exec->query, request->container, false);
    }
    for (const char *const *word = request->command; *word; word++) {
        buf_add_text(&exec->query, "&command=");
        http_add_escaped(&exec->query, *word, false);
    }
    connect_socket(exec);
    return exec;
}

void kube_exec_write(struct kube_exec *exec, const void *data, size_t length)
{
    buf_add(&exec->input, data, length);
    if (exec->socket && !timer_waiting(&exec->resume))
        timer_start(&exec->resume, kube_loop(exec->kube), 0, on_resume, exec);
}
