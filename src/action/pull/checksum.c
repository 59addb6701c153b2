#include "action/pull/checksum.h"

#include <ctype.h>
#include <openssl/evp.h>

#define CRC_SLICES 8

static const struct {
    size_t length;
    const EVP_MD *(*hash)(void);
    uint64_t polynomial; /* of a CRC, with its bits reversed */
} kinds[] = {
    [CHECKSUM_MD5] = {16, EVP_md5, 0},         [CHECKSUM_SHA1] = {20, EVP_sha1, 0},
    [CHECKSUM_SHA256] = {32, EVP_sha256, 0},   [CHECKSUM_CRC32] = {4, NULL, 0xEDB88320},
    [CHECKSUM_CRC32C] = {4, NULL, 0x82F63B78}, [CHECKSUM_CRC64NVME] = {8, NULL, 0x9A6C9329AC4BC9B5},
};

struct sum {
    enum checksum_kind kind;
    EVP_MD_CTX *hash;
    uint64_t crc;
};

struct digest {
    struct sum part, parts;
    VEC(uint64_t) part_ends;
    size_t parts_done;
    uint64_t length;
};

bool checksum_from_hex(struct checksum *checksum, enum checksum_kind kind, struct slice hex)
{
    unsigned char value[CHECKSUM_MAX_BYTES] = {0};
    if (hex.length != 2 * kinds[kind].length)
        return false;
    for (size_t at = 0; at < hex.length; at += 2) {
        if (!isxdigit((unsigned char)hex.data[at]) || !isxdigit((unsigned char)hex.data[at + 1]))
            return false;
        value[at / 2] = (unsigned char)strtol((char[]){hex.data[at], hex.data[at + 1], '\0'}, NULL, 16);
    }
    checksum->kind = kind;
    memcpy(checksum->value, value, sizeof value);
    return true;
}

bool checksum_from_base64(struct checksum *checksum, enum checksum_kind kind, struct slice base64)
{
    unsigned char value[CHECKSUM_MAX_BYTES + 3] = {0};
    if (base64.length != (kinds[kind].length + 2) / 3 * 4 ||
        EVP_DecodeBlock(value, (const unsigned char *)base64.data, (int)base64.length) < 0)
        return false;
    checksum->kind = kind;
    memcpy(checksum->value, value, sizeof checksum->value);
    return true;
}

void checksum_copy(struct checksum *into, const struct checksum *from)
{
    *into = (struct checksum){from->kind};
    memcpy(into->value, from->value, sizeof into->value);
    vec_each (end, &from->part_ends)
        vec_push(&into->part_ends, *end);
}

void checksum_free(struct checksum *checksum)
{
    vec_free(&checksum->part_ends);
    *checksum = (struct checksum){0};
}

typedef uint64_t crc_table[256];

/* Table n gives a byte's effect n bytes later, so that eight bytes are taken at a step. */
static crc_table *crc_tables(enum checksum_kind kind)
{
    static crc_table all[CHECKSUM_CRC64NVME - CHECKSUM_CRC32 + 1][CRC_SLICES];
    crc_table *tables = all[kind - CHECKSUM_CRC32];
    if (tables[0][1])
        return tables;
    for (size_t byte = 0; byte < 256; byte++) {
        uint64_t crc = byte;
        for (size_t bit = 0; bit < 8 * CRC_SLICES; bit++)
            tables[bit / 8][byte] = crc = (crc >> 1) ^ (crc & 1 ? kinds[kind].polynomial : 0);
    }
    return tables;
}

static uint64_t crc_add(enum checksum_kind kind, uint64_t crc, const unsigned char *bytes, size_t length)
{
    crc_table *tables = crc_tables(kind);
    for (; length >= CRC_SLICES; length -= CRC_SLICES, bytes += CRC_SLICES) {
        uint64_t next = 0;
        for (size_t at = 0; at < CRC_SLICES; at++)
            next ^= tables[CRC_SLICES - 1 - at][((crc >> 8 * at) ^ bytes[at]) & 0xFF];
        crc = next;
    }
    for (size_t at = 0; at < length; at++)
        crc = (crc >> 8) ^ tables[0][(crc ^ bytes[at]) & 0xFF];
    return crc;
}

static void sum_start(struct sum *sum, enum checksum_kind kind)
{
    sum->kind = kind;
    if (!kinds[kind].hash) {
        sum->crc = kinds[kind].length == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX;
        return;
    }
    if (!sum->hash)
        sum->hash = EVP_MD_CTX_new();
    if (sum->hash && !EVP_DigestInit_ex(sum->hash, kinds[kind].hash(), NULL)) {
        EVP_MD_CTX_free(sum->hash); /* the value stays zero, so a file is refused rather than trusted */
        sum->hash = NULL;
    }
}

static void sum_add(struct sum *sum, const void *bytes, size_t length)
{
    if (!kinds[sum->kind].hash)
        sum->crc = crc_add(sum->kind, sum->crc, bytes, length);
    else if (sum->hash)
        EVP_DigestUpdate(sum->hash, bytes, length);
}

static void sum_finish(struct sum *sum, unsigned char value[CHECKSUM_MAX_BYTES])
{
    size_t length = kinds[sum->kind].length;
    memset(value, 0, CHECKSUM_MAX_BYTES);
    if (sum->hash)
        EVP_DigestFinal_ex(sum->hash, value, NULL);
    for (size_t at = 0; !kinds[sum->kind].hash && at < length; at++)
        value[at] = (unsigned char)(~sum->crc >> 8 * (length - 1 - at));
}

struct digest *digest_new(const struct checksum *like)
{
    struct digest *digest = mem_alloc(sizeof *digest);
    vec_each (end, &like->part_ends)
        vec_push(&digest->part_ends, *end);
    sum_start(&digest->part, like->kind);
    if (digest->part_ends.count)
        sum_start(&digest->parts, like->kind);
    return digest;
}

void digest_free(struct digest *digest)
{
    if (!digest)
        return;
    EVP_MD_CTX_free(digest->part.hash);
    EVP_MD_CTX_free(digest->parts.hash);
    vec_free(&digest->part_ends);
    free(digest);
}

static void end_parts(struct digest *digest)
{
    unsigned char value[CHECKSUM_MAX_BYTES];
    while (digest->parts_done < digest->part_ends.count &&
           digest->part_ends.items[digest->parts_done] <= digest->length) {
        sum_finish(&digest->part, value);
        sum_add(&digest->parts, value, kinds[digest->part.kind].length);
        sum_start(&digest->part, digest->part.kind);
        digest->parts_done++;
    }
}

void digest_add(struct digest *digest, struct slice bytes)
{
    while (bytes.length) {
        size_t length = bytes.length;
        end_parts(digest);
        if (digest->parts_done < digest->part_ends.count)
            length = (size_t)MIN_OF(length, digest->part_ends.items[digest->parts_done] - digest->length);
        sum_add(&digest->part, bytes.data, length);
        digest->length += length;
        bytes = slice_after(bytes, length);
    }
}

uint64_t digest_length(const struct digest *digest)
{
    return digest->length;
}

void digest_finish(struct digest *digest, unsigned char value[CHECKSUM_MAX_BYTES])
{
    end_parts(digest);
    sum_finish(digest->part_ends.count ? &digest->parts : &digest->part, value);
}
