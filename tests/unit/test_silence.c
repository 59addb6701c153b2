#include "unit.h"

#include "analysis/silence.h"

/* A run in its one pass, with 8 ranks that have been idle, with no compiler, for an hour. */
struct fixture {
    struct run run;
    struct phase phase;
    struct pass pass;
    struct series series;
    struct block blocks[10];
    struct probe probe;
    struct probe_rank ranks[8];
};
#define BORROW(vec, array, length) ((vec)->items = (array), (vec)->count = (length))

static void set_up(struct fixture *f, size_t blocks)
{
    *f = (struct fixture){.phase = {.label = "clean"},
                          .probe = {.idle_for = HOUR, .no_compiler_for = HOUR, .captures = -1}};
    for (size_t i = 0; i < COUNT_OF(f->blocks); i++)
        f->blocks[i] = (struct block){.dit_ms = decimal_of(i < 3 ? 90000 : 1150), .vae_ms = decimal_of(340)};
    for (int rank = 0; rank < 8; rank++)
        f->ranks[rank] = (struct probe_rank){.rank = rank, .state = RANK_IDLE, .state_for = HOUR};
    BORROW(&f->series.blocks, f->blocks, blocks);
    BORROW(&f->pass.series, &f->series, blocks > 0);
    BORROW(&f->run.passes, &f->pass, 1);
    BORROW(&f->run.phases, &f->phase, 1);
    BORROW(&f->probe.ranks, f->ranks, 8);
}

static void set_working(struct fixture *f)
{
    f->probe.idle_for = 0;
    for (int rank = 0; rank < 8; rank++)
        f->ranks[rank].state = RANK_WORKING;
}

#define expect(probe, silent, kind, words)                         \
    do {                                                           \
        struct silence got = silence_judge(&f.run, probe, silent); \
        assert_contains(got.text, words);                          \
        assert_int_equal(got.verdict, kind);                       \
    } while (0)

TEST(idle_ranks_in_a_steady_pass_are_soon_a_hang)
{
    struct fixture f;
    set_up(&f, 10);
    expect(&f.probe, 10 * SECOND, SILENCE_NORMAL, "");
    expect(&f.probe, 20 * SECOND, SILENCE_UNCLEAR, "no block for 20s, all ranks idle");
    expect(&f.probe, 6 * MINUTE, SILENCE_HUNG, "all ranks idle");
    f.probe.idle_for = 3 * SECOND; /* one look is not evidence */
    expect(&f.probe, 6 * MINUTE, SILENCE_UNCLEAR, "all ranks idle");
    f.run.info.done = true;
    expect(&f.probe, HOUR, SILENCE_NORMAL, "");
}

TEST(lines_that_are_no_progress_do_not_hide_a_hang)
{
    struct fixture f;
    set_up(&f, 10);
    f.blocks[9].time = HOUR;
    f.run.last_time = HOUR + SECOND;
    expect(&f.probe, SECOND, SILENCE_NORMAL, "");
    f.run.last_time = HOUR + 6 * MINUTE;
    expect(&f.probe, SECOND, SILENCE_HUNG, "no block for 6m01s");
    expect(NULL, SECOND, SILENCE_NORMAL, ""); /* the blocks may be in grep's buffer */
}

TEST(compile_blocks_and_long_compilations_are_healthy)
{
    struct fixture f;
    set_up(&f, 0);
    expect(&f.probe, 14 * MINUTE, SILENCE_UNCLEAR, "no output for 14m00s, all ranks idle");
    expect(&f.probe, 16 * MINUTE, SILENCE_HUNG, "all ranks idle");
    set_up(&f, 5);
    expect(&f.probe, 5 * MINUTE, SILENCE_HUNG, "no block for 5m00s");
    expect(&f.probe, 150 * SECOND, SILENCE_UNCLEAR, "no block for 2m30s");
    set_working(&f);
    expect(&f.probe, 14 * MINUTE, SILENCE_BUSY, "8 of 8 ranks working");
    f.probe.no_compiler_for = 6 * SECOND; /* between two compilers */
    expect(&f.probe, HOUR, SILENCE_BUSY, "working");
    f.probe.compilers = 3;
    expect(&f.probe, 250 * SECOND, SILENCE_COMPILING, "compiling, 3 neuronx-cc processes, 4m10s");
    expect(&f.probe, 2 * HOUR, SILENCE_COMPILING, "compiling");
    f.probe.idle_for = HOUR;
    expect(&f.probe, HOUR, SILENCE_HUNG, "3 neuronx-cc processes idle");
}

TEST(ranks_that_spin_are_a_hang_in_the_end)
{
    struct fixture f;
    set_up(&f, 10);
    set_working(&f);
    expect(&f.probe, 2 * MINUTE, SILENCE_UNCLEAR, "8 of 8 ranks working, no compiler");
    expect(&f.probe, 6 * MINUTE, SILENCE_HUNG, "using the CPU but no compiler");
}

