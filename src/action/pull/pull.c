#include "action/pull/pull.h"

#include <inttypes.h>
#include <math.h>

#include "action/pull/bundle.h"
#include "action/pull/describe.h"
#include "action/pull/helper.h"
#include "action/pull/names.h"
#include "analysis/diagnosis.h"
#include "base/file.h"

#define TICK (250 * MILLISECOND)
#define LISTING_TRIES 3
#define LISTING_PAUSE (300 * MILLISECOND)

static void notify(void *context)
{
    struct pull *pull = context;
    pull->changed(pull->context);
}

static void measure_rate(struct pull *pull)
{
    pull->totals = transfer_totals(pull->transfer);
    struct pull_sample now = {clock_steady(), pull->totals.received}, oldest = {pull->copy_start, 0};
    struct pull_sample *slot = &pull->samples[pull->sample_count % PULL_RATE_SAMPLES];
    if (pull->sample_count++ >= PULL_RATE_SAMPLES)
        oldest = *slot;
    *slot = now;
    pull->rate = (double)(now.received - oldest.received) * (double)SECOND / (double)(now.time - oldest.time);
}

static void tick(void *context)
{
    struct pull *pull = context;
    if (pull->transfer)
        measure_rate(pull);
    timer_start(&pull->tick, pull->loop, TICK, tick, pull);
    notify(pull);
}

static void set_state(struct pull *pull, enum pull_state state)
{
    pull->state = state;
    if (state == PULL_SEARCHING || state == PULL_COPYING)
        timer_start(&pull->tick, pull->loop, TICK, tick, pull);
    else
        timer_stop(&pull->tick);
    timer_start(&pull->notify, pull->loop, 0, notify, pull);
}

/* ---- Ending ---- */

static void close_route(struct pull *pull)
{
    if (pull->way.route)
        pull->way.route->free(pull->way.route);
    pull->way.route = NULL;
}

static void on_helper_removed(void *context)
{
    set_state(context, PULL_ENDED);
}

static void end_copying(struct pull *pull)
{
    if (pull->transfer) {
        pull->totals = transfer_totals(pull->transfer);
        pull->copy_time = clock_steady() - pull->copy_start;
    }
    transfer_free(pull->transfer);
    dest_close(pull->dest);
    pull->transfer = NULL;
    pull->dest = NULL;
}

void pull_stop(struct pull *pull, const struct error *why)
{
    if (pull->state >= PULL_CLEANING)
        return;
    if (why)
        pull->error = *why;
    timer_stop(&pull->step);
    close_route(pull);
    end_copying(pull);
    set_state(pull, pull->way.helper ? PULL_CLEANING : PULL_ENDED);
    if (pull->way.helper)
        helper_remove(pull->way.helper, on_helper_removed, pull);
}

/* ---- Listing, and choosing the route ---- */

static void forget_runs(struct pull *pull)
{
    vec_each (run, &pull->runs)
        free(run->path);
    vec_free(&pull->runs);
}

/* Of the run directory, or of the directory of runs that is being listed. The caller frees it. */
static char *listed_path(const struct pull *pull)
{
    if (pull->run_dir)
        return mem_strdup(pull->run_dir);
    char *joined = mem_printf("%s/%s", pull->origin.mount_path, pull->options->runs.items[pull->root]);
    char *clean = pull_name_clean_directory(joined);
    free(joined);
    return clean ? clean : mem_strdup(pull->origin.mount_path);
}

static void on_found(void *context, const struct route_entry *entry)
{
    struct pull *pull = context;
    if (pull->files.count + pull->refused.count + pull->runs.count > PULL_MAX_FILES)
        return;
    if (entry->kind == ENTRY_OTHER || !pull_name_is_safe(entry->path)) {
        strings_add(&pull->refused, entry->path);
    } else if (pull->run_dir) {
        char *version = entry->version ? mem_strdup(entry->version) : mem_printf("%" PRId64, entry->modified);
        vec_push(&pull->files, (struct pull_file){mem_strdup(entry->path), version, entry->size, entry->modified,
                                                  pull_options_select(pull->options, entry->path)});
    } else {
        char *root = listed_path(pull);
        nanos date = pull_name_date(entry->path);
        vec_push(&pull->runs, (struct pull_run){mem_printf("%s/%s", root, entry->path), date ? date : entry->modified});
        free(root);
    }
}

static void list_directory(struct pull *pull)
{
    const char *mount_path = pull->origin.mount_path;
    char *path = listed_path(pull);
    size_t length = strlen(mount_path);
    struct error error;
    if (text_starts(path, mount_path) && (!path[length] || path[length] == '/')) {
        pull->way.route->list(pull->way.route, path + length + (path[length] == '/'), !pull->run_dir);
    } else {
        error_format(&error, STATUS_FAILED, "%s is not below %s; say where the Job mounts its volume with --mount-path",
                     path, mount_path);
        pull_stop(pull, &error);
    }
    free(path);
}

