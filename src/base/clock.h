/* Time as whole nanoseconds: the two clocks, and RFC 3339 stamps. */
#ifndef RFTOP_BASE_CLOCK_H
#define RFTOP_BASE_CLOCK_H

#include <stddef.h>
#include <stdint.h>

/* A span, or an instant counted from 1970. The instant 0 means unknown. */
typedef int64_t nanos;

#define MILLISECOND ((nanos)1000000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

nanos clock_steady(void); /* for deadlines and rates */
nanos clock_wall(void);

/* Reads an RFC 3339 stamp with any fraction and zone from the start of `text`.
 * Returns its length, or 0 if there is none or it lies outside 1970-2200. */
size_t timestamp_parse(const char *text, size_t length, nanos *instant);
/* The same, quicker for stamps that come in order. A zeroed memory is ready. */
struct timestamp_memory {
    char text[17];
    nanos minute;
};
size_t timestamp_parse_next(struct timestamp_memory *memory, const char *text, size_t length, nanos *instant);

struct timestamp_text {
    char text[48];
};
/* In UTC, with nine fractional digits or with none. */
struct timestamp_text timestamp_format(nanos instant);
struct timestamp_text timestamp_format_seconds(nanos instant);

#endif
