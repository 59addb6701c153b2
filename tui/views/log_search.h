/* A search through the rows of the Log view, done in slices on the loop, so that neither a huge log nor a costly
 * pattern holds up the screen. */
#ifndef RFTOP_TUI_VIEWS_LOG_SEARCH_H
#define RFTOP_TUI_VIEWS_LOG_SEARCH_H

#include "base/regex.h"
#include "session/session.h"
#include "tui/views/log_rows.h"

enum search_state { SEARCH_IDLE, SEARCH_RUNNING, SEARCH_FOUND, SEARCH_NOT_FOUND, SEARCH_TOO_COSTLY };

/* Zero it and set the rows and the callback, which is called after each slice. The holder calls log_search_clear. */
struct log_search {
    loop_callback *changed;
    void *context;
    const struct log_rows *rows;

    char *pattern;       /* NULL for none */
    struct regex *regex; /* ignores case unless the pattern has a capital */
    bool literal;        /* the pattern is not a valid one, so it is taken as plain text */
    enum search_state state;
    uint32_t at;  /* the row being tried, and at the end the one found */
    bool wrapped; /* it has gone past an end */
    uint32_t count, left;

    struct session *session;
    int direction;
    struct timer timer;
    struct buf line;
};

void log_search_set(struct log_search *search, const char *pattern);
void log_search_clear(struct log_search *search);
/* Tries each row once, beginning with the one after (+1) or before (-1) `from`. The first slice
 * is done before it returns. */
void log_search_start(struct log_search *search, struct session *session, uint32_t from, int direction);
void log_search_stop(struct log_search *search);

#endif
