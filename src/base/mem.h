/* Allocation that cannot fail: when memory runs out the program says so and exits with status 2.
 * The caller owns every result and releases it with free(). */
#ifndef RFTOP_BASE_MEM_H
#define RFTOP_BASE_MEM_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* Between a 64-bit number and eight bytes in memory of which the first is the lowest. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define LOW_FIRST(word) __builtin_bswap64(word)
#else
#define LOW_FIRST(word) (word)
#endif

NEVER_NULL void *mem_alloc(size_t size);               /* zeroed */
NEVER_NULL void *mem_array(size_t count, size_t size); /* zeroed */
NEVER_NULL void *mem_resize(void *old, size_t count, size_t size);
NEVER_NULL char *mem_strndup(const char *text, size_t length);
char *mem_strdup(const char *text); /* NULL gives NULL */
NEVER_NULL char *mem_printf(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *mem_vprintf(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

/* Frees *slot and puts a copy of `text` (or NULL) there. */
void mem_replace(char **slot, const char *text);

#endif
