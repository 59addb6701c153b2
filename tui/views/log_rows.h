/* Which lines the Log view lists, as rows numbered from 1: one stream's, one container's part of a saved log of
 * several, or those of every log in order of arrival. */
#ifndef RFTOP_TUI_VIEWS_LOG_ROWS_H
#define RFTOP_TUI_VIEWS_LOG_ROWS_H

#include "model/run.h"

#define ALL_LOGS SIZE_MAX

/* Consecutive rows that are consecutive lines of one stream. */
struct row_span {
    uint32_t row, line, stream;
};

/* Start with a zeroed one, and call log_rows_free. */
struct log_rows {
    size_t choice; /* a stream, or ALL_LOGS */
    uint32_t count;
    VEC(struct row_span) spans;
    moment made_at;
};

/* What to show at first: all logs if there are several, and else the only one. */
size_t log_rows_first_choice(const struct run *run);
/* The next choice that has lines, or the same one if no other has. */
size_t log_rows_next_choice(const struct run *run, size_t choice);
const char *log_rows_name(const struct run *run, size_t choice);

/* Lists that choice's lines, as they are in this run. */
void log_rows_choose(struct log_rows *rows, const struct run *run, size_t choice);
struct place log_rows_place(const struct log_rows *rows, uint32_t row);
/* 0 if the line is not listed. */
uint32_t log_rows_find(const struct log_rows *rows, struct place place);
void log_rows_free(struct log_rows *rows);

#endif
