#include "report/events.h"

#include <math.h>
#include <strings.h>

#include "analysis/metrics.h"
#include "analysis/ranks.h"
#include "analysis/sample.h"
#include "analysis/stacks.h"
#include "analysis/stats.h"
#include "base/ascii.h"
#include "base/redact.h"
#include "report/words.h"

#define PROGRESS_STEPS 20 /* lines for a step that counts, however many things it counts */

struct told_event {
    moment moment;
    size_t order;
    const char *kind;
    char *text;
    nanos time; /* 0 for the run's time at that moment */
};

/* The events of the moments after `from`, up to `until`. */
struct batch {
    const struct run *run;
    moment from, until;
    VEC(struct told_event) events;
};

/* Declares `item` as a pointer to each of an array's facts that arrived within the batch. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define each_new(item, vec, batch)                                                                                   \
    for (__typeof__(*(vec)->items) *item = (vec)->count ? (vec)->items + RUN_COUNT_UNTIL(vec, (batch)->from) : NULL; \
         item && item < (vec)->items + (vec)->count && item->moment <= (batch)->until; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_new(const struct batch *batch, moment when)
{
    return when > batch->from && when <= batch->until;
}

PRINTF_LIKE(4, 5) static void add(struct batch *batch, moment when, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct told_event event = {when, batch->events.count, kind, mem_vprintf(format, arguments)};
    va_end(arguments);
    vec_push(&batch->events, event);
}

static void add_info_change(struct batch *batch, const struct run_info *before, const struct run_info *info)
{
    if (!is_new(batch, info->moment))
        return;
    if (info->commit && !text_equal(before->commit, info->commit))
        add(batch, info->moment, "commit", "%.7s%s%s", info->commit, info->branch ? " on " : "",
            info->branch ? info->branch : "");
    if (info->run_dir && !text_equal(before->run_dir, info->run_dir))
        add(batch, info->moment, "archive", "%s", info->run_dir);
}

static void add_info(struct batch *batch)
{
    static const struct run_info nothing;
    const struct run *run = batch->run;
    const struct run_info *last = vec_last(&run->earlier);
    each_new (info, &run->earlier, batch)
        add_info_change(batch, info == run->earlier.items ? &nothing : info - 1, info);
    add_info_change(batch, last ? last : &nothing, &run->info);
}

static void add_block(struct batch *batch, const struct narrator *narrator, const struct pass *pass,
                      const struct block *block)
{
    struct buf text = {0};
    double median = series_median_at(pass_series(pass, 0), block, MEASURE_FPS);
    if (block->prompt >= 0)
        buf_printf(&text, "prompt %d ", block->prompt);
    buf_printf(&text, "block %d: DiT %s ms, VAE %s ms, %s fps", block->index,
               units_number(decimal_value(block->dit_ms), 1).text, units_number(decimal_value(block->vae_ms), 1).text,
               units_number(decimal_value(block->fps), 2).text);
    if (isfinite(median))
        buf_printf(&text, "; median %.2f", median);
    if (isfinite(median) && narrator->baseline && narrator->baseline->info.kind == pass->info.kind &&
        narrator->baseline->info.latent_fps == pass->info.latent_fps)
        buf_printf(&text, ", %s on the baseline", units_change(percent_change(narrator->baseline_fps, median)).text);
    add(batch, block->moment, "block", "%s", buf_text(&text));
    batch->events.items[batch->events.count - 1].time = block->time;
    buf_free(&text);
}

/* When the pass reached its summary or was left behind; 0 if it has not. */
static moment pass_end(const struct pass *pass)
{
    vec_each (info, &pass->earlier)
        if (info->summarized || info->ended)
            return info->moment;
    return pass->info.summarized || pass->info.ended ? pass->info.moment : 0;
}

