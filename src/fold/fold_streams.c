/* A run's streams: adding them, giving their lines moments, and what Kubernetes says of them and of the Job. */
#include "fold/fold_state.h"

enum {
    /* Until a run has this many stretches, every line gets its moment at once. From then on, lines that mean nothing
     * wait for one that does, or until there are many, so that interleaved streams cost memory by facts, not lines. */
    EXACT_STRETCHES = 32 << 10,
    MOST_UNPLACED = 1024,
};

static const char *make_label(struct fold *fold, const struct stream_identity *identity)
{
    struct buf label = {0};
    if (identity->name || !identity->pod)
        return identity->name;
    buf_add_text(&label, identity->pod);
    if (identity->container)
        buf_printf(&label, "/%s", identity->container);
    if (identity->attempt)
        buf_printf(&label, " (restart %d)", identity->attempt);
    const char *kept = fold_text(fold, slice_of(buf_text(&label)));
    buf_free(&label);
    return kept;
}

void fold_set_identity(struct fold *fold, size_t number, struct stream_identity identity)
{
    struct run_stream *kept = &fold->run->stream_table.items[number];
    identity.name = fold_text(fold, slice_of(identity.name));
    identity.pod = fold_text(fold, slice_of(identity.pod));
    identity.container = fold_text(fold, slice_of(identity.container));
    fold->streams.items[number]->identity = kept->identity = identity;
    kept->label = make_label(fold, &identity);
    fold_seat_stream(fold, fold->streams.items[number]);
}

size_t fold_new_stream(struct fold *fold)
{
    struct fold_stream *stream = mem_alloc(sizeof *stream);
    stream->number = fold->streams.count;
    stream->pass = stream->last_pass = stream->report_pass = stream->gap.before = NO_PASS;
    stream->node = -1;
    stream->ties.owner.rank = NO_RANK;
    vec_push(&fold->streams, stream);
    if (stream->number == fold->run->stream_table.count)
        vec_push(&fold->run->stream_table,
                 (struct run_stream){.moment = fold->run->now, .stored_in = stream->number, .ending.exit_code = -1});
    return stream->number;
}

static void add_event(struct fold *fold, nanos time, char *text)
{
    nanos line_time = fold->time;
    fold->time = time ? time : fold->newest_time;
    fold_add_note(fold, NOTE_POD, slice_of(text));
    fold->time = line_time;
    free(text);
}

static void retire_earlier_attempts(struct fold *fold, const struct fold_stream *stream)
{
    const struct stream_identity *own = &stream->identity;
    bool is_news = false;
    for (size_t at = 0; own->role == STREAM_LOG && own->pod && own->attempt && at < fold->streams.count; at++) {
        struct fold_stream *other = fold->streams.items[at];
        /* In a replay every attempt is there from the start, and an earlier one counts until it has been read. */
        if (other->identity.role == STREAM_LOG && other->identity.pod == own->pod &&
            other->identity.container == own->container && other->identity.attempt < own->attempt &&
            (stream->lines || stream->drained || other->drained))
            is_news |= fold_retire_stream(fold, other);
    }
    if (is_news)
        add_event(fold, 0,
                  mem_printf("container %s of pod %s was restarted", own->container ? own->container : "-", own->pod));
}

void fold_begin_log(struct fold *fold)
{
    retire_earlier_attempts(fold, fold->stream);
}

size_t fold_add_stream(struct fold *fold, const struct stream_identity *identity)
{
    bool is_log = identity->role == STREAM_LOG, is_benchmark = is_benchmark_log(identity);
    /* A run starts with a log that nobody has claimed, so that there is always one to show. */
    size_t number = is_benchmark && !fold->has_log ? RUN_FIRST_LOG : fold_new_stream(fold);
    struct fold_stream *stream = fold->streams.items[number];
    struct stream_identity named = *identity;
    named.name = is_log ? NULL : identity->name;
    fold_set_identity(fold, number, named);
    stream->file = identity->role == STREAM_TELEMETRY ? NULL : rules_file(fold->rules, identity->name);
    stream->name = is_log && !stream->file ? NULL : fold_text(fold, slice_of(identity->name));
    fold->has_log |= is_benchmark;
    retire_earlier_attempts(fold, stream);
    return number;
}

