/* The accounts that a trace's spans are summed into: a row for each name on each track, found by the JSON text of an
 * event's members. A zeroed one is empty. */
#ifndef RFTOP_PROFILE_TRACE_ACCOUNTS_H
#define RFTOP_PROFILE_TRACE_ACCOUNTS_H

#include "profile/trace/scan.h"
#include "profile/trace/trace.h"

#define ACCOUNTS_NONE UINT32_MAX
#define ACCOUNTS_LONGEST_NAME 4096 /* a C++ kernel's name can be half that */

struct accounts_row {
    uint32_t track, name;
    uint32_t innermost; /* the pairing's own: its newest open span */
    bool begun;         /* some B event has this name */
    uint64_t count;
    double total_ns, self_ns; /* whole numbers, so the order of adding does not matter */
};

struct accounts_track {
    const char *pid, *tid, *name;
    int64_t last_mark; /* the time of its latest B or E event in the file */
    bool marked;       /* it has one */
    bool unordered;    /* those do not come in order of time */
};

struct accounts_name {
    const char *text;
    uint32_t last_track, last_row; /* spares most events a second look-up */
};

struct accounts {
    VEC(struct accounts_row) rows;
    VEC(struct accounts_track) tracks;
    VEC(struct accounts_name) names;
    struct map texts;     /* every string; for a name, to its index */
    struct map spellings; /* names whose JSON text is not just the name in quotes */
    struct map track_ids, row_ids;
    struct map process_names; /* from a pid to the index of a name */
    size_t text_bytes;
    size_t names_cut; /* to ACCOUNTS_LONGEST_NAME */
    bool crowded;     /* a limit was reached */
};

void accounts_free(struct accounts *accounts);

/* ACCOUNTS_NONE past the limit. */
uint32_t accounts_track(struct accounts *accounts, const struct scan_event *event);
uint32_t accounts_row(struct accounts *accounts, uint32_t track, struct slice name);
/* Takes a process's or thread's name from an M event. */
void accounts_describe(struct accounts *accounts, const struct scan_event *event);

#endif
