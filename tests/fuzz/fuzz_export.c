/* A stranger's export. The input's first line is also tried as a condition of --where. */
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "store/index/catalog_query.h"
#include "store/recording_archive.h"
#include "store/recording_notes.h"

static void try_condition(const char *data, size_t size)
{
    const char *end = size ? memchr(data, '\n', size) : NULL;
    char *condition = mem_strndup(data, end ? (size_t)(end - data) : size);
    static const struct summary summary;
    const struct catalog_entry entry = {
        .source = "run/a", .tags = "one,two", .note = "text", .ranks = 8, .summary = &summary};
    if (condition_holds(condition, &entry) && !condition_check(condition, &(struct error){0}))
        abort();
    free(condition);
}

static void read_unpacked(const char *folder)
{
    struct recording *recording = recording_open_path(folder, &(struct error){0});
    struct recording_notes notes = {0};
    recorded_containers containers = {0};
    if (!recording)
        return;
    char *id = recording_usual_id(recording);
    if (strpbrk(id, "/."))
        abort();
    recording_notes_load(recording, &notes);
    recording_containers(recording, &containers);
    recorded_containers_free(&containers);
    recording_notes_free(&notes);
    recording_close(recording);
    free(id);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    char *top = file_temporary_directory(NULL, &error);
    if (!top)
        abort();
    char *file = mem_printf("%s/sent", top), *folder = mem_printf("%s/unpacked", top);
    int fd = file_create_private(file, &error);
    if (fd < 0 || !file_write_all(fd, data, size) || !file_make_directories(folder, 0700, &error))
        abort();
    close(fd);
    if (recording_archive_unpack(file, folder, &error))
        read_unpacked(folder);
    /* The last of these fails if anything was written beside the folder. */
    if (!file_remove_tree(folder) || unlink(file) != 0 || rmdir(top) != 0)
        abort();
    free(file);
    free(folder);
    free(top);
    try_condition((const char *)data, size);
    return 0;
}
