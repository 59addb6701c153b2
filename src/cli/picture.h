/* Prints images on the terminal that is standard output, in the best way that it has. */
#ifndef RFTOP_CLI_PICTURE_H
#define RFTOP_CLI_PICTURE_H

#include "video/graphics.h"

struct picture_printer {
    struct loop *loop;
    struct winsize window;
    enum graphics graphics;
    bool colour, ascii, waiting;
};

/* `chosen` is one of graphics_names, or NULL. It may ask the terminal, and wait a moment for its answer. */
struct picture_printer picture_printer_open(struct loop *loop, const char *chosen);
/* That many columns wide, leaving the cursor on the line below. */
void picture_print(struct picture_printer *printer, const struct image *image, int columns);

#endif
