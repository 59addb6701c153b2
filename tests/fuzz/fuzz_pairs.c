/* Every pair lies within its line, and the reader always moves on. */
#include <stdlib.h>

#include "parse/pairs.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice rest = {(const char *)data, size}, before = rest;
    pairs_count(rest);
    for (struct pair pair; pairs_next(&rest, &pair); before = rest)
        if (rest.length >= before.length || pair.key.data < before.data || !pair.key.length ||
            pair.key.length > PAIR_MAX_KEY || pair.key.data + pair.key.length >= rest.data)
            abort();
    return 0;
}
