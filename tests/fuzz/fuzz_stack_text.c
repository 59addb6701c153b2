/* Any bytes, as a stack record of the tap's script: its arguments on the first line, and then its body. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "source/tap/stack_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice rest = {(const char *)data, size};
    struct stack_text stack = {0};
    while (rest.length) {
        const char *end = memchr(rest.data, '\n', rest.length);
        struct slice line = {rest.data, end ? (size_t)(end - rest.data) : rest.length};
        if (stack.record)
            stack_text_line(&stack, line);
        else
            stack_text_begin(&stack, line);
        cJSON_Delete(stack_text_hook_record(line));
        rest = slice_after(rest, line.length + 1);
    }
    cJSON *record = stack_text_end(&stack);
    if (record && !cJSON_IsArray(json_at(record, "frames")))
        abort();
    cJSON_Delete(record);
    return 0;
}
