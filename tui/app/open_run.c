#include "tui/app/open_run.h"

static void begin(struct open_run *shown)
{
    shown->focus = (struct focus){NO_PASS, NO_RANK};
    if (shown->session)
        view_set_open(&shown->views, shown->view_host, VIEW_OF_RUN);
}

static void end(struct open_run *shown)
{
    timer_stop(&shown->play_timer);
    view_set_close(&shown->views);
    summary_free(&shown->summary);
}

struct open_run *open_run_new(const struct view_host *view_host, struct session *session)
{
    struct open_run *shown = mem_alloc(sizeof *shown);
    *shown = (struct open_run){view_host, session, .playhead.speed = 1};
    begin(shown);
    return shown;
}

void open_run_free(struct open_run *shown)
{
    end(shown);
    free(shown);
}

void open_run_restart(struct open_run *shown)
{
    end(shown);
    *shown = (struct open_run){shown->view_host, shown->session, .opened_from = shown->opened_from,
                               .revision = shown->revision + 1, .playhead.speed = shown->playhead.speed};
    begin(shown);
}
