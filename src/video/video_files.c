#include "video/video_files.h"

#include <strings.h>
#include <sys/stat.h>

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
static void find(const char *path, int depth, int *looks, strings *paths)
{
    struct stat status;
    strings names = {0};
    if (++*looks > MOST_LOOKS || paths->count > VIDEO_MAX_FILES || stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode) && video_container(path))
        strings_add(paths, path);
    if (S_ISDIR(status.st_mode) && depth < DEEPEST_FOLDER)
        file_list(path, &names, &(struct error){0});
    vec_each (name, &names) {
        char *below = mem_printf("%s/%s", path, *name);
        if (!text_ends(*name, ".neff") && !text_ends(*name, ".json") && !text_ends(*name, ".png"))
            find(below, depth + 1, looks, paths);
        free(below);
    }
    strings_free(&names);
}

void video_files_find(const char *place, strings *paths)
{
    if (place)
        find(place, 0, &(int){0}, paths);
}

bool video_files_exist(const char *place)
{
    strings paths = {0};
    video_files_find(place, &paths);
    bool any = paths.count;
    strings_free(&paths);
    return any;
}

const char *video_name(const char *place, const char *path)
{
    const char *name = path[strlen(place)] ? path + strlen(place) + 1 : file_base_name(path);
    return text_starts(name, "frames/") ? name + strlen("frames/") : name;
}
