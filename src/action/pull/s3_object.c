#include "action/pull/s3_object.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MAX_PARTS 10000
#define CHECKSUM_HEADER "x-amz-checksum-"

static const struct {
    const char *header;
    enum checksum_kind kind;
} stored_checksums[] = {
    {CHECKSUM_HEADER "crc32c", CHECKSUM_CRC32C},       {CHECKSUM_HEADER "crc32", CHECKSUM_CRC32},
    {CHECKSUM_HEADER "crc64nvme", CHECKSUM_CRC64NVME}, {CHECKSUM_HEADER "sha256", CHECKSUM_SHA256},
    {CHECKSUM_HEADER "sha1", CHECKSUM_SHA1},
};

static void advance(struct object_fetch *fetch);

void object_fetch_stop(struct object_fetch *fetch)
{
    s3_cancel(fetch->call);
    checksum_free(&fetch->checksum);
    free(fetch->key);
    *fetch = (struct object_fetch){0};
}

static void ask(struct object_fetch *fetch, struct s3_request request, const char *header)
{
    const char *etag = fetch->file->version;
    char *match = *etag && !strpbrk(etag, "\r\n") ? mem_printf("if-match: %s", etag) : NULL;
    request.key = fetch->key;
    request.headers = (const char *[]){header ? header : match, header ? match : NULL, NULL};
    request.context = fetch;
    fetch->call = s3_send(fetch->s3, &request);
    free(match);
}

/* Whether it went well. If not, the fetch is over. */
static bool take_reply(struct object_fetch *fetch, const struct s3_reply *reply)
{
    fetch->call = NULL;
    if (reply->ok)
        return true;
    if (!reply->response || reply->transient) {
        transfer_return(fetch->transfer, fetch->file);
        (reply->transient ? transfer_back_off : transfer_abort)(fetch->transfer, &reply->error);
    } else {
        transfer_fail(fetch->transfer, fetch->file,
                      reply->response->status == 412 ? TRANSFER_CHANGED : reply->error.message);
    }
    object_fetch_stop(fetch);
    return false;
}

/* A stored checksum if there is one; else the ETag, unless the encryption makes that something other than an MD5. */
static void choose_checksum(struct object_fetch *fetch, const struct http_response *response)
{
    struct checksum *checksum = &fetch->checksum;
    const char *encryption = http_header(response, "x-amz-server-side-encryption");
    const char *etag = fetch->file->version + (fetch->file->version[0] == '"');
    bool by_parts = fetch->parts > 0, parts_known = checksum->part_ends.count == fetch->parts;
    for (size_t at = 0; at < COUNT_OF(stored_checksums) && !checksum->kind; at++) {
        const char *value = http_header(response, stored_checksums[at].header);
        bool composite =
            value && (strchr(value, '-') || text_equal(http_header(response, CHECKSUM_HEADER "type"), "COMPOSITE"));
        if (value && (!composite || (fetch->parts && parts_known)) &&
            checksum_from_base64(checksum, stored_checksums[at].kind, (struct slice){value, strcspn(value, "-")}))
            by_parts = composite;
    }
    if (!checksum->kind && parts_known && (!encryption || text_equal(encryption, "AES256")))
        checksum_from_hex(checksum, CHECKSUM_MD5, (struct slice){etag, strcspn(etag, "-\"")});
    if (!by_parts)
        vec_free(&checksum->part_ends);
}

static void restart(struct object_fetch *fetch, const char *why)
{
    transfer_restart(fetch->transfer, fetch->file, why);
    object_fetch_stop(fetch);
}

static void on_data(void *context, const struct http_response *response, struct slice bytes)
{
    struct object_fetch *fetch = context;
    struct pull_file *file = fetch->file;
    if (!fetch->receiving && file->have) {
        const char *range = http_header(response, "content-range");
        char wanted[48];
        snprintf(wanted, sizeof wanted, "bytes %" PRIu64 "-", file->have);
        if (response->status != 206 || !range || !text_starts(range, wanted)) {
            restart(fetch, "the server does not resume downloads");
            return;
        }
    } else if (!fetch->receiving) {
        choose_checksum(fetch, response);
        transfer_expect(file, &fetch->checksum);
    }
    fetch->receiving = true;
    if (bytes.length > file->size - file->have)
        restart(fetch, "it is larger than it was listed");
    else
        transfer_write(fetch->transfer, file, bytes);
}

static void on_received(void *context, const struct s3_reply *reply)
{
    struct object_fetch *fetch = context;
    if (!take_reply(fetch, reply))
        return;
    transfer_finish(fetch->transfer, fetch->file, &fetch->checksum);
    object_fetch_stop(fetch);
}

/* The reply to a range has no checksum of the whole, so a resumed file is asked about first. */
static void on_described(void *context, const struct s3_reply *reply)
{
    struct object_fetch *fetch = context;
    char range[48];
    if (!take_reply(fetch, reply))
        return;
    choose_checksum(fetch, reply->response);
    snprintf(range, sizeof range, "range: bytes=%" PRIu64 "-", fetch->file->have);
    if (fetch->file->have == fetch->file->size)
        on_received(fetch, reply);
    else
        ask(fetch, (struct s3_request){"GET", .data = on_data, .done = on_received}, range);
}

static void request_object(struct object_fetch *fetch)
{
    struct s3_request get = {"GET", .data = on_data, .done = on_received}, head = {"HEAD", .done = on_described};
    ask(fetch, fetch->file->have ? head : get, CHECKSUM_HEADER "mode: ENABLED");
}

/* Uploaders make all parts but the last alike, so one question is enough, unless that has already led to a mismatch. */
static void on_part(void *context, const struct s3_reply *reply)
{
    struct object_fetch *fetch = context;
    struct checksum *checksum = &fetch->checksum;
    if ((!reply->response || reply->transient) && !take_reply(fetch, reply))
        return;
    fetch->call = NULL;
    uint64_t size = fetch->file->size, start = checksum->part_ends.count ? *vec_last(&checksum->part_ends) : 0;
    double length = reply->ok ? slice_number(slice_of(http_header(reply->response, "content-length"))) : NAN;
    if (!(length >= 1 && length <= (double)(size - start)) || (!start && length == (double)size)) {
        request_object(fetch); /* this server does not tell parts apart */
        return;
    }
    uint64_t part = (uint64_t)length;
    bool alike = !start && !fetch->file->strikes && (size + part - 1) / part == fetch->parts;
    do
        vec_push(&checksum->part_ends, start += part);
    while (alike && start + part < size);
    advance(fetch);
}

static void advance(struct object_fetch *fetch)
{
    size_t known = fetch->checksum.part_ends.count;
    if (known + 1 < fetch->parts) {
        char query[48];
        snprintf(query, sizeof query, "partNumber=%zu", known + 1);
        ask(fetch, (struct s3_request){"HEAD", .query = query, .done = on_part}, NULL);
        return;
    }
    if (fetch->parts)
        vec_push(&fetch->checksum.part_ends, fetch->file->size);
    request_object(fetch);
}

void object_fetch_start(struct object_fetch *fetch, struct s3 *s3, struct transfer *transfer, struct pull_file *file,
                        const char *prefix)
{
    const char *dash = strchr(file->version, '-');
    unsigned long parts = dash ? strtoul(dash + 1, NULL, 10) : 0;
    *fetch = (struct object_fetch){file, s3, transfer, .key = mem_printf("%s%s", prefix, file->path)};
    fetch->parts = MIN_OF(parts, MAX_PARTS);
    advance(fetch);
}
