#include "view_rig.h"

#include "../unit.h"

#define MARGIN 2

struct script script_open(void)
{
    struct error error = {0};
    struct script script = {run_new(), rules_load(NULL, &error)};
    assert_string_equal(error.message, "");
    script.fold = fold_new(script.run, script.rules);
    fold_expect_log(script.fold, NULL);
    return script;
}

void script_say(struct script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    char *line = mem_printf("%s %s", timestamp_format((1772600400 + script->seconds++) * SECOND).text, text);
    fold_line(script->fold, 0, slice_of(line), false);
    free(line);
    free(text);
}

void script_pass(struct script *script, struct script_pass pass)
{
    script_say(script, "════════════ NEURON 3-RUN BENCHMARK (Rolling Forcing) ════════════");
    script_say(script, "  topology : TP=4 x SP=%d = %d ranks (m-trn2 claim)", pass.ranks / 4, pass.ranks);
    script_say(script, "=== [2/3] CLEAN RUN (NO device profiler) ===");
    for (int prompt = 0; prompt < pass.prompts; prompt++) {
        script_say(script, "[prompt %3d/%d] A generated scene...", prompt, pass.prompts);
        for (int index = 0; index < 7; index++)
            for (int rank = 0; rank < pass.printing; rank++) {
                double dit = (index ? 1000 + 20 * index : 4000) * pass.slower * (rank == pass.slow_rank ? 1.2 : 1);
                char label[24] = "";
                if (rank)
                    snprintf(label, sizeof label, "[rank%d] ", rank);
                script_say(script, "%s  block %2d: DiT %7.1f ms  VAE  300.0 ms  12 frames  %5.2f fps", label, index,
                           dit, 12000 / (dit + 300));
            }
    }
}

void script_neffs(struct script *script, int count)
{
    script_say(script, "=== PER-NEFF ENGINE UTILIZATION (%d NEFFs, by wall time) ===", count);
    script_say(script, "neff              tot_us  %%oftot  tensor%%  gpsimd%%  vector%%    dma%%  class");
    for (int row = 0; row < count; row++)
        script_say(script, "%014x %9.1f    0.1%% %s", (unsigned)row, 1000.0 - row,
                   row % 3 ? "70.0 3.0 2.0 30.0  COMPUTE-BOUND (matmul-hot)"
                           : "6.0 89.0 1.0 48.0  OVERHEAD-BOUND (dma/stall) <- OPTIMIZE");
}

void script_close(struct script *script)
{
    fold_free(script->fold);
    rules_free(script->rules);
    run_free(script->run);
}

void view_test_open(struct view_test *test, const struct view *view, const struct run *run)
{

    *test = (struct view_test){view, .focus = {NO_PASS, NO_RANK}, .settings = {.peak_tflops = NAN, .target_fps = 16}};
    test->state = view->create(&test->host);
    test->data = (struct view_data){.run = run, .settings = &test->settings, .focus = &test->focus, .revision = 1};
    test->data.summary = &test->summary;
}

/* Tests change the run between calls. */
static const struct view_data *current_data(struct view_test *test)
{
    test->summary = (struct summary){0};
    summary_update(&test->summary, test->data.run, test->data.run);
    return &test->data;
}

const char *view_test_draw(struct view_test *test, int width, int height)
{
    struct canvas *canvas = &test->canvas;
    struct rect area = {MARGIN, MARGIN, width, height};
    canvas_reset(canvas, width + 2 * MARGIN, height + 2 * MARGIN, test->glyphs);
    test->view->draw(test->state, current_data(test), canvas, area);
    buf_truncate(&test->text, 0);
    canvas_dump(canvas, &test->text);
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            if (!rect_holds(area, x, y) && (canvas_at(canvas, x, y).character != ' ' || canvas_at(canvas, x, y).style))
                fail_msg("%s drew at %d,%d, outside %dx%d:\n%s", test->view->name, x - MARGIN, y - MARGIN, width,
                         height, test->text.data);
    return buf_text(&test->text);
}

bool view_test_act(struct view_test *test, enum action action)
{
    test->request = (struct request){0};
    return test->view->act(test->state, current_data(test), action, &test->request);
}

void view_test_filter(struct view_test *test, const char *text)
{
    test->view->typed(test->state, current_data(test), TYPING_ACCEPTED, text, &test->request);
}

void view_test_close(struct view_test *test)
{
    test->view->destroy(test->state);
    canvas_free(&test->canvas);
    buf_free(&test->text);
}
