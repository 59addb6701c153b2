#include "base/units.h"

#include <math.h>
#include <stdio.h>

#include "base/mem.h"

struct units_text units_number(double value, int decimals)
{
    struct units_text out = {"-"};
    if (isfinite(value))
        snprintf(out.text, sizeof out.text, fabs(value) < 1e15 ? "%.*f" : "%.*e", decimals, value);
    return out;
}

struct units_text units_duration(double seconds)
{
    struct units_text out = {"-"};
    if (!(seconds >= 0 && seconds < 2e9))
        return out;
    int whole = (int)(seconds + 0.5);
    if (seconds > 0 && seconds < 0.9995)
        snprintf(out.text, sizeof out.text, "%.0fms", seconds * 1000);
    else if (whole < 60)
        snprintf(out.text, sizeof out.text, "%ds", whole);
    else if (whole < 3600)
        snprintf(out.text, sizeof out.text, "%dm%02ds", whole / 60, whole % 60);
    else if (whole < 86400)
        snprintf(out.text, sizeof out.text, "%dh%02dm", whole / 3600, whole / 60 % 60);
    else
        snprintf(out.text, sizeof out.text, "%dd%02dh", whole / 86400, whole / 3600 % 24);
    return out;
}

struct units_text units_bytes(double bytes)
{
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    struct units_text out = {"-"};
    size_t unit = 0;
    if (!isfinite(bytes))
        return out;
    for (; fabs(bytes) >= 1024 && unit + 1 < COUNT_OF(names); unit++)
        bytes /= 1024;
    snprintf(out.text, sizeof out.text, "%.20s %s", units_number(bytes, unit ? 1 : 0).text, names[unit]);
    return out;
}

struct units_text units_change(double percent)
{
    struct units_text out = {"-"};
    if (fabs(percent) < 0.05)
        snprintf(out.text, sizeof out.text, "0.0%%");
    else if (fabs(percent) < 999.95)
        snprintf(out.text, sizeof out.text, "%+.1f%%", percent);
    else if (isfinite(percent))
        snprintf(out.text, sizeof out.text, "%+.6g%%", round(percent));
    return out;
}