TEST(a_rank_that_exits_early_is_named)
{
    struct fixture f;
    set_up(&f, 10);
    set_working(&f);
    f.ranks[5].state = RANK_EXITED;
    expect(&f.probe, 6 * SECOND, SILENCE_UNCLEAR, "rank 5 exited");
    expect(&f.probe, MINUTE, SILENCE_HUNG, "rank 5 exited");
    f.ranks[2].state = f.ranks[3].state = RANK_STOPPED;
    expect(&f.probe, MINUTE, SILENCE_HUNG, "ranks 2, 3 stopped");

    f.ranks[2].state = f.ranks[3].state = RANK_EXITED;
    f.pass.info.summarized = true; /* rank 0 is still writing the profile */
    expect(&f.probe, 10 * MINUTE, SILENCE_BUSY, "5 of 5 ranks working");
}

TEST(capturing_is_silent_for_hours)
{
    struct fixture f;
    set_up(&f, 0);
    f.phase = (struct phase){.pass = NO_PASS, .label = "NEFFs"};
    f.probe = (struct probe){.profilers = 1, .captures = 212, .captures_total = 760};
    expect(&f.probe, 3 * HOUR, SILENCE_BUSY, "capturing NEFFs, 212 of 760 done");
    struct progress of_all_ranks = {.total = 6080};
    BORROW(&f.run.progress, &of_all_ranks, 1);
    expect(&f.probe, 3 * HOUR, SILENCE_BUSY, "capturing NEFFs, 212 of 6080 done");
    expect(NULL, 3 * HOUR, SILENCE_BUSY, "can take hours");
    f.probe.idle_for = 20 * MINUTE;
    expect(&f.probe, 3 * HOUR, SILENCE_HUNG, "idle for 20m");
}

TEST(without_the_tap_buffering_may_be_the_cause)
{
    struct fixture f;
    set_up(&f, 10);
    expect(NULL, 30 * SECOND, SILENCE_NORMAL, "");
    expect(NULL, 6 * MINUTE, SILENCE_UNCLEAR, "buffering may be the cause");
    expect(NULL, 30 * MINUTE, SILENCE_HUNG, "buffering");
    set_up(&f, 0);
    expect(NULL, 30 * MINUTE, SILENCE_UNCLEAR, "or compilation");
}

static void set_training(struct fixture *f, struct training_step *steps, size_t count, nanos pace)
{
    set_up(f, 0);
    f->phase.pass = NO_PASS;
    for (size_t at = 0; at < count; at++)
        steps[at] = (struct training_step){.time = (nanos)(at + 1) * pace, .number = (double)at, .total = 192000};
    BORROW(&f->run.training.steps, steps, count);
}

TEST(training_waits_by_its_own_pace)
{
    struct fixture f;
    struct training_step steps[10];
    set_training(&f, steps, COUNT_OF(steps), 5 * SECOND);
    expect(&f.probe, 3 * MINUTE, SILENCE_HUNG, "no step for 3m");
    expect(NULL, 25 * MINUTE, SILENCE_HUNG, "no tap");
    set_training(&f, steps, COUNT_OF(steps), 10 * MINUTE);
    expect(&f.probe, 15 * MINUTE, SILENCE_NORMAL, "");
    expect(NULL, 15 * MINUTE, SILENCE_NORMAL, "");
    expect(&f.probe, 30 * MINUTE, SILENCE_UNCLEAR, "idle");
    expect(&f.probe, 41 * MINUTE, SILENCE_HUNG, "all ranks idle");
    set_training(&f, steps, 2, 5 * SECOND); /* the next may compile */
    expect(&f.probe, 3 * MINUTE, SILENCE_UNCLEAR, "idle");
}

TEST(a_pod_that_sleeps_after_its_results_has_finished)
{
    struct fixture f;
    struct milestone result = {.moment = 9, .kind = MILESTONE_RESULT};
    set_up(&f, 0);
    BORROW(&f.run.training.milestones, &result, 1);
    expect(&f.probe, HOUR, SILENCE_HUNG, "all ranks idle");
    expect(NULL, 5 * HOUR, SILENCE_UNCLEAR, "may have finished");
    for (int rank = 0; rank < 8; rank++)
        f.ranks[rank].state = RANK_EXITED;
    expect(&f.probe, HOUR, SILENCE_FINISHED, "finished, pod kept alive");
    f.phase.moment = 10; /* the next set-up has begun */
    expect(&f.probe, HOUR, SILENCE_HUNG, "every process idle");
    f.run.info.done = true;
    expect(NULL, 2 * HOUR, SILENCE_FINISHED, "finished, pod kept alive for 2h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_ranks_in_a_steady_pass_are_soon_a_hang),
        cmocka_unit_test(lines_that_are_no_progress_do_not_hide_a_hang),
        cmocka_unit_test(compile_blocks_and_long_compilations_are_healthy),
        cmocka_unit_test(ranks_that_spin_are_a_hang_in_the_end),
        cmocka_unit_test(a_rank_that_exits_early_is_named),
        cmocka_unit_test(training_waits_by_its_own_pace),
        cmocka_unit_test(a_pod_that_sleeps_after_its_results_has_finished),
        cmocka_unit_test(capturing_is_silent_for_hours),
        cmocka_unit_test(without_the_tap_buffering_may_be_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
