/* A time or a rate in four bytes, since a run keeps millions. A float would not give back the decimal that was printed;
 * this does, up to eight significant digits and eight decimals, and rounds what is longer. They are ordered as their
 * values are, and a zeroed one is 0. */
#ifndef RFTOP_MODEL_DECIMAL_H
#define RFTOP_MODEL_DECIMAL_H

#include <math.h>
#include <stdint.h>

/* A struct, so that it cannot be taken for its value. The top bits count the digits before the point. */
typedef struct {
    uint32_t code;
} decimal;

#define DECIMAL_UNKNOWN UINT32_MAX

enum { DECIMAL_DIGITS = 8, DECIMAL_DIGIT_BITS = 27, DECIMAL_MOST_WHOLE_DIGITS = 22 };

extern const double decimal_tens[DECIMAL_MOST_WHOLE_DIGITS + 1];

/* What is negative, or 1e22 and over, measures nothing and becomes unknown, as NAN does. */
decimal decimal_of(double value);

/* NAN for an unknown one. Both operands are exact, so the result is the double that strtod would give. */
static inline double decimal_value(decimal kept)
{
    uint32_t whole = kept.code >> DECIMAL_DIGIT_BITS;
    double digits = kept.code & ((1U << DECIMAL_DIGIT_BITS) - 1);
    if (whole <= DECIMAL_DIGITS)
        return digits / decimal_tens[DECIMAL_DIGITS - whole];
    return kept.code == DECIMAL_UNKNOWN ? NAN : digits * decimal_tens[whole - DECIMAL_DIGITS];
}

#endif
