/* Whose output each tapped file is, and which of its lines are, from what parts/routes.sh.in has seen. The fold ties a
 * file to its pass by this (fold/fold_files.c), and takes no fact from any other line. */
#ifndef RFTOP_SOURCE_TAP_TAP_OWNERS_H
#define RFTOP_SOURCE_TAP_TAP_OWNERS_H

#include "source/tap/tap_store.h"

/* A launch has been seen to write the file. Returns whether that is news. */
bool tap_owners_add(struct tap_files *files, struct tap_file *file, struct file_owner owner);
/* All that the files held when their launches were seen has come: finds where in it each launch began. */
void tap_owners_find_starts(struct tap_files *files);
/* The rest will not come now, so those launches are forgotten until they are seen again. */
void tap_owners_give_up(struct tap_files *files);
/* Call before a file's lines are added. */
void tap_owners_resume(struct tap_files *files, struct tap_file *file);

#endif
