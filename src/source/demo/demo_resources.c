/* The demo's telemetry: what a pod that printed the generated log might have used. Every figure is invented. */
#include <math.h>

#include "analysis/sample.h"
#include "source/demo/demo.h"

enum { RANKS = 8, DEVICES = 2, CORES = 8, HOLDERS = 5 };
#define GIB 1073741824.0
#define EVERY (6 * SECOND)
#define LOADING_SECONDS 42.0

enum activity { PREPARING, LOADING, COMPILING, RENDERING, CAPTURING };

struct pod {
    uint64_t random;
    enum activity activity;
    double loaded; /* how much of the model is, from 0 to 1 */
    double frames; /* blocks held since the prompt began */
    double results, profile, cache;
    bool profiling;
    int samples;
    double device_memory;
};

static double around(struct pod *pod, double value, double share)
{
    return value * (1 + share * ((double)(sample_bits(&pod->random) % 2001) / 1000 - 1));
}

static void hear(struct pod *pod, const char *line)
{
    if (text_starts(line, "=== [") && strstr(line, "/3]"))
        *pod = (struct pod){
            pod->random, LOADING, 0, 0, pod->results, pod->profile, pod->cache, strstr(line, "PROFILED"), pod->samples};
    else if (text_starts(line, "=== ["))
        pod->activity = CAPTURING;
    else if (text_starts(line, "Saved") || text_starts(line, "  block  3"))
        pod->activity = RENDERING;
    pod->frames = text_starts(line, "[prompt") ? 0 : pod->frames + text_starts(line, "  block");
}

static void advance(struct pod *pod)
{
    pod->loaded = pod->activity == PREPARING || pod->activity == CAPTURING
                      ? 0
                      : fmin(pod->loaded + (double)EVERY / (double)SECOND / LOADING_SECONDS, 1);
    pod->activity = pod->activity == LOADING && pod->loaded == 1 ? COMPILING : pod->activity;
    /* Only the warmup finds the cache cold. */
    pod->cache += pod->activity == COMPILING && pod->results == 0 ? round(around(pod, 9, 0.9)) : 0;
    pod->results += pod->activity == RENDERING ? around(pod, 0.05, 0.5) * GIB : 0;
    pod->profile += (pod->profiling && pod->activity == RENDERING ? 1.6 : pod->activity == CAPTURING ? 0.3 : 0) * GIB;
    pod->samples++;
}

static void add_row(cJSON *rows, const double *numbers, int count, const char *name)
{
    cJSON *row = cJSON_CreateDoubleArray(numbers, count);
    if (name)
        cJSON_AddItemToArray(row, cJSON_CreateString(name));
    cJSON_AddItemToArray(rows, row);
}

static void add_host(struct pod *pod, cJSON *record)
{
    double compilers = pod->activity == COMPILING ? (95 + 60 * sin(pod->samples / 4.0)) * around(pod, GIB, 0.15) : 0;
    double rank = (17 * pod->loaded + (pod->profiling ? 9 : 0) * pod->loaded + 0.35 * pod->frames) * GIB;
    double tool = pod->activity == CAPTURING ? around(pod, 30 * GIB, 0.6) : 0;
    cJSON *holders = cJSON_AddArrayToObject(record, "holders"), *folders = cJSON_AddArrayToObject(record, "folders");
    if (compilers + tool > 0)
        add_row(holders, (double[]){round(compilers + tool), 4100, NO_RANK}, 3,
                tool > 0 ? "neuron-profile" : "neuronx-cc");
    for (int at = 0; at < HOLDERS && rank > 0; at++)
        add_row(holders, (double[]){round(rank * (at ? 1 - 0.01 * at : 1.3)), 210 + at, at}, 3, "python3");
    json_add_number(record, "memory", round(6 * GIB + compilers + tool + ((double)RANKS + 0.2) * rank));
    json_add_number(record, "memory_limit", 400 * GIB);
    json_add_number(record, "shm", round(pod->loaded * (5 + 0.5 * pod->frames) * GIB));
    json_add_number(record, "shm_limit", 16 * GIB);
    double weights = fmin(pod->samples * 1.7, 17) * GIB, cache = pod->cache * 0.012 * GIB;
    if (pod->profile > weights)
        add_row(folders, &(double){round(pod->profile)}, 1, "/tmp/profile");
    add_row(folders, &(double){round(weights)}, 1, "/tmp/weights");
    add_row(folders, &(double){round(cache)}, 1, "/tmp/neff_cache");
    add_row(folders, &(double){round(pod->results)}, 1, "/tmp/results");
    json_add_number(record, "disk", round(weights + cache + pod->results + pod->profile));
    json_add_number(record, "disk_limit", 128 * GIB);
    json_add_number(record, "cache", pod->cache);
}

