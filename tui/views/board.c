#include "tui/views/board.h"

#include <math.h>

#include "base/regex.h"
#include "store/index/index_row.h"

/* ---- The catalog and the sessions ---- */

static void on_changed(void *context)
{
    struct board *board = context;
    board->stale = true;
    board->host->redraw(board->host->context);
}

static bool is_live(const struct session *session)
{
    return (session->flags & SESSION_FOLLOW) &&
           (session->identity.kind == SOURCE_POD || session->identity.kind == SOURCE_DEMO);
}

/* The catalog need not read again and again what a session is reading anyway. */
static bool is_being_read(void *context, const char *recording)
{
    const struct sessions *sessions = ((const struct board *)context)->host->sessions;
    for (size_t at = 0; sessions && at < sessions_count(sessions); at++) {
        const struct session *session = sessions_at(sessions, at);
        if (is_live(session) && !session->finished && text_equal(session->identity.recording, recording))
            return true;
    }
    return false;
}

const struct catalog *board_catalog(struct board *board)
{
    const struct view_host *host = board->host;
    if (!board->catalog) {
        unsigned flags = CATALOG_WATCH | (host->generated ? CATALOG_NO_CLUSTER : 0);
        board->catalog = catalog_open(host->loop, host->settings, flags, on_changed, board);
        catalog_pass_over(board->catalog, is_being_read);
        board->stale = true;
    }
    return board->catalog;
}

/* With no cluster to attach to, the catalog says why. */
static void attach(struct board *board)
{
    const struct view_host *host = board->host;
    if (board->fleet_tried || !host->may_attach || host->generated)
        return;
    board->fleet_tried = true;
    board->fleet = fleet_open(host->loop, host->settings, host->sessions, SESSION_FOLLOW | SESSION_KEEP_LINES,
                              on_changed, board, &(struct error){0});
}

static void drop_lives(struct board *board)
{
    vec_each (live, &board->lives)
        live_run_free(*live);
    vec_free(&board->lives);
}

static void update_lives(struct board *board)
{
    const struct sessions *sessions = board->host->sessions;
    if (sessions && board->sessions_revision != sessions_revision(sessions)) {
        board->sessions_revision = sessions_revision(sessions);
        drop_lives(board);
        for (size_t at = 0; at < sessions_count(sessions); at++) {
            if (!is_live(sessions_at(sessions, at)))
                continue;
            struct live_run *live = mem_alloc(sizeof *live);
            live->session = sessions_at(sessions, at);
            vec_push(&board->lives, live);
        }
        catalog_look_again(board->catalog); /* for what a session that has gone has left */
        board->stale = true;
    }
    vec_each (live, &board->lives)
        board->stale |= live_run_update(*live);
}

/* ---- Runs ---- */

static const char *hold(struct board *board, const char *untrusted)
{
    char *safe = index_safe_copy(untrusted);
    vec_push(&board->texts, safe);
    return safe;
}

static bool is_run_of(const struct catalog_entry *entry, const struct session_identity *identity)
{
    if (entry->in_cluster && text_equal(entry->source, identity->name))
        return text_equal(entry->context, identity->context) && text_equal(entry->namespace, identity->namespace);
    return entry->recording && text_equal(entry->recording, identity->recording);
}

static void lay_over(struct board *board, struct board_run *run, struct live_run *live)
{
    const struct session *session = live->session;
    struct catalog_entry *entry = &run->entry;
    if (session->identity.recording)
        entry->recording = hold(board, session->identity.recording);
    if (session->identity.pod) {
        entry->pod = hold(board, session->identity.pod);
        entry->suffix = entry->pod && strrchr(entry->pod, '-') ? strrchr(entry->pod, '-') + 1 : entry->pod;
    }
    entry->summary = &live->summary;
    entry->branch = setup_value(&live->summary.setup, "branch");
    entry->commit = setup_value(&live->summary.setup, "commit");
    entry->outcome = session->status.state == LINK_WAITING ? "pending" : outcome_names[live->summary.outcome];
    entry->ranks = live->summary.ranks;
    entry->median_fps = summary_fps(&live->summary);
    run->live = live;
    live->placed = true;
}

