#include <math.h>
#include <stdbool.h>
#include <stdio.h>

#include "analysis/sample.h"
#include "model/median.h"
#include "source/demo/demo.h"
#include "source/demo/demo_neffs.h"

enum { RANKS = 8, PROMPTS = 16, BLOCKS = 7 };
#define PEAK_TFLOPS (190.0 * (double)RANKS)
#define T5_TERAFLOP 4.8447
#define VIDEO_TERAFLOP 2268.9

struct script {
    demo_lines lines;
    nanos time, show_at;
    uint64_t random;
    double teraflop, seconds; /* of the pass */
};

static double uniform(struct script *script)
{
    return (double)(sample_bits(&script->random) >> 11U) / 9007199254740992.0;
}

/* 1, give or take about that share. */
static double noise(struct script *script, double share)
{
    double sum = uniform(script);
    sum += uniform(script);
    sum += uniform(script);
    return 1 + share * 2 * (sum - 1.5);
}

static void wait_for(struct script *script, double run_ms, double shown_ms)
{
    script->time += (nanos)(run_ms * 1e6);
    script->show_at += (nanos)(shown_ms * 1e6);
}

PRINTF_LIKE(2, 3) static void say(struct script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vec_push(&script->lines, (struct demo_line){script->time, script->show_at, mem_vprintf(format, arguments)});
    va_end(arguments);
}

static void launch(struct script *script, const char *banner)
{
    static const char *const parts[] = {"T5 text encoder", "DiT pipeline", "VAE decoder"};
    script->teraflop = script->seconds = 0;
    say(script, "=== %s ===", banner);
    say(script, "Loaded %d prompts from prompts.txt", PROMPTS);
    for (size_t at = 0; at < COUNT_OF(parts); at++) {
        say(script, "Building %s...", parts[at]);
        wait_for(script, 14000, 200);
    }
}

static void meter(struct script *script, const char *stage, int prompt, double ms, double teraflop)
{
    double rate = teraflop * 1000 / ms;
    script->teraflop += teraflop;
    script->seconds += ms / 1000;
    say(script, "  [%s (prompt %d)] %.2f ms | %.2f TFLOPS | MFU %.2f%% (peak %.0f TFLOPS @ %d cores)", stage, prompt,
        ms, rate, 100 * rate / PEAK_TFLOPS, PEAK_TFLOPS, RANKS);
}

struct pace {
    double slowdown, shown_ms;
    struct running_median fps;
};

static double print_block(struct script *script, struct pace *pace, int prompt, int index)
{
    bool compiles = prompt == 0 && index < 3;
    int frames = index ? 12 : 9;
    double dit = 1125 * pace->slowdown * (index ? 0.97 + 0.016 * index : 3.8) * noise(script, 0.01);
    double vae = 338 * (index ? 1 : 0.85) * noise(script, 0.02);
    dit += compiles ? 5e4 + 6e4 * uniform(script) : 0;
    wait_for(script, dit + vae, pace->shown_ms);
    for (int rank = 0; rank < RANKS; rank++) {
        char label[16] = "";
        double own_dit = dit * (rank ? noise(script, 0.003) : 1); /* each waits for the slowest */
        double own_vae = vae * (rank ? noise(script, 0.006) : 1);
        double fps = round(frames * 1e5 / (own_dit + own_vae)) / 100;
        if (rank)
            snprintf(label, sizeof label, "[rank%d] ", rank);
        else if (index)
            running_median_add(&pace->fps, decimal_of(fps));
        say(script, "%s  block %2d: DiT %7.1f ms  VAE %6.1f ms  %2d frames  %5.2f fps", label, index, own_dit, own_vae,
            frames, fps);
    }
    return dit + vae;
}

