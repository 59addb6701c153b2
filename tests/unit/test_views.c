#include "unit.h"

#include <unistd.h>

#include "model/probe.h"
#include "support/view_rig.h"
#include "tui/views/views.h"

static struct script eight_ranks(int printing, int slow_rank, double slower)
{
    struct script script = script_open();
    script_pass(&script, (struct script_pass){8, printing, 4, slow_rank, slower});
    return script;
}

static void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("\"%s\" should not be in: %s", part, text);
}

TEST(the_cursor_reads_one_block_on_all_three_plots_and_opens_its_line)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    struct view_test test;
    view_test_open(&test, &live_view, script.run);
    view_test_act(&test, ACTION_FIRST);
    for (int i = 0; i < 9; i++)
        view_test_act(&test, ACTION_RIGHT);
    const char *text = view_test_draw(&test, 80, 18);
    assert_contains(text, "prompt 1 block 2");
    assert_contains(text, "DiT ms  ● 1040.0");
    assert_contains(text, "VAE ms  ● 300.0");
    assert_contains(text, "fps  ● 8.96");
    view_test_act(&test, ACTION_SELECT);
    assert_int_equal(test.request.show_line, 15);
    view_test_close(&test);
    script_close(&script);
}

TEST(the_axes_fit_the_steady_blocks_until_the_log_scale_shows_all)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    struct view_test test;
    view_test_open(&test, &live_view, script.run);
    assert_lacks(view_test_draw(&test, 80, 18), "▲"); /* block 0 of each prompt is left out */
    view_test_act(&test, ACTION_FIRST);
    assert_contains(view_test_draw(&test, 80, 18), "▲ 1 off scale");
    view_test_act(&test, ACTION_LOG_SCALE);
    assert_contains(view_test_draw(&test, 80, 18), "log scale");
    assert_lacks(test.text.data, "▲");
    view_test_close(&test);
    script_close(&script);
}

TEST(a_baseline_gives_a_delta_from_the_first_prompt_on)
{
    struct script base = eight_ranks(1, NO_RANK, 1), script = eight_ranks(1, NO_RANK, 1.1);
    struct run *early = run_as_of(script.run, 7); /* blocks 0 to 2 */
    struct view_test test;
    view_test_open(&test, &live_view, early);
    test.data.baseline = base.run;
    assert_contains(view_test_draw(&test, 80, 18), "median 1133.0  ╌ baseline 1030.0 +10.0%");
    view_test_close(&test);
    run_free(early);
    script_close(&script);
    script_close(&base);
}

TEST(ranks_that_print_nothing_are_inferred_and_have_no_timings)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    struct view_test test;
    view_test_open(&test, &ranks_view, script.run);
    const char *text = view_test_draw(&test, 80, 18);
    assert_contains(text, "r0      0   0 ● printing  clean        3      6   1070.0   300.0  8.7");
    assert_contains(text, "r7      3   1 ○ inferred  clean       ~3     ~6        -       -     -");
    view_test_close(&test);
    script_close(&script);
}

TEST(the_straggler_is_in_sight_on_every_page_at_8_to_64_ranks)
{
    for (int ranks = 8; ranks <= 64; ranks *= 2) {
        struct script script = script_open();
        struct view_test test;
        char row[32], heat[32], cell[32], legend[32];
        script_pass(&script, (struct script_pass){ranks, ranks, 4, ranks - 2, 1});
        snprintf(row, sizeof row, "2  %2d ▲ straggler", ranks / 4 - 1);
        snprintf(heat, sizeof heat, "r%d▲ ", ranks - 2);
        snprintf(cell, sizeof cell, "r%d ▲ 1284 +20%%", ranks - 2);
        snprintf(legend, sizeof legend, "▲ straggler: rank %d ", ranks - 2);
        for (int scale = 1; scale <= 2; scale++) {
            view_test_open(&test, &ranks_view, script.run);
            assert_contains(view_test_draw(&test, 80 * scale, 18 * scale), row);
            view_test_act(&test, ACTION_VARIANT);
            assert_contains(view_test_draw(&test, 80 * scale, 18 * scale), heat);
            assert_contains(test.text.data, "│r0 ");
            view_test_act(&test, ACTION_VARIANT);
            assert_contains(view_test_draw(&test, 80 * scale, 18 * scale), cell);
            view_test_close(&test);
            view_test_open(&test, &live_view, script.run);
            assert_contains(view_test_draw(&test, 80 * scale, 18 * scale), legend);
            view_test_close(&test);
        }
        script_close(&script);
    }
}

