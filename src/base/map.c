#include "base/map.h"

#include <stdlib.h>
#include <string.h>

uint64_t map_hash(struct slice key)
{
    uint64_t hash = key.length, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= key.length; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 29;
    }
    for (; at < key.length; at++)
        hash = (hash ^ (unsigned char)key.data[at]) * 0x100000001B3U;
    hash *= 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static struct map_entry *slot_for(const struct map *map, struct slice key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        struct map_entry *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->length == key.length &&
                           (!key.length || memcmp(slot->key, key.data, key.length) == 0)))
            return slot;
    }
}

struct map_entry *map_find(const struct map *map, struct slice key)
{
    struct map_entry *slot = map->count ? slot_for(map, key, map_hash(key)) : NULL;
    return slot && slot->key ? slot : NULL;
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = mem_array(map->capacity, sizeof *map->slots);
    for (size_t at = 0; at < old.capacity; at++) {
        const struct map_entry *entry = &old.slots[at];
        if (entry->key)
            *slot_for(map, (struct slice){entry->key, entry->length}, entry->hash) = *entry;
    }
    free(old.slots);
}

struct map_entry *map_insert(struct map *map, struct slice key, size_t value)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    uint64_t hash = map_hash(key);
    struct map_entry *slot = slot_for(map, key, hash);
    if (!slot->key) {
        *slot = (struct map_entry){mem_strndup(key.data, key.length), key.length, value, hash};
        map->count++;
    }
    return slot;
}

void map_free(struct map *map)
{
    for (size_t at = 0; at < map->capacity; at++)
        free(map->slots[at].key);
    free(map->slots);
    *map = (struct map){0};
}
