#include "action/pull/transfer.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

#define MAX_STRIKES 3
#define FIRST_PAUSE (100 * MILLISECOND)
#define LONGEST_PAUSE (5 * SECOND)
#define WRITE_SIZE ((size_t)128 << 10) /* bytes arrive a TLS record at a time, and each write has its cost */
#define READ_BACK_SIZE ((size_t)64 << 10)
#define READ_BACK_PER_TURN 32

struct transfer {
    struct loop *loop;
    pull_files *files;
    struct dest *dest;
    struct transfer_listener listener;
    struct transfer_totals totals;
    size_t next;                      /* no file before this one is waiting */
    VEC(struct pull_file *) checking; /* copies that are being read back for their checksum */
    struct timer step, pause;
    nanos patience, troubled_since, last_pause;
    struct error trouble, fatal;
};

static void step(void *context);

static void wake(struct transfer *transfer)
{
    if (!timer_waiting(&transfer->step))
        timer_start(&transfer->step, transfer->loop, 0, step, transfer);
}

static struct partial_name partial_of(const struct pull_file *file)
{
    return dest_partial_name(file->path, file->size, file->version);
}

static void close_copy(struct pull_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static void abort_for_disk(struct transfer *transfer, const struct pull_file *file)
{
    struct error error;
    error_format(&error, STATUS_FAILED, "cannot write %s: %s", file->path, strerror(errno));
    transfer_abort(transfer, &error);
}

static bool open_copy(struct transfer *transfer, struct pull_file *file)
{
    if (file->fd >= 0)
        return true;
    struct partial_name name = partial_of(file);
    if ((file->fd = dest_partial_open(transfer->dest, &name)) < 0)
        abort_for_disk(transfer, file);
    return file->fd >= 0;
}

static void flush(struct transfer *transfer, struct pull_file *file)
{
    struct buf *bytes = &file->unwritten;
    if (bytes->length && !transfer->fatal.status && open_copy(transfer, file) &&
        !file_write_all(file->fd, bytes->data, bytes->length))
        abort_for_disk(transfer, file);
    buf_truncate(bytes, 0);
}

static void release(struct transfer *transfer, struct pull_file *file, enum file_state state)
{
    flush(transfer, file);
    buf_free(&file->unwritten);
    close_copy(file);
    digest_free(file->digest);
    checksum_free(&file->checksum);
    file->digest = NULL;
    file->state = state;
    if (state == FILE_WAITING)
        transfer->next = MIN_OF(transfer->next, (size_t)(file - transfer->files->items));
    wake(transfer);
}

static void discard_copy(struct transfer *transfer, struct pull_file *file)
{
    struct partial_name name = partial_of(file);
    dest_partial_remove(transfer->dest, &name);
    buf_free(&file->unwritten);
    transfer->totals.bytes_done -= file->have;
    file->have = 0;
}

static void commit(struct transfer *transfer, struct pull_file *file)
{
    struct partial_name name = partial_of(file);
    if (!dest_partial_has_size(transfer->dest, &name, file->size)) {
        transfer_restart(transfer, file, "its size is not the one that was listed");
        return;
    }
    if (!dest_commit(transfer->dest, &name, file->path, file->modified)) {
        bool in_the_way = errno == ELOOP || errno == ENOTDIR || errno == EISDIR;
        transfer_fail(transfer, file,
                      in_the_way ? "a link, file or directory in the destination is in its way" : strerror(errno));
        return;
    }
    transfer->totals.pulled++;
    transfer->totals.checksummed += file->checksum.kind != CHECKSUM_NONE;
    transfer->totals.replaced += file->replaces;
    release(transfer, file, FILE_PULLED);
}

static void compare(struct transfer *transfer, struct pull_file *file)
{
    unsigned char value[CHECKSUM_MAX_BYTES];
    digest_finish(file->digest, value);
    if (memcmp(value, file->checksum.value, sizeof value) == 0)
        commit(transfer, file);
    else
        transfer_restart(transfer, file, "its checksum does not match");
}

/* A slice of the copy that was not summed as it came. */
static void read_back(struct transfer *transfer)
{
    struct pull_file *file = *vec_last(&transfer->checking);
    char bytes[READ_BACK_SIZE];
    ssize_t got = 1;
    if (!open_copy(transfer, file))
        return;
    for (int reads = 0; reads < READ_BACK_PER_TURN && got > 0; reads++)
        if ((got = pread(file->fd, bytes, sizeof bytes, (off_t)digest_length(file->digest))) > 0)
            digest_add(file->digest, (struct slice){bytes, (size_t)got});
    wake(transfer);
    if (got <= 0) {
        transfer->checking.count--;
        compare(transfer, file);
    }
}

static void step(void *context)
{
    struct transfer *transfer = context;
    const struct transfer_totals *totals = &transfer->totals;
    if (transfer->fatal.status || totals->pulled + totals->present + totals->failed == totals->wanted) {
        struct error fatal = transfer->fatal;
        transfer->listener.done(transfer->listener.context, fatal.status ? &fatal : NULL);
        return;
    }
    if (transfer->checking.count)
        read_back(transfer);
    if (transfer_peek(transfer))
        transfer->listener.work(transfer->listener.context);
}

/* A pull gives a file the source's whole seconds, so any later edit shows. */
static bool is_same(const struct pull_file *file, const struct stat *status)
{
    nanos modified = dest_modified(status);
    return (uint64_t)status->st_size == file->size &&
           (modified == file->modified || modified == file->modified / SECOND * SECOND);
}

static void admit(struct transfer *transfer, struct pull_file *file)
{
    struct stat status;
    struct partial_name name = partial_of(file);
    transfer->totals.wanted++;
    file->replaces = dest_find(transfer->dest, file->path, &status);
    file->have = dest_partial_size(transfer->dest, &name);
    file->state = file->replaces && is_same(file, &status) ? FILE_PRESENT : FILE_WAITING;
    transfer->totals.bytes_done += file->have;
    if (file->have && (file->state == FILE_PRESENT || file->have > file->size))
        discard_copy(transfer, file);
    if (file->state == FILE_PRESENT)
        transfer->totals.present++;
    else
        transfer->totals.bytes += MIN_OF(file->size, UINT64_MAX - transfer->totals.bytes);
}

struct transfer *transfer_start(struct loop *loop, pull_files *files, struct dest *dest, nanos patience,
                                const struct transfer_listener *listener, struct error *error)
{
    struct transfer *transfer = mem_alloc(sizeof *transfer);
    *transfer = (struct transfer){loop, files, dest, *listener, .patience = patience};
    vec_each (file, files) {
        file->fd = -1;
        file->state = FILE_LISTED;
        if (file->wanted)
            admit(transfer, file);
    }
    uint64_t needed = transfer->totals.bytes - transfer->totals.bytes_done, room = dest_free_space(dest);
    if (needed > room) {
        error_format(error, STATUS_FAILED,
                     "not enough free space: %s is needed and %s is free; choose fewer files or another directory",
                     units_bytes((double)needed).text, units_bytes((double)room).text);
        transfer_free(transfer);
        return NULL;
    }
    wake(transfer);
    return transfer;
}

void transfer_free(struct transfer *transfer)
{
    if (!transfer)
        return;
    vec_each (file, transfer->files)
        release(transfer, file, file->state);
    timer_stop(&transfer->step);
    timer_stop(&transfer->pause);
    vec_free(&transfer->checking);
    free(transfer);
}

void pull_files_free(pull_files *files)
{
    vec_each (file, files) {
        free(file->path);
        free(file->version);
        free(file->problem);
    }
    vec_free(files);
}

struct transfer_totals transfer_totals(const struct transfer *transfer)
{
    return transfer->totals;
}

const char *transfer_trouble(const struct transfer *transfer)
{
    return transfer->troubled_since ? transfer->trouble.message : NULL;
}

struct pull_file *transfer_peek(struct transfer *transfer)
{
    if (timer_waiting(&transfer->pause) || transfer->fatal.status)
        return NULL;
    for (; transfer->next < transfer->files->count; transfer->next++)
        if (transfer->files->items[transfer->next].state == FILE_WAITING)
            return &transfer->files->items[transfer->next];
    return NULL;
}

struct pull_file *transfer_claim(struct transfer *transfer)
{
    struct pull_file *file = transfer_peek(transfer);
    if (file)
        file->state = FILE_CLAIMED;
    return file;
}

void transfer_expect(struct pull_file *file, const struct checksum *like)
{
    if (!file->digest && like->kind != CHECKSUM_NONE)
        file->digest = digest_new(like);
}

void transfer_write(struct transfer *transfer, struct pull_file *file, struct slice bytes)
{
    if (!bytes.length)
        return;
    buf_add(&file->unwritten, bytes.data, bytes.length);
    if (file->digest && digest_length(file->digest) == file->have)
        digest_add(file->digest, bytes);
    file->have += bytes.length;
    transfer->totals.bytes_done += bytes.length;
    transfer->totals.received += bytes.length;
    transfer->troubled_since = transfer->last_pause = 0;
    if (file->unwritten.length >= WRITE_SIZE || file->have == file->size)
        flush(transfer, file);
    if (file->have == file->size && file->fd >= 0) {
        buf_free(&file->unwritten);
        if (close(file->fd) != 0) /* some file systems say only now that they are full */
            abort_for_disk(transfer, file);
        file->fd = -1;
    }
}

void transfer_finish(struct transfer *transfer, struct pull_file *file, const struct checksum *checksum)
{
    if (transfer->fatal.status || (!file->size && !open_copy(transfer, file)))
        return;
    if (checksum)
        checksum_copy(&file->checksum, checksum);
    transfer_expect(file, &file->checksum);
    if (file->checksum.kind == CHECKSUM_NONE) {
        commit(transfer, file);
    } else if (digest_length(file->digest) == file->size) {
        compare(transfer, file);
    } else {
        file->state = FILE_CHECKING;
        vec_push(&transfer->checking, file);
        wake(transfer);
    }
}

void transfer_return(struct transfer *transfer, struct pull_file *file)
{
    release(transfer, file, FILE_WAITING);
}

void transfer_restart(struct transfer *transfer, struct pull_file *file, const char *why)
{
    discard_copy(transfer, file);
    if (++file->strikes < MAX_STRIKES)
        transfer_return(transfer, file);
    else
        transfer_fail(transfer, file, why);
}

void transfer_fail(struct transfer *transfer, struct pull_file *file, const char *why)
{
    mem_replace(&file->problem, why);
    transfer->totals.failed++;
    transfer->totals.bytes -= file->size;
    transfer->totals.bytes_done -= file->have;
    release(transfer, file, FILE_FAILED);
}

static void resume(void *context)
{
    wake(context);
}

void transfer_back_off(struct transfer *transfer, const struct error *error)
{
    nanos now = clock_steady();
    transfer->trouble = *error;
    if (!transfer->troubled_since)
        transfer->troubled_since = now;
    if (now - transfer->troubled_since >= transfer->patience) {
        transfer_abort(transfer, error);
    } else if (!timer_waiting(&transfer->pause)) {
        transfer->last_pause = MIN_OF(MAX_OF(2 * transfer->last_pause, FIRST_PAUSE), LONGEST_PAUSE);
        timer_start(&transfer->pause, transfer->loop, transfer->last_pause, resume, transfer);
    }
}

void transfer_abort(struct transfer *transfer, const struct error *error)
{
    if (!transfer->fatal.status)
        transfer->fatal = *error;
    wake(transfer);
}
