#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

void error_format(struct error *error, enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments); /* apart, because an argument may be the old message */
    va_end(arguments);
    error->status = status;
    snprintf(error->message, sizeof error->message, "%s", text);
    free(text);
}

void error_prefix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *context = mem_vprintf(format, arguments);
    va_end(arguments);
    error_format(error, error->status, "%s: %s", context, error->message);
    free(context);
}
