#include "tui/terminal/screen.h"

#include <unistd.h>

#include "base/file.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1000l"
#define TITLE_SAVE "\033[22;2t"
#define TITLE_RESTORE "\033[23;2t"

struct ink {
    attr_t attributes;
    short pair;
    bool pale_if_bold;
};

static struct {
    SCREEN *curses;
    FILE *file;
    bool colour, mouse, titles, entered;
    struct canvas painted;
    struct look looks[ROLE_COUNT];
    struct ink inks[2][ROLE_COUNT]; /* plain, and in the chosen row */
} screen;

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}

/* Whether the type is known; and if so, whether it can hold a screen. */
static bool look_up(const char *type, bool *capable)
{
    int found;
    if (setupterm(type, STDOUT_FILENO, &found) != OK)
        return false;
    *capable = *capability("cup");
    del_curterm(cur_term);
    return true;
}

bool screen_possible(void)
{
    const char *type = getenv("TERM");
    bool capable = true;
    if (!type || !*type || text_equal(type, "dumb") || text_equal(type, "unknown"))
        return false;
    look_up(type, &capable);
    return capable;
}

static const char *known_type(void)
{
    const char *types[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
    bool capable;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i] && look_up(types[i], &capable))
            return types[i];
    return NULL;
}

static enum depth start_colours(bool wanted)
{
    screen.colour = wanted && has_colors() && start_color() == OK && use_default_colors() == OK && COLORS >= 8 &&
                    COLOR_PAIRS > ROLE_COUNT;
    if (!screen.colour)
        return DEPTH_NONE;
    /* With more than 256, numbers past the first eight are red, green and blue, not places in a palette. */
    return COLORS == 256 ? DEPTH_256 : COLORS >= 16 && COLORS < 256 ? DEPTH_16 : DEPTH_8;
}

/* Leaves out the delays, such as $<2>, that only curses understands. */
static void add_capability(struct buf *out, const char *name)
{
    const char *value = capability(name), *delay = strstr(value, "$<");
    buf_add(out, value, delay ? (size_t)(delay - value) : strlen(value));
}

static void describe_leaving(struct screen_traits *traits)
{
    struct buf bytes = {0};
    buf_printf(&bytes, "%s%s", screen.mouse ? MOUSE_OFF : "", screen.titles ? TITLE_RESTORE : "");
    add_capability(&bytes, "sgr0");
    add_capability(&bytes, "cnorm");
    add_capability(&bytes, "rmcup");
    snprintf(traits->leave, sizeof traits->leave, "%s\r\n", buf_text(&bytes));
    buf_free(&bytes);
}

bool screen_open(int fd, bool colour, bool mouse, struct screen_traits *traits, struct error *error)
{
    const char *type = known_type();
    screen.file = fdopen(fd, "w");
    screen.curses = type && screen.file ? newterm(type, screen.file, stdin) : NULL;
    if (!screen.curses) {
        screen.file ? fclose(screen.file) : close(fd);
        return error_set(
            error, STATUS_USAGE,
            "this machine has no description of any terminal. Install its terminfo package (ncurses-base), "
            "or use `rftop follow`, which needs none.");
    }
    screen.mouse = mouse;
    screen.titles = tigetflag("XT") > 0 || text_starts(type, "xterm") || text_starts(type, "tmux") ||
                    text_starts(type, "screen") || text_starts(capability("tsl"), "\033]");
    traits->fallback = text_equal(type, getenv("TERM")) ? NULL : type;
    traits->depth = start_colours(colour);
    describe_leaving(traits);
    typeahead(-1);
    leaveok(stdscr, TRUE);
    return true;
}

void screen_keep_modes(void)
{
    def_prog_mode();
}

void screen_close(void)
{
    delscreen(screen.curses);
    fclose(screen.file);
    canvas_free(&screen.painted);
    memset(&screen, 0, sizeof screen);
}

void screen_send(const char *bytes)
{
    file_write_all(fileno(screen.file), bytes, strlen(bytes));
}

static short either(short colour, short otherwise)
{
    return colour == COLOUR_DEFAULT ? otherwise : colour;
}

/* Equal colours share a pair, which saves curses from sending them again between cells. */
static struct ink make_ink(struct look look, short *pairs)
{
    const struct look *text = &screen.looks[ROLE_TEXT];
    short foreground = either(look.foreground, text->foreground),
          background = either(look.background, text->background);
    struct ink ink = {(look.flags & LOOK_BOLD ? A_BOLD : 0) | (look.flags & LOOK_DIM ? A_DIM : 0) |
                      (look.flags & LOOK_UNDERLINE ? A_UNDERLINE : 0) | (look.flags & LOOK_REVERSE ? A_REVERSE : 0)};
    if (!screen.colour || (foreground == COLOUR_DEFAULT && background == COLOUR_DEFAULT))
        return ink;
    /* Terminals brighten the first eight colours for bold, which on white makes them faint. */
    ink.pale_if_bold =
        foreground >= 0 && foreground < 8 && (background == COLOR_WHITE || background == COLOR_WHITE + 8);
    for (short made[2]; ++ink.pair <= *pairs;)
        if (pair_content(ink.pair, &made[0], &made[1]) == OK && made[0] == foreground && made[1] == background)
            return ink;
    if (init_pair(ink.pair, foreground, background) == OK)
        *pairs = ink.pair;
    else
        ink.pair = 0;
    return ink;
}

