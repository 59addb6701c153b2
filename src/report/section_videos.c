/* A run's videos against its baseline's. They come before the fps, since a faster run that blurs them is a loss. */
#include "report/sections.h"
#include "report/video_report.h"

static void write_page(struct page *page, const struct findings *findings)
{
    if (findings->baseline && findings->baseline->videos)
        videos_write_page(page, findings->baseline->videos);
}

/* In JSON they are part of the comparison with the baseline. */
const struct section section_videos = {write_page};
