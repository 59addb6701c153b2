/* Phases and passes: where they begin and end, how many ranks they have, and which pass a pass file tells of. */
#include <ctype.h>
#include <math.h>

#include "fold/fold_state.h"

static struct pass_info *info_of(const struct fold *fold, int pass)
{
    return &fold->run->passes.items[pass].info;
}

/* Whether this stream decides the run's phases. Beside a log, pass files only fill its passes in. */
static bool leads(const struct fold *fold)
{
    return fold->stream_number == 0 || !fold->has_log;
}

/* The first words of a title, in lower case: "ACCURACY GATE (exact match)" gives "accuracy gate". */
static const char *make_label(struct fold *fold, struct slice title)
{
    enum { LONGEST = 14 };
    char label[LONGEST + 1];
    size_t length = 0, word_end = 0;
    for (; length < MIN_OF(title.length, sizeof label); length++) {
        unsigned char byte = (unsigned char)title.data[length];
        if (byte >= 0x80 || !(isalnum(byte) || strchr(" -_.", byte)))
            break;
        word_end = byte == ' ' ? length : word_end;
        label[length] = (char)tolower(byte);
    }
    struct slice words = slice_trim((struct slice){label, length <= LONGEST ? length : word_end ? word_end : LONGEST});
    return fold_text(fold, words.length ? words : slice_of("step"));
}

static void add_phase(struct fold *fold, struct phase phase)
{
    fold->phase_is_free = false;
    phase.moment = fold->run->now;
    if (fold_has_room(fold, LIMIT_PHASES, fold->run->phases.count))
        vec_push(&fold->run->phases, phase);
}

void fold_on_setup(struct fold *fold, const struct event *event)
{
    (void)event;
    if (!fold->run->info.job_script)
        fold_edit_run(fold)->job_script = true;
    if (!fold->run->phases.count)
        add_phase(fold,
                  (struct phase){.pass = NO_PASS, .time = fold->run->first_time, .label = "setup", .title = "setup"});
}

void fold_end_pass(struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    if (stream->pass != NO_PASS && leads(fold)) {
        fold_edit_pass(fold, stream->pass)->ended = true;
        fold_rest_pass(fold, stream->pass);
    }
    stream->pass = stream->report_pass = NO_PASS;
    stream->table.rule = NULL;
    stream->echo = ECHO_NO;
}

void fold_begin_phase(struct fold *fold, struct slice title, struct slice label, struct slice tag)
{
    if (!leads(fold))
        return;
    fold_end_pass(fold);
    fold->stream->in_headline = false;
    if (!title.data)
        title = label.data ? label : slice_of("step");
    add_phase(fold, (struct phase){.pass = NO_PASS,
                                   .time = fold->time,
                                   .title = fold_text(fold, title),
                                   .tag = fold_text(fold, tag),
                                   .label = label.data ? fold_text(fold, label) : make_label(fold, title)});
}

static void set_ranks(struct pass_info *info, int ranks)
{
    info->ranks = ranks;
    if (!info->tp || !ranks || ranks % info->tp)
        info->tp = 0;
    info->sp = info->tp ? ranks / info->tp : 0;
}

void fold_measure_ranks(struct fold *fold, int pass, int ranks)
{
    if (pass == NO_PASS || !ranks || (info_of(fold, pass)->ranks_measured && info_of(fold, pass)->ranks == ranks))
        return;
    struct pass_info *info = fold_edit_pass(fold, pass);
    info->ranks_measured = true;
    set_ranks(info, ranks);
}

static void apply_topology(const struct fold *fold, struct pass_info *info)
{
    const struct topology *topology = info->side && fold->side.ranks ? &fold->side : &fold->main;
    int spec = fold->run->info.spec_ranks;
    info->tp = topology->tp;
    info->ranks_measured = topology->measured || spec;
    set_ranks(info, topology->measured || !spec ? topology->ranks : spec);
}

