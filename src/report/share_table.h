/* What a resource's use consisted of, as a table for the screen, a page and JSON. */
#ifndef RFTOP_REPORT_SHARE_TABLE_H
#define RFTOP_REPORT_SHARE_TABLE_H

#include "analysis/resources.h"
#include "report/table.h"

enum {
    SHARE_WHAT,
    SHARE_NAME,
    SHARE_PID,
    SHARE_RANK,
    SHARE_DEVICE,
    SHARE_CORE,
    SHARE_VALUE,
    SHARE_RISE,
    SHARE_COLUMNS
};

struct share_table {
    enum resource resource;
    const struct breakdown *breakdown; /* or NULL */
    struct table_column columns[SHARE_COLUMNS];
    double largest;
};
/* Set the first two members. The source borrows the table. */
struct table_source share_source(struct share_table *table);

/* Device memory by kind, summed over the cores, and the largest first. The caller frees the shares. */
struct breakdown breakdown_by_kind(const struct breakdown *cores);

#endif