static void add_devices(struct pod *pod, cJSON *record)
{
    static const struct {
        const char *name;
        double loaded, rendering; /* GiB on a core */
    } kinds[] = {{"tensors", 3.4, 1.9},
                 {"model_shared_scratchpad", 0, 1.2},
                 {"model_code", 0.1, 0.6},
                 {"collectives", 0.3, 0},
                 {"dma_rings", 0.05, 0.15}};
    cJSON *cores = cJSON_AddArrayToObject(record, "cores"), *busy = cJSON_AddArrayToObject(record, "busy");
    cJSON *power = cJSON_AddArrayToObject(record, "power");
    double total = 0, work = pod->activity == RENDERING ? 78 : pod->activity == CAPTURING ? 12 : 1;
    double warmed = pod->activity == RENDERING ? 1 : pod->activity == COMPILING ? pod->cache / 1400 : 0;
    work = around(pod, work, pod->activity == RENDERING ? 0.12 : 0.9);
    for (int device = 0; device < DEVICES; device++) {
        for (int core = 0; core < CORES; core++) {
            double held = 0, part = core % 2 ? 0.7 : device || core ? 1 : 1.3;
            for (size_t at = 0; at < COUNT_OF(kinds); at++) {
                double bytes = round(part * (kinds[at].loaded * pod->loaded + kinds[at].rendering * warmed) * GIB);
                add_row(cores, (double[]){bytes, device, core}, 3, kinds[at].name);
                held += bytes;
            }
            add_row(cores, (double[]){held, device, core}, 3, "total");
            add_row(busy, (double[]){round(around(pod, work, 0.1)), device, core}, 3, NULL);
            total += held;
        }
        add_row(power, (double[]){round(around(pod, 18 + 0.7 * work, 0.04)), device}, 2, NULL);
    }
    json_add_number(record, "device_memory", total);
    if (total == pod->device_memory)
        cJSON_DeleteItemFromObject(record, "cores");
    pod->device_memory = total;
    if (pod->samples == 1)
        add_row(cJSON_AddArrayToObject(record, "counters"), (double[]){0, 0}, 2, "mem_ecc_uncorrected");
}

demo_lines demo_generate_telemetry(const demo_lines *log)
{
    demo_lines samples = {0};
    struct pod pod = {.random = 11};
    nanos time = 0;
    for (size_t at = 0; at + 1 < log->count; at++) {
        const struct demo_line *line = &log->items[at], *next = line + 1;
        hear(&pod, line->text);
        for (; time < next->time; time += EVERY) {
            double part = (double)(time - line->time) / (double)(next->time - line->time);
            cJSON *record = cJSON_CreateObject();
            json_add_text(record, "type", "resources");
            advance(&pod);
            add_host(&pod, record);
            add_devices(&pod, record);
            vec_push(&samples,
                     (struct demo_line){time, line->show_at + (nanos)(part * (double)(next->show_at - line->show_at)),
                                        cJSON_PrintUnformatted(record)});
            cJSON_Delete(record);
        }
    }
    return samples;
}