static void start_listing(void *context)
{
    struct pull *pull = context;
    pull_files_free(&pull->files);
    strings_free(&pull->refused);
    forget_runs(pull);
    pull->root = 0;
    list_directory(pull);
}

static void after_listing(void *context);

static void on_listed(void *context, const struct error *error, bool transient)
{
    struct pull *pull = context;
    pull->listing_error = error ? *error : (struct error){0};
    pull->listing_error_transient = transient;
    timer_start(&pull->step, pull->loop, 0, after_listing, pull);
}

static void try_next_way(struct pull *pull)
{
    struct error error;
    close_route(pull);
    while (pull->next_way < WAY_COUNT) {
        enum way way = pull->next_way++;
        struct error *passed_over = &pull->passed_over[way_via(way)];
        error.status = STATUS_OK;
        if (pull->options->via != PULL_AUTO && pull->options->via != way_via(way))
            continue;
        mem_replace(&pull->way.place, NULL);
        if (way_open(way, pull->loop, &pull->origin, pull->options, &pull->way, &error)) {
            pull->way.route->listener = (struct route_listener){on_found, on_listed, pull};
            pull->tries = 0;
            start_listing(pull);
            return;
        }
        if (!passed_over->status)
            *passed_over = error;
    }
    pull_explain_no_route(pull, &error);
    pull_stop(pull, &error);
}

static int compare_files(const void *left, const void *right)
{
    return strcmp(((const struct pull_file *)left)->path, ((const struct pull_file *)right)->path);
}

static int compare_runs(const void *left, const void *right)
{
    const struct pull_run *a = left, *b = right;
    return a->date != b->date ? (a->date < b->date ? 1 : -1) : strcmp(b->path, a->path);
}

static void find_sought(struct pull *pull)
{
    struct error error;
    vec_each (run, &pull->runs)
        if (text_equal(pull->sought, "latest") || text_equal(pull->sought, file_base_name(run->path))) {
            pull_list_files(pull, run->path);
            return;
        }
    error_format(&error, STATUS_FAILED,
                 "no run directory is named %s; the newest is %s, and --list-runs shows the rest", pull->sought,
                 file_base_name(pull->runs.items[0].path));
    pull_stop(pull, &error);
}

static void judge_listing(const struct pull *pull, struct error *error)
{
    if (pull->files.count + pull->refused.count + pull->runs.count > PULL_MAX_FILES)
        error_format(error, STATUS_FAILED, "there are more than %d files; name a directory further down with --run",
                     PULL_MAX_FILES);
    else if (pull->run_dir && !pull->files.count && !pull->stays_open)
        error_format(error, STATUS_FAILED, "%s has no files for %s; --list-runs shows the directories that there are",
                     pull->way.place, pull->run_dir);
    else if (!pull->run_dir && !pull->runs.count)
        error_format(error, STATUS_FAILED, "%s has no run directories in %s; name one with --run PATH", pull->way.place,
                     pull->options->runs.items[0]);
}

static void after_listing(void *context)
{
    struct pull *pull = context;
    struct error error = pull->listing_error;
    enum pull_via via = way_via(pull->next_way - 1);
    if (error.status && pull->listing_error_transient && ++pull->tries < LISTING_TRIES) {
        timer_start(&pull->step, pull->loop, pull->tries * LISTING_PAUSE, start_listing, pull);
        return;
    }
    if (!error.status && !pull->run_dir && ++pull->root < pull->options->runs.count) {
        list_directory(pull);
        return;
    }
    if (!error.status)
        judge_listing(pull, &error);
    if (error.status && pull->via != PULL_AUTO) {
        pull_stop(pull, &error);
    } else if (error.status) {
        pull->passed_over[via] = error;
        try_next_way(pull);
    } else {
        pull->via = via;
        vec_sort(&pull->files, compare_files);
        vec_sort(&pull->runs, compare_runs);
        if (pull->sought)
            find_sought(pull);
        else
            set_state(pull, pull->run_dir ? PULL_CHOOSING : PULL_PICKING);
    }
}

/* Turns a path below the mount into a whole one, now that the mount is known. */
static bool resolve_run_dir(struct pull *pull, struct error *error)
{
    if (!pull->run_dir)
        return true;
    char *whole = mem_printf("%s/%s", pull->run_dir[0] == '/' ? "" : pull->origin.mount_path, pull->run_dir);
    char *clean = pull_name_clean_directory(whole);
    free(whole);
    if (!clean)
        return error_set(error, STATUS_USAGE, "%s cannot be a run directory: give a path with no . or .. in it",
                         pull->run_dir);
    free(pull->run_dir);
    pull->run_dir = clean;
    return true;
}

