/* Several pods in one run. They print the same banners, so a log joins the pass or phase that another pod's has begun.
 * Pods that turn out to have the same ranks are worlds of their own, and fold_claim_rank then parts them. */
#include "fold/fold_state.h"

enum { LOOK_AHEAD = 64 }; /* passes or phases that a pod may have left out */

static struct run_stream *kept_of(const struct fold *fold, const struct fold_stream *stream)
{
    return &fold->run->stream_table.items[stream->number];
}

/* A pod that takes over an index, like a container that starts again, begins passes of its own. */
static void take_seat(struct fold *fold, struct fold_stream *stream)
{
    const struct stream_identity *own = &stream->identity;
    stream->seat = own->pod ? ++fold->seats : fold->streams.items[RUN_FIRST_LOG]->seat;
    vec_each (entry, &fold->streams) {
        const struct fold_stream *other = *entry;
        bool same_index = own->indexed && other->identity.indexed && own->index == other->identity.index;
        if (other == stream || !own->pod || (other->identity.pod != own->pod && !same_index))
            continue;
        stream->seat = other->seat;
    }
}

void fold_seat_stream(struct fold *fold, struct fold_stream *stream)
{
    take_seat(fold, stream);
    vec_each (other, &fold->streams)
        fold->several_logs |= *other != stream && is_benchmark_log(&stream->identity) && (*other)->identity.pod &&
                              is_benchmark_log(&(*other)->identity);
}

struct fold_stream *fold_log_of(const struct fold *fold, const struct fold_stream *stream)
{
    vec_each (log, &fold->streams)
        if (is_benchmark_log(&(*log)->identity) &&
            (*log == stream ||
             (stream->identity.role != STREAM_LOG && stream->identity.pod &&
              (*log)->identity.pod == stream->identity.pod && (*log)->identity.attempt == stream->identity.attempt)))
            return *log;
    return fold->streams.items[RUN_FIRST_LOG];
}

/* The first pass and phase that no log in this stream's seat has been through. */
static struct reach seat_reach(const struct fold *fold)
{
    struct reach reach = {0};
    vec_each (other, &fold->streams)
        if ((*other)->seat == fold->stream->seat) {
            reach.pass = MAX_OF(reach.pass, (*other)->reach.pass);
            reach.phase = MAX_OF(reach.phase, (*other)->reach.phase);
        }
    return reach;
}

static bool can_join(const struct fold *fold, size_t pass)
{
    const struct pass_state *state = &fold->passes.items[pass];
    return state->in_log && !state->parted && !fold->run->passes.items[pass].info.superseded;
}

int fold_peer_pass(const struct fold *fold, const char *title)
{
    const struct run *run = fold->run;
    if (!fold->several_logs || fold->stream->identity.role != STREAM_LOG)
        return NO_PASS;
    size_t first = seat_reach(fold).pass;
    int found = NO_PASS;
    for (size_t at = first; at < MIN_OF(run->passes.count, first + LOOK_AHEAD); at++) {
        const struct pass *pass = &run->passes.items[at];
        if (!can_join(fold, at))
            continue;
        if (title && pass->info.title == title)
            return (int)at;
        /* With no banner to go by, it is the pass that was under way. */
        if (!title && (found == NO_PASS || (fold->time ? pass->time <= fold->time : !pass->info.ended)))
            found = (int)at;
    }
    return found;
}

bool fold_join_phase(struct fold *fold, const char *title)
{
    const struct run *run = fold->run;
    size_t first = fold->several_logs ? seat_reach(fold).phase : run->phases.count;
    for (size_t at = first; at < MIN_OF(run->phases.count, first + LOOK_AHEAD); at++)
        if (run->phases.items[at].title == title) {
            fold->stream->reach.phase = at + 1;
            return true;
        }
    return false;
}

bool fold_peer_is_in(const struct fold *fold, int pass)
{
    for (size_t at = 0; fold->several_logs && at < fold->streams.count; at++) {
        const struct fold_stream *other = fold->streams.items[at];
        if (other != fold->stream && other->pass == pass && is_benchmark_log(&other->identity) && !other->drained)
            return true;
    }
    return false;
}

