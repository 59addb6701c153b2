/* What one character does on a terminal: its width, and what stands in for it in ASCII. */
#ifndef RFTOP_TUI_CORE_GLYPH_H
#define RFTOP_TUI_CORE_GLYPH_H

#include "base/ascii.h"

/* 0 for a combining mark, 1 or 2, or -1 for what must not be shown. */
int glyph_width(uint32_t character);

#endif
