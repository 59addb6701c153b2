#include "net/upgrade.h"

#include <ctype.h>
#include <math.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

struct upgrade_key upgrade_new_key(void)
{
    unsigned char nonce[16] = {0};
    struct upgrade_key key;
    RAND_bytes(nonce, sizeof nonce); /* the key only tells a WebSocket server from a cache, so any will do */
    EVP_EncodeBlock((unsigned char *)key.text, nonce, sizeof nonce);
    return key;
}

void upgrade_add_request(struct buf *out, const char *target, const char *headers, const char *protocols,
                         const struct upgrade_key *key)
{
    buf_printf(out,
               "GET %s HTTP/1.1\r\n%sConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
               "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Protocol: %s\r\n\r\n",
               target, headers, key->text, protocols);
}

static bool proves_key(struct slice accept, const struct upgrade_key *key)
{
    char text[64];
    unsigned char digest[EVP_MAX_MD_SIZE], expected[2 * EVP_MAX_MD_SIZE];
    unsigned size = 0;
    snprintf(text, sizeof text, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key->text);
    if (!EVP_Digest(text, strlen(text), digest, &size, EVP_sha1(), NULL))
        return false;
    EVP_EncodeBlock(expected, digest, (int)size);
    return accept.data && slice_is(accept, (const char *)expected);
}

/* Removes a line and its ending; absent if no line is whole. */
static struct slice next_line(struct slice *rest)
{
    const char *end = rest->length ? memchr(rest->data, '\n', rest->length) : NULL;
    if (!end)
        return (struct slice){0};
    struct slice line = {rest->data, (size_t)(end - rest->data)};
    *rest = slice_after(*rest, line.length + 1);
    line.length -= line.length && end[-1] == '\r';
    return line;
}

static struct slice header_value(struct slice headers, const char *name)
{
    size_t length = strlen(name);
    for (struct slice line; (line = next_line(&headers)).length;)
        if (line.length > length && line.data[length] == ':' && !strncasecmp(line.data, name, length))
            return slice_trim(slice_after(line, length + 1));
    return (struct slice){0};
}

static double chunk_size(struct slice line)
{
    double size = line.data ? 0 : NAN;
    for (size_t i = 0; i < line.length && isxdigit((unsigned char)line.data[i]); i++)
        size = size * 16 + (line.data[i] <= '9' ? line.data[i] - '0' : (line.data[i] | 0x20) - 'a' + 10);
    return size;
}

/* Trims `body` to its stated length. Returns false if that much has not come, or none is stated. */
static bool take_body(struct slice headers, struct slice *body)
{
    struct slice stated = header_value(headers, "Content-Length");
    double length = stated.data ? slice_number(stated) : NAN;
    if (header_value(headers, "Transfer-Encoding").data)
        length = chunk_size(next_line(body));
    if (!(length >= 0 && length <= (double)body->length))
        return false;
    body->length = (size_t)length;
    return true;
}

static int status_of(struct slice line)
{
    if (!slice_starts(slice_next_word(&line), "HTTP/1."))
        return 0;
    double status = slice_number(slice_next_word(&line));
    return status >= 100 && status < 600 ? (int)status : 0;
}

struct upgrade_reply upgrade_read_reply(struct slice received, bool ended, const struct upgrade_key *key)
{
    struct upgrade_reply reply = {.rest = received};
    struct slice first = next_line(&reply.rest), headers = reply.rest, line = first;
    ended |= received.length >= UPGRADE_MAX_REPLY;
    while (line.length)
        line = next_line(&reply.rest);
    if (!line.data)
        return (struct upgrade_reply){ended ? UPGRADE_INVALID : UPGRADE_INCOMPLETE};

    reply.status = status_of(first);
    reply.protocol = header_value(headers, "Sec-WebSocket-Protocol");
    if (!reply.status)
        reply.state = UPGRADE_INVALID;
    else if (reply.status == 101)
        reply.state =
            proves_key(header_value(headers, "Sec-WebSocket-Accept"), key) ? UPGRADE_ACCEPTED : UPGRADE_INVALID;
    else if (take_body(headers, &reply.rest) || ended)
        reply.state = UPGRADE_REFUSED;
    return reply;
}
