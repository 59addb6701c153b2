/* A user's format file. It is refused with its name, or it loads, and then its rules must cope with any line: here,
 * the file's own. */
#include <unistd.h>

#include "base/file.h"
#include "fold/fold.h"
#include "fuzz.h"

static void fold_lines(struct rules *rules, struct slice rest)
{
    struct run *run = run_new();
    struct fold *fold = fold_new(run, rules);
    while (rest.length) {
        const char *end = memchr(rest.data, '\n', rest.length);
        size_t length = end ? (size_t)(end - rest.data) : rest.length;
        fold_line(fold, 0, (struct slice){rest.data, length}, false);
        rest = slice_after(rest, length + (end != NULL));
    }
    fold_close(fold, NULL);
    fold_free(fold);
    run_free(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    strings paths = {0};
    int fd = file_temporary();
    if (fd < 0 || !file_write_all(fd, data, size) || lseek(fd, 0, SEEK_SET) != 0)
        abort();
    vec_push(&paths, mem_printf("/dev/fd/%d", fd));
    struct rules *rules = rules_load(&paths, &error);
    if (rules)
        fold_lines(rules, (struct slice){(const char *)data, size});
    else if (error.status != STATUS_USAGE || !strstr(error.message, paths.items[0]))
        abort();
    rules_free(rules);
    strings_free(&paths);
    close(fd);
    return 0;
}
