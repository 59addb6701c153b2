#include "kube/aws_hints.h"

#include "base/json.h"

const char *kube_plugin_env(const struct kube *kube, const char *name)
{
    const cJSON *item;
    const char *value = NULL;
    cJSON_ArrayForEach (item, json_at(kube_plugin(kube), "env"))
        if (text_equal(json_text(item, "name"), name))
            value = json_text(item, "value");
    return value;
}

char *kube_aws_region(const struct kube *kube)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, json_at(kube_plugin(kube), "args")) {
        const char *text = json_text_or(word, "", "");
        if (text_starts(text, "--region="))
            return mem_strdup(text + strlen("--region="));
        if (text_equal(text, "--region"))
            return mem_strdup(json_text(word->next, ""));
    }
    const char *region = kube_plugin_env(kube, "AWS_REGION");
    region = region ? region : kube_plugin_env(kube, "AWS_DEFAULT_REGION");
    const char *server = kube_server(kube), *end = strstr(server, ".eks.amazonaws.com"), *start = end;
    if (region || !end)
        return mem_strdup(region);
    while (start > server && start[-1] != '.')
        start--;
    return mem_strndup(start, (size_t)(end - start));
}
