#include "profile/system_trace.h"

#include <inttypes.h>
#include <stdio.h>

#include "profile/protobuf.h"

enum { INFO_TABLE = 10, INFO_EVENT_COUNT = 14, TABLE_NAME = 1, TABLE_ENTRY = 2, ENTRY_NUMBER = 1, ENTRY_TEXT = 2 };
enum { EVENT_TIME = 2, EVENT_TYPE = 7, EVENT_ATTRIBUTE = 12, EVENT_PHASE = 14, EVENT_SPAN = 15 };
enum { PHASE_BEGIN = 1, PHASE_END = 2 };
/* The events of one execution lie close together in the file, so only the newest executions are remembered. */
enum { WINDOW = 1 << 17, CORE_STRIDE = 8191, MOST_OPEN_SPANS = 1024, LENGTH_BYTES = 4 };

struct execution_id {
    uint64_t core, number;
};

/* Two physical cores that run as one each report the execution, so it lasts from the first begin to the last end. */
struct execution {
    struct execution_id id;
    uint64_t model; /* 0 until an event names it */
    uint64_t begin, end;
    bool ran, listed; /* the last: its place in the window is among the trace's `used` */
};

struct open_span {
    uint64_t span, begin;
    struct execution_id id;
};

struct event {
    uint64_t time, type, phase, span, model;
    struct execution_id id;
    bool has_id;
};

struct system_trace {
    struct neff_profile *profile;
    uint64_t running_type, events, expected_events;
    uint64_t unplaced; /* executions with no model, no begin or no end */
    bool damaged;
    struct buf held;
    struct execution *window;
    VEC(uint32_t) used; /* places in the window */
    VEC(struct open_span) open;
    VEC(struct neff_calls) models;
    struct map model_places;
};

static struct neff_calls *calls_of(struct system_trace *trace, uint64_t model)
{
    struct slice key = {(const char *)&model, sizeof model};
    if (!model || (trace->models.count == NEFF_MAX_FILES && !map_find(&trace->model_places, key)))
        return NULL;
    size_t at = map_insert(&trace->model_places, key, trace->models.count)->value;
    if (at == trace->models.count)
        vec_push(&trace->models, (struct neff_calls){.model = model});
    return &trace->models.items[at];
}

/* A model is named "module.neff_" and the uuid in its NEFF's header. */
static void name_model(struct system_trace *trace, uint64_t model, struct slice name)
{
    char uuid[NEFF_UUID_DIGITS + 1] = "";
    if (name.length <= NEFF_UUID_DIGITS)
        return;
    memcpy(uuid, name.data + name.length - NEFF_UUID_DIGITS, NEFF_UUID_DIGITS);
    struct neff_calls *calls = strspn(uuid, "0123456789abcdef") == NEFF_UUID_DIGITS ? calls_of(trace, model) : NULL;
    if (calls)
        memcpy(calls->uuid, uuid, sizeof uuid);
}

/* Returns whether the table names the type of event that spans an execution. */
static bool read_table(struct system_trace *trace, struct slice table)
{
    struct slice name = protobuf_find(table, TABLE_NAME).bytes;
    bool found = false;
    for (struct protobuf_field field; protobuf_next(&table, &field) == PROTOBUF_FIELD;) {
        if (field.number != TABLE_ENTRY)
            continue;
        uint64_t number = protobuf_find(field.bytes, ENTRY_NUMBER).value;
        struct slice text = protobuf_find(field.bytes, ENTRY_TEXT).bytes;
        if (slice_is(name, "system_trace"))
            name_model(trace, number, text);
        if (slice_is(name, "ntrace_inspect_type") && slice_is(text, "nc_exec_running")) {
            trace->running_type = number;
            found = true;
        }
    }
    return found;
}

static void free_trace(struct system_trace *trace)
{
    buf_free(&trace->held);
    free(trace->window);
    vec_free(&trace->used);
    vec_free(&trace->open);
    vec_free(&trace->models);
    map_free(&trace->model_places);
    free(trace);
}

struct system_trace *system_trace_new(struct neff_profile *profile, struct slice info)
{
    struct system_trace *trace = mem_alloc(sizeof *trace);
    bool understood = false;
    trace->profile = profile;
    for (struct protobuf_field field; protobuf_next(&info, &field) == PROTOBUF_FIELD;)
        if (field.number == INFO_TABLE)
            understood |= read_table(trace, field.bytes);
        else if (field.number == INFO_EVENT_COUNT)
            trace->expected_events = field.value;
    if (understood) {
        trace->window = mem_array(WINDOW, sizeof *trace->window);
        return trace;
    }
    neff_profile_add_problem(profile,
                             SYSTEM_TRACE_INFO " is missing, cut off or in an unknown form, so calls cannot be "
                                               "counted. Fetch it again with " SYSTEM_TRACE_EVENTS ".");
    free_trace(trace);
    return NULL;
}

static void count(struct system_trace *trace, struct execution *execution)
{
    struct neff_calls *calls = execution->ran ? calls_of(trace, execution->model) : NULL;
    if (calls) {
        calls->calls++;
        calls->total_us += (double)(execution->end - execution->begin) / 1000;
    }
    trace->unplaced += execution->ran && !calls;
    execution->ran = false;
}

