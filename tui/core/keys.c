#include "tui/core/keys.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"

const struct binding bindings[ACTION_COUNT] = {
    [ACTION_UP] = {{PRESS_UP, 'k'}, "move", "up, down"},
    [ACTION_DOWN] = {{PRESS_DOWN, 'j'}, "move"},
    [ACTION_LEFT] = {{PRESS_LEFT, 'h'}, "inspect", "a plot's cursor; sideways"},
    [ACTION_RIGHT] = {{PRESS_RIGHT, 'l'}, "inspect"},
    [ACTION_PAGE_UP] = {{PRESS_PAGE_UP, PRESS_CONTROL('b')}, "page", "a page back, on"},
    [ACTION_PAGE_DOWN] = {{PRESS_PAGE_DOWN, PRESS_CONTROL('f')}, "page"},
    [ACTION_FIRST] = {{PRESS_HOME, 'g'}, "first", "first, last"},
    [ACTION_LAST] = {{PRESS_END, 'G'}, "last"},
    [ACTION_SELECT] = {{PRESS_ENTER}, "open", "open; a failure's line"},
    [ACTION_BACK] = {{PRESS_ESCAPE}, "back", "drop a filter; go back"},
    [ACTION_ZOOM_IN] = {{'z', '+', '='}, "zoom", "zoom in, out"},
    [ACTION_ZOOM_OUT] = {{'Z', '-'}, "zoom"},
    [ACTION_LOG_SCALE] = {{'y'}, "log scale", "log scale, every block"},
    [ACTION_PREVIOUS_PASS] = {{'['}, "pass", "switch pass (Log: phase)"},
    [ACTION_NEXT_PASS] = {{']'}, "pass"},
    [ACTION_NEXT_RANK] = {{'r'}, "rank", "plot the next rank, all"},
    [ACTION_ALL_RANKS] = {{'a'}, "all ranks"},
    [ACTION_SORT] = {{'s'}, "sort", "next sort column, reverse"},
    [ACTION_REVERSE] = {{'S'}, "reverse"},
    [ACTION_FILTER] = {{'/'}, "filter", "filter; search the log"},
    [ACTION_NEXT_MATCH] = {{'n'}, "match", "next, previous match"},
    [ACTION_PREVIOUS_MATCH] = {{'N'}, "match"},
    [ACTION_PICK] = {{'x'}, "pick", "pick a series; mark a run"},
    [ACTION_VARIANT] = {{'v'}, "switch", "switch what is shown"},
    [ACTION_FOLLOW] = {{'f'}, "follow", "follow the log's end"},
    [ACTION_BASELINE] = {{'b'}, "baseline", "set or drop the baseline"},
    [ACTION_NOTE] = {{'m'}, "note", "write a run's note"},
    [ACTION_TAG] = {{'#'}, "tags", "edit a run's tags"},

    [ACTION_PAUSE] = {{' '}, "pause", "pause or play"},
    [ACTION_SLOWER] = {{'<'}, "speed", "slower, faster"},
    [ACTION_FASTER] = {{'>'}, "speed"},
    [ACTION_PREVIOUS_BLOCK] = {{','}, "block", "a block back, on"},
    [ACTION_NEXT_BLOCK] = {{'.'}, "block"},
    [ACTION_PREVIOUS_PROMPT] = {{'('}, "prompt", "a prompt back, on"},
    [ACTION_NEXT_PROMPT] = {{')'}, "prompt"},
    [ACTION_PREVIOUS_PHASE] = {{'{'}, "phase", "a phase back, on"},
    [ACTION_NEXT_PHASE] = {{'}'}, "phase"},
    [ACTION_PREVIOUS_ERROR] = {{'E'}, "error", "an error back, on"},
    [ACTION_NEXT_ERROR] = {{'e'}, "error"},
    [ACTION_START] = {{'0'}, "start", "the start, the present"},
    [ACTION_NOW] = {{'$'}, "now"},

    [ACTION_VIEW] = {{0}, "view", "open that view"},
    [ACTION_NEXT_VIEW] = {{PRESS_TAB}, "view", "next, previous view"},
    [ACTION_PREVIOUS_VIEW] = {{PRESS_BACK_TAB}, "view"},
    [ACTION_STACKS] = {{'K'}, "stacks", "where each rank is now"},
    [ACTION_EXPORT] = {{'w'}, "export", "write a report to a file"},
    [ACTION_PULL] = {{'p'}, "pull", "pull the run's artifacts"},
    [ACTION_RELAUNCH] = {{'R'}, "relaunch", "relaunch the Job", .writes = true},
    [ACTION_STOP] = {{'X'}, "stop", "save logs, end the Job", .writes = true},
    [ACTION_SWEEP] = {{'W'}, "sweep", "sweep the Job's variants", .writes = true},
    [ACTION_THEME] = {{'t'}, "theme", "next theme, next glyphs"},
    [ACTION_GLYPHS] = {{'T'}, "glyphs"},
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
    {PRESS_BACK_TAB, "S-Tab"},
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

struct key_name keys_nth_name(enum action action, size_t nth, bool ascii)
{
    if (action == ACTION_VIEW && nth == 0)
        return (struct key_name){"1-9"};
    return bindings[action].keys[nth] ? name_of(bindings[action].keys[nth], ascii) : (struct key_name){""};
}

struct key_name keys_name(enum action action, bool ascii)
{
    return keys_nth_name(action, 0, ascii);
}
