/* Turns the bytes that a terminal sends into keys and clicks. It knows the forms that terminals use in either cursor
 * mode, so keys work when TERM is wrong, and after another program has changed the mode. */
#ifndef RFTOP_TUI_TERMINAL_INPUT_H
#define RFTOP_TUI_TERMINAL_INPUT_H

#include "base/text.h"

struct input {
    int key; /* see keys.h; 0 for a click, or for a sequence that means nothing here */
    bool click;
    int x, y;
    bool sixel; /* it is the terminal's list of what it can do, and that has sixel graphics */
};

/* Returns how many bytes the first input takes, or 0 if it may be unfinished. With `final`, no more are coming. */
size_t input_decode(struct slice bytes, bool final, struct input *input);

#endif