int fold_add_pass(struct fold *fold, enum pass_kind kind, const char *title)
{
    struct run *run = fold->run;
    if (!fold_has_room(fold, LIMIT_PASSES, run->passes.count))
        return NO_PASS;
    struct pass *pass = vec_add(&run->passes);
    pass->moment = run->now;
    pass->time = fold->time;
    pass->info = (struct pass_info){.moment = run->now,
                                    .kind = kind,
                                    .title = title,
                                    .reported_fps = NAN,
                                    .reported_dit_fps = NAN,
                                    .peak_tflops = NAN,
                                    .avg_tflops = NAN,
                                    .avg_percent = NAN};
    apply_topology(fold, &pass->info);
    vec_push(&fold->passes, (struct pass_state){.in_log = fold->stream_number == 0});
    if (run->info.done && leads(fold)) { /* that Job is over; a banner will say if this is another */
        struct run_info *info = fold_edit_run(fold);
        info->done = info->job_script = false;
    }
    return (int)run->passes.count - 1;
}

static void enter_pass(struct fold_stream *stream, int pass)
{
    stream->pass = stream->report_pass = pass;
    stream->last_pass = pass == NO_PASS ? stream->last_pass : pass;
    stream->cursors.count = 0;
    stream->lost = stream->progressed = stream->indented = stream->in_headline = false;
    stream->echo = ECHO_NO;
}

static const char *pass_label(struct fold *fold, const struct pass_info *info)
{
    char label[64];
    snprintf(label, sizeof label, "%.30s%s%s", info->side ? info->side : "", info->side ? " " : "",
             info->kind == PASS_OTHER ? "run" : pass_kind_names[info->kind]);
    return fold_text(fold, slice_of(label));
}

void fold_on_pass(struct fold *fold, const struct event *event)
{
    if (!leads(fold))
        return;
    if (fold->run->now > 1 && !fold->run->passes.count)
        fold_on_setup(fold, event);
    fold_end_pass(fold);
    const char *title = fold_field(fold, event, FIELD_title), *label = fold_field(fold, event, FIELD_label);
    enum pass_kind kind = (enum pass_kind)event_choice(event, FIELD_kind, pass_kind_names, PASS_OTHER);
    int pass = fold_add_pass(fold, kind, title ? title : fold_text(fold, event->line->text));
    enter_pass(fold->stream, pass);
    if (pass == NO_PASS)
        return;
    struct pass_info *info = fold_edit_pass(fold, pass);
    info->announced = true;
    info->label = label;
    info->side = fold_field(fold, event, FIELD_side);
    apply_topology(fold, info);
    if (!fold->run->info.job_script)
        fold_edit_run(fold)->job_script = true;
    add_phase(fold, (struct phase){.pass = pass,
                                   .time = fold->time,
                                   .title = info->title,
                                   .tag = fold_field(fold, event, FIELD_tag),
                                   .label = label ? label : pass_label(fold, info)});
}

void fold_on_phase(struct fold *fold, const struct event *event)
{
    struct slice title = event_text(event, FIELD_title), tag = event_text(event, FIELD_tag);
    if (!leads(fold))
        return;
    if (tag.data && !fold->run->info.job_script)
        fold_edit_run(fold)->job_script = true;
    fold_begin_phase(fold, title.data ? title : event->line->text, event_text(event, FIELD_label), tag);
    fold->phase_is_free = !event_text(event, FIELD_label).data;
}

/* A heading inside a phase. It ends the pass, and may announce copies of its blocks. */
void fold_on_section(struct fold *fold, const struct event *event)
{
    struct fold_stream *stream = fold->stream;
    /* A heading before the pass has printed anything is a part of its banner. */
    bool idle = stream->pass != NO_PASS && !stream->progressed && !info_of(fold, stream->pass)->activity;
    if (!leads(fold) || (idle && !event_text(event, FIELD_state).data))
        return;
    fold_end_pass(fold);
    stream->echo = event_is(event, FIELD_state, "echo") ? ECHO_EXPECTED : ECHO_POSSIBLE;
    stream->in_headline |= event_is(event, FIELD_state, "headline");
    stream->headline_side = fold_field(fold, event, FIELD_side);
}

