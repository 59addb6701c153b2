#include "model/probe_history.h"

#include <math.h>

#include "model/run.h"

#define BYTES_PER_SECOND 7.0 /* 0.6 MB a day */
#define BURST_BYTES (128.0 * 1024)
#define STALE_AFTER MINUTE

static float to_seconds(nanos span)
{
    return (float)((double)span / (double)SECOND);
}

static nanos to_span(float seconds)
{
    return (nanos)llround((double)seconds * 10) * (SECOND / 10);
}

static bool same_state(const struct probe_history *history, const struct probe_sample *a, const struct probe_sample *b)
{
    bool same = a->rank_count == b->rank_count && a->compilers == b->compilers && a->profilers == b->profilers;
    for (size_t at = 0; same && at < a->rank_count; at++)
        same = history->ranks.items[a->first_rank + at].state == history->ranks.items[b->first_rank + at].state;
    return same;
}

/* The last of three samples has just come: drops the one before it, unless that is worth its room. */
static void thin(struct probe_history *history)
{
    struct probe_sample *next = vec_last(&history->samples), *middle = next - 1, *kept = next - 2;
    double cost = (double)(sizeof *middle + middle->rank_count * sizeof(struct rank_sample));
    bool is_change = !same_state(history, kept, middle) || !same_state(history, middle, next);
    /* Samples that stop and start again must not look as if they had gone on. */
    bool at_gap = next->time - middle->time > STALE_AFTER || middle->time - kept->until > STALE_AFTER;
    history->spent = fmax(history->spent - BYTES_PER_SECOND * fmax(to_seconds(next->time - middle->time), 0), 0);
    if (history->spent < (is_change || at_gap ? BURST_BYTES : BURST_BYTES / 2)) {
        history->spent += cost;
        return;
    }
    if (next->rank_count)
        memmove(history->ranks.items + middle->first_rank, history->ranks.items + next->first_rank,
                next->rank_count * sizeof(struct rank_sample));
    history->ranks.count -= middle->rank_count;
    kept->until = middle->time;
    next->first_rank = middle->first_rank;
    *middle = *next;
    history->samples.count--;
}

void probe_history_add(struct probe_history *history, moment when, const struct probe *probe)
{
    vec_push(&history->samples, (struct probe_sample){.moment = when,
                                                      .first_rank = (uint32_t)history->ranks.count,
                                                      .rank_count = (uint32_t)probe->ranks.count,
                                                      .compilers = probe->compilers,
                                                      .profilers = probe->profilers,
                                                      .captures = probe->captures,
                                                      .captures_total = probe->captures_total,
                                                      .compiler_cpu_percent = (float)probe->compiler_cpu_percent,
                                                      .other_cpu_percent = (float)probe->other_cpu_percent,
                                                      .idle_for = to_seconds(probe->idle_for),
                                                      .no_compiler_for = to_seconds(probe->no_compiler_for),
                                                      .time = probe->sampled_at,
                                                      .until = probe->sampled_at,
                                                      .memory_bytes = probe->memory_bytes,
                                                      .memory_limit_bytes = probe->memory_limit_bytes});
    vec_each (rank, &probe->ranks)
        vec_push(&history->ranks,
                 (struct rank_sample){(uint16_t)rank->rank, (uint16_t)rank->state, rank->pid, (float)rank->cpu_percent,
                                      (float)rank->memory_bytes, to_seconds(rank->state_for)});
    if (history->samples.count >= 3)
        thin(history);
}

void probe_history_free(struct probe_history *history)
{
    vec_free(&history->samples);
    vec_free(&history->ranks);
}

static void clear(struct probe *probe)
{
    *probe = (struct probe){.ranks = probe->ranks,
                            .idle_for = INT64_MAX,
                            .no_compiler_for = INT64_MAX,
                            .memory_bytes = NAN,
                            .memory_limit_bytes = NAN,
                            .captures = -1};
    probe->ranks.count = 0;
}

