#include "unit.h"

#include <stdio.h>

#include "fold/fold.h"

#define START (1000 * MINUTE)
#define EVERY (3 * SECOND)

struct probed {
    struct rules *rules;
    struct run *run;
    struct fold *fold;
    size_t pods[2];
    struct probe probe;
};

static int set_up(void **state)
{
    struct probed *p = *state = mem_alloc(sizeof *p);
    p->rules = rules_load(&(strings){0}, &(struct error){0});
    p->run = run_new();
    p->fold = fold_new(p->run, p->rules);
    p->pods[0] = fold_add_stream(p->fold, &(struct stream_identity){STREAM_TELEMETRY, "telemetry", "rf-0"});
    p->pods[1] = fold_add_stream(p->fold, &(struct stream_identity){STREAM_TELEMETRY, "telemetry", "rf-1"});
    return 0;
}

static int tear_down(void **state)
{
    struct probed *p = *state;
    vec_free(&p->probe.ranks);
    fold_free(p->fold);
    run_free(p->run);
    rules_free(p->rules);
    free(p);
    return 0;
}

/* The pod has `ranks` of them, after those of the pod before. Its memory is the sample's number, of 1000 * (pod + 1).
 */
static void sample(struct probed *p, int pod, int number, int ranks, const char *state)
{
    struct buf line = {0};
    buf_printf(&line, "%s {\"type\":\"probe\",\"compilers\":1,\"idle_for\":%d,\"memory\":%d,\"memory_limit\":%d,",
               timestamp_format(START + number * EVERY).text, 5 + pod, number, 1000 * (pod + 1));
    for (int rank = 0; rank < ranks; rank++)
        buf_printf(&line, "%s[%d,9,12.3,null,3,\"%s\"]", rank ? "," : "\"ranks\":[", pod * ranks + rank, state);
    buf_add_text(&line, "]}");
    fold_line(p->fold, p->pods[pod], slice_of(buf_text(&line)), false);
    buf_free(&line);
}

static void pods_are_one_probe_until_one_is_no_longer_heard(void **state)
{
    struct probed *p = *state;
    assert_false(run_probe(p->run, &p->probe));
    sample(p, 1, 10, 2, "idle");
    sample(p, 0, 10, 2, "working");
    assert_true(run_probe(p->run, &p->probe));
    assert_int_equal(p->probe.ranks.count, 4);
    assert_int_equal(probe_rank(&p->probe, 0)->state, RANK_WORKING);
    assert_int_equal(probe_rank(&p->probe, 3)->stream, p->pods[1]);
    assert_near(probe_rank(&p->probe, 3)->cpu_percent, 12.3, 0);
    assert_true(isnan(probe_rank(&p->probe, 3)->memory_bytes));
    assert_int_equal(p->probe.compilers, 2);
    assert_int_equal(p->probe.idle_for, 5 * SECOND);
    assert_near(p->probe.memory_limit_bytes, 1000, 0);
    sample(p, 0, 40, 2, "exited");
    assert_true(run_probe(p->run, &p->probe));
    assert_int_equal(probe_count(&p->probe, RANK_EXITED), p->probe.ranks.count);
    assert_true(probe_history_newest(p->run, &p->run->probes.items[1], true, &p->probe));
    assert_int_equal(probe_count(&p->probe, RANK_WORKING), 2);
}

static size_t bytes_kept(const struct run *run)
{
    const struct probe_history *history = run->probes.items;
    return history->samples.count * sizeof(struct probe_sample) + history->ranks.count * sizeof(struct rank_sample);
}

static void a_day_is_small_and_its_changes_can_be_travelled_to(void **state)
{
    enum { DAY = 28800, STOP = 20000 };
    struct probed *p = *state;
    for (int number = 1; number <= DAY; number++)
        sample(p, 0, number, 8, number == STOP ? "stopped" : "working");
    assert_in_range(bytes_kept(p->run), 1, 800000);
    for (int number = 1; number <= DAY; number++) {
        struct run *past = run_as_of(p->run, (moment)number);
        assert_true(run_probe(past, &p->probe));
        assert_in_range(number - (int)p->probe.memory_bytes, 0, number < 200 || number == DAY ? 0 : 3 * MINUTE / EVERY);
        assert_int_equal(probe_count(&p->probe, RANK_STOPPED), number == STOP ? 8 : 0);
        run_free(past);
    }
}

static void many_restless_ranks_take_no_more_room(void **state)
{
    enum { HOURLY = 1200 };
    struct probed *p = *state;
    size_t first_hour = 0;
    for (int number = 1; number <= 2 * HOURLY; number++) {
        sample(p, 0, number, 64, number % 2 ? "idle" : "working");
        first_hour = number == HOURLY ? bytes_kept(p->run) : first_hour;
    }
    assert_in_range(first_hour + 23 * (bytes_kept(p->run) - first_hour), 1, 800000);
}

#define WITH_PODS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PODS(pods_are_one_probe_until_one_is_no_longer_heard),
        WITH_PODS(a_day_is_small_and_its_changes_can_be_travelled_to),
        WITH_PODS(many_restless_ranks_take_no_more_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
