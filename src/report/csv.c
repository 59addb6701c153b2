/* Tables for spreadsheets and scripts. An unknown value is an empty cell. */
#include <math.h>

#include "analysis/metrics.h"
#include "report/words.h"
#include "report/writers.h"

struct row {
    FILE *out;
    bool begun;
};

static void next_cell(struct row *row)
{
    if (row->begun)
        fputc(',', row->out);
    row->begun = true;
}

static void end_row(struct row *row)
{
    fputc('\n', row->out);
    row->begun = false;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

/* An apostrophe keeps a spreadsheet from taking text for a formula. In some locales a semicolon starts a cell too. */
static void put_text(struct row *row, const char *text)
{
    next_cell(row);
    if (!text)
        return;
    const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
    fputs(quote, row->out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', row->out);
        if (*at == '"')
            fputc('"', row->out);
        fputc(*at, row->out);
    }
    fputs(quote, row->out);
}

static void put_number(struct row *row, double value)
{
    next_cell(row);
    if (isfinite(value))
        fprintf(row->out, "%.12g", value);
}

static void put_block(struct row *row, const struct pass *pass, const struct block *block, double threshold)
{
    put_number(row, block->prompt < 0 ? NAN : (double)block->prompt);
    put_number(row, block->index);
    put_number(row, decimal_value(block->dit_ms));
    put_number(row, decimal_value(block->vae_ms));
    put_number(row, block->frames ? (double)block->frames : NAN);
    put_number(row, decimal_value(block->fps));
    put_number(row, block_is_steady(pass, block));
    put_number(row, block_measure(block, MEASURE_TOTAL_MS) > threshold);
    put_text(row, block->time ? timestamp_format(block->time).text : NULL);
}

void csv_write_blocks(FILE *out, const struct run *run)
{
    struct row row = {out};
    fputs("pass,kind,rank,prompt,block,dit_ms,vae_ms,frames,fps,steady,compile,time\n", out);
    vec_each (pass, &run->passes) {
        double threshold = pass_compile_threshold_ms(pass);
        vec_each (series, &pass->series) {
            vec_each (block, &series->blocks) {
                put_number(&row, (double)(pass - run->passes.items));
                put_text(&row, pass_kind_names[pass->info.kind]);
                put_number(&row, series->rank);
                put_block(&row, pass, block, threshold);
                end_row(&row);
            }
        }
    }
}

void csv_write_points(FILE *out, const struct run *run)
{
    struct row row = {out};
    fputs("format,metric,unit,point,value,time\n", out);
    vec_each (metric, &run->metrics) {
        vec_each (point, &metric->points) {
            put_text(&row, metric->group);
            put_text(&row, metric->name);
            put_text(&row, metric->unit);
            put_number(&row, (double)(point - metric->points.items));
            put_number(&row, point->value);
            put_text(&row, point->time ? timestamp_format(point->time).text : NULL);
            end_row(&row);
        }
    }
}

void csv_write_neffs(FILE *out, const struct findings *runs, size_t count)
{
    struct row row = {out};
    fputs("id,total_us,population,weighted_us,share_percent,cumulative_percent,tensor,gpsimd,vector,dma,class,dominant,"
          "source\n",
          out);
    for (const struct findings *run = runs; run < runs + count; run++) {
        struct words source = words_name(run->identity->name, SIZE_MAX);
        vec_each (ranked, &run->neffs.rows) {
            put_text(&row, ranked->neff->id);
            put_number(&row, ranked->neff->total_us);
            put_number(&row, ranked->neff->population);
            put_number(&row, ranked->weighted_us);
            put_number(&row, ranked->share_percent);
            put_number(&row, ranked->cumulative_percent);
            for (enum engine engine = 0; engine < ENGINES; engine++)
                put_number(&row, neff_engine_percent(ranked->neff, engine));
            put_text(&row, neff_class_names[ranked->neff->class]);
            put_text(&row, engine_names[neff_dominant(ranked->neff)]);
            put_text(&row, source.text);
            end_row(&row);
        }
    }
}

void csv_write_runs(FILE *out, const struct findings *runs, size_t count)
{
    struct row row = {out};
    fputs("source,outcome,branch,commit,ranks,pass,steady_blocks,median_fps,change_percent,verdict,median_dit_ms,"
          "median_vae_ms,mfu_steady_percent,latent_fps,failure\n",
          out);
    for (const struct findings *run = runs; run < runs + count; run++) {
        put_text(&row, words_name(run->identity->name, SIZE_MAX).text);
        put_text(&row, outcome_names[run->summary.outcome]);
        put_text(&row, run->run->info.branch);
        put_text(&row, run->run->info.commit);
        put_number(&row, run->summary.ranks ? (double)run->summary.ranks : NAN);
        put_text(&row, run->pass ? pass_label(run->pass).text : NULL);
        put_number(&row, (double)run->stats.steady_blocks);
        put_number(&row, summary_fps(&run->summary));
        put_number(&row, run->diff ? run->diff->fps.change_percent : NAN);
        put_text(&row, run->diff ? verdict_names[run->diff->fps.verdict] : NULL);
        put_number(&row, run->stats.median_dit_ms);
        put_number(&row, run->stats.median_vae_ms);
        put_number(&row, run->mfu.steady_percent);
        put_number(&row, run->pass && run->pass->info.latent_fps);
        put_text(&row, run->summary.failed ? failure_kind_names[run->summary.diagnosis.kind] : NULL);
        end_row(&row);
    }
}

static void put_sides(struct row *row, double base, double new, double change_percent)
{
    put_number(row, base);
    put_number(row, new);
    put_number(row, change_percent);
    end_row(row);
}

static void put_rows(struct row *row, const char *group, const diff_rows *rows)
{
    vec_each (item, rows) {
        put_text(row, group);
        put_text(row, item->key);
        put_sides(row, item->base, item->new, item->change_percent);
    }
}

void csv_write_diff(FILE *out, const struct findings *compared)
{
    struct row row = {out};
    metric_changes metrics = metrics_compare(compared->baseline->run, compared->run);
    fputs("group,name,base,new,change_percent\n", out);
    put_rows(&row, "figures", &compared->diff->figures);
    put_rows(&row, "phase_seconds", &compared->diff->phases);
    put_rows(&row, "class_us", &compared->diff->classes);
    vec_each (change, &metrics) {
        put_text(&row, "metrics");
        put_text(&row, change->metric->name);
        put_sides(&row, change->base, change->new, change->change_percent);
    }
    vec_free(&metrics);
}

void csv_write_neff_changes(FILE *out, const struct diff *diff)
{
    struct row row = {out};
    fputs("id,change,class,base_us,new_us,change_percent\n", out);
    vec_each (change, &diff->neffs) {
        put_text(&row, change->id);
        put_text(&row, neff_change_names[change->kind]);
        put_text(&row, neff_class_names[change->class]);
        put_sides(&row, change->base_us, change->new_us, change->change_percent);
    }
}
