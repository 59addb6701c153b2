#include <math.h>
#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "report/page.h"
#include "store/index/catalog.h"
#include "store/recording.h"

static void print_json(const struct catalog *catalog)
{
    cJSON *root = cJSON_CreateObject();
    json_add_number(root, "schema", 1);
    cJSON *runs = cJSON_AddArrayToObject(root, "runs");
    vec_each (entry, &catalog->entries) {
        cJSON *run = json_append_object(runs);
        struct timestamp_text started = timestamp_format_seconds(entry->started);
        const char *texts[][2] = {{"source", entry->source},   {"recording", entry->recording},
                                  {"context", entry->context}, {"namespace", entry->namespace},
                                  {"job", entry->job},         {"pod", entry->pod},
                                  {"suffix", entry->suffix},   {"started", entry->started ? started.text : NULL},
                                  {"branch", entry->branch},   {"commit", entry->commit},
                                  {"outcome", entry->outcome}};
        for (size_t at = 0; at < COUNT_OF(texts); at++)
            json_add_text(run, texts[at][0], texts[at][1]);
        json_add_number(run, "ranks", entry->ranks ? (double)entry->ranks : (double)NAN);
        json_add_number(run, "median_fps", entry->median_fps);
        json_add_number(run, "bytes", entry->bytes);
        cJSON_AddBoolToObject(run, "in_cluster", entry->in_cluster);
    }
    json_print(root, stdout);
    cJSON_Delete(root);
}

static void add_row(struct grid *grid, const struct catalog_entry *entry)
{
    char started[32];
    time_t seconds = (time_t)(entry->started / SECOND);
    struct tm local;
    bool dated =
        entry->started && localtime_r(&seconds, &local) && strftime(started, sizeof started, "%b %d %H:%M", &local);
    grid_text(grid, dated ? started : NULL);
    grid_text(grid, entry->suffix);
    grid_text(grid, entry->branch);
    grid_printf(grid, "%.7s", entry->commit ? entry->commit : "-");
    grid_number(grid, entry->ranks ? (double)entry->ranks : (double)NAN, 0);
    grid_text(grid, entry->outcome);
    grid_number(grid, entry->median_fps, 2);
    grid_text(grid, units_bytes(entry->bytes).text);
    grid_text(grid, entry->source);
}

static void print_table(const struct catalog *catalog)
{
    struct page page = {stdout};
    struct grid grid = {"<started<pod<branch<commit>ranks<outcome>fps>size<source"};
    double bytes = 0;
    size_t recordings = 0;
    vec_each (entry, &catalog->entries) {
        add_row(&grid, entry);
        bytes += entry->recording ? entry->bytes : 0;
        recordings += entry->recording != NULL;
    }
    page_grid(&page, &grid);
    if (recordings)
        page_note(&page, "%zu recording%s, %s in all. `rftop runs --remove ID` removes one.", recordings,
                  recordings == 1 ? "" : "s", units_bytes(bytes).text);
    else if (!catalog->entries.count)
        page_note(&page, "No runs yet. Each Job that you watch is recorded.");
}

/* Every name is resolved first, so that a mistake in one removes nothing, and "last" means one recording. */
static enum status remove_recordings(const struct invocation *invocation, struct error *error)
{
    strings names = {0};
    struct map removed = {0};
    option_values(invocation, "remove", &names);
    for (size_t at = 0; at < names.count && !error->status; at++) {
        char *name = names.items[at];
        names.items[at] = recording_find_id(name + (text_starts(name, "run/") ? strlen("run/") : 0), error);
        free(name);
    }
    for (size_t at = 0; at < names.count && !error->status; at++) {
        double bytes = (double)recording_size(names.items[at]);
        bool first = map_insert(&removed, slice_of(names.items[at]), at)->value == at;
        if (first && recording_remove(names.items[at], error))
            cli_say("removed run/%s (%s)", names.items[at], units_bytes(bytes).text);
    }
    map_free(&removed);
    strings_free(&names);
    return error->status;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    if (option_given(invocation, "remove"))
        return remove_recordings(invocation, error);
    unsigned flags = option_given(invocation, "local") ? CATALOG_NO_CLUSTER : 0;
    struct catalog *catalog = catalog_open(invocation->loop, &invocation->settings, flags, NULL, NULL);
    while (!catalog->complete)
        loop_turn(invocation->loop);
    if (text_equal(option_value(invocation, "output", NULL), "json"))
        print_json(catalog);
    else
        print_table(catalog);
    fflush(stdout);
    if (catalog->error.status == STATUS_CLUSTER && !catalog->context) {
        cli_say("only recordings are listed: %s", catalog->error.message); /* no cluster is configured */
    } else if (catalog->error.status) {
        *error = catalog->error;
        error_prefix(error, "only recordings are listed");
    }
    catalog_close(catalog);
    return error->status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json", "what to write; text unless given"},
    {"local", 0, NULL, NULL, "list only the recordings, and ask no cluster"},
    {"remove", 0, "ID", NULL, "remove a recording instead; may be repeated"},
    {0},
};

const struct command command_runs = {
    "runs", "", "list the namespace's Jobs and past recordings", 60, 0, 0, options, run,
};
