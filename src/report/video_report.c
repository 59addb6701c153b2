#include "report/video_report.h"

#include <math.h>

#include "analysis/sample.h"
#include "video/video_files.h"

static const struct table_column columns[VIDEO_COLUMNS] = {
    [VIDEO_NAME] = {"video", 14, 36, .key = "name"},
    [VIDEO_FRAMES] = {"frames", 7, .optional = 2, .numeric = true, .key = "frames"},
    [VIDEO_SIZE] = {"size", 9, .optional = 3, .numeric = true},
    [VIDEO_IDENTICAL] = {"same", 5, .key = "identical", .flag = true},
    [VIDEO_PSNR] = {"PSNR", 8, .numeric = true, .decimals = 1, .key = "psnr_db", .unit = "dB"},
    [VIDEO_LARGEST] = {"max diff", 9, .numeric = true, .key = "largest_difference"},
    [VIDEO_BASE_SHARPNESS] = {"base", 8, .optional = 1, .numeric = true, .decimals = 1, .key = "base_sharpness"},
    [VIDEO_SHARPNESS] = {"sharpness", 10, .numeric = true, .decimals = 1, .key = "sharpness"},
    [VIDEO_SHARPNESS_CHANGE] = {"change", 7, .numeric = true, .format = units_change,
                                .key = "sharpness_change_percent"},
    [VIDEO_PROBLEM] = {"problem", 20, 80, .optional = 4, .key = "problem", .except = TABLE_PAGE},
    [VIDEO_WIDTH] = {.key = "width"},
    [VIDEO_HEIGHT] = {.key = "height"},
    [VIDEO_BASE_FRAMES] = {.key = "base_frames"},
    [VIDEO_WORST_FRAME] = {.key = "worst_frame"},
};

double video_sharpness_change(const struct video *video)
{
    return percent_change(video_sharpness(&video->files[SIDE_BASE]), video_sharpness(&video->files[SIDE_OWN]));
}

struct words video_words_problem(const struct video_survey *survey, const struct video *video)
{
    const struct video_file *own = &video->files[SIDE_OWN], *base = &video->files[SIDE_BASE];
    if (!own->path)
        return words_printf("only the baseline has it");
    if (own->problem || base->problem)
        return words_printf("%s is broken: %s", own->problem ? "it" : "the baseline's",
                            own->problem ? own->problem : base->problem);
    if (!base->path)
        return words_printf("%s", survey->places[SIDE_BASE] ? "the baseline lacks it" : "");
    if (own->width != base->width || own->height != base->height)
        return words_printf("it is %dx%d, and the baseline's %dx%d", own->width, own->height, base->width,
                            base->height);
    if (own->frames != base->frames)
        return words_printf("it has %d frames, and the baseline's %d", own->frames, base->frames);
    return (struct words){""};
}

static double video_number(const struct video *video, int column)
{
    const struct video_file *own = &video->files[SIDE_OWN], *base = &video->files[SIDE_BASE];
    const double numbers[VIDEO_COLUMNS] = {
        [VIDEO_NAME] = NAN,
        [VIDEO_PROBLEM] = NAN,
        [VIDEO_FRAMES] = own->frames ? (double)own->frames : NAN,
        [VIDEO_SIZE] = own->frames ? (double)own->width * own->height : NAN,
        [VIDEO_IDENTICAL] = video_identical(video),
        [VIDEO_PSNR] = video->error.squares > 0 ? frame_psnr_db(video->error) : NAN,
        [VIDEO_LARGEST] = video->error.values > 0 ? (double)video->error.largest : NAN,
        [VIDEO_BASE_SHARPNESS] = video_sharpness(base),
        [VIDEO_SHARPNESS] = video_sharpness(own),
        [VIDEO_SHARPNESS_CHANGE] = video_sharpness_change(video),
        [VIDEO_WIDTH] = own->frames ? (double)own->width : NAN,
        [VIDEO_HEIGHT] = own->frames ? (double)own->height : NAN,
        [VIDEO_BASE_FRAMES] = base->frames ? (double)base->frames : NAN,
        [VIDEO_WORST_FRAME] = video->error.squares > 0 ? (double)video->worst.number : NAN,
    };
    return numbers[column];
}

