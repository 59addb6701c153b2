/* Colours by role. Whatever draws names a role; a theme (a YAML file, compiled in or the user's) says how each looks.
 */
#ifndef RFTOP_TUI_CORE_THEME_H
#define RFTOP_TUI_CORE_THEME_H

#include "base/error.h"
#include "base/vec.h"

enum role {
    ROLE_TEXT,    /* the terminal's own colours */
    ROLE_DIM,     /* labels, units and what is inferred */
    ROLE_TITLE,   /* of a box or a section */
    ROLE_HEADING, /* a table's column names */
    ROLE_VALUE,   /* the number that the eye should find */
    ROLE_ACCENT,  /* what is current: the running phase, a progress bar, the sorted column */
    ROLE_BORDER,
    ROLE_KEY,
    ROLE_TAB,       /* the open view's tab */
    ROLE_SELECTION, /* the chosen row, or what has the focus */
    ROLE_MATCH,     /* text that a search found */
    ROLE_GOOD,
    ROLE_WARN,
    ROLE_BAD,
    ROLE_DIT,
    ROLE_VAE,
    ROLE_FPS,
    ROLE_MEDIAN,
    ROLE_BASELINE,
    ROLE_BAND,
    ROLE_AXIS,
    ROLE_CURSOR,
    ROLE_TENSOR,
    ROLE_GPSIMD,
    ROLE_VECTOR,
    ROLE_DMA,
    ROLE_MIXED, /* these three are in the order of enum neff_class */
    ROLE_OVERHEAD,
    ROLE_COMPUTE,
    ROLE_HEAT_1, /* coolest. Foreground colours: draw a glyph, and vary it too, since some themes have no colour. */
    ROLE_HEAT_2,
    ROLE_HEAT_3,
    ROLE_HEAT_4,
    ROLE_HEAT_5,
    ROLE_COUNT
};
#define HEAT_STEPS 5

enum look_flags { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_UNDERLINE = 4, LOOK_REVERSE = 8 };
#define COLOUR_DEFAULT (-1)

struct look {
    short foreground, background; /* 0-255, or COLOUR_DEFAULT */
    unsigned flags;
};

enum depth { DEPTH_NONE, DEPTH_8, DEPTH_16, DEPTH_256, DEPTH_COUNT };

struct theme {
    char *name;
    struct look looks[DEPTH_COUNT][ROLE_COUNT];
};
typedef VEC(struct theme) themes;

/* The compiled-in themes, "default" first, then the user's. The caller frees them, after a failure too. */
bool themes_load(themes *all, struct error *error);
void themes_free(themes *all);
/* The index of the named theme, or -1 with an error that names the nearest. */
int themes_find(const themes *all, const char *name, struct error *error);

#endif
