/* A grid of cells that views draw on, with no terminal behind it. Everything is clipped, control characters never get
 * in, and in ASCII mode each other character becomes a stand-in one cell wide, so views just write UTF-8. */
#ifndef RFTOP_TUI_CORE_CANVAS_H
#define RFTOP_TUI_CORE_CANVAS_H

#include "base/text.h"
#include "base/vec.h"
#include "tui/core/rect.h"
#include "tui/core/theme.h"

enum glyphs { GLYPHS_BRAILLE, GLYPHS_BLOCKS, GLYPHS_ASCII };

/* A style is a role, with any of these or-ed in. STYLE_SELECTED shows the cell as part of the chosen row. */
enum { STYLE_ROLE = 0xff, STYLE_BOLD = 0x100, STYLE_UNDERLINE = 0x200, STYLE_SELECTED = 0x400 };
/* A cell of an image has two colours of the 256, for its upper and lower halves, and a character that is as bright for
 * where there are not that many. STYLE_COVERED is a blank under real pixels. */
enum { STYLE_BLOCKS = 0x800, STYLE_COVERED = 0x1000, STYLE_UPPER_SHIFT = 16, STYLE_LOWER_SHIFT = 24 };

struct image;
struct placed_image {
    struct rect area;
    const struct image *image; /* borrowed */
};

struct cell {
    uint32_t character; /* 0 in the right half of a wide character */
    unsigned style;
};

struct canvas {
    int width, height;
    enum glyphs glyphs;
    struct cell *cells; /* owned; row by row */
    VEC(struct placed_image) images;
};

/* Sets the size and blanks every cell. A zeroed canvas is ready for this. */
void canvas_reset(struct canvas *canvas, int width, int height, enum glyphs glyphs);
void canvas_free(struct canvas *canvas);
struct rect canvas_area(const struct canvas *canvas);
/* A blank outside the canvas. */
struct cell canvas_at(const struct canvas *canvas, int x, int y);
/* Appends the rows as UTF-8 without trailing blanks, each ended by a newline. */
void canvas_dump(const struct canvas *canvas, struct buf *out);

/* Returns the cells that the character takes. */
int canvas_put(struct canvas *canvas, int x, int y, unsigned style, uint32_t character);
void canvas_fill(struct canvas *canvas, struct rect area, unsigned style, uint32_t character);
/* Ors STYLE_ flags into what is there. */
void canvas_mark(struct canvas *canvas, struct rect area, unsigned flags);
/* Blanks the area, draws a border with the title (or NULL) in its top edge, and returns the inside. */
struct rect canvas_box(struct canvas *canvas, struct rect area, const char *title);

enum align { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_CENTRE };

/* The cells that the text would take. */
int canvas_measure(const struct canvas *canvas, const char *text);
/* Writes in the area's first row; text that does not fit ends in an ellipsis. Returns the cells written. */
int canvas_text(struct canvas *canvas, struct rect area, enum align align, unsigned style, const char *text);
int canvas_printf(struct canvas *canvas, struct rect area, enum align align, unsigned style, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* Writes at the left of `line` and removes what it took, so that calls follow on from each other. */
void canvas_add(struct canvas *canvas, struct rect *line, unsigned style, const char *format, ...) PRINTF_LIKE(4, 5);
/* Breaks at spaces and newlines. Returns the rows that the whole text needs: a height of 0 only measures. */
int canvas_wrap(struct canvas *canvas, struct rect area, unsigned style, const char *text);
/* What a view with nothing to show says: a heading and an explanation (or NULL), in the middle. */
void canvas_message(struct canvas *canvas, struct rect area, const char *heading, const char *explanation);
/* A progress bar across the area's first row. */
void canvas_progress(struct canvas *canvas, struct rect area, unsigned style, double fraction);
/* Stretches it over the area. It must last until the canvas has been shown. */
void canvas_image(struct canvas *canvas, struct rect area, const struct image *image);

#endif
