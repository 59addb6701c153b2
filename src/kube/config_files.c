#include "kube/config_files.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "base/yaml.h"

static const cJSON *entries_of(const cJSON *tree, const char *kind)
{
    char key[16];
    snprintf(key, sizeof key, "%ss", kind);
    return json_at(tree, key);
}

/* YAML reads `namespace: 2024` as a number and `user: no` as false. Guessing the spelling back could be wrong. */
static bool check_texts(const char *path, const cJSON *mapping, struct error *error)
{
    static const char *const keys[] = {"current-context", "name",    "namespace", "cluster",  "user",
                                       "server",          "token",   "username",  "password", "as",
                                       "as-uid",          "command", "value"};
    for (size_t at = 0; at < COUNT_OF(keys); at++) {
        const cJSON *value = json_at(mapping, keys[at]);
        if (cJSON_IsNumber(value) || cJSON_IsBool(value) || cJSON_IsRaw(value))
            return yaml_mistake(error, path, value, "%s must be text. Put its value in quotes.", keys[at]);
    }
    return true;
}

static bool check_entries(const struct config_file *file, const char *kind, struct error *error)
{
    const cJSON *list = entries_of(file->tree, kind), *entry;
    if (list && !cJSON_IsNull(list) && !cJSON_IsArray(list))
        return yaml_mistake(error, file->path, list, "%ss must be a list, with a name and a %s in each item", kind,
                            kind);
    cJSON_ArrayForEach (entry, list) {
        const char *name = json_text(entry, "name");
        if (!check_texts(file->path, entry, error) || !check_texts(file->path, json_at(entry, kind), error))
            return false;
        for (const cJSON *earlier = list->child; name && earlier != entry; earlier = earlier->next)
            if (text_equal(json_text(earlier, "name"), name))
                return yaml_mistake(error, file->path, entry, "a second %s is named \"%s\". Rename or remove one.",
                                    kind, name);
    }
    return true;
}

static bool add_file(config_files *files, const char *path, struct error *error)
{
    cJSON *documents = yaml_load_all(path, error);
    if (!documents)
        return false;
    struct config_file file = {mem_strdup(path), cJSON_DetachItemFromArray(documents, 0)}; /* kubectl reads no more */
    cJSON_Delete(documents);
    vec_push(files, file);
    if (file.tree && (!cJSON_IsObject(file.tree) || !text_equal(json_text_or(file.tree, "kind", "Config"), "Config")))
        return error_set(error, STATUS_USAGE, "%s is not a kubeconfig. Check --kubeconfig and KUBECONFIG.", path);
    return check_texts(path, file.tree, error) && check_entries(&file, "cluster", error) &&
           check_entries(&file, "user", error) && check_entries(&file, "context", error);
}

static bool add_file_if_present(config_files *files, char *path, struct error *error)
{
    bool absent = access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
    bool ok = absent || add_file(files, path, error);
    free(path);
    return ok;
}

bool config_files_load(config_files *files, const char *path, struct error *error)
{
    const char *list = getenv("KUBECONFIG"), *home = getenv("HOME");
    if (path && *path)
        return add_file(files, path, error);
    if (!list || !*list)
        return !home || add_file_if_present(files, mem_printf("%s/.kube/config", home), error);
    while (*list) {
        size_t length = strcspn(list, ":");
        if (length && !add_file_if_present(files, mem_strndup(list, length), error))
            return false;
        list += length + (list[length] == ':');
    }
    return true;
}

void config_files_free(config_files *files)
{
    vec_each (file, files) {
        free(file->path);
        cJSON_Delete(file->tree);
    }
    vec_free(files);
}

const char *config_files_current_context(const config_files *files)
{
    vec_each (file, files)
        if (*json_text_or(file->tree, "current-context", ""))
            return json_text(file->tree, "current-context");
    return NULL;
}

bool config_files_find(const config_files *files, const char *kind, const char *name, struct config_entry *entry,
                       struct error *error)
{
    VEC(const char *) others = {0};
    const cJSON *item;
    vec_each (file, files)
        cJSON_ArrayForEach (item, entries_of(file->tree, kind)) {
            if (text_equal(json_text_or(item, "name", ""), name)) {
                *entry = (struct config_entry){file->path, json_at(item, kind)};
                vec_free(&others);
                return true;
            }
            vec_push(&others, json_text_or(item, "name", ""));
        }
    vec_push(&others, NULL);
    const char *nearest = text_nearest(name, others.items);
    if (nearest)
        error_format(error, STATUS_USAGE, "the kubeconfig has no %s \"%s\". The nearest is \"%s\".", kind, name,
                     nearest);
    else
        error_format(error, STATUS_USAGE, "the kubeconfig has no %s \"%s\". Check --kubeconfig and KUBECONFIG.", kind,
                     name);
    vec_free(&others);
    return false;
}

const char *config_entry_text(const struct config_entry *entry, const char *key)
{
    const char *text = json_text(entry->body, key);
    return text && *text ? text : NULL;
}

char *config_entry_path(const struct config_entry *entry, const char *key)
{
    const char *path = config_entry_text(entry, key), *slash = path ? strrchr(entry->file, '/') : NULL;
    if (!slash || *path == '/')
        return mem_strdup(path);
    return mem_printf("%.*s/%s", (int)(slash - entry->file), entry->file, path);
}