void fold_expect_log(struct fold *fold, const char *name)
{
    fold_add_stream(fold, &(struct stream_identity){.name = name});
}

void fold_place_lines(struct fold *fold, size_t stream)
{
    struct run *run = fold->run;
    struct run_stream *kept = &run->stream_table.items[stream];
    const struct stretch *last = vec_last(&run->stretches);
    if (kept->placed == kept->lines)
        return;
    if (!last || last->stream != stream)
        vec_push(&run->stretches, (struct stretch){run->now + 1, kept->placed + 1, (uint32_t)stream});
    run->now += kept->lines - kept->placed;
    kept->placed = kept->lines;
}

void fold_count_lines(struct fold *fold, size_t stream, uint32_t count)
{
    struct run *run = fold->run;
    struct run_stream *kept = &run->stream_table.items[stream];
    kept->lines += count;
    fold->lines += count;
    if (run->stretches.count < EXACT_STRETCHES || run->stretches.items[run->stretches.count - 1].stream == stream ||
        kept->lines - kept->placed >= MOST_UNPLACED || fold->observer)
        fold_place_lines(fold, stream);
}

void fold_stream_drained(struct fold *fold, size_t stream)
{
    fold->streams.items[stream]->drained = true;
    fold_place_lines(fold, stream);
    fold->events++;
    const struct stream_identity *own = &fold->streams.items[stream]->identity;
    vec_each (later, &fold->streams)
        if (own->pod && (*later)->identity.pod == own->pod && (*later)->identity.attempt > own->attempt)
            retire_earlier_attempts(fold, *later);
}

struct ending fold_copy_ending(struct fold *fold, const struct ending *ending)
{
    struct ending copy = *ending;
    copy.reason = fold_text(fold, slice_of(ending->reason));
    copy.message = fold_text(fold, slice_of(ending->message));
    return copy;
}

void fold_end_stream(struct fold *fold, size_t stream, const struct ending *ending)
{
    struct run_stream *kept = &fold->run->stream_table.items[stream];
    kept->ending = fold_copy_ending(fold, ending);
    kept->ended_at = fold->run->now;
    const struct fold_stream *own = fold->streams.items[stream];
    if (own->last_words.length) {
        kept->last_words = fold_text(fold, slice_of(buf_text(&own->last_words)));
        kept->last_words_at = own->last_words_at;
    }
    retire_earlier_attempts(fold, own);
}

void fold_replace_pod(struct fold *fold, const char *pod, nanos time)
{
    bool is_news = false;
    vec_each (stream, &fold->streams)
        if (text_equal((*stream)->identity.pod, pod))
            is_news |= fold_retire_stream(fold, *stream);
    if (is_news)
        add_event(fold, time, mem_printf("the Job replaced pod %s", pod));
}

void fold_set_job(struct fold *fold, const struct job_condition *condition)
{
    enum job_status before = fold->run->info.job.status;
    fold_edit_run(fold)->job = (struct job_condition){condition->status, fold_text(fold, slice_of(condition->reason)),
                                                      fold_text(fold, slice_of(condition->message)), condition->time};
    if (condition->status == JOB_STATUS_SUSPENDED && before != JOB_STATUS_SUSPENDED)
        add_event(fold, condition->time, mem_strdup("the Job was suspended"));
    else if (condition->status == JOB_STATUS_ACTIVE && before == JOB_STATUS_SUSPENDED)
        add_event(fold, condition->time, mem_strdup("the Job was resumed"));
}

void fold_set_nodes(struct fold *fold, int nodes, int ranks_each)
{
    if (nodes > 1 && ranks_each > 0 && nodes <= RUN_MAX_RANKS / ranks_each) {
        fold->nodes.count = nodes;
        fold->nodes.ranks_each = ranks_each;
    }
}
