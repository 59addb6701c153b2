/* The checksums that a source can vouch for, and computing them piece by piece. */
#ifndef RFTOP_ACTION_PULL_CHECKSUM_H
#define RFTOP_ACTION_PULL_CHECKSUM_H

#include "base/text.h"
#include "base/vec.h"

enum checksum_kind {
    CHECKSUM_NONE,
    CHECKSUM_MD5,
    CHECKSUM_SHA1,
    CHECKSUM_SHA256,
    CHECKSUM_CRC32,
    CHECKSUM_CRC32C,
    CHECKSUM_CRC64NVME,
};

#define CHECKSUM_MAX_BYTES 32

/* A zeroed one is none. The holder calls checksum_free. */
struct checksum {
    enum checksum_kind kind;
    unsigned char value[CHECKSUM_MAX_BYTES]; /* padded with zeros */
    /* For an object uploaded in parts, where each part ends: the value is then the checksum of the parts' checksums. */
    VEC(uint64_t) part_ends;
};

/* These set the kind and the value, or return false and change nothing. */
bool checksum_from_hex(struct checksum *checksum, enum checksum_kind kind, struct slice hex);
bool checksum_from_base64(struct checksum *checksum, enum checksum_kind kind, struct slice base64);
/* `into` is none. */
void checksum_copy(struct checksum *into, const struct checksum *from);
void checksum_free(struct checksum *checksum);

/* A checksum in the making. */
struct digest;

/* Of the same kind and parts as `like`, which is not none. */
NEVER_NULL struct digest *digest_new(const struct checksum *like);
/* Accepts NULL. */
void digest_free(struct digest *digest);
void digest_add(struct digest *digest, struct slice bytes);
uint64_t digest_length(const struct digest *digest);
/* Nothing may be added afterwards. */
void digest_finish(struct digest *digest, unsigned char value[CHECKSUM_MAX_BYTES]);

#endif
