/* Whatever is read as a stamp is written and read again as the same instant. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    nanos instant, again;
    size_t length = timestamp_parse((const char *)data, size, &instant);
    if (!length)
        return 0;
    struct timestamp_text text = timestamp_format(instant);
    if (length > size || timestamp_parse(text.text, strlen(text.text), &again) != strlen(text.text) || again != instant)
        abort();
    return 0;
}
