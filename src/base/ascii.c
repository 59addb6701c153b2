#include "base/ascii.h"

#include <langinfo.h>
#include <wchar.h>

static const struct {
    char ascii;
    const wchar_t *characters;
} stand_ins[] = {
    {'-', L"─━┄┈╌–—−▬"},  {'|', L"│┃┆┊╎▏▕║"}, {'+', L"┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛╔╗╚╝✓✔±"},
    {'#', L"█▉▊▋▌▐▇▆▓■"}, {'=', L"▅▄▒═≡"},    {'.', L"░·▁⋯"},
    {'_', L"▂▃"},         {'"', L"▀“”"},      {'\'', L"‘’▔"},
    {'*', L"●•◆★◉"},      {'o', L"○◌◇□°◐"},   {'^', L"▲△↑▴"},
    {'v', L"▼▽↓▾"},       {'>', L"▶▷►→›»▸≥"}, {'<', L"◀◁◄←‹«◂≤"},
    {'x', L"×✗✘✕"},       {'~', L"…≈"},       {'u', L"µμ"},
    {'!', L"⚠"},          {'d', L"Δ"},        {':', L"▍▎‖"},
    {' ', L"\u00a0"},
};

uint32_t glyph_ascii(uint32_t character)
{
    if (character >= ' ' && character < 0x7f)
        return character;
    for (size_t i = 0; character && i < COUNT_OF(stand_ins); i++)
        if (wcschr(stand_ins[i].characters, (wchar_t)character))
            return (uint32_t)stand_ins[i].ascii;
    return '?';
}

void text_add_for_locale(struct buf *out, const char *text, size_t length)
{
    size_t start = out->length, kept = start;
    text_add_safe(out, text, length);
    if (text_equal(nl_langinfo(CODESET), "UTF-8"))
        return;
    for (size_t at = start; at < out->length;) {
        uint32_t character;
        at += utf8_decode(out->data + at, out->length - at, &character);
        out->data[kept++] = (char)glyph_ascii(character);
    }
    buf_truncate(out, kept);
}
