/* Which pass a pass file tells of. */
#include "fold/fold_state.h"

static enum pass_kind file_kind(const struct fold_stream *stream)
{
    for (int kind = 0; pass_kind_names[kind]; kind++)
        if (text_equal(json_text(stream->file, "kind"), pass_kind_names[kind]))
            return (enum pass_kind)kind;
    return PASS_OTHER;
}

static bool attended(const struct fold_stream *log, int pass)
{
    vec_each (own, &log->attended)
        if (*own == pass)
            return true;
    return false;
}

/* The log's pass that a file tells of: the newest of its kind, or else the one under way if nothing says otherwise. */
static int pass_for_file(const struct fold *fold, const struct fold_stream *stream)
{
    enum pass_kind kind = file_kind(stream);
    const struct fold_stream *log = fold_log_of(fold, stream);
    int current = log->pass;
    for (int pass = (int)fold->run->passes.count - 1; kind != PASS_OTHER && pass > stream->last_pass; pass--) {
        const struct pass_info *info = info_of(fold, pass);
        if (info->kind == kind && text_equal(info->side, json_text(stream->file, "side")) &&
            (fold->several_logs ? attended(log, pass) : !info->file))
            return pass;
    }
    if (current == NO_PASS && fold->log_ended)
        current = log->last_pass;
    if (current <= stream->last_pass)
        return NO_PASS;
    const struct pass_info *info = info_of(fold, current);
    bool same_file = info->file == stream->name;
    return (!info->file || same_file) && (kind == PASS_OTHER || info->kind == PASS_OTHER) ? current : NO_PASS;
}

void fold_name_pass_after_file(struct fold *fold, const struct fold_stream *stream, int pass)
{
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (stream->identity.role == STREAM_PASS_FILE)
        info->file = stream->name;
    if (info->kind == PASS_OTHER && !info->announced) {
        info->kind = file_kind(stream);
        info->side = fold_text(fold, slice_of(json_text(stream->file, "side")));
    }
}

bool fold_stream_ready(struct fold *fold, size_t number)
{
    struct fold_stream *stream = fold->streams.items[number];
    if (stream->identity.role != STREAM_PASS_FILE || !fold->has_log || stream->last_pass != NO_PASS)
        return true;
    int pass = pass_for_file(fold, stream);
    if (pass == NO_PASS)
        return fold->log_ended;
    fold_name_pass_after_file(fold, stream, pass);
    fold_enter_pass(stream, pass);
    return true;
}

int fold_pass_begun_elsewhere(const struct fold *fold)
{
    int newest = (int)fold->run->passes.count - 1;
    if (!fold->has_log)
        return NO_PASS;
    if (fold->stream->identity.role == STREAM_PASS_FILE)
        return pass_for_file(fold, fold->stream);
    return newest > fold->stream->last_pass && !fold->passes.items[newest].in_log ? newest : NO_PASS;
}
