"""The ledger: what differs between runs, filters, the grid, the trend, notes and tags, and the noise of repeats."""
import csv
import re

import pytest

from support import exactlog
from support.fake_api import JOB
from support.ledger import listed, record


@pytest.fixture
def widths(rftop):
    """Two widths by two claims, of which the last crashed."""
    return [record(rftop, 1, 8, env={"LATENT_W": 96, "SAME": 1}),
            record(rftop, 2, 7.5, env={"LATENT_W": 104, "SAME": 1}),
            record(rftop, 3, 14, env={"LATENT_W": 96, "SAME": 1}, claim="l-trn2"),
            record(rftop, 4, lines=exactlog.crashed(), env={"LATENT_W": 104, "SAME": 1}, claim="l-trn2")]


def test_every_table_of_runs_has_a_column_for_what_differs_and_no_other(rftop, widths):
    for command in (["runs", "--local"], ["report", *widths]):
        for form in "text", "markdown", "csv":
            out = rftop.run(*command, "-o", form).stdout
            heading = next(line for line in out.splitlines() if "outcome" in line)
            assert "LATENT_W" in heading and "claim" in heading and "l-trn2" in out
            assert not re.search(r"SAME|image|cpu|script", heading)
            assert form == "csv" or ("commit" not in heading and "commit 19b0168" in out)
    rows = list(csv.DictReader(rftop.run("runs", "--local", "-o", "csv").stdout.splitlines()))
    assert [(row["LATENT_W"], row["claim"], row["partial"]) for row in rows[:2]] == [
        ("104", "l-trn2", "1"), ("96", "l-trn2", "0")]
    assert "claim" not in rftop.run("runs", "--local", "--where", "claim=m-trn2").stdout
    assert re.search(r"failed +device-oom +\*8.00", rftop.run("runs", "--local").stdout)


def test_unset_differs_and_unknown_does_not(rftop):
    record(rftop, 1, env={"FUSE": 1, "note": "=1+1"})
    record(rftop, 2)
    rftop.run("import", rftop.write("old.log", exactlog.text(exactlog.whole(), 1)))
    lines = rftop.run("runs", "--local").stdout.splitlines()
    assert "FUSE" in lines[0] and "claim" not in lines[0]
    assert ["(unset)" in line for line in lines[1:4]] == [True, False, False]
    rows = list(csv.DictReader(rftop.run("runs", "--local", "-o", "csv").stdout.splitlines()))
    assert (rows[1]["note"], rows[1]["env.note"]) == ("", "'=1+1")


@pytest.mark.parametrize("conditions, days", [
    (["LATENT_W=96"], [3, 1]), (["LATENT_W=96", "claim!=m-trn2"], [3]), (["LATENT_W>96"], [4, 2]), (["fps>=14"], [3]),
    (["fps=7.50"], [2]), (["claim=l-*"], [4, 3]), (["commit=19b0", "outcome=failed"], [4]), (["LATENT_W=9"], []),
    (["cpu=24", "failure_kind="], [3, 2, 1]), (["run_directory=run-2"], [2]), (["ranks=8", "env.SAME<1"], [])])
def test_where(rftop, widths, conditions, days):
    found = listed(rftop, *(word for condition in conditions for word in ("--where", condition)))
    assert [run["source"] for run in found] == [widths[day - 1] for day in days]


def test_a_bad_condition_is_explained(rftop, widths):
    for condition in "LATENT_W", "=96", "fps>fast", "a!b":
        assert "KEY=VALUE" in rftop.run("runs", "--where", condition, status=2).stderr
    assert "no run has a value for LATENT." in rftop.run("runs", "--local", "--where", "LATENT=96").stderr
    rftop.run("runs", "--where", "fps<9", "--remove", "last", status=2)
    assert len(listed(rftop)) == 4


def test_the_grid(rftop, widths):
    record(rftop, 5, 9, env={"LATENT_W": 96, "SAME": 1})
    out = rftop.run("runs", "--local", "--grid").stdout
    assert re.search(r"claim +l-trn2 +m-trn2\n +96 +best 14.00 +8.50 \(2\)\n +104 +failed +7.50\n", out)
    assert rftop.run("runs", "--local", "--by", "claim,LATENT_W", "-o", "csv").stdout.splitlines()[1:] == [
        "l-trn2,14,", "m-trn2,8.5,7.5"]
    assert "only claim" in rftop.run("runs", "--local", "--grid", "--where", "LATENT_W=96", status=2).stderr
    record(rftop, 6, 9, env={"LATENT_W": 96, "SAME": 1}, image="example.com/generated:2")
    assert "LATENT_W, claim, image" in rftop.run("runs", "--local", "--grid", status=2).stderr
    assert "also differ in image" in rftop.run("runs", "--local", "--by", "LATENT_W,claim").stdout
    assert "a value for typo" in rftop.run("runs", "--local", "--by", "claim,typo", status=2).stderr


