/* Quantities as people read them. Each result is a value: use it as `units_bytes(n).text` within one expression.
 * NAN, which stands for unknown everywhere in rftop, gives a dash. */
#ifndef RFTOP_BASE_UNITS_H
#define RFTOP_BASE_UNITS_H

struct units_text {
    char text[32];
};

struct units_text units_number(double value, int decimals); /* 8.02 */
struct units_text units_duration(double seconds);           /* 250ms, 42s, 4m10s, 2h05m, 3d04h */
struct units_text units_bytes(double bytes);                /* 512 B, 1.5 MiB */
struct units_text units_change(double percent);             /* +1.4%, in at most 7 characters up to a tenfold change */

#endif
