"""The board: its rows, the panel below them, the ledger on screen, and the demo's."""
import copy
import re
import select
import shutil

import pytest

from support import exactlog, genlog, gentraining
from support.ledger import listed, record
from support.program import wait_for

WIDE = (160, 40)


def row_of(text, part):
    return next(line for line in text.splitlines() if part in line)


@pytest.fixture
def widths(rftop):
    """Two widths by two claims, of which the last crashed."""
    return [record(rftop, 1, 8, env={"LATENT_W": 96, "SAME": 1}),
            record(rftop, 2, 7.5, env={"LATENT_W": 104, "SAME": 1}),
            record(rftop, 3, 14, env={"LATENT_W": 96, "SAME": 1}, claim="l-trn2"),
            record(rftop, 4, lines=exactlog.crashed(), env={"LATENT_W": 104, "SAME": 1}, claim="l-trn2")]


def test_rows_have_what_differs_and_say_what_is_partial(screen, widths):
    view = screen(size=WIDE)
    text = view.wait("4 runs", re.compile(r"day04 +104 +l-trn2 +✗ failed +\*8.00 .* device-oom"),
                     re.compile(r"day03 +96 +l-trn2 +✓ succeeded +14.00 [▁-▇]+"))
    assert not re.search("SAME|image|commit", row_of(text, "state"))
    view.wait(re.compile(r"✗ failed +device-oom.*: .*alloc"), re.compile(r"SAME +1"))
    view.keys("/")
    view.type("LATENT_W=96 !day03")
    text = view.wait("1 of 4 runs match", "━ 8.00 fps")
    assert "day03 " not in text.split("\n", 1)[1].rsplit("Filter", 1)[0]
    view.keys("Enter", "/", "C-u")
    view.type("claim=l-*\r")
    assert "claim" not in row_of(view.wait("2 of 4 runs match claim=l-*"), "state")
    view.keys("Escape")
    view.wait(re.compile(r"Runs +4 runs"))


def test_enter_opens_a_run_and_esc_comes_back_to_its_row(screen, widths):
    view = screen(size=(80, 24))
    view.wait("14.00", "7.50")
    view.keys("Down", "Enter")
    view.wait("14.00 fps median", "Esc Runs")
    view.keys("Escape")
    assert "median of" not in view.wait("4 runs", "─ bench day03 ")
    view.keys("Down", "4")
    view.wait("7.50 fps median", "search")


def test_a_relaunch_and_a_sweep_are_of_the_selected_row_and_not_the_open_run(screen, widths):
    view = screen(widths[0], size=(100, 30))
    view.wait("8.00 fps median")
    view.keys("5")
    view.wait("4 runs", "14.00")
    view.keys("Home", "Down", "W")
    view.wait(re.compile(f"From +{widths[2]}"))
    view.keys("Escape")
    view.wait_gone("Vary")
    view.keys("Down", "R")
    view.wait(re.compile(f"From +{widths[1]}"))


def test_marked_runs_are_overlaid_and_compared_and_all_have_a_trend_and_a_grid(screen, widths):
    view = screen(size=WIDE)
    view.until(lambda text: text.count("✓ succeeded") == 3)
    view.keys("End", "x", "Up", "Up", "Space")
    view.wait("2 marked runs", re.compile(r"━ bench day01 +8.00"), re.compile(r"═ bench day03 +14.00"), "════", "━━━━")
    view.keys("v")
    text = view.wait(re.compile(r"day01 +m-trn2 +8.00 +- reference"),
                     re.compile(r"day03 +l-trn2 +14.00 +\+75.0% faster"))
    assert "LATENT_W" not in row_of(text, "verdict") and "rests on the noise between prompts" in text
    view.keys("Escape")
    view.wait_gone("marked")
    view.keys("v")
    view.wait("fps of 3 finished runs", "★ best 14.00, bench day03", "▲ -6.2% at bench day02", "LATENT_W 96 to 104")
    view.keys("v")
    view.wait(re.compile(r"96 +best 14.00 +8.00"), re.compile(r"104 +failed +7.50"))


def test_notes_and_tags_by_key_and_the_tagged_baseline(rftop, screen, widths):
    view = screen(size=WIDE)
    view.until(lambda text: text.count("✓ succeeded") == 3)
    view.keys("End", "m")
    view.type("before the change\r")
    view.wait(re.compile("day01 .* before the change"))
    view.type("#baseline ../x\r")
    view.wait('Not saved: "../x" cannot be a tag', "Tags: baseline ../x")
    view.keys(*["BSpace"] * 4)
    view.type("old\r")
    view.wait(re.compile("day01 .* base .* #baseline #old"), re.compile(r"day03 .* \+75.0%"))
    assert [(run["note"], run["tags"]) for run in listed(rftop)][-1] == ("before the change", ["baseline", "old"])
    screen(widths[2]).wait("+75.0% vs day01")
    itself = screen(widths[0])
    itself.wait("8.00 fps median")
    itself.open("Runs")
    assert " vs " not in itself.wait("4 runs", "14.00")
    assert "vs day01" not in screen(widths[2], "--baseline", widths[1]).wait("vs day02")
    rftop.run("note", "-t", "baseline", widths[2])
    view.wait(re.compile("day03 .* base .* #baseline"), re.compile(r"day01 .* -42.9%"))


