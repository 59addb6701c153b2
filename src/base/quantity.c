#include "base/quantity.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

double quantity_parse(const char *text)
{
    static const struct {
        const char *suffix;
        double factor;
    } units[] = {{"", 1},     {"m", 1e-3},    {"k", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
                 {"P", 1e15}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}};
    for (size_t at = 0; at < COUNT_OF(units); at++) {
        double number = text_ends(text, units[at].suffix)
                            ? slice_number((struct slice){text, strlen(text) - strlen(units[at].suffix)})
                            : NAN;
        if (!isnan(number))
            return number * units[at].factor;
    }
    return NAN;
}

struct units_text quantity_of_bytes(double bytes)
{
    static const char *const suffixes[] = {"Ti", "Gi", "Mi"};
    struct units_text out = units_bytes(bytes);
    for (int at = 0; at < (int)COUNT_OF(suffixes); at++) {
        double number = ldexp(bytes, 10 * at - 40);
        if (number >= 1 && number < 1e4 && number == floor(number)) {
            snprintf(out.text, sizeof out.text, "%.0f%s", number, suffixes[at]);
            break;
        }
    }
    return out;
}
