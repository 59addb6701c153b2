#include "cli/sources.h"
#include "report/run_grid.h"
#include "report/run_trend.h"
#include "store/recording.h"

struct listing {
    const char *format;
    struct page page;
    struct run_table table;
    bool filtered;
};

/* Takes `value`. */
static void print_json(const char *key, cJSON *value)
{
    cJSON *root = cJSON_CreateObject();
    json_add_number(root, "schema", 1);
    cJSON_AddItemToObject(root, key, value);
    json_print(root, stdout);
    cJSON_Delete(root);
}

static void print_totals(struct listing *listing)
{
    double bytes = 0;
    size_t recordings = 0;
    vec_each (row, &listing->table.rows) {
        bytes += (*row)->recording ? (*row)->bytes : 0;
        recordings += (*row)->recording != NULL;
    }
    if (!listing->table.rows.count)
        page_note(&listing->page, listing->filtered ? "No run matches."
                                                    : "No runs yet. Each Job that you watch is recorded, and `rftop "
                                                      "import` adds earlier ones.");
    else if (recordings && !listing->page.markdown)
        page_note(&listing->page, "%s, %s in all. `rftop runs --remove ID` removes one.",
                  words_count(recordings, "recording").text, units_bytes(bytes).text);
}

static void print_runs(struct listing *listing)
{
    struct table_source source = run_table_source(&listing->table);
    if (text_equal(listing->format, "json")) {
        print_json("runs", table_json(&source));
    } else if (text_equal(listing->format, "csv")) {
        table_csv(stdout, &source);
    } else {
        run_table_write(&listing->page, &listing->table);
        print_totals(listing);
    }
}

static void print_trend(struct listing *listing)
{
    struct trend trend = run_trend_of(&listing->table.rows);
    struct trend_table points = {&trend, &listing->table};
    struct table_source source = run_trend_source(&points);
    if (text_equal(listing->format, "json"))
        print_json("trend", run_trend_json(&trend, &listing->table));
    else if (text_equal(listing->format, "csv"))
        table_csv(stdout, &source);
    else
        run_trend_write(&listing->page, &trend, &listing->table);
    vec_free(&points.columns);
    trend_free(&trend);
}

/* `keys` is "DOWN,ACROSS", or NULL. */
static void print_grid(struct listing *listing, const char *keys, struct error *error)
{
    struct run_grid grid;
    char *down = keys ? mem_strndup(keys, strcspn(keys, ",")) : NULL;
    if (run_grid_of(&grid, &listing->table.rows, down, keys ? keys + strlen(down) + 1 : NULL, error)) {
        struct table_source source = run_grid_source(&grid);
        if (text_equal(listing->format, "json"))
            print_json("grid", run_grid_json(&grid));
        else if (text_equal(listing->format, "csv"))
            table_csv(stdout, &source);
        else
            run_grid_write(&listing->page, &grid);
    } else if (!keys && grid.others.count > 2) {
        struct error plain = *error;
        error_format(error, plain.status, "%s --where filters, and --by KEY,KEY names.", plain.message);
    }
    run_grid_free(&grid);
    free(down);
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

static bool check_options(const struct invocation *invocation, const strings *conditions, struct error *error)
{
    const char *keys = option_value(invocation, "by", NULL), *comma = keys ? strchr(keys, ',') : NULL;
    vec_each (condition, conditions)
        if (!condition_check(*condition, error))
            return error_wrap(error, "--where");
    if (keys && (!comma || comma == keys || !comma[1] || strchr(comma + 1, ',')))
        return error_set(error, STATUS_USAGE, "--by takes two keys and a comma, as in --by LATENT_W,claim.");
    if (option_given(invocation, "trend") && (keys || option_given(invocation, "grid")))
        return error_set(error, STATUS_USAGE, "--trend and --grid each replace the table. Give one of them.");
    if (option_given(invocation, "remove") && conditions->count)
        return error_set(error, STATUS_USAGE, "--remove takes IDs, and no --where. List the runs, then name each one.");
    return true;
}

static void list(struct invocation *invocation, const strings *conditions, struct error *error)
{
    struct catalog *catalog = option_given(invocation, "local") ? catalog_load(invocation->loop, &invocation->settings)
                                                                : sources_catalog(invocation);
    const char *format = option_value(invocation, "output", NULL);
    struct listing listing = {format,
                              {stdout, text_equal(format, "markdown")},
                              run_table_of(catalog_select(catalog, conditions)),
                              conditions->count > 0};
    if (option_given(invocation, "trend"))
        print_trend(&listing);
    else if (option_given(invocation, "grid") || option_given(invocation, "by"))
        print_grid(&listing, option_value(invocation, "by", NULL), error);
    else
        print_runs(&listing);
    fflush(stdout);
    vec_each (condition, conditions)
        if (!condition_key_is_known(*condition, catalog))
            cli_say("no run has a value for %.*s. `rftop runs -o json` shows each one's keys.",
                    (int)strcspn(*condition, "=!<>"), *condition);
    if (catalog->error.status && (error->status || (catalog->error.status == STATUS_CLUSTER && !catalog->context))) {
        cli_say("only recordings are listed: %s", catalog->error.message); /* no cluster is configured */
    } else if (catalog->error.status) {
        *error = catalog->error;
        error_prefix(error, "only recordings are listed");
    }
    run_table_free(&listing.table);
    catalog_close(catalog);
}

static enum status run(struct invocation *invocation, struct error *error)
{
    strings conditions = {0};
    option_values(invocation, "where", &conditions);
    if (check_options(invocation, &conditions, error) && option_given(invocation, "remove"))
        remove_recordings(invocation, error);
    else if (!error->status)
        list(invocation, &conditions, error);
    strings_free(&conditions);
    return error->status;
}

static const struct option_spec options[] = {
    {"output", 'o', "FORMAT", "text json csv markdown", "what to write; text unless given"},
    {"where", 0, "KEY=VALUE", NULL, "list only such runs; may be repeated"},
    {"grid", 0, NULL, NULL, "lay the results out by the two keys that vary"},
    {"by", 0, "KEY,KEY", NULL, "the same, by these two keys"},
    {"trend", 0, NULL, NULL, "show the best run, and the first real change"},
    {"local", 0, NULL, NULL, "list only the recordings, and ask no cluster"},
    {"remove", 0, "ID", NULL, "remove a recording instead; may be repeated"},
    {0},
};

const struct command command_runs = {
    "runs", "", "list the namespace's Jobs and past recordings", 60, 0, 0, options, run,
};
