/* Reads what the tap's script sends, and hands each record to its row of the table in tap_reader.c. It knows nothing of
 * the connection. src/README.md says how to add a record. */
#ifndef RFTOP_SOURCE_TAP_TAP_READER_H
#define RFTOP_SOURCE_TAP_TAP_READER_H

#include "source/tap/devices.h"
#include "source/tap/sampler.h"
#include "source/tap/storage.h"
#include "source/tap/tap_store.h"
#include "source/tap/tap_wire.h"

struct tap_reader {
    struct tap_wire wire;
    struct tap_files files;
    struct sampler sampler;
    struct devices devices;
    struct storage storage;
    cJSON *resources;   /* the record that a round of measuring is filling, or NULL */
    double disk_limit;  /* as in struct tap_target */
    nanos clock_offset; /* the node's clock less this machine's */
    nanos booted;       /* when the node was, on its clock */

    unsigned long samples; /* how many have come */
    bool ended;            /* the script has */
    bool holding;          /* some file waits for tap_reader_release */
    bool held_anew;        /* set whenever one begins to */

    const struct tap_record *record; /* whose body is being read, or NULL */
    struct tap_file *file;           /* if that is a file's lines */
    nanos stamp;                     /* for those */
};

/* The arguments are as for tap_files_load. The reader must not move afterwards. */
void tap_reader_start(struct tap_reader *reader, struct session *session, const struct stream *log,
                      const char *directory, bool to_continue);
void tap_reader_feed(struct tap_reader *reader, struct slice bytes);
/* Says that the log has brought all that was written before the files were found. */
void tap_reader_release(struct tap_reader *reader);
/* Says that the connection has ended. */
void tap_reader_reset(struct tap_reader *reader);
void tap_reader_free(struct tap_reader *reader);

/* The time on the node, whose clock also stamps the log. */
static inline nanos tap_reader_now(const struct tap_reader *reader)
{
    return clock_wall() + reader->clock_offset;
}

#endif
