/* One view on a canvas with no terminal, over a run folded from generated lines. */
#ifndef RFTOP_TESTS_VIEW_RIG_H
#define RFTOP_TESTS_VIEW_RIG_H

#include "fold/fold.h"
#include "tui/views/view.h"

/* A run, and what folds lines into it. */
struct script {
    struct run *run;
    struct rules *rules;
    struct fold *fold;
    int seconds;
};
struct script script_open(void);
/* Each line is stamped a second after the one before. */
void script_say(struct script *script, const char *format, ...) PRINTF_LIKE(2, 3);
/* A clean pass of seven blocks a prompt. Block 0 takes 4000 ms of DiT and block n 1000 + 20n, times `slower`; the
 * slow rank (or NO_RANK) takes a fifth longer. The first `printing` ranks print. */
struct script_pass {
    int ranks, printing, prompts, slow_rank;
    double slower;
};
void script_pass(struct script *script, struct script_pass pass);
/* Row n has the hash n and takes 1000 - n us. Every third is overhead-bound, and busiest on gpsimd. */
void script_neffs(struct script *script, int count);
void script_close(struct script *script);

/* It points into itself, so it must stay where it was opened. */
struct view_test {
    const struct view *view;
    void *state;
    struct view_data data;
    struct summary summary;
    struct view_host host; /* give it a loop before drawing a view that loads */
    struct focus focus;
    struct settings settings;
    struct request request; /* of the last action */
    struct canvas canvas;
    enum glyphs glyphs;
    struct buf text;
};
void view_test_open(struct view_test *test, const struct view *view, const struct run *run);
/* Draws, checks that nothing fell outside the area, and returns the text, which lasts until the next call. */
const char *view_test_draw(struct view_test *test, int width, int height);
bool view_test_act(struct view_test *test, enum action action);
void view_test_filter(struct view_test *test, const char *text);
void view_test_close(struct view_test *test);

#endif
