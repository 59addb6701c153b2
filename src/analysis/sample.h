/* Order statistics of an array of numbers, by selection: linear time and no memory. Each call reorders the values,
 * none of which may be NAN. No values give NAN. */
#ifndef RFTOP_ANALYSIS_SAMPLE_H
#define RFTOP_ANALYSIS_SAMPLE_H

#include <stddef.h>
#include <stdint.h>

/* An even count averages the middle two. */
double sample_median(double *values, size_t count);
/* `fraction` is from 0 to 1. It interpolates between the two nearest values. */
double sample_quantile(double *values, size_t count, double fraction);
/* The next of a repeatable sequence. Its low bits are the least random. */
uint64_t sample_bits(uint64_t *seed);
/* The same, made a number below `count`, which must be under 2^32. */
size_t sample_draw(uint64_t *seed, size_t count);
/* The value that Student's t exceeds, either way, with this chance: 2.571 for 0.05 and 5 degrees of freedom. */
double student_limit(double chance, size_t freedom);
/* From `base` to `now`, in percent; NAN if either is unknown or `base` is 0. */
double percent_change(double base, double now);

#endif
