#include "action/sweep/outline.h"

#include "action/manifest/script.h"
#include "action/manifest/script_tree.h"
#include "base/redact.h"
#include "fold/fold.h"
#include "parse/rules_share.h"

/* What the script would print goes through the rules that will read its log, so that the labels are the same. */
struct reading {
    struct outline *outline;
    const cJSON *container;
    struct run *run;
    struct fold *fold;
};

static void fold_printed(const struct reading *reading, const char *arguments)
{
    struct buf scratch = {0};
    while (*arguments == '-' && strspn(arguments + 1, "neE") == strcspn(arguments + 1, " "))
        arguments += strcspn(arguments, " ") + (strchr(arguments, ' ') != NULL);
    for (const char *end; *arguments; arguments = *end ? end + 2 : end) {
        end = strstr(arguments, "\\n") ? strstr(arguments, "\\n") : strchr(arguments, '\0');
        fold_line(reading->fold, 0, redact((struct slice){arguments, (size_t)(end - arguments)}, &scratch), false);
    }
    buf_free(&scratch);
}

static bool names_lasting_place(const cJSON *container, const char *command)
{
    const cJSON *mount;
    cJSON_ArrayForEach (mount, json_at(container, "volumeMounts")) {
        const char *path = json_text_or(mount, "mountPath", "/dev");
        if (!text_starts(path, "/dev") && !text_starts(path, "/tmp") && strstr(command, path))
            return true;
    }
    return strstr(command, "s3://");
}

static void visit(void *context, struct step *step)
{
    const struct reading *reading = context;
    const char *command = buf_text(&step->facts[FACT_COMMAND].text);
    char *program = mem_strndup(command, strcspn(command, " "));
    bool reaches_log =
        !step->facts[FACT_OUTPUT].text.length && !strstr(buf_text(&step->facts[FACT_STATE].text), "captured");
    if (script_is_among(program, "echo printf") && reaches_log && strchr(command, ' '))
        fold_printed(reading, strchr(command, ' ') + 1);
    else if (script_is_among(program, "cp mv rsync tar aws s5cmd") && names_lasting_place(reading->container, command))
        reading->outline->saves_late = reading->run->phases.count;
    free(program);
}

bool outline_of(struct outline *outline, const cJSON *container, const struct settings *settings, struct error *error)
{
    struct rules *rules = rules_share(&settings->formats, error);
    *outline = (struct outline){0};
    if (!rules)
        return false;
    struct reading reading = {outline, container, run_new()};
    reading.fold = fold_new(reading.run, rules);
    script_walk(container, visit, &reading);
    vec_each (phase, &reading.run->phases)
        strings_add(&outline->phases, phase->label);
    fold_free(reading.fold);
    run_free(reading.run);
    rules_release(rules);
    return true;
}
