/* Runs that count steps: their step lines and progress bars, checkpoints and end. */
#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "fold/fold_state.h"
#include "parse/pairs.h"

enum { MOST_HELD = 256, LONGEST_HELD = 480, MOST_SHAPES = 1024 };

/* A line that only the general rules know. Set-up chatter may look the same, but does not come again at a later step.
 */
struct held_line {
    uint64_t shape; /* 0 for a free place */
    struct step_line line;
    const struct fold_stream *stream;
    nanos time;
    char text[LONGEST_HELD];
};

struct trainer {
    double total;    /* as announced, or of the bar that counts the steps; else 0 */
    bool bar_counts; /* bars of that total are the steps */
    bool by_epoch;   /* no line has given a finer count */
    double bar_done, bar_total, bar_seconds;
    size_t shape_count, next_held;
    uint64_t shapes[MOST_SHAPES]; /* of lines that have been seen to go on */
    struct held_line held[MOST_HELD];
};

static struct trainer *trainer_of(struct fold *fold)
{
    return fold_extension(fold, EXTENSION_TRAINING, sizeof(struct trainer));
}

static double current_step(const struct fold *fold)
{
    const struct training_step *last = vec_last(&fold->run->training.steps);
    return last ? last->number : NAN;
}

static void add_step_time(struct fold *fold, double seconds, double step)
{
    const struct metric like = {.group = METRICS_STEPS, .rank = NO_RANK, .unit = "s", .better = DIRECTION_LOWER};
    if (seconds >= 0)
        fold_add_step(fold, fold_metric(fold, slice_of(METRIC_STEP_TIME), &like), seconds, step);
}

/* Phases are the log's, though the first step may come from the file that the ranks write to. */
static void begin_training_phase(struct fold *fold)
{
    struct fold_stream *speaker = fold->stream;
    fold->stream = fold->has_log ? fold_log_of(fold, speaker) : speaker;
    if (fold->stream->pass == NO_PASS)
        fold_begin_phase(fold, slice_of(PHASE_TRAINING), slice_of(PHASE_TRAINING), (struct slice){0});
    fold->stream = speaker;
}

/* `seconds` is the time of a step if the line says. Ranks and pods print a step in any order, so only the first counts.
 */
static void reach_step(struct fold *fold, double number, double total, double seconds, bool restarted)
{
    struct run *run = fold->run;
    const struct training_step *last = vec_last(&run->training.steps);
    if ((last && number <= last->number && !(restarted && number < last->number)) ||
        !fold_has_room(fold, LIMIT_POINTS, fold->points))
        return;
    if (isnan(seconds) && last && last->time && fold->time && number > last->number)
        seconds = (double)(fold->time - last->time) / SECOND / (number - last->number);
    if (!(total > 0))
        total = last && last->total > 0 ? last->total : trainer_of(fold)->total > 0 ? trainer_of(fold)->total : NAN;
    /* A banner in the middle of training, such as an epoch's, is a phase that the steps go on in. */
    if (!last || run->info.done)
        begin_training_phase(fold);
    if (run->info.done)
        fold_set_done(fold, false);
    if (!run->info.recognized)
        fold_edit_run(fold)->recognized = true;
    fold->points++;
    vec_push(&run->training.steps,
             (struct training_step){run->now, fold->time, number, total, trainer_of(fold)->bar_counts});
    add_step_time(fold, seconds, number);
}

static void take_step(struct fold *fold, const struct step_line *line, struct slice text)
{
    fold->steps_from_file |= fold->stream->identity.role == STREAM_PASS_FILE && fold->has_log;
    enum step_news news = fold_add_pairs(fold, line, text);
    if (fold->part && !fold->stream->measures)
        fold_part_measures(fold);
    if (!line->aside)
        reach_step(fold, line->step, line->total, NAN, news == STEP_WENT_BACK);
}

/* Takes the held lines of a shape that has proved to be a series, in the order in which they came. */
static void release_held(struct fold *fold, struct trainer *trainer, uint64_t shape)
{
    struct fold_stream *stream = fold->stream;
    nanos time = fold->time;
    trainer->shapes[trainer->shape_count++] = shape;
    for (size_t count = 0; count < MOST_HELD; count++) {
        struct held_line *held = &trainer->held[(trainer->next_held + count) % MOST_HELD];
        if (held->shape != shape)
            continue;
        fold->stream = fold->streams.items[held->stream->number];
        fold->time = held->time;
        take_step(fold, &held->line, slice_of(held->text));
        held->shape = 0;
    }
    fold->stream = stream;
    fold->time = time;
}

