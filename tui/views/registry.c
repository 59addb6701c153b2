#include "tui/views/registry.h"

#include "tui/views/live_kind.h"
#include "tui/views/log.h"
#include "tui/views/resources.h"
#include "tui/views/runs.h"
#include "tui/views/views.h"

const struct registered_view view_registry[] = {
    {'1', &live_view},
    {'1', &training_view},
    {'1', &results_view},
    {'1', &metrics_first_view},
    {'2', &ranks_view, .when_absent = "This log has only metrics, and no ranks to show."},
    {'3', &neffs_view, .when_absent = "This log has only metrics, and no NEFFs to show."},
    {'4', &log_view},
    {'5', &runs_view, VIEW_OF_APP},
    {'6', &errors_view, .when_absent = "No error has been recognized in this run."},
    {'7', &compare_view, .when_absent = "Compare needs a baseline: press b to choose one."},
    {'8', &metrics_view, .when_absent = "No metrics have been recognized in this run."},
    {'9', &trace_view, .when_absent = "Trace needs a run directory that holds a Chrome trace."},
    {'u', &resources_view, .when_absent = "Resources needs the tap's samples, and this run has none."},
    {'F', &frames_view, .when_absent = "Frames needs videos, or a log that names its run directory."},
    {0, &neff_page_view, VIEW_PUSHED, .example = "00000000000001"},
    {0, &resource_shares_view, VIEW_PUSHED, .example = "0 0 0"},
    {0, &rank_page_view, VIEW_PUSHED, .example = "1"},
    {0, &stacks_view, VIEW_PUSHED},
    {0},
};
