/* The list that every kind of check adds its warnings to. */
#include <stdarg.h>

#include "analysis/warnings.h"

#define MOST_OF_A_CODE 5

void warnings_add(warning_list *list, const char *code, int pass, const char *format, ...)
{
    int listed = 0;
    va_list arguments;
    vec_each (warning, list)
        listed += strcmp(warning->code, code) == 0;
    if (listed >= MOST_OF_A_CODE)
        return;
    va_start(arguments, format);
    vec_push(list, (struct warning){code, mem_vprintf(format, arguments), pass, 0});
    va_end(arguments);
}

void warnings_free(warning_list *list)
{
    vec_each (warning, list)
        free(warning->message);
    vec_free(list);
}
