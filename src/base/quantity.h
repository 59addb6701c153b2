/* Kubernetes' way of writing amounts. */
#ifndef RFTOP_BASE_QUANTITY_H
#define RFTOP_BASE_QUANTITY_H

#include "base/units.h"

/* "256Gi" or "500m" as a number, or NAN. */
double quantity_parse(const char *text);
/* "500Gi", as a manifest would have it, if the number is that round; otherwise as units_bytes. */
struct units_text quantity_of_bytes(double bytes);

#endif
