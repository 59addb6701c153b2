"""What rftop sweep plans and refuses, and its report on generated records."""
import csv
import json

import pytest

from support.fake_api import Handler
from support.program import ROOT

SOUND = ROOT / "tests" / "support" / "sound_job.yaml"
GRID = ("sweep", SOUND, "--name", "grid", "--vary", "claim=l-trn2,m-trn2", "--vary", "RANKS=8,16,32")


@pytest.fixture
def posts(api):
    """The query and Job of each POST. The server has one Job, taken-2, and refuses the image `bad`."""
    class Trying(Handler):
        def do_POST(self):
            text = self.rfile.read(int(self.headers["Content-Length"]))
            seen.append((self.path.split("?")[1], json.loads(text)))
            self.reply(*((422, {"message": "no such image"}) if b'"bad"' in text else (201, text)))

    def intercept(request):
        if "/jobs/" in request.path:
            request.reply(*((200, api.job) if request.resource == "taken-2" else (404, {"reason": "NotFound"})))
        return "/jobs/" in request.path

    seen = []
    api.intercept, api.server.RequestHandlerClass = intercept, Trying
    yield seen
    assert all("dryRun=All" in query for query, _ in seen)


def test_every_point_is_tried_and_repeats_are_interleaved(rftop, posts):
    plan = rftop.run(*GRID, "--repeat", 2, "--until", "clean", "--stop-below", 15, "--dry-run").stdout
    jobs = [job for _, job in posts]
    order = [(job["spec"]["template"]["spec"]["resourceClaims"][0]["resourceClaimTemplateName"],
              job["spec"]["template"]["spec"]["containers"][0]["env"][-1]["value"]) for job in jobs]
    once = [(claim, ranks) for claim in ("l-trn2", "m-trn2") for ranks in ("8", "16", "32")]
    assert order == once + once[::-1]
    assert [job["metadata"]["name"] for job in jobs] == [f"grid-{number}" for number in range(1, 13)]
    assert {job["metadata"]["labels"]["rftop/sweep"] for job in jobs} == {"grid"}
    for words in ("12 points, one at a time", "grid-2, grid-11  claim=l-trn2 RANKS=16", "Expected time: unknown",
                  "skipped: profiled", "not made: the profiler's traces", "surely 15% worse"):
        assert words in plan
    assert not (rftop.state / "sweeps").exists()


@pytest.mark.parametrize("arguments, status, words", [
    ((), 2, "no terminal to ask on"),
    (("--repeat", 17), 2, "102 points, and a sweep has at most 100"),
    (("--repeat", 1.5), 2, "whole number"),
    (("--vary", "RANKS=1"), 2, "RANKS is given twice"),
    (("--vary", "A=1,1"), 2, "use --repeat"),
    (("--vary", "A"), 2, "KEY=A,B"),
    (("--vary", "cpu=1,many"), 2, "a quantity"),
    (("--until", "claen"), 2, "warmup, clean, profiled"),
    (("--stop-below", 5, "--baseline", "absent.log"), 2, "--baseline absent.log"),
    (("--yes", "--vary", "image=good,bad"), 1, "point 2 (claim=l-trn2 RANKS=8 image=bad)"),
    (("--yes", "--vary", "T5_DEVICE=neuron,cpu"), 1, "--force"),
    (("--yes", "--name", "taken"), 1, "job/taken-2 already"),
    (("--yes", "--read-only"), 1, "read-only"),
    (("--resume", "grid"), 2, "one of a MANIFEST"),
])
def test_refused_with_nothing_started(rftop, posts, arguments, status, words):
    assert words in rftop.run(*GRID, *arguments, status=status).stderr
    assert not (rftop.state / "sweeps").exists()


def test_a_varied_secret_is_not_shown_and_an_idle_key_is(rftop, posts):
    result = rftop.run("sweep", SOUND, "--name", "s", "--vary", "HF_TOKEN=opensesame1,opensesame2", "--vary", "RANK=1",
                       "--set", "API_KEY=opensesame3", "--dry-run")
    assert "opensesame" not in result.stdout + result.stderr and "the nearest name is RANKS" in result.stdout