/* A selection that is only a background keeps each cell's own colour; any other takes the cell over. */
static struct look selected_look(struct look own)
{
    struct look look = screen.looks[ROLE_SELECTION];
    if (look.background != COLOUR_DEFAULT && look.foreground == COLOUR_DEFAULT && !(look.flags & LOOK_REVERSE))
        look.foreground = own.foreground;
    look.flags |= own.flags & (LOOK_BOLD | LOOK_UNDERLINE);
    return look;
}

static void set_looks(const struct look *looks)
{
    short pairs = 0;
    memcpy(screen.looks, looks, sizeof screen.looks);
    for (int role = 0; role < ROLE_COUNT; role++) {
        screen.inks[0][role] = make_ink(looks[role], &pairs);
        screen.inks[1][role] = make_ink(selected_look(looks[role]), &pairs);
    }
}

/* Returns false where the terminal has too few colours, or too few pairs of them. */
static bool put_blocks(int x, int y, unsigned style)
{
    int upper = (int)(style >> STYLE_UPPER_SHIFT & 0xff), lower = (int)(style >> STYLE_LOWER_SHIFT);
    int pair = screen.colour && COLORS == 256 && COLOR_PAIRS >= INT16_MAX ? alloc_pair(upper, lower) : -1;
    wchar_t text[] = {upper == lower ? L' ' : L'▀', 0};
    cchar_t wide;
    if (pair >= 0 && setcchar(&wide, text, A_NORMAL, 0, &pair) == OK)
        mvadd_wch(y, x, &wide);
    return pair >= 0;
}

static void put_cell(int x, int y, struct cell cell)
{
    if (cell.style & STYLE_BLOCKS && put_blocks(x, y, cell.style))
        return;
    struct ink ink = screen.inks[(cell.style & STYLE_SELECTED) != 0][(cell.style & STYLE_ROLE) % ROLE_COUNT];
    ink.attributes |= (cell.style & STYLE_BOLD ? A_BOLD : 0) | (cell.style & STYLE_UNDERLINE ? A_UNDERLINE : 0);
    if (ink.pale_if_bold)
        ink.attributes &= ~A_BOLD;
    wchar_t text[] = {(wchar_t)cell.character, 0};
    cchar_t wide;
    if (cell.character && setcchar(&wide, text, ink.attributes, ink.pair, NULL) == OK)
        mvadd_wch(y, x, &wide);
}

static void enter(void)
{
    erase();
    refresh();
    curs_set(0);
    screen_send(screen.titles ? TITLE_SAVE : "");
    screen_send(screen.mouse ? MOUSE_ON : "");
    screen.entered = true;
}

bool screen_paint(const struct canvas *canvas, const struct look *looks, bool afresh)
{
    struct canvas *painted = &screen.painted;
    size_t row_bytes = (size_t)canvas->width * sizeof *canvas->cells;
    afresh |= !screen.entered || canvas->width != painted->width || canvas->height != painted->height ||
              memcmp(looks, screen.looks, sizeof screen.looks) != 0;
    bool covered = false, wiped = false;
    if (!screen.entered)
        enter();
    if (afresh) {
        resize_term(canvas->height, canvas->width);
        set_looks(looks);
        canvas_reset(painted, canvas->width, canvas->height, canvas->glyphs);
        erase();
        clearok(curscr, TRUE);
    }
    for (int y = 0; y < canvas->height; y++) {
        size_t start = (size_t)y * (size_t)canvas->width;
        unsigned styles = 0;
        for (int x = 0; x < canvas->width; x++)
            styles |= canvas->cells[start + (size_t)x].style;
        covered |= (styles & STYLE_COVERED) != 0;
        if (!afresh && memcmp(&canvas->cells[start], &painted->cells[start], row_bytes) == 0)
            continue;
        wiped |= (styles & STYLE_COVERED) != 0;
        for (int x = 0; x < canvas->width; x++)
            put_cell(x, y, canvas_at(canvas, x, y));
        memcpy(&painted->cells[start], &canvas->cells[start], row_bytes);
    }
    idlok(stdscr, !covered); /* scrolling would take the pixels along */
    refresh();
    return wiped;
}

void screen_bell(void)
{
    screen_send("\a");
}

void screen_title(const char *title)
{
    char *bytes = mem_printf("\033]2;%s\033\\", title);
    screen_send(screen.titles ? bytes : "");
    free(bytes);
}

void screen_leave(void)
{
    if (isendwin())
        return;
    screen_send(screen.entered && screen.mouse ? MOUSE_OFF : "");
    screen_send(screen.entered && screen.titles ? TITLE_RESTORE : "");
    endwin();
    screen.entered = false;
}
