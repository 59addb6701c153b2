/* Reasons to doubt a run's figures. */
#include "report/sections.h"

void warnings_write(struct page *page, const warning_list *warnings, const char *whose)
{
    if (warnings->count)
        page_heading(page, "Warnings%s%s", whose ? " for " : "", whose ? whose : "");
    vec_each (warning, warnings)
        page_item(page, warning->code, warning->message);
}

cJSON *json_of_warnings(const warning_list *warnings)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (warning, warnings) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "code", warning->code);
        json_add_text(item, "message", warning->message);
        json_add_index(item, "pass", warning->pass);
    }
    return array;
}

static void write_page(struct page *page, const struct findings *findings)
{
    warnings_write(page, &findings->warnings, NULL);
}

static void put_json(FILE *out, const struct findings *findings)
{
    json_put(out, "warnings", json_of_warnings(&findings->warnings));
}

const struct section section_warnings = {write_page, put_json};
