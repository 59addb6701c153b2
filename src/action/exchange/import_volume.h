/* Imports every run directory on a Job's volume, from its small text files alone. */
#ifndef RFTOP_ACTION_EXCHANGE_IMPORT_VOLUME_H
#define RFTOP_ACTION_EXCHANGE_IMPORT_VOLUME_H

#include "action/exchange/import.h"
#include "action/pull/pull.h"

#define IMPORT_MAX_FILE_BYTES ((uint64_t)16 << 20)

struct volume_import {
    struct importer *importer;
    struct session *session; /* for its rules, which say what a run's files are called */
    struct pull *pull;       /* idle; it is left ended */
    /* For each run directory: its recording's ID, or NULL and why there is none. STATUS_OK means nothing to read. */
    void (*tell)(void *context, const char *path, const char *id, bool added, const struct error *error);
    void *context;
};

/* Turns the loop until it is done, or the pull has been stopped; the pull's `error` then says why. */
void import_volume(const struct volume_import *import);

#endif
