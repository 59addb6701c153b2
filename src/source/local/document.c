#include "source/local/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"

#define SNIFFED_BYTES 4096

static bool mentions(struct slice text, const char *word)
{
    return memmem(text.data, text.length, word, strlen(word)) != NULL;
}

enum document_kind document_sniff(struct slice head, bool whole)
{
    bool enough = whole || head.length >= SNIFFED_BYTES;
    head.length = MIN_OF(head.length, SNIFFED_BYTES);
    while (head.length && strchr(" \t\r\n", head.data[0]))
        head = slice_after(head, 1);
    if (head.length && head.data[0] != '{')
        return DOCUMENT_NONE;
    const char *line_end = head.length ? memchr(head.data, '\n', head.length) : NULL;
    struct slice first = slice_trim((struct slice){head.data, line_end ? (size_t)(line_end - head.data) : 0});
    bool is_record = first.length && first.data[first.length - 1] == '}';
    if (is_record)
        head = first;
    else if (!enough)
        return DOCUMENT_UNDECIDED;
    if (mentions(head, "\"traceEvents\"") || mentions(head, "\"deviceProperties\""))
        return DOCUMENT_TRACE;
    if (mentions(head, "\"peak_tflops\"") || mentions(head, "\"per_stage\"") ||
        (mentions(head, "\"events\"") && mentions(head, "\"message\"") && mentions(head, "\"timestamp\"")))
        return DOCUMENT_LOG;
    return DOCUMENT_NONE;
}

/* A number, also one that a converter has put in quotes. */
static double figure(const cJSON *object, const char *name)
{
    const char *text = json_text(object, name);
    return text ? slice_number(slice_trim(slice_of(text))) : json_number(object, name);
}

static void add_stage(struct buf *lines, const cJSON *stage)
{
    const char *name = json_text_or(stage, "stage", "?");
    text_add_safe(lines, name, strlen(name));
    buf_printf(lines, " %.15g ms  %.15g TFLOPS  MFU %.15g%%\n", figure(stage, "elapsed_s") * 1000,
               figure(stage, "tflops_achieved"), figure(stage, "mfu") * 100);
}

static bool convert_report(const cJSON *report, struct buf *lines, struct error *error)
{
    const cJSON *stage;
    if (isnan(figure(report, "avg_mfu")) && !cJSON_IsArray(json_at(report, "per_stage")))
        return error_set(
            error, STATUS_USAGE,
            "the JSON has no number \"avg_mfu\" and no list \"per_stage\". Give a tflops_report.json as the "
            "pipeline wrote it.");
    buf_printf(lines, "peak %.15g TFLOPS @ %.15g cores | avg %.15g TFLOPS | MFU %.15g%%\n",
               figure(report, "peak_tflops"), figure(report, "num_cores"), figure(report, "avg_tflops"),
               figure(report, "avg_mfu") * 100);
    cJSON_ArrayForEach (stage, json_at(report, "per_stage"))
        add_stage(lines, stage);
    return true;
}

bool document_to_lines(struct slice text, struct buf *lines, struct error *error)
{
    cJSON *document = json_parse_python(text, error);
    const cJSON *events = json_at(document, "events"), *event;
    bool converted = document && (events || convert_report(document, lines, error));
    cJSON_ArrayForEach (event, events) {
        char *record = cJSON_PrintUnformatted(event);
        buf_printf(lines, "%s\n", record);
        free(record);
    }
    cJSON_Delete(document);
    return converted;
}
