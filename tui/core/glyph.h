/* What one character does on a terminal: its width, and what stands in for it in ASCII. */
#ifndef RFTOP_TUI_CORE_GLYPH_H
#define RFTOP_TUI_CORE_GLYPH_H

#include <stdint.h>

/* 0 for a combining mark, 1 or 2, or -1 for what must not be shown. */
int glyph_width(uint32_t character);
/* A printable ASCII character; '?' when nothing is like it. */
uint32_t glyph_ascii(uint32_t character);

#endif
