#include "parse/xla_value.h"

#include <math.h>

/* Smallest first. */
static const struct {
    const char *suffix;
    double nanoseconds;
} time_units[] = {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};

static const char *const byte_units[] = {"B", "KB", "MB", "GB", "TB", "PB"};

static bool is_numeral(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.';
}

/* Removes the last number and the suffix that follows it. */
static double take_last_field(struct slice *text, struct slice *suffix)
{
    size_t end = text->length;
    while (end && !is_numeral(text->data[end - 1]))
        end--;
    *suffix = slice_after(*text, end);
    for (text->length = end; text->length && is_numeral(text->data[text->length - 1]);)
        text->length--;
    return slice_number(slice_after((struct slice){text->data, end}, text->length));
}

/* The printer rounds each unit to nearest, but passes down what is left over from the floor. So a unit is one too high
 * whenever all that follows it comes to more than half of one. */
static double parse_time(struct slice text)
{
    double corrected = 0, as_written = 0;
    bool from_printer = true;
    for (size_t unit = 0; text.length; unit++) {
        struct slice suffix;
        double field = take_last_field(&text, &suffix);
        if (unit == COUNT_OF(time_units) || !slice_is(suffix, time_units[unit].suffix))
            return NAN;
        double size = time_units[unit].nanoseconds;
        as_written += round(field * size);
        /* An exact half is rounded to even, which can be undone only where that gave "60s" or the like. */
        bool full = unit + 1 < COUNT_OF(time_units) && field * size == time_units[unit + 1].nanoseconds;
        if (corrected > size / 2 || (corrected == size / 2 && full)) {
            field--;
            from_printer &= field >= (text.length ? 0 : 1);
        }
        corrected += round(field * size);
    }
    /* "01s700ms" cannot have been rounded up, so whatever wrote it got its units right. */
    return (from_printer ? corrected : as_written) / 1e9;
}

struct xla_value xla_value_parse(struct slice text)
{
    struct slice before = text, suffix;
    double number = take_last_field(&before, &suffix);
    if (slice_is(suffix, "us"))
        return (struct xla_value){parse_time(text), "s"};
    size_t digits = text.length - before.length - suffix.length;
    bool negative = slice_is(before, "-");
    if ((before.length && !negative) || digits < 4 || suffix.data[-3] != '.')
        return (struct xla_value){NAN, ""};
    if (negative)
        number = -number;
    for (size_t unit = 0; unit < COUNT_OF(byte_units); unit++)
        if (slice_is(suffix, byte_units[unit]))
            return (struct xla_value){ldexp(number, 10 * (int)unit), "bytes"};
    return (struct xla_value){suffix.length ? NAN : number, ""};
}
