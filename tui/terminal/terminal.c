#include "tui/terminal/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tui/terminal/pixels.h"
#include "tui/terminal/rescue.h"

#define ESCAPE_WAIT (30 * MILLISECOND) /* for the rest of a sequence, before Esc is taken as the key */
#define SEQUENCE_WAIT SECOND           /* once it is clearly a sequence */
#define BACKGROUND_CHECK (250 * MILLISECOND)
#define MOST_CELLS_A_SIDE 2000

struct terminal {
    struct loop *loop;
    struct terminal_options options;
    struct screen_traits traits;
    struct painter *painter;
    int keyboard, painting;
    struct termios modes; /* as they were found */
    bool taken;           /* the modes are ours, and keys are being read */
    struct buf typed;
    struct pixels pixels;
    struct timer escape, background;
};

static int open_keyboard(void)
{
    const int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    if (isatty(STDIN_FILENO))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    struct pollfd keyboard = {open("/dev/tty", flags), POLLIN, 0};
    const char *name = ttyname(STDOUT_FILENO);
    /* macOS can poll a terminal only under its own name. */
    if (keyboard.fd >= 0 && name && poll(&keyboard, 1, 0) > 0 && (keyboard.revents & POLLNVAL)) {
        close(keyboard.fd);
        return open(name, flags);
    }
    return keyboard.fd;
}

bool terminal_possible(void)
{
    int keyboard = isatty(STDOUT_FILENO) && screen_possible() ? open_keyboard() : -1;
    if (keyboard >= 0)
        close(keyboard);
    return keyboard >= 0;
}

static void on_escape_wait(void *context);

static void deliver(struct terminal *terminal, bool final)
{
    struct buf *typed = &terminal->typed;
    struct input input;
    for (size_t used; (used = input_decode((struct slice){typed->data, typed->length}, final, &input));) {
        buf_drop_front(typed, used);
        if (input.sixel) {
            terminal->pixels.has_sixel = true;
            terminal->options.redraw(terminal->options.context);
        }
        if (input.key || input.click)
            terminal->options.input(terminal->options.context, &input);
    }
    if (typed->length)
        timer_start(&terminal->escape, terminal->loop, typed->length == 1 ? ESCAPE_WAIT : SEQUENCE_WAIT, on_escape_wait,
                    terminal);
    else
        timer_stop(&terminal->escape);
}

static void on_escape_wait(void *context)
{
    deliver(context, true);
}

static void on_keyboard(void *context, int fd, short revents)
{
    struct terminal *terminal = context;
    char bytes[512];
    ssize_t length = read(fd, bytes, sizeof bytes);
    if (length > 0) {
        buf_add(&terminal->typed, bytes, (size_t)length);
        deliver(terminal, false);
    } else if (length == 0 || (errno != EINTR && errno != EAGAIN) || (revents & (POLLHUP | POLLERR | POLLNVAL))) {
        loop_unwatch(terminal->loop, fd);
        terminal->options.ended(terminal->options.context, 0);
    }
}

static void take(struct terminal *terminal)
{
    struct termios raw = terminal->modes;
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR | IXON | ISTRIP);
    raw.c_oflag &= ~(tcflag_t)ONLCR;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    tcsetattr(terminal->keyboard, TCSANOW, &raw);
    if (!terminal->taken)
        rescue_arm(terminal->keyboard, &terminal->modes, terminal->painting, terminal->traits.leave);
    loop_watch(terminal->loop, terminal->keyboard, POLLIN, on_keyboard, terminal);
    terminal->taken = true;
}

/* Returns whether the screen was left in good order. */
static bool give_back(struct terminal *terminal)
{
    bool left = terminal->painter && painter_leave(terminal->painter);
    if (terminal->taken)
        tcsetattr(terminal->keyboard, TCSANOW, &terminal->modes);
    rescue_disarm();
    loop_unwatch(terminal->loop, terminal->keyboard);
    terminal->taken = false;
    return left;
}

/* After `bg`, monitoring goes on unseen. A shell sends no signal when it brings a running job forward, so look. */
static void on_continue(void *context)
{
    struct terminal *terminal = context;
    pid_t foreground = tcgetpgrp(terminal->keyboard);
    if (foreground > 0 && foreground != getpgrp()) {
        timer_start(&terminal->background, terminal->loop, BACKGROUND_CHECK, on_continue, terminal);
        return;
    }
    take(terminal);
    terminal->options.repaint(terminal->options.context);
}

