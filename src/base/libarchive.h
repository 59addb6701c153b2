/* libarchive, loaded when it is first needed. With the XML, Unicode and C++ libraries that it brings, linking it would
 * add over 2 MB to a monitor that sits attached for hours and never unpacks a thing. */
#ifndef RFTOP_BASE_LIBARCHIVE_H
#define RFTOP_BASE_LIBARCHIVE_H

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

/* clang-format off */
#define EACH_ARCHIVE_FUNCTION(X) \
    X(entry_filetype) X(entry_pathname) X(error_string) X(format) X(read_data) X(read_data_block) \
    X(read_free) X(read_new) X(read_next_header) X(read_open) X(read_open_memory) X(read_support_filter_bzip2) \
    X(read_support_filter_gzip) X(read_support_filter_xz) X(read_support_filter_zstd) X(read_support_format_empty) \
    X(read_support_format_raw) X(read_support_format_tar) X(entry_free) X(entry_hardlink) X(entry_new) \
    X(entry_set_mode) X(entry_set_mtime) X(entry_set_pathname) X(entry_set_size) X(entry_size) \
    X(write_add_filter_gzip) X(write_close) X(write_data) X(write_free) X(write_header) X(write_new) \
    X(write_open_fd) X(write_set_bytes_in_last_block) X(write_set_format_pax_restricted)
/* clang-format on */

/* Each is libarchive's function of that name after "archive_", once libarchive_reader has succeeded. */
#define ARCHIVE_POINTER(name) __typeof__(archive_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
extern struct libarchive {
    EACH_ARCHIVE_FUNCTION(ARCHIVE_POINTER)
} libarchive;

/* A reader, not yet open, of one plain or compressed file. The caller frees it with libarchive.read_free. */
struct archive *libarchive_reader(struct error *error);
/* A writer, not yet open, of a gzipped tar. The caller frees it with libarchive.write_free. */
struct archive *libarchive_writer(struct error *error);

#endif
