/* Growable arrays of any type. A zeroed one is empty. Growing moves the items, so keep indexes, not pointers. */
#ifndef RFTOP_BASE_VEC_H
#define RFTOP_BASE_VEC_H

#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

#define VEC(type)               \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    } /* NOLINT(bugprone-macro-parentheses) */

/* Returns `items` with room for one more after `count`. For the macros below. */
NEVER_NULL void *vec_grow(void *items, size_t count, size_t *capacity, size_t size);

#define vec_reserve_one(vec) \
    ((vec)->items = vec_grow((vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items))
/* Appends a zeroed item and gives a pointer to it. */
#define vec_add(vec) \
    (vec_reserve_one(vec), memset(&(vec)->items[(vec)->count], 0, sizeof *(vec)->items), &(vec)->items[(vec)->count++])
/* Appends a value, which must not be read from the same array. */
#define vec_push(vec, ...) (vec_reserve_one(vec), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
/* The last item: of an array that is known to have one, and of any array, which is NULL if it is empty. */
#define vec_back(vec) (&(vec)->items[(vec)->count - 1])
#define vec_last(vec) ((vec)->count ? vec_back(vec) : NULL)
#define vec_remove(vec, at) \
    ((vec)->count--, memmove(&(vec)->items[at], &(vec)->items[(at) + 1], ((vec)->count - (at)) * sizeof *(vec)->items))
#define vec_sort(vec, compare) \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)
/* Gives back the room for growth. */
#define vec_trim(vec)                                                                                            \
    ((vec)->count                                                                                                \
         ? (void)((vec)->items = mem_resize((vec)->items, (vec)->capacity = (vec)->count, sizeof *(vec)->items)) \
         : (void)0)
#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
/* Declares `item` as a pointer to each element in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define vec_each(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A list that owns its strings. */
typedef VEC(char *) strings;
void strings_add(strings *list, const char *text); /* copies */
void strings_free(strings *list);

#endif