static void add_result(struct batch *batch, const struct pass *pass, moment when)
{
    size_t steady = pass_counts(pass).steady_blocks;
    if (!steady)
        return;
    add(batch, when, "result", "%s: %s fps, the median of %s%s", pass_label(pass).text,
        units_number(pass_median_fps(pass), 2).text, words_count(steady, "steady block").text,
        pass_crashed(batch->run, (int)(pass - batch->run->passes.items)) ? ", but it crashed" : "");
}

/* Block times are all there at the pass's summary, but its last samples come when its ranks exit. */
static void add_stragglers(struct batch *batch, const struct pass *pass, moment when, bool by_samples)
{
    rank_table ranks = run_rank_stats(batch->run, pass);
    vec_each (rank, &ranks) {
        struct buf why = {0};
        if (!rank->straggler || rank->waiting.straggler != by_samples)
            continue;
        straggler_describe(rank, &why);
        add(batch, when, "slow", "rank %d is a straggler: %s", rank->rank, buf_text(&why));
        buf_free(&why);
    }
    vec_free(&ranks);
}

static moment pass_exit(const struct pass *pass)
{
    vec_each (info, &pass->earlier)
        if (info->ended)
            return info->moment;
    return pass->info.ended ? pass->info.moment : 0;
}

/* Stacks that were asked for come together, so the last of them speaks for all. Each pod answers by itself, and
 * one that adds nothing is not told. */
static void add_stacks(struct batch *batch, struct narrator *narrator)
{
    const nanos together = 10 * SECOND;
    const struct rank_stack *last = NULL;
    each_new (stack, &batch->run->stack_log.stacks, batch)
        last = stack->routine ? last : stack;
    if (!last)
        return;
    struct run then = *batch->run;
    struct buf text = {0};
    then.now = last->moment;
    struct stack_groups groups = run_stack_groups(&then);
    stack_groups_describe(&groups, &text);
    uint64_t hash = map_hash(slice_of(buf_text(&text)));
    if (hash != narrator->stacks_hash || last->time - narrator->stacks_time > together) {
        add(batch, last->moment, "stacks", "%s", buf_text(&text));
        vec_back(&batch->events)->time = narrator->stacks_time = last->time;
        narrator->stacks_hash = hash;
    }
    stack_groups_free(&groups);
    buf_free(&text);
}

static void add_pass(struct batch *batch, const struct narrator *narrator, const struct pass *pass)
{
    const struct series *own = pass_series(pass, 0);
    if (own)
        each_new (block, &own->blocks, batch)
            add_block(batch, narrator, pass, block);
    each_new (stage, &pass->stages[STAGE_SAVED], batch)
        if (!own || own->blocks.items[0].moment > stage->moment)
            add(batch, stage->moment, "prompt", "%s saved",
                stage->prompt < 0 ? "a video" : words_printf("prompt %d", stage->prompt).text);
    if (pass->info.moment > batch->from && is_new(batch, pass_end(pass))) {
        add_result(batch, pass, pass_end(pass));
        add_stragglers(batch, pass, pass_end(pass), false);
    }
    if (pass->info.moment > batch->from && is_new(batch, pass_exit(pass)))
        add_stragglers(batch, pass, pass_exit(pass), true);
}

static void add_phase(struct batch *batch, const struct phase *phase)
{
    bool has_more = *phase->title && strcasecmp(phase->title, phase->label) != 0;
    add(batch, phase->moment, "phase", "%s%s%s", phase->label, has_more ? ": " : "", has_more ? phase->title : "");
}

static double progress_step(const struct progress *progress)
{
    return floor(progress->total > 0 ? progress->done / progress->total * PROGRESS_STEPS : progress->done);
}

static void add_progress(struct batch *batch)
{
    each_new (progress, &batch->run->progress, batch)
        if (progress->done > 0 &&
            (progress == batch->run->progress.items || progress_step(progress) != progress_step(progress - 1)))
            add(batch, progress->moment, "progress", "%s of %s", units_number(progress->done, 0).text,
                units_number(progress->total, 0).text);
}

