#include "tui/core/glyph.h"

#include <wchar.h>

#define BRAILLE_FIRST 0x2800
#define BRAILLE_LAST 0x28ff

int glyph_width(uint32_t character)
{
    if (character < 0xa0)
        return character >= ' ' && character < 0x7f ? 1 : -1;
    if ((character >= 0x2500 && character <= 0x25fc) || (character >= BRAILLE_FIRST && character <= BRAILLE_LAST))
        return 1;
    int width = wcwidth((wchar_t)character);
    /* A C locale knows no widths, but a canvas can be drawn in one. */
    if (width < 0 && glyph_ascii(character) != '?')
        return 1;
    return width;
}
