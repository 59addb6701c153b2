#include "source/demo/demo_videos.h"

#include "base/file.h"

#define CLIP "mandelbrot=size=416x240:rate=16:maxiter=150:end_pts=60:end_scale=0.02"
#define BLURRED_CLIP 1

char *demo_videos_directory(enum video_side side)
{
    return file_state_path(side == SIDE_OWN ? "demo-videos/run" : "demo-videos/baseline");
}

static void add_words(strings *words, const char *const *list)
{
    for (; *list; list++)
        strings_add(words, *list);
}

struct child *demo_videos_make(struct loop *loop, child_callback *done, void *context, struct error *error)
{
    static const char *const views[] = {"start_scale=2", "start_scale=0.3:start_x=-0.1011:start_y=-0.9563",
                                        "start_scale=0.2:start_x=-1.2507:start_y=-0.0201",
                                        "start_scale=0.1:start_x=0.2824:start_y=-0.0102"};
    char *directories[VIDEO_SIDES] = {demo_videos_directory(SIDE_OWN), demo_videos_directory(SIDE_BASE)};
    strings words = {0};
    add_words(&words, (const char *const[]){"ffmpeg", "-nostdin", "-v", "error", "-y", NULL});
    for (size_t at = 0; at < COUNT_OF(views); at++) {
        strings_add(&words, "-filter_complex");
        vec_push(&words, mem_printf(CLIP ":%s,format=yuv420p,split[own][clip%zu_1];[own]%s[clip%zu_0]", views[at], at,
                                    at == BLURRED_CLIP ? "gblur=sigma=1.5" : "null", at));
        for (int side = 0; side < VIDEO_SIDES; side++) {
            add_words(&words, (const char *const[]){"-frames:v", "25", "-c:v", "mpeg4", "-q:v", "3", "-map", NULL});
            vec_push(&words, mem_printf("[clip%zu_%d]", at, side));
            vec_push(&words, mem_printf("file:%s/generated_%zu.mp4", directories[side], at));
        }
    }
    vec_push(&words, NULL);
    struct child_spec spec = {(const char *const *)words.items, NULL, MINUTE, done, context};
    struct child *child = NULL;
    if (file_make_directories(directories[SIDE_OWN], 0700, error) &&
        file_make_directories(directories[SIDE_BASE], 0700, error) && !(child = child_start(loop, &spec, error)))
        error_format(error, STATUS_FAILED, DECODER_NO_FFMPEG);
    strings_free(&words);
    free(directories[SIDE_OWN]);
    free(directories[SIDE_BASE]);
    return child;
}
