#include "cli/sources.h"
#include "report/page.h"
#include "store/recording_notes.h"

static void print_notes(const char *id)
{
    struct recording place = {.directory = recording_directory(id)};
    struct recording_notes notes = {0};
    struct page page = {stdout};
    struct buf tags = {0};
    recording_notes_load(&place, &notes);
    vec_each (tag, &notes.tags)
        buf_printf(&tags, "%s%s", tags.length ? ", " : "", *tag);
    page_title(&page, "run/%s", id);
    page_fact(&page, "Tags", "%s", tags.length ? tags.data : "-");
    page_fact(&page, "Note", "%s", notes.note ? notes.note : "-");
    buf_free(&tags);
    recording_notes_free(&notes);
    free(place.directory);
}

static bool edit_one(struct invocation *invocation, const char *source, const struct notes_edit *edit,
                     struct error *error)
{
    char *id = sources_recording(invocation, source, error), *baseline = id ? recording_baseline() : NULL;
    bool edits = edit->note || edit->add.count || edit->remove.count;
    bool done = id && (!edits || recording_notes_edit(id, edit, error));
    if (done)
        print_notes(id);
    if (done && baseline && !text_equal(baseline, id) && !recording_has_tag(baseline, TAG_BASELINE))
        cli_say("run/%s is no longer the baseline.", baseline);
    free(baseline);
    free(id);
    return done;
}

static enum status run(struct invocation *invocation, struct error *error)
{
    struct notes_edit edit = {invocation->arguments.count > 1 ? invocation->arguments.items[1] : NULL};
    strings sources = {0};
    option_values(invocation, "tag", &edit.add);
    option_values(invocation, "untag", &edit.remove);
    bool going = sources_expand(invocation, invocation->arguments.items[0], &sources, error);
    vec_each (source, &sources)
        going = going && edit_one(invocation, *source, &edit, error);
    strings_free(&sources);
    strings_free(&edit.add);
    strings_free(&edit.remove);
    return error->status;
}

static const struct option_spec options[] = {
    {"tag", 't', "NAME", NULL, "add a tag, which run/NAME then opens; may be repeated"},
    {"untag", 0, "NAME", NULL, "remove a tag; may be repeated"},
    {0},
};

const struct command command_note = {
    "note", "SOURCE [TEXT]", "give a run a note or tags, or show them", 61, 1, 2, options, run,
};