/* For a session that the catalog has no entry for: it is of another namespace, or the demo's. */
static struct catalog_entry entry_of(struct board *board, const struct session *session)
{
    const struct session_identity *identity = &session->identity;
    return (struct catalog_entry){
        .source = hold(board, identity->name),
        .context = hold(board, identity->context),
        .namespace = hold(board, identity->namespace),
        .job = hold(board, identity->job),
        .sweep = hold(board, json_text(json_at(identity->manifest, "metadata.labels"), RECORDING_SWEEP_LABEL)),
        .bytes = NAN,
        .started = session->run->first_time};
}

static struct board_run *insert_run(struct board *board, size_t at, struct board_run run)
{
    (void)vec_add(&board->runs);
    struct board_run *place = &board->runs.items[at];
    memmove(place + 1, place, (board->runs.count - 1 - at) * sizeof *place);
    *place = run;
    return place;
}

static void add_queue(struct board *board)
{
    vec_each (sweep, &board->queue.sweeps)
        vec_each (point, &sweep->points) /* each before the last, as the later are the newer */
            insert_run(board, 0, board_queue_run(sweep, point))->entry.active |= board->host->generated;
}

static void gather_runs(struct board *board)
{
    size_t front = 0;
    strings_free(&board->texts);
    board->runs.count = 0;
    vec_each (entry, &board->catalog->entries)
        vec_push(&board->runs, (struct board_run){*entry});
    add_queue(board);
    vec_each (live, &board->lives) {
        (*live)->placed = false;
        for (size_t at = front; !(*live)->placed && at < board->runs.count; at++)
            if (is_run_of(&board->runs.items[at].entry, &(*live)->session->identity))
                lay_over(board, &board->runs.items[at], *live);
        if (!(*live)->placed)
            lay_over(board, insert_run(board, front++, (struct board_run){entry_of(board, (*live)->session)}), *live);
    }
}

/* ---- The filter ---- */

static bool mentions(const struct board_run *run, struct regex *word, struct buf *scratch)
{
    const struct catalog_entry *entry = &run->entry;
    const char *texts[] = {entry->job,
                           entry->pod,
                           entry->recording,
                           entry->sweep,
                           entry->note,
                           entry->tags,
                           entry->run_directory,
                           entry->outcome,
                           catalog_entry_value(entry, "failure_kind"),
                           run->live ? board_run_state(run).word : NULL};
    buf_truncate(scratch, 0);
    for (size_t at = 0; at < COUNT_OF(texts); at++) {
        buf_add_text(scratch, texts[at] ? texts[at] : "");
        buf_add_char(scratch, ' ');
    }
    for (size_t at = 0; entry->summary && at < entry->summary->setup.entries.count; at++) {
        buf_add_text(scratch, entry->summary->setup.entries.items[at].value);
        buf_add_char(scratch, ' ');
    }
    return regex_search(word, slice_of(buf_text(scratch)), 0) == REGEX_MATCH;
}

/* A term is a condition, as for --where, or else text to find; "!" before text turns it round. */
static void apply_term(struct board *board, const char *term)
{
    bool is_condition = condition_check(term, &(struct error){0}), wanted = *term != '!' || !term[1];
    struct regex *word =
        is_condition ? NULL : regex_compile(term + !wanted, REGEX_CASELESS | REGEX_LITERAL, &(struct error){0});
    struct buf scratch = {0};
    size_t kept = 0;
    vec_each (row, &board->matching)
        if (word ? mentions(board_run_of(*row), word, &scratch) == wanted : condition_holds(term, *row))
            board->matching.items[kept++] = *row;
    board->matching.count = kept;
    if (word)
        regex_free(word);
    buf_free(&scratch);
}

static void apply_filter(struct board *board)
{
    struct slice rest = slice_of(board->filter ? board->filter : "");
    board->matching.count = 0;
    vec_each (run, &board->runs)
        vec_push(&board->matching, &run->entry);
    for (struct slice word; (word = slice_next_word(&rest)).length;) {
        char *term = mem_strndup(word.data, word.length);
        apply_term(board, term);
        free(term);
    }
}

struct setup_columns board_differing(const catalog_rows *rows)
{
    VEC(const struct setup *) setups = {0};
    vec_each (row, rows)
        if ((*row)->summary)
            vec_push(&setups, &(*row)->summary->setup);
    struct setup_columns made = setup_columns_of(setups.items, setups.count, NULL, 0);
    if (rows->count == 1 && rows->items[0]->branch) {
        strings_add(&made.keys, "branch");
        vec_push(&made.columns,
                 (struct table_column){"branch", (int)MIN_OF(MAX_OF(strlen(rows->items[0]->branch), 6), 24)});
    }
    for (size_t at = made.keys.count; at-- > 1;) {
        if (!text_equal(made.keys.items[at], "branch"))
            continue;
        char *key = made.keys.items[at];
        struct table_column column = made.columns.items[at];
        made.keys.items[at] = made.keys.items[at - 1];
        made.columns.items[at] = made.columns.items[at - 1];
        made.keys.items[at - 1] = key;
        made.columns.items[at - 1] = column;
    }
    vec_free(&setups);
    return made;
}

