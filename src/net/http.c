#include "net/http.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <strings.h>

#include "base/vec.h"

#define LARGEST_PIECE ((size_t)64 << 10)
#define TRICKLE_BYTES (16 << 10) /* a second */
#define EAGER_FOR (3 * SECOND)

struct http {
    struct loop *loop;
    CURLM *multi;
    struct timer timer;
    VEC(struct http_transfer *) transfers;
    VEC(int) sockets; /* those that the loop watches for libcurl */
    int delivering;
    bool freed; /* during a callback, which puts off the freeing */
};

struct http_transfer {
    struct http *http;
    CURL *easy;
    struct curl_slist *headers;
    struct http_request request; /* only its callbacks and numbers are still valid */
    struct http_response response;
    struct buf streamed; /* received, and waiting for libcurl to return */
    struct timer stall;
    int socket;        /* the one that libcurl last had watched for it */
    nanos eager_until; /* see note_flow */
    char failure[CURL_ERROR_SIZE];
    bool bare, has_news, finished, reported, in_callback, cancelled;
};

static void free_transfer(struct http_transfer *transfer)
{
    buf_free(&transfer->response.headers);
    buf_free(&transfer->response.body);
    buf_free(&transfer->streamed);
    free(transfer);
}

static void stop_transfer(struct http_transfer *transfer)
{
    struct http *http = transfer->http;
    for (size_t at = 0; at < http->transfers.count; at++)
        if (http->transfers.items[at] == transfer)
            vec_remove(&http->transfers, at);
    libcurl.multi_remove_handle(http->multi, transfer->easy);
    libcurl.easy_cleanup(transfer->easy);
    libcurl.slist_free_all(transfer->headers);
    timer_stop(&transfer->stall);
    transfer->cancelled = true;
}

void http_cancel(struct http_transfer *transfer)
{
    if (!transfer || transfer->cancelled)
        return;
    stop_transfer(transfer);
    if (!transfer->in_callback)
        free_transfer(transfer);
}

/* A stream that only trickles, such as a log that has caught up, is patient (base/loop.h). One that has just begun, or
 * has much to bring, is not: each byte buys it a little time of being served at once. */
static void note_flow(struct http_transfer *transfer, size_t bytes)
{
    nanos now = clock_steady(), bought = (nanos)bytes * (SECOND / TRICKLE_BYTES);
    nanos ahead = transfer->eager_until ? MAX_OF(transfer->eager_until - now, 0) + bought : EAGER_FOR;
    transfer->eager_until = now + MIN_OF(ahead, EAGER_FOR);
    loop_set_patient(transfer->http->loop, transfer->socket, ahead < SECOND);
}

/* libcurl may read a megabyte at a time, and the receiver makes copies of whatever it is given. */
static void deliver_bytes(struct http_transfer *transfer)
{
    struct buf bytes = transfer->streamed;
    size_t at = 0;
    transfer->streamed = (struct buf){0};
    transfer->has_news = false;
    if (!transfer->finished)
        note_flow(transfer, bytes.length);
    do {
        struct slice piece = {buf_text(&bytes) + at, MIN_OF(bytes.length - at, LARGEST_PIECE)};
        transfer->request.data(transfer->request.context, &transfer->response, piece);
        at += piece.length;
    } while (at < bytes.length && !transfer->cancelled);
    buf_free(&bytes);
}

static void deliver_one(struct http_transfer *transfer)
{
    const struct http_request *request = &transfer->request;
    transfer->in_callback = true;
    if (transfer->has_news) {
        deliver_bytes(transfer);
    } else {
        transfer->reported = true;
        timer_stop(&transfer->stall);
        request->done(request->context, &transfer->response);
        if (!transfer->cancelled && (!transfer->bare || transfer->response.failure))
            stop_transfer(transfer);
    }
    transfer->in_callback = false;
    if (transfer->cancelled)
        free_transfer(transfer);
}

static struct http_transfer *next_with_news(const struct http *http)
{
    vec_each (each, &http->transfers)
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a transfer leaves the list before it is freed */
        if (!(*each)->in_callback && ((*each)->has_news || ((*each)->finished && !(*each)->reported)))
            return *each;
    return NULL;
}

static void deliver(struct http *http)
{
    http->delivering++;
    for (struct http_transfer *transfer; (transfer = next_with_news(http));)
        deliver_one(transfer);
    if (!--http->delivering && http->freed)
        free(http);
}

static void finish(struct http_transfer *transfer, CURLcode code)
{
    transfer->finished = true;
    transfer->response.code = code;
    if (code != CURLE_OK)
        transfer->response.failure = transfer->failure[0] ? transfer->failure : libcurl.easy_strerror(code);
}

