#include "tui/views/neff_study.h"

#include "action/pull/fetch_neffs.h"
#include "report/neff_detail.h"
#include "session/profile_files.h"
#include "tui/views/neffs_panel.h"
#include "tui/widgets/bar.h"

#define LEAST_LABEL 8

void neff_study_free(struct neff_study *study)
{
    fetch_close(study->fetch);
    source_texts_free(study->findings.texts);
    neff_findings_free(&study->findings);
    strings_free(&study->wanted);
    buf_free(&study->words);
}

void neff_study_update(struct neff_study *study, const struct view_data *data)
{
    const struct run *run = data->run;
    /* Most lines leave the NEFFs as they were. A baseline may be replaced by one that looks the same from here. */
    const uint64_t made_from[COUNT_OF(study->made_from)] = {
        run->neff_rows.count,         run->info.first_neff,
        (uintptr_t)run->neff_profile, run->neff_profile ? run->neff_profile->revision : 0,
        (uintptr_t)data->baseline,    data->baseline ? data->revision : 0};
    if (!study->revision || memcmp(made_from, study->made_from, sizeof made_from) != 0) {
        struct source_texts *texts = study->findings.texts;
        memcpy(study->made_from, made_from, sizeof made_from);
        neff_findings_free(&study->findings);
        study->findings = neff_findings_of(run, data->baseline, data->settings);
        if (!texts && study->findings.groups.graphs && study->host->loop)
            texts = source_texts_new(study->host->loop, run->info.commit, study->host->redraw, study->host->context);
        study->findings.texts = texts;
        study->revision++;
    }
    study->findings.fps = summary_fps(data->summary);
}

/* ---- Fetching ---- */

bool neff_study_can_fetch(const struct view_data *data)
{
    return data->session && data->session->run->info.run_dir;
}

static void choose(void *context, pull_files *files)
{
    struct neff_study *study = context;
    study->left_trace = fetch_choose_neffs(files, &study->wanted, study->largest_trace);
}

static void on_fetch_changed(void *context)
{
    struct neff_study *study = context;
    if (study->fetch->ended && session_add_kept_files(study->session))
        session_wake(study->session);
    study->host->redraw(study->host->context);
}

void neff_study_fetch(struct neff_study *study, const struct view_data *data, const struct ranked_neff *const *rows,
                      size_t count, bool whole_trace)
{
    const struct neff_profile *profile = data->session->run->neff_profile;
    fetch_close(study->fetch);
    strings_free(&study->wanted);
    study->wanted = (strings){0};
    for (size_t at = 0; at < count; at++)
        strings_add(&study->wanted, rows[at]->neff->id);
    study->session = data->session;
    study->largest_trace = profile && profile->traced ? 0 : whole_trace ? UINT64_MAX : FETCH_SMALL_TRACE;
    study->fetch_error = (struct error){0};
    study->fetch =
        fetch_start(data->session, &(struct fetch_spec){choose, on_fetch_changed, study}, &study->fetch_error);
}

const char *neff_study_fetch_status(struct neff_study *study)
{
    buf_truncate(&study->words, 0);
    fetch_describe(study->fetch, &study->fetch_error, &study->words);
    if (!study->words.length && study->session && neff_loader_busy(study->session->profile_loader))
        return "Reading the files.";
    return study->words.length ? study->words.data : NULL;
}

/* ---- One NEFF on a sheet ---- */

static void write_bar(struct sheet *sheet, const struct detail *detail)
{
    struct rect line = sheet_row(sheet);
    canvas_add(&sheet->page, &line, ROLE_DIM, "%-8s", detail->label);
    canvas_add(&sheet->page, &line, ROLE_VALUE, "%6s ", detail->text);
    bar_draw(&sheet->page, line, engine_style(detail->engine), detail->fraction);
}

/* A long file name gives up its start, so that its line and count stay on one row. */
static void write_pair(struct sheet *sheet, const struct detail *detail)
{
    int room = sheet->page.width - canvas_measure(&sheet->page, detail->text) - 1;
    bool shorten =
        strchr(detail->label, ':') && room > LEAST_LABEL && canvas_measure(&sheet->page, detail->label) > room;
    const char *end = shorten ? detail->label + strlen(detail->label) - (room - 1) : detail->label;
    while ((*end & 0xC0) == 0x80)
        end++;
    sheet_pair(sheet, words_printf("%s%s", shorten ? "…" : "", end).text, ROLE_VALUE, "%s", detail->text);
}

static void write_detail(void *context, const struct detail *detail)
{
    struct sheet *sheet = context;
    switch (detail->kind) {
    case DETAIL_HEADING:
        sheet_heading(sheet, "%s", detail->text);
        break;
    case DETAIL_PAIR:
        write_pair(sheet, detail);
        break;
    case DETAIL_BAR:
        write_bar(sheet, detail);
        break;
    case DETAIL_CODE:
        canvas_printf(&sheet->page, sheet_row(sheet), ALIGN_LEFT, ROLE_ACCENT, "  %s", detail->text);
        break;
    case DETAIL_FINDING:
        sheet_paragraph(sheet, "", ROLE_WARN, detail->text);
        break;
    case DETAIL_ADVICE:
    case DETAIL_NOTE:
        sheet_paragraph(sheet, "", detail->kind == DETAIL_NOTE ? ROLE_DIM : ROLE_TEXT, detail->text);
        break;
    }
}

void neff_study_write(struct neff_study *study, const struct ranked_neff *row, const char *without_file,
                      struct sheet *sheet)
{
    neff_detail_write(&study->findings, row, &(struct detail_writer){write_detail, sheet, without_file});
}
