#include "source/tap/tap_owners.h"

#include "session/line_reader.h"

#define SEARCHED_BYTES ((uint64_t)2 << 20) /* of a file's end, for the start of its newest launch */

static void publish(struct tap_files *files, const struct tap_file *file)
{
    fold_set_owner(files->session->fold, file->stream->number, &file->owner);
    tap_store_save_index(files);
    session_wake(files->session);
}

bool tap_owners_add(struct tap_files *files, struct tap_file *file, struct file_owner owner)
{
    bool known = file->owner.writer == WRITER_RANKS;
    if (known && owner.launcher == file->owner.launcher) {
        file->unwatched = false;
        return false;
    }
    if (known) {
        file->owner.shared = true;
    } else {
        owner.shared |= file->appended;
        /* Lines that were sent before the launch was seen are not its own. Those still to come may not be either. */
        owner.first_line = file->lines_seen ? (uint32_t)file->lines + 1 : owner.shared ? 0 : 1;
        file->owner = owner;
        file->unwatched = false;
    }
    publish(files, file);
    return true;
}

/* Reads the end of the file as a log by itself. The newest launch began where its last pass does; but if that pass has
 * finished, the launch has yet to print anything. */
static uint32_t find_start(struct tap_files *files, const struct tap_file *file)
{
    struct run *run = run_new();
    struct fold *fold = fold_new(run, files->session->rules);
    struct line_reader reader = {.stream = file->stream, .read_size = 64 << 10};
    uint64_t size = stream_size(file->stream);
    uint32_t lines = 0, own_lines = 0;
    fold_expect_log(fold, NULL);
    line_reader_seek(&reader, size - MIN_OF(size, SEARCHED_BYTES));
    for (struct raw_line line;;) {
        if (line_reader_peek(&reader, &line)) {
            fold_line(fold, 0, line.text, line.plain);
            line_reader_advance(&reader);
            lines++;
        } else if (line_reader_starved(&reader)) {
            break;
        }
    }
    const struct pass *pass = vec_last(&run->passes);
    bool finished = !pass || pass->info.summarized || pass->info.ended;
    vec_each (fault, &run->faults)
        finished |= fault->role == FAULT_EXIT && fault->pass == (int)run->passes.count - 1;
    if (!finished)
        own_lines = lines + 1 - run_locate(run, pass->moment).line;
    line_reader_free(&reader);
    fold_free(fold);
    run_free(run);
    return (uint32_t)(file->lines + 1 - MIN_OF(own_lines, file->lines));
}

static bool lacks_start(const struct tap_file *file)
{
    return file->owner.writer == WRITER_RANKS && !file->owner.first_line;
}

void tap_owners_find_starts(struct tap_files *files)
{
    vec_each (file, &files->list)
        if (lacks_start(file)) {
            file->owner.first_line = find_start(files, file);
            publish(files, file);
        }
}

void tap_owners_give_up(struct tap_files *files)
{
    vec_each (file, &files->list)
        if (lacks_start(file)) {
            file->owner.writer = WRITER_OTHER;
            publish(files, file);
        }
}

/* What a shared file gained while the tap was away may be the output of any number of commands. */
void tap_owners_resume(struct tap_files *files, struct tap_file *file)
{
    if (file->unwatched && file->owner.shared && !file->owner.last_line) {
        file->owner.last_line = (uint32_t)MAX_OF(file->lines, 1);
        publish(files, file);
    }
    file->unwatched = false;
}
