/* Where a stream is: in which pass, and each rank at which prompt. */
#include "fold/fold_state.h"

enum {
    UNKNOWN_SPAN = 1 << 22, /* prompt numbers set aside for each stretch whose real ones are unknown */
    UNKNOWN_SPANS = 500,
};

void fold_enter_pass(struct fold_stream *stream, int pass)
{
    stream->pass = stream->report_pass = pass;
    stream->last_pass = pass == NO_PASS ? stream->last_pass : pass;
    stream->cursors.count = 0;
    stream->lost = stream->progressed = stream->indented = stream->in_headline = false;
    stream->echo = ECHO_NO;
    stream->launch_traced = stream->gap.open = false;
}

int fold_unknown_prompt(struct fold *fold)
{
    return -UNKNOWN_SPAN * (UNKNOWN_SPANS + 1 - fold->unknown_prompts++ % UNKNOWN_SPANS);
}

struct cursor *fold_cursor(struct fold *fold, int rank)
{
    struct fold_stream *stream = fold->stream;
    while (stream->cursors.count <= (size_t)rank)
        vec_push(&stream->cursors, (struct cursor){0});
    struct cursor *cursor = &stream->cursors.items[rank];
    if (!cursor->used)
        *cursor = (struct cursor){.used = true,
                                  .prompt = stream->lost ? fold_unknown_prompt(fold) : -1,
                                  .last_index = INT32_MAX,
                                  .announced = -1};
    return cursor;
}

void fold_lose_place(struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    stream->lost = true;
    vec_each (cursor, &stream->cursors)
        *cursor = (struct cursor){cursor->used, false, fold_unknown_prompt(fold), INT32_MAX, cursor->announced};
    if (stream->pass != NO_PASS)
        fold->passes.items[stream->pass].doubtful = true;
}
