#include "action/pull/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "base/file.h"

#define MAX_LOCAL_NAME 200

bool pull_name_is_safe(const char *path)
{
    for (;; path++) {
        struct slice part = {path, strcspn(path, "/")};
        if (!part.length || slice_is(part, ".") || slice_is(part, ".."))
            return false;
        /* In any case, since the destination's file system may ignore it. */
        if (part.length == strlen(PULL_PARTIAL_DIRECTORY) &&
            strncasecmp(path, PULL_PARTIAL_DIRECTORY, part.length) == 0)
            return false;
        path += part.length;
        if (!*path)
            return true;
    }
}

char *pull_name_clean_directory(const char *path)
{
    struct buf clean = {0};
    for (const char *at = path; *at; at++)
        if (*at != '/' || (at[1] != '/' && at[1]))
            buf_add_char(&clean, *at);
    if (clean.data && clean.data[0] == '/' && pull_name_is_safe(clean.data + 1))
        return buf_take(&clean);
    buf_free(&clean);
    return NULL;
}

char *pull_name_local(const char *run_dir)
{
    const char *base = file_base_name(run_dir);
    char *name = mem_strndup(base, strnlen(base, MAX_LOCAL_NAME));
    for (char *at = name; *at; at++)
        if (!(isascii(*at) && isalnum(*at)) && (at == name || !strchr("-.", *at)))
            *at = '_';
    return name;
}

bool pull_name_matches(const char *glob, const char *path)
{
    const char *start = glob + (text_starts(glob, "./") ? 2 : strspn(glob, "/"));
    char *pattern = mem_strndup(start, strlen(start) - text_ends(start, "/")), *leading = mem_strdup(path);
    bool anchored = start != glob || strchr(pattern, '/'), found = false;
    for (char *slash = leading; slash && !found;) {
        slash = strrchr(leading, '/');
        const char *name = anchored || !slash ? leading : slash + 1;
        found = text_equal(pattern, name) || fnmatch(pattern, name, 0) == 0;
        if (slash)
            *slash = '\0';
    }
    free(pattern);
    free(leading);
    return found;
}

bool pull_name_matches_any(const strings *globs, const char *path)
{
    vec_each (glob, globs)
        if (pull_name_matches(*glob, path))
            return true;
    return false;
}

/* The end of the name, if it has the given shape, in which 0 stands for a digit, and no digit comes before. */
static const char *ending_like(const char *name, const char *shape)
{
    size_t length = strlen(name), wanted = strlen(shape);
    if (length < wanted || (length > wanted && isdigit((unsigned char)name[length - wanted - 1])))
        return NULL;
    const char *end = name + length - wanted;
    for (size_t at = 0; at < wanted; at++)
        if (shape[at] == '0' ? !isdigit((unsigned char)end[at]) : end[at] != shape[at])
            return NULL;
    return end;
}

nanos pull_name_date(const char *name)
{
    const char *at;
    char *text = NULL;
    nanos date = 0;
    if ((at = ending_like(name, "000000000000")))
        text = mem_printf("20%.2s-%.2s-%.2sT%.2s:%.2s:%.2sZ", at + 4, at + 2, at, at + 6, at + 8, at + 10);
    else if ((at = ending_like(name, "00000000_000000")))
        text = mem_printf("%.4s-%.2s-%.2sT%.2s:%.2s:%.2sZ", at, at + 4, at + 6, at + 9, at + 11, at + 13);
    if (text && !timestamp_parse(text, strlen(text), &date))
        date = 0;
    free(text);
    return date;
}