def test_a_training_run_is_shown_by_its_own_objective(rftop, screen):
    record(rftop, 1)
    rftop.run("import", rftop.write("training.log", gentraining.distillation().text()))
    name = rftop.json("report", "training.log")["objective"]["name"]
    view = screen(size=WIDE)
    view.wait("2 runs", "8.00 fps", re.compile(r"12.00 s.* [▁-▇]{12}"))
    view.type("/!day01\r")
    view.wait(f"━ 12.00 {name}", " step ")


def add_job(api, name, **status):
    job, pod = copy.deepcopy(api.job), copy.deepcopy(api.pod)
    job["metadata"].update(name=name, uid=f"job-{name}")
    labels = {"job-name": name, "controller-uid": f"job-{name}"}
    job["spec"]["selector"] = {"matchLabels": {"controller-uid": f"job-{name}"}}
    job["spec"]["template"]["metadata"] = {"labels": labels}
    job["status"] = status
    pod["metadata"].update(name=f"{name}-x", uid=f"pod-{name}", labels=labels,
                           ownerReferences=[{"kind": "Job", "name": name, "uid": f"job-{name}"}])
    api.objects["jobs"].append(job)
    api.objects["pods"].append(pod)


def test_a_job_that_was_never_read_gets_no_tick(screen, api):
    api.objects.update(jobs=[], pods=[])
    add_job(api, "done", conditions=[{"type": "Complete", "status": "True"}])
    assert "✓" not in screen("--no-tap", size=WIDE).wait(re.compile(r"done .* not judged .* Kubernetes says complete"))
    assert not [request for request in api.requests if request.resource == "log"]


def test_many_jobs_share_one_watch_of_each_kind(rftop, screen, api):
    def by_name(request):
        name = request.query.get("fieldSelector", "").partition("metadata.name=")[2]
        if not name or "watch" in request.query:
            return False
        request.reply(200, {"metadata": {"resourceVersion": str(len(api.events))}, "items": [
            each for each in api.objects[request.resource] if each["metadata"]["name"] == name]})
        return True

    def open_watches():
        """A connection that its client has closed is ready to be read."""
        return sorted(each.resource for each in api.requests if "watch" in each.query
                      and each.connection.fileno() >= 0 and not select.select([each.connection], [], [], 0)[0])

    api.objects.update(jobs=[], pods=[])
    api.intercept = by_name
    for number in range(6):
        add_job(api, f"many-{number}", active=1)
    made = genlog.Log()
    made.step("clean", stop_after=10)
    api.write(*made.text(stamps=False).splitlines())
    view = screen("--no-tap", size=WIDE)
    view.until(lambda text: len(re.findall(r"many-\d .* \*\d\.\d\d", text)) == 6, "six partial figures")
    view.wait("6 live", "0 tapped")
    assert len(list(rftop.state.glob("runs/*/log.txt"))) == 6
    wait_for(lambda: open_watches() == ["jobs", "pods"], open_watches)


def test_the_demo_has_a_board_with_a_history_and_leaves_nothing_behind(rftop, screen):
    record(rftop, 1)
    temporary = rftop.directory / "temporary"
    temporary.mkdir()
    before = sorted(rftop.state.rglob("*"))
    view = screen("demo", size=WIDE, env={"TMPDIR": temporary})
    text = view.wait("demo (generated)", "1 in trouble", re.compile("hung\\? .* no block for 6m"),
                     re.compile("compiling .* 3 neuronx-cc"), re.compile("pending .* Unschedulable"),
                     re.compile("failed .* device-oom on rank 5"), re.compile(r"running .* \+\d.* left"),
                     re.compile(r"shape .* 4/6 ended, 1 pending, 1 queued"),
                     re.compile(r"└ shape-6 .* 112 +5 .* queued"))
    assert "day01" not in text
    view.keys("End", "m")
    view.type("a note of my own\r")
    view.wait(re.compile("rf-main .* a note of my own"))
    view.keys("Enter")
    view.wait("fps median")
    view.keys("R")
    view.wait("Cannot relaunch")
    assert view.quit() == 0
    wait_for(lambda: not list(temporary.iterdir()), "the demo's history to be removed")
    assert sorted(rftop.state.rglob("*")) == before


def test_a_sweep_as_a_source_is_the_board_of_its_runs(rftop, screen):
    for day, width in enumerate((96, 104), 1):
        record(rftop, day, env={"LATENT_W": width}, facts={"sweep": "widths"})
    record(rftop, 3)
    screen("sweep/widths", size=WIDE).wait("2 of 3 runs match sweep=widths", re.compile("▾ widths .* 2/2 ended"),
                                           re.compile("├ bench +day01 +96"), re.compile("└ bench +day02 +104"))


def test_a_long_ledger_is_drawn_from_the_index_and_then_put_right(rftop, screen):
    runs = rftop.state / "runs"
    first = runs / record(rftop, 1, 8).removeprefix("run/")
    for number in range(1001):
        shutil.copytree(first, f"{first}-{number:04}")
    assert rftop.run("runs", "--local").stdout.count("succeeded") == 1002
    shutil.rmtree(f"{first}-0007")
    shutil.rmtree(f"{first}-0008")
    record(rftop, 2, 14)
    screen(size=WIDE).wait("1001 runs", re.compile(r"day02 .*14.00"))
