#include "parse/pairs.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/mem.h"

#define LONGEST_NUMBER 40

/* Only these may follow a number, so that a hash such as 12ab or a shape such as 4x4 is not taken for one. */
static const char *const units[] = {
    "%",    "s",    "ms",    "us",     "µs",      "ns",    "sec",      "min",       "h",     "B",      "KB",  "MB",
    "GB",   "TB",   "KiB",   "MiB",    "GiB",     "TiB",   "MB/s",     "GB/s",      "TF/s",  "TFLOPS", "fps", "dB",
    "it/s", "s/it", "ms/it", "s/step", "ms/step", "tok/s", "tokens/s", "samples/s", "img/s", "seq/s",  "W",
};

static char byte_at(struct slice text, size_t at)
{
    return at < text.length ? text.data[at] : '\0';
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static size_t skip_spaces(struct slice text, size_t at)
{
    while (byte_at(text, at) == ' ')
        at++;
    return at;
}

/* A comma or a full stop ends a value only if no more of a list or an address follows. */
static bool ends_value(struct slice text, size_t at)
{
    char byte = byte_at(text, at), next = byte_at(text, at + 1);
    return at >= text.length || is_one_of(byte, " \t;|()]}'\"") || (byte == ',' && !is_digit(next) && next != '-') ||
           (byte == '.' && (!next || next == ' '));
}

static size_t unit_length(struct slice text, size_t at)
{
    for (size_t unit = 0; unit < COUNT_OF(units); unit++)
        if (slice_starts(slice_after(text, at), units[unit]) && ends_value(text, at + strlen(units[unit])))
            return strlen(units[unit]);
    return 0;
}

static bool is_thousands_comma(struct slice text, size_t at)
{
    return byte_at(text, at) == ',' && is_digit(byte_at(text, at + 1)) && is_digit(byte_at(text, at + 2)) &&
           is_digit(byte_at(text, at + 3)) && !is_digit(byte_at(text, at + 4));
}

/* Reads a number at the start of the text, and returns its length, or 0. */
static size_t read_number(struct slice text, bool thousands, double *value)
{
    char digits[LONGEST_NUMBER + 1], *end;
    size_t at = 0, count = 0, commas = 0;
    for (bool whole = true; count < LONGEST_NUMBER; at++) {
        char byte = byte_at(text, at);
        if (thousands && whole && count && is_thousands_comma(text, at)) {
            commas++;
            continue;
        }
        if (!is_digit(byte) && !is_one_of(byte, "+-eE") && !(byte == '.' && is_digit(byte_at(text, at + 1))))
            break;
        whole &= is_digit(byte) || !count;
        digits[count++] = byte;
    }
    digits[count] = '\0';
    *value = strtod(digits, &end);
    return end == digits ? 0 : (size_t)(end - digits) + commas;
}

static size_t read_word(struct slice text, struct pair *pair)
{
    static const struct {
        const char *word;
        double value;
        bool missing;
    } words[] = {{"nan", NAN},        {"-nan", NAN},      {"inf", INFINITY},
                 {"-inf", -INFINITY}, {"n/a", NAN, true}, {"na", NAN, true}};
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        size_t length = strlen(words[at].word);
        if (text.length >= length && strncasecmp(text.data, words[at].word, length) == 0) {
            pair->value = words[at].value;
            pair->missing = words[at].missing;
            return length;
        }
    }
    return 0;
}

/* Reads what follows a key, and returns where that ends, or 0 if it is no separator and number. */
static size_t read_value(struct slice text, size_t at, struct pair *pair)
{
    bool quoted = is_one_of(byte_at(text, at), "'\"");
    at = skip_spaces(text, at + quoted);
    char separator = byte_at(text, at);
    /* With no space after it, a colon is part of "train.py:12" or "host:8080". */
    if (separator != '=' && !(separator == ':' && (quoted || byte_at(text, at + 1) == ' ')))
        return 0;
    at = skip_spaces(text, at + 1);
    at += is_one_of(byte_at(text, at), "'\"");
    struct slice value = slice_after(text, at);
    size_t length = read_word(value, pair);
    length = length ? length : read_number(value, separator == ':', &pair->value);
    if (!length)
        return 0;
    at += length;
    size_t unit_at = at + (byte_at(text, at) == ' '), unit = unit_length(text, unit_at);
    if (unit_at > at && is_one_of(byte_at(text, skip_spaces(text, unit_at + unit)), "=:")) /* it is the next key */
        unit = 0;
    if (!unit)
        return ends_value(text, at) ? at : 0;
    pair->unit = (struct slice){text.data + unit_at, unit};
    return unit_at + unit;
}

/* Where a key begins that is several words, as in "| learning rate: 1e-4" or ", val loss: 2.5". Without the words
 * before its last, two figures of a line would be one series. */
static size_t start_of_words(struct slice text, size_t start, size_t end)
{
    size_t at = start;
    if (byte_at(text, end) != ':')
        return start;
    while (at >= 2 && text.data[at - 1] == ' ' && islower((unsigned char)text.data[at - 2])) {
        for (at--; at && islower((unsigned char)text.data[at - 1]);)
            at--;
        at -= at && isupper((unsigned char)text.data[at - 1]);
    }
    bool begins_field = at >= 2 && text.data[at - 1] == ' ' && is_one_of(text.data[at - 2], "|,;");
    return begins_field && end - at <= PAIR_MAX_KEY ? at : start;
}

bool pairs_next(struct slice *rest, struct pair *pair)
{
    struct slice text = *rest;
    for (size_t at = 0; at < text.length; at++) {
        size_t start = at;
        if (!isalpha((unsigned char)text.data[at]) || (at && !is_one_of(text.data[at - 1], " \t,;|([{'\"")))
            continue;
        while (isalnum((unsigned char)byte_at(text, at)) || is_one_of(byte_at(text, at), "_-+/.@"))
            at++;
        *pair = (struct pair){.key = {text.data + start, at - start}, .unit = slice_of("")};
        size_t end = pair->key.length <= PAIR_MAX_KEY ? read_value(text, at, pair) : 0;
        if (end) {
            start = start_of_words(text, start, at);
            pair->key = (struct slice){text.data + start, at - start};
            *rest = slice_after(text, end);
            return true;
        }
    }
    return false;
}

double pairs_count(struct slice text)
{
    double value = NAN;
    bool is_whole = text.length && read_number(text, true, &value) == text.length;
    return is_whole && value >= 0 && value < 1e15 ? value : NAN;
}
