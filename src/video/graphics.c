#include "video/graphics.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"

#define CHAFA_TIMEOUT (20 * SECOND)
enum { MOST_BYTES = 64 << 20, CUBE = 16, GREYS = 232 };

const char *const graphics_names[] = {"auto", "blocks", "sixel", "kitty", "iterm", NULL};

enum graphics graphics_choose(const char *chosen, const struct winsize *window)
{
    const char *type = getenv("TERM") ? getenv("TERM") : "", *program = getenv("TERM_PROGRAM");
    for (enum graphics graphics = GRAPHICS_BLOCKS; graphics_names[graphics]; graphics++)
        if (text_equal(chosen, graphics_names[graphics]))
            return graphics;
    /* A multiplexer inherits the outer terminal's variables, but not its pictures. */
    if (getenv("TMUX") || text_starts(type, "tmux") || text_starts(type, "screen"))
        return GRAPHICS_BLOCKS;
    if (text_equal(type, "xterm-kitty") || text_equal(type, "xterm-ghostty"))
        return GRAPHICS_KITTY;
    if (text_equal(getenv("LC_TERMINAL"), "iTerm2") || text_equal(program, "iTerm.app") ||
        text_equal(program, "WezTerm"))
        return GRAPHICS_ITERM;
    /* A sixel picture is sized in pixels, so it cannot be placed without the size of a cell. */
    return window->ws_xpixel && window->ws_ypixel ? GRAPHICS_AUTO : GRAPHICS_BLOCKS;
}

int graphics_palette_colour(const uint8_t rgb[3])
{
    int cube = 0, cube_error = 0, grey_error = 0;
    int grey = MIN_OF(MAX_OF((rgb[0] + rgb[1] + rgb[2]) / 3 - 3, 0) / 10, 23);
    for (int at = 0; at < 3; at++) {
        int step = rgb[at] < 48 ? 0 : rgb[at] < 115 ? 1 : (rgb[at] - 35) / 40;
        int off_cube = rgb[at] - (step ? 55 + 40 * step : 0), off_grey = rgb[at] - (8 + 10 * grey);
        cube = cube * 6 + step;
        cube_error += off_cube * off_cube;
        grey_error += off_grey * off_grey;
    }
    return grey_error < cube_error ? GREYS + grey : CUBE + cube;
}

char graphics_shade(const uint8_t rgb[3])
{
    static const char shades[] = " .:-=+*#%@";
    return shades[(size_t)(3 * rgb[0] + 6 * rgb[1] + rgb[2]) * (sizeof shades - 1) / 2560];
}

/* A cell is about twice as high as it is wide. */
int graphics_rows(const struct image *image, int columns)
{
    return MAX_OF((columns * image->height + image->width) / (2 * MAX_OF(image->width, 1)), 1);
}

enum { PICTURE, ENCODED, WINDOW, WINDOW_MASTER, JOB_FILES };

struct graphics_job {
    struct graphics_spec spec;
    struct child *child;
    int files[JOB_FILES];
};

void graphics_cancel(struct graphics_job *job)
{
    if (!job)
        return;
    child_cancel(job->child);
    for (int at = 0; at < JOB_FILES; at++)
        if (job->files[at] >= 0)
            close(job->files[at]);
    free(job);
}

static void on_encoded(void *context, const struct child_result *result)
{
    struct graphics_job *job = context;
    struct buf bytes = {0};
    off_t size = result->exit_code == 0 ? lseek(job->files[ENCODED], 0, SEEK_END) : 0;
    job->child = NULL;
    if (size > 0 && size <= MOST_BYTES &&
        pread(job->files[ENCODED], buf_reserve(&bytes, (size_t)size), (size_t)size, 0) == size)
        buf_commit(&bytes, (size_t)size);
    job->spec.done(job->spec.context, slice_trim((struct slice){buf_text(&bytes), bytes.length}));
    buf_free(&bytes);
    graphics_cancel(job);
}

/* chafa learns the size of a cell only from a terminal, and must not have the user's. This one has the same size. */
static void open_window(struct graphics_job *job)
{
    int master = job->files[WINDOW_MASTER] = posix_openpt(O_RDWR | O_NOCTTY);
    const char *name = master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 ? ptsname(master) : NULL;
    if (master >= 0)
        file_set_async(master);
    job->files[WINDOW] = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (job->files[WINDOW] >= 0)
        ioctl(job->files[WINDOW], TIOCSWINSZ, job->spec.window);
}

struct graphics_job *graphics_encode(struct loop *loop, const struct graphics_spec *spec)
{
    struct graphics_job *job = mem_alloc(sizeof *job);
    struct buf png = {0};
    char size[32];
    *job = (struct graphics_job){*spec, .files = {file_temporary(), file_temporary()}};
    open_window(job);
    image_add_png(&png, spec->image);
    snprintf(size, sizeof size, "%dx%d", spec->columns, spec->rows);
    const char *format = spec->graphics == GRAPHICS_SIXEL ? "sixels" : graphics_names[spec->graphics];
    const char *const argv[] = {"chafa", "--format", format, "--size", size, "--stretch", "--polite", "on", "-", NULL};
    if (job->files[ENCODED] >= 0 && file_write_all(job->files[PICTURE], png.data, png.length) &&
        lseek(job->files[PICTURE], 0, SEEK_SET) == 0)
        job->child = child_start(
            loop, &(struct child_spec){argv, NULL, CHAFA_TIMEOUT, on_encoded, job, .descriptors = job->files},
            &(struct error){0});
    buf_free(&png);
    if (job->child)
        return job;
    graphics_cancel(job);
    return NULL;
}
