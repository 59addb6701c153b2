#include "tui/dialogs/launch_form.h"

#include "base/redact.h"
#include "tui/dialogs/plan_pane.h"

#define MOST_WIDTH 110
#define LEAST_HEIGHT 16
#define LEAST_LABEL 10

static bool from_is_opened(const struct launch_form *form)
{
    return text_equal(form->opened, buf_text(&form->from.text));
}

bool launch_form_ready(const struct launch_form *form)
{
    return form->launch && form->launch->stage == LAUNCH_READY && from_is_opened(form) && !form->problem;
}

bool launch_form_offers_force(const struct launch_form *form)
{
    return form->force || (form->launch && check_findings_count(&form->launch->findings, CHECK_ERROR));
}

static void add_findings(struct pane *pane, const struct launch *launch, enum check_level level)
{
    vec_each (finding, &launch->findings) {
        if (finding->rule->level != level)
            continue;
        struct buf text = {0};
        if (finding->line || finding->script_line)
            buf_printf(&text, "%sline %d: ", finding->line ? "" : "script ",
                       finding->line ? finding->line : finding->script_line);
        buf_add_text(&text, finding->reason);
        pane_add(pane, 0, level == CHECK_ERROR ? ROLE_BAD : ROLE_WARN,
                 level == CHECK_ERROR ? "Error: " : "Warning: ", buf_text(&text));
        pane_add(pane, 2, ROLE_DIM, "fix: ", finding->fix);
        buf_free(&text);
    }
}

static void add_plan(struct pane *pane, const void *context)
{
    const struct launch_form *form = context;
    const struct launch *launch = form->launch;
    if (form->problem)
        pane_add(pane, 0, ROLE_BAD, "", form->problem);
    if (!launch || !from_is_opened(form)) {
        pane_add(pane, 0, ROLE_TEXT, "",
                 "Say what to launch in From, and press Enter: job/NAME, run/ID or a manifest's file. A saved log "
                 "does not say which Job it is of.");
        return;
    }
    add_findings(pane, launch, CHECK_ERROR);
    if (launch->error.status && (form->force || !check_findings_count(&launch->findings, CHECK_ERROR)))
        pane_add(pane, 0, ROLE_BAD, "Cannot launch: ", launch->error.message);
    vec_each (line, &launch->plan)
        if (line->kind > PLAN_DANGER)
            pane_add_plan_line(pane, line);
    add_findings(pane, launch, CHECK_WARNING);
}

/* Where it acts and what it kills never scroll away. */
static void draw_target(const struct launch_form *form, struct canvas *canvas, struct rect *rest)
{
    if (!form->launch || !from_is_opened(form))
        return;
    struct pane pane = {canvas, *rest, 0, false};
    pane.area.height = MAX_OF(rest->height / 2, 2);
    vec_each (line, &form->launch->plan)
        if (line->kind <= PLAN_DANGER)
            pane_add_plan_line(&pane, line);
    rect_take_top(rest, MIN_OF(pane.row, pane.area.height));
}

static void draw_variable(const struct launch_variable *variable, struct canvas *canvas, struct rect line, bool focused)
{
    field_draw_masked(&variable->field, variable->hidden ? 0 : SIZE_MAX, canvas, line, focused);
    rect_take_left(&line, focused);
    if (variable->hidden && !variable->field.text.length)
        canvas_printf(canvas, line, ALIGN_LEFT, ROLE_DIM | STYLE_UNDERLINE, "%s (type to replace)", variable->shown);
}

static void draw_added(const struct field *field, struct canvas *canvas, struct rect line, bool focused)
{
    char *name = mem_strndup(buf_text(&field->text), strcspn(buf_text(&field->text), "="));
    field_draw_masked(field, redact_is_secret_name(name) ? strlen(name) + 1 : SIZE_MAX, canvas, line, focused);
    rect_take_left(&line, focused);
    if (!field->text.length)
        canvas_text(canvas, line, ALIGN_LEFT, ROLE_DIM | STYLE_UNDERLINE, "NAME=value");
    free(name);
}

