#include "store/recording_notes.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"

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

static bool is_tag(const char *text)
{
    if (!text || !isalnum((unsigned char)*text) || strlen(text) > TAG_MAX_BYTES || text_equal(text, "last") ||
        text_equal(text, "prev"))
        return false;
    while (*text && isascii(*text) && (isalnum(*text) || strchr("._-+", *text)))
        text++;
    return !*text;
}

void recording_notes_load(const struct recording *recording, struct recording_notes *notes)
{
    char *path = recording_path(recording, RECORDING_NOTES);
    cJSON *tree = json_load(path, &(struct error){0});
    const cJSON *tags = json_at(tree, "tags"), *tag;
    const char *note = json_text(tree, "note");
    notes->note = note ? mem_strndup(note, strnlen(note, NOTE_MAX_BYTES)) : NULL;
    cJSON_ArrayForEach (tag, tags)
        if (is_tag(json_text(tag, "")) && notes->tags.count < TAGS_MAX)
            strings_add(&notes->tags, json_text(tag, ""));
    cJSON_Delete(tree);
    free(path);
}

static bool save_notes(const struct recording *recording, const struct recording_notes *notes, struct error *error)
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

static void drop_tag(strings *tags, const char *tag)
{
    for (size_t at = tags->count; at-- > 0;) {
        if (text_equal(tags->items[at], tag)) {
            free(tags->items[at]);
            vec_remove(tags, at);
        }
    }
}

bool recording_notes_apply(const struct recording *recording, const struct notes_edit *edit, struct error *error)
{
    struct recording_notes notes = {0};
    struct buf masked = {0};
    recording_notes_load(recording, &notes);
    if (edit->note) {
        redact_add_safe(&masked, slice_of(edit->note));
        mem_replace(&notes.note, masked.length ? masked.data : NULL);
    }
    vec_each (tag, &edit->remove)
        drop_tag(&notes.tags, *tag);
    vec_each (tag, &edit->add) {
        drop_tag(&notes.tags, *tag);
        strings_add(&notes.tags, *tag);
    }
    bool saved = notes.tags.count > TAGS_MAX
                     ? error_set(error, STATUS_USAGE, "a run can have %d tags. Remove some with --untag.", TAGS_MAX)
                     : save_notes(recording, &notes, error);
    buf_free(&masked);
    recording_notes_free(&notes);
    return saved;
}

static bool apply_edit(const char *id, const struct notes_edit *edit, struct error *error)
{
    struct recording place = {.directory = recording_directory(id)};
    bool saved = recording_notes_apply(&place, edit, error);
    free(place.directory);
    return saved;
}

/* Oldest first. Few have any, and the monitor asks at each start, so the rest cost one short call each. */
static void list_with_notes(strings *ids)
{
    char *path = recording_directory("");
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    strings names = {0};
    file_list(path, &names, &(struct error){0});
    vec_each (name, &names) {
        char *notes = mem_printf("%s/" RECORDING_NOTES, *name);
        if (faccessat(folder, notes, F_OK, 0) == 0)
            strings_add(ids, *name);
        free(notes);
    }
    if (folder >= 0)
        close(folder);
    strings_free(&names);
    free(path);
}

static bool take_tag_from_others(const char *id, char *tag, struct error *error)
{
    strings ids = {0};
    bool taken = true;
    list_with_notes(&ids);
    vec_each (other, &ids)
        if (taken && !text_equal(*other, id) && recording_has_tag(*other, tag))
            taken = apply_edit(*other, &(struct notes_edit){.remove = {&tag, 1}}, error);
    strings_free(&ids);
    return taken;
}

bool recording_notes_edit(const char *id, const struct notes_edit *edit, struct error *error)
{
    vec_each (tag, &edit->add)
        if (!is_tag(*tag))
            return error_set(error, STATUS_USAGE,
                             "\"%s\" cannot be a tag. Use up to %d letters, digits and . _ - +, starting with a letter "
                             "or digit, and not last or prev.",
                             *tag, TAG_MAX_BYTES);
    if (edit->note && strlen(edit->note) > NOTE_MAX_BYTES)
        return error_set(error, STATUS_USAGE, "a note can have %d bytes, and this has %zu. Shorten it.", NOTE_MAX_BYTES,
                         strlen(edit->note));
    bool saved = apply_edit(id, edit, error);
    vec_each (tag, &edit->add)
        if (saved && text_equal(*tag, TAG_BASELINE))
            saved = take_tag_from_others(id, *tag, error);
    return saved;
}

char *recording_baseline(void)
{
    strings ids = {0};
    char *found = NULL;
    list_with_notes(&ids);
    for (size_t at = ids.count; !found && at-- > 0;)
        if (recording_has_tag(ids.items[at], TAG_BASELINE))
            found = mem_strdup(ids.items[at]);
    strings_free(&ids);
    return found;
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
