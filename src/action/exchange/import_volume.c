#include "action/exchange/import_volume.h"

#include "base/file.h"
#include "source/local/run_files.h"

/* Returns whether the pull can take another request. */
static bool wait_for(struct pull *pull)
{
    while (pull->state == PULL_SEARCHING || pull->state == PULL_COPYING || pull->state == PULL_CLEANING)
        loop_turn(pull->loop);
    return pull->state != PULL_ENDED;
}

static bool choose_files(const struct volume_import *import, struct error *error)
{
    struct run_files *known = run_files_new(import->session);
    bool any = false;
    vec_each (file, &import->pull->files) {
        bool is_text = text_ends(file->path, ".txt") || text_ends(file->path, ".log") ||
                       text_equal(file->path, "tflops_report.json");
        file->wanted = is_text && !strchr(file->path, '/') && run_files_wants(known, file->path);
        any = any || file->wanted;
        /* Without its clean pass a run would show another pass's figures as its result. */
        if (file->wanted && file->size > IMPORT_MAX_FILE_BYTES)
            error_format(error, STATUS_FAILED, "%s is over %d MiB. Pull the directory, and import that.", file->path,
                         (int)(IMPORT_MAX_FILE_BYTES >> 20));
    }
    run_files_free(known);
    return any && !error->status;
}

static void import_one(const struct volume_import *import, const struct pull_run *run)
{
    struct pull *pull = import->pull;
    struct error error = {0};
    const char *id = importer_find_directory(import->importer, file_base_name(run->path));
    char *folder = NULL;
    bool added = false;
    if (!id)
        pull_list_files(pull, run->path);
    if (!id && wait_for(pull) && choose_files(import, &error) && (folder = file_temporary_directory(NULL, &error)) &&
        pull_copy(pull, folder, &error) && wait_for(pull))
        id = importer_add(import->importer, &(struct import_request){folder, run->path, run->date}, &added, &error);
    if (error.status == STATUS_USAGE) /* its files say nothing that rftop knows, which is no fault */
        error = (struct error){0};
    if (pull->state != PULL_ENDED)
        import->tell(import->context, run->path, id, added, &error);
    file_remove_tree(folder);
    free(folder);
}

void import_volume(const struct volume_import *import)
{
    struct pull *pull = import->pull;
    pull->stays_open = true;
    pull_list_runs(pull);
    wait_for(pull);
    __typeof__(pull->runs) runs = pull->runs; /* which the next listing would free */
    memset(&pull->runs, 0, sizeof pull->runs);
    for (size_t at = runs.count; at-- > 0;) {
        if (wait_for(pull))
            import_one(import, &runs.items[at]);
        free(runs.items[at].path);
    }
    vec_free(&runs);
    pull_stop(pull, NULL);
    wait_for(pull);
}