/* Whether lines like this one have been seen at two rising steps. If not, it is held until they are. */
static bool is_series(struct fold *fold, const struct step_line *line, struct slice text, struct slice first_key)
{
    struct trainer *trainer = trainer_of(fold);
    uint64_t shape = (map_hash(first_key) * 31 + map_hash(slice_of(line->tag))) | 1;
    for (size_t at = 0; at < trainer->shape_count; at++)
        if (trainer->shapes[at] == shape)
            return true;
    for (size_t at = 0; at < MOST_HELD && trainer->shape_count < MOST_SHAPES; at++)
        if (trainer->held[at].shape == shape && trainer->held[at].line.step < line->step) {
            release_held(fold, trainer, shape);
            return true;
        }
    if (line->validates && fold->run->training.steps.count && trainer->shape_count < MOST_SHAPES) {
        release_held(fold, trainer, shape); /* a validation may be hours from the next */
        return true;
    }
    struct held_line *held = &trainer->held[trainer->next_held++ % MOST_HELD];
    size_t length = MIN_OF(text.length, LONGEST_HELD - 1);
    while (length < text.length && length && text.data[length] != ' ') /* half a number would be a wrong one */
        length--;
    *held = (struct held_line){shape, *line, fold->stream, fold->time};
    memcpy(held->text, text.data, length);
    return false;
}

static void read_tag(const struct event *event, struct step_line *line)
{
    static const char *const validations[] = {"val", "valid", "validate", "validation", "eval", "evaluation", "test"};
    struct slice tag = event_text(event, FIELD_tag);
    snprintf(line->tag, sizeof line->tag, "%.*s", (int)MIN_OF(tag.length, sizeof line->tag),
             tag.length ? tag.data : "-");
    for (size_t at = 0; at < COUNT_OF(validations); at++)
        line->validates |= strcasecmp(line->tag, validations[at]) == 0;
}

/* The Hugging Face Trainer's lines have no step: it is that of the bar, which from then on is known to count them. */
static void step_from_bar(struct fold *fold, struct trainer *trainer, struct step_line *line)
{
    if (!trainer->bar_counts && !line->aside && trainer->bar_total > 0) {
        trainer->bar_counts = true;
        trainer->total = trainer->bar_total;
        reach_step(fold, trainer->bar_done, trainer->bar_total, trainer->bar_seconds, false);
    }
    line->step = current_step(fold);
    line->aside = true;
}

void fold_on_step(struct fold *fold, const struct event *event)
{
    struct trainer *trainer = trainer_of(fold);
    struct slice text = event_text(event, FIELD_text), first_key;
    struct step_line line = {.rule = event->rule,
                             .step = pairs_count(event_text(event, FIELD_step)),
                             .total = pairs_count(event_text(event, FIELD_total)),
                             .rank = fold_rank(event),
                             .aside = event_is(event, FIELD_state, "aside")};
    bool is_epoch = event_is(event, FIELD_state, "epoch"), began = fold->run->training.steps.count;
    text = text.data ? text : event->line->text;
    read_tag(event, &line);
    line.aside |= line.validates;
    if (fold->stream->quoted_lines || line.rank >= RUN_MAX_RANKS || (is_epoch && began && !trainer->by_epoch))
        return;
    if (!event_text(event, FIELD_step).data)
        step_from_bar(fold, trainer, &line);
    else if (isnan(line.step) || (event->rule->general &&
                                  (!fold_first_measure(text, &first_key) || !is_series(fold, &line, text, first_key))))
        return;
    trainer->by_epoch = is_epoch;
    if (!fold->run->info.recognized)
        fold_edit_run(fold)->recognized = true;
    take_step(fold, &line, text);
}

/* "59:12" or "1573:03:24"; NAN for "?". */
static double clock_seconds(struct slice text)
{
    double seconds = 0, part = 0;
    for (size_t at = 0; at < text.length; at++)
        if (text.data[at] == ':') {
            seconds = (seconds + part) * 60;
            part = 0;
        } else {
            part = isdigit((unsigned char)text.data[at]) ? part * 10 + (text.data[at] - '0') : NAN;
        }
    return text.length ? seconds + part : NAN;
}

