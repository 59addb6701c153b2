/* Questions about the catalog's entries. Each takes time linear in their number, and touches no disk. */
#ifndef RFTOP_STORE_INDEX_CATALOG_QUERY_H
#define RFTOP_STORE_INDEX_CATALOG_QUERY_H

#include "analysis/repeats.h"
#include "store/index/catalog.h"

/* Borrowed from the catalog, newest first. The holder calls vec_free. */
typedef VEC(const struct catalog_entry *) catalog_rows;

/* A condition is KEY=VALUE, with a shell pattern for the value; KEY!=VALUE; or KEY<N, KEY<=N, KEY>N or KEY>=N. A key is
 * one of the set-up's, or one of an entry's own, such as tag, outcome or fps: rftop-runs(1) lists them. */
bool condition_check(const char *condition, struct error *error);
bool condition_holds(const char *condition, const struct catalog_entry *entry);
/* Whether any entry has a value for the condition's key. If none has, it is most likely misspelt. */
bool condition_key_is_known(const char *condition, const struct catalog *catalog);
/* The entries for which all the conditions hold. `conditions` may be NULL. */
catalog_rows catalog_select(const struct catalog *catalog, const strings *conditions);

/* What a condition's key stands for; NULL if it is unknown or not set. */
const char *catalog_entry_value(const struct catalog_entry *entry, const char *key);
bool catalog_entry_has_tag(const struct catalog_entry *entry, const char *tag);
/* The newest with the tag, or NULL. */
const struct catalog_entry *catalog_tagged(const struct catalog *catalog, const char *tag);
/* Of every entry. The caller calls repeats_free. */
struct repeats catalog_repeats(const struct catalog *catalog);

/* The recordings with all their figures, for a command: it turns the loop until each log that is new has been read. */
NEVER_NULL struct catalog *catalog_load(struct loop *loop, const struct settings *settings);

#endif
