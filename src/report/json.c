/* The JSON report. Its long arrays are written an item at a time, so memory does not follow their length. */
#include <math.h>

#include "analysis/metrics.h"
#include "analysis/progress.h"
#include "analysis/ranks.h"
#include "report/words.h"
#include "report/writers.h"

/* Each of these takes the value. */
static void put_value(FILE *out, cJSON *value, bool one_line)
{
    char *text = one_line ? cJSON_PrintUnformatted(value) : cJSON_Print(value);
    for (const char *line = text, *end; line; line = end ? end + 1 : NULL) {
        end = strchr(line, '\n');
        fwrite(line, 1, end ? (size_t)(end - line) : strlen(line), out);
        fputs(end ? "\n\t" : "", out);
    }
    cJSON_free(text);
    cJSON_Delete(value);
}

static void put_member(FILE *out, const char *name, cJSON *value)
{
    fprintf(out, ",\n\t\"%s\":\t", name);
    put_value(out, value ? value : cJSON_CreateNull(), false);
}

typedef cJSON *item_maker(const struct findings *findings, size_t at);

static void put_array(FILE *out, const char *name, const struct findings *findings, size_t count, item_maker *make)
{
    fprintf(out, ",\n\t\"%s\":\t[", name);
    for (size_t at = 0; at < count; at++) {
        fputs(at ? ",\n\t\t" : "\n\t\t", out);
        put_value(out, make(findings, at), true);
    }
    fputs(count ? "\n\t]" : "]", out);
}

static cJSON *text_or_null(const char *text)
{
    return text ? cJSON_CreateString(text) : NULL;
}

static cJSON *number_or_null(double value)
{
    return isfinite(value) ? cJSON_CreateNumber(value) : NULL;
}

/* For what the model keeps as 0 when it is unknown. */
static void add_count(cJSON *object, const char *name, int count)
{
    json_add_number(object, name, count > 0 ? (double)count : NAN);
}

/* The same for -1. */
static void add_index(cJSON *object, const char *name, int index)
{
    json_add_number(object, name, index >= 0 ? (double)index : NAN);
}

static void add_words(cJSON *object, const char *name, const char *text)
{
    json_add_text(object, name, text && *text ? text : NULL);
}

static void add_name(cJSON *object, const char *name, const char *untrusted)
{
    json_add_text(object, name, untrusted ? words_name(untrusted, SIZE_MAX).text : NULL);
}

static void add_place(cJSON *object, const struct run *run, moment when)
{
    struct place place = run_locate(run, when);
    json_add_number(object, "line", place.line ? (double)place.line : NAN);
    add_name(object, "stream", place.line && place.stream ? run->streams.items[place.stream] : NULL);
}

cJSON *json_of_source(const struct session_identity *identity)
{
    cJSON *source = cJSON_CreateObject();
    add_name(source, "name", identity->name);
    add_name(source, "context", identity->context);
    add_name(source, "namespace", identity->namespace);
    add_name(source, "job", identity->job);
    add_name(source, "pod", identity->pod);
    add_name(source, "recording", identity->recording);
    cJSON_AddBoolToObject(source, "generated", identity->kind == SOURCE_DEMO);
    return source;
}

cJSON *json_of_warnings(const warning_list *warnings)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (warning, warnings) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "code", warning->code);
        json_add_text(item, "message", warning->message);
        add_index(item, "pass", warning->pass);
    }
    return array;
}

static cJSON *provenance(const struct run_info *info)
{
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "branch", info->branch);
    json_add_text(object, "commit", info->commit);
    json_add_text(object, "requested_branch", info->requested_branch);
    json_add_text(object, "subject", info->subject);
    return object;
}

static cJSON *headline(const struct findings *findings)
{
    if (!findings->pass)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    index_table indexes = pass_index_stats(findings->pass);
    json_add_number(object, "pass", findings->summary.pass);
    json_add_number(object, "median_fps", summary_fps(&findings->summary));
    json_add_number(object, "target_fps", findings->settings->target_fps);
    json_add_number(object, "from_target_percent", findings_target_percent(findings));
    json_add_number(object, "profiler_overhead_percent", run_profiler_overhead(findings->run));
    cJSON *array = cJSON_AddArrayToObject(object, "by_index");
    vec_each (row, &indexes) {
        cJSON *item = json_append_object(array);
        json_add_number(item, "index", row->index);
        json_add_number(item, "blocks", (double)row->blocks);
        json_add_number(item, "median_fps", row->median_fps);
        json_add_number(item, "median_dit_ms", row->median_dit_ms);
        json_add_number(item, "median_vae_ms", row->median_vae_ms);
    }
    vec_free(&indexes);
    return object;
}

/* A lone rank's medians are the pass's, which are already known. */
static rank_table ranks_of(const struct pass *pass, const struct pass_stats *stats)
{
    rank_table ranks = {0};
    if (pass->series.count != 1)
        return pass_rank_stats(pass);
    vec_push(&ranks, (struct rank_stats){pass->series.items[0].rank, stats->blocks, stats->steady_blocks,
                                         stats->median_dit_ms, stats->median_vae_ms, stats->median_fps, NAN, NAN});
    return ranks;
}

