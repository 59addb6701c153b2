/* Any text, as a Job's script. Declining must leave it alone, and removing must undo adding. */
#include <stdlib.h>

#include "action/instrument/instrument.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *script = mem_strndup((const char *)data, size);
    cJSON *job = cJSON_Parse("{\"spec\":{\"template\":{\"spec\":{\"containers\":[{\"command\":[\"sh\",\"-c\"]}]}}}}");
    cJSON_AddItemToArray(json_at(json_at(job, "spec.template.spec.containers")->child, "command"),
                         cJSON_CreateString(script));
    cJSON *original = cJSON_Duplicate(job, true);
    struct error error = {0};
    bool was_instrumented = instrument_present(job);
    if (instrument_add(job, NULL, &error))
        instrument_remove(job, NULL);
    if (!was_instrumented && !cJSON_Compare(job, original, true))
        abort();
    cJSON_Delete(job);
    cJSON_Delete(original);
    free(script);
    return 0;
}
