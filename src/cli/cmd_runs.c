#include "base/text.h"
#include "base/units.h"
#include "cli/command.h"
#include "report/page.h"
#include "report/run_table.h"
#include "store/recording.h"

static void print_json(const struct catalog *catalog)
{
    cJSON *root = cJSON_CreateObject();
    json_add_number(root, "schema", 1);
    struct table_source source = run_source(catalog);
    cJSON_AddItemToObject(root, "runs", table_json(&source));
    json_print(root, stdout);
    cJSON_Delete(root);
}

static void print_table(const struct catalog *catalog)
{
    struct page page = {stdout};
    struct table_source source = run_source(catalog);
    double bytes = 0;
    size_t recordings = 0;
    vec_each (entry, &catalog->entries) {
        bytes += entry->recording ? entry->bytes : 0;
        recordings += entry->recording != NULL;
    }
    page_table(&page, &source);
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