TEST(a_straggler_stays_in_sight_while_the_next_pass_is_young)
{
    struct script script = eight_ranks(8, 6, 1);
    struct view_test test;
    script_pass(&script, (struct script_pass){8, 8, 1, NO_RANK, 1});
    view_test_open(&test, &live_view, script.run);
    assert_contains(view_test_draw(&test, 80, 18), "▲ straggler: rank 6 ");
    view_test_close(&test);
    view_test_open(&test, &ranks_view, script.run);
    assert_contains(view_test_draw(&test, 80, 18), "▲ rank 6 was a straggler in clean");
    view_test_close(&test);
    script_close(&script);
}

TEST(one_rank_is_plotted_alone_and_all_with_a_band)
{
    struct script script = eight_ranks(8, 1, 1);
    struct view_test test;
    view_test_open(&test, &live_view, script.run);
    assert_contains(view_test_draw(&test, 80, 40), "· · · ·");
    assert_contains(test.text.data, "slower ranks");
    view_test_act(&test, ACTION_NEXT_RANK);
    view_test_act(&test, ACTION_NEXT_RANK);
    assert_contains(view_test_draw(&test, 80, 40), "median 1284.0");
    assert_lacks(test.text.data, "· · · ·");
    assert_lacks(test.text.data, "slower ranks");
    view_test_close(&test);
    script_close(&script);
}

TEST(the_probe_makes_every_rank_measured)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    struct probe probe = {.memory_bytes = 3 << 20, .memory_limit_bytes = 4 << 20, .captures = -1};
    for (int rank = 0; rank < 8; rank++)
        vec_push(&probe.ranks, (struct probe_rank){rank, 100 + rank,
                                                   rank == 5   ? RANK_EXITED
                                                   : rank == 6 ? RANK_IDLE
                                                               : RANK_WORKING,
                                                   97, 1 << 30});
    struct view_test test;
    view_test_open(&test, &ranks_view, script.run);
    test.data.probe = &probe;
    const char *text = view_test_draw(&test, 80, 18);
    assert_contains(text, "memory 3.0 MiB of 4.0 MiB");
    assert_contains(text, "× exited");
    assert_contains(text, "= idle");
    assert_contains(text, " 97");
    view_test_close(&test);
    view_test_open(&test, &live_view, script.run);
    test.data.probe = &probe;
    assert_contains(view_test_draw(&test, 80, 18), "× exited: rank 5   = rank 6 idle   ● ranks 0-4, 7 working");
    view_test_close(&test);
    vec_free(&probe.ranks);
    script_close(&script);
}

TEST(the_silent_per_neff_step_shows_the_captures_that_the_tap_counts)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    script_say(&script, "=== [5] per-NEFF engine utilization + MFU + optimization priority ===");
    script_say(&script, "unique executed NEFFs: 760");
    const struct view *const views[] = {&live_view, &neffs_view};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct view_test test;
        view_test_open(&test, views[i], script.run);
        test.data.probe = &(struct probe){.captures = 190};
        test.data.live = true;
        test.data.time = script.run->phases.items[script.run->phases.count - 1].time + 10 * MINUTE;
        assert_contains(view_test_draw(&test, 80, 18), "190/760 NEFFs, ~30m00s left");
        view_test_close(&test);
    }
    script_close(&script);
}

