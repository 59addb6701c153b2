/* Showing a plan on the command line, and asking whether to carry it out. */
#ifndef RFTOP_CLI_QUESTION_H
#define RFTOP_CLI_QUESTION_H

#include "action/launch/launch.h"

struct question {
    const char *text;   /* "Create the Job" */
    const char *undone; /* "deleted or created", as in "Nothing was ..." */
    const struct plan_line *plan;
    size_t plan_lines;
    bool input_taken; /* standard input was the manifest, so the answer comes from /dev/tty */
};

void question_print_plan(const struct plan_line *plan, size_t count, FILE *out);
/* Turns the loop until the user has answered, and fails unless that was yes. It takes the stop signals meanwhile and
 * then gives them back, so the caller must take them again. */
bool question_ask(struct loop *loop, const struct question *question, struct error *error);

#endif
