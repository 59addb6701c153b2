#include "tui/core/look.h"

#include <limits.h>

#include "base/text.h"

enum { NAMED_COLOURS = 16, FIRST_GREY = 232, WORD_DEFAULT = 16, WORD_BOLD, WORD_PLAIN = WORD_BOLD + 4, WORD_ON };

/* Colours by their numbers, then the flags in the order of their bits. */
static const char *const words[] = {
    "black",       "red",          "green",      "yellow",       "blue",          "magenta",     "cyan",
    "white",       "bright-black", "bright-red", "bright-green", "bright-yellow", "bright-blue", "bright-magenta",
    "bright-cyan", "bright-white", "default",    "bold",         "dim",           "underline",   "reverse",
    "plain",       "on",           NULL,
};

struct rgb {
    int red, green, blue;
};

static int cube_level(int step)
{
    return step ? 55 + 40 * step : 0;
}

/* Of one of xterm's colours past the named ones. */
static struct rgb rgb_of(int colour)
{
    int cube = colour - NAMED_COLOURS, grey = 8 + 10 * (colour - FIRST_GREY);
    if (colour >= FIRST_GREY)
        return (struct rgb){grey, grey, grey};
    return (struct rgb){cube_level(cube / 36), cube_level(cube / 6 % 6), cube_level(cube % 6)};
}

static int nearest_colour(struct rgb wanted)
{
    int best = NAMED_COLOURS, least = INT_MAX;
    for (int colour = NAMED_COLOURS; colour < 256; colour++) {
        struct rgb has = rgb_of(colour);
        int red = has.red - wanted.red, green = has.green - wanted.green, blue = has.blue - wanted.blue;
        int distance = red * red + green * green + blue * blue;
        best = distance < least ? colour : best;
        least = MIN_OF(distance, least);
    }
    return best;
}

/* A palette number or "#rrggbb"; else -1. */
static int numbered_colour(const char *word)
{
    size_t length = strlen(word);
    if (word[0] == '#' && length == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6) {
        int value = (int)strtol(word + 1, NULL, 16);
        return nearest_colour((struct rgb){value >> 16, value >> 8 & 0xff, value & 0xff});
    }
    long number = length <= 3 && strspn(word, "0123456789") == length ? strtol(word, NULL, 10) : -1;
    return number < 256 ? (int)number : -1;
}

bool look_parse(const char *text, struct look *look, struct error *error)
{
    short *next_colour = &look->foreground;
    *look = (struct look){COLOUR_DEFAULT, COLOUR_DEFAULT, 0};
    for (struct slice rest = slice_of(text), slice; (slice = slice_next_word(&rest)).length;) {
        char word[32] = "";
        memcpy(word, slice.data, MIN_OF(slice.length, sizeof word - 1));
        int at = 0, colour = numbered_colour(word);
        while (words[at] && !text_equal(words[at], word))
            at++;
        if (colour >= 0 || at <= WORD_DEFAULT)
            *next_colour = (short)(colour >= 0 ? colour : at == WORD_DEFAULT ? COLOUR_DEFAULT : at);
        else if (at < WORD_PLAIN)
            look->flags |= 1U << (at - WORD_BOLD);
        else if (at == WORD_ON)
            next_colour = &look->background;
        else if (!words[at])
            return error_set(error, STATUS_USAGE,
                             "\"%s\" is not a colour, a number up to 255 or an attribute. Did you mean %s?", word,
                             text_nearest(word, words));
    }
    return true;
}

enum depth look_depth(struct look look)
{
    int highest = MAX_OF(look.foreground, look.background);
    return highest < 0 ? DEPTH_NONE : highest < 8 ? DEPTH_8 : highest < NAMED_COLOURS ? DEPTH_16 : DEPTH_256;
}

/* Keeps the hue: a channel is on if it is nearer the strongest than the weakest. */
static short reduce_colour(short colour, enum depth depth)
{
    if (depth == DEPTH_NONE)
        return COLOUR_DEFAULT;
    if (colour < 8 || depth == DEPTH_256)
        return colour;
    if (colour < NAMED_COLOURS)
        return (short)(depth == DEPTH_16 ? colour : colour - 8);
    struct rgb rgb = rgb_of(colour);
    int most = MAX_OF(rgb.red, MAX_OF(rgb.green, rgb.blue)), least = MIN_OF(rgb.red, MIN_OF(rgb.green, rgb.blue));
    int middle = most == least ? 100 : (most + least) / 2;
    return (short)((rgb.red > middle ? 1 : 0) | (rgb.green > middle ? 2 : 0) | (rgb.blue > middle ? 4 : 0));
}

struct look look_reduce(struct look look, enum depth depth)
{
    return (struct look){reduce_colour(look.foreground, depth), reduce_colour(look.background, depth), look.flags};
}
