#include "report/source_text.h"

#include <stdio.h>

#include "base/child.h"
#include "base/file.h"
#include "base/git.h"
#include "base/redact.h"

#define GIT_TIMEOUT (5 * SECOND)
enum { MOST_FILES = 64, MOST_PARTS = 16, LEAST_COMMIT_DIGITS = 7 };

/* FIND_AT_COMMIT ──▶ SHOW_AT_COMMIT ──▶ LOOKED_UP
 *       └── git lacks the commit or the file ──▶ FIND_IN_TREE ──▶ LOOKED_UP */
enum lookup { FIND_AT_COMMIT, SHOW_AT_COMMIT, FIND_IN_TREE, LOOKED_UP };

struct source_file {
    char *path, *found;
    enum lookup state;
    bool at_commit;
    struct buf text;
};

struct source_texts {
    struct loop *loop;
    char *commit;
    loop_callback *changed;
    void *context;
    VEC(struct source_file) files;
    size_t current;
    struct child *child;
};

/* Each end of the path that the checkout might have. A library's file is only ever its path within the library, or a
 * file of the user's with the same name would be taken for it. */
static void add_endings(strings *words, const char *path, const char *magic)
{
    const char *library = strstr(path, "-packages/");
    const char *start = library ? library + strlen("-packages/") : path;
    for (int parts = 0; start && parts < MOST_PARTS; parts++) {
        start += strspn(start, "/");
        if (*start && !strstr(start, "../") && !text_starts(start, "./"))
            vec_push(words, mem_printf("%s%s", magic, start));
        start = library ? NULL : strchr(start, '/');
    }
}

/* The longest of the names, each ended by a NUL, that git printed and that the path could be. */
static char *longest_name(const struct buf *names, const char *path)
{
    const char *longest = NULL;
    size_t most = 0;
    for (const char *name = buf_text(names); name < buf_text(names) + names->length; name += strlen(name) + 1) {
        const char *below = name;
        while (text_starts(below, "../"))
            below += strlen("../");
        if (text_ends(path, below) && strlen(below) > most) {
            longest = name;
            most = strlen(below);
        }
    }
    return mem_strdup(longest);
}

static void on_git(void *context, const struct child_result *result);

static bool run_git(struct source_texts *texts, const struct source_file *file)
{
    strings words = {0};
    const char *const at_commit[] = {"git",         "--literal-pathspecs", "ls-tree", "-z", "--name-only",
                                     "--full-tree", texts->commit,         "--",      NULL};
    const char *const in_tree[] = {"git", "ls-files", "-z", "--", NULL};
    if (file->state == SHOW_AT_COMMIT)
        return (texts->child = git_show_file(texts->loop, texts->commit, file->found, on_git, texts));
    for (const char *const *word = file->state == FIND_AT_COMMIT ? at_commit : in_tree; *word; word++)
        strings_add(&words, *word);
    size_t fixed = words.count;
    add_endings(&words, file->path, file->state == FIND_IN_TREE ? ":(top,literal)" : "");
    bool has_paths = words.count > fixed;
    vec_push(&words, NULL);
    static const char *const env[] = {"GIT_NO_LAZY_FETCH=1", NULL};
    struct child_spec spec = {(const char *const *)words.items, env, GIT_TIMEOUT, on_git, texts};
    texts->child = has_paths ? child_start(texts->loop, &spec, &(struct error){0}) : NULL;
    strings_free(&words);
    return texts->child;
}

static void go_on(struct source_texts *texts)
{
    for (; !texts->child && texts->current < texts->files.count; texts->current++) {
        struct source_file *file = &texts->files.items[texts->current];
        if (file->state != LOOKED_UP && run_git(texts, file))
            return;
        file->state = LOOKED_UP;
    }
}

static void on_git(void *context, const struct child_result *result)
{
    struct source_texts *texts = context;
    struct source_file *file = &texts->files.items[texts->current];
    bool ok = result->exit_code == 0 && !result->timed_out;
    texts->child = NULL;
    if (file->state == SHOW_AT_COMMIT) {
        buf_add(&file->text, buf_text(&result->out), ok ? result->out.length : 0);
        file->at_commit = true;
        file->state = LOOKED_UP;
    } else if (file->state == FIND_AT_COMMIT) {
        file->found = ok ? longest_name(&result->out, file->path) : NULL;
        file->state = file->found ? SHOW_AT_COMMIT : FIND_IN_TREE;
    } else {
        file->found = ok ? longest_name(&result->out, file->path) : NULL;
        if (file->found)
            file_read(file->found, CHILD_MAX_OUTPUT, &file->text, &(struct error){0});
        file->state = LOOKED_UP;
    }
    go_on(texts);
    if (texts->changed)
        texts->changed(texts->context);
}

static struct source_text line_of(const struct source_file *file, uint32_t line)
{
    struct source_text found = {.at_commit = file->at_commit};
    struct buf safe = {0};
    const char *start = buf_text(&file->text);
    for (; start && line > 1; line--)
        if ((start = strchr(start, '\n')))
            start++;
    if (start)
        redact_add_safe(&safe, slice_trim((struct slice){start, strcspn(start, "\n")}));
    size_t length = MIN_OF(safe.length, sizeof found.text - 1);
    while (length && length < safe.length && (safe.data[length] & 0xC0) == 0x80)
        length--;
    memcpy(found.text, buf_text(&safe), length);
    buf_free(&safe);
    return found;
}

struct source_text source_texts_line(struct source_texts *texts, const struct source_line *line)
{
    struct source_text found = {.at_commit = true};
    snprintf(found.text, sizeof found.text, "%s", line->text ? line->text : "");
    if (!texts || line->text || line->compilers_own)
        return found;
    vec_each (known, &texts->files)
        if (text_equal(known->path, line->file))
            return line_of(known, line->line);
    if (texts->files.count < MOST_FILES) {
        vec_push(&texts->files,
                 (struct source_file){mem_strdup(line->file), .state = texts->commit ? FIND_AT_COMMIT : FIND_IN_TREE});
        go_on(texts);
    }
    return found;
}

void source_texts_await(struct source_texts *texts)
{
    while (texts && texts->child)
        loop_turn(texts->loop);
}

struct source_texts *source_texts_new(struct loop *loop, const char *commit, loop_callback *changed, void *context)
{
    struct source_texts *texts = mem_alloc(sizeof *texts);
    size_t digits = commit ? strspn(commit, "0123456789abcdef") : 0; /* it is the log's word */
    *texts = (struct source_texts){loop, digits >= LEAST_COMMIT_DIGITS && !commit[digits] ? mem_strdup(commit) : NULL,
                                   changed, context};
    return texts;
}

void source_texts_free(struct source_texts *texts)
{
    if (!texts)
        return;
    child_cancel(texts->child);
    vec_each (file, &texts->files) {
        free(file->path);
        free(file->found);
        buf_free(&file->text);
    }
    vec_free(&texts->files);
    free(texts->commit);
    free(texts);
}
