/* Reads a stack as the hook, Python's faulthandler or py-spy writes it, into the frames of a "stack" record. No I/O.
 * It keeps at most STACK_MAX_FRAMES, and passes over a line of more than STACK_MAX_LINE bytes. */
#ifndef RFTOP_SOURCE_TAP_STACK_TEXT_H
#define RFTOP_SOURCE_TAP_STACK_TEXT_H

#include "base/json.h"

#define STACK_MAX_LINE ((size_t)32 << 10)

/* Zeroed at first. */
struct stack_text {
    cJSON *record; /* the "stack" record being filled, or NULL */
    int threads;   /* that py-spy has listed */
    bool in_main;  /* the last of them is the one wanted */
};

/* Begins a record from "RANK SOURCE STATE WCHAN". */
void stack_text_begin(struct stack_text *stack, struct slice arguments);
void stack_text_line(struct stack_text *stack, struct slice line);
/* The caller owns the record, which is NULL if none was begun. */
cJSON *stack_text_end(struct stack_text *stack);

/* A "samples" or a routine "stack" record from a line of the hook's files; NULL for any other line. */
cJSON *stack_text_hook_record(struct slice line);

#endif
