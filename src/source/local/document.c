#include "source/local/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"

#define SNIFFED_BYTES 4096

static bool mentions(struct slice text, const char *word)
{
    return memmem(text.data, text.length, word, strlen(word)) != NULL;
}

static bool is_named(struct slice word, const char *name)
{
    return word.length == strlen(name) && strncasecmp(word.data, name, word.length) == 0;
}

/* Whether the line is the header of a table that has a column of times and one of log lines. */
static bool heads_records(struct slice line, char separator)
{
    static const char *const texts[] = {"message", "log", "line", "msg", "content", "_raw", "textPayload"};
    static const char *const times[] = {"timestamp", "time", "date", "_time", "ts", "tsNs"};
    bool has_text = false, has_time = false;
    while (line.length) {
        const char *end = memchr(line.data, separator, line.length);
        struct slice name = slice_trim((struct slice){line.data, end ? (size_t)(end - line.data) : line.length});
        line = slice_after(line, end ? (size_t)(end - line.data) + 1 : line.length);
        if (name.length > 1 && name.data[0] == '"')
            name = (struct slice){name.data + 1, name.length - 2};
        name = slice_after(name, slice_starts(name, "@"));
        for (size_t at = 0; at < COUNT_OF(texts); at++)
            has_text = has_text || is_named(name, texts[at]);
        for (size_t at = 0; at < COUNT_OF(times); at++)
            has_time = has_time || is_named(name, times[at]);
    }
    return has_text && has_time;
}

const char *document_unread_name(struct slice head)
{
    head.length = MIN_OF(head.length, SNIFFED_BYTES);
    while (head.length && strchr(" \t\r\n", head.data[0]))
        head = slice_after(head, 1);
    struct slice line = {head.data, 0}, rest = slice_after(head, 1);
    while (line.length < head.length && !strchr("\r\n", head.data[line.length]))
        line.length++;
    if (heads_records(line, ',') || heads_records(line, ';'))
        return "a CSV table of log records";
    if (heads_records(line, '\t'))
        return "a tab-separated table of log records";
    if (slice_starts(head, "[") && slice_starts(slice_next_word(&rest), "{") &&
        (mentions(head, "message\"") || mentions(head, "\"log\"") || mentions(head, "\"line\"")))
        return "a JSON list of log records";
    if (slice_starts(head, "{") && mentions(head, "\"results\"") && mentions(head, "\"@message\""))
        return "the result of a CloudWatch Logs Insights query";
    if (slice_starts(head, "<!DOCTYPE html") || slice_starts(head, "<!doctype html") || slice_starts(head, "<html"))
        return "a web page";
    return slice_starts(head, "{\\rtf") ? "a rich text document" : NULL;
}

enum document_kind document_sniff(struct slice head, bool whole)
{
    if (document_unread_name(head))
        return DOCUMENT_UNREAD;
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
