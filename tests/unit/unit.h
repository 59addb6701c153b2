/* cmocka, after the headers that it needs first. */
#ifndef RFTOP_TESTS_UNIT_H
#define RFTOP_TESTS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_near(actual, expected, margin)                         \
    do {                                                              \
        double got_ = (actual), want_ = (expected);                   \
        if (!(fabs(got_ - want_) <= (margin)))                        \
            fail_msg("%s is %.17g, not %.17g", #actual, got_, want_); \
    } while (0)
#define assert_contains(text, part)                                       \
    do {                                                                  \
        const char *got_ = (text);                                        \
        if (!got_ || !strstr(got_, part))                                 \
            fail_msg("\"%s\" is not in: %s", part, got_ ? got_ : "NULL"); \
    } while (0)

#endif