static void stop(struct terminal *terminal, pid_t whom)
{
    struct sigaction usual = {.sa_handler = SIG_DFL}, ours;
    give_back(terminal);
    sigaction(SIGTSTP, &usual, &ours);
    kill(whom, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    on_continue(terminal);
}

void terminal_suspend(struct terminal *terminal)
{
    stop(terminal, 0); /* the whole pipeline, as the terminal itself would */
}

static void on_stop(void *context)
{
    stop(context, getpid());
}

static void on_resize(void *context)
{
    struct terminal *terminal = context;
    terminal->options.repaint(terminal->options.context);
}

static void end_by(const struct terminal *terminal, int signal_number)
{
    terminal->options.ended(terminal->options.context, signal_number);
}

static void on_hangup(void *context)
{
    end_by(context, SIGHUP);
}

static void on_interrupt(void *context)
{
    end_by(context, SIGINT);
}

static void on_terminate(void *context)
{
    end_by(context, SIGTERM);
}

static const struct {
    int number;
    loop_callback *callback;
} signals[] = {{SIGHUP, on_hangup}, {SIGINT, on_interrupt}, {SIGTERM, on_terminate},
               {SIGTSTP, on_stop},  {SIGCONT, on_continue}, {SIGWINCH, on_resize}};

static void terminal_free(struct terminal *terminal)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        loop_on_signal(terminal->loop, signals[i].number, NULL, NULL);
    timer_stop(&terminal->escape);
    timer_stop(&terminal->background);
    if (terminal->keyboard >= 0)
        close(terminal->keyboard);
    buf_free(&terminal->typed);
    pixels_free(&terminal->pixels);
    free(terminal);
}

static bool start(struct terminal *terminal, struct error *error)
{
    /* Started in the background, this stops the program until it is brought forward, when the modes are the user's. */
    tcdrain(terminal->keyboard);
    if (tcgetattr(terminal->keyboard, &terminal->modes) != 0)
        return error_set(error, STATUS_USAGE, "there is no terminal to read keys from. Use `rftop follow` instead.");
    /* Curses takes over the signals that have no handler yet. */
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        loop_on_signal(terminal->loop, signals[i].number, signals[i].callback, terminal);
    terminal->painting = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (!screen_open(terminal->painting, terminal->options.colour, terminal->options.mouse, &terminal->traits, error))
        return false;
    take(terminal);
    screen_keep_modes();
    terminal->painter = painter_start();
    if (terminal->painter)
        return true;
    screen_leave();
    screen_close();
    give_back(terminal);
    return error_set(error, STATUS_FAILED, "cannot start a thread for the screen. Check `ulimit -u`.");
}

struct terminal *terminal_open(struct loop *loop, const struct terminal_options *options, struct error *error)
{
    struct terminal *terminal = mem_alloc(sizeof *terminal);
    *terminal = (struct terminal){.loop = loop, .options = *options, .keyboard = open_keyboard()};
    terminal->pixels = (struct pixels){loop, options->colour ? options->graphics : "blocks", options->redraw,
                                       options->no_chafa, options->context};
    if (start(terminal, error))
        return terminal;
    terminal_free(terminal);
    return NULL;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    /* A painter that is stuck in a write cannot be joined; it goes when the process does. */
    if (give_back(terminal)) {
        painter_stop(terminal->painter);
        screen_close();
    }
    terminal_free(terminal);
}

const struct screen_traits *terminal_traits(const struct terminal *terminal)
{
    return &terminal->traits;
}

struct rect terminal_area(const struct terminal *terminal)
{
    struct winsize size = {0};
    if (ioctl(terminal->painting, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        return (struct rect){0, 0, 80, 24};
    return (struct rect){0, 0, MIN_OF(size.ws_col, MOST_CELLS_A_SIDE), MIN_OF(size.ws_row, MOST_CELLS_A_SIDE)};
}

void terminal_show(struct terminal *terminal, const struct picture *picture)
{
    struct picture covered = *picture;
    struct winsize size = {0};
    bool asked = terminal->pixels.asked;
    if (!terminal->taken)
        return;
    ioctl(terminal->painting, TIOCGWINSZ, &size);
    enum overlay_change change = pixels_cover(&terminal->pixels, covered.canvas, &size);
    covered.overlay = change == OVERLAY_SAME ? NULL : buf_text(&terminal->pixels.overlay);
    covered.afresh |= change == OVERLAY_SHRUNK;
    covered.query = terminal->pixels.asked && !asked ? GRAPHICS_QUERY : NULL;
    painter_show(terminal->painter, &covered);
}
