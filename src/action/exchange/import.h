/* Adds saved runs to the ledger, as recordings. What is there already is not added again. */
#ifndef RFTOP_ACTION_EXCHANGE_IMPORT_H
#define RFTOP_ACTION_EXCHANGE_IMPORT_H

#include "base/loop.h"
#include "base/map.h"
#include "base/settings.h"
#include "store/recording.h"

/* What tells one run's log from another's, and ties it to that run's directory. */
struct known_run {
    char *id, *run_directory, *commit;
    char *printed; /* a hash of a saved log's lines, however they were wrapped; or NULL */
    double value, dit_ms;
    nanos last_line; /* 0 if it has no stamps */
    bool saved_log;
};

/* The holder sets the first two members in a zeroed one, and calls importer_open and importer_free. */
struct importer {
    struct loop *loop;
    const struct settings *settings;
    VEC(struct known_run) known;
    struct map fingerprints; /* places in `known` */
};

/* Turns the loop until the ledger has been read. */
void importer_open(struct importer *importer);
void importer_free(struct importer *importer);
/* The ID of a run whose run directory has this name, or NULL. */
const char *importer_find_directory(const struct importer *importer, const char *name);

struct import_request {
    const char *path;   /* of a log, a run directory or its tarball, a recording's folder or an export; or "-" */
    const char *origin; /* where it came from, if that is not the path; it ends with a run directory's name */
    nanos date;         /* of the run, if nothing in it says; or 0 */
};
/* Turns the loop while it reads. Returns the recording's ID, which lasts as long as the importer. */
const char *importer_add(struct importer *importer, const struct import_request *request, bool *added,
                         struct error *error);

/* A recording of any such path in a temporary folder, which the caller removes, and nowhere else. */
struct recording *import_draft(struct loop *loop, const struct settings *settings, const char *path,
                               struct error *error);

#endif
