#include "unit.h"

#include <stdio.h>

#include "model/run.h"
#include "source/tap/sampler.h"

/* A container as the script would report it. A process's `ticks` are hundredths of a second of CPU. */
struct fake {
    int pid, parent;
    const char *name;
    int rank, ticks;
    char state;
    const char *tool;
};

static const struct probe *look(struct sampler *sampler, double uptime, const struct fake *list, size_t count)
{
    char line[300];
    sampler->page_size = 4096;
    sampler_begin(sampler, uptime);
    for (const struct fake *each = list; each < list + count; each++) {
        snprintf(line, sizeof line, "%d (%s) %c %d 1 1 0 -1 0 0 0 0 0 %d 0 0 0 20 0 1 0 %d 99999 256 0", each->pid,
                 each->name, each->state ? each->state : 'S', each->parent, each->ticks, each->pid);
        if (each->state != '-')
            sampler_line(sampler, slice_of(line));
    }
    for (const struct fake *each = list; each < list + count; each++) {
        snprintf(line, sizeof line, "rank %d %d", each->pid, each->rank);
        if (each->rank != NO_RANK)
            sampler_line(sampler, slice_of(line));
        snprintf(line, sizeof line, "tool %d %s", each->pid, each->tool ? each->tool : "");
        if (each->tool)
            sampler_line(sampler, slice_of(line));
    }
    sampler_end(sampler, SECOND);
    return &sampler->probe;
}
#define LOOK(uptime, list) look(&sampler, uptime, list, COUNT_OF(list))
#define GONE '-'

TEST(ranks_work_idle_stop_and_exit)
{
    struct sampler sampler = {0};
    struct fake pod[] = {{1, 0, "bash", NO_RANK}, {7, 1, "torchrun", NO_RANK}, {10, 7, "a) R (b", 0},
                         {11, 7, "python3", 1},   {12, 7, "python3", 2},       {13, 7, "python3", 3},
                         {100, 10, "worker", 0}};
    const struct probe *probe = LOOK(10, pod);
    assert_int_equal(probe->ranks.count, 4);
    assert_int_equal(probe_count(probe, RANK_PRESENT), 4);
    assert_true(isnan(probe_rank(probe, 0)->cpu_percent));

    pod[2].ticks = 100, pod[6].ticks = 200, pod[4].state = 'T', pod[5].state = 'Z';
    LOOK(12, pod);
    assert_int_equal(probe_rank(probe, 0)->state, RANK_WORKING);
    assert_near(probe_rank(probe, 0)->cpu_percent, 150, 0.01);
    assert_near(probe_rank(probe, 0)->memory_bytes, 1 << 20, 0);
    assert_int_equal(probe_rank(probe, 1)->state, RANK_IDLE);
    assert_int_equal(probe_rank(probe, 2)->state, RANK_STOPPED);
    assert_int_equal(probe_rank(probe, 3)->state, RANK_EXITED);
    assert_true(isnan(probe_rank(probe, 3)->memory_bytes));
    assert_int_equal(probe->idle_for, 0);

    pod[2].state = GONE, pod[6].parent = 1; /* an orphan with RANK=0 is not rank 0 */
    LOOK(15, pod);
    LOOK(18, pod);
    assert_int_equal(probe_rank(probe, 0)->state, RANK_EXITED);
    assert_int_equal(probe_rank(probe, 1)->state_for, 6 * SECOND);
    assert_int_equal(probe->idle_for, 6 * SECOND);
    sampler_free(&sampler);
}

TEST(a_rank_set_for_the_whole_container_makes_no_ranks)
{
    struct sampler sampler = {0};
    struct fake pod[] = {
        {1, 0, "bash", 0}, {6, 1, "tee", 0}, {7, 1, "torchrun", 0}, {10, 7, "py", 0}, {11, 7, "py", 1}};
    assert_int_equal(look(&sampler, 1, pod, 3)->ranks.count, 0);
    const struct probe *probe = LOOK(2, pod);
    assert_int_equal(probe->ranks.count, 2);
    assert_int_equal(probe_rank(probe, 0)->pid, 10);
    sampler_free(&sampler);
}

