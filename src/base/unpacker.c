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

bool unpacker_is_compressed(struct slice head)
{
    static const char *const magics[] = {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh9"};
    for (size_t at = 0; at < COUNT_OF(magics); at++)
        if (slice_starts(head, magics[at]))
            return true;
    return false;
}

bool unpacker_is_packed(struct slice head)
{
    enum { TAR_MAGIC_AT = 257 };
    /* Text may have the word there too, but not the NULs that pad a name. */
    return unpacker_is_compressed(head) ||
           (slice_starts(slice_after(head, TAR_MAGIC_AT), "ustar") && memchr(head.data, '\0', TAR_MAGIC_AT));
}

bool unpacker_expand(const char *name, struct buf *bytes, size_t limit, struct error *error)
{
    enum { PIECE = 64 << 10 };
    struct archive *archive = libarchive_reader(error);
    struct archive_entry *entry;
    struct buf plain = {0};
    la_ssize_t got = -1;
    if (!archive)
        return false;
    if (libarchive.read_open_memory(archive, bytes->data, bytes->length) == ARCHIVE_OK &&
        libarchive.read_next_header(archive, &entry) == ARCHIVE_OK)
        while (plain.length <= limit && (got = libarchive.read_data(archive, buf_reserve(&plain, PIECE), PIECE)) > 0)
            buf_commit(&plain, (size_t)got);
    libarchive.read_free(archive);
    buf_free(bytes);
    *bytes = plain;
    if (got > 0)
        return error_set(error, STATUS_USAGE,
                         "%s unpacks to more than the limit of %zu MiB. Check that it is the file you meant.", name,
                         limit >> 20);
    return got == 0 ||
           error_set(error, STATUS_USAGE, "cannot unpack %s: it is damaged or cut off. Fetch it again.", name);
}