def test_notes_tags_and_the_names_of_runs(rftop, widths):
    def opened(source):
        return rftop.json("report", source)["source"]["name"]

    rftop.run("note", "--tag", "baseline", "--tag", "wide", "run/day02", "slower \x1b[2J HF_TOKEN=hunter2hunter2")
    assert [opened(f"run/{name}") for name in ("wide", "baseline", "prev", "run-1")] == [
        widths[1], widths[1], widths[2], widths[0]]
    [run] = listed(rftop, "--where", "tag=wide", "--where", "note=slower")
    assert (run["tags"], run["note"]) == (["baseline", "wide"], "slower  HF_TOKEN=***")
    assert "no longer the baseline" in rftop.run("note", "--tag", "baseline", "run/run-1").stderr
    assert opened("run/baseline") == widths[0]
    assert rftop.json("report", "run/prev", "--baseline", "run/run-1")["baseline"]["fps"]["change_percent"] == 75
    rftop.run("note", "--untag", "wide", widths[1], "")
    assert [(run["tags"], run["note"]) for run in listed(rftop)] == [([], None)] * 3 + [(["baseline"], None)]
    for tag in "last", "a/b", "a,b", "", "x" * 65:
        assert "cannot be a tag" in rftop.run("note", "--tag", tag, "run/last", "lost", status=2).stderr
    assert listed(rftop)[0]["note"] is None
    assert "rftop import" in rftop.run("note", rftop.write("a.log", "x"), "text", status=2).stderr


def test_a_job_that_has_printed_nothing_takes_a_note(rftop, api):
    rftop.run("note", JOB, "trying a wider latent")
    assert [run["note"] for run in rftop.json("runs")["runs"]] == ["trying a wider latent"]


def test_a_sweep_stands_for_its_runs(rftop):
    sources = [record(rftop, day, env={"N": day}, facts={"sweep": "n" if day < 3 else None}) for day in (1, 2, 3)]
    assert [run["source"]["name"] for run in rftop.json("report", "sweep/n")] == sources[:2]
    rftop.run("note", "--tag", "swept", "sweep/n")
    assert len(listed(rftop, "--where", "tag=swept")) == len(listed(rftop, "--where", "sweep=n")) == 2
    assert "several runs" in rftop.run("diff", "sweep/n", "run/last", status=2).stderr
    assert "no run of sweep/m" in rftop.run("report", "sweep/m", status=2).stderr


