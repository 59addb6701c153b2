#include "report/sections.h"

/* The answer first, then reasons to doubt it, then the detail. */
static const struct section *const sections[] = {
    &section_failure,   /* the first cause */
    &section_shortage,  /* what ran out */
    &section_videos,    /* how far they are from the baseline's */
    &section_outcome,   /* the objective, and how it ended */
    &section_errors,    /* those that it survived */
    &section_identity,  /* source, revision and set-up */
    &section_warnings,  /* reasons for doubt */
    &section_pods,      /* where there are several, or one was replaced */
    &section_stacks,    /* a hang, and where the ranks are */
    &section_baseline,  /* the change from it */
    &section_training,  /* pace, curves and checkpoints */
    &section_results,   /* a row for each set-up */
    &section_headline,  /* the headline pass in depth */
    &section_passes,    /* every timed pass */
    &section_indexes,   /* medians by block index */
    &section_ranks,     /* stragglers */
    &section_probe,     /* the processes when last seen */
    &section_resources, /* memory, disk and devices */
    &section_neffs,     /* classes and priorities */
    &section_quality,   /* accuracy lines */
    &section_metrics,   /* named series */
    &section_phases,    /* where the time went */
};

void sections_write_page(struct page *page, const struct findings *findings)
{
    for (size_t at = 0; at < COUNT_OF(sections); at++)
        if (sections[at]->page)
            sections[at]->page(page, findings);
}

void sections_write_json(FILE *out, const struct findings *runs, size_t count)
{
    fputs(count > 1 ? "[" : "", out);
    for (size_t run = 0; run < count; run++) {
        fputs(run ? ", " : "", out);
        json_open_report(out);
        for (size_t at = 0; at < COUNT_OF(sections); at++)
            if (sections[at]->json)
                sections[at]->json(out, &runs[run]);
        json_close_report(out);
    }
    fputs(count > 1 ? "]\n" : "\n", out);
}
