/* The whole monitor on a canvas with no terminal, over a session that the test feeds. */
#include "tui/app/app_state.h"
#include "unit.h"

#include <locale.h>

#include "base/file.h"
#include "model/probe.h"
#include "tui/app/tab_bar.h"

#define FLAGS (SESSION_FOLLOW | SESSION_KEEP_LINES)

struct bench {
    struct loop *loop;
    struct settings settings;
    struct app *app;
    struct session *session;
    struct stream *log;
    struct buf text;
};

static void no_source(void *source)
{
    (void)source;
}

static struct session *open_fed(struct loop *loop, const struct settings *settings, const char *source, unsigned flags,
                                struct error *error)
{
    struct session *session = session_new(loop, settings, flags, error);
    session_set_source(session, SOURCE_POD, source, no_source, NULL);
    return session;
}

static void settle(struct bench *bench)
{
    session_wake(bench->session);
    while (timer_waiting(&bench->session->pump))
        loop_turn(bench->loop);
    bench->app->revision++;
}

static void say(struct bench *bench, const char *format, ...) PRINTF_LIKE(2, 3);
static void say(struct bench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    stream_append(bench->log, text, strlen(text));
    free(text);
}

static void bench_open(struct bench *bench, int ranks, int prompts)
{
    struct error error = {0};
    *bench = (struct bench){loop_new(), {.peak_tflops = NAN, .target_fps = 16, .config = cJSON_CreateObject()}};
    bench->app = app_new(bench->loop, &bench->settings);
    assert_true(
        app_show(bench->app, &(struct session_request){"job/rolling-forcing", .flags = FLAGS, open_fed}, &error));
    struct session *session = bench->session = bench->app->current->session;
    mem_replace(&session->identity.pod, "rolling-forcing-7rmn6");
    session_set_spec_ranks(session, ranks);
    session->status.state = LINK_LIVE;
    bench->log = session_add_stream(session, NULL, session_spool(session));
    if (ranks)
        say(bench, "│ branch : main (requested: main)\n│ commit : 5eed00c0ffee\n=== [2/3] CLEAN RUN ===\n");
    for (int block = 0; block < 7 * prompts; block++)
        for (int rank = 0; rank < ranks; rank++)
            say(bench, "[rank%d]   block %2d: DiT  1160.0 ms  VAE  340.0 ms  12 frames   8.00 fps\n", rank, block % 7);
    settle(bench);
}

static void bench_close(struct bench *bench)
{
    app_free(bench->app);
    loop_free(bench->loop);
    cJSON_Delete(bench->settings.config);
    buf_free(&bench->text);
}

static const char *draw(struct bench *bench, int width, int height)
{
    struct screen_state screen = app_screen_state(bench->app);
    app_tell_news(bench->app, &screen);
    canvas_reset(&bench->app->canvas, width, height, GLYPHS_BRAILLE);
    app_compose(bench->app, &screen);
    screen_state_close(&screen);
    buf_truncate(&bench->text, 0);
    canvas_dump(&bench->app->canvas, &bench->text);
    return buf_text(&bench->text);
}

static void press(struct bench *bench, const char *keys)
{
    for (; *keys; keys++)
        app_input(bench->app, &(struct input){*keys});
}

static void sweep(struct bench *bench, bool has_median)
{
    static const int widths[] = {1, 2, 3, 5, 10, 21, 38, 40, 79, 80, 111, 400},
                     heights[] = {1, 2, 3, 5, 8, 24, 30, 120};
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        for (size_t h = 0; h < COUNT_OF(heights); h++) {
            const char *text = draw(bench, widths[w], heights[h]);
            if (widths[w] < 80 || heights[h] < 24)
                continue;
            assert_contains(text, "job/rolling-forcing 7rmn6");
            assert_contains(text, "live");
            assert_contains(text, bench->app->host.dialog ? "Esc" : "q quit");
            if (has_median && !bench->app->host.dialog)
                assert_contains(text, "8.00 fps median of");
        }
}

TEST(every_size_is_drawn_with_0_1_and_8_ranks)
{
    static const int ranks[] = {0, 1, 8};
    static const char *const steps[] = {"1", "2", "3", "1,", "?", "\033w"};
    for (size_t r = 0; r < COUNT_OF(ranks); r++) {
        struct bench bench;
        bench_open(&bench, ranks[r], 3);
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            press(&bench, steps[i]);
            /* The Runs view would read the user's own recordings and cluster. */
            if (!text_equal(view_set_page(app_views(bench.app), 0).view->name, "Runs"))
                sweep(&bench, ranks[r] > 0);
        }
        bench_close(&bench);
    }
}

