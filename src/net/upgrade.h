/* The HTTP/1.1 exchange that opens a WebSocket, with no I/O: the request to send, and a reading of the reply. */
#ifndef RFTOP_NET_UPGRADE_H
#define RFTOP_NET_UPGRADE_H

#include "base/text.h"

#define UPGRADE_MAX_REPLY ((size_t)64 << 10)

struct upgrade_key {
    char text[25];
};
struct upgrade_key upgrade_new_key(void);

/* `headers` include Host, and each ends with CRLF. `protocols` are separated by commas. */
void upgrade_add_request(struct buf *out, const char *target, const char *headers, const char *protocols,
                         const struct upgrade_key *key);

enum upgrade_state { UPGRADE_INCOMPLETE, UPGRADE_ACCEPTED, UPGRADE_REFUSED, UPGRADE_INVALID };

struct upgrade_reply {
    enum upgrade_state state;
    int status;            /* 0 until the headers are whole */
    struct slice protocol; /* that the server chose */
    struct slice rest;     /* the first frames, or a refusal's body (of a chunked one, the first chunk) */
};

/* Reads everything received so far; the slices point into it. `ended` says that no more will come. */
struct upgrade_reply upgrade_read_reply(struct slice received, bool ended, const struct upgrade_key *key);

#endif
