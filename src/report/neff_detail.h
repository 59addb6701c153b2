/* One NEFF in depth, said once for `rftop neff` and for the screen, which each lay it out in their own way. */
#ifndef RFTOP_REPORT_NEFF_DETAIL_H
#define RFTOP_REPORT_NEFF_DETAIL_H

#include "report/neff_findings.h"
#include "report/page.h"

#define NEFF_FILE_NOT_AT_HAND \
    "Its .neff file, which has the lines and shapes, is not at hand. The Job keeps it in harmony_bundle/."

enum detail_kind {
    DETAIL_HEADING,
    DETAIL_PAIR,    /* a label and its text */
    DETAIL_BAR,     /* the same, with a fraction; `engine` is ENGINES unless it is an engine's */
    DETAIL_FINDING, /* a sentence that matters */
    DETAIL_ADVICE,  /* one that says what to do */
    DETAIL_NOTE,    /* one that explains */
    DETAIL_CODE,    /* a line of source */
};

struct detail {
    enum detail_kind kind;
    const char *label, *text;
    double fraction;
    enum engine engine;
};

struct detail_writer {
    void (*write)(void *context, const struct detail *detail);
    void *context;
    const char *without_file; /* what to say in place of the lines while its .neff has not been read */
};

void neff_detail_write(const struct neff_findings *findings, const struct ranked_neff *row,
                       const struct detail_writer *writer);
void neff_detail_write_page(struct page *page, const struct neff_findings *findings, const struct ranked_neff *row,
                            const char *without_file);

#endif
