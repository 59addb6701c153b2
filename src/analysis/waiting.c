#include "analysis/waiting.h"

#include <math.h>

#include "analysis/sample.h"
#include "analysis/stacks.h"

#define LEAST_SAMPLES 40
#define LEAST_SAMPLES_WITHOUT_BLOCKS 100 /* these may be of start-up, in which ranks differ for a while */
#define LEAST_GAP 0.04                   /* of a rank's time */
#define LEAST_OWN_WORK 0.08              /* in code that another rank never runs, to have another role */
#define MOST_PEERS 16                    /* a median needs no more, and comparing is quadratic */
/* In standard errors. Ranks are sampled at the same instants, so the true error is smaller than the one worked out
 * here. An unnamed wait is searched for among many frames, and needs more. */
#define CLEAR 3.0
#define CLEAR_UNNAMED 3.5
#define NOTICEABLE 2.0

static const struct stack_frame *find(const struct rank_samples *samples, const struct stack_frame *frame)
{
    vec_each (each, &samples->frames)
        if (stack_frame_equal(each, frame))
            return each;
    return NULL;
}

double samples_own_percent(const struct rank_samples *samples, const struct stack_frame *frame)
{
    const struct stack_frame *found = find(samples, frame);
    return found ? 100.0 * found->own / samples->count : 0;
}

static int hottest_first(const void *a, const void *b)
{
    const struct stack_frame *first = a, *second = b;
    return first->own != second->own ? second->own - first->own : first->line - second->line;
}

stack_frames samples_hottest(const struct rank_samples *samples)
{
    stack_frames frames = {0};
    vec_each (frame, &samples->frames)
        if (frame->own)
            vec_push(&frames, *frame);
    vec_sort(&frames, hottest_first);
    return frames;
}

static double samples_percent(const struct rank_samples *samples, const struct stack_frame *frame)
{
    const struct stack_frame *found = find(samples, frame);
    return found ? 100.0 * found->total / samples->count : 0;
}

/* ---- Roles ---- */

/* The share of one rank's time that is spent under a line which the other never runs, less any waiting there. */
static double own_work(const struct rank_samples *one, const struct rank_samples *other)
{
    double most = 0, waiting = 0, unlisted = 1;
    /* A list that was cut may lack any frame that is no hotter than its coldest. */
    int listed = 0;
    vec_each (frame, &other->frames) {
        listed += frame->own;
        unlisted = fmin(unlisted, (double)frame->total / other->count);
    }
    unlisted = listed < other->count ? 4 * unlisted : 0;
    vec_each (frame, &one->frames) {
        double share = (double)frame->total / one->count;
        if (find(other, frame))
            continue;
        if (stack_frame_is_wait(frame))
            waiting += (double)frame->own / one->count;
        else if (share > unlisted && frame->total >= 8)
            most = fmax(most, share);
    }
    return most - waiting;
}

/* Work that only one of them has is no role: it is what makes a straggler. */
static bool roles_differ(const struct rank_samples *a, const struct rank_samples *b)
{
    return own_work(a, b) >= LEAST_OWN_WORK && own_work(b, a) >= LEAST_OWN_WORK;
}

static void assign_roles(waiting_table *table)
{
    const struct rank_samples *firsts[MOST_PEERS];
    int roles = 0;
    vec_each (row, table) {
        while (row->role < roles && roles_differ(row->samples, firsts[row->role]))
            row->role++;
        if (row->role == roles && roles < MOST_PEERS)
            firsts[roles++] = row->samples;
    }
}

/* ---- Comparing a rank with its peers ---- */

struct comparison {
    const struct rank_samples *own, *peers[MOST_PEERS];
    size_t count;
    double peer_samples; /* how many the peers' median is worth */
};

typedef VEC(const struct stack_frame *) frame_set;

/* The share of samples whose innermost frame is in the set, or with `named` is a wait by its name. */
static double share_in(const struct rank_samples *samples, const frame_set *set, bool named)
{
    double count = 0;
    vec_each (frame, &samples->frames) {
        bool counts = named && frame->own && stack_frame_is_wait(frame);
        vec_each (member, set)
            counts |= stack_frame_equal(*member, frame);
        count += counts ? frame->own : 0;
    }
    return count / samples->count;
}

