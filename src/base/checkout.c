#include "base/checkout.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"

#define MOST_BYTES ((size_t)64 << 20) /* packed-refs holds a line for every tag and branch */
#define ON_BRANCH "ref: refs/heads/"
#define ELSEWHERE "gitdir: "

/* The file's text without the blanks around it, or NULL. */
static char *read_in(const char *directory, const char *name)
{
    char *path = mem_printf("%s/%s", directory, name), *text = NULL;
    struct buf content = {0};
    struct error ignored;
    struct stat about;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode) && file_read(path, MOST_BYTES, &content, &ignored)) {
        struct slice trimmed = slice_trim(slice_of(buf_text(&content)));
        text = mem_strndup(trimmed.data, trimmed.length);
    }
    buf_free(&content);
    free(path);
    return text;
}

static char *resolve(const char *directory, const char *path)
{
    return *path == '/' ? mem_strdup(path) : mem_printf("%s/%s", directory, path);
}

/* In a linked worktree or a submodule, .git is a file that names the real directory. */
static char *git_directory_of(const char *directory)
{
    char *link = read_in(directory, ".git");
    char *found = resolve(directory, link && text_starts(link, ELSEWHERE) ? link + strlen(ELSEWHERE) : ".git");
    free(link);
    return found;
}

static void take_commit(struct checkout *checkout, const char *text)
{
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    if (length == 40 || length == 64)
        snprintf(checkout->head, sizeof checkout->head, "%.*s", (int)length, text);
}

static void take_packed(struct checkout *checkout, const char *directory, const char *reference)
{
    char *packed = read_in(directory, "packed-refs"), *rest = NULL;
    for (char *line = packed ? strtok_r(packed, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        const char *space = strchr(line, ' ');
        if (space && text_equal(space + 1, reference))
            take_commit(checkout, line);
    }
    free(packed);
}

static void take_branch(struct checkout *checkout, const char *git, const char *branch)
{
    char *shared = read_in(git, "commondir"), *common = resolve(git, shared ? shared : ".");
    char *reference = mem_printf("refs/heads/%s", branch), *loose = read_in(common, reference);
    snprintf(checkout->branch, sizeof checkout->branch, "%s", branch);
    if (loose)
        take_commit(checkout, loose);
    else
        take_packed(checkout, common, reference);
    free(loose);
    free(reference);
    free(common);
    free(shared);
}

/* Returns whether the directory is the top of a checkout. */
static bool take_head(struct checkout *checkout, const char *directory)
{
    char *git = git_directory_of(directory), *head = read_in(git, "HEAD");
    bool found = head != NULL;
    /* With the reftable format, HEAD is a placeholder. */
    if (found && text_starts(head, ON_BRANCH) && !text_equal(head, ON_BRANCH ".invalid"))
        take_branch(checkout, git, head + strlen(ON_BRANCH));
    else
        take_commit(checkout, head);
    free(head);
    free(git);
    return found;
}

bool checkout_read(const char *directory, struct checkout *checkout)
{
    char *path = realpath(directory, NULL), *slash;
    *checkout = (struct checkout){0};
    while (path && !take_head(checkout, path) && (slash = strrchr(path, '/')))
        *slash = '\0';
    free(path);
    return *checkout->branch || *checkout->head;
}
