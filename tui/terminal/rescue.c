#include "tui/terminal/rescue.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/redact.h"

#define PATIENCE_MS 500
#define HELD_BYTES_SHOWN 16384

static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGTRAP,
                                    SIGSYS,  SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

static struct {
    volatile sig_atomic_t armed;
    pid_t owner; /* a child that exits before exec must leave the terminal alone */
    int keyboard, painting, errors, held;
    struct termios modes;
    const char *leave;
    struct sigaction previous[COUNT_OF(fatal_signals)];
} rescue;

/* Uses only what is safe in a signal handler. */
static void restore_terminal(void)
{
    struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};
    if (!rescue.armed || getpid() != rescue.owner)
        return;
    close(rescue.painting);
    tcsetattr(rescue.keyboard, TCSANOW, &rescue.modes);
    if (poll(&output, 1, PATIENCE_MS) > 0)
        file_write_all(STDOUT_FILENO, rescue.leave, strlen(rescue.leave));
    if (rescue.errors >= 0)
        dup2(rescue.errors, STDERR_FILENO);
}

static void restore_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &rescue.previous[i], NULL);
}

static void on_fatal_signal(int number)
{
    restore_terminal();
    restore_handlers();
    rescue.armed = false;
    raise(number);
}

static void on_exit_call(void)
{
    restore_terminal();
    if (getpid() == rescue.owner)
        rescue_disarm();
}

/* So that the handler can run when the crash is an overflowed stack. */
static void provide_stack(void)
{
    static char room[65536];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
}

void rescue_arm(int keyboard, const struct termios *modes, int painting, const char *leave)
{
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    if (!rescue.owner)
        atexit(on_exit_call);
    rescue.owner = getpid();
    rescue.keyboard = keyboard;
    rescue.modes = *modes;
    rescue.painting = painting;
    rescue.leave = leave;
    rescue.held = isatty(STDERR_FILENO) ? file_temporary() : -1;
    rescue.errors = rescue.held >= 0 ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (rescue.errors >= 0)
        dup2(rescue.held, STDERR_FILENO);
    provide_stack();
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (sigaction(fatal_signals[i], NULL, &rescue.previous[i]) == 0 && rescue.previous[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    rescue.armed = true;
}

static void print_held(void)
{
    static char text[HELD_BYTES_SHOWN];
    off_t size = lseek(rescue.held, 0, SEEK_END);
    ssize_t length = pread(rescue.held, text, sizeof text, MAX_OF(size - HELD_BYTES_SHOWN, 0));
    struct buf safe = {0};
    if (length <= 0)
        return;
    redact_add_safe(&safe, (struct slice){text, (size_t)length});
    file_write_all(STDERR_FILENO, safe.data, safe.length);
    buf_free(&safe);
}

void rescue_disarm(void)
{
    if (!rescue.armed)
        return;
    rescue.armed = false;
    restore_handlers();
    if (rescue.errors >= 0) {
        dup2(rescue.errors, STDERR_FILENO);
        close(rescue.errors);
        print_held();
    }
    if (rescue.held >= 0)
        close(rescue.held);
}
