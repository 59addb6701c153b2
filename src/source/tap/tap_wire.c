#include "source/tap/tap_wire.h"

#include <inttypes.h>
#include <openssl/rand.h>
#include <stdio.h>

#include "base/embedded.h"

/* Bash can wait without starting a process, which dash cannot. In POSIX mode it reads no start-up file, and -p keeps
 * the container's exported functions and options out. */
#define PREFER_BASH "s=$1; shift; command -v bash >/dev/null && exec bash --posix -pc \"$s\" \"$0\" \"$@\"; eval \"$s\""

/* The script travels in a URL, whose length proxies limit. */
static char *compact_script(void)
{
    struct buf script = {0};
    for (const char *at = embedded_find("src/source/tap/tap.sh.in")->text; *at; at += *at == '\n') {
        at += strspn(at, " ");
        size_t length = strcspn(at, "\n");
        const char *comment = strstr(at, "{ # ");
        if (length && *at != '#')
            buf_printf(&script, "%.*s\n", (int)(comment && comment < at + length ? (size_t)(comment - at) + 1 : length),
                       at);
        at += length;
    }
    return buf_take(&script);
}

void tap_wire_begin(struct tap_wire *wire, bool once, strings *words)
{
    uint64_t random = 0;
    RAND_bytes((unsigned char *)&random, sizeof random);
    snprintf(wire->mark, sizeof wire->mark, "%016" PRIx64, random);
    buf_free(&wire->line);
    wire->newline_held = false;

    char *script = compact_script();
    const char *const command[] = {"sh", "-c", PREFER_BASH, "rftop-tap", script, wire->mark, once ? "once" : "follow"};
    for (size_t i = 0; i < COUNT_OF(command); i++)
        strings_add(words, command[i]);
    free(script);
}

static void take_line(struct tap_wire *wire, struct slice line)
{
    bool held = wire->newline_held;
    wire->newline_held = !slice_starts(line, wire->mark);
    if (wire->newline_held) {
        if (held)
            wire->body(wire->context, slice_of(""), true);
        wire->body(wire->context, line, false);
        return;
    }
    struct slice arguments = slice_after(line, strlen(wire->mark)), word = slice_next_word(&arguments);
    wire->record(wire->context, word, arguments);
}

void tap_wire_feed(struct tap_wire *wire, struct slice bytes)
{
    while (bytes.length) {
        const char *end = memchr(bytes.data, '\n', bytes.length);
        size_t length = end ? (size_t)(end - bytes.data) : bytes.length;
        /* One byte over, so that whoever joins the pieces can tell that the line was cut. */
        buf_add(&wire->line, bytes.data, MIN_OF(length, TAP_MAX_LINE + 1 - wire->line.length));
        if (!end)
            return;
        take_line(wire, (struct slice){buf_text(&wire->line), wire->line.length});
        buf_truncate(&wire->line, 0);
        bytes = slice_after(bytes, length + 1);
    }
}

void tap_wire_free(struct tap_wire *wire)
{
    buf_free(&wire->line);
}
