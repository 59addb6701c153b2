/* torch-xla's metrics reports: a name on one line, and its figures on the next few. */
#include <math.h>

#include "fold/fold_state.h"
#include "parse/xla_value.h"

#define GROUP "torch-xla"
enum { LONGEST_NAME = 200, LONGEST_PERCENT = 8 };

enum awaited { AWAIT_NAME, AWAIT_SAMPLES, AWAIT_ACCUMULATOR, AWAIT_PERCENTILES, AWAIT_VALUE };

struct xla_state {
    enum awaited awaited;
    char name[LONGEST_NAME + 1];
    const char *unit;
    float samples;
    bool rank_chosen, loss_noted;
    int rank, speaker; /* the one that is followed, and the last to print a name */
};

static void take_name(struct xla_state *state, struct slice name, enum awaited next)
{
    state->awaited = name.length && name.length <= LONGEST_NAME ? next : AWAIT_NAME;
    if (state->awaited == next)
        snprintf(state->name, sizeof state->name, "%.*s", (int)name.length, name.data);
}

static void add_total(struct fold *fold, const struct xla_state *state, double total)
{
    if (!fold->run->info.recognized)
        fold_edit_run(fold)->recognized = true;
    fold_tick(fold, SECOND / 4);
    struct metric like = {.cumulative = true, .unit = state->unit, .group = GROUP};
    fold_add_point(fold, fold_metric(fold, slice_of(state->name), &like), total, state->samples, 0);
}

static void note_loss(struct fold *fold, struct xla_state *state)
{
    char text[LONGEST_NAME + 128];
    snprintf(text, sizeof text,
             "a value of torch-xla's %s is wrapped or cut short, as others may be. Save the log unwrapped.",
             state->name);
    if (!state->loss_noted)
        fold_add_note(fold, NOTE_LIMIT, slice_of(text));
    state->loss_noted = true;
}

static void take_accumulator(struct fold *fold, struct xla_state *state, struct slice text)
{
    struct xla_value total = xla_value_parse(text);
    state->awaited = isnan(total.number) ? AWAIT_NAME : AWAIT_PERCENTILES;
    state->unit = total.unit;
    if (!isnan(total.number))
        add_total(fold, state, total.number);
    else if (state->samples > 0) /* with none, torch-xla itself prints "nanB" */
        note_loss(fold, state);
}

/* "1%=001ms052.350us; 5%=..." */
static void take_percentiles(struct fold *fold, struct xla_state *state, struct slice rest)
{
    struct metric like = {.unit = state->unit, .group = GROUP, .of = state->name};
    char name[LONGEST_NAME + LONGEST_PERCENT + 3];
    state->awaited = AWAIT_NAME;
    for (struct slice word; (word = slice_next_word(&rest)).length;) {
        const char *sign = memchr(word.data, '%', MIN_OF(word.length, LONGEST_PERCENT));
        size_t digits = sign ? (size_t)(sign - word.data) : 0;
        bool more_due = word.data[word.length - 1] == ';' && !slice_trim(rest).length;
        word.length -= word.data[word.length - 1] == ';';
        struct xla_value value = xla_value_parse(slice_after(word, digits + strlen("%=")));
        /* Bytes that a wrapped line has cut off from their unit look like a plain number. */
        bool whole = sign && !isnan(value.number) && text_equal(value.unit, state->unit);
        if (!whole || more_due)
            note_loss(fold, state);
        if (!whole)
            return;
        snprintf(name, sizeof name, "%s p%.*s", state->name, (int)digits, word.data);
        fold_add_point(fold, fold_metric(fold, slice_of(name), &like), value.number, NAN, 0);
    }
}

/* Each process has totals of its own, so of several labelled ranks only the first to report is followed. */
static bool is_followed(struct xla_state *state, const struct event *event)
{
    int rank = MAX_OF(event->line->rank, 0);
    if (!state->rank_chosen && event_text(event, FIELD_name).data) {
        state->rank_chosen = true;
        state->rank = rank;
    }
    /* A logger labels only the first line of a report. */
    if (event->line->rank >= 0 && event_text(event, FIELD_name).data)
        state->speaker = rank;
    return (event->line->rank >= 0 ? rank : state->speaker) == state->rank;
}

void fold_on_xla(struct fold *fold, const struct event *event)
{
    struct xla_state *state = fold_extension(fold, EXTENSION_XLA, sizeof *state);
    struct slice name = event_text(event, FIELD_name), value = event_text(event, FIELD_value);
    if (!fold_keeps_points(fold) || !is_followed(state, event))
        return;
    bool counter = event_is(event, FIELD_state, "counter");
    if (event_is(event, FIELD_state, "metric")) {
        take_name(state, name, AWAIT_SAMPLES);
    } else if (state->awaited == AWAIT_ACCUMULATOR && counter && !isnan(xla_value_parse(name).number)) {
        take_accumulator(fold, state, name); /* as it was labelled before September 2019 */
    } else if (counter) {
        take_name(state, name, AWAIT_VALUE);
    } else if (state->awaited == AWAIT_SAMPLES && event_is(event, FIELD_state, "samples")) {
        state->samples = (float)event_int(event, FIELD_value, 0, INT32_MAX, INT32_MAX);
        state->awaited = AWAIT_ACCUMULATOR;
    } else if (state->awaited == AWAIT_ACCUMULATOR && event_is(event, FIELD_state, "accumulator")) {
        take_accumulator(fold, state, value);
    } else if (state->awaited == AWAIT_PERCENTILES && event_is(event, FIELD_state, "percentiles")) {
        take_percentiles(fold, state, event_text(event, FIELD_text));
    } else if (state->awaited == AWAIT_VALUE && event_is(event, FIELD_state, "value")) {
        state->awaited = AWAIT_NAME;
        state->unit = "";
        state->samples = NAN;
        add_total(fold, state, slice_number(value));
    } else {
        /* Lines are missing, or another process's are mixed in: whatever follows is not this name's. */
        state->awaited = AWAIT_NAME;
    }
}
