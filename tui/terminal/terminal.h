/* The user's terminal, on the loop: its keys, its size, job control and its going away. Nothing here waits for it,
 * except briefly when leaving it. There is one in a process. */
#ifndef RFTOP_TUI_TERMINAL_TERMINAL_H
#define RFTOP_TUI_TERMINAL_TERMINAL_H

#include "base/loop.h"
#include "tui/terminal/input.h"
#include "tui/terminal/painter.h"
#include "tui/terminal/screen.h"

struct terminal_options {
    bool colour, mouse;
    void (*input)(void *context, const struct input *input);
    loop_callback *repaint; /* it was resized, or has come back: show a picture afresh */
    /* It is gone, or a signal asks the program to end. `signal_number` is 0 for the first. */
    void (*ended)(void *context, int signal_number);
    void *context;
    const char *graphics;    /* one of graphics_names, or NULL */
    loop_callback *redraw;   /* there are pixels to show */
    loop_callback *no_chafa; /* there could have been */
};

struct terminal;

bool terminal_possible(void);
struct terminal *terminal_open(struct loop *loop, const struct terminal_options *options, struct error *error);
/* Accepts NULL. */
void terminal_close(struct terminal *terminal);

const struct screen_traits *terminal_traits(const struct terminal *terminal);
/* Never empty. */
struct rect terminal_area(const struct terminal *terminal);
/* Does nothing while the program is in the background. */
void terminal_show(struct terminal *terminal, const struct picture *picture);
/* What Ctrl-Z does. Returns when the program is continued. */
void terminal_suspend(struct terminal *terminal);

#endif
