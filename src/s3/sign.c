#include "s3/sign.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <time.h>

#include "base/buf.h"

#define EMPTY_BODY_HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

struct hash {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
};

static struct hash hmac(const void *key, size_t key_length, const char *text)
{
    struct hash hash = {{0}};
    HMAC(EVP_sha256(), key, (int)key_length, (const unsigned char *)text, strlen(text), hash.bytes, NULL);
    return hash;
}

static void add_hex(struct buf *out, struct hash hash)
{
    for (size_t at = 0; at < sizeof hash.bytes; at++)
        buf_printf(out, "%02x", hash.bytes[at]);
}

/* By name alone, so that a name comes before the longer ones that it begins. */
static int compare_names(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t a_length = strcspn(a, ":="), b_length = strcspn(b, ":=");
    int order = memcmp(a, b, MIN_OF(a_length, b_length));
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static void add_query(struct buf *out, const char *query)
{
    strings pairs = {0};
    while (query && *query) {
        size_t length = strcspn(query, "&");
        vec_push(&pairs, mem_printf("%.*s%s", (int)length, query, memchr(query, '=', length) ? "" : "="));
        query += length + (query[length] == '&');
    }
    vec_sort(&pairs, compare_names);
    vec_each (pair, &pairs)
        buf_printf(out, "%s%s", pair == pairs.items ? "" : "&", *pair);
    strings_free(&pairs);
}

static struct hash hash_request(const struct s3_signing *request, const strings *headers, struct buf *names)
{
    struct buf text = {0};
    struct hash hash;
    buf_printf(&text, "%s\n%s\n", request->method, request->path);
    add_query(&text, request->query);
    buf_add_char(&text, '\n');
    vec_each (header, headers) {
        int length = (int)strcspn(*header, ":");
        buf_printf(&text, "%.*s:%s\n", length, *header, *header + length + strlen(": "));
        buf_printf(names, "%s%.*s", names->length ? ";" : "", length, *header);
    }
    buf_printf(&text, "\n%s\n" EMPTY_BODY_HASH, buf_text(names));
    SHA256((const unsigned char *)text.data, text.length, hash.bytes);
    buf_free(&text);
    return hash;
}

static struct hash derive_key(const char *secret, const char *day, const char *region)
{
    char *seed = mem_printf("AWS4%s", secret);
    struct hash key = hmac(seed, strlen(seed), day);
    free(seed);
    key = hmac(key.bytes, sizeof key.bytes, region);
    key = hmac(key.bytes, sizeof key.bytes, "s3");
    return hmac(key.bytes, sizeof key.bytes, "aws4_request");
}

void s3_sign(const struct s3_signing *request, const struct s3_keys *keys, strings *headers)
{
    time_t seconds = (time_t)(request->time / SECOND);
    struct tm utc;
    char stamp[32], day[16];
    gmtime_r(&seconds, &utc);
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%SZ", &utc);
    strftime(day, sizeof day, "%Y%m%d", &utc);

    for (const char *const *header = request->headers; header && *header; header++)
        strings_add(headers, *header);
    vec_push(headers, mem_printf("host: %s", request->host));
    strings_add(headers, "x-amz-content-sha256: " EMPTY_BODY_HASH);
    vec_push(headers, mem_printf("x-amz-date: %s", stamp));
    if (keys->token)
        vec_push(headers, mem_printf("x-amz-security-token: %s", keys->token));
    vec_sort(headers, compare_names);

    struct buf names = {0}, text = {0}, authorization = {0};
    char *scope = mem_printf("%s/%s/s3/aws4_request", day, request->region);
    struct hash key = derive_key(keys->secret, day, request->region);
    buf_printf(&text, "AWS4-HMAC-SHA256\n%s\n%s\n", stamp, scope);
    add_hex(&text, hash_request(request, headers, &names));
    buf_printf(&authorization, "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s,SignedHeaders=%s,Signature=", keys->id,
               scope, buf_text(&names));
    add_hex(&authorization, hmac(key.bytes, sizeof key.bytes, buf_text(&text)));
    vec_push(headers, buf_take(&authorization));
    buf_free(&names);
    buf_free(&text);
    free(scope);
}
