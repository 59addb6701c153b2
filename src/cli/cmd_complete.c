/* What the completion scripts call: `rftop __complete -- WORD... PARTIAL` prints the words that fit, each with a tab
 * and a description if it has one, and ":files" or ":directories" if the shell should add those. */
#include <ctype.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/arguments.h"
#include "store/index/catalog.h"
#include "store/sweep_record.h"

#define CLUSTER_PATIENCE (2 * SECOND)

struct place_in_line {
    const struct command *command;
    bool named;                       /* the command has been given, or can no longer be */
    const struct option_spec *option; /* whose value comes next */
    const char *partial;
    struct slice stem; /* "--name=" before it in the same word */
};

static void offer(const struct place_in_line *place, struct slice word, const char *description)
{
    /* Job names come from a server, and a shell may put them on the command line unquoted. */
    for (size_t at = 0; at < word.length; at++)
        if (!isalnum((unsigned char)word.data[at]) && !strchr("/._-", word.data[at]))
            return;
    if (slice_starts(word, place->partial))
        printf("%.*s%.*s%s%s\n", (int)place->stem.length, place->stem.length ? place->stem.data : "", (int)word.length,
               word.data, description ? "\t" : "", description ? description : "");
}

static void offer_words(const struct place_in_line *place, const char *words)
{
    for (struct slice rest = slice_of(words), word; (word = slice_next_word(&rest)).length;)
        offer(place, word, NULL);
}

static void offer_options(const struct place_in_line *place, const struct option_spec *options)
{
    for (const struct option_spec *spec = options; spec && spec->name; spec++) {
        char *word = mem_printf("--%s", spec->name);
        offer(place, slice_of(word), spec->help);
        free(word);
    }
}

static void offer_theme(const struct place_in_line *place, const char *path)
{
    const char *name = file_base_name(path);
    if (yaml_is_file_name(name))
        offer(place, (struct slice){name, (size_t)(strrchr(name, '.') - name)}, NULL);
}

static void offer_themes(const struct place_in_line *place)
{
    char *directory = file_config_path("themes");
    strings names = {0};
    struct error absent;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, "themes/"))
            offer_theme(place, file->path);
    file_list(directory, &names, &absent);
    vec_each (name, &names)
        offer_theme(place, *name);
    strings_free(&names);
    free(directory);
}

static void offer_sweeps(const struct place_in_line *place, const char *prefix)
{
    strings names = {0};
    sweep_record_list(&names);
    vec_each (name, &names) {
        char *word = mem_printf("%s%s", prefix, *name);
        offer(place, slice_of(word), NULL);
        free(word);
    }
    strings_free(&names);
}

static void offer_sources(struct invocation *invocation, const struct place_in_line *place)
{
    strings sources = {0};
    const char *partial = place->partial;
    /* The cluster is asked only when its answer could fit. */
    bool wants_jobs = text_starts(partial, "job/") || (text_starts("job/", partial) && (*partial || place->named));
    if (wants_jobs || text_starts(partial, "run/") || text_starts("run/", partial))
        catalog_sources(invocation->loop, &invocation->settings, wants_jobs ? CLUSTER_PATIENCE : 0, &sources);
    vec_each (source, &sources)
        offer(place, slice_of(*source), NULL);
    strings_free(&sources);
    offer_sweeps(place, "sweep/");
    puts(":files");
}

static void offer_values(struct invocation *invocation, const struct place_in_line *place, const char *kind)
{
    if (strstr(kind, "SOURCE") || strstr(kind, "BASE") || strstr(kind, "ID"))
        offer_sources(invocation, place);
    else if (strstr(kind, "FILE") || strstr(kind, "MANIFEST"))
        puts(":files");
    else if (text_equal(kind, "SWEEP"))
        offer_sweeps(place, "");
    else if (text_equal(kind, "DIR"))
        puts(":directories");
    else if (text_equal(kind, "SHELL"))
        offer_words(place, "bash zsh fish");
}

/* The cluster options that are already typed decide whose Jobs are listed. */
static void take_value(struct settings *settings, struct place_in_line *place, const char *value)
{
    if (text_equal(place->option->name, "namespace"))
        settings->namespace = value;
    else if (text_equal(place->option->name, "context"))
        settings->context = value;
    else if (text_equal(place->option->name, "kubeconfig"))
        settings->kubeconfig = value;
    place->option = NULL;
}

static void take_word(struct settings *settings, struct place_in_line *place, const char *word)
{
    const char *attached;
    if (place->option) {
        if (!text_equal(word, "=")) /* bash makes three words of --name=value */
            take_value(settings, place, word);
    } else if (word[0] == '-' && word[1]) {
        const struct option_spec *spec = arguments_find_option(place->command, word, &attached);
        place->option = spec && spec->value ? spec : NULL;
        if (place->option && attached)
            take_value(settings, place, attached);
    } else if (!place->named) {
        place->command = command_find(word) ? command_find(word) : place->command;
        place->named = true;
    }
}

static void take_stem(struct place_in_line *place)
{
    const char *attached = NULL;
    const struct option_spec *spec = arguments_find_option(place->command, place->partial, &attached);
    if (!spec || !spec->value || !attached)
        return;
    place->option = spec;
    place->stem = (struct slice){place->partial, (size_t)(attached - place->partial)};
    place->partial = attached;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    (void)error;
    size_t last = invocation->arguments.count - 1;
    struct place_in_line place = {.command = command_find(""), .partial = invocation->arguments.items[last]};
    for (size_t at = 0; at < last; at++)
        take_word(&invocation->settings, &place, invocation->arguments.items[at]);
    if (place.option && text_equal(place.partial, "="))
        place.partial = "";
    if (!place.option && text_starts(place.partial, "--") && strchr(place.partial, '='))
        take_stem(&place);
    const char *given = invocation->settings.kubeconfig;
    char *expanded = given ? file_expand_home(given) : NULL; /* shells pass the words as they were typed */
    invocation->settings.kubeconfig = expanded;
    if (place.option && text_equal(place.option->name, "theme")) {
        offer_themes(&place);
    } else if (place.option) {
        offer_words(&place, place.option->choices);
        offer_values(invocation, &place, place.option->value);
    } else if (place.partial[0] == '-') {
        offer_options(&place, place.command->options);
        offer_options(&place, global_options);
    } else {
        for (const struct command *const *command = commands; !place.named && *command; command++)
            if (*(*command)->name && (*command)->summary)
                offer(&place, slice_of((*command)->name), (*command)->summary);
        offer_values(invocation, &place, place.command->arguments);
    }
    invocation->settings.kubeconfig = given;
    free(expanded);
    return STATUS_OK;
}

const struct command command_complete = {
    .name = "__complete", .arguments = "WORD...", .least_arguments = 1, .most_arguments = ANY_NUMBER, .run = run};
