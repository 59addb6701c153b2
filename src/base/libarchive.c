#include "base/libarchive.h"

#include "base/library.h"

#ifdef __APPLE__
#define LIBRARY_NAME "libarchive.13.dylib"
#else
#define LIBRARY_NAME "libarchive.so.13"
#endif

struct libarchive libarchive;

static bool load(void)
{
    static bool loaded;
    if (loaded)
        return true;
    void *library = library_open(LIBRARY_NAME, RFTOP_LIBARCHIVE_DIRECTORY);
#define FIND(name) &&library_find(library, "archive_" #name, &libarchive.name)
    return loaded = library EACH_ARCHIVE_FUNCTION(FIND);
}

static struct archive *cannot_load(struct error *error)
{
    error_format(error, STATUS_USAGE, "cannot load libarchive: %s. Install its package, version 3.3.3 or later.",
                 library_problem());
    return NULL;
}

struct archive *libarchive_writer(struct error *error)
{
    struct archive *writer = load() ? libarchive.write_new() : NULL;
    if (!writer)
        return cannot_load(error);
    libarchive.write_add_filter_gzip(writer);
    libarchive.write_set_format_pax_restricted(writer);
    libarchive.write_set_bytes_in_last_block(writer, 1); /* no padding after the gzip, as for a tape */
    return writer;
}

struct archive *libarchive_reader(struct error *error)
{
    struct archive *reader = load() ? libarchive.read_new() : NULL;
    if (!reader)
        return cannot_load(error);
    libarchive.read_support_filter_gzip(reader);
    libarchive.read_support_filter_zstd(reader);
    libarchive.read_support_filter_xz(reader);
    libarchive.read_support_filter_bzip2(reader);
    libarchive.read_support_format_raw(reader);
    libarchive.read_support_format_empty(reader);
    return reader;
}