void fold_on_topology(struct fold *fold, const struct event *event)
{
    struct topology *topology = event_text(event, FIELD_side).data ? &fold->side : &fold->main;
    int ranks = event_int(event, FIELD_ranks, 1, RUN_MAX_RANKS, 0),
        tp = event_int(event, FIELD_tp, 1, RUN_MAX_RANKS, 0);
    int sp = event_int(event, FIELD_sp, 1, RUN_MAX_RANKS, 0), length = event_int(event, FIELD_length, 1, INT32_MAX, 0);
    if (event_is(event, FIELD_state, "measured")) {
        int pass = fold_open_pass(fold, true);
        fold_measure_ranks(fold, pass, ranks);
        if (pass != NO_PASS && length && info_of(fold, pass)->sequence_length != length)
            fold_edit_pass(fold, pass)->sequence_length = length;
        return;
    }
    if (!fold->run->passes.count)
        fold_on_setup(fold, event);
    if (!ranks && tp * sp <= RUN_MAX_RANKS)
        ranks = tp * sp;
    if (ranks)
        *topology = (struct topology){.ranks = ranks, .tp = tp};
}

static enum pass_kind file_kind(const struct fold_stream *stream)
{
    for (int kind = 0; pass_kind_names[kind]; kind++)
        if (text_equal(json_text(stream->file, "kind"), pass_kind_names[kind]))
            return (enum pass_kind)kind;
    return PASS_OTHER;
}

/* The log's pass that a file tells of: the newest of its kind, or else the one under way if nothing says otherwise. */
static int pass_for_file(const struct fold *fold, const struct fold_stream *stream)
{
    enum pass_kind kind = file_kind(stream);
    int current = fold->streams.items[0]->pass;
    for (int pass = (int)fold->run->passes.count - 1; kind != PASS_OTHER && pass > stream->last_pass; pass--) {
        const struct pass_info *info = info_of(fold, pass);
        if (info->kind == kind && text_equal(info->side, json_text(stream->file, "side")) && !info->file)
            return pass;
    }
    if (current == NO_PASS && fold->log_ended)
        current = fold->streams.items[0]->last_pass;
    if (current <= stream->last_pass)
        return NO_PASS;
    const struct pass_info *info = info_of(fold, current);
    bool same_file = info->file == stream->name;
    return (!info->file || same_file) && (kind == PASS_OTHER || info->kind == PASS_OTHER) ? current : NO_PASS;
}

static void name_pass_after_file(struct fold *fold, const struct fold_stream *stream, int pass)
{
    struct pass_info *info = fold_edit_pass(fold, pass);
    if (stream != fold->streams.items[0])
        info->file = stream->name;
    if (info->kind == PASS_OTHER && !info->announced) {
        info->kind = file_kind(stream);
        info->side = fold_text(fold, slice_of(json_text(stream->file, "side")));
    }
}

bool fold_stream_ready(struct fold *fold, size_t number)
{
    struct fold_stream *stream = fold->streams.items[number];
    if (number == 0 || !fold->has_log || stream->last_pass != NO_PASS)
        return true;
    int pass = pass_for_file(fold, stream);
    if (pass == NO_PASS)
        return fold->log_ended;
    name_pass_after_file(fold, stream, pass);
    enter_pass(stream, pass);
    return true;
}

/* A launch with no banner that another stream has come to first. */
static int pass_begun_elsewhere(const struct fold *fold)
{
    int newest = (int)fold->run->passes.count - 1;
    if (!fold->has_log)
        return NO_PASS;
    if (fold->stream_number)
        return pass_for_file(fold, fold->stream);
    return newest > fold->stream->last_pass && !fold->passes.items[newest].in_log ? newest : NO_PASS;
}

