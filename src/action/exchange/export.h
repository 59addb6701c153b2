/* One file for a colleague: a whole recording, with every secret masked (store/recording_archive.h). */
#ifndef RFTOP_ACTION_EXCHANGE_EXPORT_H
#define RFTOP_ACTION_EXCHANGE_EXPORT_H

#include "store/recording.h"

/* Replaces the file in one step. The umask applies. "-" is standard output. */
bool export_recording(const struct recording *recording, const char *path, struct error *error);

#endif
