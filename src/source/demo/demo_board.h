/* What the demo's board shows beside the demo's own run: a few more that are under way, and a history. All of it is
 * generated. The history is a store of its own in a temporary folder, which stands in for the user's from then on. */
#ifndef RFTOP_SOURCE_DEMO_DEMO_BOARD_H
#define RFTOP_SOURCE_DEMO_DEMO_BOARD_H

#include "session/sessions.h"

#define DEMO_SOURCE "demo (generated)" /* the set knows each of the runs by its name */

/* Writes the history, and points this process's store at it. Returns the folder, for demo_history_close. If none can be
 * made, the store is a place where nothing can be read or written. */
char *demo_history_open(void);
/* Removes the folder and frees its name. Accepts NULL. */
void demo_history_close(char *folder);

/* Opens the runs that are under way. They stay in the set until it is freed. */
bool demo_board_open(struct sessions *sessions, unsigned flags, struct error *error);

#endif