def write_record(rftop, keys, points):
    """A point is its combination, its result and its fps, whose prompts put it within about 0.6%."""
    def point(number, combination, result, fps):
        objective = {"name": "fps", "unit": "fps", "better": "higher", "exact": str(fps)}
        return {"job": f"s-{number}", "uid": result and "u", "combination": combination, "result": result or "none",
                "state": "done" if result else "queued", "reason": "=why" if result == "stopped" else None,
                "figure": {"objective": objective, "variance": 0.003 ** 2, "prompts": 16} if fps else {}}

    return rftop.write("state/rftop/sweeps/s/sweep.json", json.dumps({
        "format": 1, "name": "s", "id": "1", "origin": "job.yaml", "context": "fake", "namespace": "lab", "keys": keys,
        "points": [point(number, *each) for number, each in enumerate(points, 1)]}))


def test_the_report_of_two_keys(rftop):
    write_record(rftop, {"claim": ["l", "m"], "W": ["80", "96", "112"]},
                 [(0, "finished", 14.2), (1, "finished", 14.15), (2, "finished", 12), (3, "stopped", 15),
                  (4, "failed", None), (5, None, None)])
    text = rftop.run("report", "sweep/s").stdout
    rows = [line.split() for line in text.splitlines()]
    assert "Best claim=l W=80, at 14.20 fps".split() in rows and "As good claim=l W=96".split() in rows
    assert "l 112 12.00 11.92 to 12.08 -15.5% worse".split() in rows
    assert "l best 14.20 14.15 12.00".split() in rows and "m stopped 15.00 failed queued".split() in rows
    assert "prompts only" in text and "--resume" in text and max(map(len, text.splitlines())) <= 80
    assert "| claim |" in rftop.run("report", "sweep/s", "-o", "markdown").stdout
    table = list(csv.DictReader(rftop.run("report", "sweep/s", "-o", "csv").stdout.splitlines()))
    assert [(row["W"], row["standing"]) for row in table[:4]] == [
        ("80", "best"), ("96", "within-noise"), ("112", "worse"), ("80", "")]
    assert table[3]["reason"] == "'=why" and table[5]["value"] == ""
    assert rftop.run("sweep", "--list").stdout == "sweep/s  interrupted, 5 of 6 points done\n"
    assert "--resume s" in rftop.run("sweep", SOUND, "--name", "s", "--repeat", 2, status=2).stderr


def test_repeats_widen_the_interval_and_one_numeric_key_is_plotted(rftop):
    write_record(rftop, {"W": ["80", "96", "160"]},
                 [(at, "finished", fps * drift) for drift in (0.98, 1, 1.02) for at, fps in enumerate((14, 13.7, 8))])
    report = rftop.json("report", "sweep/s")
    assert report["run_noise_percent"] == pytest.approx(2, abs=0.01)
    assert [each["standing"] for each in report["combinations"]] == ["best", "within-noise", "worse"]
    assert report["combinations"][0]["high"] == pytest.approx(14 * 1.0286, abs=0.01)  # t is 2.447 for 6 degrees
    plot = rftop.run("report", "sweep/s").stdout.split("fps by W\n")[1].splitlines()
    marks = [(row, line.index(mark)) for row, line in enumerate(plot[:11]) for mark in "*o" if mark in line]
    assert [column for _, column in marks] == [12, 23, 69] and marks[0][0] <= 1 and marks[2][0] == 10
    assert plot[12].split() == ["80", "96", "160"]


@pytest.mark.parametrize("damage", [lambda text: text[:50], lambda text: text.replace('ion": 0', 'ion": 7')])
def test_a_damaged_record_is_named(rftop, damage):
    path = write_record(rftop, {"W": ["80"]}, [(0, None, None)])
    path.write_text(damage(path.read_text()))
    assert "sweep.json" in rftop.run("report", "sweep/s", status=2).stderr
    assert "sweep.json" in rftop.run("sweep", "--resume", "s", status=2).stderr


def test_an_objective_may_be_lower_is_better_and_below_zero(rftop):
    path = write_record(rftop, {"LR": ["a", "b"]}, [(0, "finished", -1.5), (1, "finished", -2.5)])
    path.write_text(path.read_text().replace("higher", "lower").replace('"prompts": 16', '"prompts": 0'))
    report = rftop.json("report", "sweep/s")
    assert report["best"] == {"LR": "b"} and report["combinations"][0]["standing"] is None
    assert "cannot be told" in rftop.run("report", "sweep/s").stdout
