/* Layouts at every size, and every view under seeded sizes, keys and moments. */
#include "unit.h"

#include <unistd.h>

#include "analysis/sample.h"
#include "base/file.h"
#include "model/probe.h"
#include "source/demo/demo.h"
#include "support/view_rig.h"
#include "tui/views/layout.h"
#include "tui/views/registry.h"

/* Stacked plots share an edge, so they are checked without their last row. */
static void assert_tiled(struct rect area, const struct rect *parts, size_t count)
{
    for (const struct rect *a = parts; a < parts + count; a++) {
        assert_true(a->width >= 0 && a->height >= 0);
        if (rect_empty(*a))
            continue;
        assert_true(rect_holds(area, a->x, a->y) && rect_holds(area, a->x + a->width - 1, a->y + a->height - 1));
        for (const struct rect *b = parts; b < a; b++)
            assert_true(rect_empty(*b) || a->x >= b->x + b->width || b->x >= a->x + a->width ||
                        a->y >= b->y + b->height || b->y >= a->y + a->height);
    }
}
#define ASSERT_TILED(area, ...) \
    assert_tiled(area, (struct rect[]){__VA_ARGS__}, COUNT_OF(((struct rect[]){__VA_ARGS__})))

static void check_layouts(struct rect area, int count)
{
    struct live_layout live = layout_live(area, count * 9, count);
    ASSERT_TILED(area, live.phases, live.caption, live.chart, live.strip, live.side);
    assert_false(rect_empty(live.chart));
    for (int timed = 0; timed <= count; timed += MAX_OF(count, 1)) {
        struct ranks_layout ranks = layout_ranks(area, count, timed, count / 4);
        ASSERT_TILED(area, ranks.summary, ranks.strip, ranks.table, ranks.groups, ranks.heat, ranks.plot);
        assert_false(rect_empty(ranks.table));
    }
    struct metrics_layout metrics = layout_metrics(area, count, count % 5);
    ASSERT_TILED(area, metrics.summary, metrics.table, metrics.chart);
    for (int second = 0; second < 2; second++) {
        struct compare_layout compare = layout_compare(area, true, second);
        ASSERT_TILED(area, compare.figures, compare.table);
        assert_false(rect_empty(second ? compare.table : compare.figures));
        struct scope_layout trace = layout_trace(area, count, second);
        ASSERT_TILED(area, trace.scopes, trace.ops);
        assert_false(rect_empty(second ? trace.scopes : trace.ops));
    }
    struct rect plots[3];
    layout_stack(area, (int[]){4, 2, 5}, 3, plots);
    for (int i = 0; i < 3; i++)
        rect_take_bottom(&plots[i], 1);
    rect_take_bottom(&area, 1);
    assert_tiled(area, plots, 3);
}

TEST(no_layout_overlaps_or_leaves_its_area)
{
    static const int counts[] = {0, 1, 8, 16, 32, 64, 4096};
    for (int width = 1; width <= 320; width += width < 170 ? 1 : 7)
        for (int height = 1; height <= 90; height++)
            for (size_t i = 0; i < COUNT_OF(counts); i++)
                check_layouts((struct rect){3, 5, width, height}, counts[i]);
}

static struct script script_of_everything(int ranks, int printing)
{
    struct script script = script_open();
    script_say(&script, "│ branch : 枝-%0200d (requested: main)", 0);
    script_pass(&script, (struct script_pass){ranks, printing, 3, 2, 1});
    script_say(&script,
               "  block  7: DiT 99999999999999999999999999999999999999999999.9 ms  VAE 0.0 ms  0 frames  0.00 fps");
    script_say(&script, "[rank3]   block 60000: DiT 0.0 ms  VAE 0.0 ms  12 frames  99999999999.00 fps");
    for (int report = 0; report < 6; report++) {
        script_say(&script, "Metric: ExecuteTime");
        script_say(&script, "  TotalSamples: %d", report);
        script_say(&script, "  Accumulator: 0%ds000ms000.000us", report);
        script_say(&script, "  Percentiles: 1%%=001ms000.000us; 50%%=002ms000.000us");
        script_say(&script, "Counter: aten::op%d", report % 5);
        script_say(&script, "  Value: %d", 7 - report);
        script_say(&script, ":::MLLOG {\"time_ms\": 1, \"key\": \"eval_accuracy\", \"value\": %s}",
                   report % 3 ? "-1e300" : "NaN");
    }
    script_say(&script, "[rank2]: RuntimeError: 失敗 %0900d", 0);
    script_say(&script, "=== [3/3] PROFILED RUN ===");
    script_say(&script, "  block  1: DiT 1000.0 ms  VAE 300.0 ms  12 frames  9.23 fps");
    script_neffs(&script, ranks * 2);
    return script;
}

static void do_nothing(void *context)
{
    (void)context;
}