struct gap {
    double own, peers;
    double errors; /* by how many standard errors the peers' share is the greater */
};

static struct gap gap_between(const struct comparison *comparison, double own, double *peers)
{
    struct gap gap = {own, sample_median(peers, comparison->count)};
    double samples = comparison->own->count, both = samples + comparison->peer_samples;
    double pooled = (gap.own * samples + gap.peers * comparison->peer_samples) / both;
    double variance = pooled * (1 - pooled) * (1 / samples + 1 / comparison->peer_samples);
    gap.errors = variance > 0 ? (gap.peers - gap.own) / sqrt(variance) : 0;
    return gap;
}

static struct gap gap_in(const struct comparison *comparison, const frame_set *set, bool named)
{
    double shares[MOST_PEERS];
    for (size_t at = 0; at < comparison->count; at++)
        shares[at] = share_in(comparison->peers[at], set, named);
    return gap_between(comparison, share_in(comparison->own, set, named), shares);
}

static bool is_clear(struct gap gap, double errors)
{
    return gap.errors >= errors && gap.peers - gap.own >= LEAST_GAP;
}

/* Adds the lines at which the peers wait for this rank to `waits`, if there are any. A rank that has less to do than
 * its peers is missing from lines too, but from all their work, which is the greater part of their time. */
static bool find_unnamed_waits(const struct comparison *comparison, frame_set *waits)
{
    frame_set missed = {0};
    double lesser = 0;
    vec_each (frame, &comparison->peers[0]->frames) {
        const struct stack_frame *one = frame;
        if (!frame->own)
            continue;
        struct gap gap = gap_in(comparison, &(frame_set){&one, 1}, false);
        lesser += gap.own < 0.8 * gap.peers ? gap.own + gap.peers : 0;
        if (gap.own < 0.7 * gap.peers && is_clear(gap, NOTICEABLE))
            vec_push(&missed, frame);
    }
    bool found = lesser < 1 && is_clear(gap_in(comparison, &missed, false), CLEAR_UNNAMED);
    for (size_t at = 0; found && at < missed.count; at++)
        vec_push(waits, missed.items[at]);
    vec_free(&missed);
    return found;
}

/* Of a caller and what it calls, the one that was itself running is the more telling, and then the workload's own. */
static double weight_of(const struct frame_difference *difference)
{
    const struct stack_frame *frame = difference->frame;
    return frame ? (difference->percent - difference->peers_percent) * (frame->own ? 1.1 : 1) *
                       (stack_frame_is_library(frame) ? 0.8 : 1)
                 : 0;
}

static void find_differences(const struct comparison *comparison, struct rank_waiting *row)
{
    vec_each (frame, &row->samples->frames) {
        double shares[MOST_PEERS];
        for (size_t at = 0; at < comparison->count; at++)
            shares[at] = samples_percent(comparison->peers[at], frame) / 100;
        struct gap gap = gap_between(comparison, (double)frame->total / row->samples->count, shares);
        struct frame_difference difference = {frame, 100 * gap.own, 100 * gap.peers};
        for (size_t at = 0; at < WAITING_DIFFERENCES && -gap.errors >= NOTICEABLE; at++)
            if (weight_of(&difference) > weight_of(&row->differences[at])) {
                struct frame_difference displaced = row->differences[at];
                row->differences[at] = difference;
                difference = displaced;
            }
    }
}

/* A pipeline's start-up, its compilation and its warmup are no measure of its blocks. */
static bool has_enough(const struct run *run, const struct rank_samples *samples)
{
    const struct pass *pass = samples->pass == NO_PASS ? NULL : &run->passes.items[samples->pass];
    if (samples->steady)
        return samples->count >= LEAST_SAMPLES;
    bool has_blocks = pass && (pass->info.kind != PASS_OTHER || pass->info.prompts) && !pass->series.count;
    return !has_blocks && samples->count >= LEAST_SAMPLES_WITHOUT_BLOCKS;
}

