/* Keys, and the one table that says what each does. The footer and the help are drawn from it. */
#ifndef RFTOP_TUI_CORE_KEYS_H
#define RFTOP_TUI_CORE_KEYS_H

#include <stdbool.h>
#include <stddef.h>

/* A key is a Unicode character, a control character, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_F1,
};
#define PRESS_CONTROL(letter) ((letter)&0x1f)

enum action {
    ACTION_NONE,

    /* Offered to the open view. */
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT, /* a plot's cursor, too */
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_SELECT, /* Enter */
    ACTION_BACK,   /* Esc: drop the cursor or the filter */
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_LOG_SCALE,
    ACTION_PREVIOUS_PASS,
    ACTION_NEXT_PASS,
    ACTION_NEXT_RANK,
    ACTION_ALL_RANKS,
    ACTION_SORT,
    ACTION_REVERSE,
    ACTION_FILTER, /* or search */
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_PICK,    /* tick a series */
    ACTION_VARIANT, /* the view's next way of showing things */
    ACTION_FOLLOW,
    ACTION_BASELINE,
    ACTION_NOTE,
    ACTION_TAG,

    /* Time travel. */
    ACTION_PAUSE,
    ACTION_SLOWER,
    ACTION_FASTER,
    ACTION_PREVIOUS_BLOCK,
    ACTION_NEXT_BLOCK,
    ACTION_PREVIOUS_PROMPT,
    ACTION_NEXT_PROMPT,
    ACTION_PREVIOUS_PHASE,
    ACTION_NEXT_PHASE,
    ACTION_PREVIOUS_ERROR,
    ACTION_NEXT_ERROR,
    ACTION_START,
    ACTION_NOW,

    /* The same everywhere. */
    ACTION_VIEW, /* a digit */
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_STACKS,
    ACTION_EXPORT,
    ACTION_PULL,
    ACTION_RELAUNCH,
    ACTION_STOP,
    ACTION_SWEEP,
    ACTION_THEME,
    ACTION_GLYPHS,
    ACTION_REPAINT,
    ACTION_SUSPEND,
    ACTION_HELP,
    ACTION_QUIT,
    ACTION_COUNT
};
#define ACTION_FIRST_OF_TIME ACTION_PAUSE
#define ACTION_FIRST_OF_APP ACTION_VIEW

struct binding {
    int keys[3];       /* unused ones are 0 */
    const char *label; /* for the footer */
    const char *help;  /* NULL if that of the action before it, its partner, speaks of both */
    bool writes;       /* it changes the cluster, so read-only refuses it */
};
extern const struct binding bindings[ACTION_COUNT];

enum action keys_action(int key);

struct key_name {
    char text[32];
};
/* The action's first key. `ascii` spells the arrows out. */
struct key_name keys_name(enum action action, bool ascii);
/* Empty if it has no such key. */
struct key_name keys_nth_name(enum action action, size_t nth, bool ascii);

#endif