void fold_attend_pass(struct fold *fold, int pass)
{
    struct fold_stream *stream = fold->stream;
    if (pass == NO_PASS || stream->identity.role != STREAM_LOG)
        return;
    fold->passes.items[pass].in_log = true;
    fold->passes.items[pass].logs += !kept_of(fold, stream)->replaced;
    if (!fold->passes.items[pass].parted)
        stream->reach.pass = (size_t)pass + 1;
    vec_push(&stream->attended, pass);
    if (fold->run->passes.items[pass].info.superseded != !fold->passes.items[pass].logs)
        fold_edit_pass(fold, pass)->superseded = !fold->passes.items[pass].logs;
}

void fold_leave_pass(struct fold *fold, struct fold_stream *log, int pass)
{
    if (!log->attended.count || *vec_last(&log->attended) != pass)
        return;
    log->attended.count--;
    if (!kept_of(fold, log)->replaced && !--fold->passes.items[pass].logs)
        fold_edit_pass(fold, pass)->superseded = true;
}

bool fold_retire_stream(struct fold *fold, struct fold_stream *stream)
{
    struct run_stream *kept = kept_of(fold, stream);
    if (kept->replaced)
        return false;
    kept->replaced = true;
    kept->replaced_at = fold->run->now;
    vec_each (pass, &stream->attended)
        if (!--fold->passes.items[*pass].logs) {
            struct pass_info *info = fold_edit_pass(fold, *pass);
            info->superseded = info->ended = true;
        }
    fold_update_done(fold);
    return true;
}

static void mark_done(struct fold *fold, const struct fold_stream *log, bool done)
{
    struct run_stream *kept = kept_of(fold, log);
    kept->done_at = kept->done == done ? kept->done_at : fold->run->now;
    kept->done = done;
}

void fold_set_done(struct fold *fold, bool done)
{
    mark_done(fold, fold_log_of(fold, fold->stream), done);
    fold_update_done(fold);
}

void fold_set_all_done(struct fold *fold, bool done)
{
    vec_each (log, &fold->streams)
        if (!kept_of(fold, *log)->replaced)
            mark_done(fold, *log, done);
    fold_update_done(fold);
}

/* A pod that prints no banners is not expected to print the end marker either. */
void fold_update_done(struct fold *fold)
{
    bool any = false, all = true;
    vec_each (stream, &fold->streams) {
        const struct run_stream *kept = kept_of(fold, *stream);
        if (kept->replaced || !is_benchmark_log(&kept->identity))
            continue;
        any |= kept->done;
        all &= kept->done || !(*stream)->reach.phase;
    }
    if (fold->run->info.done != (any && all))
        fold_edit_run(fold)->done = any && all;
}

int fold_first_rank(const struct fold *fold)
{
    if (fold->nodes.count < 2)
        return NO_RANK;
    const struct fold_stream *log = fold_log_of(fold, fold->stream);
    int node = log->node >= 0 ? log->node : log->identity.indexed ? log->identity.index : -1;
    return node >= 0 && node < fold->nodes.count ? node * fold->nodes.ranks_each : NO_RANK;
}

int fold_global_rank(const struct fold *fold, int local, int pass)
{
    int first = fold_first_rank(fold);
    if (local == NO_RANK || first != NO_RANK)
        return local == NO_RANK ? NO_RANK : first + local;
    /* If another pod has the world's first rank, this pod's ranks start at a number that is not known. */
    const struct pass_state *state = pass == NO_PASS ? NULL : &fold->passes.items[pass];
    bool first_is_elsewhere = state && state->owners.count && state->owners.items[0] &&
                              state->owners.items[0] != fold_log_of(fold, fold->stream);
    return first_is_elsewhere ? NO_RANK : local;
}

bool fold_speaks_for_run(struct fold *fold, enum topic topic)
{
    if (!fold->several_logs && fold->speakers[topic])
        return true;
    struct fold_stream *log = fold_log_of(fold, fold->stream);
    if (!fold->speakers[topic] || kept_of(fold, fold->speakers[topic])->replaced)
        fold->speakers[topic] = log;
    return fold->speakers[topic] == log;
}
