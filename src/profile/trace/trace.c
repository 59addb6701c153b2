#include "profile/trace/trace.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    vec_each (process, &trace->processes)
        vec_free(&process->ops);
    vec_each (track, &trace->tracks)
        vec_free(&track->ops);
    vec_free(&trace->ops);
    vec_free(&trace->processes);
    vec_free(&trace->tracks);
    vec_free(&trace->warnings);
    map_free(&trace->texts);
    free(trace);
}

static bool named_like_a_trace(const char *name)
{
    /* ".tmp" is what torch.profiler leaves when it is killed. */
    static const char *const patterns[] = {"*trace.json", "*trace.json.gz", "*trace.json.zst", "*trace.json.xz",
                                           "*trace.json.tmp"};
    for (size_t at = 0; at < COUNT_OF(patterns); at++)
        if (fnmatch(patterns[at], name, 0) == 0)
            return true;
    return false;
}

struct search {
    char *path;
    off_t size;
    int entries_left; /* bounds the time spent in a directory that is not a run's */
};

static void search_in(struct search *search, const char *directory, int levels)
{
    strings names = {0};
    struct error ignored = {0};
    file_list(directory, &names, &ignored);
    vec_each (name, &names) {
        struct stat found;
        bool candidate = named_like_a_trace(*name);
        if (!candidate && (!levels || search->entries_left-- <= 0))
            continue;
        char *path = mem_printf("%s/%s", directory, *name);
        bool there = stat(path, &found) == 0;
        if (there && S_ISDIR(found.st_mode) && levels) {
            search_in(search, path, levels - 1);
        } else if (there && candidate && S_ISREG(found.st_mode) && found.st_size > search->size) {
            mem_replace(&search->path, path);
            search->size = found.st_size;
        }
        free(path);
    }
    strings_free(&names);
}

char *trace_find(const char *directory)
{
    /* The Job copies its trace to the top; the profiler leaves it in profile/<instance>_pid_<pid>/<timestamp>/. */
    struct search search = {.entries_left = 5000};
    search_in(&search, directory, 0);
    if (!search.path)
        search_in(&search, directory, 3);
    return search.path;
}