static void act(struct http *http, curl_socket_t socket, int events)
{
    int count;
    libcurl.multi_socket_action(http->multi, socket, events, &count);
    for (const CURLMsg *message; (message = libcurl.multi_info_read(http->multi, &count));)
        vec_each (each, &http->transfers)
            if ((*each)->easy == message->easy_handle && message->msg == CURLMSG_DONE)
                finish(*each, message->data.result);
    deliver(http);
}

static void on_ready(void *context, int fd, short revents)
{
    act(context, fd,
        (revents & (POLLIN | POLLHUP) ? CURL_CSELECT_IN : 0) | (revents & POLLOUT ? CURL_CSELECT_OUT : 0) |
            (revents & POLLNVAL ? CURL_CSELECT_ERR : 0));
}

static void on_timeout(void *context)
{
    act(context, CURL_SOCKET_TIMEOUT, 0);
}

static int set_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *socket_context)
{
    struct http *http = context;
    (void)socket_context;
    for (size_t at = 0; at < http->sockets.count; at++)
        if (http->sockets.items[at] == socket)
            vec_remove(&http->sockets, at);
    if (what == CURL_POLL_REMOVE) {
        loop_unwatch(http->loop, socket);
        return 0;
    }
    vec_push(&http->sockets, socket);
    vec_each (each, &http->transfers)
        if ((*each)->easy == easy)
            (*each)->socket = socket;
    short events = (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    loop_watch(http->loop, socket, events, on_ready, http);
    return 0;
}

static int set_timer(CURLM *multi, long milliseconds, void *context)
{
    struct http *http = context;
    (void)multi;
    if (milliseconds < 0)
        timer_stop(&http->timer);
    else
        timer_start(&http->timer, http->loop, milliseconds * MILLISECOND, on_timeout, http);
    return 0;
}

static void *required(void *made)
{
    if (!made) {
        fputs("rftop: libcurl could not be started, most likely for lack of memory\n", stderr);
        exit(2);
    }
    return made;
}

struct http *http_new(struct loop *loop)
{
    struct error error = {0};
    if (!libcurl_load(&error)) {
        fprintf(stderr, "rftop: %s\n", error.message);
        exit(STATUS_USAGE);
    }
    struct http *http = mem_alloc(sizeof *http);
    http->loop = loop;
    http->multi = required(libcurl.multi_init());
    libcurl.multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, set_socket);
    libcurl.multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    libcurl.multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    libcurl.multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return http;
}

void http_free(struct http *http)
{
    if (!http)
        return;
    for (size_t at = http->transfers.count; at-- > 0;)
        http_cancel(http->transfers.items[at]);
    libcurl.multi_cleanup(http->multi);
    vec_each (socket, &http->sockets)
        loop_unwatch(http->loop, *socket);
    timer_stop(&http->timer);
    vec_free(&http->sockets);
    vec_free(&http->transfers);
    http->freed = true;
    if (!http->delivering)
        free(http);
}

static void on_stall(void *context)
{
    struct http_transfer *transfer = context;
    snprintf(transfer->failure, sizeof transfer->failure, "nothing came for %d s",
             (int)(transfer->request.stall / SECOND));
    finish(transfer, CURLE_OPERATION_TIMEDOUT);
    deliver(transfer->http);
}

static void note_progress(struct http_transfer *transfer)
{
    if (transfer->request.stall)
        timer_start(&transfer->stall, transfer->http->loop, transfer->request.stall, on_stall, transfer);
}

static bool is_streamed(const struct http_transfer *transfer)
{
    return transfer->request.data && transfer->response.status / 100 == 2;
}

/* Headers are kept as name, NUL, value, NUL. */
static size_t on_header(char *data, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    struct buf *headers = &transfer->response.headers;
    struct slice line = slice_trim((struct slice){data, size * count});
    const char *colon = line.length ? memchr(line.data, ':', line.length) : NULL;
    note_progress(transfer);
    if (!line.length) {
        long status = 0;
        libcurl.easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->response.status = (int)status;
        transfer->has_news = is_streamed(transfer);
    } else if (slice_starts(line, "HTTP/")) {
        buf_truncate(headers, 0);
    } else if (colon && !memchr(line.data, 0, line.length) && headers->length < HTTP_MAX_BODY / 64) {
        struct slice value = slice_trim(slice_after(line, (size_t)(colon - line.data) + 1));
        buf_add(headers, line.data, (size_t)(colon - line.data));
        buf_add_char(headers, '\0');
        buf_add(headers, value.data, value.length);
        buf_add_char(headers, '\0');
    }
    return size * count;
}

const char *http_header(const struct http_response *response, const char *name)
{
    const char *at = buf_text(&response->headers), *end = at + response->headers.length;
    while (at < end) {
        const char *value = at + strlen(at) + 1;
        if (strcasecmp(at, name) == 0)
            return value;
        at = value + strlen(value) + 1;
    }
    return NULL;
}

