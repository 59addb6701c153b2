/* The annotations that rftop puts on the Jobs that it launches. */
#ifndef RFTOP_KUBE_ANNOTATIONS_H
#define RFTOP_KUBE_ANNOTATIONS_H

#include "base/json.h"

#define ANNOTATION_BRANCH "rftop/branch" /* the branch that the launch asked for */

/* NULL if the object, which may be NULL, has none of that name. A name may have dots, which a path may not. */
static inline const char *annotation_text(const cJSON *object, const char *name)
{
    return json_text(cJSON_GetObjectItemCaseSensitive(json_at(object, "metadata.annotations"), name), "");
}

#endif
