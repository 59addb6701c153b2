/* Files of neuron-profile summaries, each a line with its name and then one with its text. Whatever they hold, every
 * row that is counted must come through the rules as one NEFF. */
#include "fold/fold.h"
#include "fuzz.h"
#include "source/local/summary_json.h"

static struct slice next_line(struct slice *rest)
{
    const char *end = rest->length ? memchr(rest->data, '\n', rest->length) : NULL;
    struct slice line = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = slice_after(*rest, line.length + (end != NULL));
    return line;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct rules *rules;
    struct error error = {0};
    if (!rules && !(rules = rules_load(NULL, &error)))
        abort();
    VEC(struct summary_file) files = {0};
    strings names = {0};
    struct buf table = {0};
    for (struct slice rest = {(const char *)data, size}; rest.length;) {
        struct slice name = next_line(&rest);
        vec_push(&names, mem_strndup(name.data, name.length));
        vec_push(&files, (struct summary_file){names.items[names.count - 1], next_line(&rest)});
    }
    size_t rows = summary_json_lines(files.items, files.count, &table);

    struct run *run = run_new();
    struct fold *fold = fold_new(run, rules);
    for (struct slice rest = {table.data, table.length}; rest.length;)
        fold_line(fold, 0, next_line(&rest), true);
    if (run->neff_rows.count != rows || run->faults.count)
        abort();
    fold_free(fold);
    run_free(run);
    buf_free(&table);
    strings_free(&names);
    vec_free(&files);
    return 0;
}
