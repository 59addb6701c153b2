#include "tui/views/live_kind.h"

#include "analysis/results.h"
#include "analysis/training.h"
#include "tui/views/pass_figures.h"

enum live_kind live_kind(const struct view_data *data)
{
    const struct run *run = data->run, *present = data->session ? data->session->run : run;
    vec_each (pass, &run->passes)
        if (pass->series.count)
            return LIVE_BLOCKS;
    if (run_is_training(present))
        return LIVE_TRAINING;
    if (run_has_results(present))
        return LIVE_RESULTS;
    return only_metrics(data) ? LIVE_METRICS : LIVE_BLOCKS;
}