TEST(the_header_says_how_the_link_is_doing)
{
    struct bench bench;
    bench_open(&bench, 8, 1);
    struct session_status *status = &bench.session->status;
    status->tap_on = true;
    status->last_line_at = clock_steady() - 2 * HOUR;
    assert_contains(draw(&bench, 80, 24), "job/rolling-forcing 7rmn6   main@5eed00c   8 ranks");
    assert_contains(buf_text(&bench.text), "tap on   ! hung? 2h00m ago");
    assert_contains(buf_text(&bench.text), "\n! likely hung: no output for 2h00m");
    status->last_line_at = clock_steady() - 10 * MINUTE;
    assert_contains(draw(&bench, 80, 24), "tap on   ● live 10m");
    status->last_line_at = clock_steady() - 2 * HOUR;

    status->state = LINK_RECONNECTING;
    status->retry_at = clock_steady() + HOUR + 30 * SECOND;
    mem_replace(&status->detail, "refused \033[2Jby https://user:hunter2hunter2@example.com");
    mem_replace(&status->warning, "the disk is full");
    assert_contains(draw(&bench, 100, 24), "○ reconnecting");
    assert_contains(buf_text(&bench.text), "next try in 1h00m, last line 2h00m ago: refused by https://");
    assert_contains(buf_text(&bench.text), "! the disk is full");
    assert_null(strstr(buf_text(&bench.text), "hunter2"));

    status->state = LINK_LIVE;
    status->tap_on = false;
    status->last_line_at = 0;
    mem_replace(&status->warning, NULL);
    mem_replace(&status->tap_note, "no tap, so updates come in bursts");
    assert_contains(draw(&bench, 80, 24), "updates come in bursts");
    bench_close(&bench);
}

TEST(a_hang_rings_once_until_output_comes_again)
{
    struct bench bench;
    struct probe_rank rank = {0, 1, RANK_IDLE, 0, 0, HOUR};
    struct probe probe = {clock_steady(), {&rank, 1}, .idle_for = HOUR, .captures = -1};
    bench_open(&bench, 1, 3);
    bench.session->probe = &probe;
    for (int hang = 0; hang < 2; hang++) {
        bench.session->status.last_line_at = clock_steady() + HOUR;
        draw(&bench, 80, 24);
        assert_false(bench.app->bell);
        bench.session->status.last_line_at = clock_steady() - HOUR;
        assert_contains(draw(&bench, 80, 24), "likely hung");
        assert_true(bench.app->bell);
        bench.app->bell = false;
        bench.session->status.state = LINK_RECONNECTING;
        draw(&bench, 80, 24);
        bench.session->status.state = LINK_LIVE;
        draw(&bench, 80, 24);
        assert_false(bench.app->bell);
    }
    bench_close(&bench);
}

TEST(a_very_long_pass_is_counted_the_same_after_any_seek)
{
    static const int prompts[] = {9000, 7500, 8999, 3, 8000, 7200, 9000};
    struct bench bench;
    bench_open(&bench, 1, 9000);
    for (size_t i = 0; i < COUNT_OF(prompts); i++) {
        char expected[64];
        snprintf(expected, sizeof expected, "8.00 fps median of %d blocks", 6 * prompts[i]);
        open_run_seek(bench.app->current, (moment)(3 + 7 * prompts[i]));
        assert_contains(draw(&bench, 80, 24), expected);
    }
    bench_close(&bench);
}

TEST(a_view_keeps_its_digit_whatever_the_run_holds)
{
    struct bench bench;
    bench_open(&bench, 1, 1);
    say(&bench, ":::MLLOG {\"time_ms\": 1, \"key\": \"eval_accuracy\", \"value\": 0.5}\n");
    settle(&bench);
    assert_contains(draw(&bench, 100, 24), "4 Log  5 Runs  8 Metrics");
    press(&bench, "7");
    assert_contains(draw(&bench, 100, 24), "Compare needs a baseline");
    say(&bench, "[rank0]: RuntimeError: broken\n");
    settle(&bench);
    assert_contains(draw(&bench, 100, 24), "5 Runs  6 Errors  8 Metrics");
    bench_close(&bench);
}

