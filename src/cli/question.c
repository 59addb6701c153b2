#include "cli/question.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"

void question_print_plan(const struct plan_line *plan, size_t count, FILE *out)
{
    static const char *const indents[] = {[PLAN_TARGET] = "", [PLAN_DANGER] = "  ",   [PLAN_UNMET] = "  ",
                                          [PLAN_FACT] = "  ", [PLAN_CHANGE] = "    ", [PLAN_NOTE] = "  Note: "};
    for (size_t at = 0; at < count; at++)
        fprintf(out, "%s%s\n", indents[plan[at].kind], plan[at].text);
    fflush(out);
}

struct answer {
    char text[64];
    bool given;
};

static void on_answer(void *context, int fd, short revents)
{
    struct answer *answer = context;
    (void)revents;
    answer->given = read(fd, answer->text, sizeof answer->text - 1) >= 0 || (errno != EINTR && errno != EAGAIN);
}

static void on_signal(void *context)
{
    *(struct answer *)context = (struct answer){.given = true};
}

static bool is_yes(const char *text)
{
    struct slice word = slice_trim(slice_of(text));
    return (word.length == 1 || word.length == 3) && strncasecmp(word.data, "yes", word.length) == 0;
}

/* The answer comes only from a terminal: `yes | rftop launch` says nothing of having read the plan. */
bool question_ask(struct loop *loop, const struct question *question, struct error *error)
{
    struct answer answer = {0};
    int terminal =
        question->input_taken ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    bool possible = terminal >= 0 && isatty(terminal);
    if (possible) {
        for (size_t at = 0; at < question->plan_lines; at++)
            if (!isatty(STDOUT_FILENO) && question->plan[at].kind <= PLAN_DANGER)
                fprintf(stderr, "%s\n", question->plan[at].text);
        cli_on_stop_signals(loop, on_signal, &answer);
        fprintf(stderr, "%s? [y/N] ", question->text);
        loop_watch(loop, terminal, POLLIN, on_answer, &answer);
        while (!answer.given)
            loop_turn(loop);
        loop_unwatch(loop, terminal);
        cli_on_stop_signals(loop, NULL, NULL);
        fputs(strchr(answer.text, '\n') ? "" : "\n", stderr);
    }
    if (terminal >= 0)
        close(terminal);
    if (!possible)
        return error_set(error, STATUS_USAGE,
                         "there is no terminal to ask on, so nothing was %s. Add --yes to go ahead.", question->undone);
    return is_yes(answer.text) || error_set(error, STATUS_FAILED, "cancelled. Nothing was %s.", question->undone);
}
