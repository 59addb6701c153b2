#include "store/recording_notes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

/* Takes the tree. */
static bool save(const char *path, cJSON *tree, struct error *error)
{
    char *text = cJSON_Print(tree), *line = mem_printf("%s\n", text);
    bool saved = file_write(path, line, strlen(line), 0600, error);
    free(line);
    cJSON_free(text);
    cJSON_Delete(tree);
    return saved;
}

void recording_notes_load(const struct recording *recording, struct recording_notes *notes)
{
    char *path = recording_path(recording, RECORDING_NOTES);
    cJSON *tree = json_load(path, &(struct error){0});
    const cJSON *tag;
    notes->note = mem_strdup(json_text(tree, "note"));
    cJSON_ArrayForEach (tag, json_at(tree, "tags"))
        if (json_text(tag, ""))
            strings_add(&notes->tags, json_text(tag, ""));
    cJSON_Delete(tree);
    free(path);
}

bool recording_notes_save(const struct recording *recording, const struct recording_notes *notes, struct error *error)
{
    char *path = recording_path(recording, RECORDING_NOTES);
    cJSON *tree = cJSON_CreateObject();
    json_add_text(tree, "note", notes->note);
    cJSON *tags = cJSON_AddArrayToObject(tree, "tags");
    vec_each (tag, &notes->tags)
        cJSON_AddItemToArray(tags, cJSON_CreateString(*tag));
    bool saved = save(path, tree, error);
    free(path);
    return saved;
}

void recording_notes_free(struct recording_notes *notes)
{
    mem_replace(&notes->note, NULL);
    strings_free(&notes->tags);
}

bool recording_save_stop(const char *id, const char *how, const char *reason, struct error *error)
{
    char *directory = recording_directory(id), *path = mem_printf("%s/" RECORDING_STOPPED, directory);
    bool saved = true;
    if (how) {
        cJSON *tree = cJSON_CreateObject();
        json_add_text(tree, "how", how);
        json_add_text(tree, "reason", reason);
        json_add_text(tree, "time", timestamp_format_seconds(clock_wall()).text);
        saved = save(path, tree, error);
    } else if (unlink(path) != 0 && errno != ENOENT) {
        saved = error_set(error, STATUS_FAILED, "cannot remove %s: %s. Check its permissions.", path, strerror(errno));
    }
    free(path);
    free(directory);
    return saved;
}

bool recording_mark_once(const char *id, const char *name, struct error *error)
{
    char *directory = recording_directory(id), *marks = mem_printf("%s/" RECORDING_MARKS, directory);
    char *path = mem_printf("%s/%s", marks, name);
    mkdir(marks, 0700); /* if this fails for any reason but that it is there, so does the next */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    else if (errno != EEXIST)
        error_format(error, STATUS_FAILED, "cannot write %s: %s. Check the directory's permissions and free space.",
                     path, strerror(errno));
    free(path);
    free(marks);
    free(directory);
    return fd >= 0;
}