static bool is_tighter(const struct probe_sample *sample, const struct probe *probe)
{
    if (isnan(probe->memory_bytes) || isnan(sample->memory_limit_bytes) != isnan(probe->memory_limit_bytes))
        return isnan(probe->memory_bytes) || !isnan(sample->memory_limit_bytes);
    if (isnan(sample->memory_limit_bytes))
        return sample->memory_bytes > probe->memory_bytes;
    return sample->memory_bytes * probe->memory_limit_bytes > probe->memory_bytes * sample->memory_limit_bytes;
}

static void merge(struct probe *probe, const struct probe_history *history, const struct probe_sample *sample)
{
    probe->sampled_at = MAX_OF(probe->sampled_at, sample->time);
    probe->compilers += sample->compilers;
    probe->profilers += sample->profilers;
    probe->compiler_cpu_percent += sample->compiler_cpu_percent;
    probe->other_cpu_percent += sample->other_cpu_percent;
    probe->idle_for = MIN_OF(probe->idle_for, to_span(sample->idle_for));
    probe->no_compiler_for = MIN_OF(probe->no_compiler_for, to_span(sample->no_compiler_for));
    if (is_tighter(sample, probe)) {
        probe->memory_bytes = sample->memory_bytes;
        probe->memory_limit_bytes = sample->memory_limit_bytes;
    }
    if (sample->captures > probe->captures) {
        probe->captures = sample->captures;
        probe->captures_total = sample->captures_total;
    }
    for (size_t at = 0; at < sample->rank_count; at++) {
        const struct rank_sample *rank = &history->ranks.items[sample->first_rank + at];
        vec_push(&probe->ranks, (struct probe_rank){.rank = rank->rank,
                                                    .pid = rank->pid,
                                                    .state = (enum rank_state)rank->state,
                                                    .cpu_percent = round((double)rank->cpu_percent * 10) / 10,
                                                    .memory_bytes = rank->memory_bytes,
                                                    .state_for = to_span(rank->state_for),
                                                    .stream = history->stream});
    }
}

static bool has_live_rank(const struct probe_history *history, const struct probe_sample *sample)
{
    for (size_t at = 0; at < sample->rank_count; at++)
        if (history->ranks.items[sample->first_rank + at].state != RANK_EXITED)
            return true;
    return false;
}

static const struct probe_sample *newest_sample(const struct run *run, const struct probe_history *history)
{
    size_t count = RUN_COUNT_UNTIL(&history->samples, run->now);
    return count ? &history->samples.items[count - 1] : NULL;
}

bool probe_history_newest(const struct run *run, const struct probe_history *history, bool ranks_alive,
                          struct probe *probe)
{
    clear(probe);
    for (size_t count = RUN_COUNT_UNTIL(&history->samples, run->now); count; count--)
        if (!ranks_alive || has_live_rank(history, &history->samples.items[count - 1])) {
            merge(probe, history, &history->samples.items[count - 1]);
            return true;
        }
    return false;
}

static int by_rank(const void *a, const void *b)
{
    const struct probe_rank *first = a, *second = b;
    if (first->rank != second->rank)
        return first->rank - second->rank;
    return (first->stream > second->stream) - (first->stream < second->stream);
}

bool run_pod_probe(const struct run *run, const char *pod, struct probe *probe)
{
    nanos now = run->last_time;
    bool any = false;
    clear(probe);
    vec_each (history, &run->probes) {
        const struct probe_sample *sample = newest_sample(run, history);
        now = sample ? MAX_OF(now, sample->time) : now;
    }
    vec_each (history, &run->probes) {
        const struct probe_sample *sample = newest_sample(run, history);
        const struct run_stream *stream = run_stream(run, history->stream);
        if (sample && now - sample->until <= STALE_AFTER && !stream->replaced &&
            (!pod || stream->identity.pod == pod)) {
            merge(probe, history, sample);
            any = true;
        }
    }
    vec_sort(&probe->ranks, by_rank);
    return any;
}

bool run_probe(const struct run *run, struct probe *probe)
{
    return run_pod_probe(run, NULL, probe);
}
