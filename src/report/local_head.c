/* Whether the checkout around the working directory is one that the run should have come from. A log does not name
 * its repository, and someone who watches a Job from an unrelated project must not be told to push it. */
#include <sys/stat.h>

#include "base/checkout.h"
#include "base/file.h"
#include "report/report.h"

#define MOST_BYTES ((size_t)16 << 20)

static bool mentions(const char *top, const char *name, const char *text)
{
    char *path = mem_printf("%s/.git/%s", top, name);
    struct buf content = {0};
    struct error ignored;
    struct stat about;
    bool found = stat(path, &about) == 0 && S_ISREG(about.st_mode) && file_read(path, MOST_BYTES, &content, &ignored) &&
                 strstr(buf_text(&content), text);
    buf_free(&content);
    free(path);
    return found;
}

static bool is_top(const char *directory)
{
    char *path = mem_printf("%s/.git", directory);
    struct stat about;
    bool found = stat(path, &about) == 0;
    free(path);
    return found;
}

/* A clone of something, that has never made, checked out or fetched the commit. */
static bool is_another_project(const char *commit)
{
    static const char *const records[] = {"logs/HEAD", "FETCH_HEAD", "packed-refs"};
    char *top = realpath(".", NULL), *slash;
    while (top && !is_top(top) && (slash = strrchr(top, '/')))
        *slash = '\0';
    bool another = top && mentions(top, "config", "[remote ");
    for (size_t at = 0; another && at < COUNT_OF(records); at++)
        another = !mentions(top, records[at], commit);
    free(top);
    return another;
}

char *report_local_head(const struct run *run)
{
    struct checkout here;
    if (!run->info.commit || !checkout_read(".", &here) || !*here.head)
        return NULL;
    bool same_topic = text_equal(here.branch, run->info.branch) && !text_equal(here.branch, "main") &&
                      !text_equal(here.branch, "master");
    return same_topic || !is_another_project(run->info.commit) ? mem_strdup(here.head) : NULL;
}
