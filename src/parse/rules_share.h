/* Rules that are compiled once for everything that holds them at one time: twenty sessions cost one compilation. Each
 * holder has its own count of a rule's costly lines, so a rule that is switched off for one log stays on for the rest.
 */
#ifndef RFTOP_PARSE_RULES_SHARE_H
#define RFTOP_PARSE_RULES_SHARE_H

#include "parse/rules.h"

/* As rules_load. Give the result to rules_release, not to rules_free. */
struct rules *rules_share(const strings *user_files, struct error *error);
/* Accepts NULL. */
void rules_release(struct rules *rules);

#endif
