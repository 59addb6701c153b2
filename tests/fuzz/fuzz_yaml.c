/* Any bytes as YAML, and as a manifest. What is read must print as JSON, and a refusal must say why. */
#include <stdlib.h>

#include "action/manifest/manifest.h"
#include "base/yaml.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = {(const char *)data, size};
    struct error error = {0};
    struct manifest manifest;
    strings changes = {0};
    cJSON *documents = yaml_parse_all("fuzz", text.data, text.length, &error);
    char *printed = documents ? cJSON_PrintUnformatted(documents) : NULL;
    cJSON *again = printed ? cJSON_Parse(printed) : NULL;
    if (documents ? !again : !*error.message)
        abort();
    if (manifest_parse(&manifest, "fuzz", text, &error)) {
        manifest_diff(manifest.job, manifest.job, true, &changes);
        if (changes.count)
            abort();
        manifest_diff(cJSON_GetArrayItem(documents, 0), manifest.job, true, &changes);
    }
    strings_free(&changes);
    manifest_free(&manifest);
    cJSON_Delete(again);
    cJSON_free(printed);
    cJSON_Delete(documents);
    return 0;
}
