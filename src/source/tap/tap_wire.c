#include "source/tap/tap_wire.h"

#include <inttypes.h>
#include <openssl/rand.h>
#include <stdio.h>

#include "base/embedded.h"

#define PARTS "src/source/tap/parts/"
#define SCRIPT_END "."

/* Reads the script up to a line that ends it, and leaves the rest of standard input for the heartbeat. */
#define READ_SCRIPT \
    "s=; while IFS= read -r l || exit; [ \"$l\" != " SCRIPT_END " ]; do s=\"$s$l\n\"; done; parts=; eval \"$s\""

/* Bash can wait without starting a process, which dash cannot. In POSIX mode it reads no start-up file, and -p keeps
 * the container's exported functions and options out. */
#define PREFER_BASH "command -v bash >/dev/null && exec bash --posix -pc \"$1\" \"$0\"; eval \"$1\""

static const char read_script[] = READ_SCRIPT;
const char *const tap_wire_command[] = {"sh", "-c", PREFER_BASH, "rftop-tap", read_script, NULL};

/* Without its comment lines and indentation, since the shell reads it a byte at a time. */
static void add_compact(struct buf *script, const char *text)
{
    for (const char *at = text; *at; at += *at == '\n') {
        at += strspn(at, " ");
        size_t length = strcspn(at, "\n");
        if (length && *at != '#')
            buf_printf(script, "%.*s\n", (int)length, at);
        at += length;
    }
}

/* The words come from the container, or from an index on disk. */
static void add_quoted(struct buf *script, const char *word)
{
    buf_add_text(script, " '");
    for (; *word; word++)
        if (*word == '\'')
            buf_add_text(script, "'\\''");
        else if (*word != '\n')
            buf_add_char(script, *word);
    buf_add_char(script, '\'');
}

void tap_wire_begin(struct tap_wire *wire, enum tap_mode mode, const strings *arguments, struct buf *script)
{
    static const char *const modes[] = {"follow", "once", "glance", "stacks"};
    uint64_t random = 0;
    RAND_bytes((unsigned char *)&random, sizeof random);
    snprintf(wire->mark, sizeof wire->mark, "%016" PRIx64, random);
    buf_free(&wire->line);
    wire->newline_held = false;

    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (slice_starts(slice_of(file->path), PARTS))
            add_compact(script, file->text);
    buf_printf(script, "set -- %s %s", wire->mark, modes[mode]);
    vec_each (word, arguments)
        add_quoted(script, *word);
    buf_add_char(script, '\n');
    add_compact(script, embedded_find("src/source/tap/tap.sh.in")->text);
    buf_add_text(script, SCRIPT_END "\n");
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
