/* What a run that counts steps has said besides its curves, which are metrics. A part of the model: see model/run.h. */
#ifndef RFTOP_MODEL_TRAINING_H
#define RFTOP_MODEL_TRAINING_H

#include "base/vec.h"
#include "model/streams.h"

/* Values of metric.group, and of a name, that the fold gives itself. */
#define METRICS_RESULTS "results" /* a cell of the table of results: the metric's device names the row */
#define METRICS_STEPS "steps"
#define METRIC_STEP_TIME "step time"
#define PHASE_TRAINING "training"

/* The run got to a step. They rise, unless training has started again. */
struct training_step {
    moment moment;
    nanos time;
    double number;
    double total;  /* nominal: the Job may be stopped long before; or NAN */
    bool from_bar; /* which counts the steps that are done, and so starts at 0 and ends at the total */
};

enum milestone_kind {
    MILESTONE_CHECKPOINT, /* a later one of the same step says where it has been moved */
    MILESTONE_SKIP,       /* an update was left out for not being finite */
    MILESTONE_INTERVAL,   /* `step` is how many there are between checkpoints */
    MILESTONE_RESULT,     /* a row of results was printed, perhaps again */
};

struct milestone {
    moment moment;
    enum milestone_kind kind;
    nanos time;
    double step;      /* or NAN */
    const char *path; /* or NULL */
};

/* Which way is better. */
enum direction { DIRECTION_UNKNOWN, DIRECTION_HIGHER, DIRECTION_LOWER };
extern const char *const direction_names[];
/* DIRECTION_UNKNOWN for any other word, and for NULL. */
enum direction direction_named(const char *name);

/* A metric that the user or a format wants the run to be judged by. */
struct objective_wish {
    const char *metric;
    enum direction better;
    bool insists; /* even if the run has no such metric */
};

struct training {
    VEC(struct training_step) steps;
    VEC(struct milestone) milestones;
    VEC(struct objective_wish) wishes; /* the strongest first */
};

#endif
