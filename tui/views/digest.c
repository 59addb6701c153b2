#include "tui/views/digest.h"

#include <math.h>

#include "report/report.h"
#include "tui/views/excerpt.h"

#define MOST_CHECKED_BLOCKS 64000

bool only_metrics(const struct frame *frame)
{
    const struct run *run = frame->run;
    if (!run->metrics.count || run->neff_rows.count || run->info.job_script)
        return false;
    vec_each (pass, &run->passes)
        if (pass->series.count || pass->info.announced)
            return false;
    return true;
}

bool has_benchmark(const struct frame *frame)
{
    return !only_metrics(frame);
}

static bool is_over(const struct run *run)
{
    return run->info.closed || run->info.done;
}

bool pass_is_open(const struct run *run, const struct pass *pass)
{
    return !is_over(run) && !pass->info.ended && !pass->info.summarized;
}

static int choose_pass(const struct frame *frame, int headline, enum pass_choice choice)
{
    const struct run *run = frame->run;
    int newest = (int)run->passes.count - 1;
    if (frame->focus->pass >= 0 && frame->focus->pass <= newest)
        return frame->focus->pass;
    bool between_passes = newest < 0 || is_over(run) || run->passes.items[newest].info.ended;
    if (between_passes && headline != NO_PASS && run->passes.items[headline].series.count)
        return headline;
    for (int pass = newest; (choice == CHOOSE_PLOTTED || between_passes) && pass >= 0; pass--)
        if (run->passes.items[pass].series.count)
            return pass;
    return between_passes && headline != NO_PASS ? headline : newest;
}

static void drop_analysis(struct digest *digest)
{
    vec_free(&digest->indexes);
    vec_free(&digest->ranks);
    warnings_free(&digest->warnings);
}

void digest_clear(struct digest *digest)
{
    drop_analysis(digest);
    free(digest->local_head);
    *digest = (struct digest){0};
}

static int matching_pass(const struct run *baseline, const struct pass *pass, bool headline)
{
    for (size_t i = 0; !headline && i < baseline->passes.count; i++) {
        const struct pass *other = &baseline->passes.items[i];
        if (other->series.count && other->info.kind == pass->info.kind && text_equal(other->info.side, pass->info.side))
            return (int)i;
    }
    return run_headline_pass(baseline);
}

static void digest_baseline(struct digest *digest, const struct run *baseline, const struct pass *pass)
{
    digest->baseline_pass = matching_pass(baseline, pass, digest->pass == digest->headline);
    if (digest->baseline_pass == NO_PASS)
        return;
    struct excerpt excerpt = excerpt_of(baseline);
    digest->baseline_compile_ms = pass_compile_threshold_ms(&excerpt.run.passes.items[digest->baseline_pass]);
    excerpt_free(&excerpt);
}

static void digest_pass(struct digest *digest, const struct frame *frame, const struct run *excerpt)
{
    const struct pass *pass = &excerpt->passes.items[digest->pass], *whole = &frame->run->passes.items[digest->pass];
    digest->stats = pass_stats(pass);
    digest->partial = digest->stats.blocks < pass_lead_series(whole)->blocks.count;
    digest->compile_ms = pass_compile_threshold_ms(pass);
    digest->indexes = pass_index_stats(pass);
    digest->ranks = pass_rank_stats(pass);
    digest->mfu = pass_mfu(excerpt, pass, frame->settings->peak_tflops);
    digest->profiler_overhead = run_profiler_overhead(excerpt);
    if (frame->baseline)
        digest_baseline(digest, frame->baseline, whole);
}

static void fill(struct digest *digest, const struct frame *frame)
{
    struct excerpt excerpt = excerpt_of(frame->run);
    if (digest->pass != NO_PASS)
        digest_pass(digest, frame, &excerpt.run);
    digest->headline_mfu = run_mfu(&excerpt.run, frame->settings->peak_tflops);
    if (digest->local_head_for != frame->run->info.commit) {
        free(digest->local_head);
        digest->local_head = report_local_head(frame->run);
        digest->local_head_for = frame->run->info.commit;
    }
    digest->warnings_skipped = excerpt.cut || excerpt.blocks > MOST_CHECKED_BLOCKS;
    if (!digest->warnings_skipped)
        digest->warnings =
            run_warnings(frame->run, &(struct warning_context){frame->settings->peak_tflops, digest->local_head});
    digest->failed = run_diagnose(frame->run, &digest->diagnosis);
    excerpt_free(&excerpt);
}

const struct pass *digest_update(struct digest *digest, const struct frame *frame, enum pass_choice choice)
{
    bool same_run = digest->filled && digest->edition == frame->edition;
    int headline = same_run ? digest->headline : run_headline_pass(frame->run);
    int pass = choose_pass(frame, headline, choice);
    if (!same_run || digest->pass != pass) {
        drop_analysis(digest);
        *digest = (struct digest){.pass = pass,
                                  .local_head = digest->local_head,
                                  .local_head_for = digest->local_head_for,
                                  .headline = headline,
                                  .baseline_pass = NO_PASS,
                                  .filled = true};
        digest->edition = frame->edition;
        fill(digest, frame);
    }
    digest->newest = frame->focus->pass == NO_PASS || (size_t)pass + 1 == frame->run->passes.count;
    return pass == NO_PASS ? NULL : &frame->run->passes.items[pass];
}

bool digest_switch_pass(const struct digest *digest, const struct frame *frame, enum action action,
                        struct request *request)
{
    if (action != ACTION_PREVIOUS_PASS && action != ACTION_NEXT_PASS)
        return false;
    int pass = digest->pass + (action == ACTION_NEXT_PASS ? 1 : -1);
    bool following = frame->focus->pass == NO_PASS || is_over(frame->run);
    if (pass >= 0 && (size_t)pass < frame->run->passes.count) {
        frame->focus->pass = pass;
    } else if (pass > 0 && !following) {
        frame->focus->pass = NO_PASS;
        request->notice = "Following the run again.";
    } else {
        request->notice = action == ACTION_NEXT_PASS ? "There is no later pass." : "There is no earlier pass.";
    }
    return true;
}
