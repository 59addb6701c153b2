/* HTTP/1.1 on the loop, through libcurl. Callbacks come from the loop, never from within a function here or within
 * libcurl, so they may start and cancel anything and may free the `struct http`. Redirects are not followed. */
#ifndef RFTOP_NET_HTTP_H
#define RFTOP_NET_HTTP_H

#include <sys/types.h>

#include "base/loop.h"
#include "base/text.h"
#include "net/libcurl.h"

#define HTTP_USER_AGENT "rftop/" RFTOP_VERSION
#define HTTP_CONNECT_TIMEOUT (7 * SECOND)
#define HTTP_MAX_BODY ((size_t)32 << 20) /* of a reply that is not streamed */

/* A pool of connections. Freeing it cancels its transfers. */
struct http;
struct http *http_new(struct loop *loop);
void http_free(struct http *http);
/* Names the file of certificate authorities to trust, in place of the one that libcurl was built with. Borrows it. */
void http_set_authorities(const char *path);

/* Valid during a callback. Everything in it is the server's, and untrusted. */
struct http_response {
    int status;          /* 0 if no reply came */
    const char *failure; /* why the transfer broke off, in libcurl's words; NULL if it was completed */
    CURLcode code;
    struct buf headers; /* for http_header */
    struct buf body;    /* unless it was streamed */
};

/* The value of a header, by a name in any case; NULL if absent. */
const char *http_header(const struct http_response *response, const char *name);

/* Everything is copied, so it need last only for the call. */
struct http_request {
    const char *method;         /* NULL for GET */
    const char *url;            /* its path is sent as it is, dot segments included */
    const char *const *headers; /* "Name: value", ended by NULL; or NULL */
    struct slice body;
    nanos timeout; /* for the whole transfer; 0 for none */
    nanos stall;   /* gives up after this long with nothing received; 0 for never */
    /* Sets further options, last, before http_start returns. Or NULL. */
    void (*configure)(void *context, CURL *easy);
    /* If set, the body of a 2xx reply is streamed here; any other reply's is buffered. The first call comes as soon
     * as the headers have, and its slice may be empty. */
    void (*data)(void *context, const struct http_response *response, struct slice bytes);
    /* Called once, last. The transfer is freed afterwards: forget the pointer here. */
    void (*done)(void *context, const struct http_response *response);
    void *context;
};

struct http_transfer;
NEVER_NULL struct http_transfer *http_start(struct http *http, const struct http_request *request);
/* Frees it, with no more callbacks. Accepts NULL. */
void http_cancel(struct http_transfer *transfer);

/* Appends text percent-encoded: all but letters, digits and "-._~", and but "/" if `keep_slash`. */
void http_add_escaped(struct buf *out, const char *text, bool keep_slash);

/* ---- A bare connection, with TLS and any proxy tunnel set up, for a protocol that libcurl does not speak ---- */

#define HTTP_AGAIN (-2)

/* Uses the request's url, configure, done and context. If `done` reports no failure, the transfer is NOT freed: it is
 * then a connection for the functions below, until http_cancel. Unwatch its descriptor before that. */
NEVER_NULL struct http_transfer *http_connect(struct http *http, const struct http_request *request);
/* For loop_watch. TLS holds bytes back, so receive until HTTP_AGAIN before waiting. */
int http_socket(const struct http_transfer *connection);
/* Both return a count, HTTP_AGAIN, or -1 for a broken connection. Receiving 0 bytes is the end.
 * After HTTP_AGAIN, the next send must start with the same bytes. */
ssize_t http_send(struct http_transfer *connection, const void *data, size_t length);
ssize_t http_receive(struct http_transfer *connection, void *into, size_t length);

#endif
