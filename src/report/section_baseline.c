/* A run against its baseline. */
#include "report/compare.h"
#include "report/sections.h"

static void write_page(struct page *page, const struct findings *findings)
{
    if (!findings->diff)
        return;
    page_heading(page, "Against %s", words_name(findings->baseline->identity->name, 60).text);
    compare_write_figures(page, findings);
    warnings_write(page, &findings->diff->warnings, "that comparison");
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "baseline", findings->diff ? json_of_diff(findings) : NULL);
}

const struct section section_baseline = {write_page, put_json};
