#include "source/tap/tap_probe.h"

#include <math.h>

#include "source/tap/tap_telemetry.h"

void tap_probe_begin(struct tap_reader *reader, struct slice arguments)
{
    sampler_begin(&reader->sampler, slice_number(slice_trim(arguments)));
}

void tap_probe_line(struct tap_reader *reader, struct slice text, bool ends_line)
{
    (void)ends_line;
    if (text.length)
        sampler_line(&reader->sampler, text);
}

void tap_probe_memory(struct tap_reader *reader, struct slice arguments)
{
    sampler_memory(&reader->sampler, arguments);
}

void tap_probe_captures(struct tap_reader *reader, struct slice arguments)
{
    sampler_captures(&reader->sampler, arguments);
}

static double tenths(double value)
{
    return round(value * 10) / 10;
}

static double seconds(nanos span)
{
    return tenths((double)span / (double)SECOND);
}

/* A day brings some 30,000 of these for each rank, so they are arrays and not objects. Unknown is printed as null. */
static cJSON *describe_rank(const struct probe_rank *rank)
{
    const double figures[] = {rank->rank, rank->pid, tenths(rank->cpu_percent), rank->memory_bytes,
                              seconds(rank->state_for)};
    cJSON *row = cJSON_CreateDoubleArray(figures, COUNT_OF(figures));
    cJSON_AddItemToArray(row, cJSON_CreateString(rank_state_names[rank->state]));
    return row;
}

static cJSON *describe_holders(const struct sampler *sampler)
{
    struct process largest[SAMPLER_LARGEST];
    cJSON *rows = cJSON_CreateArray();
    for (size_t at = 0, count = sampler_largest(sampler, largest); at < count; at++) {
        const double figures[] = {largest[at].pages * sampler->page_size, largest[at].pid, largest[at].rank};
        cJSON *row = cJSON_CreateDoubleArray(figures, COUNT_OF(figures));
        char name[sizeof largest->name];
        text_copy_safe(name, sizeof name, largest[at].name);
        cJSON_AddItemToArray(row, cJSON_CreateString(name));
        cJSON_AddItemToArray(rows, row);
    }
    return rows;
}

static void add_memory(cJSON *record, const struct sampler *sampler)
{
    json_add_number(record, "memory", sampler->probe.memory_bytes);
    json_add_number(record, "memory_limit", sampler->probe.memory_limit_bytes);
    json_set(record, "holders", describe_holders(sampler));
}

void tap_probe_weigh(struct tap_reader *reader, struct slice arguments)
{
    (void)arguments;
    cJSON *record = tap_telemetry_new("resources");
    sampler_end(&reader->sampler, tap_reader_now(reader));
    add_memory(record, &reader->sampler);
    tap_telemetry_add(&reader->files, tap_reader_now(reader), record);
}

void tap_probe_end(struct tap_reader *reader, struct slice arguments)
{
    (void)arguments;
    const struct probe *probe = &reader->sampler.probe;
    sampler_end(&reader->sampler, tap_reader_now(reader));
    cJSON *record = tap_telemetry_new("probe"), *ranks = cJSON_AddArrayToObject(record, "ranks");
    vec_each (rank, &probe->ranks)
        cJSON_AddItemToArray(ranks, describe_rank(rank));
    json_add_number(record, "compilers", probe->compilers);
    json_add_number(record, "profilers", probe->profilers);
    json_add_number(record, "compiler_cpu", tenths(probe->compiler_cpu_percent));
    json_add_number(record, "other_cpu", tenths(probe->other_cpu_percent));
    json_add_number(record, "idle_for", seconds(probe->idle_for));
    json_add_number(record, "no_compiler_for", seconds(probe->no_compiler_for));
    add_memory(record, &reader->sampler);
    if (probe->captures >= 0) {
        json_add_number(record, "captures", probe->captures);
        json_add_number(record, "captures_total", probe->captures_total);
    }
    tap_telemetry_add(&reader->files, probe->sampled_at, record);
    reader->samples++;
}
