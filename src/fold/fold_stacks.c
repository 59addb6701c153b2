#include "fold/fold_stacks.h"

#include <math.h>

#include "fold/fold_state.h"

#define LONGEST_NAME 200
#define MOST_NAMES 20000
#define MOST_SAMPLES 60000

static int count_within(const cJSON *number, int most)
{
    double value = cJSON_GetNumberValue(number);
    return value >= 0 && value <= most ? (int)value : -1;
}

static int name_index(const char *const *names, const char *name)
{
    for (int at = 0; names[at]; at++)
        if (text_equal(names[at], name))
            return at;
    return -1;
}

/* The end of a long path says the most. */
static const char *keep_name(struct fold *fold, const char *name)
{
    struct run *run = fold->run;
    struct slice text = slice_of(name);
    size_t before = run->texts.count;
    text = slice_after(text, text.length > LONGEST_NAME ? text.length - LONGEST_NAME : 0);
    const char *kept =
        fold_text(fold, run->stack_log.names < MOST_NAMES || map_find(&run->texts, text) ? text : slice_of("?"));
    run->stack_log.names += run->texts.count - before;
    return kept;
}

/* Rows of [function, file, line], and for `samples` above 0 then the counts [total, own]. */
static stack_frames read_frames(struct fold *fold, const cJSON *record, int samples)
{
    stack_frames frames = {0};
    const cJSON *row, *rows = json_at(record, "frames");
    int unspent = samples;
    cJSON_ArrayForEach (row, rows) {
        const char *function = cJSON_GetStringValue(cJSON_GetArrayItem(row, 0));
        const char *file = cJSON_GetStringValue(cJSON_GetArrayItem(row, 1));
        int line = count_within(cJSON_GetArrayItem(row, 2), INT32_MAX);
        int total = samples ? count_within(cJSON_GetArrayItem(row, 3), samples) : 0;
        int own = samples ? count_within(cJSON_GetArrayItem(row, 4), MIN_OF(total, unspent)) : 0;
        if (!function || !file || own < 0 || frames.count == STACK_MAX_FRAMES)
            continue;
        unspent -= own;
        vec_push(&frames, (struct stack_frame){keep_name(fold, function), keep_name(fold, file), MAX_OF(line, 0),
                                               (uint16_t)total, (uint16_t)own});
    }
    if (frames.count) /* a day brings thousands of these lists */
        frames.items = mem_resize(frames.items, frames.capacity = frames.count, sizeof *frames.items);
    return frames;
}

/* A log says which pass it is in. Telemetry belongs to the newest pass that had begun by then and is not another
 * pod's own. */
static int pass_of_line(const struct fold *fold)
{
    const struct run *run = fold->run;
    size_t count = run->passes.count;
    if (fold->stream->identity.role != STREAM_TELEMETRY && fold->stream->last_pass != NO_PASS)
        return fold->stream->last_pass;
    for (const char *pod = fold->stream->identity.pod; count; count--) {
        const struct pass *pass = &run->passes.items[count - 1];
        if (!(fold->time && pass->time > fold->time) && (!pod || !pass->info.pod || pass->info.pod == pod))
            break;
    }
    return (int)count - 1;
}

void fold_take_stack(struct fold *fold, const cJSON *record)
{
    int rank = count_within(json_at(record, "rank"), RUN_MAX_RANKS - 1);
    int source = name_index(stack_source_names, json_text(record, "source"));
    const char *state = json_text(record, "state");
    if (rank < 0 || source < 0 || fold->time <= 0)
        return;
    stack_log_add_stack(&fold->run->stack_log, (struct rank_stack){.moment = fold->run->now,
                                                                   .rank = rank,
                                                                   .pass = pass_of_line(fold),
                                                                   .pod = fold->stream->identity.pod,
                                                                   .time = fold->time,
                                                                   .source = (enum stack_source)source,
                                                                   .routine = json_true(record, "routine"),
                                                                   .state = state ? keep_name(fold, state) : NULL,
                                                                   .frames = read_frames(fold, record, 0)});
}

void fold_take_samples(struct fold *fold, const cJSON *record)
{
    int rank = count_within(json_at(record, "rank"), RUN_MAX_RANKS - 1);
    int count = count_within(json_at(record, "samples"), MOST_SAMPLES);
    if (rank < 0 || count <= 0)
        return;
    stack_log_add_samples(&fold->run->stack_log, (struct rank_samples){.moment = fold->run->now,
                                                                       .rank = rank,
                                                                       .pass = pass_of_line(fold),
                                                                       .pod = fold->stream->identity.pod,
                                                                       .count = count,
                                                                       .steady = json_true(record, "steady"),
                                                                       .frames = read_frames(fold, record, count)});
}

void fold_on_samples(struct fold *fold, const struct event *event)
{
    struct slice text = event_text(event, FIELD_text);
    cJSON *record = json_parse(text.data ? text.data : "", text.length, &(struct error){0});
    fold_take_samples(fold, record);
    cJSON_Delete(record);
}

void fold_take_silence(struct fold *fold, const cJSON *record)
{
    int verdict = name_index(silence_verdict_names, json_text(record, "verdict"));
    double seconds = json_number(record, "seconds");
    if (verdict < 0 || fold->time <= 0 || !(seconds >= 0 && seconds < 1e9))
        return;
    stack_log_add_silence(&fold->run->stack_log,
                          (struct noted_silence){fold->run->now, (enum silence_verdict)verdict, fold->time, seconds,
                                                 fold_text(fold, slice_of(json_text_or(record, "message", ""))),
                                                 fold_text(fold, slice_of(json_text(record, "pod")))});
}