TEST(every_tab_is_named_at_80_columns)
{
    struct view_set all = {0}, of_app = {0};
    struct canvas canvas = {0};
    struct buf text = {0};
    for (const struct registered_view *entry = view_registry; entry->view; entry++)
        if (entry->scope != VIEW_PUSHED && (entry == view_registry || entry->key != entry[-1].key))
            vec_push(entry->scope == VIEW_OF_APP ? &of_app.tabs : &all.tabs, (struct tab){entry, .available = true});
    vec_each (open, &all.tabs) {
        canvas_reset(&canvas, 80, 1, GLYPHS_BRAILLE);
        tab_bar_draw(&of_app, &all, (struct page){open}, &canvas, canvas_area(&canvas));
        buf_truncate(&text, 0);
        canvas_dump(&canvas, &text);
        assert_contains(buf_text(&text), open->entry->view->name);
        vec_each (tab, &all.tabs) {
            char start[8];
            snprintf(start, sizeof start, "%c %.3s", tab->entry->key, tab->entry->view->name);
            assert_contains(buf_text(&text), start);
        }
    }
    vec_free(&all.tabs);
    vec_free(&of_app.tabs);
    canvas_free(&canvas);
    buf_free(&text);
}

TEST(the_footer_and_the_help_are_short_and_a_search_finds_the_rest)
{
    struct bench bench;
    bench_open(&bench, 1, 1);
    const char *footer = strstr(draw(&bench, 400, 24), "? help");
    int gaps = 0;
    while ((footer = strstr(footer + 1, "   ")))
        gaps++;
    assert_in_range(gaps, 5, 8);
    press(&bench, "?");
    assert_contains(draw(&bench, 80, 24), "In a view: Live");
    assert_null(strstr(buf_text(&bench.text), "a phase back"));
    press(&bench, "/PHASE");
    assert_contains(draw(&bench, 80, 24), "a phase back");
    assert_null(strstr(buf_text(&bench.text), "the Job goes on"));
    press(&bench, "q");
    assert_contains(draw(&bench, 80, 24), "No key is described so");
    bench_close(&bench);
}

static const char *showing(struct bench *bench)
{
    draw(bench, 80, 24);
    return view_set_page(app_views(bench->app), 0).view->name;
}

static void *create_child(const struct view_host *host)
{
    (void)host;
    return mem_alloc(16);
}

static void enter_child(void *state, const char *argument)
{
    snprintf(state, 16, "%s", argument);
}

static void draw_child(void *state, const struct view_data *data, struct canvas *canvas, struct rect area)
{
    (void)data;
    canvas_printf(canvas, area, ALIGN_LEFT, ROLE_TEXT, "inside %s", (char *)state);
}

static bool act_in_child(void *state, const struct view_data *data, enum action action, struct request *request);
static const struct view child_view = {"Child", NULL,       create_child, free,
                                       NULL,    draw_child, act_in_child, .enter = enter_child};

static bool act_in_child(void *state, const struct view_data *data, enum action action, struct request *request)
{
    (void)state;
    if (action == ACTION_SELECT)
        *request = (struct request){.push = &child_view, .argument = "deeper", .title = "row\033[2J"};
    else if (action == ACTION_FOLLOW)
        request->show_line = data->run->now;
    return action != ACTION_BACK;
}

TEST(esc_retraces_each_enter_and_a_digit_starts_afresh)
{
    struct bench bench;
    bench_open(&bench, 8, 2);
    press(&bench, "2\r");
    assert_contains(draw(&bench, 80, 24), "Esc Ranks");
    press(&bench, "\r");
    assert_string_equal(showing(&bench), "Live");
    press(&bench, "\033\033");
    assert_string_equal(showing(&bench), "Ranks");

    view_set_push(app_views(bench.app), &child_view, "first", NULL);
    press(&bench, "\r");
    assert_contains(draw(&bench, 80, 24), "inside deeper");
    assert_contains(buf_text(&bench.text), "2 Ranks » row ");
    press(&bench, "f");
    assert_string_equal(showing(&bench), "Log");
    press(&bench, "\033\033");
    assert_contains(draw(&bench, 80, 24), "inside first");
    press(&bench, "\r3\033");
    assert_string_equal(showing(&bench), "NEFFs");
    bench_close(&bench);
}

static void show(struct bench *bench, const char *source)
{
    assert_true(app_show(bench->app, &(struct session_request){source, .flags = FLAGS, open_fed}, &(struct error){0}));
}

TEST(a_live_run_goes_on_off_screen_and_comes_back_as_it_was_left)
{
    struct bench bench;
    bench_open(&bench, 8, 1);
    press(&bench, "2");
    for (int other = 0; other < 10; other++) {
        char name[16];
        snprintf(name, sizeof name, "job/other-%d", other);
        show(&bench, name);
        assert_string_equal(showing(&bench), "Live");
        struct session *session = bench.app->current->session;
        session_end(session, NULL, NULL);
        while (!session->finished)
            loop_turn(bench.loop);
    }
    assert_int_equal(sessions_count(bench.app->sessions), 6); /* the live one, the one shown and four finished */
    say(&bench, "[rank0]   block  1: DiT  1160.0 ms  VAE  340.0 ms  12 frames   8.00 fps\n[rank0]: RuntimeError: no\n");
    session_end(bench.session, &(struct ending){.known = true, .exit_code = 1}, NULL);
    settle(&bench);
    assert_contains(draw(&bench, 80, 24), "job/rolling-forcing has ended: failed");
    assert_true(bench.app->bell);
    show(&bench, "job/rolling-forcing");
    assert_ptr_equal(bench.app->current->session, bench.session);
    assert_string_equal(showing(&bench), "Ranks");
    assert_contains(draw(&bench, 80, 24), "median of 7 blocks");
    bench_close(&bench);
}