static void add_ranks(cJSON *object, const struct pass *pass, const struct pass_stats *stats)
{
    cJSON *array = cJSON_AddArrayToObject(object, "per_rank");
    rank_table ranks = ranks_of(pass, stats);
    vec_each (row, &ranks) {
        cJSON *item = json_append_object(array);
        json_add_number(item, "rank", row->rank);
        json_add_number(item, "blocks", (double)row->blocks);
        json_add_number(item, "median_dit_ms", row->median_dit_ms);
        json_add_number(item, "median_vae_ms", row->median_vae_ms);
        json_add_number(item, "median_fps", row->median_fps);
        json_add_number(item, "skew_percent", row->skew_percent);
        cJSON_AddBoolToObject(item, "straggler", row->straggler);
    }
    vec_free(&ranks);
}

static void add_stats(cJSON *object, const struct pass_stats *stats)
{
    json_add_number(object, "blocks", (double)stats->blocks);
    json_add_number(object, "steady_blocks", (double)stats->steady_blocks);
    json_add_number(object, "median_fps", stats->median_fps);
    json_add_number(object, "min_fps", stats->min_fps);
    json_add_number(object, "max_fps", stats->max_fps);
    json_add_number(object, "p5_fps", stats->p5_fps);
    json_add_number(object, "p95_fps", stats->p95_fps);
    json_add_number(object, "median_dit_ms", stats->median_dit_ms);
    json_add_number(object, "median_vae_ms", stats->median_vae_ms);
    json_add_number(object, "median_dit_fps", stats->median_dit_fps);
    json_add_number(object, "median_t5_ms", stats->median_t5_ms);
    json_add_number(object, "drift_percent", stats->drift_percent);
    json_add_number(object, "prompts", stats->blocks ? (double)stats->prompts : NAN);
    json_add_number(object, "missing_blocks", stats->blocks ? (double)stats->missing_blocks : NAN);
    json_add_number(object, "compile_blocks", stats->blocks ? (double)stats->compile_blocks : NAN);
    json_add_number(object, "compile_seconds", stats->compile_seconds);
}

static cJSON *pass_item(const struct findings *findings, size_t at)
{
    const struct pass *pass = &findings->run->passes.items[at];
    struct pass_stats stats = findings_pass_stats(findings, pass);
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "kind", pass_kind_names[pass->info.kind]);
    json_add_text(object, "title", pass->info.title);
    json_add_text(object, "side", pass->info.side);
    add_count(object, "ranks", pass_rank_count(findings->run, pass));
    add_count(object, "tp", pass->info.tp);
    add_count(object, "sp", pass->info.sp);
    add_count(object, "sequence_length", pass->info.sequence_length);
    cJSON_AddBoolToObject(object, "crashed", pass_crashed(findings->run, (int)at));
    cJSON_AddBoolToObject(object, "latent_fps", pass->info.latent_fps);
    add_stats(object, &stats);
    json_add_number(object, "reported_median_fps", pass->info.reported_fps);
    add_ranks(object, pass, &stats);
    return object;
}

static cJSON *phase_item(const struct findings *findings, size_t at)
{
    const struct phase *phase = &findings->run->phases.items[at];
    struct phase_progress progress = phase_progress(findings->run, at, 0);
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "label", phase->label);
    json_add_text(object, "title", phase->title);
    add_index(object, "pass", phase->pass);
    json_add_text(object, "state", phase_state_names[progress.state]);
    json_add_number(object, "seconds", progress.seconds);
    cJSON_AddBoolToObject(object, "inferred", progress.inferred);
    return object;
}

static cJSON *mfu(const struct findings *findings)
{
    const struct mfu *figures = &findings->mfu;
    if (!figures->known)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "peak_tflops", figures->peak_tflops);
    json_add_number(object, "avg_tflops", figures->avg_tflops);
    json_add_number(object, "avg_percent", figures->avg_percent);
    json_add_number(object, "steady_tflops", figures->steady_tflops);
    json_add_number(object, "steady_percent", figures->steady_percent);
    if (isnan(figures->given_peak_tflops)) {
        cJSON_AddNullToObject(object, "recomputed");
        return object;
    }
    cJSON *recomputed = cJSON_AddObjectToObject(object, "recomputed");
    json_add_number(recomputed, "core_peak_tflops", findings->settings->peak_tflops);
    json_add_number(recomputed, "peak_tflops", figures->given_peak_tflops);
    json_add_number(recomputed, "avg_percent", figures->given_avg_percent);
    json_add_number(recomputed, "steady_percent", figures->given_steady_percent);
    return object;
}

static void add_class(cJSON *object, const struct neff *neff)
{
    json_add_text(object, "class", neff_class_names[neff->class]);
    json_add_text(object, "dominant", engine_names[neff_dominant(neff)]);
}

