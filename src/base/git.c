#include "base/git.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

#define PATIENCE (5 * SECOND)
#define BRANCHES "refs/heads/"

/* A commit comes from a log, and must not be taken for an option or a revision's other forms. */
static bool is_commit(struct slice text)
{
    return text.length >= 7 && text.length <= 64 && strspn(text.data, "0123456789abcdef") == text.length;
}

static struct child *start(struct loop *loop, const char *const *argv, child_callback *done, void *context)
{
    /* A partial clone would otherwise fetch an object that it lacks. */
    static const char *const env[] = {"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", NULL};
    return child_start(loop, &(struct child_spec){argv, env, PATIENCE, done, context}, &(struct error){0});
}

/* rev-parse prints what it has resolved before it fails on a commit that it lacks. */
static void on_answer(void *context, const struct child_result *result)
{
    struct checkout *checkout = context;
    struct slice rest = slice_of(buf_text(&result->out)), word = slice_next_word(&rest);
    checkout->child = NULL;
    if (is_commit(word)) {
        snprintf(checkout->head, sizeof checkout->head, "%.*s", (int)word.length, word.data);
        checkout->has_commit = result->exit_code == 0;
        word = slice_next_word(&rest);
    }
    if (slice_starts(word, BRANCHES)) {
        word = slice_after(word, strlen(BRANCHES));
        snprintf(checkout->branch, sizeof checkout->branch, "%.*s", (int)word.length, word.data);
    }
    if (checkout->answered)
        checkout->answered(checkout->context);
}

bool checkout_ask(struct checkout *checkout, struct loop *loop, const char *commit, loop_callback *answered,
                  void *context)
{
    checkout_cancel(checkout);
    *checkout = (struct checkout){.asked = true, .answered = answered, .context = context};
    snprintf(checkout->commit, sizeof checkout->commit, "%s", commit ? commit : "");
    char *revision = mem_printf("%s^{commit}", checkout->commit);
    const char *const for_branch[] = {"git", "symbolic-ref", "--quiet", "HEAD", NULL};
    const char *const for_commit[] = {"git", "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", revision, NULL};
    if (!commit || is_commit(slice_of(commit)))
        checkout->child = start(loop, commit ? for_commit : for_branch, on_answer, checkout);
    free(revision);
    return checkout->child != NULL;
}

void checkout_cancel(struct checkout *checkout)
{
    checkout->asked = checkout->asked && !checkout->child;
    child_cancel(checkout->child);
    checkout->child = NULL;
}

struct checkout checkout_wait(const char *commit)
{
    struct checkout checkout = {0};
    struct loop *loop = loop_new();
    checkout_ask(&checkout, loop, commit, NULL, NULL);
    while (checkout.child)
        loop_turn(loop);
    loop_free(loop);
    return checkout;
}

/* A log does not name its repository, and someone who watches a Job from another project must not be told to push. A
 * commit that was never fetched leaves only the branch to go by, and that only if its name is not everyone's. */
const char *checkout_head_if_related(const struct checkout *checkout, const char *branch)
{
    static const char *const common[] = {"main", "master", "trunk", "dev", "devel", "develop", "development", "test"};
    bool same_topic = *checkout->branch && text_equal(checkout->branch, branch);
    for (size_t at = 0; at < COUNT_OF(common); at++)
        same_topic = same_topic && !text_equal(branch, common[at]);
    return *checkout->head && (checkout->has_commit || same_topic) ? checkout->head : NULL;
}

struct child *git_show_file(struct loop *loop, const char *commit, const char *path, child_callback *done,
                            void *context)
{
    if (!is_commit(slice_of(commit)))
        return NULL;
    char *name = mem_printf("%s:%s", commit, path);
    struct child *child = start(loop, (const char *const[]){"git", "cat-file", "blob", name, NULL}, done, context);
    free(name);
    return child;
}
