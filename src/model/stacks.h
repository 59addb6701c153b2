/* Where the ranks are and have been: their stacks, how their samples were spread, and what was made of each silence.
 * A part of the model: see model/run.h, which includes this. Read these through analysis/stacks.h, waiting.h and
 * hang.h, which leave out what came after the run's moment. */
#ifndef RFTOP_MODEL_STACKS_H
#define RFTOP_MODEL_STACKS_H

#include "base/vec.h"
#include "model/streams.h"

#define STACK_MAX_FRAMES 128
#define STACK_MAX_ENTRIES 20000 /* of each list below; past that the oldest go */

/* Equal strings are equal pointers. */
struct stack_frame {
    const char *function, *file;
    int line;
    uint16_t total, own; /* in rank_samples: the samples that had it in their stack, and that had it innermost */
};
typedef VEC(struct stack_frame) stack_frames;

enum stack_source { STACK_FROM_HOOK, STACK_FROM_PY_SPY, STACK_FROM_PROC };
extern const char *const stack_source_names[];

/* One rank's main thread at one instant. */
struct rank_stack {
    moment moment;
    int rank, pass;
    const char *pod; /* or NULL */
    nanos time;
    enum stack_source source;
    bool routine;        /* nobody asked for it, so it gives way to the rank's next */
    const char *state;   /* the kernel's word: "sleeping in futex_wait"; or NULL */
    stack_frames frames; /* innermost first; none from /proc */
};

/* One rank's newest samples, up to two minutes' worth, counted by frame. Only the most sampled frames are there. */
struct rank_samples {
    moment moment;
    int rank, pass;
    const char *pod; /* or NULL */
    int count;
    bool steady;     /* all were taken in steady blocks */
    unsigned serial; /* 1 for the rank's first in the pass. All but powers of two give way to the next. */
    stack_frames frames;
};

enum silence_verdict {
    SILENCE_NORMAL,    /* nothing to say; the text is empty */
    SILENCE_COMPILING, /* "compiling, 3 neuronx-cc processes, 4m10s" */
    SILENCE_BUSY,      /* other work explains it: "capturing NEFFs, 212 of 760 done, 1h05m" */
    SILENCE_UNCLEAR,   /* "no output for 3m; grep's buffering may be the cause, or compilation" */
    SILENCE_HUNG,      /* "likely hung: no block for 6m, all ranks idle"; "likely hung: rank 5 exited, ..." */
    SILENCE_FINISHED,  /* "finished, pod kept alive for 2h10m" */
};
extern const char *const silence_verdict_names[];

/* A verdict that was reached while the run was watched. */
struct noted_silence {
    moment moment;
    enum silence_verdict verdict;
    nanos time;
    double seconds; /* how long it had lasted */
    const char *text;
    const char *pod; /* if it is about one of several pods that are worlds of their own; else NULL */
};

struct stack_log {
    VEC(struct rank_stack) stacks;
    VEC(struct rank_samples) samples;
    VEC(struct noted_silence) silences;
    size_t names; /* how many strings the frames have added to the run's */
};

/* These take the frames. */
void stack_log_add_stack(struct stack_log *log, struct rank_stack stack);
void stack_log_add_samples(struct stack_log *log, struct rank_samples samples);
void stack_log_add_silence(struct stack_log *log, struct noted_silence silence);
void stack_log_free(struct stack_log *log);

static inline bool stack_frame_equal(const struct stack_frame *a, const struct stack_frame *b)
{
    return a->line == b->line && a->function == b->function && a->file == b->file;
}

#endif
