/* What is added to a recording from outside the cluster: the user's note and tags, how rftop ended the run, and marks
 * for what must happen only once. Each works on any format, and beside an rftop that is recording. */
#ifndef RFTOP_STORE_RECORDING_NOTES_H
#define RFTOP_STORE_RECORDING_NOTES_H

#include "store/recording.h"

#define TAG_BASELINE "baseline" /* the monitor's default baseline; only one run has it */
#define NOTE_MAX_BYTES 2000
#define TAG_MAX_BYTES 64
#define TAGS_MAX 64

struct recording_notes {
    char *note; /* or NULL */
    strings tags;
};

/* Fills a zeroed one, which stays empty if there are none. They may be someone else's text. */
void recording_notes_load(const struct recording *recording, struct recording_notes *notes);
void recording_notes_free(struct recording_notes *notes);

struct notes_edit {
    const char *note; /* NULL leaves it, and "" removes it */
    strings add, remove;
};
/* Changes nothing if a tag is not one that run/TAG could name, or a limit would be passed. */
bool recording_notes_edit(const char *id, const struct notes_edit *edit, struct error *error);
/* The same for a folder anywhere, with no check of the edit and no regard to other runs. */
bool recording_notes_apply(const struct recording *recording, const struct notes_edit *edit, struct error *error);
/* The ID of the run tagged as the baseline, for the caller to free; or NULL. */
char *recording_baseline(void);

/* Says that rftop is about to end the run: see struct recording_stop. `reason` may be NULL. With `how` NULL, takes that
 * back, for when the cluster refused. */
bool recording_save_stop(const char *id, const char *how, const char *reason, struct error *error);

/* True for the first caller with this name among all processes, and false ever after. `name` is a word of rftop's own,
 * such as "notice-hung". A mark that cannot be written gives false with an error. */
bool recording_mark_once(const char *id, const char *name, struct error *error);

#endif
