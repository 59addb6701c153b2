#include "video/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/redact.h"

#define PATIENCE (2 * MINUTE) /* with no frame */
enum { PIECE_BYTES = 1 << 20, LONGEST_REASON = 120 };

/* Frames are renumbered so that none is dropped or repeated. The grey plane rides in the place of alpha, and is made
 * from the video's own luma, not from the colours. */
#define FILTERS                                                                                              \
    "[0:v:0]trim=start_frame=%d:end_frame=%d,settb=1/25,setpts=N,split[a][b];[a]scale,format=rgb24[colour];" \
    "[b]scale,format=gray[grey];[colour][grey]alphamerge"

struct side {
    struct decoder *decoder;
    struct child *child; /* NULL once it has exited */
    int pipe;            /* -1 once it has ended */
    struct buf held, problem;
};

struct decoder {
    struct loop *loop;
    struct decoder_spec spec;
    struct side sides[VIDEO_SIDES];
    int next;
    struct timer patience;
};

static void close_pipe(struct side *side)
{
    if (side->pipe < 0)
        return;
    loop_unwatch(side->decoder->loop, side->pipe);
    close(side->pipe);
    side->pipe = -1;
}

static void give_up(struct side *side, const char *why)
{
    child_cancel(side->child);
    side->child = NULL;
    close_pipe(side);
    buf_truncate(&side->held, 0);
    buf_truncate(&side->problem, 0);
    buf_add_text(&side->problem, why);
}

static void on_readable(void *context, int fd, short revents);
static void on_patience(void *context);

/* Hands over every pair of frames that has come, and then reads on, or ends. */
static void advance(struct decoder *decoder)
{
    for (;;) {
        struct frame frames[VIDEO_SIDES];
        size_t lengths[VIDEO_SIDES];
        bool waiting = false;
        for (int at = 0; at < VIDEO_SIDES; at++) {
            struct side *side = &decoder->sides[at];
            if (!(lengths[at] = frame_parse((struct slice){side->held.data, side->held.length}, &frames[at])))
                give_up(side, "its frames are over the limit of 4096 pixels a side");
            if (side->pipe >= 0 && frames[at].pixels)
                loop_unwatch(decoder->loop, side->pipe);
            else if (side->pipe >= 0)
                loop_watch(decoder->loop, side->pipe, POLLIN, on_readable, side);
            waiting |= !frames[at].pixels && (side->pipe >= 0 || side->child);
        }
        if (waiting)
            return;
        if (!frames[SIDE_OWN].pixels && !frames[SIDE_BASE].pixels)
            break;
        decoder->spec.frames(decoder->spec.context, decoder->next++, frames);
        timer_start(&decoder->patience, decoder->loop, PATIENCE, on_patience, decoder);
        for (int at = 0; at < VIDEO_SIDES; at++)
            buf_drop_front(&decoder->sides[at].held, frames[at].pixels ? lengths[at] : 0);
    }
    const char *const problems[VIDEO_SIDES] = {decoder->sides[SIDE_OWN].problem.data,
                                               decoder->sides[SIDE_BASE].problem.data};
    decoder->spec.ended(decoder->spec.context, problems);
}

static void on_patience(void *context)
{
    struct decoder *decoder = context;
    for (struct side *side = decoder->sides; side < decoder->sides + VIDEO_SIDES; side++)
        if (side->child || side->pipe >= 0)
            give_up(side, "ffmpeg gave no frame for two minutes");
    advance(decoder);
}

static void on_readable(void *context, int fd, short revents)
{
    struct side *side = context;
    (void)revents;
    ssize_t got = read(fd, buf_reserve(&side->held, PIECE_BYTES), PIECE_BYTES);
    buf_commit(&side->held, (size_t)MAX_OF(got, 0));
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        close_pipe(side);
    advance(side->decoder);
}

/* ffmpeg goes on past damage and exits with 0, but it is told to print nothing unless there is some. Its first line is
 * the cause, after the name and address of the part that found it. */
static void on_exited(void *context, const struct child_result *result)
{
    struct side *side = context;
    const char *words = buf_text(&result->err), *tag_end = strstr(words, "] ");
    side->child = NULL;
    words = *words == '[' && tag_end ? tag_end + 2 : words;
    if (*words)
        redact_add_safe(&side->problem, (struct slice){words, MIN_OF(strcspn(words, "\n"), LONGEST_REASON)});
    else if (result->exit_code)
        buf_printf(&side->problem, "ffmpeg ended with status %d", result->exit_code);
    advance(side->decoder);
}

static bool start_side(struct side *side, const struct video_source *source, struct error *error)
{
    const struct decoder_spec *spec = &side->decoder->spec;
    int ends[2];
    if (pipe(ends) != 0)
        return error_set(error, STATUS_FAILED, "cannot make a pipe for ffmpeg: %s. Check `ulimit -n`.",
                         strerror(errno));
    side->pipe = ends[0];
    file_set_async(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    /* A copy has no name, so it is ffmpeg's standard input. As "pipe:" it could not seek to an mp4's index. */
    char *input = mem_printf("file:%s", source->copy < 0 ? source->path : "/dev/stdin");
    if (source->copy >= 0)
        lseek(source->copy, 0, SEEK_SET);
    char *filters = mem_printf(FILTERS, spec->first, spec->count ? spec->first + spec->count : INT32_MAX);
    const char *const argv[] = {"ffmpeg",
                                "-nostdin",
                                "-v",
                                "error",
                                "-protocol_whitelist",
                                "file",
                                "-f",
                                video_container(source->path),
                                "-i",
                                input,
                                "-filter_complex",
                                filters,
                                "-an",
                                "-r",
                                "25",
                                "-c:v",
                                "pam",
                                "-pix_fmt",
                                "rgba",
                                "-f",
                                "image2pipe",
                                "pipe:1",
                                NULL};
    side->child = child_start(side->decoder->loop,
                              &(struct child_spec){argv, .done = on_exited, .context = side,
                                                   .descriptors = (const int[]){source->copy, ends[1], -1}},
                              error);
    if (!side->child && errno == ENOENT)
        error_format(error, STATUS_FAILED, DECODER_NO_FFMPEG);
    close(ends[1]);
    free(input);
    free(filters);
    if (side->child)
        loop_watch(side->decoder->loop, side->pipe, POLLIN, on_readable, side);
    return side->child;
}

struct decoder *decoder_start(struct loop *loop, const struct decoder_spec *spec, struct error *error)
{
    struct decoder *decoder = mem_alloc(sizeof *decoder);
    *decoder = (struct decoder){loop, *spec, {{decoder, .pipe = -1}, {decoder, .pipe = -1}}, spec->first};
    for (int at = 0; at < VIDEO_SIDES; at++)
        if (spec->sources[at].path && !start_side(&decoder->sides[at], &spec->sources[at], error)) {
            decoder_free(decoder);
            return NULL;
        }
    timer_start(&decoder->patience, loop, PATIENCE, on_patience, decoder);
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    timer_stop(&decoder->patience);
    for (struct side *side = decoder->sides; side < decoder->sides + VIDEO_SIDES; side++) {
        child_cancel(side->child);
        close_pipe(side);
        buf_free(&side->held);
        buf_free(&side->problem);
    }
    free(decoder);
}