static void give_phase(struct fold *fold, int pass)
{
    struct phase *phase = vec_last(&fold->run->phases);
    const struct pass_info *info = info_of(fold, pass);
    if (phase && fold->phase_is_free)
        phase->pass = pass;
    else
        add_phase(fold, (struct phase){
                            .pass = pass, .time = fold->time, .title = info->title, .label = pass_label(fold, info)});
    fold->phase_is_free = false;
}

int fold_open_pass(struct fold *fold, bool at_start)
{
    struct fold_stream *stream = fold->stream;
    if (stream->pass != NO_PASS)
        return stream->pass;
    const struct phase *phase = fold->phase_is_free ? vec_last(&fold->run->phases) : NULL;
    int pass = pass_begun_elsewhere(fold);
    bool is_new = pass == NO_PASS;
    if (is_new && !fold->has_log && fold->run->passes.count)
        fold_edit_pass(fold, (int)fold->run->passes.count - 1)->ended = true;
    if (is_new)
        pass = fold_add_pass(fold, PASS_OTHER, phase ? phase->title : stream->name ? stream->name : "run");
    enter_pass(stream, pass);
    if (pass == NO_PASS)
        return NO_PASS;
    name_pass_after_file(fold, stream, pass);
    fold->passes.items[pass].in_log |= fold->stream_number == 0;
    if (is_new && !at_start && !phase) {
        fold_edit_pass(fold, pass)->start_missing = true;
        fold_lose_place(fold);
    }
    if (leads(fold))
        give_phase(fold, pass);
    return pass;
}

int fold_summarized_pass(const struct fold *fold, const char *side)
{
    enum { LOOK_BACK = 16 };
    int found = NO_PASS, count = (int)fold->run->passes.count;
    for (int pass = count - 1; pass >= MAX_OF(count - LOOK_BACK, 0); pass--) {
        const struct pass_info *info = info_of(fold, pass);
        if (info->kind == PASS_WARMUP || !text_equal(info->side, side))
            continue;
        if (info->kind == PASS_CLEAN)
            return pass;
        if (found == NO_PASS || (info->kind == PASS_OTHER && info_of(fold, found)->kind == PASS_PROFILED))
            found = pass;
    }
    return found;
}

void fold_on_launch(struct fold *fold, const struct event *event)
{
    if (event->line->rank > 0)
        return;
    if (fold->stream->progressed)
        fold_end_pass(fold);
    int pass = fold_open_pass(fold, true), prompts = event_int(event, FIELD_prompts, 1, INT32_MAX, 0);
    if (pass != NO_PASS && prompts && info_of(fold, pass)->prompts != prompts)
        fold_edit_pass(fold, pass)->prompts = prompts;
}

/* With its banner lost, a pass may still say what it was. */
static void learn_kind(struct fold *fold, enum pass_kind kind)
{
    int pass = fold->stream->pass;
    bool opens_log = pass == 0 && !fold->run->info.job_script && !info_of(fold, pass)->activity;
    if (opens_log && info_of(fold, pass)->kind == PASS_OTHER)
        fold_edit_pass(fold, pass)->kind = kind;
}

void fold_on_activity(struct fold *fold, const struct event *event)
{
    if (event_text(event, FIELD_kind).data) {
        learn_kind(fold, (enum pass_kind)event_choice(event, FIELD_kind, pass_kind_names, PASS_OTHER));
        return;
    }
    int pass = event->line->rank > 0 ? NO_PASS : fold_open_pass(fold, true);
    const char *text = pass == NO_PASS ? NULL : fold_field(fold, event, FIELD_text);
    /* The log's copy comes late, and would step back from what the pass file has shown. */
    if (text && info_of(fold, pass)->activity != text && (fold->stream_number || !info_of(fold, pass)->file))
        fold_edit_pass(fold, pass)->activity = text;
}
