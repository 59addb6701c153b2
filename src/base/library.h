/* Finds the functions of a shared library that is loaded only when it is first needed. */
#ifndef RFTOP_BASE_LIBRARY_H
#define RFTOP_BASE_LIBRARY_H

#include <stdbool.h>

/* By its name, or else in the directory where the build found it: Homebrew keeps some off the search path. NULL, with
 * the reason left for library_problem, if it cannot be loaded. */
void *library_open(const char *name, const char *directory);
/* Stores the function's address in the function pointer that `pointer` points to. */
bool library_find(void *library, const char *name, void *pointer);
const char *library_problem(void);

#endif
