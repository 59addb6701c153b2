/* The accounts that a trace's spans are summed into: a row for each name on each track, found by the JSON text of an
 * event's members. A zeroed one is empty. */
#ifndef RFTOP_PROFILE_TRACE_LEDGER_H
#define RFTOP_PROFILE_TRACE_LEDGER_H

#include "profile/trace/scan.h"
#include "profile/trace/trace.h"

#define LEDGER_NONE UINT32_MAX
#define LEDGER_LONGEST_NAME 4096 /* a C++ kernel's name can be half that */

struct ledger_row {
    uint32_t track, name;
    uint32_t innermost; /* the pairing's own: its newest open span */
    bool begun;         /* some B event has this name */
    uint64_t count;
    double total_ns, self_ns; /* whole numbers, so the order of adding does not matter */
};

struct ledger_track {
    const char *pid, *tid, *name;
    int64_t last_mark; /* the time of its latest B or E event in the file */
    bool marked;       /* it has one */
    bool unordered;    /* those do not come in order of time */
};

struct ledger_name {
    const char *text;
    uint32_t last_track, last_row; /* spares most events a second look-up */
};

struct ledger {
    VEC(struct ledger_row) rows;
    VEC(struct ledger_track) tracks;
    VEC(struct ledger_name) names;
    struct map texts;     /* every string; for a name, to its index */
    struct map spellings; /* names whose JSON text is not just the name in quotes */
    struct map track_ids, row_ids;
    struct map process_names; /* from a pid to the index of a name */
    size_t text_bytes;
    size_t names_cut; /* to LEDGER_LONGEST_NAME */
    bool crowded;     /* a limit was reached */
};

void ledger_free(struct ledger *ledger);

/* LEDGER_NONE past the limit. */
uint32_t ledger_track(struct ledger *ledger, const struct scan_event *event);
uint32_t ledger_row(struct ledger *ledger, uint32_t track, struct slice name);
/* Takes a process's or thread's name from an M event. */
void ledger_describe(struct ledger *ledger, const struct scan_event *event);

#endif
