/* Any bytes as a profile summary, JSON or text. One that is accepted ranks as one NEFF with a waste within its time,
 * and has causes that its own figures bear out. */
#include <math.h>

#include "analysis/causes.h"
#include "fuzz.h"
#include "profile/summary_reader.h"

static void check(bool holds)
{
    if (!holds)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice bytes = {(const char *)data, size};
    struct run *run = run_new();
    run->neff_profile = mem_alloc(sizeof *run->neff_profile);
    summary_sniff(bytes);
    struct neff_summary *summary = summary_read(run->neff_profile, NULL, bytes);
    if (summary)
        vec_push(&run->neff_profile->summaries, summary);
    struct neff_ranking ranking = run_neff_ranking(run);
    check(ranking.rows.count == (summary != NULL));
    vec_each (row, &ranking.rows) {
        struct causes causes;
        check(row->neff->total_us > 0 && !strchr(row->neff->id, '\033'));
        check(isnan(row->waste_us) || (row->waste_us >= 0 && row->waste_us <= row->neff->total_us));
        check(!(neff_roofline(row).ceiling_percent > 100));
        neff_causes(row, NULL, &causes);
        for (size_t at = 0; at < causes.count; at++)
            check(causes.items[at].evidence_count && !isnan(causes.items[at].evidence[0].value));
    }
    neff_ranking_free(&ranking);
    run_free(run);
    return 0;
}
