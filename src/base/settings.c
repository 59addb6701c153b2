#include "base/settings.h"

bool settings_read_only(const struct settings *settings, const char *context)
{
    const cJSON *contexts = json_at(settings->config, "contexts");
    return settings->read_only ||
           (context && json_true(cJSON_GetObjectItemCaseSensitive(contexts, context), "read-only"));
}