static void video_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct video_survey *survey = ((const struct video_table *)context)->survey;
    const struct video *video = &survey->videos.items[row];
    if (column == VIDEO_NAME && cell->output & TABLE_PAGE)
        table_cell_printf(cell, "%s", words_name(video->name, 24).text);
    else if (column == VIDEO_NAME)
        cell->text = video->name;
    if (row >= survey->measured)
        return;
    cell->number = video_number(video, column);
    if (column == VIDEO_PROBLEM && (*video_words_problem(survey, video).text || cell->output == TABLE_SCREEN))
        table_cell_printf(cell, "%s", video_words_problem(survey, video).text);
    else if (column == VIDEO_SIZE && !isnan(cell->number))
        table_cell_printf(cell, "%dx%d", video->files[SIDE_OWN].width, video->files[SIDE_OWN].height);
    else if (column == VIDEO_IDENTICAL && !isnan(cell->number) && !(cell->output & TABLE_DATA))
        cell->text = cell->number > 0 ? "yes" : "no";
}

struct table_source video_table_source(struct video_table *table, const struct video_survey *survey)
{
    bool amiss = false;
    table->survey = survey;
    memcpy(table->columns, columns, sizeof columns);
    for (int column = VIDEO_IDENTICAL; !survey->places[SIDE_BASE] && column <= VIDEO_SHARPNESS_CHANGE; column++)
        table->columns[column].except = column == VIDEO_SHARPNESS ? 0 : TABLE_SCREEN | TABLE_PAGE;
    if (survey->places[SIDE_BASE]) /* a page has 80 columns */
        table->columns[VIDEO_SIZE].except = TABLE_PAGE;
    for (size_t at = 0; at < survey->measured; at++)
        amiss = amiss || *video_words_problem(survey, &survey->videos.items[at]).text;
    table->columns[VIDEO_PROBLEM].except |= amiss ? 0 : TABLE_SCREEN;
    return (struct table_source){table->columns, VIDEO_COLUMNS, survey->videos.count,
                                 video_cell,     table,         survey->measured};
}

struct video_verdict video_verdict_of(const struct video_survey *survey)
{
    struct video_verdict verdict = {0};
    size_t identical = 0, broken = 0, read = 0;
    double least_psnr = INFINITY, worst_change = NAN, sharpness = 0;
    for (size_t at = 0; at < survey->measured; at++) {
        const struct video *video = &survey->videos.items[at];
        const struct video_file *own = &video->files[SIDE_OWN];
        identical += video_identical(video) == 1;
        verdict.differing += video_identical(video) == 0;
        broken += own->problem != NULL;
        read += own->frames > 0;
        sharpness += own->frames ? video_sharpness(own) : 0;
        least_psnr = fmin(least_psnr, frame_psnr_db(video->error));
        worst_change = fmin(worst_change, video_identical(video) == 0 ? video_sharpness_change(video) : NAN);
    }
    size_t untold = survey->measured - identical - verdict.differing;
    struct words all = words_count(survey->measured, "video");
    struct words rest = untold ? words_printf("; %zu could not be compared", untold) : (struct words){""};
    verdict.all_identical = identical && identical == survey->videos.count && !survey->over_limit;
    if (!survey->places[SIDE_BASE])
        verdict.words = words_printf("%s%s%s", all.text,
                                     read ? words_printf(", mean sharpness %.1f", sharpness / (double)read).text : "",
                                     broken ? words_printf(", %zu broken", broken).text : "");
    else if (verdict.differing)
        verdict.words = words_printf(
            "%zu of %s differ%s%s%s%s", verdict.differing, all.text, verdict.differing == 1 ? "s" : "",
            isfinite(least_psnr) ? words_printf(": at worst %.1f dB", least_psnr).text : "",
            isnan(worst_change) ? "" : words_printf(", sharpness %s", units_change(worst_change).text).text, rest.text);
    else
        verdict.words = words_printf("%zu of %s identical to the baseline%s", identical, all.text, rest.text);
    return verdict;
}

void videos_write_page(struct page *page, const struct video_survey *survey)
{
    struct video_table table;
    struct table_source source = video_table_source(&table, survey);
    if (survey->error.status) {
        page_title(page, "The videos were not compared");
        page_note(page, "The reason: %s", survey->error.message);
        return;
    }
    page_title(page, "%s", video_verdict_of(survey).words.text);
    page_table(page, &source);
    vec_each (video, &survey->videos)
        if (*video_words_problem(survey, video).text)
            page_note(page, "%s: %s", video->name, video_words_problem(survey, video).text);
    if (survey->over_limit)
        page_note(page, "Only the first %d videos of a run were read.", VIDEO_MAX_FILES);
}

cJSON *json_of_videos(const struct video_survey *survey)
{
    struct video_table table;
    struct table_source source = video_table_source(&table, survey);
    return table_json(&source);
}
