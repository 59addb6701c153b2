#include "analysis/provenance.h"

#include "base/redact.h"
#include "kube/annotations.h"

char *provenance_wrong_branch(const struct run_info *info, const cJSON *job)
{
    const char *asked = annotation_text(job, ANNOTATION_BRANCH);
    asked = asked ? asked : info->requested_branch;
    /* A tag or a commit is checked out as "HEAD", which is no mistake. */
    if (!asked || !info->branch || text_equal(info->branch, asked) || text_equal(info->branch, "HEAD"))
        return NULL;
    struct buf text = {0};
    buf_add_text(&text, "The Job asked for branch ");
    redact_add_safe(&text, slice_of(asked));
    buf_printf(&text, " but ran %s.", info->branch);
    return buf_take(&text);
}