static void draw_fields(struct launch_form *form, struct canvas *canvas, struct rect *rest, int most_rows)
{
    int count = (int)form->variables.count, rows = MIN_OF(count, most_rows), label = LEAST_LABEL;
    int chosen = form->focus - CONTROL_COUNT;
    vec_each (variable, &form->variables)
        label = MAX_OF(label, MIN_OF(canvas_measure(canvas, launch_variable_label(variable)), rest->width * 2 / 5));
    if (chosen >= 0)
        form->first_variable = MAX_OF(MIN_OF(form->first_variable, chosen), chosen - rows + 1);
    form->first_variable = MIN_OF(form->first_variable, count - rows);

    bool focused = form->focus == CONTROL_FROM;
    field_draw(&form->from, canvas, field_draw_label(canvas, rect_take_top(rest, 1), label, "From", focused), focused);
    for (int at = form->first_variable; at < form->first_variable + rows; at++) {
        const struct launch_variable *variable = &form->variables.items[at];
        struct rect line =
            field_draw_label(canvas, rect_take_top(rest, 1), label, launch_variable_label(variable), at == chosen);
        int above = at == form->first_variable ? at : 0,
            below = at == form->first_variable + rows - 1 ? count - at - 1 : 0;
        if (above || below)
            canvas_printf(canvas, rect_take_right(&line, 10), ALIGN_RIGHT, ROLE_DIM, "%s %d more", below ? "↓" : "↑",
                          below ? below : above);
        draw_variable(variable, canvas, line, at == chosen);
    }
    focused = form->focus == CONTROL_ADD;
    draw_added(&form->added, canvas, field_draw_label(canvas, rect_take_top(rest, 1), label, "Also set", focused),
               focused);
    dialog_checkbox(canvas, rect_take_top(rest, 1), "Instrument: a live log, with blocks from every rank",
                    form->instrument, form->focus == CONTROL_INSTRUMENT);
    if (launch_form_offers_force(form))
        dialog_checkbox(canvas, rect_take_top(rest, 1), "Force: launch despite the check's errors", form->force,
                        form->focus == CONTROL_FORCE);
}

static void draw_buttons(const struct launch_form *form, struct canvas *canvas, struct rect line, int unseen)
{
    const struct launch *launch = form->launch;
    size_t warnings = launch ? check_findings_count(&launch->findings, CHECK_WARNING) : 0;
    dialog_button(canvas, &line, "Cancel", form->focus == CONTROL_CANCEL);
    dialog_button(canvas, &line, "Relaunch", form->focus == CONTROL_LAUNCH);
    if (launch_form_ready(form))
        canvas_add(canvas, &line, ROLE_GOOD, "✓ dry run passed");
    else if (launch && launch->stage < LAUNCH_REFUSED)
        canvas_add(canvas, &line, ROLE_DIM, "checking…");
    else
        canvas_add(canvas, &line, ROLE_BAD, "✗ not ready");
    if (warnings)
        canvas_add(canvas, &line, ROLE_WARN, ", %zu warning%s", warnings, warnings == 1 ? "" : "s");
    if (unseen)
        canvas_printf(canvas, line, ALIGN_RIGHT, ROLE_DIM, "↓ %d more", unseen);
}

/* Returns the rows of the plan that did not fit. */
static int draw_box(struct launch_form *form, struct canvas *canvas, struct rect area)
{
    struct rect rest = dialog_box(canvas, area, "Relaunch", MOST_WIDTH, form->height);
    struct rect buttons = rect_take_bottom(&rest, 1);
    draw_fields(form, canvas, &rest, MAX_OF(area.height / 6, 1));
    canvas_fill(canvas, rect_take_top(&rest, 1), ROLE_BORDER, 0x2500);
    canvas_fill(canvas, rect_take_bottom(&rest, 1), ROLE_BORDER, 0x2500);
    draw_target(form, canvas, &rest);
    int unseen = pane_draw(canvas, rest, &form->scroll, add_plan, form);
    draw_buttons(form, canvas, buttons, unseen);
    return unseen + form->scroll;
}

/* The box grows to fit and never shrinks, so that it does not jump with each letter typed. */
void launch_form_draw(struct launch_form *form, struct canvas *canvas, struct rect area)
{
    form->height = MAX_OF(form->height, LEAST_HEIGHT);
    for (int lacking; (lacking = draw_box(form, canvas, area)) && form->height < area.height;)
        form->height += lacking;
}