static size_t on_body(char *data, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    size_t length = size * count;
    note_progress(transfer);
    if (is_streamed(transfer)) {
        buf_add(&transfer->streamed, data, length);
        transfer->has_news = true;
    } else if (transfer->response.body.length + length <= HTTP_MAX_BODY) {
        buf_add(&transfer->response.body, data, length);
    } else {
        snprintf(transfer->failure, sizeof transfer->failure, "the reply is over %zu MiB", HTTP_MAX_BODY >> 20);
        libcurl.easy_setopt(transfer->easy, CURLOPT_ERRORBUFFER, NULL);
        return 0;
    }
    return length;
}

static int on_new_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)context, (void)purpose;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static const char *authorities;

void http_set_authorities(const char *path)
{
    authorities = path;
}

static void set_connection_options(CURL *easy)
{
    if (authorities) {
        libcurl.easy_setopt(easy, CURLOPT_CAINFO, authorities);
        libcurl.easy_setopt(easy, CURLOPT_PROXY_CAINFO, authorities);
    }
    libcurl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    libcurl.easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, 16384L); /* the least; a transfer keeps it while it lasts */
    libcurl.easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    libcurl.easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, (long)(HTTP_CONNECT_TIMEOUT / MILLISECOND));
    libcurl.easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_new_socket);
    libcurl.easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    /* Load balancers forget a quiet connection after as little as a minute. */
    libcurl.easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    libcurl.easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, 30L);
    libcurl.easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, 10L);
    libcurl.easy_setopt(easy, CURLOPT_MAXAGE_CONN, 50L);
    libcurl.easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, 10L);
#if LIBCURL_VERSION_NUM >= 0x075700
    libcurl.easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); /* or giving up on a name lookup would wait for the lookup */
    libcurl.easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    libcurl.easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
}

static void set_request_options(struct http_transfer *transfer, const struct http_request *request)
{
    CURL *easy = transfer->easy;
    for (const char *const *header = request->headers; header && *header; header++)
        transfer->headers = required(libcurl.slist_append(transfer->headers, *header));
    if (request->body.data) {
        transfer->headers = required(libcurl.slist_append(transfer->headers, "Expect:"));
        libcurl.easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.length);
        libcurl.easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body.data);
    }
    if (text_equal(request->method, "HEAD"))
        libcurl.easy_setopt(easy, CURLOPT_NOBODY, 1L);
    else
        libcurl.easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    libcurl.easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    libcurl.easy_setopt(easy, CURLOPT_USERAGENT, HTTP_USER_AGENT);
    libcurl.easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    libcurl.easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    libcurl.easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    libcurl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    libcurl.easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

static struct http_transfer *begin(struct http *http, const struct http_request *request, bool bare)
{
    struct http_transfer *transfer = mem_alloc(sizeof *transfer);
    CURL *easy = required(libcurl.easy_init());
    *transfer = (struct http_transfer){.http = http, .easy = easy, .request = *request, .socket = -1, .bare = bare};
    libcurl.easy_setopt(easy, CURLOPT_URL, request->url);
    libcurl.easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->failure);
    libcurl.easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(request->timeout / MILLISECOND));
    set_connection_options(easy);
    if (bare) {
        libcurl.easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
        libcurl.easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
        libcurl.easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    } else {
        set_request_options(transfer, request);
    }
    if (request->configure)
        request->configure(request->context, easy);
    vec_push(&http->transfers, transfer);
    note_progress(transfer);
    libcurl.multi_add_handle(http->multi, easy);
    return transfer;
}

struct http_transfer *http_start(struct http *http, const struct http_request *request)
{
    return begin(http, request, false);
}

struct http_transfer *http_connect(struct http *http, const struct http_request *request)
{
    return begin(http, request, true);
}

int http_socket(const struct http_transfer *connection)
{
    curl_socket_t socket = CURL_SOCKET_BAD;
    libcurl.easy_getinfo(connection->easy, CURLINFO_ACTIVESOCKET, &socket);
    return socket;
}

static ssize_t outcome(CURLcode code, size_t count)
{
    return code == CURLE_OK ? (ssize_t)count : code == CURLE_AGAIN ? HTTP_AGAIN : -1;
}

ssize_t http_send(struct http_transfer *connection, const void *data, size_t length)
{
    size_t sent = 0;
    CURLcode code = libcurl.easy_send(connection->easy, data, length, &sent);
    return outcome(code, sent);
}

ssize_t http_receive(struct http_transfer *connection, void *into, size_t length)
{
    size_t got = 0;
    CURLcode code = libcurl.easy_recv(connection->easy, into, length, &got);
    if (got)
        note_flow(connection, got);
    return outcome(code, got);
}

void http_add_escaped(struct buf *out, const char *text, bool keep_slash)
{
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if ((byte < 0x80 && isalnum(byte)) || strchr("-._~", byte) || (keep_slash && byte == '/'))
            buf_add_char(out, *text);
        else
            buf_printf(out, "%%%02X", byte);
    }
}
