/* Signed reads from one bucket. The client waits for credentials, and repeats a request once when S3 names another
 * region or says that the credentials have expired. If S3 refuses the region and names none, the guesses are tried.
 * Callbacks come from the loop, and may start requests but not close the client. */
#ifndef RFTOP_S3_CLIENT_H
#define RFTOP_S3_CLIENT_H

#include "net/http.h"
#include "s3/bucket.h"

/* Valid during the callback. */
struct s3_reply {
    const struct http_response *response; /* NULL if nothing could be sent */
    bool ok;                              /* 2xx, and complete */
    bool transient;                       /* the trouble is of a kind that is worth another try */
    struct error error;                   /* unless ok */
};

/* Everything is copied. */
struct s3_request {
    const char *method;         /* "GET" or "HEAD" */
    const char *key;            /* whole; "" for the bucket */
    const char *query;          /* percent-encoded; or NULL */
    const char *const *headers; /* as s3_sign takes them */
    void (*data)(void *context, const struct http_response *response, struct slice bytes); /* as in http_request */
    void (*done)(void *context, const struct s3_reply *reply);                             /* once, and last */
    void *context;
};

struct s3;
struct s3_call;

/* Borrows the bucket, and corrects its region. `profile` may be NULL. */
struct s3 *s3_open(struct loop *loop, struct s3_bucket *bucket, const char *profile);
/* Cancels its calls. */
void s3_close(struct s3 *s3);

/* The call is freed after `done`. */
NEVER_NULL struct s3_call *s3_send(struct s3 *s3, const struct s3_request *request);
/* Frees it, with no more callbacks. Accepts NULL. */
void s3_cancel(struct s3_call *call);

#endif
