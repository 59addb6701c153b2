/* Any bytes as a .neff file. Its counts must agree with each other, and its names be safe to print. A NEFF's tar may be
 * plain as well as gzipped, so the seeds reach the members' readers. */
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "profile/neff_reader.h"

static void check(bool holds)
{
    if (!holds)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct neff_profile *profile = mem_alloc(sizeof *profile);
    int fd = file_temporary();
    check(fd >= 0 && file_write_all(fd, data, size));
    struct neff_reader *reader = neff_reader_new(profile, "fuzzed", fd);
    for (int steps = 0; steps < 200 && neff_reader_step(reader); steps++)
        continue;
    struct neff_graph *graph = neff_reader_finish(reader);
    double counted = 0;
    vec_each (line, &graph->lines) {
        check(line->line && line->instructions && !strchr(line->file, '\033'));
        check(line == graph->lines.items || line[-1].instructions >= line->instructions);
        counted += line->instructions;
    }
    check(counted == 0 || (counted == graph->instructions_with_line && counted <= graph->instructions));
    neff_graph_free(graph);
    neff_profile_free(profile);
    return 0;
}