/* A bar with a loss after its rate, as Lightning's, is a step line. Returns whether this one is. */
static bool take_bar_with_loss(struct fold *fold, const struct event *event, struct trainer *bar)
{
    struct slice text = event_text(event, FIELD_text), rest = text;
    struct step_line line = {event->rule, bar->bar_done, .rank = fold_rank(event), .aside = true, .once = true};
    bool has_loss = false;
    for (struct pair pair; pairs_next(&rest, &pair);) {
        has_loss |= memmem(pair.key.data, pair.key.length, "loss", strlen("loss")) != NULL;
        line.step = slice_is(pair.key, "global_step") && pair.value >= 0 && pair.value < 1e15 ? pair.value : line.step;
    }
    if (!has_loss || line.rank >= RUN_MAX_RANKS)
        return false;
    bar->bar_counts = true;
    /* Ranks' bars are a step or two apart. One that is back at its start is the next epoch's. */
    bool restarted = line.step <= 1 && current_step(fold) >= bar->bar_total - 1;
    if (line.step >= current_step(fold) || restarted || line.rank != NO_RANK || isnan(current_step(fold)))
        take_step(fold, &line, text);
    reach_step(fold, line.step, line.step <= bar->bar_total ? bar->bar_total : NAN, bar->bar_seconds, restarted);
    return true;
}

void fold_on_bar(struct fold *fold, const struct event *event)
{
    struct run *run = fold->run;
    struct trainer *trainer = trainer_of(fold);
    double done = event_number(event, FIELD_done), total = event_number(event, FIELD_total);
    double rate = event_number(event, FIELD_value);
    if (!(done >= 0 && total > 0 && total < 1e15 && done <= total))
        return;
    bool fell_back = total == trainer->bar_total && done < trainer->bar_done && trainer->bar_done < total;
    if (!fell_back) {
        trainer->bar_done = done;
        trainer->bar_total = total;
        trainer->bar_seconds = !(rate > 0) ? NAN : slice_starts(event_text(event, FIELD_unit), "s/") ? rate : 1 / rate;
    }
    if (fell_back || take_bar_with_loss(fold, event, trainer))
        return;
    if (total == trainer->total && (trainer->bar_counts || !event_text(event, FIELD_label).length)) {
        trainer->bar_counts = true;
        reach_step(fold, done, total, trainer->bar_seconds, false);
        return;
    }
    const struct progress *last = vec_last(&run->progress);
    if ((last && last->done == done && last->total == total) || !fold_has_room(fold, LIMIT_POINTS, fold->points))
        return;
    if (!run->info.recognized)
        fold_edit_run(fold)->recognized = true;
    if (!run->phases.count)
        fold_begin_phase(fold, slice_of("setup"), slice_of("setup"), (struct slice){0});
    fold->points++;
    vec_push(&run->progress,
             (struct progress){run->now, done, total, clock_seconds(event_text(event, FIELD_left)), fold->time});
}

void fold_on_checkpoint(struct fold *fold, const struct event *event)
{
    double step = pairs_count(event_text(event, FIELD_step));
    if (!fold->stream->quoted_lines && (!isnan(step) || fold->run->training.steps.count))
        fold_add_milestone(fold, MILESTONE_CHECKPOINT, isnan(step) ? current_step(fold) : step,
                           fold_field(fold, event, FIELD_path));
}

void fold_on_training(struct fold *fold, const struct event *event)
{
    double step = pairs_count(event_text(event, FIELD_step)), total = pairs_count(event_text(event, FIELD_total));
    double interval = pairs_count(event_text(event, FIELD_interval));
    const struct milestone *last = vec_last(&fold->run->training.milestones);
    bool has_worked = fold->run->training.steps.count || (last && last->kind == MILESTONE_RESULT);
    if (total > 0)
        trainer_of(fold)->total = total;
    if (interval > 0)
        fold_add_milestone(fold, MILESTONE_INTERVAL, interval, NULL);
    if (fold->stream->quoted_lines)
        return;
    if (event_is(event, FIELD_state, "skipped"))
        fold_add_milestone(fold, MILESTONE_SKIP, isnan(step) ? current_step(fold) : step, NULL);
    else if (event_is(event, FIELD_state, "finished") && has_worked)
        fold_set_done(fold, true);
}