TEST(an_estimate_goes_once_the_silence_has_outlasted_it)
{
    struct script script = script_open();
    script_pass(&script, (struct script_pass){8, 1, 100, NO_RANK, 1});
    struct run *early = run_as_of(script.run, 40);
    struct session session = {.status.last_line_at = clock_steady()};
    struct view_test test;
    view_test_open(&test, &live_view, early);
    test.data.session = &session;
    test.data.live = true;
    assert_contains(view_test_draw(&test, 120, 18), "4/100 prompts, ~");
    session.status.last_line_at -= HOUR;
    assert_contains(view_test_draw(&test, 120, 18), "4/100 prompts\n");
    view_test_close(&test);
    run_free(early);
    script_close(&script);
}

TEST(the_neff_table_sets_safe_targets_apart_and_filters_760_rows)
{
    struct script script = script_open();
    struct view_test test;
    script_neffs(&script, 760);
    view_test_open(&test, &neffs_view, script.run);
    const char *text = view_test_draw(&test, 80, 18);
    assert_contains(text, "Safe targets: 1, with 254 NEFFs and 33.4% of the time");
    view_test_act(&test, ACTION_LEFT);
    text = view_test_draw(&test, 80, 18);
    assert_contains(text, "P4  00000000000003   0.2%  gpsimd  89%");
    assert_contains(text, "P3  00000000000002   0.2%  tensor  70%");
    view_test_act(&test, ACTION_LEFT);
    assert_contains(view_test_draw(&test, 80, 18), "overhead 33.4% (254)");
    view_test_act(&test, ACTION_LAST);
    assert_contains(view_test_draw(&test, 80, 18), "760 000000000002f7    241.0");
    view_test_filter(&test, "gpsimd>50 wall<300");
    assert_contains(view_test_draw(&test, 80, 18), "20 of 760 NEFFs match");
    view_test_close(&test);
    script_close(&script);
}

TEST(compare_gives_a_verdict_the_figures_and_the_neffs_that_changed)
{
    struct script base = eight_ranks(1, NO_RANK, 1), script = eight_ranks(1, NO_RANK, 1.1);
    struct view_test test;
    script_neffs(&base, 5);
    script_neffs(&script, 6);
    view_test_open(&test, &compare_view, script.run);
    test.data.baseline = base.run;
    assert_contains(view_test_draw(&test, 80, 18), "▼ slower  -7.");
    assert_contains(test.text.data, "1070.0    1177.0  +10.0%");
    view_test_act(&test, ACTION_VARIANT);
    assert_contains(view_test_draw(&test, 80, 18), "00000000000005  added");
    view_test_close(&test);
    script_close(&script);
    script_close(&base);
}

TEST(errors_folds_the_ranks_that_say_the_same_and_opens_the_line)
{
    struct script script = eight_ranks(1, NO_RANK, 1);
    struct view_test test;
    view_test_open(&test, &errors_view, script.run);
    assert_false(errors_view.available(&test.data));
    moment first = script.run->now + 1;
    for (int rank = 0; rank < 8; rank++)
        script_say(&script, "[rank%d]: RuntimeError: Failed to allocate tensor on device, status=4 (NRT_RESOURCE)",
                   rank);
    script_say(&script, "e2e_pipeline.py FAILED");
    test.data.revision++;
    assert_true(errors_view.available(&test.data));
    assert_contains(view_test_draw(&test, 80, 16), "device-oom (×8, ranks 0-7), in clean");
    assert_contains(test.text.data, "to try");
    view_test_act(&test, ACTION_SELECT);
    assert_int_equal(test.request.show_line, first);
    view_test_close(&test);
    script_close(&script);
}

