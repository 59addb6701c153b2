/* The property that ties rest on: whatever the routing, a run read with the tap's files has the passes, the blocks and
 * the headline of its log alone. The scripts are generated, and so is what the tap would have seen of them. */
#include "unit.h"

#include <stdio.h>

#include "analysis/diagnosis.h"
#include "analysis/stats.h"
#include "fold/fold.h"

#define SCRIPTS 1500
#define PROMPTS 3
#define BLOCKS 4

struct written {
    nanos time;
    size_t order, file; /* the file is 0 for the log */
    char text[100];
};

struct script {
    uint64_t random;
    nanos now;
    VEC(struct written) lines;
    VEC(struct file_owner) files; /* the first stands for the log */
    int launches;
};

static int choose(struct script *script, int count)
{
    script->random = script->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((script->random >> 33) % (uint64_t)count);
}

static void write_at(struct script *script, size_t file, nanos time, const char *text)
{
    vec_push(&script->lines, (struct written){time, script->lines.count, file});
    snprintf(vec_last(&script->lines)->text, sizeof script->lines.items->text, "%s", text);
}

static size_t add_file(struct script *script, enum file_writer writer)
{
    vec_push(&script->files, (struct file_owner){.writer = writer,
                                                 .launcher = (int)script->files.count,
                                                 .started = script->now,
                                                 .seen = script->now + choose(script, 500) * MILLISECOND,
                                                 .first_line = 1});
    return script->files.count - 1;
}

enum route { ROUTE_AT_ONCE, ROUTE_FILTERED, ROUTE_AT_THE_END, ROUTE_NOWHERE };

/* A launch whose every figure is its own. Its lines reach the log by the route, and a file unless that is 0. */
static void launch(struct script *script, enum route route, size_t file, bool crashes)
{
    int number = ++script->launches;
    nanos end = script->now + (2 + PROMPTS * (BLOCKS + 2)) * SECOND, lag = choose(script, 120) * MILLISECOND;
    strings lines = {0};
    vec_push(&lines, mem_printf("Loaded %d prompts from prompts.txt", PROMPTS));
    for (int prompt = 0; prompt < PROMPTS - crashes; prompt++) {
        vec_push(&lines, mem_printf("[prompt %3d/%d] A generated scene...", prompt, PROMPTS));
        vec_push(&lines, mem_printf("  T5:          %d%d.0 ms", number, prompt));
        for (int block = 0; block < BLOCKS; block++)
            vec_push(&lines, mem_printf("  block %2d: DiT %d%d%d.0 ms  VAE 337.9 ms  12 frames  %d.%d%d fps", block,
                                        number, prompt, block, number, prompt, block));
    }
    if (crashes)
        strings_add(&lines, "e2e_pipeline.py FAILED");
    vec_each (line, &lines) {
        script->now += SECOND;
        if (file)
            write_at(script, file, script->now + lag, *line);
        if (route == ROUTE_AT_ONCE)
            write_at(script, 0, script->now, *line);
        else if (route == ROUTE_AT_THE_END || (route == ROUTE_FILTERED && **line != 'L' && **line != '['))
            write_at(script, 0, end, *line);
    }
    script->now = end + choose(script, 3) * MILLISECOND;
    strings_free(&lines);
}

static void generate(struct script *script)
{
    static const char *const banners[] = {
        "=== [2/3] CLEAN RUN ===", "=== [3/3] PROFILED RUN ===", "=== [1/3] WARMUP ===",
        "=== something new ===",   "--- a heading ---",          ""};
    add_file(script, WRITER_OTHER);
    for (int steps = 1 + choose(script, 4); steps; steps--) {
        int banner_at = choose(script, 2);
        for (int at = 0; at < 2; at++) {
            if (at == banner_at)
                write_at(script, 0, script->now, banners[choose(script, COUNT_OF(banners))]);
            else if (choose(script, 3) == 0) /* ranks that the log never hears of, or a copy of some old run */
                launch(script, ROUTE_NOWHERE, add_file(script, choose(script, 2) ? WRITER_RANKS : WRITER_OTHER), false);
            else if (choose(script, 3) == 0)
                launch(script, ROUTE_NOWHERE, add_file(script, WRITER_OTHER), true);
        }
        size_t file = choose(script, 5) ? add_file(script, WRITER_RANKS) : 0;
        launch(script, (enum route)choose(script, ROUTE_NOWHERE), file, choose(script, 8) == 0);
    }
    write_at(script, 0, script->now, "  Done! Rolling Forcing benchmark complete");
}

static int by_time(const void *a, const void *b)
{
    const struct written *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time ? 1 : -1) : first->order > second->order ? 1 : -1;
}

/* Everything that is compared, as text. The caller frees it. */
static char *read_run(const struct script *script, struct rules *rules, bool tapped, size_t *filled)
{
    static const char *const names[] = {"clean.txt", "profiled.txt", "warmup.txt", "run.log"};
    struct run *run = run_new();
    struct fold *fold = fold_new(run, rules);
    struct buf out = {0};
    fold_expect_log(fold, NULL);
    for (size_t file = 1; tapped && file < script->files.count; file++) {
        struct stream_identity identity = {STREAM_PASS_FILE, names[(script->random >> (20 + file)) % COUNT_OF(names)]};
        fold_set_owner(fold, fold_add_stream(fold, &identity), &script->files.items[file]);
    }
    vec_each (line, &script->lines) {
        char *stored = mem_printf("%s %s", timestamp_format(line->time).text, line->text);
        if (tapped || !line->file)
            fold_line(fold, line->file, slice_of(stored), false);
        free(stored);
    }
    fold_close(fold, NULL);
    int headline = run_headline_pass(run);
    bool is_logs = headline != NO_PASS && !run->passes.items[headline].info.unlogged;
    buf_printf(&out, "%s, %.3f fps\n", outcome_names[run_outcome(run)], is_logs ? run_headline_fps(run) : NAN);
    vec_each (pass, &run->passes) {
        *filled += pass->info.file && !pass->info.unlogged;
        if (!pass->info.unlogged)
            buf_printf(&out, "%s: %zu blocks, %.3f fps, %zu T5\n", pass_kind_names[pass->info.kind],
                       pass_lead_series(pass)->blocks.count, pass_median_fps(pass), pass->stages[STAGE_T5].count);
    }
    fold_free(fold);
    run_free(run);
    return buf_take(&out);
}

TEST(the_tap_changes_nothing_that_the_log_gives)
{
    struct rules *rules = rules_load(&(strings){0}, &(struct error){0});
    size_t filled = 0;
    for (uint64_t seed = 0; seed < SCRIPTS; seed++) {
        struct script script = {.random = seed, .now = 1000 * MINUTE};
        generate(&script);
        vec_sort(&script.lines, by_time);
        char *alone = read_run(&script, rules, false, &filled), *tapped = read_run(&script, rules, true, &filled);
        if (!text_equal(alone, tapped)) {
            vec_each (line, &script.lines)
                print_message("%zu%s %s\n", line->file,
                              script.files.items[line->file].writer == WRITER_RANKS ? "*" : " ", line->text);
            fail_msg("seed %d: the log gives\n%sand with the tap\n%s", (int)seed, alone, tapped);
        }
        free(alone);
        free(tapped);
        vec_free(&script.lines);
        vec_free(&script.files);
    }
    assert_true(filled > SCRIPTS);
    rules_free(rules);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tap_changes_nothing_that_the_log_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