static void timed_pass(struct script *script, const char *banner, struct pace pace)
{
    launch(script, banner);
    for (int prompt = 0; prompt < PROMPTS; prompt++) {
        double t5 = (prompt ? 25.4 : 1760) * noise(script, 0.01), video = 0;
        wait_for(script, t5, 0);
        say(script, "[prompt %3d/%d] A generated prompt...", prompt, PROMPTS);
        say(script, "  T5:          %7.1f ms", t5);
        meter(script, "T5", prompt, t5, T5_TERAFLOP);
        for (int index = 0; index < BLOCKS; index++)
            video += print_block(script, &pace, prompt, index);
        meter(script, "DiT+VAE", prompt, video, VIDEO_TERAFLOP);
    }
    double rate = script->teraflop / script->seconds;
    say(script, "TFLOPS / MFU SUMMARY");
    say(script, "  Peak hardware: %.0f TFLOPS BF16 (%d NeuronCores x 190)", PEAK_TFLOPS, RANKS);
    say(script, "  Average: %.2f TFLOPS | MFU %.2f%%", rate, 100 * rate / PEAK_TFLOPS);
    say(script, "  steady-state MEDIAN = %.2f fps over %d blocks (block 0 of each prompt excluded)",
        middle_value(running_median_middle(&pace.fps)), PROMPTS * (BLOCKS - 1));
    running_median_free(&pace.fps);
}

static void neff_step(struct script *script)
{
    static const char *const verdicts[] = {[NEFF_MIXED] = "MIXED",
                                           [NEFF_OVERHEAD] = "OVERHEAD-BOUND (dma/stall) <- OPTIMIZE",
                                           [NEFF_COMPUTE] = "COMPUTE-BOUND (matmul-hot)"};
    double total = 0;
    say(script, "=== [5] per-NEFF engine utilization + MFU + optimization priority ===");
    for (int at = 0; at < DEMO_NEFFS; at++) {
        total += demo_neff(at).total_us;
        wait_for(script, 9000, 60);
        say(script, "[%d/%d] size=%d pop=1", at + 1, DEMO_NEFFS, 11264 * (at + 1));
    }
    say(script, "=== PER-NEFF ENGINE UTILIZATION (%d NEFFs) ===", DEMO_NEFFS);
    say(script, "neff              tot_us  %%oftot  tensor%%  gpsimd%%  vector%%    dma%%  class");
    for (int at = 0; at < DEMO_NEFFS; at++) {
        struct demo_neff neff = demo_neff(at);
        say(script, "%s %9.1f %6.1f%% %8.1f %8.1f %8.1f %7.1f  %s", neff.id, neff.total_us, 100 * neff.total_us / total,
            neff.tensor, neff.gpsimd, neff.vector, neff.dma, verdicts[neff_classify(neff.tensor, neff.dma)]);
    }
}

demo_lines demo_generate(void)
{
    struct script state = {.random = 7}, *script = &state;
    say(script, "This log is generated, and its timings are invented.");
    say(script, "│ branch : demo (requested: demo)");
    say(script, "│ subject: Generated by rftop demo");
    wait_for(script, 65000, 300);
    say(script, "Model weights ready!");
    say(script, "  topology : TP=4 x SP=2 = %d ranks", RANKS);
    launch(script, "[1/3] WARMUP (compile-if-cold / load NEFFs; not timed)");
    for (int prompt = 0; prompt < PROMPTS; prompt++) {
        wait_for(script, prompt ? 17000 : 480000, 70);
        say(script, "Saved out/prompt_%03d.mp4", prompt);
    }
    timed_pass(script, "[2/3] CLEAN RUN (NO device profiler)", (struct pace){.slowdown = 1, .shown_ms = 330});
    timed_pass(script, "[3/3] PROFILED RUN", (struct pace){.slowdown = 1.09, .shown_ms = 130});
    say(script, "=== [4] assemble harmony upload bundle ===");
    wait_for(script, 20000, 400);
    neff_step(script);
    say(script, "  Done! Rolling Forcing 3-run benchmark complete");
    return state.lines;
}

void demo_lines_free(demo_lines *lines)
{
    vec_each (line, lines)
        free(line->text);
    vec_free(lines);
}
