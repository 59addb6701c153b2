/* The demo's stack samples: its ranks wait for one another, and most of all for one whose attention is slow. Every
 * figure is invented. */
#include "analysis/sample.h"
#include "source/demo/demo.h"

enum { RANKS = 8, SLOW_RANK = 6, STUCK_RANK = 2, SAMPLES_A_BLOCK = 15, MOST_SAMPLES = 1200 };

#define TORCH "/usr/lib/python3/site-packages/torch/"

struct place_in_code {
    const char *function, *file;
    int line;
    int percent, slow_percent; /* of a usual rank's samples, and of the slow one's */
};

static const struct place_in_code places[] = {
    {"all_reduce", TORCH "distributed/distributed_c10d.py", 2810, 24, 5},
    {"self_attention", "/demo/models/dit.py", 212, 31, 50},
    {"feed_forward", "/demo/models/dit.py", 268, 21, 21},
    {"decode", "/demo/models/vae.py", 52, 18, 18},
    {"apply_rope", "/demo/models/rope.py", 37, 6, 6},
};

static const struct place_in_code callers[] = {
    {"denoise_block", "/demo/models/pipeline.py", 402},
    {"generate", "/demo/models/pipeline.py", 355},
    {"main", "/demo/e2e_pipeline.py", 231},
};

static cJSON *add_frame(cJSON *frames, const struct place_in_code *place)
{
    cJSON *row = cJSON_CreateStringArray((const char *[]){place->function, place->file}, 2);
    cJSON_AddItemToArray(row, cJSON_CreateNumber(place->line));
    cJSON_AddItemToArray(frames, row);
    return row;
}

static size_t draw_place(int rank, uint64_t *random)
{
    size_t at = 0;
    for (int left = (int)((sample_bits(random) >> 32U) % 100);
         (left -= rank == SLOW_RANK ? places[at].slow_percent : places[at].percent) >= 0;)
        at++;
    return at;
}

static cJSON *new_record(const char *type, int rank)
{
    cJSON *record = cJSON_CreateObject();
    json_add_text(record, "type", type);
    json_add_number(record, "rank", rank);
    cJSON_AddArrayToObject(record, "frames");
    return record;
}

static cJSON *samples_record(int rank, int count, uint64_t *random)
{
    cJSON *record = new_record("samples", rank);
    int counts[COUNT_OF(places)] = {0};
    for (int sample = 0; sample < count; sample++)
        counts[draw_place(rank, random)]++;
    for (size_t at = 0; at < COUNT_OF(places); at++) {
        cJSON *row = add_frame(json_at(record, "frames"), &places[at]);
        cJSON_AddItemToArray(row, cJSON_CreateNumber(counts[at]));
        cJSON_AddItemToArray(row, cJSON_CreateNumber(counts[at]));
    }
    json_add_number(record, "samples", count);
    cJSON_AddBoolToObject(record, "steady", true);
    return record;
}

static cJSON *stack_record(int rank, const struct place_in_code *place, bool routine)
{
    cJSON *record = new_record("stack", rank);
    json_add_text(record, "source", "hook");
    cJSON_AddBoolToObject(record, "routine", routine);
    add_frame(json_at(record, "frames"), place);
    for (size_t at = 0; at < COUNT_OF(callers); at++)
        add_frame(json_at(record, "frames"), &callers[at]);
    return record;
}

char *demo_hung_stack(int rank)
{
    static const struct place_in_code stuck = {"prefetch_keys", "/demo/models/overlap.py", 88};
    cJSON *record = stack_record(rank, rank == STUCK_RANK ? &stuck : &places[0], false);
    char *text = cJSON_PrintUnformatted(record);
    cJSON_Delete(record);
    return text;
}

static void add_record(demo_lines *telemetry, const struct demo_line *beside, cJSON *record)
{
    vec_push(telemetry, (struct demo_line){beside->time, beside->show_at, cJSON_PrintUnformatted(record)});
    cJSON_Delete(record);
}

static int by_time(const void *a, const void *b)
{
    const struct demo_line *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time) - (first->time < second->time)
                                       : strcmp(first->text, second->text);
}

void demo_add_stacks(demo_lines *telemetry, const demo_lines *log)
{
    uint64_t random = 5;
    int count = 0;
    vec_each (line, log) {
        count = text_starts(line->text, "=== ") ? 0 : count + SAMPLES_A_BLOCK * text_starts(line->text, "  block");
        if (!text_starts(line->text, "  block  5"))
            continue;
        for (int rank = 0; rank < RANKS; rank++) {
            add_record(telemetry, line, samples_record(rank, MIN_OF(count, MOST_SAMPLES), &random));
            add_record(telemetry, line, stack_record(rank, &places[rank == SLOW_RANK], true));
        }
    }
    vec_sort(telemetry, by_time);
}
