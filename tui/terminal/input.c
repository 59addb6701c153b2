#include "tui/terminal/input.h"

#include "tui/core/keys.h"

#define MOST_SEQUENCE_BYTES 64
#define MOST_PARAMETER 100000

enum { BUTTON_LEFT = 0, BUTTON_WHEEL_UP = 64, BUTTON_WHEEL_DOWN = 65 };

static const struct {
    char final;
    int number; /* before a tilde */
    int key;
} sequences[] = {
    {'A', 0, PRESS_UP},      {'B', 0, PRESS_DOWN},      {'C', 0, PRESS_RIGHT},    {'D', 0, PRESS_LEFT},
    {'H', 0, PRESS_HOME},    {'F', 0, PRESS_END},       {'Z', 0, PRESS_BACK_TAB}, {'P', 0, PRESS_F1},
    {'~', 1, PRESS_HOME},    {'~', 7, PRESS_HOME},      {'~', 4, PRESS_END},      {'~', 8, PRESS_END},
    {'~', 5, PRESS_PAGE_UP}, {'~', 6, PRESS_PAGE_DOWN}, {'~', 3, PRESS_DELETE},   {'~', 11, PRESS_F1},
    {'M', 0, PRESS_ENTER},
};

static struct input mouse_report(const int *numbers, char final)
{
    if (final != 'M')
        return (struct input){0};
    if (numbers[0] == BUTTON_WHEEL_UP || numbers[0] == BUTTON_WHEEL_DOWN)
        return (struct input){numbers[0] == BUTTON_WHEEL_UP ? PRESS_UP : PRESS_DOWN};
    return (struct input){0, numbers[0] == BUTTON_LEFT, numbers[1] - 1, numbers[2] - 1};
}

static size_t decode_sequence(struct slice bytes, bool final, struct input *input)
{
    int numbers[3] = {0};
    size_t at = 2, number = 0;
    for (; at < bytes.length && bytes.data[at] >= ' ' && bytes.data[at] < '@'; at++) {
        char byte = bytes.data[at];
        if (byte == ';')
            number++;
        else if (byte >= '0' && byte <= '9' && number < COUNT_OF(numbers) && numbers[number] < MOST_PARAMETER)
            numbers[number] = numbers[number] * 10 + (byte - '0');
    }
    if (at == bytes.length)
        return final || at > MOST_SEQUENCE_BYTES ? at : 0;
    char last = bytes.data[at];
    if (last < '@')
        return at;
    if (last == '[') /* the Linux console's function keys have one byte more */
        return at + 1 < bytes.length ? at + 2 : final ? at + 1 : 0;
    if (bytes.data[2] == '?' && last == 'c')
        input->sixel = memmem(bytes.data, at + 1, ";4;", 3) || memmem(bytes.data, at + 1, ";4c", 3);
    else if (bytes.data[2] == '<')
        *input = mouse_report(numbers, last);
    else
        for (size_t i = 0; i < COUNT_OF(sequences); i++)
            if (sequences[i].final == last && (last != '~' || sequences[i].number == numbers[0]))
                input->key = sequences[i].key;
    return at + 1;
}

size_t input_decode(struct slice bytes, bool final, struct input *input)
{
    *input = (struct input){0};
    if (!bytes.length)
        return 0;
    unsigned char first = (unsigned char)bytes.data[0];
    size_t expected = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 || first == PRESS_ESCAPE ? 2 : 1;
    if (bytes.length < expected && !final)
        return 0;
    if (first == PRESS_ESCAPE && bytes.length > 1 && (bytes.data[1] == '[' || bytes.data[1] == 'O'))
        return decode_sequence(bytes, final, input);
    uint32_t character;
    size_t length = utf8_decode(bytes.data, bytes.length, &character);
    if (character != UTF8_INVALID)
        input->key = character == '\n' ? PRESS_ENTER : character == '\b' ? PRESS_BACKSPACE : (int)character;
    return length;
}
