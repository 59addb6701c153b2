#include "parse/unwrap.h"

#include <string.h>

#include "base/json.h"
#include "parse/prefix.h"

#define STERN_ARROW " \xE2\x80\xBA "
#define NO_BREAK_SPACE "\xC2\xA0"
#define MOST_ANNOUNCED 256
#define RUNTIME_PIECE 16384 /* where container runtimes split a long line */

/* One stored line on its way to the handler. */
struct work {
    struct unwrapper *unwrapper;
    line_handler *handler;
    void *context;
    nanos time;
};

static void make_line(struct line *line, struct slice whole, nanos time)
{
    struct slice text = whole;
    line->rank = -1;
    line->rank_is_local = false;
    /* Labels stack, and the innermost knows the rank best. */
    for (size_t length, depth = 0; depth < 4 && prefix_is_possible(text) && (length = prefix_rank(text, &line->rank));
         depth++) {
        line->rank_is_local = slice_starts(text, "[default");
        text = slice_after(text, length);
        if (slice_starts(text, " ["))
            text = slice_after(text, 1);
    }
    line->indented = text.length && (text.data[0] == ' ' || text.data[0] == '\t');
    line->whole = whole;
    line->text = text = slice_trim(text);
    line->time = time;
    line->margin = (size_t)(text.data - whole.data);
}

static void deliver(const struct work *work, struct slice whole)
{
    struct line line;
    make_line(&line, whole, work->time);
    work->handler(work->context, &line);
}

static void deliver_overwrites(struct work *work, struct slice text);

/* As with a line that was never split, what a carriage return ends goes first, and only otherwise is the line cut. */
static void shorten(const struct work *work, struct pieces *pieces)
{
    struct buf *text = &pieces->text;
    while (text->length > LINE_MAX_BYTES) {
        size_t length = LINE_MAX_BYTES;
        while (length && text->data[length] != '\r')
            length--;
        if (length) {
            struct work earlier = *work;
            deliver_overwrites(&earlier, (struct slice){text->data, length});
            buf_drop_front(text, length + 1);
        } else {
            text->length = LINE_MAX_BYTES;
            pieces->full = work->unwrapper->cut = true;
        }
    }
}

/* Keeps a piece, or completes the line that earlier pieces began. Returns whether `text` is now a whole line. */
static bool join(const struct work *work, bool from_stderr, bool is_piece, struct slice *text)
{
    struct pieces *pieces = &work->unwrapper->pieces[from_stderr];
    if (work->unwrapper->show_pieces || (!is_piece && !pieces->text.length))
        return true;
    size_t length = pieces->full ? 0 : text->length;
    memmove(buf_reserve(&pieces->text, length), text->data, length); /* a nested record's may be these very bytes */
    pieces->text.length += length;
    shorten(work, pieces);
    if (is_piece)
        return false;
    *text = (struct slice){pieces->text.data, pieces->text.length};
    pieces->text.length = 0; /* the bytes stay until the next piece */
    pieces->full = false;
    return true;
}

static bool take_stamp(struct work *work, struct slice *text)
{
    size_t length = timestamp_parse_next(&work->unwrapper->stamps, text->data, text->length, &work->time);
    if (!length || (length < text->length && text->data[length] != ' ' && text->data[length] != '\t'))
        return false;
    *text = slice_after(*text, length + 1);
    return true;
}

static void set_writer(struct unwrapper *unwrapper, struct writer writer)
{
    writer.pod.length = MIN_OF(writer.pod.length, sizeof unwrapper->pod - 1);
    writer.container.length = MIN_OF(writer.container.length, sizeof unwrapper->container - 1);
    if (!writer.container.length)
        writer.container = slice_of("");
    if (!writer.pod.length ||
        (slice_is(writer.pod, unwrapper->pod) && slice_is(writer.container, unwrapper->container)))
        return;
    memcpy(unwrapper->pod, writer.pod.data, writer.pod.length);
    memcpy(unwrapper->container, writer.container.data, writer.container.length);
    unwrapper->pod[writer.pod.length] = unwrapper->container[writer.container.length] = '\0';
    unwrapper->writer_changed = true;
}

/* The length of a prefix that stern has announced, or 0. */
static size_t announced_prefix(const struct unwrapper *unwrapper, struct slice text, struct writer *writer)
{
    vec_each (prefix, &unwrapper->announced)
        if (slice_starts(text, *prefix)) {
            struct slice words = slice_of(*prefix);
            for (struct slice word; (word = slice_next_word(&words)).length;) /* a namespace may come first */
                *writer = (struct writer){writer->container, word};
            return strlen(*prefix);
        }
    return 0;
}

