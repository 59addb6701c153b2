/* Whole files, directories, and where rftop keeps its own. Returned paths are the caller's to free(). */
#ifndef RFTOP_BASE_FILE_H
#define RFTOP_BASE_FILE_H

#include <stdint.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

/* Appends the file's bytes to `out`, refusing more than `limit`. "-" is standard input. */
bool file_read(const char *path, size_t limit, struct buf *out, struct error *error);
/* The same, as UTF-8 with no byte-order mark, whichever way the file was saved. */
bool file_read_text(const char *path, size_t limit, struct buf *out, struct error *error);
/* Replaces the file in one step, so that a crash or a full disk leaves the old one. The umask applies. */
bool file_write(const char *path, const void *data, size_t length, mode_t mode, struct error *error);
/* Writes everything, through interruptions. On failure errno says why. */
bool file_write_all(int fd, const void *data, size_t length);
/* The offset after the last newline between two offsets, or `from` if there is none. Its writer may be in the middle
 * of a line, or have been killed there. What cannot be read is taken to be whole, so that nothing is cut off for it. */
uint64_t file_whole_lines(int fd, uint64_t from, uint64_t to);
bool file_make_directories(const char *path, mode_t mode, struct error *error);
/* Appends the directory's names, sorted, without those that start with a dot. */
bool file_list(const char *directory, strings *names, struct error *error);
/* A private file with no name, which goes when it is closed. Returns -1 on failure. */
int file_temporary(void);
/* A new private folder in `parent`, or with NULL among the temporary files. Its name starts with a dot. */
char *file_temporary_directory(const char *parent, struct error *error);
/* Opens a private file for writing, emptied, and makes the folders that lead to it. Returns -1 on failure. */
int file_create_private(const char *path, struct error *error);
/* Removes a folder with all in it, following no link. On failure errno says why. Accepts NULL. */
bool file_remove_tree(const char *path);
/* Marks a descriptor non-blocking and close-on-exec. */
void file_set_async(int fd);
const char *file_base_name(const char *path);
/* A path as the user gave it, with a leading "~/" expanded. The caller frees it. */
NEVER_NULL char *file_expand_home(const char *path);

/* `name` under $XDG_CONFIG_HOME/rftop or $XDG_STATE_HOME/rftop. Nothing is created. */
char *file_config_path(const char *name);
char *file_state_path(const char *name);

#endif
