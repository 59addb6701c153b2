/* The Job's own lines on the accuracy and sharpness of its output. */
#include "report/sections.h"

#define MOST_QUALITY_LINES 40

static void write_quality(struct page *page, const struct findings *findings)
{
    size_t count = 0;
    vec_each (note, &findings->run->notes) {
        if (note->kind != NOTE_QUALITY)
            continue;
        if (count == 0)
            page_heading(page, "Quality");
        if (count++ < MOST_QUALITY_LINES)
            page_note(page, "%s", note->text);
    }
    page_rest(page, MOST_QUALITY_LINES, count, "more line");
}

static cJSON *quality(const struct run *run)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (note, &run->notes)
        if (note->kind == NOTE_QUALITY)
            cJSON_AddItemToArray(array, cJSON_CreateString(note->text));
    return array;
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "quality", quality(findings->run));
}

const struct section section_quality = {write_quality, put_json};
