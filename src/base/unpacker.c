#include "base/unpacker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/mem.h"

struct unpacker *unpacker_new(int fd, struct error *error)
{
    struct unpacker *unpacker = mem_alloc(sizeof *unpacker);
    if (!(unpacker->file = gzdopen(fd, "rb"))) {
        close(fd);
        error_format(error, STATUS_USAGE, "out of memory. Raise the memory limit.");
    } else if ((unpacker->archive = libarchive_reader(error))) {
        gzbuffer(unpacker->file, sizeof unpacker->block / 2); /* any more, and zlib would copy each block again */
        return unpacker;
    }
    unpacker_free(unpacker);
    return NULL;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->archive)
        libarchive.read_free(unpacker->archive);
    if (unpacker->file)
        gzclose_r(unpacker->file);
    free(unpacker);
}

/* Trouble is passed off as the end, or libarchive would drop what it has read ahead. */
static la_ssize_t read_block(struct archive *archive, void *context, const void **block)
{
    struct unpacker *unpacker = context;
    (void)archive;
    *block = unpacker->block;
    int length = unpacker->drained ? 0 : gzread(unpacker->file, unpacker->block, sizeof unpacker->block);
    unpacker->drained = length < (int)sizeof unpacker->block;
    unpacker->read_errno = length < 0 ? errno : unpacker->read_errno;
    return MAX_OF(length, 0);
}

int unpacker_start(struct unpacker *unpacker)
{
    return libarchive.read_open(unpacker->archive, unpacker, NULL, read_block, NULL);
}

const char *unpacker_trouble(const struct unpacker *unpacker, bool failed)
{
    int code;
    gzerror(unpacker->file, &code);
    if (code == Z_ERRNO)
        return strerror(unpacker->read_errno);
    if (code == Z_BUF_ERROR)
        return "truncated gzip input";
    if (code == Z_OK && !failed)
        return NULL;
    const char *words = code == Z_OK ? libarchive.error_string(unpacker->archive) : NULL;
    return words ? words : "the compressed data is damaged";
}

int64_t unpacker_offset(const struct unpacker *unpacker)
{
    return gzoffset(unpacker->file);
}
