/* The prefixes that can stand before a line. Each function gives the prefix's length, or 0 if it is not there. */
#ifndef RFTOP_PARSE_PREFIX_H
#define RFTOP_PARSE_PREFIX_H

#include "base/text.h"

/* "[pod/NAME/CONTAINER] " from kubectl, or "[NAMESPACE ]POD CONTAINER " from stern. */
size_t prefix_pod(struct slice text);
/* One launcher's label: "[rank3]: ", "[default3]:", "[3]:", "[1,3]<stdout>:", " 3: " and the like. */
size_t prefix_rank(struct slice text, int *rank);

#endif
