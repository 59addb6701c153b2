#include "source/demo/demo_board.h"

#include "base/units.h"
#include "source/demo/demo.h"
#include "source/demo/demo_script.h"

#define BLOCK_TIME (1500 * MILLISECOND)

enum scene_kind { SCENE_RUNNING, SCENE_COMPILING, SCENE_HUNG, SCENE_PENDING };

static const struct demo_setup main_setup = {"rolling-forcing", .latent_width = 96, .chunk = 3};

static const struct scene {
    struct demo_setup setup;
    enum scene_kind kind;
    int blocks;   /* printed before the demo began */
    nanos silent; /* for how long, when it began */
} scenes[] = {
    {{"rf-flash", "m4t8r", "flash-attn", "e02b9d4", 96, 5, 8.3, .slowing = -0.1}, SCENE_RUNNING, 40},
    {{"rf-wide", "c9k2h", "flash-attn", "e02b9d4", 112, 5}, SCENE_COMPILING, 0, 250 * SECOND},
    {{"rf-overlap", "v5d7x", "overlap-cc", "91b6f3c", 96, 3, 8.12, .slowing = 0.12}, SCENE_HUNG, 61, 6 * MINUTE},
    {{"shape-5", "r3w6b", NULL, NULL, 112, 3, .sweep = "shape"}, SCENE_PENDING},
};

struct player {
    struct session *session;
    struct stream *stream;
    struct demo_script script;
    struct timer timer;
};

static void close_player(void *context)
{
    struct player *player = context;
    timer_stop(&player->timer);
    buf_free(&player->script.text);
    free(player);
}

static void flush(struct player *player)
{
    stream_append(player->stream, buf_text(&player->script.text), player->script.text.length);
    buf_truncate(&player->script.text, 0);
    session_wake(player->session);
}

static void play_block(void *context)
{
    struct player *player = context;
    struct session *session = player->session;
    demo_script_run_to(&player->script, player->script.blocks + 1);
    session->status.last_line_at = clock_steady();
    flush(player);
    if (player->script.blocks < DEMO_PROMPTS * DEMO_BLOCKS) {
        timer_start(&player->timer, session->loop, BLOCK_TIME, play_block, player);
        return;
    }
    session->status.state = LINK_ENDED;
    session_end(session, NULL, NULL);
}

static void add_hang(struct buf *lines, int seconds)
{
    for (int rank = 0; rank < DEMO_RANKS; rank++) {
        char *stack = demo_hung_stack(rank);
        buf_printf(lines, "%s %s\n", timestamp_format(clock_wall()).text, stack);
        free(stack);
    }
    buf_printf(lines,
               "%s {\"type\": \"silence\", \"verdict\": \"hung\", \"seconds\": %d, "
               "\"message\": \"likely hung: no block for %s, all ranks idle\"}\n",
               timestamp_format(clock_wall()).text, seconds, units_duration(seconds).text);
}

/* The records that the tap would have made. */
static void pretend_probe(struct session *session, const struct scene *scene)
{
    struct stream_identity identity = {STREAM_TELEMETRY, "telemetry.txt"};
    struct stream *stream = session_add_stream(session, &identity, session_spool(session));
    int seconds = (int)(scene->silent / SECOND);
    struct buf line = {0};
    buf_printf(&line, "%s {\"type\": \"probe\", \"compilers\": %d, \"idle_for\": %d, \"ranks\": [",
               timestamp_format(clock_wall()).text, scene->kind == SCENE_COMPILING ? 3 : 0,
               scene->kind == SCENE_HUNG ? seconds : 0);
    for (int rank = 0; rank < DEMO_RANKS; rank++)
        buf_printf(&line, "%s[%d, %d, 0, null, %d, \"idle\"]", rank ? ", " : "", rank, 100 + rank, seconds);
    buf_add_text(&line, "]}\n");
    if (scene->kind == SCENE_HUNG)
        add_hang(&line, seconds);
    stream_append(stream, line.data, line.length);
    session->status.tap_on = true;
    buf_free(&line);
}

static void identify(struct session *session, const struct demo_setup *setup)
{
    mem_replace(&session->identity.job, setup->job);
    if (setup->suffix)
        session->identity.pod = mem_printf("%s-%s", setup->job, setup->suffix);
    if (!session->identity.manifest)
        session->identity.manifest = demo_manifest(setup);
}

static void begin(struct player *player, const struct scene *scene)
{
    struct session *session = player->session;
    if (scene->kind == SCENE_PENDING) {
        session->status.state = LINK_WAITING;
        mem_replace(&session->status.detail, "Unschedulable: 0/2 nodes can allocate the claim m-trn2");
        return;
    }
    session->status.state = LINK_LIVE;
    session->status.last_line_at = clock_steady() - scene->silent;
    player->stream = session_add_stream(session, NULL, session_spool(session));
    demo_script_begin(&player->script);
    if (scene->blocks)
        demo_script_run_to(&player->script, scene->blocks);
    flush(player);
    if (scene->kind == SCENE_RUNNING)
        timer_start(&player->timer, session->loop, BLOCK_TIME, play_block, player);
    else
        pretend_probe(session, scene);
}

static struct session *open_scene(struct loop *loop, const struct settings *settings, const char *source,
                                  unsigned flags, struct error *error)
{
    const struct scene *scene = scenes;
    while (!text_starts(source, scene->setup.job))
        scene++;
    struct session *session = session_new(loop, settings, flags, error);
    if (!session)
        return NULL;
    struct player *player = mem_alloc(sizeof *player);
    nanos so_far = scene->silent + MINUTE + (scene->blocks ? 8 * MINUTE + scene->blocks * 2 * SECOND : 0);
    *player = (struct player){session, .script = {&scene->setup, clock_wall() - so_far, (uint64_t)scene->blocks}};
    session_set_source(session, SOURCE_DEMO, source, close_player, player);
    identify(session, &scene->setup);
    begin(player, scene);
    return session;
}

static struct session *open_main(struct loop *loop, const struct settings *settings, const char *source, unsigned flags,
                                 struct error *error)
{
    struct session *session = session_open_demo(loop, settings, flags, error);
    (void)source;
    if (session)
        identify(session, &main_setup);
    return session;
}

bool demo_board_open(struct sessions *sessions, unsigned flags, struct error *error)
{
    bool opened = sessions_open(sessions, &(struct session_request){DEMO_SOURCE, .flags = flags, open_main}, error);
    for (const struct scene *scene = scenes; opened && scene < scenes + COUNT_OF(scenes); scene++) {
        char *source = mem_printf("%s (generated)", scene->setup.job);
        opened = sessions_open(sessions, &(struct session_request){source, .flags = flags, open_scene}, error);
        free(source);
    }
    struct session_request training = {"rf-distill (generated)", .flags = flags, session_open_demo_training};
    return opened && sessions_open(sessions, &training, error);
}