/* A report of running totals has dozens of them; its first stands for it. */
static void add_metrics(struct batch *batch)
{
    bool has_total = false;
    vec_each (metric, &batch->run->metrics) {
        if (metric->of || (metric->cumulative && has_total) || text_equal(metric->group, METRICS_STEPS))
            continue;
        has_total = has_total || metric->cumulative;
        each_new (point, &metric->points, batch)
            add(batch, point->moment, "metric", "%s %s%s", metric_label(metric).text,
                metric_format(metric, point->value).text,
                isnan(point->step) || !batch->run->training.steps.count
                    ? ""
                    : words_printf(" at step %.0f", point->step).text);
    }
    each_new (milestone, &batch->run->training.milestones, batch)
        if (milestone->kind == MILESTONE_CHECKPOINT)
            add(batch, milestone->moment, "saved", "step %.0f %s", milestone->step,
                milestone->path ? milestone->path : "");
}

static void add_faults(struct batch *batch, struct narrator *narrator)
{
    const struct run *run = batch->run;
    if (narrator->failure_told && run_outcome(run) != OUTCOME_FAILED && !run_planned_ending(run)) {
        add(batch, batch->until, "survived", "the run has gone on after that error, and has not failed after all");
        narrator->failure_told = false;
    }
    if (RUN_COUNT_UNTIL(&run->faults, batch->until) == RUN_COUNT_UNTIL(&run->faults, batch->from))
        return;
    fault_groups groups = run_fault_groups(run);
    vec_each (group, &groups) {
        const struct fault *fault = group->first;
        if (fault->role == FAULT_CAUSE && is_new(batch, fault->moment))
            add(batch, fault->moment, "error", "%s%s",
                fault->rank == NO_RANK ? "" : words_printf("rank %d: ", fault->rank).text, fault->message);
    }
    vec_free(&groups);
    struct diagnosis diagnosis;
    if (!narrator->failure_told && run_diagnose(run, &diagnosis) && diagnosis.moment <= batch->until) {
        add(batch, MAX_OF(diagnosis.moment, batch->from + 1), "failed", "%s", words_failure(&diagnosis).text);
        narrator->failure_told = true;
    }
}

static int compare_events(const void *a, const void *b)
{
    const struct told_event *left = a, *right = b;
    if (left->moment != right->moment)
        return left->moment < right->moment ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

void events_add_line(struct buf *out, nanos time, const char *kind, const char *text)
{
    struct buf scratch = {0};
    struct slice masked = redact(slice_of(text), &scratch);
    buf_printf(out, "%.8s %-8s ", time ? timestamp_format_seconds(time).text + strlen("1970-01-01T") : "--:--:--",
               kind);
    text_add_for_locale(out, masked.data, masked.length);
    buf_add_char(out, '\n');
    buf_free(&scratch);
}

void events_tell(struct narrator *narrator, const struct run *run, moment until, struct buf *out)
{
    struct batch batch = {run, narrator->told, until};
    /* A pass's result goes before the phase that the same line begins. */
    vec_each (pass, &run->passes)
        add_pass(&batch, narrator, pass);
    each_new (phase, &run->phases, &batch)
        add_phase(&batch, phase);
    add_info(&batch);
    each_new (note, &run->notes, &batch)
        add(&batch, note->moment, note_kind_names[note->kind], "%s", note->text);
    add_progress(&batch);
    add_stacks(&batch, narrator);
    add_metrics(&batch);
    add_faults(&batch, narrator);
    vec_sort(&batch.events, compare_events);
    vec_each (event, &batch.events) {
        size_t ticks = RUN_COUNT_UNTIL(&run->ticks, event->moment);
        nanos time = event->time || !ticks ? event->time : run->ticks.items[ticks - 1].time;
        events_add_line(out, time, event->kind, event->text);
        free(event->text);
    }
    vec_free(&batch.events);
    narrator->told = until;
}
