/* An imported manifest is someone else's text, and would run with the user's rights. So its plan shows all of it. */
#include "action/launch/launch_work.h"
#include "action/manifest/manifest_mask.h"
#include "base/redact.h"

static void add_line(struct launch *launch, enum plan_kind kind, int depth, const char *name, struct slice text)
{
    struct buf line = {0};
    buf_printf(&line, "%*s", 2 * depth, "");
    text_add_safe(&line, name, strlen(name));
    /* What only hides text, such as an escape sequence, is not dropped here but shown. */
    for (size_t at = 0, plain = 0; at <= text.length; at++) {
        if (at < text.length && ((unsigned char)text.data[at] >= ' ' || text.data[at] == '\t'))
            continue;
        text_add_safe(&line, text.data + plain, at - plain);
        if (at < text.length)
            buf_printf(&line, "\\x%02x", (unsigned)text.data[at]);
        plain = at + 1;
    }
    vec_push(&launch->plan, (struct plan_line){kind, buf_take(&line)});
}

static void add_value(struct launch *launch, const cJSON *value, int depth)
{
    char *name = value->string ? mem_printf("%s: ", value->string) : mem_strdup("- ");
    char *printed = cJSON_IsString(value) || value->child ? NULL : cJSON_PrintUnformatted(value);
    const char *text = printed ? printed : json_text_or(value, "", "");
    bool several_lines = strchr(text, '\n') != NULL;
    const cJSON *child;
    add_line(launch, PLAN_CHANGE, depth, name, slice_of(several_lines ? "|" : text));
    for (; several_lines && *text; text += *text == '\n') {
        size_t length = strcspn(text, "\n");
        add_line(launch, PLAN_CHANGE, depth + 1, "", (struct slice){text, length});
        text += length;
    }
    cJSON_ArrayForEach (child, value)
        add_value(launch, child, depth + 1);
    cJSON_free(printed);
    free(name);
}

static void add_danger(struct launch *launch, char *text)
{
    vec_push(&launch->plan, (struct plan_line){PLAN_DANGER, text});
}

static void name_masked_variables(struct launch *launch)
{
    const cJSON *container, *entry;
    for (const char *const *list = manifest_container_lists; *list; list++)
        cJSON_ArrayForEach (container, json_at(launch->work->job, *list))
            cJSON_ArrayForEach (entry, json_at(container, "env"))
                if (strstr(json_text_or(entry, "value", ""), REDACT_MASK))
                    add_danger(launch, launch_safe(launch, "%s was masked by the export. Give your own with --set.",
                                                   json_text_or(entry, "name", "")));
}

void launch_describe_imported(struct launch *launch)
{
    const struct launch_work *work = launch->work;
    cJSON *shown = cJSON_Duplicate(work->job, true);
    const cJSON *member;
    manifest_mask_tree(work->job, shown);
    vec_push(&launch->plan, (struct plan_line){PLAN_FACT, mem_strdup("The whole Job, as it will be sent:")});
    cJSON_ArrayForEach (member, shown)
        add_value(launch, member, 0);
    add_danger(launch,
               launch_safe(launch, "This manifest was imported, and may be someone else's. %s", work->imported));
    add_danger(launch,
               launch_safe(launch, "It will run with your rights in the cluster at %s (context %s, namespace %s).",
                           kube_server(launch->kube), kube_context(launch->kube), kube_namespace(launch->kube)));
    name_masked_variables(launch);
    if (!cJSON_Compare(shown, work->job, true))
        add_danger(launch, mem_strdup("Some of it looks like a secret, and is shown as " REDACT_MASK
                                      " but sent as it is. Read that in the recording's job.json."));
    cJSON_Delete(shown);
}
