/* A run as a Chrome trace. The lengths of T5, DiT and VAE spans are measured, but their places are inferred: a stamp
 * says only when grep let a line go, so each step is put as late as its stamp and the steps after it allow. Ranks meet
 * at every block, so they start each one together. */
#include <math.h>

#include "analysis/progress.h"
#include "analysis/stats.h"
#include "report/chrome_trace.h"
#include "report/words.h"

#define PHASE_TRACK 0
#define T5_INDEX (-1)

struct trace_writer {
    FILE *out;
    const struct run *run;
    int process;
    bool begun;
    bool named[RUN_MAX_RANKS];
    double delay_us; /* how far steps that outlasted their phase's stamps have pushed everything later */
};

/* One rank's block, or the T5 before a prompt. */
struct step {
    int prompt, index, rank;
    const struct block *block; /* NULL for T5 */
    double length_us;
    double latest_us; /* the latest that it can have started; infinite without stamps */
};
typedef VEC(struct step) steps;

static cJSON *event_new(const struct trace_writer *writer, const char *kind, const char *name, int track)
{
    cJSON *event = cJSON_CreateObject();
    json_add_text(event, "name", name);
    json_add_text(event, "ph", kind);
    json_add_number(event, "pid", writer->process);
    json_add_number(event, "tid", track);
    cJSON_AddObjectToObject(event, "args");
    return event;
}

static void event_put(struct trace_writer *writer, cJSON *event)
{
    char *text = cJSON_PrintUnformatted(event);
    fprintf(writer->out, "%s\n%s", writer->begun ? "," : "", text);
    writer->begun = true;
    cJSON_free(text);
    cJSON_Delete(event);
}

static void put_name(struct trace_writer *writer, const char *what, int track, const char *name)
{
    cJSON *event = event_new(writer, "M", what, track);
    json_add_text(json_at(event, "args"), "name", name);
    event_put(writer, event);
}

/* Whole microseconds, so that neighbours meet exactly. */
static double micros(double ms)
{
    return ms > 0 ? round(MIN_OF(ms, 1e12) * 1000) : 0;
}

static cJSON *span_new(const struct trace_writer *writer, const char *name, int track, double start_us,
                       double length_us)
{
    cJSON *event = event_new(writer, "X", name, track);
    json_add_text(event, "cat", track == PHASE_TRACK ? "phase" : "stage");
    json_add_number(event, "ts", start_us);
    json_add_number(event, "dur", length_us);
    return event;
}

static void put_stage(struct trace_writer *writer, const struct step *step, const char *name, double start_us,
                      double length_us)
{
    cJSON *event = span_new(writer, name, step->rank + 1, start_us, length_us);
    json_add_number(json_at(event, "args"), "prompt", step->prompt < 0 ? NAN : (double)step->prompt);
    if (step->block)
        json_add_number(json_at(event, "args"), "block", step->index);
    event_put(writer, event);
}

static void put_step(struct trace_writer *writer, const struct step *step, double start_us, int lead_rank)
{
    if (!writer->named[step->rank])
        put_name(writer, "thread_name", step->rank + 1, words_printf("rank %d", step->rank).text);
    writer->named[step->rank] = true;
    if (!step->block) {
        put_stage(writer, step, "T5", start_us, step->length_us);
        return;
    }
    double dit_us = micros(decimal_value(step->block->dit_ms));
    if (isfinite(decimal_value(step->block->dit_ms)))
        put_stage(writer, step, "DiT", start_us, dit_us);
    if (isfinite(decimal_value(step->block->vae_ms)))
        put_stage(writer, step, "VAE", start_us + dit_us, step->length_us - dit_us);
    if (step->rank == lead_rank && isfinite(decimal_value(step->block->fps))) {
        cJSON *event = event_new(writer, "C", "fps", PHASE_TRACK);
        json_add_number(event, "ts", start_us);
        json_add_number(json_at(event, "args"), "fps", decimal_value(step->block->fps));
        event_put(writer, event);
    }
}

static double stamp_us(const struct trace_writer *writer, nanos time, double otherwise)
{
    nanos since_us = (time - writer->run->first_time) / 1000;
    return time ? (double)since_us + writer->delay_us : otherwise;
}