def test_a_point_that_a_sweep_ended_says_why_keeps_its_figure_and_has_not_failed(rftop):
    dying = ["W0101 06:00:00 api.py:704] Received 15 death signal, shutting down workers",
             *exactlog.crash(message="RuntimeError: Connection closed by peer")]
    worse = "20.0% worse than n-1 (8.00 fps), and surely 12.0%, after 3 samples"

    def point(day, factor, stop, after):
        lines = [*exactlog.header(), exactlog.CLEAN, *exactlog.prompts(factor=factor), *after]
        return record(rftop, day, lines=lines, stop=stop, facts={"sweep": "n"}, env={"W": day % 2, "N": day // 3})

    whole = point(1, 1, ("measured", "sweep/n: ended once phase clean was over"), [exactlog.PROFILED, *dying])
    cut = point(2, 1.25, ("ended-early", f"sweep/n: {worse}"), dying)
    point(3, 2, ("stopped", "sweep/n: the sweep was stopped"), dying)
    for _ in "read", "from the index":
        assert [(run["outcome"], run["stop_reason"], run["objective"]["value"], run["objective"]["partial"])
                for run in listed(rftop)] == [("failed", None, 4, True), ("stopped", worse, 6.4, True),
                                              ("stopped", "ended once phase clean was over", 8, False)]
    assert re.search(r"stopped +20.0% worse than n-1 +\*6.40", rftop.run("runs", "--local").stdout)
    assert re.search(r"stopped 6.40 +best 8.00", rftop.run("runs", "--local", "--by", "N,W").stdout)
    report = rftop.json("report", cut)
    assert (report["outcome"], report["stop_reason"], report["failure"]) == ("stopped", worse, None)
    rftop.run("report", "--min-fps", 7, whole)
    assert "before its measuring ended" in rftop.run("report", "--min-fps", 1, cut, status=1).stderr
    rftop.run("export", cut, "cut.rftop")
    assert rftop.json("report", "cut.rftop")["stop_reason"] == worse


def test_repeats_decide_a_verdict_once_the_ledger_has_them(rftop):
    base, new = record(rftop, 1, 8), record(rftop, 2, 8.3, commit="b" * 40)
    fps = rftop.json("diff", base, new)["fps"]
    assert (fps["verdict"], fps["noise"], fps["run_noise_percent"]) == ("faster", "prompts", None)
    assert "noise between prompts" in rftop.run("diff", base, new).stdout
    record(rftop, 3, 7.8)
    record(rftop, 4, 8.2)
    record(rftop, 5, lines=exactlog.crashed(factor=3))
    fps = rftop.json("diff", base, new)["fps"]
    assert (fps["verdict"], fps["noise"], fps["repeats"]) == ("within-noise", "runs", 3)
    assert fps["run_noise_percent"] == pytest.approx(2.5, abs=0.01)
    for command in (["diff", base, new], ["report", base, new], ["report", new, "--baseline", base],
                    ["diff", "-o", "line", base, new]):
        assert "noise between whole runs (2.5%, from 3 repeats)" in " ".join(rftop.run(*command).stdout.split())
    assert rftop.json("diff", base, record(rftop, 6, 14))["fps"]["verdict"] == "faster"  # far from its own repeats


def test_the_trend_marks_the_best_and_the_first_real_change(rftop):
    sources = [record(rftop, day, fps, commit=("a" if day < 6 else "b") * 40, env={"LATENT_W": 96 if day < 6 else 64})
               for day, fps in enumerate((8, 8.1, 7.9, 8.05, 8, 14, 14.2, 13.9), 1)]
    record(rftop, 9, lines=exactlog.crashed(factor=0.1))
    trend = rftop.json("runs", "--local", "--trend")["trend"]
    change = trend["first_change"]
    assert (trend["best"], change["source"], change["noise"]) == (sources[6], sources[5], "runs")
    assert [(row["name"], row["new"]) for row in change["setup"]] == [("commit", "b" * 40), ("LATENT_W", "64")]
    assert [point["source"] for point in trend["points"]] == sources
    out = rftop.run("runs", "--local", "--trend").stdout
    assert re.search(r"14.00 +#+ +changed", out) and re.search(r"env LATENT_W +96 +64", out)
    assert "No run changed by more" in rftop.run("runs", "--local", "--trend", "--where", "LATENT_W=96").stdout
    assert "there is one" in rftop.run("runs", "--local", "--trend", "--where", "fps=14.00").stdout


def test_a_median_on_the_edge_of_rounding_shows_alike_everywhere(rftop):
    blocks = [exactlog.block(index, 1300, fps=fps) for index, fps in enumerate((3, 8.00, 8.01))]
    source = record(rftop, 1, lines=[exactlog.CLEAN, *blocks, *blocks, *exactlog.summary(), *exactlog.DONE])
    commands = [["runs", "--local"]] * 2 + [["report", source], ["report", source, source], ["diff", source, source]]
    assert len({re.search(r"\b8\.0[01]\b", rftop.run(*command).stdout)[0] for command in commands}) == 1


def test_a_failed_accuracy_gate_misses_every_gate_and_is_no_result(rftop):
    good, wrong = record(rftop, 1), record(rftop, 2, lines=exactlog.whole("ACC GATE FAIL max|d|=9", factor=0.5))
    for command in (["report", "--min-fps", 1, wrong], ["diff", "--max-drop", 50, good, wrong],
                    ["diff", "--max-drop", 99, wrong, good]):
        assert "accuracy gate failed" in rftop.run(*command, status=1).stderr
    assert rftop.json("runs", "--local", "--trend")["trend"]["best"] == good


def test_diff_compares_all_that_bears_on_speed(rftop):
    base = record(rftop, 1, facts={"node": "a", "image_id": "example.com/generated@sha256:" + "a" * 64})
    new = record(rftop, 2, facts={"node": "b", "image_id": "example.com/generated@sha256:" + "b" * 64}, claim="l-trn2",
                 cpu="32", selector={"type": "trn3"})
    assert {row["name"] for row in rftop.json("diff", base, new)["setup"]} == {
        "node", "image digest", "claim", "cpu", "node selector"}


def test_a_crashed_pass_is_partial_although_the_script_printed_its_median(rftop):
    record(rftop, 1, lines=[*exactlog.crashed(), "  steady-state MEDIAN = 8.00 fps over 12 blocks"])
    report = rftop.json("report", "run/last")
    assert report["passes"][0]["reported_median_fps"] == 8 and report["objective"]["partial"]