/* Lets a view that loads something get on with it. */
static void turn(struct loop *loop)
{
    struct timer now = {0};
    timer_start(&now, loop, 0, do_nothing, NULL);
    loop_turn(loop);
    timer_stop(&now);
}

/* With no `session`, only a view that says that it has something to show is tried. */
static void shake(const struct registered_view *entry, struct loop *loop, struct session *session,
                  const struct run *whole, const struct run *baseline, uint64_t *seed)
{
    const struct view *view = entry->view;
    static const char *const filters[] = {"", "1", "nothing", "(", "!e time>1"};
    struct probe probe = {.captures = 3};
    vec_push(&probe.ranks, (struct probe_rank){70, 1, RANK_IDLE, NAN, NAN});
    struct view_test test;
    struct run *earlier = NULL;
    view_test_open(&test, view, whole);
    test.host = (struct view_host){loop, &test.settings, do_nothing};
    test.settings.kubeconfig = "/dev/null";
    test.data.session = session;
    test.data.baseline = baseline;
    if (view->enter)
        view->enter(test.state, entry->example);
    int rounds = session || (view->available && view->available(&test.data)) ? 600 : 0;
    for (int round = 0; round < rounds; round++) {
        turn(loop);
        if (!sample_draw(seed, 12)) {
            if (earlier)
                run_free(earlier);
            earlier = sample_draw(seed, 2) ? run_as_of(whole, (moment)sample_draw(seed, whole->now)) : NULL;
            test.data.run = earlier ? earlier : whole;
            test.data.baseline = sample_draw(seed, 4) ? baseline : NULL;
            test.data.probe = sample_draw(seed, 4) ? NULL : &probe;
            test.data.revision++;
            if (view->typed)
                view_test_filter(&test, filters[sample_draw(seed, 3) ? 0 : sample_draw(seed, COUNT_OF(filters))]);
        }
        for (size_t keys = sample_draw(seed, 4); keys--;)
            view_test_act(&test, (enum action)sample_draw(seed, ACTION_FIRST_OF_TIME));
        if (view->click)
            view->click(test.state, &test.data, (int)sample_draw(seed, 100), (int)sample_draw(seed, 30));
        test.glyphs = (enum glyphs)sample_draw(seed, 3);
        const char *text = view_test_draw(&test, 1 + (int)sample_draw(seed, round % 3 ? 200 : 24),
                                          1 + (int)sample_draw(seed, round % 2 ? 50 : 12));
        for (const char *at = text; test.glyphs == GLYPHS_ASCII && *at; at++)
            assert_in_range((unsigned char)*at, '\n', '~');
        if (strstr(text, " nan") || strstr(text, "-nan") || strstr(text, "(null)"))
            fail_msg("an unknown is not a dash in:\n%s", text);
    }
    view_test_close(&test);
    if (earlier)
        run_free(earlier);
    vec_free(&probe.ranks);
}

TEST(every_view_stays_in_its_area_whatever_the_size_keys_and_moment)
{
    static const char trace[] =
        "[{\"ph\": \"X\", \"name\": \"matmul\", \"pid\": 1, \"tid\": 1, \"ts\": 1, \"dur\": 5}]";
    struct script scripts[] = {script_of_everything(8, 1), script_of_everything(64, 64)};
    struct settings settings = {.peak_tflops = NAN};
    struct loop *loop = loop_new();
    struct session *demo = session_open_demo(loop, &settings, SESSION_KEEP_LINES, &(struct error){0});
    char directory[] = "/tmp/rftop-sweep-XXXXXX";
    char *path = mem_printf("%s/trace.json", mkdtemp(directory));
    uint64_t seed = 1;
    assert_true(file_write(path, trace, strlen(trace), 0600, &(struct error){0}));
    mem_replace(&demo->identity.directory, directory);
    setenv("XDG_STATE_HOME", directory, 1);
    struct session *training =
        session_open_demo_training(loop, &settings, "training", SESSION_KEEP_LINES, &(struct error){0});
    while (!demo->finished || !training->finished)
        loop_turn(loop);
    for (const struct registered_view *entry = view_registry; entry->view; entry++) {
        shake(entry, loop, demo, demo->run, scripts[0].run, &seed);
        if (entry->key == '1')
            shake(entry, loop, training, training->run, training->run, &seed);
        for (size_t i = 0; i < COUNT_OF(scripts); i++)
            shake(entry, loop, NULL, scripts[i].run, scripts[1 - i].run, &seed);
    }
    session_close(demo);
    session_close(training);
    loop_free(loop);
    unlink(path);
    rmdir(directory);
    free(path);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        script_close(&scripts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_layout_overlaps_or_leaves_its_area),
        cmocka_unit_test(every_view_stays_in_its_area_whatever_the_size_keys_and_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
