#include "tui/views/log_search.h"

#define SLICE (5 * MILLISECOND)

void log_search_stop(struct log_search *search)
{
    timer_stop(&search->timer);
    search->state = SEARCH_IDLE;
}

void log_search_clear(struct log_search *search)
{
    log_search_stop(search);
    regex_free(search->regex);
    search->regex = NULL;
    mem_replace(&search->pattern, NULL);
    buf_free(&search->line);
}

static bool has_capital(const char *pattern)
{
    for (; *pattern; pattern++)
        if (*pattern == '\\' && pattern[1])
            pattern++;
        else if (*pattern >= 'A' && *pattern <= 'Z')
            return true;
    return false;
}

void log_search_set(struct log_search *search, const char *pattern)
{
    struct error unused;
    unsigned flags = REGEX_UNTRUSTED | (has_capital(pattern) ? 0 : REGEX_CASELESS);
    log_search_clear(search);
    if (!*pattern)
        return;
    search->pattern = mem_strdup(pattern);
    search->regex = regex_compile(pattern, flags, &unused);
    search->literal = !search->regex;
    if (search->literal)
        search->regex = regex_compile(pattern, flags | REGEX_LITERAL, &unused);
}

static enum search_state try_next(struct log_search *search)
{
    uint32_t *line = &search->at;
    if (!search->left)
        return SEARCH_NOT_FOUND;
    search->left--;
    *line += (uint32_t)search->direction;
    if (*line < 1 || *line > search->count) {
        *line = search->direction > 0 ? 1 : search->count;
        search->wrapped = true;
    }
    if (!session_line(search->session, log_rows_place(search->rows, search->at), &search->line, NULL))
        return SEARCH_RUNNING;
    enum regex_result result = regex_search(search->regex, (struct slice){search->line.data, search->line.length}, 0);
    return result == REGEX_MATCH ? SEARCH_FOUND : result == REGEX_TOO_COSTLY ? SEARCH_TOO_COSTLY : SEARCH_RUNNING;
}

static void work(void *context)
{
    struct log_search *search = context;
    nanos due = clock_steady() + SLICE;
    do
        search->state = try_next(search);
    while (search->state == SEARCH_RUNNING && clock_steady() < due);
    if (search->state == SEARCH_RUNNING)
        timer_start(&search->timer, search->session->loop, 0, work, search);
    search->changed(search->context);
}

void log_search_start(struct log_search *search, struct session *session, uint32_t from, int direction)
{
    log_search_stop(search);
    if (!search->regex)
        return;
    search->session = session;
    search->at = from;
    search->count = search->left = search->rows->count;
    search->direction = direction;
    search->wrapped = false;
    work(search);
}
