#include "tui/views/board_queue.h"

#include <math.h>
#include <sys/stat.h>

#include "store/sweep_record.h"

#define LOOK_EVERY (900 * MILLISECOND) /* so at each of the board's ticks, and not at each key */

static void free_points(struct queued_sweep *sweep)
{
    vec_each (point, &sweep->points) {
        free(point->source);
        free(point->job);
        summary_free(&point->summary);
    }
    vec_free(&sweep->points);
}

static enum setup_origin origin_of(const char *key)
{
    static const char *const of_manifest[] = {"claim", "cpu", "memory", "ephemeral-storage", "image"};
    for (size_t at = 0; at < COUNT_OF(of_manifest); at++)
        if (text_equal(key, of_manifest[at]))
            return SETUP_MANIFEST;
    return text_equal(key, "branch") ? SETUP_LOG : text_equal(key, "node") ? SETUP_POD : SETUP_ENV;
}

static void add_point(struct queued_sweep *sweep, const struct sweep_record *record, const struct sweep_point *point)
{
    struct summary summary = {
        .objective.value = NAN, .pass = NO_PASS, .seconds = NAN, .dit_ms = NAN, .vae_ms = NAN, .mfu_percent = NAN};
    for (size_t key = 0; key < record->keys.count; key++) {
        const char *name = record->keys.items[key].name;
        vec_push(&summary.setup.entries,
                 (struct setup_entry){mem_strdup(name), mem_strdup(sweep_value(record, point->combination, key)),
                                      origin_of(name)});
    }
    vec_push(&sweep->points, (struct queued_point){mem_printf("job/%s", point->job), mem_strdup(point->job), summary});
}

/* The file is replaced whole at each change. */
static uint64_t stamp_of(const char *name)
{
    char *path = sweep_record_path(name, SWEEP_RECORD_FILE);
    struct stat file = {0};
    stat(path, &file);
    free(path);
    uint64_t parts[] = {file.st_ino, (uint64_t)file.st_size, (uint64_t)file.st_mtime};
    return map_hash((struct slice){(const char *)parts, sizeof parts});
}

static bool update_sweep(struct queued_sweep *sweep)
{
    uint64_t stamp = stamp_of(sweep->name);
    bool changed = stamp != sweep->stamp, was_driven = sweep->driven;
    if (changed) {
        struct sweep_record record = {0};
        free_points(sweep);
        if (sweep_record_load(&record, sweep->name, &(struct error){0}))
            vec_each (point, &record.points)
                if (point->state == POINT_QUEUED)
                    add_point(sweep, &record, point);
        sweep_record_free(&record);
    }
    sweep->stamp = stamp;
    sweep->driven = sweep->points.count && sweep_record_is_driven(sweep->name);
    return changed || sweep->driven != was_driven;
}

bool board_queue_update(struct board_queue *queue)
{
    if (clock_steady() < queue->look_after)
        return false;
    strings names = {0};
    sweep_record_list(&names);
    bool changed = names.count != queue->sweeps.count;
    for (size_t at = 0; !changed && at < names.count; at++)
        changed = !text_equal(names.items[at], queue->sweeps.items[at].name);
    if (changed) {
        board_queue_free(queue);
        vec_each (name, &names)
            vec_push(&queue->sweeps, (struct queued_sweep){mem_strdup(*name)});
    }
    vec_each (sweep, &queue->sweeps)
        changed |= update_sweep(sweep);
    strings_free(&names);
    queue->look_after = clock_steady() + LOOK_EVERY;
    return changed;
}

struct board_run board_queue_run(const struct queued_sweep *sweep, const struct queued_point *point)
{
    return (struct board_run){{.source = point->source,
                               .job = point->job,
                               .sweep = sweep->name,
                               .summary = &point->summary,
                               .outcome = OUTCOME_QUEUED,
                               .median_fps = NAN,
                               .bytes = NAN,
                               .active = sweep->driven}};
}

void board_queue_free(struct board_queue *queue)
{
    vec_each (sweep, &queue->sweeps) {
        free_points(sweep);
        free(sweep->name);
    }
    vec_free(&queue->sweeps);
}
