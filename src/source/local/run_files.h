/* Gathers the files of a run directory, from the directory itself or from its tarball, and gives them to a session as
 * streams in the order in which the Job wrote them. */
#ifndef RFTOP_SOURCE_LOCAL_RUN_FILES_H
#define RFTOP_SOURCE_LOCAL_RUN_FILES_H

#include "session/session.h"

#define RUN_FILES_EXPECTED                                                                              \
    "Expected a run directory's files: clean.txt, profiled.txt, per_neff_mfu.txt, tflops_report.json, " \
    "perneff_json/, harmony_bundle/ or videos."

struct run_files;

struct run_files *run_files_new(struct session *session);
void run_files_free(struct run_files *files);

/* Whether the file at that path, within the directory or the tarball, should be added. The path is only compared. */
bool run_files_wants(const struct run_files *files, const char *path);
/* Takes the descriptor of a wanted file. */
void run_files_add(struct run_files *files, const char *path, int fd);
/* Adds the streams, and returns how many files there were. A file that cannot be understood is a note in the run, not
 * the end of it. */
size_t run_files_finish(struct run_files *files);

#endif
