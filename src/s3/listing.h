/* Reads S3's XML: one page of ListObjectsV2, or an error document. Everything in it is the server's, and untrusted. */
#ifndef RFTOP_S3_LISTING_H
#define RFTOP_S3_LISTING_H

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

struct s3_object {
    char *key;
    char *etag; /* with its quotes; NULL if absent */
    uint64_t size;
    nanos modified; /* 0 if absent */
};

/* Zero it first. It owns its fields, also after a failure: call s3_listing_free. */
struct s3_listing {
    VEC(struct s3_object) objects;
    strings prefixes;
    char *next;                    /* the token for the next page; NULL on the last */
    char *code, *message, *region; /* of an error document; else NULL */
};

/* Fails for anything but a whole, well-formed page. */
bool s3_listing_parse(struct slice xml, struct s3_listing *listing, struct error *error);
void s3_listing_free(struct s3_listing *listing);

#endif
