#include "base/libarchive.h"

#include <dlfcn.h>
#include <string.h>

#ifdef __APPLE__
#define LIBRARY_NAME "libarchive.13.dylib"
#else
#define LIBRARY_NAME "libarchive.so.13"
#endif

struct libarchive libarchive;

static bool find(void *library, const char *name, void *pointer)
{
    void *function = dlsym(library, name);
    memcpy(pointer, &function, sizeof function);
    return function != NULL;
}

static bool load(void)
{
    static bool loaded;
    if (loaded)
        return true;
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW);
    if (!library) /* as with Homebrew, which keeps it off the search path */
        library = dlopen(RFTOP_LIBARCHIVE_DIRECTORY "/" LIBRARY_NAME, RTLD_NOW);
#define FIND(name) &&find(library, "archive_" #name, &libarchive.name)
    return loaded = library EACH_ARCHIVE_FUNCTION(FIND);
}

static struct archive *cannot_load(struct error *error)
{
    const char *why = dlerror();
    error_format(error, STATUS_USAGE, "cannot load libarchive: %s. Install its package, version 3.3.3 or later.",
                 why ? why : "out of memory");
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
