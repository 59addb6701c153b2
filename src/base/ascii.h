/* Stand-ins for what is not ASCII, where the locale is not UTF-8. */
#ifndef RFTOP_BASE_ASCII_H
#define RFTOP_BASE_ASCII_H

#include "base/text.h"

/* A printable ASCII character; '?' when nothing is like it. */
uint32_t glyph_ascii(uint32_t character);
/* As text_add_safe, and unless the locale is UTF-8 with a stand-in for each character that is not ASCII. */
void text_add_for_locale(struct buf *out, const char *text, size_t length);

#endif
