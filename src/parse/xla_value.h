/* Values as torch-xla's metrics report prints them: "02m54s275ms454.577us", "164.12MB", "12547.00". */
#ifndef RFTOP_PARSE_XLA_VALUE_H
#define RFTOP_PARSE_XLA_VALUE_H

#include "base/text.h"

struct xla_value {
    double number;    /* NAN for anything else, such as a value that a wrapped line has cut short */
    const char *unit; /* "s", "bytes" or "" */
};

struct xla_value xla_value_parse(struct slice text);

#endif