static struct execution *execution_of(struct system_trace *trace, struct execution_id id)
{
    struct execution *execution = &trace->window[(id.number + id.core * CORE_STRIDE) % WINDOW];
    if (!execution->listed)
        vec_push(&trace->used, (uint32_t)(execution - trace->window));
    if (!execution->listed || execution->id.core != id.core || execution->id.number != id.number) {
        count(trace, execution);
        *execution = (struct execution){.id = id, .listed = true};
    }
    return execution;
}

static void begin_span(struct system_trace *trace, const struct event *event)
{
    if (trace->open.count == MOST_OPEN_SPANS) {
        vec_remove(&trace->open, 0);
        trace->unplaced++;
    }
    vec_push(&trace->open, (struct open_span){event->span, event->time, event->id});
}

static void end_span(struct system_trace *trace, const struct event *event)
{
    size_t at = trace->open.count;
    while (at && trace->open.items[at - 1].span != event->span)
        at--;
    if (!at || event->time < trace->open.items[at - 1].begin) {
        trace->unplaced += !at;
        return;
    }
    struct open_span span = trace->open.items[--at];
    vec_remove(&trace->open, at);
    struct execution *execution = execution_of(trace, span.id);
    execution->begin = execution->ran ? MIN_OF(execution->begin, span.begin) : span.begin;
    execution->end = execution->ran ? MAX_OF(execution->end, event->time) : event->time;
    execution->ran = true;
}

static void read_attribute(struct event *event, struct slice attribute)
{
    struct slice key, value;
    uint64_t number;
    protobuf_pair(attribute, &key, &value);
    if (!protobuf_decimal(value, &number))
        return;
    if (slice_is(key, "exec_id")) {
        event->id.number = number;
        event->has_id = true;
    } else if (slice_is(key, "model_id")) {
        event->model = number;
    } else if (slice_is(key, "nc_idx")) {
        event->id.core = number;
    }
}

static bool read_event(struct system_trace *trace, struct slice record)
{
    struct event event = {0};
    bool names_execution = memmem(record.data, record.length, "exec_id", strlen("exec_id"));
    for (struct protobuf_field field; protobuf_next(&record, &field) == PROTOBUF_FIELD;)
        if (field.number == EVENT_TIME)
            event.time = field.value;
        else if (field.number == EVENT_TYPE)
            event.type = field.value;
        else if (field.number == EVENT_PHASE)
            event.phase = field.value;
        else if (field.number == EVENT_SPAN)
            event.span = field.value;
        else if (field.number == EVENT_ATTRIBUTE && names_execution)
            read_attribute(&event, field.bytes);
    if (record.length)
        return false;
    trace->events++;
    if (event.has_id && event.model) {
        struct execution *execution = execution_of(trace, event.id);
        if (execution->model && execution->model != event.model) /* the number has been used again */
            count(trace, execution);
        execution->model = event.model;
    }
    if (event.type == trace->running_type && event.phase == PHASE_BEGIN && event.has_id)
        begin_span(trace, &event);
    else if (event.type == trace->running_type && event.phase == PHASE_END)
        end_span(trace, &event);
    return true;
}

bool system_trace_feed(struct system_trace *trace, struct slice bytes)
{
    if (trace->damaged)
        return false;
    buf_add(&trace->held, bytes.data, bytes.length);
    struct slice rest = {trace->held.data, trace->held.length};
    while (!trace->damaged && rest.length >= LENGTH_BYTES) {
        uint64_t length = 0;
        memcpy(&length, rest.data, LENGTH_BYTES);
        length = LOW_FIRST(length);
        if (length <= SYSTEM_TRACE_MAX_RECORD && length > rest.length - LENGTH_BYTES)
            break;
        trace->damaged = !length || length > SYSTEM_TRACE_MAX_RECORD ||
                         !read_event(trace, (struct slice){rest.data + LENGTH_BYTES, length});
        rest = slice_after(rest, LENGTH_BYTES + length);
    }
    buf_drop_front(&trace->held, trace->held.length - rest.length);
    return !trace->damaged;
}

void system_trace_finish(struct system_trace *trace)
{
    struct neff_profile *profile = trace->profile;
    bool cut = trace->damaged || trace->held.length || trace->events < trace->expected_events;
    vec_each (place, &trace->used)
        count(trace, &trace->window[*place]);
    trace->unplaced += trace->open.count;
    vec_each (calls, &trace->models) {
        char id[32];
        snprintf(id, sizeof id, "neff_%" PRIu64, calls->model);
        calls->id = neff_profile_text(profile, slice_of(id));
        if (calls->calls > 0)
            vec_push(&profile->calls, *calls);
    }
    if (cut)
        neff_profile_add_problem(profile,
                                 SYSTEM_TRACE_EVENTS " is %s after %" PRIu64 " events, so calls are counted only up to "
                                                     "there. Fetch it again.",
                                 trace->damaged ? "damaged or in an unknown form" : "cut off", trace->events);
    else if (trace->unplaced)
        neff_profile_add_problem(profile,
                                 "%" PRIu64 " of the executions in " SYSTEM_TRACE_EVENTS
                                 " lack a model, a begin or an end, and are not counted.",
                                 trace->unplaced);
    else if (!profile->calls.count)
        neff_profile_add_problem(profile, SYSTEM_TRACE_EVENTS " holds no execution, so calls are unknown.");
    profile->traced = profile->calls.count > 0;
    profile->trace_whole = profile->traced && !cut && !trace->unplaced;
    profile->revision++;
    free_trace(trace);
}
