/* Any text as a container's script, through the shell reader, every rule and the branch's editor. No escape may reach a
 * finding. */
#include <stdlib.h>

#include "action/check/check.h"
#include "action/manifest/branch.h"
#include "fuzz.h"

static const char skeleton[] =
    "{kind: Job, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a, "
    "command: [bash, -c], env: [{name: HF_TOKEN, value: secret}, {name: B, value: c d}]}]}}}}";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct check_rules rules;
    struct manifest manifest;
    struct error error = {0};
    if ((!rules.tree && !check_rules_load(&rules, &(struct settings){0}, &error)) ||
        !manifest_parse(&manifest, "fuzz", slice_of(skeleton), &error))
        abort();
    char *script = mem_strndup((const char *)data, size);
    cJSON *container = json_at(manifest.job, "spec.template.spec.containers")->child;
    cJSON_AddItemToArray(json_at(container, "command"), cJSON_CreateString(script));
    check_findings list = check_job(&rules, &(struct check_subject){&manifest, manifest.job, container, "main"});
    vec_each (finding, &list)
        if (finding->script_line < 0 || strchr(finding->reason, '\x1b'))
            abort();
    check_findings_free(&list);
    strings notes = {0};
    bool set = branch_set(manifest.job, "a", "fuse", &notes, &error);
    if (!set && !error.status)
        abort();
    strings_free(&notes);
    manifest_free(&manifest);
    free(script);
    return 0;
}
