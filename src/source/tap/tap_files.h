/* Takes in the lines of the files that the tap's script follows. A line in the pod is one stored line, so a file that
 * is sent again from its start is continued by counting. */
#ifndef RFTOP_SOURCE_TAP_TAP_FILES_H
#define RFTOP_SOURCE_TAP_TAP_FILES_H

#include "source/tap/tap_store.h"

/* The file is about to be sent from its first byte. `how` is the script's word: "new", "append" or "again". */
void tap_files_open(struct tap_files *files, int key, struct slice how, struct slice path);
/* The open file with that key, or NULL. Valid until the next tap_files_open or tap_files_take_over. */
struct tap_file *tap_files_find(struct tap_files *files, int key);
/* Takes a piece of a line. Whole lines are stamped, masked and held for tap_files_flush. */
void tap_files_add(struct tap_files *files, struct tap_file *file, struct slice text, bool ends_line, nanos stamp);
/* Stores the lines that are held, which must all be this file's. */
void tap_files_flush(struct tap_files *files, struct tap_file *file);
void tap_files_finish(struct tap_files *files, struct tap_file *file, nanos stamp);

#endif
