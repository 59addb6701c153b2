/* A run cut down to what can be analysed between two frames: a very long pass keeps only its newest blocks, and a
 * very long series its newest points. */
#ifndef RFTOP_TUI_VIEWS_EXCERPT_H
#define RFTOP_TUI_VIEWS_EXCERPT_H

#include "model/run.h"

struct excerpt {
    struct run run;  /* borrows from the original, until that takes in another line */
    bool cut;        /* some pass is shorter than it really is; whatever is shown from it must say so */
    bool points_cut; /* the same, for some metric */
    size_t blocks;   /* that are left, of all passes and ranks */
    VEC(void *) copies;
};

struct excerpt excerpt_of(const struct run *run);
void excerpt_free(struct excerpt *excerpt);

#endif
