/* A diff as JSON: all that `rftop diff` prints, and the `baseline` member of a report. */
#include "analysis/sample.h"
#include "report/compare.h"
#include "report/diff_tables.h"
#include "report/sections.h"
#include "report/video_report.h"

static void add_rows(cJSON *object, const diff_rows *rows)
{
    struct change_rows changes = {rows};
    struct table_source source = change_source(&changes);
    for (size_t at = 0; at < rows->count; at++)
        cJSON_AddItemToObject(object, rows->items[at].key, table_json_row(&source, at));
}

static void add_side(cJSON *object, const char *name, const struct run *run, const struct session_identity *identity)
{
    cJSON *side = json_of_source(identity);
    json_add_text(side, "outcome", outcome_names[run_outcome(run)]);
    json_add_text(side, "branch", run->info.branch);
    json_add_text(side, "commit", run->info.commit);
    cJSON_AddItemToObject(object, name, side);
}

static void add_fps(cJSON *object, const struct diff *diff)
{
    cJSON *fps = judged_change_json(&diff->fps);
    cJSON_AddItemToObject(object, "fps", fps);
    cJSON_AddBoolToObject(fps, "same_measure", !diff->different_measure);
}

static void add_objective(cJSON *object, const struct diff *diff)
{
    const struct objective *base = &diff->base_objective, *new = &diff->new_objective;
    if (!objective_comparable(base, new)) {
        cJSON_AddNullToObject(object, "objective");
        return;
    }
    cJSON *change = objective_json(new);
    cJSON_DeleteItemFromObject(change, "value");
    json_add_number(change, "base", base->value);
    json_add_number(change, "new", new->value);
    json_add_number(change, "change_percent", percent_change(base->value, new->value));
    json_add_text(change, "verdict",
                  verdict_names[objective_is_of_blocks(new) ? diff->fps.verdict : diff->objective.verdict]);
    cJSON_AddItemToObject(object, "objective", change);
}

static void add_setup(cJSON *object, const struct diff *diff)
{
    cJSON *setup = cJSON_AddArrayToObject(object, "setup");
    cJSON *env = diff->env_compared ? cJSON_AddArrayToObject(object, "env") : cJSON_AddNullToObject(object, "env");
    struct table_source source = setup_change_source(&diff->setup);
    for (size_t at = 0; at < source.rows; at++)
        cJSON_AddItemToArray(diff->setup.items[at].env ? env : setup, table_json_row(&source, at));
    cJSON *unseen = cJSON_AddArrayToObject(object, "setup_unseen");
    vec_each (name, &diff->setup_unseen)
        cJSON_AddItemToArray(unseen, cJSON_CreateString(*name));
}

static void add_neffs(cJSON *object, const struct diff *diff)
{
    cJSON *neffs = cJSON_AddObjectToObject(object, "neffs");
    cJSON_AddBoolToObject(neffs, "compared", diff->neffs_compared);
    cJSON *added = cJSON_AddArrayToObject(neffs, "added"), *removed = cJSON_AddArrayToObject(neffs, "removed");
    cJSON *changed = cJSON_AddArrayToObject(neffs, "changed");
    struct table_source source = neff_change_source(diff);
    for (size_t at = 0; at < source.rows; at++) {
        enum neff_change_kind kind = diff->neffs.items[at].kind;
        cJSON *row = table_json_row(&source, at);
        if (kind == NEFF_RECOMPILED)
            json_add_text(row, "base_id", diff->neffs.items[at].base_id);
        cJSON_AddItemToArray(kind == NEFF_ADDED ? added : kind == NEFF_REMOVED ? removed : changed, row);
    }
    json_add_number(neffs, "unchanged", (double)diff->neffs_unchanged);
    add_rows(cJSON_AddObjectToObject(neffs, "class_us"), &diff->classes);
}

cJSON *json_of_diff(const struct findings *compared)
{
    const struct diff *diff = compared->diff;
    metric_changes metrics = metrics_compare(compared->baseline->run, compared->run);
    struct table_source metric_rows = metric_change_source(&metrics);
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "schema", REPORT_SCHEMA);
    add_side(object, "base", compared->baseline->run, compared->baseline->identity);
    add_side(object, "new", compared->run, compared->identity);
    const struct video_survey *videos = compared->baseline->videos;
    json_set(object, "videos", videos && !videos->error.status ? json_of_videos(videos) : cJSON_CreateNull());
    add_fps(object, diff);
    add_objective(object, diff);
    add_rows(cJSON_AddObjectToObject(object, "figures"), &diff->figures);
    add_rows(cJSON_AddObjectToObject(object, "phase_seconds"), &diff->phases);
    cJSON_AddBoolToObject(object, "phases_inferred", diff->phases_inferred);
    add_setup(object, diff);
    add_neffs(object, diff);
    cJSON_AddItemToObject(object, "metrics", table_json(&metric_rows));
    cJSON_AddItemToObject(object, "warnings", json_of_warnings(&diff->warnings));
    vec_free(&metrics);
    return object;
}

void compare_write_json(FILE *out, const struct findings *base, const struct findings *compared)
{
    cJSON *object = json_of_diff(compared);
    cJSON_AddItemToObject(json_at(object, "base"), "warnings", json_of_warnings(&base->warnings));
    cJSON_AddItemToObject(json_at(object, "new"), "warnings", json_of_warnings(&compared->warnings));
    json_print(object, out);
    cJSON_Delete(object);
}
