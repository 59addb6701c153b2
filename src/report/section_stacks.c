/* Whether the run is silent and why, and where its ranks are. */
#include <math.h>

#include "analysis/hang.h"
#include "analysis/stacks.h"
#include "base/file.h"
#include "report/sections.h"
#include "report/stack_report.h"

#define MOST_GROUPS 4 /* in a run's report */
#define MOST_FRAMES 8

enum { FUNCTION, FILE_NAME, LINE, PATH, COLUMNS };

static const struct table_column columns[COLUMNS] = {
    [FUNCTION] = {"function", .key = "function"},
    [FILE_NAME] = {"file", .key = "file"},
    [LINE] = {"line", .numeric = true, .key = "line"},
    [PATH] = {.key = "path"},
};

static void frame_cell(const void *context, size_t row, int column, struct table_cell *cell)
{
    const struct stack_frame *frame = &((const stack_frames *)context)->items[row];
    const char *const texts[COLUMNS] = {frame->function, file_base_name(frame->file), NULL, frame->file};
    cell->text = texts[column];
    cell->number = column == LINE && frame->line ? (double)frame->line : NAN;
}

static struct table_source frames_of(const struct stack_group *group)
{
    return (struct table_source){columns, COLUMNS, group->stack->frames.count, frame_cell, &group->stack->frames};
}

static void write_groups(struct page *page, const struct stack_groups *groups, size_t most_groups, size_t most_frames)
{
    for (size_t at = 0; at < MIN_OF(groups->list.count, most_groups); at++) {
        const struct stack_group *group = &groups->list.items[at];
        struct buf ranks = {0};
        if (!group->stack->frames.count)
            continue;
        rank_list_describe(&group->ranks, &ranks);
        page_heading(page, "Stack of %s, innermost first", buf_text(&ranks));
        page_table_head(page, frames_of(group), most_frames, "more frame");
        buf_free(&ranks);
    }
    page_rest(page, most_groups, groups->list.count, "more stack");
    if (groups->without_frames)
        page_note(page, STACKS_WITHOUT_HOOK);
}

static void write_where(struct page *page, const struct stack_groups *groups)
{
    struct buf text = {0};
    stack_groups_describe(groups, &text);
    page_fact(page, "Ranks", "%s", buf_text(&text));
    page_fact(page, "Seen at", "%.19sZ", timestamp_format(groups->time).text);
    buf_free(&text);
}

static void write_page(struct page *page, const struct findings *findings)
{
    const struct summary *summary = &findings->summary;
    if (!summary->failed && summary->silence != SILENCE_HUNG)
        return;
    struct stack_groups groups = run_stack_groups(findings->run);
    if (groups.list.count) {
        page_heading(page, "Where the ranks were when last seen");
        write_where(page, &groups);
        if (summary->silence == SILENCE_HUNG)
            write_groups(page, &groups, MOST_GROUPS, MOST_FRAMES);
    }
    stack_groups_free(&groups);
}

static void add_groups(cJSON *list, const struct stack_groups *groups)
{
    vec_each (group, &groups->list) {
        cJSON *entry = json_append_object(list);
        struct table_source frames = frames_of(group);
        json_set(entry, "ranks", cJSON_CreateIntArray(group->ranks.items, (int)group->ranks.count));
        json_add_text(entry, "pod", groups->pod);
        json_set(entry, "frames", table_json(&frames));
        json_add_text(entry, "source", stack_source_names[group->stack->source]);
        json_add_text(entry, "state", group->stack->state);
        json_add_text(entry, "time", timestamp_format(group->stack->time).text);
    }
}

static void put_keys(FILE *out, const struct run *run, const struct summary *summary)
{
    stack_worlds worlds = run_stack_worlds(run);
    struct buf text = {0};
    cJSON *groups = cJSON_CreateArray(), *silence = summary->silence == SILENCE_NORMAL ? NULL : cJSON_CreateObject();
    if (silence) {
        json_add_text(silence, "verdict", silence_verdict_names[summary->silence]);
        json_add_number(silence, "seconds", summary->silent_seconds);
        json_add_text(silence, "message", summary->silence_text);
    }
    vec_each (world, &worlds)
        add_groups(groups, world);
    stack_groups_describe(worlds.items, &text);
    json_put(out, "silence", silence);
    json_put(out, "stacks", groups);
    json_put_text(out, "stacks_message", text.data);
    buf_free(&text);
    stack_worlds_free(&worlds);
}

static void put_json(FILE *out, const struct findings *findings)
{
    put_keys(out, findings->run, &findings->summary);
}

const struct section section_stacks = {write_page, put_json};

static void write_worlds(struct page *page, const struct run *run, const struct summary *summary)
{
    stack_worlds worlds = run_stack_worlds(run);
    vec_each (world, &worlds) {
        struct buf text = {0};
        if (!world->list.count)
            continue;
        stack_groups_describe(world, &text);
        if (world == worlds.items)
            page_title(page, "%s", buf_text(&text));
        else
            page_heading(page, "%s", buf_text(&text));
        page_fact(page, "Seen at", "%.19sZ", timestamp_format(world->time).text);
        if (world == worlds.items && summary->silence != SILENCE_NORMAL)
            page_fact(page, "Silence", "%s", summary->silence_text);
        write_groups(page, world, SIZE_MAX, SIZE_MAX);
        buf_free(&text);
    }
    stack_worlds_free(&worlds);
}

void report_write_stacks(FILE *out, enum report_format format, const struct report_subject *subject)
{
    const struct run *run = subject->run;
    struct summary summary = {0};
    summary_update(&summary, run, run);
    if (format == REPORT_JSON) {
        json_open_report(out);
        json_put(out, "source", json_of_source(subject->identity));
        put_keys(out, run, &summary);
        json_close_report(out);
        fputc('\n', out);
    } else {
        write_worlds(&(struct page){.out = out, .markdown = format == REPORT_MARKDOWN}, run, &summary);
    }
}
