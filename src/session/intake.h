/* Takes a run's streams into its fold, in order of time and a slice at a time, and finds any line again later.
 * For session.c only. */
#ifndef RFTOP_SESSION_INTAKE_H
#define RFTOP_SESSION_INTAKE_H

#include "fold/fold.h"
#include "session/stream.h"

struct intake;

/* Borrows the fold. Only with `keep_lines` can intake_line be used. */
struct intake *intake_new(struct fold *fold, bool keep_lines);
void intake_free(struct intake *intake);
/* Takes the stream, which has that number in the fold. */
void intake_add(struct intake *intake, struct stream *stream, size_t number);
/* Marks every stream as ended, or as going on after all. */
void intake_set_ended(struct intake *intake, bool ended);
/* As session_end_stream, session_replace_pod and session_set_job. */
void intake_end_stream(struct intake *intake, struct stream *stream, const struct ending *ending);
void intake_replace_pod(struct intake *intake, const char *pod, nanos time);
void intake_set_job(struct intake *intake, const struct job_condition *condition);

/* Takes lines in for about that long. Returns whether more could be taken at once. */
bool intake_take(struct intake *intake, nanos duration);
/* Grows whenever the run has been told something. */
unsigned long intake_taken(const struct intake *intake);
uint64_t intake_backlog(const struct intake *intake, uint64_t *total);
/* As session_line. */
bool intake_line(struct intake *intake, struct place place, struct buf *out, nanos *time);

#endif
