/* Finds a moment among facts. Each of the run's arrays is in the order of its facts' moments. */
#include <string.h>

#include "model/run.h"

size_t run_count_until(const void *items, size_t count, size_t size, moment when)
{
    size_t low = 0, high = count;
    while (low < high) {
        /* The last item first: most arrays are wholly in the past. */
        size_t middle = high == count ? count - 1 : low + (high - low) / 2;
        moment found;
        memcpy(&found, (const char *)items + middle * size, sizeof found);
        if (found <= when)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