/* Peers are taken evenly from all of them, since neighbours often share a fate. */
static struct comparison compare(const struct run *run, const waiting_table *table, const struct rank_waiting *row)
{
    struct comparison comparison = {row->samples};
    size_t peers = 0, seen = 0;
    vec_each (other, table)
        peers += other != row && other->role == row->role && has_enough(run, other->samples);
    vec_each (other, table)
        if (other != row && other->role == row->role && has_enough(run, other->samples) &&
            seen++ * MOST_PEERS >= comparison.count * peers && comparison.count < MOST_PEERS) {
            comparison.peers[comparison.count++] = other->samples;
            comparison.peer_samples += other->samples->count;
        }
    comparison.peer_samples *= comparison.count > 2 ? 0.7 : 1; /* a median is less exact than a mean */
    return comparison;
}

/* With `waits`, lines that are not known for waits by their names are searched too. */
static void judge(const struct run *run, waiting_table *table, struct rank_waiting *row, frame_set *waits)
{
    struct comparison comparison = compare(run, table, row);
    row->compared = comparison.count && has_enough(run, row->samples);
    if (!row->compared)
        return;
    struct gap named = gap_in(&comparison, &(frame_set){0}, true);
    row->straggler =
        is_clear(named, CLEAR) || (waits && named.errors > -NOTICEABLE && find_unnamed_waits(&comparison, waits));
    if (row->straggler)
        find_differences(&comparison, row);
}

/* If most of a role's ranks are behind the rest, it is the rest that have too little to do. */
static void excuse_majorities(waiting_table *table)
{
    size_t members[MOST_PEERS + 1] = {0}, stragglers[MOST_PEERS + 1] = {0};
    vec_each (row, table) {
        members[row->role] += row->compared;
        stragglers[row->role] += row->straggler;
    }
    vec_each (row, table)
        if (2 * stragglers[row->role] > members[row->role] || row->role == MOST_PEERS)
            row->straggler = row->compared = false;
}

static void measure_waiting(const struct run *run, waiting_table *table, const frame_set *waits)
{
    bool known = false;
    vec_each (row, table) {
        row->percent = 100 * share_in(row->samples, waits, true);
        known |= row->percent > 0;
        for (size_t at = 0; at < MIN_OF(waits->count, WAITING_UNNAMED); at++)
            row->unnamed_waits[at] = waits->items[at];
    }
    vec_each (row, table) {
        struct comparison comparison = row->straggler ? compare(run, table, row) : (struct comparison){0};
        row->peers_percent = comparison.count ? 100 * gap_in(&comparison, waits, true).peers : NAN;
        row->percent = known ? row->percent : NAN;
    }
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct rank_waiting *)a)->samples->rank - ((const struct rank_waiting *)b)->samples->rank;
}

waiting_table run_waiting(const struct run *run, int pass)
{
    waiting_table table = {0};
    frame_set waits = {0};
    bool seen[RUN_MAX_RANKS] = {0};
    for (size_t count = RUN_COUNT_UNTIL(&run->stack_log.samples, run->now); count; count--) {
        const struct rank_samples *samples = &run->stack_log.samples.items[count - 1];
        if (samples->pass == pass && !seen[samples->rank])
            vec_push(&table, (struct rank_waiting){samples});
        seen[samples->rank] |= samples->pass == pass;
    }
    vec_sort(&table, by_rank);
    assign_roles(&table);
    /* Where the named waits show a straggler they are the true ones, and a search could add only what chance made. */
    bool named = false;
    vec_each (row, &table) {
        judge(run, &table, row, NULL);
        named |= row->straggler;
    }
    for (size_t at = 0; !named && at < table.count; at++)
        judge(run, &table, &table.items[at], &waits);
    excuse_majorities(&table);
    measure_waiting(run, &table, &waits);
    vec_free(&waits);
    return table;
}

bool waiting_counts_frame(const struct rank_waiting *row, const struct stack_frame *frame)
{
    bool counted = stack_frame_is_wait(frame);
    for (size_t at = 0; at < WAITING_UNNAMED && row->unnamed_waits[at]; at++)
        counted |= stack_frame_equal(row->unnamed_waits[at], frame);
    return counted;
}

void waiting_describe(const struct rank_waiting *row, struct buf *out)
{
    const struct frame_difference *first = &row->differences[0];
    buf_printf(out, "it waits %.0f%% of the time and its peers %.0f%%", row->percent, row->peers_percent);
    if (!first->frame)
        return;
    buf_add_text(out, "; it is in ");
    stack_frame_describe(first->frame, out);
    buf_printf(out, " for %.0f%%, and they for %.0f%%", first->percent, first->peers_percent);
}