TEST(metrics_shows_a_counter_per_report_or_as_its_total)
{
    struct script script = script_open();
    struct view_test test;
    for (int report = 1; report <= 5; report++) {
        script_say(&script, "Counter: CreateXlaTensor");
        script_say(&script, "  Value: %d", report * report * 10);
        script_say(&script, "Counter: CachedCompile");
        script_say(&script, "  Value: %d", report);
    }
    view_test_open(&test, &metrics_first_view, script.run);
    assert_true(metrics_first_view.available(&test.data));
    assert_false(live_view.available(&test.data));
    assert_contains(view_test_draw(&test, 80, 18), "CreateXlaTensor  per report  last 90");
    view_test_act(&test, ACTION_PICK);
    view_test_act(&test, ACTION_DOWN);
    view_test_act(&test, ACTION_VARIANT);
    view_test_act(&test, ACTION_LEFT);
    view_test_act(&test, ACTION_LEFT);
    assert_contains(view_test_draw(&test, 80, 18), "CreateXlaTensor  in all  ● 160  point 4");
    assert_contains(test.text.data, "CachedCompile  in all  ● 4");
    view_test_close(&test);
    script_close(&script);
}

static void count_redraw(void *context)
{
    ++*(int *)context;
}

TEST(a_trace_loads_from_the_loop_with_progress_and_then_fits_any_size)
{
    char *directory = mem_printf("%s/rftop-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(directory));
    char *path = mem_printf("%s/trace.json", directory);
    FILE *out = fopen(path, "w");
    assert_non_null(out);
    for (int i = 0; i < 1000; i++)
        fprintf(out, "%c{\"ph\":\"X\",\"name\":\"op%d\",\"pid\":1,\"tid\":%d,\"ts\":%d,\"dur\":5}", i ? ',' : '[',
                i % 2, i % 4, i * 10);
    fputc(']', out);
    fclose(out);

    struct run *run = run_new();
    struct view_test test;
    int redraws = 0;
    view_test_open(&test, &trace_view, run);
    assert_false(trace_view.available(&test.data));
    test.host = (struct view_host){loop_new(), &test.settings, count_redraw, &redraws};
    test.data.session = &(struct session){.identity.directory = directory};
    assert_true(trace_view.available(&test.data));
    assert_contains(view_test_draw(&test, 80, 18), "Loading trace.json");
    assert_contains(test.text.data, "reading: 0%");
    while (strstr(view_test_draw(&test, 80, 18), "Loading"))
        loop_turn(test.host.loop);
    assert_true(redraws > 0);
    assert_contains(test.text.data, "1000 spans on 4 threads");
    assert_contains(test.text.data, "2.50 ms    2.50 ms   50.0");
    for (int size = 0; size < 1000; size++) {
        view_test_act(&test, (enum action)(size * 7 % ACTION_FIRST_OF_TIME));
        view_test_draw(&test, 1 + size % 131, 1 + size % 37);
    }
    view_test_close(&test);
    loop_free(test.host.loop);
    run_free(run);
    unlink(path);
    rmdir(directory);
    free(path);
    free(directory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cursor_reads_one_block_on_all_three_plots_and_opens_its_line),
        cmocka_unit_test(the_axes_fit_the_steady_blocks_until_the_log_scale_shows_all),
        cmocka_unit_test(a_baseline_gives_a_delta_from_the_first_prompt_on),
        cmocka_unit_test(ranks_that_print_nothing_are_inferred_and_have_no_timings),
        cmocka_unit_test(the_straggler_is_in_sight_on_every_page_at_8_to_64_ranks),
        cmocka_unit_test(a_straggler_stays_in_sight_while_the_next_pass_is_young),
        cmocka_unit_test(one_rank_is_plotted_alone_and_all_with_a_band),
        cmocka_unit_test(the_probe_makes_every_rank_measured),
        cmocka_unit_test(the_silent_per_neff_step_shows_the_captures_that_the_tap_counts),
        cmocka_unit_test(an_estimate_goes_once_the_silence_has_outlasted_it),
        cmocka_unit_test(the_neff_table_sets_safe_targets_apart_and_filters_760_rows),
        cmocka_unit_test(compare_gives_a_verdict_the_figures_and_the_neffs_that_changed),
        cmocka_unit_test(errors_folds_the_ranks_that_say_the_same_and_opens_the_line),
        cmocka_unit_test(metrics_shows_a_counter_per_report_or_as_its_total),
        cmocka_unit_test(a_trace_loads_from_the_loop_with_progress_and_then_fits_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
