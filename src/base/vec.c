#include "base/vec.h"

void *vec_grow(void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count + count / 2 + 2;
    return mem_resize(items, *capacity, size);
}

void strings_add(strings *list, const char *text)
{
    vec_push(list, mem_strdup(text));
}

void strings_free(strings *list)
{
    vec_each (text, list)
        free(*text);
    vec_free(list);
}
