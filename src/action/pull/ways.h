/* The ways that a pull may take, best first, and whether each is open. */
#ifndef RFTOP_ACTION_PULL_WAYS_H
#define RFTOP_ACTION_PULL_WAYS_H

#include "action/pull/origin.h"
#include "action/pull/route.h"

enum way { WAY_NAMED_MOUNT, WAY_SAME_PATH, WAY_HOST_PATH, WAY_S3, WAY_POD, WAY_COUNT };

/* The caller owns all three. */
struct opened_way {
    struct route *route;
    struct helper *helper; /* NULL but for the pod */
    char *place;           /* where it finds the mount, for the user */
};

enum pull_via way_via(enum way way);
/* Touches no network. A way that is closed sets `error`, unless that goes without saying. */
bool way_open(enum way way, struct loop *loop, const struct origin *origin, const struct pull_options *options,
              struct opened_way *opened, struct error *error);

#endif
