#include "tui/app/playhead.h"

#include <math.h>

#include "analysis/stats.h"

#define UNTIMED_WAIT (100 * MILLISECOND) /* before a fact when nothing says how long it took */
#define PLAY_BUDGET 200000               /* arrays searched in one call, so that keys are served at any speed */

/* The next thing that changes the screen. */
struct step {
    moment moment;
    nanos time;                 /* its stamp, or 0 */
    nanos latest;               /* the newest stamp before it, or 0 */
    const struct block *block;  /* if it is one */
    const struct block *behind; /* the block after that one, or NULL */
};

moment playhead_moment(const struct playhead *playhead, const struct run *run)
{
    return playhead->mode == PLAYHEAD_PRESENT ? run->now : MIN_OF(playhead->at, run->now);
}

void playhead_seek(struct playhead *playhead, moment when)
{
    *playhead = (struct playhead){playhead->mode == PLAYHEAD_PLAYING ? PLAYHEAD_PLAYING : PLAYHEAD_PAUSED, when,
                                  playhead->speed, 0, true};
}

struct search {
    moment from, found; /* `found` is 0 until something is */
    int direction;
};

static void offer(struct search *search, moment when)
{
    if (search->direction > 0 ? when > search->from && (!search->found || when < search->found)
                              : when < search->from && when > search->found)
        search->found = when;
}

static void offer_blocks(struct search *search, const struct series *series, bool first_of_prompt)
{
    const struct block *blocks = series->blocks.items;
    size_t until = RUN_COUNT_UNTIL(&series->blocks, search->from), count = series->blocks.count;
    /* Going back, the index wraps past zero to end the loop. */
    for (size_t at = search->direction > 0 ? until : until - 1; at < count; at += (size_t)search->direction)
        if (blocks[at].moment != search->from &&
            (!first_of_prompt || at == 0 || blocks[at].prompt != blocks[at - 1].prompt)) {
            offer(search, blocks[at].moment);
            return;
        }
}

/* In training a step stands for a block, and a checkpoint for a prompt. */
static void offer_training(struct search *search, const struct training *training, bool checkpoints)
{
    size_t until = RUN_COUNT_UNTIL(&training->steps, search->from);
    for (size_t at = until - MIN_OF(until, 2); !checkpoints && at <= until && at < training->steps.count; at++)
        offer(search, training->steps.items[at].moment);
    vec_each (milestone, &training->milestones)
        if (milestone->kind == (checkpoints ? MILESTONE_CHECKPOINT : MILESTONE_RESULT))
            offer(search, milestone->moment);
}

bool playhead_jump(struct playhead *playhead, const struct run *run, enum landmark landmark, int direction)
{
    struct search search = {playhead_moment(playhead, run), 0, direction};
    if (landmark == LANDMARK_PHASE) {
        vec_each (phase, &run->phases)
            offer(&search, phase->moment);
    } else if (landmark == LANDMARK_ERROR) {
        vec_each (fault, &run->faults)
            if (fault->role != FAULT_HINT)
                offer(&search, fault->moment);
    } else {
        vec_each (pass, &run->passes)
            offer_blocks(&search, pass_lead_series(pass), landmark == LANDMARK_PROMPT);
        offer_training(&search, &run->training, landmark == LANDMARK_PROMPT);
    }
    if (!search.found)
        return false;
    playhead_seek(playhead, search.found);
    if (landmark == LANDMARK_BLOCK)
        playhead->mode = PLAYHEAD_PAUSED;
    return true;
}

/* Considers an array of facts that start with a moment and have a stamp at `time_at`. Returns the one that it took. */
static const void *consider(struct step *step, moment after, const void *items, size_t count, size_t size,
                            size_t time_at)
{
    const char *bytes = items;
    size_t until = run_count_until(items, count, size, after);
    moment when;
    nanos time;
    if (until) {
        memcpy(&time, bytes + (until - 1) * size + time_at, sizeof time);
        step->latest = MAX_OF(step->latest, time);
    }
    if (until == count)
        return NULL;
    memcpy(&when, bytes + until * size, sizeof when);
    memcpy(&time, bytes + until * size + time_at, sizeof time);
    if (when > step->moment)
        return NULL;
    *step = (struct step){when, time, step->latest};
    return bytes + until * size;
}
#define CONSIDER(step, after, vec) \
    consider(step, after, (vec)->items, (vec)->count, sizeof *(vec)->items, offsetof(__typeof__(*(vec)->items), time))

static struct step next_step(const struct run *run, moment after)
{
    struct step step = {run->now, run->last_time, run->first_time};
    CONSIDER(&step, after, &run->phases);
    CONSIDER(&step, after, &run->faults);
    CONSIDER(&step, after, &run->notes);
    vec_each (metric, &run->metrics)
        CONSIDER(&step, after, &metric->points);
    for (size_t at = 0; at < run->passes.count && run->passes.items[at].moment <= step.moment; at++) {
        const struct pass *pass = &run->passes.items[at];
        const struct series *series = pass_lead_series(pass);
        if (!series->blocks.count)
            CONSIDER(&step, after, &pass->stages[STAGE_SAVED]);
        const struct block *block = CONSIDER(&step, after, &series->blocks);
        if (block) {
            step.block = block;
            step.behind = block == vec_last(&series->blocks) ? NULL : block + 1;
        }
    }
    size_t counted = RUN_COUNT_UNTIL(&run->progress, after);
    if (counted < run->progress.count && run->progress.items[counted].moment < step.moment)
        step = (struct step){run->progress.items[counted].moment};
    return step;
}

static nanos block_span(const struct block *block)
{
    double milliseconds = fmax(decimal_value(block->dit_ms), 0) + fmax(decimal_value(block->vae_ms), 0);
    return (nanos)(fmin(milliseconds, 1e9) * (double)MILLISECOND);
}

/* Stamps say when grep let a line go. A block that came sooner than it could have been computed, or just before one
 * that did, is part of a burst, and takes its own milliseconds instead. */
static nanos step_wait(const struct step *step)
{
    nanos wait = step->time && step->latest ? step->time - step->latest : UNTIMED_WAIT;
    if (step->block && (!step->time || wait < block_span(step->block) / 2 ||
                        (step->behind && step->behind->time - step->time < block_span(step->behind) / 2)))
        wait = block_span(step->block);
    return MAX_OF(0, MIN_OF(wait, PLAYHEAD_LONGEST_WAIT));
}

nanos playhead_play(struct playhead *playhead, const struct run *run, nanos elapsed)
{
    playhead->waited += (nanos)((double)MIN_OF(elapsed, MINUTE) * playhead->speed);
    for (size_t work = 0; playhead->at < run->now; work += 50 + run->passes.count + run->metrics.count) {
        struct step step = next_step(run, playhead->at);
        nanos wait = step_wait(&step);
        if (work > PLAY_BUDGET)
            playhead->waited = 0;
        if (wait > playhead->waited || work > PLAY_BUDGET)
            return (nanos)((double)(wait - playhead->waited) / playhead->speed);
        playhead->waited -= wait;
        playhead->at = step.moment;
    }
    playhead->waited = 0;
    return -1;
}
