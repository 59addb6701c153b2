#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "source/demo/demo_board.h"
#include "source/demo/demo_script.h"
#include "store/recording_notes.h"
#include "store/sweep_record.h"

#define FOLDER_DEPTH 8

/* Oldest first. Three repeats show the noise, a branch then gains more than that, and a sweep explores it. */
static const struct past_run {
    struct demo_setup setup;
    int hours_ago;
    const char *tag, *note;
    const char *crash; /* ends it after a few prompts */
} history[] = {
    {{"rf-main", "k2x9p", "main", "3f9c2ab", 96, 3, 7.71}, 221},
    {{"rf-main", "w7m4d", "main", "3f9c2ab", 96, 3, 7.75}, 218},
    {{"rf-main", "t5qzn", "main", "3f9c2ab", 96, 3, 7.69}, 196},
    {{"rf-main", "b8r2c", "main", "3f9c2ab", 96, 3, 7.73}, 171, TAG_BASELINE, "main before the RoPE work"},
    {{"rf-cache", "h4v6s", "kv-cache", "a41d07e", 96, 3, 7.74}, 148, NULL, "no gain: the cache was not the limit"},
    {{"rf-rope", "n9f3j", "fused-rope", "c7e5510", 96, 3, 7.99}, 101, NULL, "one kernel for q and k"},
    {{"rf-rope", "z6g8l", "fused-rope", "c7e5510", 128, 3, 6.6, .slowing = 0.6},
     77,
     .crash = "[rank5]: RuntimeError: Failed to allocate DEVICE memory (1.2 GB) for attention scores"},
    {{"shape-1", "d3p7w", "fused-rope", "c7e5510", 88, 3, 8.31, "shape"}, 4},
    {{"shape-2", "x8c5m", "fused-rope", "c7e5510", 88, 5, 8.52, "shape"}, 3, "best", "frames look the same"},
    {{"shape-3", "q2j6t", "fused-rope", "c7e5510", 104, 3, 7.62, "shape"}, 2},
    {{"shape-4", "f7n4v", "fused-rope", "c7e5510", 104, 5, 7.83, "shape"}, 1},
};

static void save(const char *folder, const char *name, const char *text)
{
    char *path = mem_printf("%s/%s", folder, name);
    FILE *file = text ? fopen(path, "w") : NULL; /* not file_write, which waits for the disk */
    if (file) {
        fputs(text, file);
        fclose(file);
    }
    free(path);
}

/* Takes the tree. */
static void save_json(const char *folder, const char *name, cJSON *tree)
{
    char *text = cJSON_Print(tree);
    save(folder, name, text);
    cJSON_free(text);
    cJSON_Delete(tree);
}

static cJSON *facts_of(const struct past_run *past, const char *pod, nanos created)
{
    cJSON *facts = cJSON_CreateObject();
    json_add_number(facts, "format", RECORDING_FORMAT);
    json_add_text(facts, "context", "demo");
    json_add_text(facts, "namespace", "generated");
    json_add_text(facts, "job", past->setup.job);
    json_add_text(facts, "sweep", past->setup.sweep);
    json_add_text(facts, "pod", pod);
    json_add_text(facts, "container", "main");
    json_add_text(facts, "created", timestamp_format_seconds(created).text);
    json_add_number(facts, "spec_ranks", DEMO_RANKS);
    return facts;
}

static void record(const struct past_run *past)
{
    nanos created = clock_wall() - past->hours_ago * HOUR;
    struct demo_script script = {&past->setup, created, (uint64_t)past->hours_ago};
    char *pod = mem_printf("%s-%s", past->setup.job, past->setup.suffix);
    char *id = mem_printf("generated-%02d-%s", (int)(past - history), pod), *folder = recording_directory(id);
    cJSON *ending = cJSON_CreateObject(), *notes = cJSON_CreateObject();
    demo_script_begin(&script);
    demo_script_run_to(&script, (past->crash ? 3 : DEMO_PROMPTS) * DEMO_BLOCKS);
    if (past->crash)
        demo_script_say(&script, "%s", past->crash);
    json_add_number(ending, "exit_code", past->crash ? 1 : 0);
    cJSON_AddTrueToObject(ending, "log_complete");
    json_add_text(notes, "note", past->note);
    cJSON_AddItemToObject(notes, "tags", cJSON_CreateStringArray(&past->tag, past->tag ? 1 : 0));
    file_make_directories(folder, 0700, &(struct error){0});
    save(folder, RECORDING_LOG, buf_text(&script.text));
    save_json(folder, RECORDING_ENDING, ending);
    save_json(folder, RECORDING_NOTES, notes);
    save_json(folder, RECORDING_MANIFEST, demo_manifest(&past->setup));
    save_json(folder, RECORDING_FACTS, facts_of(past, pod, created));
    buf_free(&script.text);
    free(folder);
    free(id);
    free(pod);
}

/* Its fifth point is among the runs under way, and its sixth is queued. */
static void record_sweep(void)
{
    static const char *const keys[][5] = {{"LATENT_W", "88", "104", "112"}, {"CHUNK", "3", "5"}};
    struct sweep_record sweep = {.stop_below = NAN, .parallel = 1, .baseline_figure.objective.value = NAN};
    char **unknown[] = {&sweep.id, &sweep.origin, &sweep.context, &sweep.server, &sweep.namespace};
    char *folder = sweep_record_path(sweep.name = mem_strdup("shape"), "");
    for (size_t at = 0; at < COUNT_OF(unknown); at++)
        *unknown[at] = mem_strdup("generated");
    for (size_t at = 0; at < COUNT_OF(keys); at++) {
        vec_push(&sweep.keys, (struct sweep_key){mem_strdup(keys[at][0])});
        for (const char *const *value = &keys[at][1]; *value; value++)
            strings_add(&sweep.keys.items[at].values, *value);
    }
    vec_push(&sweep.points, (struct sweep_point){5, 1, .job = mem_strdup("shape-6"), .figure.objective.value = NAN});
    file_make_directories(folder, 0700, &(struct error){0});
    sweep_record_save(&sweep, &(struct error){0});
    sweep_record_free(&sweep);
    free(folder);
}

char *demo_history_open(void)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = mem_printf("%s/rftop-demo.XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(folder))
        mem_replace(&folder, NULL);
    setenv("XDG_STATE_HOME", folder ? folder : "/dev/null", 1);
    for (size_t at = 0; folder && at < COUNT_OF(history); at++)
        record(&history[at]);
    if (folder)
        record_sweep();
    return folder;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void demo_history_close(char *folder)
{
    if (folder)
        nftw(folder, remove_one, FOLDER_DEPTH, FTW_DEPTH | FTW_PHYS);
    free(folder);
}
