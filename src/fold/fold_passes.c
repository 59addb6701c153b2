/* Phases and passes: where they begin and end, and how many ranks they have. */
#include <ctype.h>
#include <math.h>

#include "fold/fold_state.h"

/* Whether this stream decides the run's phases. Beside a log, pass files only fill its passes in. */
static bool leads(const struct fold *fold)
{
    return fold->stream->identity.role == STREAM_LOG || !fold->has_log;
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
    if (!fold_join_phase(fold, phase.title) && fold_has_room(fold, LIMIT_PHASES, fold->run->phases.count)) {
        vec_push(&fold->run->phases, phase);
        fold->stream->reach.phase = fold->run->phases.count;
    }
    if (fold->several_logs)
        fold_update_done(fold);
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
    if (stream->pass != NO_PASS && leads(fold) && !fold_peer_is_in(fold, stream->pass)) {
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
    fold_settle_gap(fold, tag, false);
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
    int spec = fold->nodes.count > 1 ? fold->nodes.count * fold->nodes.ranks_each : fold->run->info.spec_ranks;
    info->tp = topology->tp;
    info->context_parallel = topology->context_parallel;
    info->sequence_length = topology->length;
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
    vec_push(&fold->passes, (struct pass_state){.in_log = fold->stream->identity.role == STREAM_LOG});
    if (run->info.done && leads(fold) &&
        !fold->several_logs) /* that Job is over; a banner will say if this is another */
        fold_edit_run(fold)->job_script = false;
    if (leads(fold))
        fold_set_done(fold, false);
    return (int)run->passes.count - 1;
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
    fold_settle_gap(fold, event_text(event, FIELD_tag), false);
    fold_end_pass(fold);
    const char *title = fold_field(fold, event, FIELD_title), *label = fold_field(fold, event, FIELD_label);
    enum pass_kind kind = (enum pass_kind)event_choice(event, FIELD_kind, pass_kind_names, PASS_OTHER);
    title = title ? title : fold_text(fold, event->line->text);
    int peers = fold_peer_pass(fold, title), pass = peers == NO_PASS ? fold_add_pass(fold, kind, title) : peers;
    fold_enter_pass(fold->stream, pass);
    fold_attend_pass(fold, pass);
    if (peers != NO_PASS) {
        fold_join_phase(fold, title);
        fold_set_done(fold, false);
    }
    if (pass == NO_PASS || peers != NO_PASS)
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
    bool echo = event_is(event, FIELD_state, "echo");
    /* This heading is the main pass's. After a side pass and a gap, the gap held the whole main pass. */
    bool main_is_lost =
        echo && stream->gap.open && stream->last_pass != NO_PASS && info_of(fold, stream->last_pass)->side;
    fold_settle_gap(fold, (struct slice){0}, echo);
    fold_end_pass(fold);
    stream->gap.open = main_is_lost;
    stream->echo = echo ? ECHO_EXPECTED : ECHO_POSSIBLE;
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
    if (event_is(event, FIELD_state, "summary")) {
        int pass = fold_summarized_pass(fold, NULL);
        if (pass != NO_PASS && length && !info_of(fold, pass)->sequence_length)
            fold_edit_pass(fold, pass)->sequence_length = length;
        return;
    }
    if (!fold->run->passes.count)
        fold_on_setup(fold, event);
    if (!ranks && tp * sp <= RUN_MAX_RANKS)
        ranks = tp * sp;
    if (ranks)
        *topology = (struct topology){.ranks = ranks,
                                      .tp = tp,
                                      .context_parallel = event_is(event, FIELD_kind, "CP"),
                                      .length = topology == &fold->main ? topology->length : 0};
    if (length)
        topology->length = length;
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
    bool after_gap = stream->gap.open;
    int peers = after_gap ? NO_PASS : fold_peer_pass(fold, NULL);
    int pass = peers != NO_PASS ? peers : fold_pass_begun_elsewhere(fold);
    bool is_new = pass == NO_PASS;
    if (is_new && !fold->has_log && fold->run->passes.count)
        fold_edit_pass(fold, (int)fold->run->passes.count - 1)->ended = true;
    if (is_new)
        pass = fold_add_pass(fold, PASS_OTHER,
                             phase          ? phase->title
                             : after_gap    ? "after a gap"
                             : stream->name ? stream->name
                                            : "run");
    fold_enter_pass(stream, pass);
    if (pass == NO_PASS)
        return NO_PASS;
    fold_tie_pass(fold, pass, is_new);
    fold_attend_pass(fold, pass);
    if (is_new && (!at_start || after_gap) && !phase) {
        fold_edit_pass(fold, pass)->start_missing = true;
        fold_lose_place(fold);
    }
    if (leads(fold) && peers == NO_PASS)
        give_phase(fold, pass);
    return pass;
}

int fold_pass_of_fault(struct fold *fold)
{
    struct fold_stream *stream = fold->stream;
    if (!is_benchmark_log(&stream->identity) && stream->identity.role == STREAM_LOG)
        return NO_PASS;
    /* A pass file is one launch even if it died before saying anything else. */
    if (json_text(stream->file, "kind") && stream->ties.owner.writer == WRITER_UNKNOWN)
        return fold_open_pass(fold, true);
    if (stream->launch_traced && stream->pass != NO_PASS && info_of(fold, stream->pass)->summarized)
        fold_end_pass(fold);
    if (stream->pass != NO_PASS)
        return stream->pass;
    if (stream->gap.open)
        return NO_PASS;
    if (!stream->launch_traced) /* a pod that prints no banners is where the others are */
        return stream->reach.phase ? NO_PASS : fold_peer_pass(fold, NULL);
    size_t count = fold->run->passes.count;
    int pass = fold_open_pass(fold, true);
    if (fold->run->passes.count > count)
        fold_edit_pass(fold, pass)->only_traced = true;
    return pass;
}

/* Moves a pod out of a pass that it shares, into a copy of its own. */
static void part_from_pass(struct fold *fold, struct fold_stream *log, const struct fold_stream *stays)
{
    int shared = fold->stream->pass;
    const struct pass_info like = *info_of(fold, shared);
    int pass = fold_add_pass(fold, like.kind, like.title);
    if (pass == NO_PASS)
        return;
    struct pass_info *info = fold_edit_pass(fold, pass);
    info->label = like.label;
    info->side = like.side;
    info->announced = like.announced;
    info->prompts = like.prompts;
    info->pod = log->identity.pod;
    apply_topology(fold, info);
    fold->passes.items[pass].parted = true;
    fold_edit_pass(fold, shared)->pod = stays->identity.pod;
    fold_leave_pass(fold, log, shared);
    vec_each (entry, &fold->streams)
        if ((*entry)->pass == shared && fold_log_of(fold, *entry) == log)
            (*entry)->pass = (*entry)->last_pass = (*entry)->report_pass = pass;
    struct fold_stream *speaker = fold->stream;
    fold->stream = log;
    fold_attend_pass(fold, pass);
    fold->stream = speaker;
    if (!info_of(fold, shared)->ended && !fold_peer_is_in(fold, shared))
        fold_edit_pass(fold, shared)->ended = true;
}

int fold_claim_rank(struct fold *fold, int rank)
{
    struct fold_stream *stream = fold->stream;
    if (stream->pass == NO_PASS)
        return rank;
    struct fold_stream *log = is_benchmark_log(&stream->identity) ? stream : fold_log_of(fold, stream);
    struct pass_state *state = &fold->passes.items[stream->pass];
    while (state->owners.count <= (size_t)rank)
        vec_push(&state->owners, NULL);
    const struct fold_stream *owner = state->owners.items[rank];
    if (!owner || owner == log) {
        state->owners.items[rank] = log;
        return rank;
    }
    if (fold->nodes.count > 1) /* one world, in which the first rank of each node prints without a label */
        return rank ? rank : MAX_OF(fold_first_rank(fold), 0);
    part_from_pass(fold, log, owner);
    state = &fold->passes.items[stream->pass];
    while (state->owners.count <= (size_t)rank)
        vec_push(&state->owners, NULL);
    state->owners.items[rank] = log;
    return rank;
}

int fold_summarized_pass(const struct fold *fold, const char *side)
{
    enum { LOOK_BACK = 16 };
    int found = NO_PASS, count = (int)fold->run->passes.count;
    for (int pass = count - 1; pass >= MAX_OF(count - LOOK_BACK, 0); pass--) {
        const struct pass_info *info = info_of(fold, pass);
        bool is_another_pods = info->pod && fold->stream->identity.pod && info->pod != fold->stream->identity.pod;
        if (info->kind == PASS_WARMUP || !text_equal(info->side, side) || is_another_pods)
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
    if (text && info_of(fold, pass)->activity != text &&
        (fold->stream->identity.role == STREAM_PASS_FILE || !info_of(fold, pass)->file))
        fold_edit_pass(fold, pass)->activity = text;
}
