#include "tui/core/glyph.h"

#include <wchar.h>

#include "base/mem.h"

#define BRAILLE_FIRST 0x2800
#define BRAILLE_LAST 0x28ff

static const struct {
    char ascii;
    const wchar_t *characters;
} stand_ins[] = {
    {'-', L"─━┄┈╌–—−▬"},  {'|', L"│┃┆┊╎▏▕"},  {'+', L"┌┐└┘├┤┬┴┼╭╮╰╯✓✔±"},
    {'#', L"█▉▊▋▌▐▇▆▓■"}, {'=', L"▅▄▒═≡"},    {'.', L"░·▁⋯"},
    {'_', L"▂▃"},         {'"', L"▀“”"},      {'\'', L"‘’▔"},
    {'*', L"●•◆★◉"},      {'o', L"○◌◇□°◐"},   {'^', L"▲△↑▴"},
    {'v', L"▼▽↓▾"},       {'>', L"▶▷►→›»▸≥"}, {'<', L"◀◁◄←‹«◂≤"},
    {'x', L"×✗✘✕"},       {'~', L"…≈"},       {'u', L"µμ"},
    {'!', L"⚠"},          {'d', L"Δ"},        {':', L"▍▎‖"},
    {' ', L"\u00a0"},
};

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

uint32_t glyph_ascii(uint32_t character)
{
    if (character >= ' ' && character < 0x7f)
        return character;
    for (size_t i = 0; character && i < COUNT_OF(stand_ins); i++)
        if (wcschr(stand_ins[i].characters, (wchar_t)character))
            return (uint32_t)stand_ins[i].ascii;
    return '?';
}
