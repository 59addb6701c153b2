/* What a survey of videos comes to, for the reports, `rftop frames` and the screen. */
#ifndef RFTOP_REPORT_VIDEO_REPORT_H
#define RFTOP_REPORT_VIDEO_REPORT_H

#include "report/page.h"
#include "report/words.h"
#include "video/survey.h"

/* clang-format off */
enum video_column {
    VIDEO_NAME, VIDEO_FRAMES, VIDEO_SIZE, VIDEO_IDENTICAL, VIDEO_PSNR, VIDEO_LARGEST, VIDEO_BASE_SHARPNESS,
    VIDEO_SHARPNESS, VIDEO_SHARPNESS_CHANGE, VIDEO_PROBLEM, VIDEO_WIDTH, VIDEO_HEIGHT, VIDEO_BASE_FRAMES,
    VIDEO_WORST_FRAME, VIDEO_COLUMNS
};
/* clang-format on */

/* A source points into this. Its rows are the survey's videos, whose figures are unknown until they are measured. */
struct video_table {
    const struct video_survey *survey;
    struct table_column columns[VIDEO_COLUMNS];
};
struct table_source video_table_source(struct video_table *table, const struct video_survey *survey);

double video_sharpness_change(const struct video *video);
/* Why a measured video is not a like-for-like pair, or could not be read; "" if nothing is amiss. */
struct words video_words_problem(const struct video_survey *survey, const struct video *video);

/* Of the videos measured so far. */
struct video_verdict {
    struct words words; /* "3 of 16 videos differ: PSNR down to 28.4 dB, sharpness -91.2%" */
    bool all_identical;
    size_t differing;
};
struct video_verdict video_verdict_of(const struct video_survey *survey);

/* The verdict as a title, the table, and each problem. */
void videos_write_page(struct page *page, const struct video_survey *survey);
/* The rows, for the caller to free. */
cJSON *json_of_videos(const struct video_survey *survey);

#endif
