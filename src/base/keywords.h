/* Finds which of many literal keywords a line holds, in one pass over it. This is what lets most lines skip every
 * pattern. Each keyword stands for a number chosen by the caller. */
#ifndef RFTOP_BASE_KEYWORDS_H
#define RFTOP_BASE_KEYWORDS_H

#include "base/text.h"

struct keywords;

struct keywords *keywords_new(void);
void keywords_free(struct keywords *keywords);
/* An anchored keyword counts only at the start of the line, and costs nothing elsewhere. Others are cheapest when
 * all have seven bytes or more. The word is copied, and must not be empty. */
void keywords_add(struct keywords *keywords, const char *word, bool anchored, unsigned number);
/* Sets the bit of each number whose keyword occurs, and says whether any did. */
bool keywords_scan(const struct keywords *keywords, struct slice line, uint64_t *bits);

#endif