static cJSON *neff_item(const struct findings *findings, size_t at)
{
    const struct neff *neff = findings->neffs.rows.items[at].neff;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "id", neff->id);
    json_add_number(object, "total_us", neff->total_us);
    json_add_number(object, "population", neff->population);
    json_add_number(object, "size_bytes", neff->size_bytes);
    for (enum engine engine = 0; engine < ENGINES; engine++)
        json_add_number(object, engine_names[engine], neff_engine_percent(neff, engine));
    add_class(object, neff);
    return object;
}

static cJSON *priority_item(const struct findings *findings, size_t at)
{
    const struct ranked_neff *row = &findings->neffs.rows.items[at];
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "id", row->neff->id);
    json_add_number(object, "weighted_us", row->weighted_us);
    json_add_number(object, "share_percent", row->share_percent);
    json_add_number(object, "cumulative_percent", row->cumulative_percent);
    add_class(object, row->neff);
    return object;
}

static cJSON *class_item(const struct findings *findings, size_t at)
{
    const struct class_total *total = &findings->neffs.classes[at];
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "class", neff_class_names[at]);
    json_add_number(object, "rows", (double)total->rows);
    json_add_number(object, "population", total->population);
    json_add_number(object, "weighted_us", total->weighted_us);
    json_add_number(object, "share_percent", total->share_percent);
    return object;
}

static cJSON *failure(const struct findings *findings)
{
    const struct diagnosis *diagnosis = &findings->summary.diagnosis;
    if (!findings->summary.failed)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "kind", failure_kind_names[diagnosis->kind]);
    add_index(object, "rank", diagnosis->rank);
    add_place(object, findings->run, diagnosis->moment);
    json_add_text(object, "message", diagnosis->message);
    add_index(object, "pass", diagnosis->pass);
    json_add_text(object, "phase", diagnosis->phase);
    add_words(object, "advice", diagnosis->advice);
    add_words(object, "repeats", diagnosis->repeats);
    add_words(object, "victims", diagnosis->victims);
    add_words(object, "pod", diagnosis->pod);
    cJSON_AddBoolToObject(object, "before_archiving", diagnosis->before_archiving);
    return object;
}

static cJSON *errors(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    fault_groups groups = run_fault_groups(run);
    vec_each (group, &groups) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "kind", failure_kind_names[group->first->kind]);
        json_add_text(item, "role", fault_role_names[group->first->role]);
        add_index(item, "rank", group->first->rank);
        add_index(item, "pass", group->first->pass);
        add_place(item, run, group->first->moment);
        json_add_text(item, "message", group->first->message);
        json_add_number(item, "count", group->count);
        add_words(item, "repeats", group->repeats);
    }
    vec_free(&groups);
    return array;
}

static cJSON *ending(const struct ending *pod)
{
    if (!pod->known)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "reason", pod->reason);
    json_add_text(object, "message", pod->message);
    add_index(object, "exit_code", pod->exit_code);
    cJSON_AddBoolToObject(object, "deleted", pod->deleted);
    return object;
}

static cJSON *quality(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (note, &run->notes)
        if (note->kind == NOTE_QUALITY)
            cJSON_AddItemToArray(array, cJSON_CreateString(note->text));
    return array;
}

static void write_run(FILE *out, const struct findings *findings)
{
    const struct run *run = findings->run;
    size_t neffs = findings->neffs.rows.count;
    fprintf(out, "{\n\t\"schema\":\t%d", REPORT_SCHEMA);
    put_member(out, "outcome", text_or_null(outcome_names[findings->summary.outcome]));
    put_member(out, "failure", failure(findings));
    put_member(out, "objective", objective_json(&findings->summary.objective));
    put_member(out, "setup", setup_json(&findings->summary.setup));
    put_member(out, "source", json_of_source(findings->identity));
    put_member(out, "provenance", provenance(&run->info));
    put_member(out, "headline", headline(findings));
    put_member(out, "warnings", json_of_warnings(&findings->warnings));
    put_array(out, "passes", findings, run->passes.count, pass_item);
    put_member(out, "seconds", number_or_null(run_seconds(run, 0)));
    put_array(out, "phases", findings, run->phases.count, phase_item);
    put_member(out, "mfu", mfu(findings));
    put_array(out, "priorities", findings, MIN_OF(neffs, NEFF_PRIORITIES), priority_item);
    put_array(out, "neff_classes", findings, neffs ? NEFF_CLASSES : 0, class_item);
    put_array(out, "neffs", findings, neffs, neff_item);
    put_member(out, "errors", errors(run));
    put_member(out, "ending", ending(&run->info.ending));
    put_member(out, "run_dir", text_or_null(run->info.run_dir));
    put_member(out, "quality", quality(run));
    put_member(out, "metrics", metrics_json(run));
    put_member(out, "time_to_train_seconds", number_or_null(metrics_time_to_train(run)));
    put_member(out, "baseline", findings->diff ? json_of_diff(findings) : NULL);
    fputs("\n}", out);
}

void json_write_runs(FILE *out, const struct findings *runs, size_t count)
{
    fputs(count > 1 ? "[" : "", out);
    for (size_t at = 0; at < count; at++) {
        fputs(at ? ", " : "", out);
        write_run(out, &runs[at]);
    }
    fputs(count > 1 ? "]\n" : "\n", out);
}
