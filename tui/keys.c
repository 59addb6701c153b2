#include "tui/keys.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"

const struct binding bindings[ACTION_COUNT] = {
    [ACTION_UP] = {{PRESS_UP, 'k'}, "move", "up"},
    [ACTION_DOWN] = {{PRESS_DOWN, 'j'}, "move", "down"},
    [ACTION_LEFT] = {{PRESS_LEFT, 'h'}, "inspect", "left, or a plot's cursor back"},
    [ACTION_RIGHT] = {{PRESS_RIGHT, 'l'}, "inspect", "right, or a plot's cursor on"},
    [ACTION_PAGE_UP] = {{PRESS_PAGE_UP, PRESS_CONTROL('b')}, "page", "a page back"},
    [ACTION_PAGE_DOWN] = {{PRESS_PAGE_DOWN, PRESS_CONTROL('f')}, "page", "a page on"},
    [ACTION_FIRST] = {{PRESS_HOME, 'g'}, "first", "the first row or point"},
    [ACTION_LAST] = {{PRESS_END, 'G'}, "last", "the last row or point"},
    [ACTION_SELECT] = {{PRESS_ENTER}, "open", "open, or see a failure's line"},
    [ACTION_BACK] = {{PRESS_ESCAPE}, "back", "drop the cursor or filter"},
    [ACTION_ZOOM_IN] = {{'z', '+', '='}, "zoom", "zoom in"},
    [ACTION_ZOOM_OUT] = {{'Z', '-'}, "zoom", "zoom out"},
    [ACTION_LOG_SCALE] = {{'y'}, "log scale", "log scale, with every block"},
    [ACTION_PREVIOUS_PASS] = {{'['}, "pass", "previous pass (Log: phase)"},
    [ACTION_NEXT_PASS] = {{']'}, "pass", "next pass (Log: phase)"},
    [ACTION_NEXT_RANK] = {{'r'}, "rank", "plot the next rank"},
    [ACTION_ALL_RANKS] = {{'a'}, "all ranks", "plot all ranks"},
    [ACTION_SORT] = {{'s'}, "sort", "sort by the next column"},
    [ACTION_REVERSE] = {{'S'}, "reverse", "reverse the order"},
    [ACTION_FILTER] = {{'/'}, "filter", "filter rows, or search the log"},
    [ACTION_NEXT_MATCH] = {{'n'}, "match", "next match"},
    [ACTION_PREVIOUS_MATCH] = {{'N'}, "match", "previous match"},
    [ACTION_PICK] = {{'x'}, "pick", "pick a series to plot"},
    [ACTION_VARIANT] = {{'v'}, "switch", "switch what the view shows"},
    [ACTION_FOLLOW] = {{'f'}, "follow", "follow the log's end"},
    [ACTION_BASELINE] = {{'b'}, "baseline", "choose or drop the baseline"},

    [ACTION_PAUSE] = {{' '}, "pause", "pause or play"},
    [ACTION_SLOWER] = {{'<'}, "speed", "slower"},
    [ACTION_FASTER] = {{'>'}, "speed", "faster"},
    [ACTION_PREVIOUS_BLOCK] = {{','}, "block", "a block back"},
    [ACTION_NEXT_BLOCK] = {{'.'}, "block", "a block on"},
    [ACTION_PREVIOUS_PROMPT] = {{'('}, "prompt", "a prompt back"},
    [ACTION_NEXT_PROMPT] = {{')'}, "prompt", "a prompt on"},
    [ACTION_PREVIOUS_PHASE] = {{'{'}, "phase", "a phase back"},
    [ACTION_NEXT_PHASE] = {{'}'}, "phase", "a phase on"},
    [ACTION_PREVIOUS_ERROR] = {{'E'}, "error", "an error back"},
    [ACTION_NEXT_ERROR] = {{'e'}, "error", "an error on"},
    [ACTION_START] = {{'0', '^'}, "start", "the start of the run"},
    [ACTION_NOW] = {{'$'}, "now", "back to the present"},

    [ACTION_VIEW] = {{0}, "view", "open that view"},
    [ACTION_NEXT_VIEW] = {{PRESS_TAB}, "view", "next view"},
    [ACTION_PREVIOUS_VIEW] = {{PRESS_BACK_TAB}, "view", "previous view"},
    [ACTION_EXPORT] = {{'w'}, "export", "write a report to a file"},
    [ACTION_PULL] = {{'p'}, "pull", "pull the run's artifacts"},
    [ACTION_RELAUNCH] = {{'R'}, "relaunch", "relaunch the Job", .writes = true},
    [ACTION_THEME] = {{'t'}, "theme", "next theme"},
    [ACTION_GLYPHS] = {{'T'}, "glyphs", "braille, blocks or ASCII"},
    [ACTION_REPAINT] = {{PRESS_CONTROL('l')}, "repaint", "repaint the screen"},
    [ACTION_SUSPEND] = {{PRESS_CONTROL('z')}, "suspend", "suspend"},
    [ACTION_HELP] = {{'?', PRESS_F1}, "help", "this help"},
    [ACTION_QUIT] = {{'q', PRESS_CONTROL('c')}, "quit", "quit; the Job goes on"},
};

static const struct {
    int key;
    const char *name, *arrow;
} named_keys[] = {
    {' ', "space"},
    {PRESS_TAB, "Tab"},
    {PRESS_ENTER, "Enter"},
    {PRESS_ESCAPE, "Esc"},
    {PRESS_UP, "Up", "↑"},
    {PRESS_DOWN, "Down", "↓"},
    {PRESS_LEFT, "Left", "←"},
    {PRESS_RIGHT, "Right", "→"},
    {PRESS_PAGE_UP, "PgUp"},
    {PRESS_PAGE_DOWN, "PgDn"},
    {PRESS_HOME, "Home"},
    {PRESS_END, "End"},
    {PRESS_BACK_TAB, "Shift-Tab"},
    {PRESS_F1, "F1"},
};

enum action keys_action(int key)
{
    if (key >= '1' && key <= '9')
        return ACTION_VIEW;
    for (int action = 0; key && action < ACTION_COUNT; action++)
        for (size_t i = 0; i < COUNT_OF(bindings[action].keys); i++)
            if (bindings[action].keys[i] == key)
                return (enum action)action;
    return ACTION_NONE;
}

static struct key_name name_of(int key, bool ascii)
{
    struct key_name name;
    snprintf(name.text, sizeof name.text, key < ' ' ? "Ctrl-%c" : "%c", key < ' ' ? key + '@' : key);
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (named_keys[i].key == key)
            snprintf(name.text, sizeof name.text, "%s",
                     named_keys[i].arrow && !ascii ? named_keys[i].arrow : named_keys[i].name);
    return name;
}

struct key_name keys_name(enum action action, bool ascii)
{
    return action == ACTION_VIEW ? (struct key_name){"1-9"} : name_of(bindings[action].keys[0], ascii);
}

struct key_name keys_all_names(enum action action, bool ascii)
{
    struct key_name names = keys_name(action, ascii);
    for (size_t i = 1; i < COUNT_OF(bindings[action].keys) && bindings[action].keys[i]; i++) {
        size_t used = strlen(names.text);
        snprintf(names.text + used, sizeof names.text - used, " %s", name_of(bindings[action].keys[i], ascii).text);
    }
    return names;
}
