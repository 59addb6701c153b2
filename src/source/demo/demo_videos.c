#include "source/demo/demo_videos.h"

#include <stdio.h>

#include "base/file.h"
#include "video/decoder.h"

#define CLIP "mandelbrot=size=416x240:rate=16:maxiter=400:end_pts=60:end_scale=0.02:"

char *demo_videos_directory(void)
{
    return file_state_path("demo-videos");
}

struct child *demo_videos_make(struct loop *loop, child_callback *done, void *context, struct error *error)
{
    static const char *const clips[] = {CLIP "start_scale=2", CLIP "start_scale=0.3:start_x=-0.1011:start_y=-0.9563",
                                        CLIP "start_scale=0.2:start_x=-1.2507:start_y=-0.0201",
                                        CLIP "start_scale=0.1:start_x=0.2824:start_y=-0.0102"};
    char *directory = demo_videos_directory();
    strings words = {0};
    for (const char *const *word = (const char *const[]){"ffmpeg", "-nostdin", "-v", "error", "-y", NULL}; *word;
         word++)
        strings_add(&words, *word);
    for (size_t at = 0; at < COUNT_OF(clips); at++) {
        char graph[160], label[8];
        snprintf(label, sizeof label, "[c%zu]", at);
        snprintf(graph, sizeof graph, "%s%s", clips[at], label);
        for (const char *const *word = (const char *const[]){"-filter_complex", graph, "-map", label, "-frames:v", "33",
                                                             "-c:v", "mpeg4", "-q:v", "3", NULL};
             *word; word++)
            strings_add(&words, *word);
        vec_push(&words, mem_printf("file:%s/generated_%zu.mp4", directory, at));
    }
    vec_push(&words, NULL);
    struct child_spec spec = {(const char *const *)words.items, NULL, MINUTE, done, context};
    struct child *child = NULL;
    if (file_make_directories(directory, 0700, error) && !(child = child_start(loop, &spec, error)))
        error_format(error, STATUS_FAILED, DECODER_NO_FFMPEG);
    strings_free(&words);
    free(directory);
    return child;
}