/* stern says "+ POD › CONTAINER" before a pod's first line, which gives the prefix even for a name that was not
 * generated. */
static void learn_pod_prefix(struct unwrapper *unwrapper, struct slice text)
{
    const char *arrow = memmem(text.data, text.length, STERN_ARROW, strlen(STERN_ARROW));
    struct writer writer = {0};
    char prefix[400];
    if (!arrow || arrow < text.data + 2 || unwrapper->announced.count == MOST_ANNOUNCED)
        return;
    struct slice container = slice_trim(slice_after(text, (size_t)(arrow - text.data) + strlen(STERN_ARROW)));
    snprintf(prefix, sizeof prefix, "%.*s %.*s ", (int)(arrow - text.data - 2), text.data + 2, (int)container.length,
             container.data);
    if (!prefix_pod(slice_of(prefix), &writer) && !announced_prefix(unwrapper, slice_of(prefix), &writer))
        strings_add(&unwrapper->announced, prefix);
}

/* A program may start a line with a pod's name too, but not all of them. The word after it passes for a container's
 * until a line has none. */
static size_t k9s_prefix(struct unwrapper *unwrapper, struct slice text, struct writer *writer)
{
    size_t length = unwrapper->k9s == K9S_NOT ? 0 : prefix_bare_pod(text, writer);
    size_t with_container = length && unwrapper->k9s != K9S_POD ? prefix_pod(text, writer) : 0;
    if (length)
        unwrapper->k9s = with_container ? K9S_POD_AND_CONTAINER : K9S_POD;
    else if (unwrapper->k9s == K9S_UNDECIDED)
        unwrapper->k9s = K9S_NOT;
    return MAX_OF(length, with_container);
}

static bool is_cri_header(struct slice text)
{
    return text.length >= 8 && text.data[0] == 's' &&
           (slice_starts(text, "stdout ") || slice_starts(text, "stderr ")) &&
           (text.data[7] == 'F' || text.data[7] == 'P') && (text.length == 8 || text.data[8] == ' ');
}

/* Returns whether there was one. */
static bool take_pod_prefix(struct work *work, struct slice *text)
{
    struct unwrapper *unwrapper = work->unwrapper;
    if (text->length > 2 && text->data[0] == '+' && text->data[1] == ' ')
        learn_pod_prefix(unwrapper, *text);
    struct writer writer = {0};
    size_t length = announced_prefix(unwrapper, *text, &writer);
    length = length ? length : k9s_prefix(unwrapper, *text, &writer);
    length = length ? length : prefix_pod(*text, &writer);
    if (length)
        set_writer(unwrapper, writer);
    *text = slice_after(*text, length);
    if (length && !take_stamp(work, text))
        *text = slice_after(*text, prefix_short_stamp(*text));
    return length > 0;
}

/* A log that was pasted into a ticket may be indented as a whole. */
static void take_indented_prefixes(struct work *work, struct slice *text)
{
    struct slice rest = *text;
    while (rest.length && (rest.data[0] == ' ' || rest.data[0] == '\t'))
        rest = slice_after(rest, 1);
    if (rest.length < text->length && rest.length && rest.data[0] != '+' &&
        (take_stamp(work, &rest) || take_pod_prefix(work, &rest)))
        *text = rest;
}

/* Removes a pod prefix, a stamp, and a CRI header or a stream's name. Returns false for a piece of a line. */
static bool take_prefixes(struct work *work, struct slice *text)
{
    bool stamped = prefix_is_possible(*text) && take_stamp(work, text);
    if (!prefix_is_possible(*text) && work->unwrapper->k9s == K9S_NOT && !work->unwrapper->announced.count)
        return true;
    if (!stamped) {
        *text = slice_after(*text, prefix_zoneless_stamp(*text));
        if (!take_pod_prefix(work, text))
            take_indented_prefixes(work, text);
        return true;
    }
    if (!is_cri_header(*text)) {
        struct writer writer = {0};
        size_t length = k9s_prefix(work->unwrapper, *text, &writer);
        if (!length && text->length && (text->data[0] >= 'a' || (text->data[0] >= '0' && text->data[0] <= '9')))
            length = prefix_log_stream(*text, &writer);
        if (length)
            set_writer(work->unwrapper, writer);
        *text = slice_after(*text, length);
        return true;
    }
    bool from_stderr = text->data[3] == 'e', is_piece = text->data[7] == 'P';
    *text = slice_after(*text, 9);
    return join(work, from_stderr, is_piece, text);
}

