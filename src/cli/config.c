#include "cli/config.h"

#include <math.h>
#include <unistd.h>

#include "analysis/causes.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "video/graphics.h"

#define LEAST_NUMBER 0.001
#define MOST_NUMBER 1e6

static const char *const keys[] = {"theme",     "glyphs",      "mouse",      "tap",      "selector",
                                   "read-only", "peak-tflops", "target-fps", "contexts", "check",
                                   "pull",      "notify",      "causes",     "graphics", NULL};
static const char *const context_keys[] = {"read-only", NULL};
static const char *const glyph_kinds[] = {"auto", "braille", "blocks", "ascii", NULL};

static bool read_switch(const char *path, const cJSON *value, bool *into, struct error *error)
{
    if (value && !cJSON_IsBool(value))
        return yaml_mistake(error, path, value, "%s must be true or false", value->string);
    if (value)
        *into = cJSON_IsTrue(value);
    return true;
}

static bool read_number(const char *path, const cJSON *value, double *into, struct error *error)
{
    double number = json_number(value, "");
    if (value && !(number >= LEAST_NUMBER && number <= MOST_NUMBER))
        return yaml_mistake(error, path, value, "%s must be a number from %g to %g", value->string, LEAST_NUMBER,
                            MOST_NUMBER);
    if (value)
        *into = number;
    return true;
}

static bool check_contexts(const char *path, const cJSON *contexts, struct error *error)
{
    const cJSON *context;
    bool unused;
    if (contexts && !cJSON_IsObject(contexts))
        return yaml_mistake(error, path, contexts,
                            "contexts must map names to settings, as in `prod: {read-only: true}`");
    cJSON_ArrayForEach (context, contexts)
        if (!yaml_check_keys(path, context, context_keys, error) ||
            !read_switch(path, json_at(context, "read-only"), &unused, error))
            return false;
    return true;
}

static char *find_file(void)
{
    char *usual = file_config_path("config.yaml"), *other = file_config_path("config.yml");
    bool use_other = access(usual, F_OK) != 0 && access(other, F_OK) == 0;
    free(use_other ? usual : other);
    return use_other ? other : usual;
}

static bool read_file(struct settings *settings, struct error *error)
{
    const char *path = settings->config_path = find_file();
    const cJSON *config = settings->config = access(path, F_OK) == 0 ? yaml_load(path, error) : cJSON_CreateObject();
    const cJSON *theme = json_at(config, "theme"), *glyphs = json_at(config, "glyphs");
    const cJSON *graphics = json_at(config, "graphics");
    bool tap = true;
    if (!config || !yaml_check_keys(path, config, keys, error) ||
        (glyphs && yaml_choice(path, glyphs, glyph_kinds, error) < 0) ||
        (graphics && yaml_choice(path, graphics, graphics_names, error) < 0) ||
        !read_switch(path, json_at(config, "mouse"), &settings->mouse, error) ||
        !read_switch(path, json_at(config, "tap"), &tap, error) ||
        !read_switch(path, json_at(config, "read-only"), &settings->read_only, error) ||
        !read_number(path, json_at(config, "peak-tflops"), &settings->peak_tflops, error) ||
        !read_number(path, json_at(config, "target-fps"), &settings->target_fps, error) ||
        !check_contexts(path, json_at(config, "contexts"), error) || !causes_check_config(path, config, error))
        return false;
    if (theme && !cJSON_IsString(theme))
        return yaml_mistake(error, path, theme, "theme must be a name, such as light");
    const cJSON *selector = json_at(config, "selector");
    if (selector && !cJSON_IsString(selector))
        return yaml_mistake(error, path, selector, "selector must be labels as for kubectl -l, such as owner=ana");
    settings->selector = json_text(selector, "");
    settings->theme = json_text(theme, "");
    settings->glyphs = json_text_or(glyphs, "", "auto");
    settings->graphics = json_text(graphics, "");
    settings->no_tap = !tap;
    return true;
}

static void find_formats(strings *paths)
{
    char *directory = file_config_path("formats");
    strings names = {0};
    struct error absent;
    file_list(directory, &names, &absent);
    vec_each (name, &names)
        if (yaml_is_file_name(*name))
            vec_push(paths, mem_printf("%s/%s", directory, *name));
    strings_free(&names);
    free(directory);
}

bool config_load(struct invocation *invocation, struct error *error)
{
    struct settings *settings = &invocation->settings;
    *settings = (struct settings){.peak_tflops = NAN, .target_fps = 16};
    if (!read_file(settings, error))
        return false;
    settings->kubeconfig = option_value(invocation, "kubeconfig", NULL);
    settings->context = option_value(invocation, "context", NULL);
    settings->namespace = option_value(invocation, "namespace", NULL);
    settings->container = option_value(invocation, "container", NULL);
    settings->objective = option_value(invocation, "objective", NULL);
    settings->baseline = option_value(invocation, "baseline", NULL);
    const char *selector = option_value(invocation, "selector", settings->selector);
    settings->selector = selector && *selector ? selector : NULL;
    settings->theme = option_value(invocation, "theme", settings->theme);
    settings->glyphs =
        option_given(invocation, "ascii") ? "ascii" : option_value(invocation, "glyphs", settings->glyphs);
    settings->mouse |= option_given(invocation, "mouse");
    settings->no_tap |= option_given(invocation, "no-tap");
    settings->read_only |= option_given(invocation, "read-only");
    find_formats(&settings->formats);
    option_values(invocation, "format", &settings->formats);
    return option_number(invocation, "peak-tflops", LEAST_NUMBER, MOST_NUMBER, &settings->peak_tflops, error) &&
           option_number(invocation, "target-fps", LEAST_NUMBER, MOST_NUMBER, &settings->target_fps, error);
}

void config_free(struct settings *settings)
{
    cJSON_Delete(settings->config);
    free(settings->config_path);
    strings_free(&settings->formats);
}
