#include "source/demo/demo_script.h"

#include "analysis/sample.h"
#include "store/recording.h"

#define VAE_MS 338.0

cJSON *demo_manifest(const struct demo_setup *setup)
{
    char *text = mem_printf(
        "{\"kind\": \"Job\", \"metadata\": {\"name\": \"%s\"}, \"spec\": {\"template\": {\"spec\": {"
        "\"resourceClaims\": [{\"name\": \"neuron\", \"resourceClaimTemplateName\": \"m-trn2\"}],"
        "\"containers\": [{\"name\": \"main\", \"image\": \"generated/rolling-forcing:demo\","
        "\"resources\": {\"limits\": {\"cpu\": \"24\", \"memory\": \"256Gi\"}},"
        "\"env\": [{\"name\": \"LATENT_W\", \"value\": \"%d\"}, {\"name\": \"CHUNK\", \"value\": \"%d\"}]}]}}}}",
        setup->job, setup->latent_width, setup->chunk);
    cJSON *manifest = cJSON_Parse(text);
    json_add_text(cJSON_AddObjectToObject(json_at(manifest, "metadata"), "labels"), RECORDING_SWEEP_LABEL,
                  setup->sweep);
    free(text);
    return manifest;
}

void demo_script_say(struct demo_script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = mem_vprintf(format, arguments);
    va_end(arguments);
    buf_printf(&script->text, "%s %s\n", timestamp_format(script->time).text, line);
    free(line);
}

void demo_script_begin(struct demo_script *script)
{
    demo_script_say(script, "This log is generated, and its timings are invented.");
    demo_script_say(script, "│ branch : %s (requested: %s)", script->setup->branch, script->setup->branch);
    demo_script_say(script, "│ commit : %s", script->setup->commit);
    script->time += MINUTE;
    demo_script_say(script, "  topology : TP=4 x SP=2 = %d ranks", DEMO_RANKS);
    demo_script_say(script, "=== [1/3] WARMUP (compile-if-cold / load NEFFs; not timed) ===");
    demo_script_say(script, "Loaded %d prompts from prompts.txt", DEMO_PROMPTS);
    demo_script_say(script, "Building DiT pipeline...");
}

static void add_block(struct demo_script *script)
{
    int index = script->blocks % DEMO_BLOCKS, frames = index ? 12 : 9;
    double jitter = 0.98 + (double)sample_draw(&script->random, 400) / 10000;
    jitter *= 1 + script->setup->slowing * script->blocks / (DEMO_PROMPTS * DEMO_BLOCKS);
    double dit = (12000 / script->setup->fps - VAE_MS) * (index ? 0.965 + 0.01 * index : 3.8) * jitter;
    if (!index)
        demo_script_say(script, "[prompt %3d/%d] A generated prompt...", script->blocks / DEMO_BLOCKS, DEMO_PROMPTS);
    script->time += (nanos)((dit + VAE_MS) * (double)MILLISECOND);
    demo_script_say(script, "  block %2d: DiT %7.1f ms  VAE %6.1f ms  %2d frames  %5.2f fps", index, dit, VAE_MS,
                    frames, frames * 1000 / (dit + VAE_MS));
    script->blocks++;
}

void demo_script_run_to(struct demo_script *script, int blocks)
{
    if (!script->blocks) {
        script->time += 8 * MINUTE;
        demo_script_say(script, "=== [2/3] CLEAN RUN (NO device profiler) ===");
    }
    while (script->blocks < blocks)
        add_block(script);
    if (blocks < DEMO_PROMPTS * DEMO_BLOCKS)
        return;
    demo_script_say(script, "TFLOPS / MFU SUMMARY");
    demo_script_say(script, "  Done! Rolling Forcing 3-run benchmark complete");
}
