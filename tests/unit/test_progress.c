#include <stdio.h>

#include "analysis/progress.h"
#include "analysis/warnings.h"
#include "fold/fold.h"
#include "unit.h"

#define START (1000000000 * SECOND)

static struct run *run;
static struct rules *rules;
static struct fold *fold;

static int begin(void **state)
{
    struct error error;
    (void)state;
    rules = rules_load(NULL, &error);
    run = run_new();
    fold = fold_new(run, rules);
    return 0;
}

static int end(void **state)
{
    (void)state;
    fold_free(fold);
    run_free(run);
    rules_free(rules);
    return 0;
}

/* A line stamped so many seconds after the start, or not at all if that is negative. */
static void feed(int seconds, const char *text)
{
    char *line =
        seconds < 0 ? mem_strdup(text) : mem_printf("%s %s", timestamp_format(START + seconds * SECOND).text, text);
    fold_line(fold, 0, slice_of(line), false);
    free(line);
}

/* Blocks of 2 s each, all let go at once as grep does. */
static void feed_blocks(int seconds, int count)
{
    char line[100];
    for (int index = 0; index < count; index++) {
        snprintf(line, sizeof line, "  block %2d: DiT  1500.0 ms  VAE  500.0 ms  12 frames   6.00 fps", index);
        feed(seconds, line);
    }
}

static struct phase_progress current(nanos now)
{
    return phase_progress(run, run->phases.count - 1, now);
}

TEST(a_pass_is_estimated_from_its_own_milliseconds_and_the_warmups_count)
{
    feed(0, "=== [1/3] WARMUP ===");
    feed(1, "Loaded 10 prompts from prompts.txt");
    feed(60, "=== [2/3] CLEAN RUN ===");
    assert_near(phase_progress(run, 0, 0).seconds, 60, 1e-9);
    assert_int_equal(phase_progress(run, 0, 0).state, PHASE_DONE);
    assert_null(current(0).unit);
    feed_blocks(500, 4);
    assert_true(isnan(current(0).seconds_left)); /* prompt 0 compiles, so it foretells nothing */
    feed_blocks(500, 4);
    feed_blocks(500, 2);
    struct phase_progress progress = current(START + 530 * SECOND);
    assert_int_equal(progress.state, PHASE_RUNNING);
    assert_string_equal(progress.unit, "prompt");
    assert_near(progress.done, 2, 0);
    assert_near(progress.total, 10, 0);
    assert_near(progress.fraction, 0.25, 1e-9);
    assert_near(progress.seconds_left, 7.5 * 8, 1e-9);
    assert_near(progress.seconds, 470, 1e-9);

    fold_close(fold, NULL);
    progress = current(START + HOUR);
    assert_int_equal(progress.state, PHASE_CUT_SHORT);
    assert_near(progress.seconds, 440, 1e-9);
    assert_true(isnan(progress.seconds_left));
}

TEST(without_a_total_there_is_no_estimate_and_without_stamps_time_is_inferred)
{
    feed(-1, "=== [2/3] CLEAN RUN ===");
    for (int prompt = 0; prompt < 3; prompt++)
        feed_blocks(-1, 4);
    struct phase_progress progress = current(0);
    assert_near(progress.done, 3, 0);
    assert_true(isnan(progress.total) && isnan(progress.fraction) && isnan(progress.seconds_left));
    assert_true(progress.inferred);
    assert_near(progress.seconds, 24, 1e-9);
    assert_true(isnan(run_seconds(run, START)));
}

TEST(a_step_that_counts_is_estimated_from_its_pace)
{
    feed(0, "=== [5] per-NEFF engine utilization ===");
    feed(0, "unique executed NEFFs: 40");
    feed(100, "[10/40] size=1024 pop=3  a.neff");
    struct phase_progress progress = current(0);
    assert_string_equal(progress.unit, "NEFF");
    assert_near(progress.fraction, 0.25, 1e-9);
    assert_near(progress.seconds_left, 300, 1e-9);
}

TEST(a_rank_that_prints_nothing_has_rank_0s_position_marked_as_inferred)
{
    feed(0, "=== [2/3] CLEAN RUN ===");
    feed_blocks(1, 4);
    feed_blocks(2, 3);
    feed(2, "[rank2]   block  0: DiT  1500.0 ms  VAE  500.0 ms  12 frames   6.00 fps");
    const struct pass *pass = &run->passes.items[0];
    struct rank_position lead = rank_position(pass, 0), silent = rank_position(pass, 1), own = rank_position(pass, 2);
    assert_true(!lead.inferred && lead.newest && lead.prompt == 1 && lead.block == 2);
    assert_true(silent.inferred && !silent.newest && silent.prompt == 1 && silent.block == 2);
    assert_true(!own.inferred && own.newest && own.prompt == 0 && own.block == 0);
}

TEST(the_likely_cause_of_no_blocks_follows_the_pass)
{
    feed(0, "=== [1/3] WARMUP ===");
    feed(1, "=== [2/3] CLEAN RUN ===");
    assert_null(pass_no_blocks_cause(run, 0));
    assert_contains(pass_no_blocks_cause(run, 1), "grep is still buffering");
    feed(2, "=== [3/3] PROFILED RUN ===");
    assert_contains(pass_no_blocks_cause(run, 1), "Most likely PROFILE_E2E_PIPELINE=1 is not set");
    feed_blocks(3, 1);
    assert_null(pass_no_blocks_cause(run, 2));
}

int main(void)
{
#define WITH_A_RUN(test) cmocka_unit_test_setup_teardown(test, begin, end)
    const struct CMUnitTest tests[] = {
        WITH_A_RUN(a_pass_is_estimated_from_its_own_milliseconds_and_the_warmups_count),
        WITH_A_RUN(without_a_total_there_is_no_estimate_and_without_stamps_time_is_inferred),
        WITH_A_RUN(a_step_that_counts_is_estimated_from_its_pace),
        WITH_A_RUN(a_rank_that_prints_nothing_has_rank_0s_position_marked_as_inferred),
        WITH_A_RUN(the_likely_cause_of_no_blocks_follows_the_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
