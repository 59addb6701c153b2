#include "source/tap/stack_text.h"

#include "base/redact.h"
#include "model/stacks.h"
#include "source/tap/tap_telemetry.h"

/* The line, masked, for the caller to free. */
static char *masked(struct slice line)
{
    struct buf scratch = {0};
    line = redact(slice_trim(line), &scratch);
    char *text = mem_strndup(line.data ? line.data : "", line.length);
    buf_free(&scratch);
    return text;
}

static cJSON *parse_hook_line(struct slice line)
{
    if (!slice_starts(line, "{") || line.length > STACK_MAX_LINE)
        return NULL;
    char *text = masked(line);
    cJSON *parsed = json_parse(text, strlen(text), &(struct error){0});
    free(text);
    return parsed;
}

static void move_frames(cJSON *from, cJSON *to)
{
    if (cJSON_IsArray(json_at(from, "frames")))
        json_set(to, "frames", cJSON_DetachItemFromObjectCaseSensitive(from, "frames"));
}

cJSON *stack_text_hook_record(struct slice line)
{
    cJSON *parsed = parse_hook_line(line), *record = NULL;
    if (json_number(parsed, "samples") > 0) {
        record = tap_telemetry_new("samples");
        json_add_number(record, "samples", json_number(parsed, "samples"));
        cJSON_AddBoolToObject(record, "steady", json_true(parsed, "steady"));
    } else if (!json_at(parsed, "samples") && cJSON_GetArraySize(json_at(parsed, "frames"))) {
        record = tap_telemetry_new("stack");
        json_add_text(record, "source", stack_source_names[STACK_FROM_HOOK]);
        cJSON_AddBoolToObject(record, "routine", true);
    }
    if (record) {
        json_add_number(record, "rank", json_number(parsed, "rank"));
        move_frames(parsed, record);
    }
    cJSON_Delete(parsed);
    return record;
}

/* The letters are those of proc(5). Where the kernel hides the function that it sleeps in, it writes 0. */
static char *describe_state(struct slice letter, struct slice wchan)
{
    static const struct {
        const char *letter, *words;
    } states[] = {{"R", "running"}, {"S", "sleeping"}, {"D", "blocked"}, {"T", "stopped"}, {"t", "stopped"}};
    char *where = masked((struct slice){wchan.data, MIN_OF(wchan.length, 100)}), *text = NULL;
    bool known = *where && !text_equal(where, "0") && (slice_is(letter, "S") || slice_is(letter, "D"));
    for (size_t at = 0; at < COUNT_OF(states); at++)
        if (slice_is(letter, states[at].letter))
            text = mem_printf("%s%s%s", states[at].words, known ? " in the kernel's " : "", known ? where : "");
    free(where);
    return text;
}

void stack_text_begin(struct stack_text *stack, struct slice arguments)
{
    cJSON_Delete(stack->record);
    *stack = (struct stack_text){tap_telemetry_new("stack")};
    json_add_number(stack->record, "rank", slice_number(slice_next_word(&arguments)));
    struct slice source = slice_next_word(&arguments), letter = slice_next_word(&arguments);
    for (int at = 0; stack_source_names[at]; at++)
        if (slice_is(source, stack_source_names[at]))
            json_add_text(stack->record, "source", stack_source_names[at]);
    char *state = describe_state(letter, slice_trim(arguments));
    json_add_text(stack->record, "state", state);
    cJSON_AddArrayToObject(stack->record, "frames");
    free(state);
}

static void add_frame(struct stack_text *stack, const char *function, const char *file, const char *line)
{
    cJSON *frames = json_at(stack->record, "frames");
    if (cJSON_GetArraySize(frames) >= STACK_MAX_FRAMES)
        return;
    cJSON *row = cJSON_CreateStringArray((const char *[]){function, file}, 2);
    cJSON_AddItemToArray(row, cJSON_CreateNumber((double)strtol(line, NULL, 10)));
    cJSON_AddItemToArray(frames, row);
}

/* Ends `text` at the separator, and returns what follows it; NULL if there is none, or `text` is NULL. */
static char *cut(char *text, const char *separator)
{
    char *at = text ? strstr(text, separator) : NULL;
    if (at)
        *at = '\0';
    return at ? at + strlen(separator) : NULL;
}

/* File "/a/b.py", line 41 in place_shard */
static void read_faulthandler(struct stack_text *stack, char *text)
{
    char *file = text + strlen("File \""), *line = cut(file, "\", line "), *function = cut(line, " in ");
    if (function)
        add_frame(stack, function, file, line);
}

/* place_shard (/a/b.py:41), under a heading for each thread */
static void read_py_spy(struct stack_text *stack, char *text)
{
    if (text_starts(text, "Thread ")) {
        stack->in_main = !stack->threads++ || text_ends(text, "\"MainThread\"");
        if (stack->in_main)
            json_set(stack->record, "frames", cJSON_CreateArray());
        return;
    }
    char *file = stack->in_main && text_ends(text, ")") ? cut(text, " (") : NULL;
    char *colon = file ? strrchr(file, ':') : NULL;
    if (colon)
        add_frame(stack, text, file, cut(colon, ":"));
}

void stack_text_line(struct stack_text *stack, struct slice line)
{
    if (!stack->record || line.length > STACK_MAX_LINE)
        return;
    cJSON *parsed = parse_hook_line(line);
    char *text = masked(line);
    if (text_equal(json_text(stack->record, "source"), stack_source_names[STACK_FROM_PY_SPY]))
        read_py_spy(stack, text);
    else if (text_starts(text, "File \""))
        read_faulthandler(stack, text);
    else
        move_frames(parsed, stack->record);
    cJSON_Delete(parsed);
    free(text);
}

cJSON *stack_text_end(struct stack_text *stack)
{
    cJSON *record = stack->record;
    *stack = (struct stack_text){0};
    return record;
}
