#include "tui/core/theme.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "tui/core/look.h"

#define DEFAULT_PATH "themes/default.yaml"

static const char *const file_keys[] = {"base", "roles", NULL};
static const char *const role_names[ROLE_COUNT + 1] = {
    "text",      "dim",     "title",  "heading", "value",  "accent", "border", "key", "tab",
    "selection", "match",   "good",   "warn",    "bad",    "dit",    "vae",    "fps", "median",
    "baseline",  "band",    "axis",   "cursor",  "tensor", "gpsimd", "vector", "dma", "mixed",
    "overhead",  "compute", "heat-1", "heat-2",  "heat-3", "heat-4", "heat-5",
};

static bool read_look(const char *path, const cJSON *value, struct look *look, struct error *error)
{
    char number[32];
    snprintf(number, sizeof number, "%g", json_number(value, ""));
    if (!cJSON_IsString(value) && !cJSON_IsNumber(value))
        return yaml_mistake(error, path, value, "expected a look such as `bold red`, 208 or \"#ff8700\" (in quotes)");
    struct error why;
    return look_parse(json_text_or(value, "", number), look, &why) ||
           yaml_mistake(error, path, value, "%s", why.message);
}

/* Each depth takes the first look that it can show, or else the nearest thing to the last. */
static bool read_role(const char *path, const cJSON *value, struct theme *theme, int role, struct error *error)
{
    bool listed = cJSON_IsArray(value) && value->child, settled[DEPTH_COUNT] = {false};
    for (const cJSON *item = listed ? value->child : value; item; item = listed ? item->next : NULL) {
        struct look look = {0};
        if (!read_look(path, item, &look, error))
            return false;
        for (int depth = 0; depth < DEPTH_COUNT; depth++)
            if (!settled[depth]) {
                theme->looks[depth][role] = look_reduce(look, (enum depth)depth);
                settled[depth] = (int)look_depth(look) <= depth;
            }
    }
    return true;
}

static int index_of(const themes *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (text_equal(all->items[i].name, name))
            return (int)i;
    return -1;
}

static bool read_theme(const themes *all, const char *path, const cJSON *tree, struct theme *theme, struct error *error)
{
    const cJSON *base = json_at(tree, "base"), *roles = json_at(tree, "roles");
    struct error why;
    if (!yaml_check_keys(path, tree, file_keys, error) || (roles && !yaml_check_keys(path, roles, role_names, error)))
        return false;
    int from = base ? themes_find(all, json_text_or(base, "", ""), &why) : 0;
    if (from < 0)
        return yaml_mistake(error, path, base, "%s", why.message);
    if (all->count)
        *theme = all->items[from];
    for (int role = 0; role < ROLE_COUNT; role++) {
        const cJSON *value = json_at(roles, role_names[role]);
        if (value && !read_role(path, value, theme, role, error))
            return false;
    }
    return true;
}

/* Takes the tree, which is NULL if the file could not be parsed. A theme replaces an earlier one of its name. */
static bool add_theme(themes *all, const char *path, cJSON *tree, struct error *error)
{
    struct theme theme = {0};
    bool ok = tree && read_theme(all, path, tree, &theme, error);
    cJSON_Delete(tree);
    if (!ok)
        return false;
    const char *file = file_base_name(path);
    theme.name = mem_strndup(file, (size_t)(strrchr(file, '.') - file));
    int at = index_of(all, theme.name);
    struct theme *slot = at < 0 ? vec_add(all) : &all->items[at];
    free(slot->name);
    *slot = theme;
    return true;
}

static bool add_embedded(themes *all, const struct embedded_file *file, struct error *error)
{
    return add_theme(all, file->path, yaml_parse(file->path, file->text, file->length, error), error);
}

static bool add_users(themes *all, struct error *error)
{
    char *directory = file_config_path("themes");
    strings names = {0};
    struct error absent;
    bool ok = true;
    file_list(directory, &names, &absent);
    vec_each (name, &names) {
        char *path = mem_printf("%s/%s", directory, *name);
        if (ok && yaml_is_file_name(path))
            ok = add_theme(all, path, yaml_load(path, error), error);
        free(path);
    }
    strings_free(&names);
    free(directory);
    return ok;
}

bool themes_load(themes *all, struct error *error)
{
    if (!add_embedded(all, embedded_find(DEFAULT_PATH), error))
        return false;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, "themes/") && !text_equal(file->path, DEFAULT_PATH) &&
            !add_embedded(all, file, error))
            return false;
    /* Colours with their colour taken away would leave nothing to tell things apart by. */
    const struct theme *mono = &all->items[index_of(all, "mono")];
    vec_each (theme, all)
        memmove(theme->looks[DEPTH_NONE], mono->looks[DEPTH_NONE], sizeof mono->looks[DEPTH_NONE]);
    return add_users(all, error);
}

void themes_free(themes *all)
{
    vec_each (theme, all)
        free(theme->name);
    vec_free(all);
}

int themes_find(const themes *all, const char *name, struct error *error)
{
    int at = index_of(all, name);
    if (at >= 0)
        return at;
    const char **names = mem_array(all->count + 1, sizeof *names);
    struct buf list = {0};
    for (size_t i = 0; i < all->count; i++) {
        names[i] = all->items[i].name;
        buf_printf(&list, "%s%s", i ? ", " : "", names[i]);
    }
    error_format(error, STATUS_USAGE, "there is no theme \"%s\". Did you mean %s? The themes are %s.", name,
                 text_nearest(name, names), buf_text(&list));
    buf_free(&list);
    free(names);
    return -1;
}
