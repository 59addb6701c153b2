#include "report/neff_json.h"

#include <math.h>

#include "analysis/neff_groups.h"

#define LINES_WITH_TEXT 200

cJSON *json_of_causes(const struct causes *causes, bool in_detail)
{
    cJSON *array = cJSON_CreateArray();
    for (const struct cause *cause = causes->items; cause < causes->items + causes->count; cause++) {
        if (!in_detail) {
            cJSON_AddItemToArray(array, cJSON_CreateString(cause->name));
            continue;
        }
        cJSON *object = json_append_object(array);
        json_add_text(object, "cause", cause->name);
        json_add_text(object, "means", cause->means);
        json_add_text(object, "fix", cause->fix);
        cJSON *list = cJSON_AddArrayToObject(object, "evidence");
        for (const struct cause_evidence *seen = cause->evidence; seen < cause->evidence + cause->evidence_count;
             seen++) {
            cJSON *item = json_append_object(list);
            json_add_text(item, "figure", seen->figure->name);
            json_add_number(item, "value", seen->value);
            json_add_text(item, "comparison", seen->comparison);
            json_add_number(item, "threshold", seen->threshold);
        }
    }
    return array;
}

cJSON *json_of_roofline(const struct ranked_neff *row)
{
    struct roofline roofline = neff_roofline(row);
    if (!roofline.side)
        return NULL;
    cJSON *object = cJSON_CreateObject();
    json_add_number(object, "intensity", roofline.intensity);
    json_add_number(object, "ridge", roofline.ridge);
    json_add_text(object, "side", roofline.side);
    json_add_number(object, "achieved_percent", roofline.achieved_percent);
    json_add_number(object, "ceiling_percent", roofline.ceiling_percent);
    return object;
}

cJSON *json_of_source_lines(const struct neff_graph *graph, size_t most, struct source_texts *texts)
{
    cJSON *array = graph && !isnan(graph->instructions) ? cJSON_CreateArray() : NULL;
    for (size_t at = 0; array && at < MIN_OF(graph->lines.count, most); at++) {
        const struct source_line *line = &graph->lines.items[at];
        cJSON *item = json_append_object(array);
        json_add_text(item, "file", line->file);
        json_add_number(item, "line", line->line);
        json_add_number(item, "instructions", line->instructions);
        if (line->compilers_own)
            cJSON_AddTrueToObject(item, "compiler_file");
        struct source_text text = source_texts_line(at < LINES_WITH_TEXT ? texts : NULL, line);
        if (*text.text) {
            json_add_text(item, "text", text.text);
            cJSON_AddBoolToObject(item, "text_at_commit", text.at_commit);
        }
    }
    return array;
}

static cJSON *json_of_tensors(const neff_tensors *tensors)
{
    cJSON *array = cJSON_CreateArray();
    vec_each (tensor, tensors) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "name", tensor->name);
        json_add_text(item, "dtype", tensor->dtype);
        cJSON *shape = tensor->shape ? cJSON_AddArrayToObject(item, "shape") : cJSON_AddNullToObject(item, "shape");
        for (const char *size = text_equal(tensor->shape, "scalar") ? NULL : tensor->shape; size && *size;) {
            size_t length = strcspn(size, "x");
            cJSON_AddItemToArray(shape, cJSON_CreateNumber(slice_number((struct slice){size, length})));
            size += length + (size[length] != '\0');
        }
    }
    return array;
}

static void set_or_null(cJSON *object, const char *name, cJSON *value)
{
    json_set(object, name, value ? value : cJSON_CreateNull());
}

void json_add_neff_depth(cJSON *object, const struct ranked_neff *row, const cJSON *config, struct source_texts *texts)
{
    const struct neff_graph *graph = row->graph;
    bool has_shapes = graph && (graph->inputs.count || graph->outputs.count);
    struct causes causes;
    neff_causes(row, config, &causes);
    set_or_null(object, "source_lines", json_of_source_lines(graph, SIZE_MAX, texts));
    set_or_null(object, "inputs", has_shapes ? json_of_tensors(&graph->inputs) : NULL);
    set_or_null(object, "outputs", has_shapes ? json_of_tensors(&graph->outputs) : NULL);
    json_add_number(object, "instructions_with_line", graph ? graph->instructions_with_line : NAN);
    json_add_text(object, "no_lines_reason", graph ? neff_graph_lack_of_lines(graph) : NULL);
    json_add_text(object, "uuid", graph && *graph->uuid ? graph->uuid : NULL);
    json_add_text(object, "compiler",
                  graph && graph->compiler ? graph->compiler : neff_summary_text(row->summary, "compiler_version"));
    json_add_text(object, "target", graph ? graph->target : NULL);
    json_add_number(object, "cores", graph ? graph->cores : NAN);
    json_set(object, "untested_causes", cJSON_CreateStringArray(causes.untested, (int)causes.untested_count));
    cJSON *summary = row->summary ? cJSON_CreateObject() : NULL;
    if (row->summary)
        vec_each (value, &row->summary->values)
            cJSON_AddItemToObject(summary, value->key,
                                  value->text ? cJSON_CreateString(value->text) : cJSON_CreateNumber(value->number));
    set_or_null(object, "summary", summary);
}
