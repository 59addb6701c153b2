#include "video/video_files.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

/* So that opening a directory that is not a run's stays quick. */
enum { DEEPEST_FOLDER = 3, MOST_LOOKS = 2000 };

const char *video_container(const char *path)
{
    static const char *const containers[][2] = {{".mp4", "mov"},      {".mov", "mov"},       {".m4v", "mov"},
                                                {".mkv", "matroska"}, {".webm", "matroska"}, {".avi", "avi"}};
    const char *ending = strrchr(path, '.');
    for (size_t at = 0; ending && file_base_name(path)[0] != '.' && at < COUNT_OF(containers); at++)
        if (strcasecmp(ending, containers[at][0]) == 0)
            return containers[at][1];
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_FOLDER */
static void find(const char *path, int depth, int *looks, video_sources *sources)
{
    struct stat status;
    strings names = {0};
    if (++*looks > MOST_LOOKS || sources->count > VIDEO_MAX_FILES || stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode) && video_container(path))
        vec_push(sources, (struct video_source){mem_strdup(path), -1});
    if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER)
        file_list(path, &names, &(struct error){0});
    vec_each (name, &names) {
        char *below = mem_printf("%s/%s", path, *name);
        if (!text_ends(*name, ".neff") && !text_ends(*name, ".json") && !text_ends(*name, ".png"))
            find(below, depth + 1, looks, sources);
        free(below);
    }
    strings_free(&names);
}

static int compare_sources(const void *left, const void *right)
{
    return strcmp(((const struct video_source *)left)->path, ((const struct video_source *)right)->path);
}

/* The Job's results have a folder for each pass, such as clean_out, with the same videos in each. */
static bool is_of_pass(const char *path, const char *pass)
{
    const char *name = file_base_name(path), *folder = name - (name > path);
    while (folder > path && folder[-1] != '/')
        folder--;
    return name > path && text_starts(folder, pass);
}

static bool repeats_clean(const video_sources *sources, const char *path)
{
    if (is_of_pass(path, "profiled") || is_of_pass(path, "warmup"))
        vec_each (other, sources)
            if (is_of_pass(other->path, "clean") && text_equal(file_base_name(other->path), file_base_name(path)))
                return true;
    return false;
}

video_sources video_files_find(struct video_place place)
{
    video_sources found = {0}, sources = {0};
    const video_sources *all = place.members && place.members->count ? place.members : &found;
    if (place.path && all == &found)
        find(place.path, 0, &(int){0}, &found);
    vec_each (source, all)
        if (all->count > VIDEO_MAX_FILES || !repeats_clean(all, source->path))
            vec_push(&sources, (struct video_source){mem_strdup(source->path),
                                                     source->copy < 0 ? -1 : fcntl(source->copy, F_DUPFD_CLOEXEC, 3)});
    if (all != &found)
        vec_sort(&sources, compare_sources);
    video_sources_free(&found);
    return sources;
}

bool video_files_exist(const char *directory)
{
    video_sources sources = {0};
    if (directory)
        find(directory, 0, &(int){0}, &sources);
    bool any = sources.count;
    video_sources_free(&sources);
    return any;
}

void video_sources_free(video_sources *sources)
{
    vec_each (source, sources) {
        free(source->path);
        if (source->copy >= 0)
            close(source->copy);
    }
    vec_free(sources);
}

const char *video_name(const char *place, const char *path)
{
    const char *name = path[strlen(place)] ? path + strlen(place) + 1 : file_base_name(path);
    return text_starts(name, "frames/") ? name + strlen("frames/") : name;
}
