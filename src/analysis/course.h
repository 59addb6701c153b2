/* How a run's objective went, measurement by measurement: what the board plots, and its sparkline. */
#ifndef RFTOP_ANALYSIS_COURSE_H
#define RFTOP_ANALYSIS_COURSE_H

#include "analysis/objective.h"
#include "model/run.h"

#define COURSE_MOST_POINTS 4096 /* a longer run gives evenly spaced ones */
#define SPARK_POINTS 12

/* A zeroed one is empty; the holder calls course_free. */
struct course {
    size_t count;
    double *values;      /* NAN for a block that waited for the compiler */
    double *trend;       /* the running median of a pass, or else a moving mean */
    const char *counted; /* what `first` and `last` count: "block", "step" or "sample" */
    double first, last;
};

/* `pass` is the headline pass, or NO_PASS. An objective that is not its fps is a metric of the same name. */
struct course course_of(const struct run *run, int pass, const struct objective *objective);
void course_free(struct course *course);

/* The course in a few means, oldest first. It holds no pointer, since the index keeps it. */
struct spark {
    float points[SPARK_POINTS];
    size_t count;
};
struct spark course_spark(const struct course *course);

#endif
