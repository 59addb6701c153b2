#include "base/clock.h"

#include "base/mem.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define YEAR_2201 (7289654400 * SECOND)

static nanos read_clock(clockid_t which)
{
    struct timespec now;
    clock_gettime(which, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

nanos clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

nanos clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Two digits, or a number so large that every range check refuses it. */
static int pair(const char *text)
{
    return is_digit(text[0]) && is_digit(text[1]) ? (text[0] - '0') * 10 + (text[1] - '0') : 10000;
}

static int64_t days_since_1970(int year, int month, int day)
{
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    int leap_year = year - (month <= 2); /* the last year whose 29 February has passed, if it has one */
    int leap_days = leap_year / 4 - leap_year / 100 + leap_year / 400 - 477;
    return (year - 1970) * 365 + leap_days + before_month[month - 1] + day - 1;
}

/* Reads "Z", "+05:30" or "-0800". Returns its length, or 0. */
static size_t parse_zone(const char *text, size_t length, nanos *offset)
{
    if (length && (text[0] == 'Z' || text[0] == 'z'))
        return 1;
    if (length < 5 || (text[0] != '+' && text[0] != '-'))
        return 0;
    size_t minutes_at = text[3] == ':' ? 4 : 3;
    if (length < minutes_at + 2 || pair(text + 1) > 23 || pair(text + minutes_at) > 59)
        return 0;
    *offset = (pair(text + 1) * HOUR + pair(text + minutes_at) * MINUTE) * (text[0] == '-' ? -1 : 1);
    return minutes_at + 2;
}

/* Reads "2026-03-04T05:00:". */
static bool parse_minute(const char *text, nanos *minute_start)
{
    if (text[4] != '-' || text[7] != '-' || text[10] != 'T' || text[13] != ':' || text[16] != ':')
        return false;
    int year = pair(text) * 100 + pair(text + 2), month = pair(text + 5), day = pair(text + 8);
    int hour = pair(text + 11), minute = pair(text + 14);
    if (year < 1970 || year > 2200 || month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59)
        return false;
    *minute_start = (days_since_1970(year, month, day) * 24 + hour) * HOUR + minute * MINUTE;
    return true;
}

/* All eight at once, or -1 if they are not all digits. */
static int64_t eight_digits(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = LOW_FIRST(word);
    word ^= 0x3030303030303030U;
    if (((word + 0x7676767676767676U) | word) & 0x8080808080808080U)
        return -1;
    word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FFU;
    word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFFU;
    return (int64_t)((word * 10000 + (word >> 32U)) & 0xFFFFFFFFU);
}

/* Returns how many digits there are. */
static size_t parse_fraction(const char *text, size_t length, nanos *fraction)
{
    int64_t eight = length >= 8 ? eight_digits(text) : -1;
    size_t at = eight < 0 ? 0 : 8;
    *fraction = eight < 0 ? 0 : eight;
    for (; at < length && is_digit(text[at]); at++)
        if (at < 9)
            *fraction = *fraction * 10 + (text[at] - '0');
    for (size_t digits = at; digits < 9; digits++)
        *fraction *= 10;
    return at;
}

size_t timestamp_parse_next(struct timestamp_memory *memory, const char *text, size_t length, nanos *instant)
{
    if (length < 20)
        return 0;
    if (!memory->text[0] || memcmp(text, memory->text, sizeof memory->text) != 0) {
        if (!parse_minute(text, &memory->minute))
            return 0;
        memcpy(memory->text, text, sizeof memory->text);
    }
    int second = pair(text + 17);
    nanos fraction = 0, offset = 0;
    size_t at = text[19] == '.' ? 20 + parse_fraction(text + 20, length - 20, &fraction) : 19;
    size_t zone = parse_zone(text + at, length - at, &offset);
    nanos parsed = memory->minute + second * SECOND + fraction - offset;
    if (!zone || second > 60 || parsed < 0 || parsed >= YEAR_2201)
        return 0;
    *instant = parsed;
    return at + zone;
}

size_t timestamp_parse(const char *text, size_t length, nanos *instant)
{
    struct timestamp_memory none = {0};
    return timestamp_parse_next(&none, text, length, instant);
}

static struct timestamp_text format(nanos instant, bool fraction)
{
    struct timestamp_text out;
    struct tm fields;
    time_t seconds = (time_t)(instant / SECOND);
    size_t at = strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &fields));
    if (fraction)
        snprintf(out.text + at, sizeof out.text - at, ".%09dZ", (int)(instant % SECOND));
    else
        snprintf(out.text + at, sizeof out.text - at, "Z");
    return out;
}

struct timestamp_text timestamp_format(nanos instant)
{
    return format(instant, true);
}

struct timestamp_text timestamp_format_seconds(nanos instant)
{
    return format(instant, false);
}
