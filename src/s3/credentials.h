/* The user's AWS keys: from the environment, or else from `aws configure export-credentials`, which knows every other
 * place (profiles, SSO, roles). rftop itself asks no metadata service. */
#ifndef RFTOP_S3_CREDENTIALS_H
#define RFTOP_S3_CREDENTIALS_H

#include "base/child.h"
#include "s3/sign.h"

/* `error` is NULL when there are keys now. */
typedef void s3_credentials_callback(void *context, const struct error *error);

/* Zero it, then fill in the first four. It owns the strings. */
struct s3_credentials {
    struct loop *loop;
    char *profile; /* used unless the environment names one; or NULL */
    s3_credentials_callback *ready;
    void *context;

    struct s3_keys keys;
    nanos renew_at; /* on the wall clock; 0 for never */
    bool exported;  /* they came from the AWS CLI, so asking again may give new ones */
    struct child *child;
};

/* Whether `keys` can be used now. If not, `error` says why there can be none, or has STATUS_OK and `ready` will be
 * called. */
bool s3_credentials_get(struct s3_credentials *credentials, struct error *error);
/* Forgets the keys, and stops any asking. */
void s3_credentials_clear(struct s3_credentials *credentials);

#endif
