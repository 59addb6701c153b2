/* Both ends of the tap's conversation with its script, tap.sh.in: the command that starts it, and a reader of its
 * records. No I/O. What the container sends is untrusted, and the reader's memory is bounded whatever that is. */
#ifndef RFTOP_SOURCE_TAP_TAP_WIRE_H
#define RFTOP_SOURCE_TAP_TAP_WIRE_H

#include "base/text.h"
#include "base/vec.h"

#define TAP_MAX_LINE ((size_t)256 << 10) /* the rest of a longer line is left out */

/* The holder sets the handlers, and calls tap_wire_free. */
struct tap_wire {
    void (*record)(void *context, struct slice word, struct slice arguments);
    /* The next piece of the current record's body, without any newline. `ends_line` says that one followed it. */
    void (*body)(void *context, struct slice text, bool ends_line);
    void *context;

    char mark[20]; /* random, so that no file's text can pass for a record */
    struct buf line;
    bool newline_held; /* the newline after a body's line is the body's only if no record follows */
};

/* The same few hundred bytes for every connection: a command travels in the URL, which proxies limit and audit logs
 * keep. It reads the script from standard input. */
extern const char *const tap_wire_command[];

/* What the script is to do: see tap.sh.in. */
enum tap_mode { TAP_FOLLOW, TAP_ONCE, TAP_GLANCE, TAP_STACKS };

/* Makes the reader ready for a new connection, and appends what that connection must be sent first to `script`. */
void tap_wire_begin(struct tap_wire *wire, enum tap_mode mode, const strings *arguments, struct buf *script);
void tap_wire_feed(struct tap_wire *wire, struct slice bytes);
void tap_wire_free(struct tap_wire *wire);

#endif
