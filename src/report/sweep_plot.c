#include "report/sweep_plot.h"

#include <math.h>

enum { WIDTH = 58, HEIGHT = 11, LABEL_EVERY = 5, MARGIN = 2, ROOM = WIDTH + 2 * MARGIN + 6 };

struct range {
    double least, most;
};

static void widen(struct range *range, double value)
{
    *range = (struct range){fmin(range->least, value), fmax(range->most, value)};
}

static int place_in(struct range range, double value, int places)
{
    double share = (value - range.least) / (range.most - range.least);
    return isfinite(share) ? (int)lround(share * (places - 1)) : places / 2;
}

/* 64Gi and 128Gi count as numbers, but not beside 1Ti. */
static bool read_numbers(const strings *values, double *numbers, struct range *range)
{
    const char *unit = NULL;
    for (size_t at = 0; at < values->count; at++) {
        char *end;
        widen(range, numbers[at] = strtod(values->items[at], &end));
        if (end == values->items[at] || !isfinite(numbers[at]) || (unit && !text_equal(unit, end)))
            return false;
        unit = end;
    }
    return true;
}

/* Centred on its column, unless another is in the way. */
static void put_label(char *line, int column, const char *label)
{
    int length = (int)MIN_OF(strlen(label), ROOM), start = MAX_OF(column - length / 2, 0), from = MAX_OF(start - 1, 0);
    if (start + length < ROOM && (int)strspn(line + from, " ") > start + length - from)
        memcpy(line + start, label, (size_t)length);
}

static void add_row(struct buf *out, const char *label, char axis, const char *row)
{
    buf_printf(out, "%8s %c%s", label, axis, row);
    while (out->length && out->data[out->length - 1] == ' ')
        buf_truncate(out, out->length - 1);
    buf_add_char(out, '\n');
}

char *sweep_plot(const struct sweep_results *results)
{
    const struct sweep_key *key = results->record->keys.items;
    struct range across = {NAN, NAN}, up = {NAN, NAN};
    double numbers[SWEEP_MOST_POINTS];
    size_t figures = 0;
    for (size_t at = 0; at < results->count; at++) {
        const struct estimate *estimate = &results->combinations[at].estimate;
        figures += isfinite(estimate->value) ? 1 : 0;
        widen(&up, fmin(estimate->value, estimate->low));
        widen(&up, fmax(estimate->value, estimate->high));
    }
    if (results->record->keys.count != 1 || figures < 2 || !read_numbers(&key->values, numbers, &across))
        return NULL;

    char rows[HEIGHT + 2][ROOM + 1] = {{0}}, *axis = rows[HEIGHT], *labels = rows[HEIGHT + 1];
    for (int row = 0; row < HEIGHT + 2; row++)
        memset(rows[row], ' ', ROOM);
    memset(axis, '-', WIDTH + 2 * MARGIN);
    for (size_t at = 0; at < results->count; at++) {
        const struct combination_result *result = &results->combinations[at];
        const struct estimate *estimate = &result->estimate;
        int column = MARGIN + place_in(across, numbers[at], WIDTH);
        axis[column] = '+';
        put_label(labels, column, key->values.items[at]);
        for (int row = place_in(up, estimate->low, HEIGHT);
             isfinite(estimate->low) && row <= place_in(up, estimate->high, HEIGHT); row++)
            rows[row][column] = ':';
        if (isfinite(estimate->value))
            rows[place_in(up, estimate->value, HEIGHT)][column] = (char)(result == results->best ? '*'
                                                                         : result->counted       ? 'o'
                                                                                                 : 'x');
    }
    struct buf out = {0};
    for (int row = HEIGHT - 1; row >= 0; row--) {
        double value = up.least + (up.most - up.least) * row / (HEIGHT - 1);
        add_row(&out, row % LABEL_EVERY ? "" : units_number(value, results->objective.decimals).text, '|', rows[row]);
    }
    add_row(&out, "", '+', axis);
    add_row(&out, "", ' ', labels);
    add_row(&out, "", ' ', "* best   o finished   x did not finish   : 95% interval");
    return buf_take(&out);
}
