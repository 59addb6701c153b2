#include "parse/prefix.h"

#include <string.h>

static char byte_at(struct slice text, size_t at)
{
    return at < text.length ? text.data[at] : '\0';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

/* Where a Kubernetes name that starts at `at` ends. */
static size_t name_end(struct slice text, size_t at)
{
    for (char byte; byte = byte_at(text, at), is_lower(byte) || is_digit(byte) || byte == '-' || byte == '.';)
        at++;
    return at;
}

/* A Job's pod ends in a hyphen and five characters from an alphabet with no vowels, which no word does. It may start
 * with a digit, but a date or a range of numbers is not one. */
static bool is_generated_name(struct slice text, size_t start, size_t end)
{
    bool has_letter = false;
    if (end < start + 7 || text.data[end - 6] != '-' || !(is_lower(text.data[start]) || is_digit(text.data[start])))
        return false;
    for (size_t at = end - 5; at < end; at++)
        if (strchr("aeiou-.", text.data[at]))
            return false;
    for (size_t at = start; at < end && !has_letter; at++)
        has_letter = is_lower(text.data[at]);
    return has_letter;
}

static struct slice between(struct slice text, size_t start, size_t end)
{
    return (struct slice){text.data + start, end - start};
}

static size_t kubectl_prefix(struct slice text, struct writer *writer)
{
    const char *close = slice_starts(text, "[pod/") ? memchr(text.data, ']', text.length) : NULL;
    if (!close)
        return 0;
    size_t start = strlen("[pod/"), end = (size_t)(close - text.data);
    const char *slash = memchr(text.data + start, '/', end - start);
    size_t pod_end = slash ? (size_t)(slash - text.data) : end;
    *writer = (struct writer){between(text, start, pod_end), between(text, MIN_OF(pod_end + 1, end), end)};
    return MIN_OF(end + 2, text.length);
}

size_t prefix_pod(struct slice text, struct writer *writer)
{
    if (byte_at(text, 0) == '[')
        return kubectl_prefix(text, writer);
    for (size_t start = 0, words = 0; words < 2; words++) {
        size_t end = name_end(text, start);
        if (end == start || byte_at(text, end) != ' ')
            break;
        if (is_generated_name(text, start, end)) {
            size_t container = name_end(text, end + 1);
            if (container == end + 1 || (container < text.length && text.data[container] != ' '))
                return 0;
            *writer = (struct writer){between(text, start, end), between(text, end + 1, container)};
            return MIN_OF(container + 1, text.length);
        }
        if (!is_lower(text.data[start]))
            break;
        start = end + 1;
    }
    return 0;
}

size_t prefix_bare_pod(struct slice text, struct writer *writer)
{
    size_t end = name_end(text, 0);
    if ((end < text.length && text.data[end] != ' ') || !is_generated_name(text, 0, end))
        return 0;
    *writer = (struct writer){between(text, 0, end)};
    return MIN_OF(end + 1, text.length);
}

size_t prefix_log_stream(struct slice text, struct writer *writer)
{
    const char *space =
        memchr(text.data, ' ', text.length); /* most lines have no such word, and this sees it soonest */
    const char *underscore = memchr(text.data, '_', space ? (size_t)(space - text.data) : text.length);
    size_t pod_end = underscore ? name_end(text, 0) : 0;
    if (byte_at(text, pod_end) != '_' || !is_generated_name(text, 0, pod_end))
        return 0;
    size_t container = name_end(text, pod_end + 1) + 1, end = name_end(text, container);
    if (byte_at(text, container - 1) != '_' || (end < text.length && text.data[end] != ' '))
        return 0;
    size_t name = end; /* the container's ID follows its name */
    while (name > container && text.data[name - 1] != '-')
        name--;
    *writer = (struct writer){between(text, 0, pod_end), between(text, container, name > container ? name - 1 : end)};
    return MIN_OF(end + 1, text.length);
}

/* In the shape, 0 stands for any digit. */
static size_t shaped_prefix(struct slice text, const char *shape)
{
    for (size_t at = 0; shape[at]; at++)
        if (shape[at] == '0' ? !is_digit(byte_at(text, at)) : byte_at(text, at) != shape[at])
            return at == text.length && shape[at + 1] == '\0' ? at : 0;
    return strlen(shape);
}

size_t prefix_short_stamp(struct slice text)
{
    return shaped_prefix(text, "00-00 00:00:00 ");
}

size_t prefix_zoneless_stamp(struct slice text)
{
    return shaped_prefix(text, "0000-00-00T00:00:00 ");
}

/* Reads up to five digits at *at. Gives -1 if there are none. */
static int read_number(struct slice text, size_t *at)
{
    int number = -1;
    for (int digits = 0; digits < 5 && is_digit(byte_at(text, *at)); digits++)
        number = MAX_OF(number, 0) * 10 + (text.data[(*at)++] - '0');
    return number;
}

/* "[1,3]<stdout>:" and "[prterun-host-7@1,3]<stderr>: " */
static size_t mpi_label(struct slice text, int *rank)
{
    const char *close = memchr(text.data, ']', MIN_OF(text.length, 200));
    size_t end = close ? (size_t)(close - text.data) : 0, at = end;
    if (byte_at(text, end + 1) != '<' || !slice_starts(slice_after(text, end), "]<std") ||
        byte_at(text, end + 9) != ':')
        return 0;
    while (at && is_digit(text.data[at - 1]))
        at--;
    *rank = read_number(text, &at);
    return *rank >= 0 ? end + 10 : 0;
}

static size_t bracket_label(struct slice text, int *rank)
{
    size_t at = slice_starts(text, "[rank") ? 5 : slice_starts(text, "[default") ? 8 : 1;
    bool named = at > 1;
    *rank = read_number(text, &at);
    if (*rank < 0 || byte_at(text, at) != ']')
        return mpi_label(text, rank);
    if (byte_at(text, at + 1) == ':')
        return at + 2 < text.length || named ? at + 2 : 0; /* a bare "[0]:" counts entries in torchrun's report */
    return byte_at(text, at + 1) == ' ' ? at + 2 : 0;
}

/* srun's " 3: " and "P1 3: " */
static size_t task_label(struct slice text, int *rank)
{
    size_t at = 0;
    if (byte_at(text, 0) == 'P' && (at = 1, read_number(text, &at) < 0))
        return 0;
    for (size_t limit = at + 4; at < limit && byte_at(text, at) == ' ';)
        at++;
    *rank = read_number(text, &at);
    if (*rank < 0 || byte_at(text, at) != ':')
        return 0;
    return at + 1 == text.length ? at + 1 : text.data[at + 1] == ' ' ? at + 2 : 0;
}

size_t prefix_rank(struct slice text, int *rank)
{
    int found = -1;
    char first = byte_at(text, 0);
    size_t length = first == '['                                      ? bracket_label(text, &found)
                    : first == ' ' || first == 'P' || is_digit(first) ? task_label(text, &found)
                                                                      : 0;
    if (length)
        *rank = found;
    return length;
}