static int cancels;

static double describe_task(struct task *task, struct buf *text)
{
    buf_printf(text, "half of the %s", task->name);
    return 0.5;
}

static void cancel_task(struct task *task)
{
    (void)task;
    cancels++;
}

TEST(quitting_asks_first_while_a_task_runs)
{
    struct bench bench;
    struct task task = {"pull", describe_task, cancel_task};
    bench_open(&bench, 1, 1);
    host_add_task(&bench.app->host, &task);
    press(&bench, "q");
    assert_contains(draw(&bench, 80, 24), "The pull is not finished");
    assert_contains(buf_text(&bench.text), "half of the pull");
    press(&bench, "\r");
    assert_false(bench.app->host.quitting);
    press(&bench, "q\t\r");
    assert_true(bench.app->host.quitting);
    assert_int_equal(cancels, 1);
    bench_close(&bench);
}

TEST(each_key_has_one_action_and_is_in_the_manual)
{
    struct buf manual = {0}, items = {0};
    struct error error;
    assert_true(file_read("man/rftop-keys.7", 1 << 20, &manual, &error));
    for (const char *at = manual.data; (at = strstr(at, "\n.It Cm"));) {
        for (at += strlen("\n.It Cm"); *at != '\n'; at++)
            if (!strchr("\\&", *at))
                buf_add_char(&items, *at);
        buf_add_char(&items, ' ');
    }
    for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        for (size_t nth = 0; nth < COUNT_OF(bindings[action].keys) && bindings[action].keys[nth]; nth++) {
            char word[40];
            snprintf(word, sizeof word, " %s ", keys_nth_name(action, nth, true).text);
            assert_int_equal(keys_action(bindings[action].keys[nth]), action);
            assert_contains(buf_text(&items), word);
        }
    buf_free(&manual);
    buf_free(&items);
}

TEST(keys_are_decoded_in_either_cursor_mode_and_in_pieces)
{
    static const struct {
        const char *bytes;
        int key;
    } cases[] = {{"\033[A", PRESS_UP},
                 {"\033OA", PRESS_UP},
                 {"\033[1;5C", PRESS_RIGHT},
                 {"\033[6~", PRESS_PAGE_DOWN},
                 {"\033[Z", PRESS_BACK_TAB},
                 {"\033[<65;3;4M", PRESS_DOWN},
                 {"é", 0xe9},
                 {"\n", PRESS_ENTER},
                 {"\033[200~", 0}};
    struct input input;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct slice bytes = slice_of(cases[i].bytes);
        for (size_t length = 0; length < bytes.length; length++)
            assert_int_equal(input_decode((struct slice){bytes.data, length}, false, &input), 0);
        assert_int_equal(input_decode(bytes, false, &input), bytes.length);
        assert_int_equal(input.key, cases[i].key);
    }
    assert_int_equal(input_decode(slice_of("\033"), true, &input), 1);
    assert_int_equal(input.key, PRESS_ESCAPE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_is_drawn_with_0_1_and_8_ranks),
        cmocka_unit_test(the_header_says_how_the_link_is_doing),
        cmocka_unit_test(a_hang_rings_once_until_output_comes_again),
        cmocka_unit_test(a_very_long_pass_is_counted_the_same_after_any_seek),
        cmocka_unit_test(every_tab_is_named_at_80_columns),
        cmocka_unit_test(the_footer_and_the_help_are_short_and_a_search_finds_the_rest),
        cmocka_unit_test(a_view_keeps_its_digit_whatever_the_run_holds),
        cmocka_unit_test(esc_retraces_each_enter_and_a_digit_starts_afresh),
        cmocka_unit_test(a_live_run_goes_on_off_screen_and_comes_back_as_it_was_left),
        cmocka_unit_test(quitting_asks_first_while_a_task_runs),
        cmocka_unit_test(each_key_has_one_action_and_is_in_the_manual),
        cmocka_unit_test(keys_are_decoded_in_either_cursor_mode_and_in_pieces),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
