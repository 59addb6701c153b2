/* What is added to a recording from outside the cluster: the user's note and tags, how rftop ended the run, and marks
 * for what must happen only once. Each works on any format, and beside an rftop that is recording. */
#ifndef RFTOP_STORE_RECORDING_NOTES_H
#define RFTOP_STORE_RECORDING_NOTES_H

#include "store/recording.h"

struct recording_notes {
    char *note; /* or NULL */
    strings tags;
};

/* Fills a zeroed one, which stays empty if there are none. They may be someone else's text. */
void recording_notes_load(const struct recording *recording, struct recording_notes *notes);
bool recording_notes_save(const struct recording *recording, const struct recording_notes *notes, struct error *error);
void recording_notes_free(struct recording_notes *notes);

/* Says that rftop is about to end the run: see struct recording_stop. `reason` may be NULL. With `how` NULL, takes that
 * back, for when the cluster refused. */
bool recording_save_stop(const char *id, const char *how, const char *reason, struct error *error);

/* True for the first caller with this name among all processes, and false ever after. `name` is a word of rftop's own,
 * such as "notice-hung". A mark that cannot be written gives false with an error. */
bool recording_mark_once(const char *id, const char *name, struct error *error);

#endif
