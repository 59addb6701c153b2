"""The index of recordings, long lists of Jobs, and which recording run/last is as a baseline."""
import copy
import json
import shutil

from support import genlog
from support.attached import recordings
from support.fake_api import JOB
from support.program import ROOT

FORMAT_1 = ROOT / "tests" / "fixtures" / "recording-format-1"
RENAMING = "rules:\n- {event: metric, pattern: 'never (?<value>\\d+)', keyword: 'never seen', set: {name: %s}}\n"


def install(rftop, name, log=None):
    directory = shutil.copytree(FORMAT_1, rftop.state / "runs" / name, ignore=shutil.ignore_patterns("passes"))
    if log:
        (directory / "log.txt").write_text(log.text())
        (directory / "ending.json").write_text(json.dumps({"exit_code": 0, "log_complete": True}))
    return directory


def listed(rftop, *options):
    return rftop.json("runs", "--local", *options)["runs"]


def change_branch_unseen(directory):
    """In place and at the same size, so that only reading the log again shows it."""
    path = directory / "log.txt"
    path.write_bytes(path.read_bytes().replace(b"first", b"other"))


def test_a_log_is_read_once_for_each_set_of_rules(rftop):
    directory = install(rftop, "a", genlog.job(branch="first"))
    rules = ["--format", rftop.write("mine.yaml", RENAMING % "one")]
    before = listed(rftop)
    assert before[0]["branch"] == "first" and listed(rftop, *rules) == before
    change_branch_unseen(directory)
    assert listed(rftop) == listed(rftop, *rules) == before
    rftop.write("mine.yaml", RENAMING % "two")
    assert listed(rftop, *rules)[0]["branch"] == "other"


def test_the_index_follows_the_folder_and_survives_damage(rftop):
    logs = [genlog.job(seed=seed, slower=seed) for seed in (1, 2, 3)]
    first, second = install(rftop, "a", logs[0]), install(rftop, "b", logs[1])
    listed(rftop)
    shutil.rmtree(first)
    (second / "log.txt").write_text(logs[2].text() + "\n")
    install(rftop, "c", logs[0])
    rows = listed(rftop)
    assert {row["recording"]: round(row["median_fps"], 1) for row in rows} == {
        "b": round(logs[2].clean.median_fps, 1), "c": round(logs[0].clean.median_fps, 1)}
    index = rftop.state / "index"
    whole = index.read_bytes()
    assert index.stat().st_mode & 0o777 == 0o600
    for damaged in (whole, whole[:len(whole) // 2], whole.replace(b"main", b"evil"), b""):
        index.write_bytes(damaged)
        assert listed(rftop) == rows


def test_620_large_jobs_are_listed_in_pages(rftop, api):
    api.job["spec"]["template"]["spec"]["containers"][0]["args"] = ["#" * 60000]
    for number in range(619):
        job = copy.copy(api.job)
        job["metadata"] = {**job["metadata"], "name": f"job-{number}", "uid": f"uid-{number}"}
        api.objects["jobs"].append(job)
    runs = json.loads(rftop.run("runs", "-o", "json", **rftop.capped()).stdout)["runs"]
    assert len({run["source"] for run in runs}) == 620 and {run["ranks"] for run in runs} == {8}


def test_a_list_whose_pages_expire_starts_again(rftop, api):
    def expire_once(request):
        if "continue" not in request.query or expired:
            return False
        expired.append(request.reply(410, {"kind": "Status", "reason": "Expired", "message": "too old"}))
        return True

    expired, api.intercept = [], expire_once
    api.objects["jobs"] += [{**api.job, "metadata": {"name": f"job-{n}", "uid": f"uid-{n}"}} for n in range(99)]
    assert len(rftop.json("runs")["runs"]) == 100 and expired


def test_run_last_as_a_baseline_is_never_the_run_itself(rftop, api, screen):
    old, new = genlog.job(seed=1), genlog.job(seed=2, slower=1.5)
    api.write(*(text for _, text in new.lines))
    api.finish()
    assert "another run" in rftop.run("report", JOB, "--baseline", "run/last", status=2).stderr
    assert "another run" in rftop.run("follow", JOB, "--baseline", "run/last").stdout
    install(rftop, "20200101-000000-older", old)
    assert len(recordings(rftop)) == 2
    wanted = rftop.run("report", "run/last", "--baseline", "run/older").stdout
    assert rftop.run("report", "run/last", "--baseline", "run/last").stdout == wanted
    for command in "report", "follow":
        assert "run/20200101-000000-older" in rftop.run(command, JOB, "--baseline", "run/last").stdout
    rftop.run("diff", "--max-drop", "5", "run/last", JOB, status=1)
    view = screen(JOB, "--baseline", "run/last", size=(160, 48))
    view.wait("succeeded", f"{100 * (new.clean.median_fps / old.clean.median_fps - 1):.1f}% vs")
