/* The prefixes that can stand before a line. Each function gives the prefix's length, or 0 if it is not there. */
#ifndef RFTOP_PARSE_PREFIX_H
#define RFTOP_PARSE_PREFIX_H

#include "base/text.h"

/* Who wrote a line, as its prefix says. Either may be empty. */
struct writer {
    struct slice pod, container;
};

/* "[pod/NAME/CONTAINER] " from kubectl, or "[NAMESPACE ]POD CONTAINER " from stern. */
size_t prefix_pod(struct slice text, struct writer *writer);
/* "POD ", which k9s puts before each line that it saves from a Job. */
size_t prefix_bare_pod(struct slice text, struct writer *writer);
/* "POD_NAMESPACE_CONTAINER-ID ", with or without a path before it: the stream's name in `aws logs tail`. */
size_t prefix_log_stream(struct slice text, struct writer *writer);
/* "12-25 05:05:01 ", from `stern --timestamps=short`. With no year or zone, it tells no time. */
size_t prefix_short_stamp(struct slice text);
/* As `aws logs tail --format short` prints it. With no zone, it says nothing sure of the time. */
size_t prefix_zoneless_stamp(struct slice text);
/* One launcher's label: "[rank3]: ", "[default3]:", "[3]:", "[1,3]<stdout>:", " 3: " and the like. */
size_t prefix_rank(struct slice text, int *rank);

/* False if the text surely starts with none of these, nor with a stamp or a blank. Much of a program's chatter starts
 * with a capital. */
static inline bool prefix_is_possible(struct slice text)
{
    return !text.length || text.data[0] < 'A' || text.data[0] > 'Z' || text.data[0] == 'P';
}

#endif
