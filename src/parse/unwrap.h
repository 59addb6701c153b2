/* Takes off what collectors, terminals and launchers wrap around a program's line: JSON and CRI records, pod prefixes,
 * timestamps, colour codes, carriage returns and rank labels. */
#ifndef RFTOP_PARSE_UNWRAP_H
#define RFTOP_PARSE_UNWRAP_H

#include "base/clock.h"
#include "base/text.h"
#include "base/vec.h"

#define LINE_MAX_BYTES ((size_t)256 << 10)

struct line {
    struct slice whole; /* what the program printed, with its rank label and indentation */
    struct slice text;  /* without those, and trimmed */
    nanos time;         /* or 0 */
    int rank;           /* from a label, or -1 */
    size_t margin;      /* where in `whole` the text starts */
    bool indented;
    bool rank_is_local; /* the label counts the ranks of one node */
};

/* The start of a line that the runtime split. */
struct pieces {
    struct buf text;
    bool full;
};

/* What k9s puts before each line that it saves, after the stamp if it shows those. The first line tells. */
enum k9s_shape { K9S_UNDECIDED, K9S_NOT, K9S_POD, K9S_POD_AND_CONTAINER };

/* The state of one stream. A zeroed one is ready. */
struct unwrapper {
    struct buf decoded, stripped;
    struct timestamp_memory stamps;
    struct pieces pieces[2]; /* stdout's, stderr's */
    bool cut;                /* a joined line was too long; the holder clears this */
    bool json_ends_lines;    /* its JSON records keep their newline, so one without is a piece */
    bool show_pieces;        /* set by the holder: deliver each piece as a line, for display */
    strings announced;       /* "pod container ", for each that stern has announced */
    enum k9s_shape k9s;
    char pod[254], container[64]; /* who wrote the last line whose prefix said; else "" */
    bool writer_changed;          /* the holder clears this */
};

typedef void line_handler(void *context, struct line *line);

/* Whether the text surely has no escape sequence, carriage return or no-break space. */
bool unwrap_is_plain(struct slice text);
/* Calls the handler for each line in one stored line: usually one, none for a piece, several where carriage returns
 * overwrite. `plain` promises that unwrap_is_plain holds for it. */
void unwrap(struct unwrapper *unwrapper, struct slice stored, bool plain, line_handler *handler, void *context);
/* Unwraps a plain line out of turn, with an unwrapper kept for that. True if it is one line that leaves no mark on any
 * unwrapper for which unwrap_is_settled holds, and that has seen the lines that this one has. */
bool unwrap_aside(struct unwrapper *unwrapper, struct slice stored, struct line *line);
bool unwrap_is_settled(const struct unwrapper *unwrapper, bool stamped);
/* Delivers a last line whose end never came. */
void unwrap_finish(struct unwrapper *unwrapper, line_handler *handler, void *context);
void unwrapper_free(struct unwrapper *unwrapper);

#endif
