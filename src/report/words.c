#include "report/words.h"

#include <math.h>

#include "analysis/sample.h"
#include "base/redact.h"
#include "base/units.h"

struct words words_printf(const char *format, ...)
{
    struct words words = {0};
    struct buf safe = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = mem_vprintf(format, arguments);
    va_end(arguments);
    text_add_safe(&safe, text, MIN_OF(strlen(text), sizeof words.text - 1));
    snprintf(words.text, sizeof words.text, "%s", buf_text(&safe));
    buf_free(&safe);
    free(text);
    return words;
}

struct words words_name(const char *name, size_t longest)
{
    struct buf masked = {0};
    redact_add_safe(&masked, slice_of(name ? name : "-"));
    const char *text = buf_text(&masked), *kept = text;
    longest = MIN_OF(longest, sizeof(struct words) - 1);
    if (masked.length > longest)
        kept += masked.length - (longest - strlen("..."));
    while ((*kept & 0xC0) == 0x80)
        kept++;
    struct words words = words_printf("%s%s", kept == text ? "" : "...", kept);
    buf_free(&masked);
    return words;
}

struct words words_count(size_t count, const char *thing)
{
    return words_printf("%zu %s%s", count, thing, count == 1 ? "" : "s");
}

struct words words_revision(const struct run *run)
{
    const char *branch = run->info.branch, *commit = run->info.commit;
    if (!branch && !commit)
        return words_printf("-");
    return words_printf("%.200s%s%.7s", branch ? branch : "", branch && commit ? "@" : "", commit ? commit : "");
}

struct words words_failure(const struct diagnosis *diagnosis)
{
    return words_printf("%s%s%s%s", failure_kind_names[diagnosis->kind],
                        diagnosis->rank == NO_RANK ? "" : words_printf(" on rank %d", diagnosis->rank).text,
                        diagnosis->phase ? " during " : "", diagnosis->phase ? diagnosis->phase : "");
}

struct words words_verdict(const struct judged_change *change)
{
    if (change->verdict == VERDICT_UNKNOWN)
        return words_printf("%s, no verdict", units_change(change->change_percent).text);
    return words_printf("%s, %s (95%% interval %s to %s)", units_change(change->change_percent).text,
                        change->verdict == VERDICT_WITHIN_NOISE ? "within noise" : verdict_names[change->verdict],
                        units_change(change->low_percent).text, units_change(change->high_percent).text);
}

struct words words_objective_change(const struct diff *diff)
{
    const struct objective *base = &diff->base_objective, *new = &diff->new_objective;
    double gain = objective_gain_percent(base, new);
    if (!objective_comparable(base, new))
        return words_printf("Not the same measure: %s against %s", *base->name ? base->name : "none",
                            *new->name ? new->name : "none");
    return words_printf("%s: %s to %s%s%s, %s%s", new->name, objective_text(base).text, objective_text(new).text,
                        *new->unit ? " " : "", new->unit, units_change(percent_change(base->value, new->value)).text,
                        diff->objective.verdict == VERDICT_WITHIN_NOISE ? ", within noise"
                        : !(fabs(gain) > 0)                             ? ""
                                            : words_printf(", %s%s", gain > 0 ? "better" : "worse",
                                                           diff->objective.verdict ? "" : " (noise unknown)")
                                                  .text);
}

struct words words_noise(const struct judged_change *change)
{
    struct run_noise repeats = change->repeats;
    if (change->basis != NOISE_RUNS)
        return words_printf("noise between prompts");
    return words_printf("noise between whole runs (%.1f%%, from %zu repeats%s)", run_noise_percent(repeats),
                        repeats.runs, repeats.setups > 1 ? words_printf(" of %zu set-ups", repeats.setups).text : "");
}

struct words words_basis(const struct judged_change *change)
{
    const char *remark = !run_noise_known(change->repeats)
                             ? " That between whole runs is not known: it takes three runs of one set-up in the ledger."
                         : change->basis == NOISE_PROMPTS ? " The ledger's repeats vary less than that."
                         : change->repeats.borrowed       ? " Some are of other set-ups than these."
                                                          : "";
    return words_printf("The verdict rests on the %s.%s", words_noise(change).text, remark);
}

struct words words_unseen(const strings *unseen, bool have_manifests)
{
    struct buf list = {0};
    vec_each (name, unseen)
        buf_printf(&list, "%s%s", list.length ? ", " : "Not known of both runs, and so not compared: ", *name);
    struct words words = words_printf("%s%s%s", buf_text(&list), list.length ? "." : "",
                                      have_manifests ? "" : " Only a Job or a recording has a manifest.");
    buf_free(&list);
    return words;
}
