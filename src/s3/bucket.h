/* Where in S3 something is, and the address at which to ask for it. */
#ifndef RFTOP_S3_BUCKET_H
#define RFTOP_S3_BUCKET_H

#include "base/json.h"
#include "base/vec.h"

/* Zero it first. It owns its strings, also after a failure: call s3_bucket_free. */
struct s3_bucket {
    char *name;
    char *prefix;        /* empty, or ends with a slash */
    char *region;        /* a guess will do: S3 corrects it */
    bool region_assumed; /* nothing named it */
    strings guesses;     /* other regions to try, if S3 refuses this one without naming the right one */
};

/* From "s3://BUCKET/PREFIX". */
bool s3_bucket_parse(struct s3_bucket *bucket, const char *url, struct error *error);
/* From a PersistentVolume's spec. Fails unless that is a plain bucket under the Mountpoint driver. */
bool s3_bucket_of_volume(struct s3_bucket *bucket, const cJSON *spec, struct error *error);
/* Ignores, and returns false for, anything that does not look like a region: it becomes part of a host name. */
bool s3_bucket_set_region(struct s3_bucket *bucket, const char *region);
/* Adds to the guesses; the first takes the place of a region that was only assumed. Accepts NULL. */
void s3_bucket_guess_region(struct s3_bucket *bucket, const char *region);
/* The same for the region in the AWS config file of AWS_PROFILE, or else of `profile`, which may be NULL. */
void s3_bucket_guess_from_profile(struct s3_bucket *bucket, const char *profile);
void s3_bucket_free(struct s3_bucket *bucket);

/* AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL, or NULL. */
const char *s3_endpoint(void);

/* The caller frees `host` and `path`. */
struct s3_address {
    const char *scheme;
    char *host;
    char *path; /* percent-encoded */
};
/* `key` is the whole key, or "" for the bucket. `endpoint` is NULL for AWS itself. */
struct s3_address s3_bucket_address(const struct s3_bucket *bucket, const char *endpoint, const char *key);

#endif
