#include "report/neff_findings.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/sample.h"
#include "base/file.h"

struct neff_findings neff_findings_of(const struct run *run, const struct run *baseline,
                                      const struct settings *settings)
{
    struct neff_findings findings = {.ranking = run_neff_ranking(run), .settings = settings, .fps = NAN};
    findings.groups = neff_groups_of(&findings.ranking, settings->config);
    if (baseline && run_has_neffs(baseline)) {
        findings.base_ranking = run_neff_ranking(baseline);
        findings.matches = neff_matches(&findings.base_ranking, &findings.ranking);
    }
    return findings;
}

void neff_findings_free(struct neff_findings *findings)
{
    neff_groups_free(&findings->groups);
    neff_ranking_free(&findings->ranking);
    neff_ranking_free(&findings->base_ranking);
    free(findings->matches);
    findings->matches = NULL;
}

double neff_change_percent(const struct neff_findings *findings, const struct ranked_neff *row)
{
    const struct ranked_neff *base =
        findings->matches ? findings->matches[row - findings->ranking.rows.items].base : NULL;
    return base ? percent_change(base->neff->total_us, row->neff->total_us) : NAN;
}

struct words neff_words_change(const struct neff_findings *findings, const struct ranked_neff *row)
{
    const struct neff_match *match = findings->matches ? &findings->matches[row - findings->ranking.rows.items] : NULL;
    double percent = neff_change_percent(findings, row);
    if (match && !match->base)
        return words_printf("new");
    if (match && match->recompiled)
        return isnan(percent) ? words_printf("recompiled") : words_printf("recompiled, %+.0f%%", percent);
    return words_printf("%s", units_change(percent).text);
}

struct words neff_words_ceiling(const struct neff_findings *findings, double weighted_waste_us)
{
    double ceiling = neff_fps_ceiling(&findings->ranking, weighted_waste_us, findings->fps);
    if (isnan(ceiling))
        return (struct words){""};
    return words_printf("at most %.2f fps, against %.2f now and a target of %g", ceiling, findings->fps,
                        findings->settings->target_fps);
}

struct words neff_words_place(const struct source_line *line)
{
    return words_printf("%s:%" PRIu32, words_name(file_base_name(line->file), 60).text, line->line);
}

struct units_text neff_time_text(double microseconds)
{
    struct units_text text = units_number(microseconds, 1);
    if (microseconds >= 1e6)
        snprintf(text.text, sizeof text.text, "%.3g s", microseconds / 1e6);
    else if (microseconds >= 0)
        snprintf(text.text, sizeof text.text, microseconds < 1000 ? "%.1f us" : "%.1f ms",
                 microseconds < 1000 ? microseconds : microseconds / 1000);
    return text;
}