static bool has_markup(struct slice text)
{
    return memchr(text.data, '\033', text.length) || memchr(text.data, NO_BREAK_SPACE[1], text.length);
}

bool unwrap_is_plain(struct slice text)
{
    return !has_markup(text) && !memchr(text.data, '\r', text.length);
}

/* Also makes spaces of the no-break ones that come with a paste from a web page. */
static struct slice strip_escapes(struct buf *into, struct slice text)
{
    if (!text.length || !has_markup(text))
        return text;
    struct buf kept = {0}; /* apart, because `text` may lie in `into` */
    char *to = buf_reserve(&kept, text.length);
    for (size_t at = 0; at < text.length;) {
        if (text.data[at] == '\033') {
            at += text_escape_length(text.data + at, text.length - at);
        } else if (text.data[at] == NO_BREAK_SPACE[0] && slice_starts(slice_after(text, at), NO_BREAK_SPACE)) {
            to[kept.length++] = ' ';
            at += 2;
        } else {
            to[kept.length++] = text.data[at++];
        }
    }
    buf_free(into);
    *into = kept;
    return (struct slice){kept.data, kept.length};
}

/* Delivers each stretch between carriage returns. A file with those for line ends has prefixes on every stretch. */
static void deliver_overwrites(struct work *work, struct slice text)
{
    text = strip_escapes(&work->unwrapper->stripped, text);
    for (bool first = true; first || text.length; first = false) {
        const char *end = text.length ? memchr(text.data, '\r', text.length) : NULL;
        struct slice stretch = {text.data, end ? (size_t)(end - text.data) : text.length};
        text = slice_after(text, stretch.length + 1);
        if (!first) {
            stretch = slice_after(stretch, prefix_pod(stretch, &(struct writer){0}));
            take_stamp(work, &stretch);
        }
        if (stretch.length || first)
            deliver(work, stretch);
    }
}

/* Seconds from Fluent Bit, milliseconds from CloudWatch. */
static bool take_number_as_time(struct work *work, double number)
{
    bool sensible = number > 1e8 && number < 7e12;
    if (sensible)
        work->time = number < 7e9 ? (nanos)(number * 1e6) * 1000 : (nanos)number * MILLISECOND;
    return sensible;
}

static void take_record_time(struct work *work, const cJSON *record)
{
    static const char *const keys[] = {"date", "timestamp", "@timestamp", "time"};
    for (size_t at = 0; at < COUNT_OF(keys); at++) {
        struct slice text = slice_of(json_text(record, keys[at]));
        if (!take_number_as_time(work, json_number(record, keys[at])) && text.data)
            timestamp_parse(text.data, text.length, &work->time);
    }
}

enum record { NO_RECORD, WHOLE_RECORD, PIECE_RECORD };

/* Docker, Fluent Bit and CloudWatch keep the line in "log" or "message". `text` becomes that line. */
static enum record take_record(struct work *work, struct slice *text)
{
    struct unwrapper *unwrapper = work->unwrapper;
    struct error ignored;
    cJSON *record = json_parse(text->data, text->length, &ignored);
    const char *line = json_text_or(record, "log", json_text_or(record, "message", json_text(record, "@message")));
    enum record result = NO_RECORD;
    if (line) {
        bool ended = text_ends(line, "\n");
        size_t length = strlen(line) - ended;
        unwrapper->json_ends_lines |= ended;
        const char *tag = json_text_or(record, "logtag", json_text(record, "_p"));
        bool is_piece =
            tag ? text_equal(tag, "P")
                : !ended && json_at(record, "log") && (unwrapper->json_ends_lines || length == RUNTIME_PIECE);
        take_record_time(work, record);
        set_writer(unwrapper,
                   (struct writer){slice_of(json_text_or(record, "kubernetes.pod_name", json_text(record, "podName"))),
                                   slice_of(json_text_or(record, "kubernetes.container_name",
                                                         json_text(record, "containerName")))});
        buf_truncate(&unwrapper->decoded, 0);
        buf_add(&unwrapper->decoded, line, length);
        *text = (struct slice){unwrapper->decoded.data, length};
        result =
            join(work, text_equal(json_text(record, "stream"), "stderr"), is_piece, text) ? WHOLE_RECORD : PIECE_RECORD;
    }
    cJSON_Delete(record);
    return result;
}

/* A collector's record after a stamp, a stream's name or a tag: "TIME STREAM {...}" from CloudWatch, or Fluent Bit's
 * "TAG: [SECONDS, {...}]". Only one with a "log" is taken for that, since programs print JSON of their own. */
