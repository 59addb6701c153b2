/* The queue of files in a pull, whatever route their bytes come by. It decides what is already there, keeps partial
 * copies, verifies a file before naming it, and paces retries. A route claims files and hands over their bytes. */
#ifndef RFTOP_ACTION_PULL_TRANSFER_H
#define RFTOP_ACTION_PULL_TRANSFER_H

#include "action/pull/checksum.h"
#include "action/pull/dest.h"
#include "base/loop.h"

enum file_state { FILE_LISTED, FILE_WAITING, FILE_CLAIMED, FILE_CHECKING, FILE_PULLED, FILE_PRESENT, FILE_FAILED };

struct pull_file {
    char *path;    /* below the run directory; the source's word, so untrusted */
    char *version; /* changes when the content does */
    uint64_t size;
    nanos modified;
    bool wanted;

    enum file_state state;
    uint64_t have; /* bytes in its partial copy */
    int strikes;   /* copies thrown away */
    bool alone;    /* it was in a batch that failed, so a route that makes batches leaves it out of them */
    char *problem; /* why it failed */

    /* The transfer's own. */
    struct checksum checksum;
    struct digest *digest;
    struct buf unwritten; /* counted in `have` */
    int fd;
    bool replaces;
};
typedef VEC(struct pull_file) pull_files;
void pull_files_free(pull_files *files);

struct transfer_totals {
    size_t wanted, pulled, present, failed;
    size_t checksummed, replaced; /* among those pulled */
    uint64_t bytes, bytes_done;   /* of the files to fetch; what is done includes what an earlier pull left */
    uint64_t received;            /* by this pull */
};

/* Called from the loop. */
struct transfer_listener {
    void (*work)(void *context); /* there may be files to claim */
    /* Once, when every file is settled or, with an error, when there is no going on. It may free the transfer. */
    void (*done)(void *context, const struct error *error);
    void *context;
};

struct transfer;

/* Borrows the files and the destination. Fails if what is wanted does not fit. Gives up after `patience` of trouble. */
struct transfer *transfer_start(struct loop *loop, pull_files *files, struct dest *dest, nanos patience,
                                const struct transfer_listener *listener, struct error *error);
/* Partial copies stay for the next pull. Accepts NULL. */
void transfer_free(struct transfer *transfer);
struct transfer_totals transfer_totals(const struct transfer *transfer);
/* What is being retried, or NULL. */
const char *transfer_trouble(const struct transfer *transfer);

/* ---- For routes. Nothing here calls back before it returns. ---- */

/* The next file to fetch, from its byte `have`; NULL if there is none for now. */
struct pull_file *transfer_peek(struct transfer *transfer);
/* Takes that file, until one of finish, return, restart and fail. */
struct pull_file *transfer_claim(struct transfer *transfer);
/* Says before the first write what kind of checksum will come, so that the copy need not be read back. */
void transfer_expect(struct pull_file *file, const struct checksum *like);
/* The bytes must not go past the file's size. */
void transfer_write(struct transfer *transfer, struct pull_file *file, struct slice bytes);
/* Every byte has been written. `checksum` is copied, and may be NULL or none. */
void transfer_finish(struct transfer *transfer, struct pull_file *file, const struct checksum *checksum);
/* Puts it back, to go on from where it is. */
void transfer_return(struct transfer *transfer, struct pull_file *file);
/* Puts it back, to start from nothing; the third time, it fails for that reason. */
void transfer_restart(struct transfer *transfer, struct pull_file *file, const char *why);
void transfer_fail(struct transfer *transfer, struct pull_file *file, const char *why);
/* Trouble that may pass: nothing more is handed out for a while. */
void transfer_back_off(struct transfer *transfer, const struct error *error);
/* Trouble that will not. */
void transfer_abort(struct transfer *transfer, const struct error *error);

#define TRANSFER_CHANGED "it changed while it was being read"

#endif
