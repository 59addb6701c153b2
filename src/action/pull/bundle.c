#include "action/pull/bundle.h"

#include "base/file.h"

#define BUNDLE "harmony_bundle/"
#define UNFIT BUNDLE " is not fit to upload: "

char *bundle_problem(const pull_files *files, struct dest *dest)
{
    struct stat status;
    size_t listed = 0, here = 0, missing = 0;
    const char *trace = dest_find(dest, BUNDLE "trace.json", &status) ? BUNDLE "trace.json" : NULL;
    vec_each (file, files) {
        if (!text_starts(file->path, BUNDLE))
            continue;
        bool is_here = file->state != FILE_FAILED && dest_find(dest, file->path, &status) &&
                       (uint64_t)status.st_size == file->size;
        bool is_trace = text_starts(file_base_name(file->path), "trace.json");
        listed++;
        here += is_here;
        missing += !is_here && !is_trace;
        if (is_here && is_trace)
            trace = file->path;
    }
    if (!listed)
        return mem_printf("This run has no " BUNDLE ".");
    if (!here)
        return mem_printf(BUNDLE " was not pulled.");
    if (missing)
        return mem_printf(UNFIT "it lacks %zu of its %zu files.", missing, listed);
    if (!dest_find(dest, BUNDLE "trace_info.pb", &status) || !status.st_size)
        return mem_printf(UNFIT "trace_info.pb is missing or empty.");
    return trace ? mem_printf(UNFIT "remove %s first.", trace) : NULL;
}