/* ---- Lines ---- */

/* A run on its own, or the runs of a sweep. */
struct group {
    const struct board_run *first;
    catalog_rows members; /* empty for a run on its own */
    bool under_way;
};

static void add_group(struct board *board, struct group *group)
{
    vec_push(&board->lines,
             (struct board_line){group->members.count ? LINE_SWEEP : LINE_RUN, group->first, group->members.count});
    for (int queued = 0; queued < 2; queued++)
        for (size_t at = group->members.count; at-- > 0;) /* oldest first, which is the order of its points */
            if (text_equal(group->members.items[at]->outcome, OUTCOME_QUEUED) == queued)
                vec_push(&board->lines,
                         (struct board_line){LINE_RUN, board_run_of(group->members.items[at]), .branch_mark = "├ "});
    if (group->members.count)
        board->lines.items[board->lines.count - 1].branch_mark = "└ ";
    vec_free(&group->members);
}

/* What is under way comes first. */
static void arrange_lines(struct board *board)
{
    VEC(struct group) groups = {0};
    struct map sweeps = {0};
    vec_each (row, &board->matching) {
        const char *sweep = board->ungrouped ? NULL : (*row)->sweep;
        size_t at = sweep ? map_insert(&sweeps, slice_of(sweep), groups.count)->value : groups.count;
        if (at >= groups.count)
            vec_push(&groups, (struct group){board_run_of(*row)});
        if (sweep)
            vec_push(&groups.items[at].members, *row);
        groups.items[at].under_way |= board_run_is_under_way(board_run_of(*row));
    }
    board->lines.count = 0;
    for (int late = 0; late < 2; late++)
        vec_each (group, &groups)
            if (group->under_way != late)
                add_group(board, group);
    vec_free(&groups);
    map_free(&sweeps);
}

void board_update(struct board *board)
{
    board_catalog(board);
    attach(board);
    update_lives(board);
    board->stale |= board_queue_update(&board->queue);
    if (!board->stale)
        return;
    gather_runs(board);
    apply_filter(board);
    setup_columns_free(&board->differing);
    board->differing = board_differing(&board->matching);
    arrange_lines(board);
    board->stale = false;
    board->revision++;
}

void board_free(struct board *board)
{
    fleet_close(board->fleet);
    catalog_close(board->catalog);
    drop_lives(board);
    board_queue_free(&board->queue);
    free(board->filter);
    strings_free(&board->marks);
    strings_free(&board->texts);
    setup_columns_free(&board->differing);
    vec_free(&board->runs);
    vec_free(&board->matching);
    vec_free(&board->lines);
}

/* ---- Marks ---- */

static size_t find_mark(const struct board *board, const struct board_run *run)
{
    size_t at = 0;
    while (at < board->marks.count && !board_run_has_key(run, board->marks.items[at]))
        at++;
    return at;
}

bool board_is_marked(const struct board *board, const struct board_run *run)
{
    return find_mark(board, run) < board->marks.count;
}

bool board_toggle_mark(struct board *board, const struct board_run *run)
{
    size_t at = find_mark(board, run);
    if (at == BOARD_MOST_MARKS)
        return false;
    if (at == board->marks.count) {
        strings_add(&board->marks, board_run_key(run));
    } else {
        free(board->marks.items[at]);
        vec_remove(&board->marks, at);
    }
    return true;
}

catalog_rows board_marked(const struct board *board)
{
    catalog_rows rows = {0};
    vec_each (mark, &board->marks) {
        size_t at = 0;
        while (at < board->runs.count && !board_run_has_key(&board->runs.items[at], *mark))
            at++;
        if (at < board->runs.count)
            vec_push(&rows, &board->runs.items[at].entry);
    }
    return rows;
}

catalog_rows board_runs_of(const struct board_line *line)
{
    catalog_rows rows = {0};
    for (size_t at = line->kind == LINE_SWEEP; at <= line->members; at++)
        vec_push(&rows, &line[at].run->entry);
    return rows;
}
