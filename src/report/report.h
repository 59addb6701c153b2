/* Writes what is known about runs to a file, for people and for programs. Nothing here keeps what it is given.
 * The caller checks the file for write errors. */
#ifndef RFTOP_REPORT_REPORT_H
#define RFTOP_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/repeats.h"
#include "base/git.h"
#include "session/session.h"
#include "video/survey.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
    REPORT_MARKDOWN,
    REPORT_CSV, /* of blocks; of NEFFs for a run with no blocks; of runs when there are several */
    REPORT_CSV_NEFFS,
    REPORT_LINE,
    REPORT_TRACE,
};
/* Indexed by the enum and ended by NULL: the words that -o takes, and file endings such as "md". */
extern const char *const report_format_names[], *const report_format_endings[];
#define REPORT_FORMAT_CHOICES "text json markdown csv csv-neffs line trace"
enum report_format report_format_named(const char *name); /* text if it is none of them */

static inline bool report_shows_videos(enum report_format format)
{
    return format == REPORT_TEXT || format == REPORT_JSON || format == REPORT_MARKDOWN;
}

struct report_subject {
    const struct run *run; /* the session's, or a run_as_of copy of it */
    const struct session_identity *identity;
    const struct checkout *checkout;   /* what git has said of the run's commit; NULL to ask it and wait */
    const struct repeats *repeats;     /* of a run that others are judged against: the ledger's, or NULL */
    const struct video_survey *videos; /* of a baseline: the other run's videos against its own, or NULL */
};

static inline struct report_subject report_subject_of(const struct session *session)
{
    return (struct report_subject){session->run, &session->identity};
}

/* One subject gives its report, and several give a comparison table. `baseline` may be NULL. */
void report_write(FILE *out, enum report_format format, const struct report_subject *subjects, size_t count,
                  const struct report_subject *baseline, const struct settings *settings);
/* What `rftop diff` prints. */
void report_write_diff(FILE *out, enum report_format format, const struct report_subject *base,
                       const struct report_subject *new, const struct settings *settings);

#endif
