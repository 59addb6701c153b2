/* AWS Signature Version 4, for S3 requests that have no body. libcurl's own signer mis-signs paths and queries in
 * most of the versions that distributions ship. */
#ifndef RFTOP_S3_SIGN_H
#define RFTOP_S3_SIGN_H

#include "base/clock.h"
#include "base/vec.h"

struct s3_keys {
    char *id, *secret;
    char *token; /* NULL for long-lived keys */
};

struct s3_signing {
    const char *method, *host, *region;
    const char *path;           /* percent-encoded, as it will be sent */
    const char *query;          /* percent-encoded "name=value" pairs joined by "&", in any order; or NULL */
    const char *const *headers; /* "name: value" with lower-case names, ended by NULL; or NULL */
    nanos time;
};

/* Appends every header to send, as "name: value": those given, those that S3 requires, and the signature. */
void s3_sign(const struct s3_signing *request, const struct s3_keys *keys, strings *headers);

#endif
