/* Which pass a pass file tells of: see fold_files.h. */
#include "fold/fold_state.h"

/* The log's last lines of one launch may be stamped this long after the next has started. */
#define STAMP_LAG (150 * MILLISECOND)

bool fold_is_file_beside_log(const struct fold *fold, const struct fold_stream *stream)
{
    return fold->has_log && stream->identity.role == STREAM_PASS_FILE;
}

void fold_set_owner(struct fold *fold, size_t stream, const struct file_owner *owner)
{
    fold->streams.items[stream]->ties.owner = *owner;
    fold->events++;
}

void fold_hold_stream(struct fold *fold, size_t stream, bool held)
{
    fold->streams.items[stream]->ties.held = held;
    fold->events++;
}

bool fold_stream_ready(struct fold *fold, size_t number)
{
    struct fold_stream *stream = fold->streams.items[number];
    const struct file_owner *owner = &stream->ties.owner;
    if (!fold_is_file_beside_log(fold, stream))
        return true;
    if (owner->writer == WRITER_RANKS && !owner->first_line)
        return false;
    if (!stream->ties.held)
        return true;
    /* A log that is never quiet shows by its stamps that it has caught up. */
    const struct fold_stream *log = fold_log_of(fold, stream);
    return log->drained || (owner->seen && stream->last_pass == NO_PASS && log->ties.newest_time > owner->seen) ||
           (stream->pass != NO_PASS && stream->pass == log->pass && !owner->shared);
}

struct visit *fold_find_visit(struct fold_stream *log, int pass)
{
    enum { LOOK_BACK = 16 };
    struct file_ties *ties = &log->ties;
    for (size_t back = 1; back <= MIN_OF(ties->visits.count, LOOK_BACK); back++)
        if (ties->visits.items[ties->visits.count - back].pass == pass)
            return &ties->visits.items[ties->visits.count - back];
    for (size_t back = 1; back <= MIN_OF(ties->unlogged.count, LOOK_BACK); back++)
        if (ties->unlogged.items[ties->unlogged.count - back].pass == pass)
            return &ties->unlogged.items[ties->unlogged.count - back];
    return NULL;
}

int fold_launcher_of(const struct fold_stream *file)
{
    return file->ties.owner.launcher ? file->ties.owner.launcher : -(int)file->number;
}

static bool is_free_for(const struct fold_stream *file, const struct visit *visit)
{
    return visit->pass > file->last_pass && (!visit->launcher || visit->launcher == fold_launcher_of(file));
}

static int pass_for_file(const struct fold *fold, struct fold_stream *file)
{
    const struct file_ties *log = &fold_log_of(fold, file)->ties;
    const struct file_owner *owner = &file->ties.owner;
    /* Only a file's first launch was seen to start. Of a later one, the time of this line must do. */
    bool first = file->last_pass == NO_PASS && owner->seen;
    nanos seen = first ? owner->seen : fold->time;
    size_t count = log->visits.count;
    if (file->ties.banner) {
        const struct visit *visit = vec_last(&log->visits);
        bool same = visit && fold->run->passes.items[visit->pass].info.title == file->ties.banner;
        return same && is_free_for(file, visit) ? visit->pass : NO_PASS;
    }
    vec_each (visit, &log->unlogged)
        if (visit->launcher == fold_launcher_of(file) && visit->pass > file->last_pass)
            return visit->pass;
    while (count && log->visits.items[count - 1].entered > seen)
        count--;
    if (count) {
        const struct visit *visit = &log->visits.items[count - 1];
        /* A banner that came just now is this launch's, however soon it spoke. */
        bool just_announced =
            fold->run->passes.items[visit->pass].info.announced && visit->entered > owner->started - STAMP_LAG;
        bool of_earlier_launch =
            first && visit->spoke && visit->spoke < owner->started + (just_announced ? 0 : STAMP_LAG);
        if ((!visit->left || visit->left > seen) && !of_earlier_launch && is_free_for(file, visit))
            return visit->pass;
    }
    /* With no banner, the log begins a pass only when a line of it comes through. */
    const struct visit *next = count < log->visits.count ? &log->visits.items[count] : NULL;
    return next && !fold->run->passes.items[next->pass].info.announced && is_free_for(file, next) ? next->pass
                                                                                                  : NO_PASS;
}

int fold_pass_begun_elsewhere(const struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    if (fold_is_file_beside_log(fold, stream))
        return pass_for_file(fold, stream);
    const struct visit *newest = vec_last(&stream->ties.unlogged);
    return newest && newest->pass > stream->last_pass && fold->run->passes.items[newest->pass].info.unlogged
               ? newest->pass
               : NO_PASS;
}

/* With no log, a file's name is all that says what it holds. */
static void name_pass_after_file(struct fold *fold, const struct fold_stream *stream, int pass)
{
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (info->kind != PASS_OTHER || info->announced)
        return;
    for (int kind = 0; pass_kind_names[kind]; kind++)
        if (text_equal(json_text(stream->file, "kind"), pass_kind_names[kind]))
            info->kind = (enum pass_kind)kind;
    info->side = fold_text(fold, slice_of(json_text(stream->file, "side")));
}

void fold_tie_pass(struct fold *fold, int pass, bool is_new)
{
    struct fold_stream *stream = fold->stream;
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (stream->identity.role == STREAM_PASS_FILE && (!info->file || stream->ties.owner.rank <= 0))
        info->file = stream->name;
    if (!fold_is_file_beside_log(fold, stream)) {
        info->unlogged = false;
        name_pass_after_file(fold, stream, pass);
    } else if (is_new) {
        info->unlogged = true;
        vec_push(&fold_log_of(fold, stream)->ties.unlogged,
                 (struct visit){.pass = pass, .entered = fold->time, .launcher = fold_launcher_of(stream)});
    }
}
