/* Turns what df and du print, as parts/resources.sh.in sends it, into members of a "resources" record. No I/O. A zeroed
 * one is ready; the holder calls storage_free. */
#ifndef RFTOP_SOURCE_TAP_STORAGE_H
#define RFTOP_SOURCE_TAP_STORAGE_H

#include "base/json.h"
#include "base/vec.h"

#define STORAGE_MAX_FOLDERS 2000 /* of a mebibyte or more; the total is right even past this */
#define STORAGE_MAX_PATH 200
#define STORAGE_LARGEST 6 /* folders that are recorded */

struct folder {
    char *path;
    double bytes;
};

struct storage {
    VEC(struct folder) folders; /* each after those inside it */
};

/* A line of the body of a "space" record. */
void storage_space_line(struct slice line, cJSON *record);
/* A line of the body of a "folders" record. Only the last, which is the total, adds to the record. */
void storage_folder_line(struct storage *storage, struct slice line, cJSON *record);
void storage_free(struct storage *storage);

#endif
