/* The demo's log: a generated run of the reference Job on 8 instrumented ranks, the same every time. */
#ifndef RFTOP_SOURCE_DEMO_DEMO_H
#define RFTOP_SOURCE_DEMO_DEMO_H

#include "session/session.h"

struct demo_line {
    nanos time;    /* in the run, from its start */
    nanos show_at; /* in the demo, which hurries through the waits */
    char *text;
};
typedef VEC(struct demo_line) demo_lines;

demo_lines demo_generate(void);
/* Records of telemetry to go with that log. */
demo_lines demo_generate_telemetry(const demo_lines *log);
/* Adds the ranks' stacks and samples to those. */
void demo_add_stacks(demo_lines *telemetry, const demo_lines *log);
/* The record of a rank's stack in a hang, for the caller to free. */
char *demo_hung_stack(int rank);
demo_lines demo_generate_training(void);
void demo_lines_free(demo_lines *lines);

/* Opens the generated run. */
struct session *session_open_demo(struct loop *loop, const struct settings *settings, unsigned flags,
                                  struct error *error);
/* Opens a generated training run, under that name. */
struct session *session_open_demo_training(struct loop *loop, const struct settings *settings, const char *source,
                                           unsigned flags, struct error *error);

#endif
