#include "cli/picture.h"

#include <fcntl.h>
#include <langinfo.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "tui/terminal/input.h"

#define ANSWER_WAIT_MS 1000

static bool has_sixel(void)
{
    struct pollfd terminal = {open("/dev/tty", O_RDWR | O_NOCTTY | O_CLOEXEC), POLLIN, 0};
    struct termios modes, raw;
    struct input input = {0};
    char bytes[128];
    if (terminal.fd < 0)
        return false;
    if (tcgetpgrp(terminal.fd) == getpgrp() && tcgetattr(terminal.fd, &modes) == 0) {
        raw = modes;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
        tcsetattr(terminal.fd, TCSAFLUSH, &raw);
        file_write_all(terminal.fd, GRAPHICS_QUERY, strlen(GRAPHICS_QUERY));
        for (size_t length = 0; length < sizeof bytes && poll(&terminal, 1, ANSWER_WAIT_MS) > 0;)
            if (read(terminal.fd, &bytes[length++], 1) != 1 ||
                input_decode((struct slice){bytes, length}, false, &input))
                break;
        tcsetattr(terminal.fd, TCSANOW, &modes);
    }
    close(terminal.fd);
    return input.sixel;
}

struct picture_printer picture_printer_open(struct loop *loop, const char *chosen)
{
    const char *no_colour = getenv("NO_COLOR");
    struct picture_printer printer = {loop,
                                      .colour = (!no_colour || !*no_colour) && !text_equal(getenv("TERM"), "dumb"),
                                      .ascii = !text_equal(nl_langinfo(CODESET), "UTF-8")};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &printer.window) != 0 || !printer.window.ws_col)
        printer.window = (struct winsize){.ws_row = 24, .ws_col = 80};
    printer.graphics = printer.colour ? graphics_choose(chosen, &printer.window) : GRAPHICS_BLOCKS;
    if (printer.graphics == GRAPHICS_AUTO)
        printer.graphics = has_sixel() ? GRAPHICS_SIXEL : GRAPHICS_BLOCKS;
    return printer;
}

static void print_blocks(const struct picture_printer *printer, const struct image *image, int columns, int rows)
{
    struct image small = image_resample(image->pixels, 3, image->width, image->height, columns, 2 * rows);
    for (long y = 0; y < rows; y++) {
        for (long x = 0; x < columns; x++) {
            const uint8_t *upper = small.pixels + (2 * y * columns + x) * 3, *lower = upper + 3L * columns;
            if (printer->colour)
                printf("\033[38;5;%d;48;5;%dm%s", graphics_palette_colour(upper), graphics_palette_colour(lower),
                       printer->ascii ? " " : "▀");
            else
                putchar(graphics_shade(upper));
        }
        puts(printer->colour ? "\033[0m" : "");
    }
    image_free(&small);
}

static void on_encoded(void *context, struct slice bytes)
{
    struct picture_printer *printer = context;
    printer->waiting = false;
    if (bytes.length && fwrite(bytes.data, 1, bytes.length, stdout))
        putchar('\n');
    else
        printer->graphics = GRAPHICS_BLOCKS;
}

void picture_print(struct picture_printer *printer, const struct image *image, int columns)
{
    int rows = graphics_rows(image, columns);
    if (printer->graphics != GRAPHICS_BLOCKS) {
        struct graphics_spec spec = {printer->graphics, image, columns, rows, &printer->window, on_encoded, printer};
        printer->waiting = graphics_encode(printer->loop, &spec);
        if (!printer->waiting) {
            cli_say(GRAPHICS_NO_CHAFA);
            printer->graphics = GRAPHICS_BLOCKS;
        }
        while (printer->waiting)
            loop_turn(printer->loop);
    }
    if (printer->graphics == GRAPHICS_BLOCKS)
        print_blocks(printer, image, columns, rows);
}
