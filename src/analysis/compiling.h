/* Whether a pass's running median is still that of blocks that waited for the compiler, and so says nothing of its
 * speed. */
#ifndef RFTOP_ANALYSIS_COMPILING_H
#define RFTOP_ANALYSIS_COMPILING_H

#include "model/run.h"

/* A block that compiles takes 50 to 150 s. */
#define COMPILE_BLOCK_MS 20000.0 /* a block that took this long was compiling */
#define PROMPT_BLOCKS 7          /* in a whole prompt */

/* It has blocks, but as yet no median of steady ones that did not compile. Cheap enough for a frame. */
bool pass_is_compiling(const struct pass *pass);
/* When a pass that has blocks had those behind it that it began by compiling; 0 while it has not. */
nanos pass_working_since(const struct pass *pass);
/* The newest pass that has a median worth showing, or NO_PASS. */
int run_last_measured_pass(const struct run *run);

#endif
