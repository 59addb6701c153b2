/* Lets the monitor link until source/catalog.c exists, and goes then. */
#include "source/catalog.h"

struct catalog *catalog_open(struct loop *loop, const struct settings *settings, unsigned flags, loop_callback *changed,
                             void *context)
{
    (void)loop, (void)settings, (void)flags, (void)changed, (void)context;
    struct catalog *catalog = mem_alloc(sizeof *catalog);
    catalog->listed = catalog->complete = true;
    error_format(&catalog->error, STATUS_CLUSTER, "this build cannot list runs");
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    free(catalog);
}

const struct catalog_entry *catalog_only_running(const struct catalog *catalog)
{
    (void)catalog;
    return NULL;
}