TEST(a_new_launch_replaces_the_ranks_and_a_hole_is_an_exit)
{
    struct sampler sampler = {0};
    struct fake first[] = {{7, 1, "torchrun", NO_RANK}, {10, 7, "py", 0}, {13, 7, "py", 3}};
    struct fake second[] = {{20, 1, "torchrun", NO_RANK}, {21, 20, "py", 0}, {22, 20, "py", 1}};
    const struct probe *probe = LOOK(1, first);
    assert_int_equal(probe->ranks.count, 4);
    assert_int_equal(probe_count(probe, RANK_EXITED), 2);
    assert_int_equal(probe_count(look(&sampler, 2, second, 1), RANK_EXITED), 4);
    assert_int_equal(LOOK(3, second)->ranks.count, 2);
    assert_int_equal(probe_count(probe, RANK_EXITED), 0);
    sampler_free(&sampler);
}

TEST(compilers_are_counted_once_and_the_tap_not_at_all)
{
    struct sampler sampler = {.script = 50};
    struct fake pod[] = {{7, 1, "torchrun", NO_RANK},
                         {10, 7, "py", 0},
                         {20, 10, "neuronx-cc", 0},
                         {21, 20, "neuronx-cc", 0},
                         {22, 21, "walrus_driver", 0},
                         {23, 10, "python3", 0, .tool = "neuronx-cc"},
                         {30, 1, "neuron-profile", NO_RANK},
                         {50, 0, "bash", NO_RANK},
                         {51, 50, "cat", NO_RANK}};
    LOOK(1, pod);
    pod[4].ticks = 100, pod[8].ticks = 100;
    const struct probe *probe = LOOK(2, pod);
    assert_int_equal(probe->compilers, 2);
    assert_int_equal(probe->profilers, 1);
    assert_int_equal(probe->ranks.count, 1);
    assert_near(probe->compiler_cpu_percent, 100, 0.01);
    assert_near(probe->other_cpu_percent, 0, 0);
    assert_int_equal(look(&sampler, 5, pod, 2)->no_compiler_for, 3 * SECOND);
    sampler_free(&sampler);
}

static const struct probe *with_memory(struct sampler *sampler, const char *memory, const char *captures)
{
    sampler_begin(sampler, 1);
    sampler_line(sampler, slice_of("inactive_file 300"));
    if (memory)
        sampler_memory(sampler, slice_of(memory));
    if (captures)
        sampler_captures(sampler, slice_of(captures));
    sampler_end(sampler, SECOND);
    return &sampler->probe;
}

TEST(memory_is_the_working_set_and_captures_are_counted)
{
    struct sampler sampler = {0};
    const struct probe *probe = with_memory(&sampler, "1000 4096", "3 4 760");
    assert_near(probe->memory_bytes, 700, 0);
    assert_near(probe->memory_limit_bytes, 4096, 0);
    assert_int_equal(probe->captures, 3);
    assert_int_equal(probe->captures_total, 760);
    assert_true(isnan(with_memory(&sampler, "1000 max", "0 4 1")->memory_limit_bytes));
    assert_int_equal(probe->captures, 4);
    assert_int_equal(probe->captures_total, 0);
    assert_true(isnan(with_memory(&sampler, "1000 9223372036854771712", NULL)->memory_limit_bytes));
    assert_int_equal(probe->captures, -1);
    assert_true(isnan(with_memory(&sampler, NULL, NULL)->memory_bytes));
    sampler_free(&sampler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_work_idle_stop_and_exit),
        cmocka_unit_test(a_rank_set_for_the_whole_container_makes_no_ranks),
        cmocka_unit_test(a_new_launch_replaces_the_ranks_and_a_hole_is_an_exit),
        cmocka_unit_test(compilers_are_counted_once_and_the_tap_not_at_all),
        cmocka_unit_test(memory_is_the_working_set_and_captures_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
