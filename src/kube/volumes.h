/* Where a container's mounts really are: from mount to claim to PersistentVolume. The mapping is JSON, so that a
 * recording can keep it: an array with an object for each mount of a volume that outlives the pod.
 *
 *     mountPath   where the container sees it
 *     subPath     with subPathExpr expanded; "" for none; null if it cannot be expanded
 *     volume      its name in the pod's spec
 *     claim       the claim's name, if it is one
 *     hostPath    for a volume that the pod's spec gives as one
 *     type        for any other: "nfs", "csi", ...
 *     pvName      the claim's volume, if the claim could be read
 *     pv          what a pull needs of that volume's `spec`, if it could be read
 *     problem     why not, otherwise */
#ifndef RFTOP_KUBE_VOLUMES_H
#define RFTOP_KUBE_VOLUMES_H

#include "kube/client.h"

struct volumes_lookup;
/* Called once, from the loop, and takes the mapping. The lookup is freed afterwards. */
typedef void volumes_callback(void *context, cJSON *mapping);

/* `pod` may be a Job's spec.template, and `container` NULL for the default. It cannot fail: see `problem`. */
struct volumes_lookup *volumes_look_up(struct kube *kube, const cJSON *pod, const char *container,
                                       volumes_callback *done, void *context);
/* Accepts NULL. Call it before kube_close. */
void volumes_cancel(struct volumes_lookup *lookup);

/* The innermost mount that holds a path in the container, or NULL. `below` gets the rest, with no leading slash. */
const cJSON *volumes_find(const cJSON *mapping, const char *path, const char **below);

#endif