static int compare_places(const struct step *left, const struct step *right)
{
    if (left->prompt != right->prompt)
        return left->prompt < right->prompt ? -1 : 1;
    return left->index - right->index;
}

static int compare_steps(const void *a, const void *b)
{
    int order = compare_places(a, b);
    return order ? order : ((const struct step *)a)->rank - ((const struct step *)b)->rank;
}

static steps gather_steps(const struct trace_writer *writer, const struct pass *pass)
{
    steps all = {0};
    vec_each (stage, &pass->stages[pass->stages[STAGE_T5].count ? STAGE_T5 : STAGE_T5_FLOPS])
        vec_push(&all, (struct step){stage->prompt, T5_INDEX, 0, NULL, micros(stage->ms),
                                     stamp_us(writer, stage->time, INFINITY) - micros(stage->ms)});
    vec_each (series, &pass->series) {
        vec_each (block, &series->blocks) {
            double length_us = micros(decimal_value(block->dit_ms)) + micros(decimal_value(block->vae_ms));
            vec_push(&all, (struct step){block->prompt, block->index, series->rank, block, length_us,
                                         stamp_us(writer, block->time, INFINITY) - length_us});
        }
    }
    vec_sort(&all, compare_steps);
    return all;
}

/* From the end backwards, leaves in the first step of each place the latest start of them all. */
static void tighten_starts(steps *all)
{
    double next_us = INFINITY, latest_us = INFINITY;
    for (size_t at = all->count; at--;) {
        struct step *step = &all->items[at];
        latest_us = fmin(latest_us, fmin(step->latest_us, next_us - step->length_us));
        step->latest_us = latest_us;
        if (at && compare_places(step - 1, step) != 0)
            next_us = latest_us;
    }
}

/* Returns when its last step ends. */
static double put_pass(struct trace_writer *writer, const struct pass *pass, double start_us)
{
    steps all = gather_steps(writer, pass);
    double end_us = start_us;
    tighten_starts(&all);
    vec_each (step, &all) {
        if (step == all.items || compare_places(step - 1, step) != 0 || step[-1].rank == step->rank)
            start_us = isfinite(step->latest_us) ? fmax(end_us, step->latest_us) : end_us;
        put_step(writer, step, start_us, pass_lead_series(pass)->rank);
        end_us = fmax(end_us, start_us + step->length_us);
    }
    vec_free(&all);
    return end_us;
}

static void put_run(struct trace_writer *writer)
{
    const struct run *run = writer->run;
    size_t passes = 0;
    double start_us = run->phases.count ? stamp_us(writer, run->phases.items[0].time, 0) : 0;
    vec_each (phase, &run->phases) {
        double end_us = start_us;
        for (; (int)passes <= phase->pass; passes++)
            end_us = put_pass(writer, &run->passes.items[passes], end_us);
        double stamped_us = stamp_us(writer, phase == vec_last(&run->phases) ? run->last_time : phase[1].time, end_us);
        writer->delay_us += fmax(end_us - stamped_us, 0);
        end_us = fmax(end_us, stamped_us);
        cJSON *event = span_new(writer, phase->label, PHASE_TRACK, start_us, end_us - start_us);
        json_add_text(json_at(event, "args"), "title", phase->title);
        event_put(writer, event);
        start_us = end_us;
    }
    for (; passes < run->passes.count; passes++)
        start_us = put_pass(writer, &run->passes.items[passes], start_us);
}

void chrome_trace_write(FILE *out, const struct report_subject *subjects, size_t count)
{
    fputs("{\"displayTimeUnit\":\"ms\",\"otherData\":{\"note\":\"Stage lengths are measured; their start times are "
          "inferred.\"},\"traceEvents\":[",
          out);
    for (size_t at = 0; at < count; at++) {
        struct trace_writer writer = {out, subjects[at].run, (int)at + 1, at > 0};
        put_name(&writer, "process_name", PHASE_TRACK, words_name(subjects[at].identity->name, SIZE_MAX).text);
        put_name(&writer, "thread_name", PHASE_TRACK, "phases");
        put_run(&writer);
    }
    fputs("\n]}\n", out);
}
