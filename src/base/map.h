/* A hash table from byte strings to numbers, usually indexes into an array. A zeroed one is empty.
 * It keeps its own NUL-terminated copy of each key, which stays where it is until map_free. */
#ifndef RFTOP_BASE_MAP_H
#define RFTOP_BASE_MAP_H

#include "base/text.h"

struct map_entry {
    char *key; /* NULL in a free slot */
    size_t length, value;
    uint64_t hash;
};

struct map {
    struct map_entry *slots;
    size_t count, capacity;
};

uint64_t map_hash(struct slice key);
/* An entry is valid until the next map_insert. */
struct map_entry *map_find(const struct map *map, struct slice key);
/* Returns the key's entry, made with `value` if it was not there. */
NEVER_NULL struct map_entry *map_insert(struct map *map, struct slice key, size_t value);
void map_free(struct map *map);

#endif