static struct slice labelled_record(struct work *work, struct slice text)
{
    bool listed = text.data[text.length - 1] == ']';
    const char *start = text.data[text.length - 1 - listed] == '}' ? memchr(text.data, '{', text.length) : NULL;
    struct slice label = {text.data, start ? (size_t)(start - text.data) : 0};
    struct slice record = {start, text.length - label.length - listed};
    if (!label.length || start[-1] != ' ' || !memmem(record.data, record.length, "\"log\":", 6))
        return text;
    struct slice first = slice_next_word(&label), second = slice_next_word(&label);
    if (slice_trim(label).length)
        return text;
    if (listed ? second.length < 3 || second.data[0] != '[' : first.length < 19 || first.data[10] != 'T')
        return text;
    if (listed)
        take_number_as_time(work, slice_number((struct slice){second.data + 1, second.length - 2}));
    else
        timestamp_parse(first.data, first.length, &work->time);
    return record;
}

/* A byte-order mark where files were joined; NULs where a file was truncated under its writer. */
static struct slice skip_debris(struct slice text)
{
    while (text.length && !text.data[0])
        text = slice_after(text, 1);
    return text.length && text.data[0] == '\xEF' && slice_starts(text, "\xEF\xBB\xBF") ? slice_after(text, 3) : text;
}

void unwrap(struct unwrapper *unwrapper, struct slice stored, bool plain, line_handler *handler, void *context)
{
    struct work work = {unwrapper, handler, context, 0};
    struct slice text = skip_debris(stored);
    if (!plain) {
        text = strip_escapes(&unwrapper->stripped, text);
        while (text.length && text.data[text.length - 1] == '\r')
            text.length--;
        while (text.length && text.data[0] == '\r')
            text = slice_after(text, 1);
    }
    /* CloudWatch wraps Fluent Bit's record, which may itself hold a CRI line. */
    for (int depth = 0; depth < 2 && text.length > 2; depth++) {
        struct slice json = depth || text.data[0] == '{' ? text : labelled_record(&work, text);
        enum record record = json.data[0] == '{' ? take_record(&work, &json) : NO_RECORD;
        if (record == PIECE_RECORD)
            return;
        if (record == NO_RECORD)
            break;
        text = json;
        plain = false;
    }
    bool joining = unwrapper->pieces[0].text.length || unwrapper->pieces[1].text.length;
    if (!take_prefixes(&work, &text))
        return;
    if (plain && !joining)
        deliver(&work, text);
    else
        deliver_overwrites(&work, text);
}

static void drop_line(void *context, struct line *line)
{
    (void)context, (void)line;
}

bool unwrap_is_settled(const struct unwrapper *unwrapper, bool stamped)
{
    return !unwrapper->pieces[0].text.length && !unwrapper->pieces[1].text.length && !unwrapper->announced.count &&
           !unwrapper->writer_changed && (unwrapper->k9s == K9S_NOT || (!stamped && unwrapper->k9s != K9S_POD));
}

__attribute__((flatten)) bool unwrap_aside(struct unwrapper *unwrapper, struct slice stored, struct line *line)
{
    struct slice text = skip_debris(stored);
    unwrapper->k9s = K9S_NOT;
    unwrapper->writer_changed = false;
    if (text.length > 2 &&
        (text.data[0] == '{' || text.data[text.length - 1] == '}' || text.data[text.length - 2] == '}')) {
        unwrapper->pod[0] = '\0'; /* it may be a record, which names its writer */
        return false;
    }
    bool settled = unwrap_is_settled(unwrapper, true);
    struct work work = {unwrapper, drop_line};
    if (!take_prefixes(&work, &text) || !settled)
        return false;
    make_line(line, text, work.time);
    return unwrap_is_settled(unwrapper, true);
}

void unwrap_finish(struct unwrapper *unwrapper, line_handler *handler, void *context)
{
    struct work work = {unwrapper, handler, context, 0};
    for (size_t which = 0; which < COUNT_OF(unwrapper->pieces); which++) {
        struct buf *pieces = &unwrapper->pieces[which].text;
        if (pieces->length)
            deliver_overwrites(&work, (struct slice){pieces->data, pieces->length});
        pieces->length = 0;
        unwrapper->pieces[which].full = false;
    }
}

void unwrapper_free(struct unwrapper *unwrapper)
{
    strings_free(&unwrapper->announced);
    buf_free(&unwrapper->decoded);
    buf_free(&unwrapper->stripped);
    buf_free(&unwrapper->pieces[0].text);
    buf_free(&unwrapper->pieces[1].text);
}