static void on_located(void *context)
{
    struct pull *pull = context;
    struct error error;
    const char *path = pull->run_dir && pull->run_dir[0] == '/' ? pull->run_dir : NULL;
    if (pull->state != PULL_SEARCHING)
        return;
    if ((!pull->origin.mount_path && !origin_choose_mount(&pull->origin, path, pull->options, &error)) ||
        !resolve_run_dir(pull, &error))
        pull_stop(pull, &error);
    else if (pull->way.route)
        start_listing(pull);
    else
        try_next_way(pull);
}

static void search(struct pull *pull, const char *run_dir, const char *sought)
{
    bool first = pull->state == PULL_IDLE;
    mem_replace(&pull->run_dir, run_dir);
    mem_replace(&pull->sought, sought);
    pull->tries = 0;
    set_state(pull, PULL_SEARCHING);
    if (!first || !origin_look_up(&pull->origin, on_located, pull))
        timer_start(&pull->step, pull->loop, 0, on_located, pull);
}

void pull_list_runs(struct pull *pull)
{
    search(pull, NULL, NULL);
}

void pull_list_files(struct pull *pull, const char *run)
{
    const char *slash = strchr(run, '/');
    char *name = slash && (slash == run || slash[1]) ? NULL : mem_strndup(run, strcspn(run, "/"));
    search(pull, name ? NULL : run, name);
    free(name);
}

/* ---- Copying ---- */

char *pull_default_destination(const struct pull *pull)
{
    char *name = pull_name_local(pull->run_dir);
    const char *into = pull->options->into ? pull->options->into : ".";
    char *path = mem_printf("%s%s%s", into, text_ends(into, "/") ? "" : "/", name);
    free(name);
    return path;
}

static void on_work(void *context)
{
    struct pull *pull = context;
    pull->way.route->fetch(pull->way.route, pull->transfer);
}

static void on_copied(void *context, const struct error *fatal)
{
    struct pull *pull = context;
    struct error error = {0};
    size_t failed = transfer_totals(pull->transfer).failed;
    if (fatal)
        error_format(&error, fatal->status, "%s; pull again to resume", fatal->message);
    else if (failed)
        error_format(&error, STATUS_FAILED,
                     "%zu file%s could not be pulled; pull again, or try another route with --via", failed,
                     failed == 1 ? "" : "s");
    if (pull->stays_open && !error.status) {
        end_copying(pull);
        set_state(pull, PULL_CHOOSING);
        return;
    }
    if (!fatal) {
        pull->bundle_problem = bundle_problem(&pull->files, pull->dest);
        pull->bundle_judged = true;
    }
    pull_stop(pull, &error);
}

bool pull_copy(struct pull *pull, const char *destination, struct error *error)
{
    bool any = false;
    vec_each (file, &pull->files)
        any |= file->wanted;
    if (!any)
        return error_set(error, STATUS_FAILED, "no file is selected, of the %zu in %s", pull->files.count,
                         pull->run_dir);
    if (!*destination)
        return error_set(error, STATUS_USAGE, "name a directory to pull into");
    free(pull->destination);
    pull->destination = file_expand_home(destination);
    if (!(pull->dest = dest_open(pull->destination, error)))
        return false;
    pull->transfer = transfer_start(pull->loop, &pull->files, pull->dest, pull->options->patience,
                                    &(struct transfer_listener){on_work, on_copied, pull}, error);
    if (!pull->transfer) {
        dest_close(pull->dest);
        pull->dest = NULL;
        return error_wrap(error, "%s", pull->destination);
    }
    pull->totals = transfer_totals(pull->transfer);
    pull->copy_start = clock_steady();
    set_state(pull, PULL_COPYING);
    return true;
}

struct pull *pull_new(const struct session *session, const struct pull_options *options, loop_callback *changed,
                      void *context)
{
    struct pull *pull = mem_alloc(sizeof *pull);
    const struct run_info *info = &session->run->info;
    *pull = (struct pull){.named = mem_strdup(info->run_dir),
                          .run_going = !info->done && run_outcome(session->run) == OUTCOME_RUNNING,
                          .rate = NAN,
                          .loop = session->loop,
                          .options = options,
                          .changed = changed,
                          .context = context};
    origin_init(&pull->origin, session, options);
    return pull;
}

void pull_free(struct pull *pull)
{
    if (!pull)
        return;
    pull_stop(pull, NULL);
    timer_stop(&pull->notify);
    helper_free(pull->way.helper);
    origin_free(&pull->origin);
    forget_runs(pull);
    pull_files_free(&pull->files);
    strings_free(&pull->refused);
    free(pull->way.place);
    free(pull->named);
    free(pull->run_dir);
    free(pull->sought);
    free(pull->destination);
    free(pull->bundle_problem);
    free(pull);
}
