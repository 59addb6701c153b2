#include "base/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/mem.h"

void *library_open(const char *name, const char *directory)
{
    char *path = mem_printf("%s/%s", directory, name);
    void *library = dlopen(name, RTLD_LAZY);
    if (!library)
        library = dlopen(path, RTLD_LAZY);
    free(path);
    return library;
}

bool library_find(void *library, const char *name, void *pointer)
{
    void *function = dlsym(library, name);
    memcpy(pointer, &function, sizeof function);
    return function != NULL;
}

const char *library_problem(void)
{
    const char *why = dlerror();
    return why ? why : "out of memory";
}
