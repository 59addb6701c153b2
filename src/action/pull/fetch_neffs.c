#include "action/pull/fetch_neffs.h"

#include "base/file.h"
#include "profile/neff_loader.h"

static void choose_first(pull_files *files, enum profile_file kind, const char *id)
{
    vec_each (file, files)
        if (profile_file_is_of(file->path, id) && profile_file_kind(file->path) == kind) {
            file->wanted = true;
            return;
        }
}

uint64_t fetch_choose_neffs(pull_files *files, const strings *ids, uint64_t largest_trace)
{
    struct pull_file *trace = NULL;
    vec_each (id, ids) {
        choose_first(files, PROFILE_NEFF, *id);
        choose_first(files, PROFILE_SUMMARY, *id);
    }
    vec_each (file, files)
        if (profile_file_kind(file->path) == PROFILE_TRACE && (!trace || text_starts(file->path, "harmony_bundle/")))
            trace = file;
    if (!trace || trace->size > largest_trace)
        return trace ? trace->size : 0;
    size_t folder = (size_t)(file_base_name(trace->path) - trace->path);
    trace->wanted = true;
    vec_each (file, files)
        if (profile_file_kind(file->path) == PROFILE_TRACE_INFO && file_base_name(file->path) == file->path + folder &&
            strncmp(file->path, trace->path, folder) == 0)
            file->wanted = true;
    return 0;
}
