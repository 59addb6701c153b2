#include "model/decimal.h"

const double decimal_tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                               1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

decimal decimal_of(double value)
{
    uint32_t whole = 0;
    if (!(value >= 0 && value < decimal_tens[DECIMAL_MOST_WHOLE_DIGITS]))
        return (decimal){DECIMAL_UNKNOWN};
    while (value >= decimal_tens[whole])
        whole++;
    double digits = whole <= DECIMAL_DIGITS ? value * decimal_tens[DECIMAL_DIGITS - whole]
                                            : value / decimal_tens[whole - DECIMAL_DIGITS];
    return (decimal){whole << DECIMAL_DIGIT_BITS | ((uint32_t)(2 * digits) + 1) / 2};
}
