/* Finds which of many literal keywords a line holds, in one pass over it. This is what lets most lines skip every
 * pattern. Each keyword stands for a number chosen by the caller. */
#ifndef RFTOP_BASE_KEYWORDS_H
#define RFTOP_BASE_KEYWORDS_H

#include "base/text.h"
#include "base/vec.h"

struct keywords;

struct keywords *keywords_new(void);
void keywords_free(struct keywords *keywords);
/* An anchored keyword counts only at the start of the line, and costs nothing elsewhere. Others are cheapest when
 * all have seven bytes or more. The word is copied, and must not be empty. */
void keywords_add(struct keywords *keywords, const char *word, bool anchored, unsigned number);
/* A copy without the unanchored keywords of those numbers whose bits are clear. */
struct keywords *keywords_subset(const struct keywords *keywords, const uint64_t *bits);

struct keyword_find {
    uint32_t start, length, number;
};

/* Where the long keywords are in a text of many lines, which is quicker to scan whole than line by line. */
struct keyword_finds {
    struct slice text;
    VEC(struct keyword_find) all; /* line by line; the holder frees this */
    size_t passed;                /* how many lie before the line last asked about */
    size_t passed_until;
};
/* Changes nothing but `finds`, so any thread may call it. The text must be under 4 GiB. */
void keywords_find(const struct keywords *keywords, struct slice text, struct keyword_finds *finds);

/* Sets the bit of each number whose keyword occurs, and says whether any did. `finds` may be NULL, and spares the work
 * if the line is a part of its text. */
bool keywords_scan(const struct keywords *keywords, struct slice line, struct keyword_finds *finds, uint64_t *bits);

#endif
