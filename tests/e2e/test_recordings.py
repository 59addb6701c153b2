"""Recordings, and `rftop runs`."""
import json
import resource
import shutil
import signal
import stat

import pytest

from support import genlog
from support.attached import follow, numbered, printed, recorded, recordings, wait_printed, wait_said
from support.fake_api import JOB, SECOND, stamp
from support.program import ROOT, wait_for

FORMAT_1 = ROOT / "tests" / "fixtures" / "recording-format-1"
MEDIAN = 8.03
TOKEN = "ghp_" + "a1B2" * 9


def install(rftop, name, **facts):
    """A copy of the fixture, as the recording with this ID."""
    directory = shutil.copytree(FORMAT_1, rftop.state / "runs" / name)
    path = directory / "recording.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **facts}))
    return directory


def test_a_context_that_now_leads_to_another_cluster_is_not_acted_on(rftop, api, screen):
    install(rftop, "moved", server="https://127.0.0.1:9")
    assert "now leads to" in rftop.run("relaunch", "run/moved", "--yes", status=2).stderr
    view = screen("run/moved", size=(160, 48))
    view.wait("host-oom")
    view.keys("R")
    view.wait("now leads to")
    view.keys("Tab", "Tab", "C-u")
    view.type("nowhere\r")
    view.wait("no such file")
    view.keys("C-u")
    view.type("job/bench\r")
    view.wait("job/bench", "now leads to")


def test_format_1_opens(rftop):
    """The fixture is what the first release wrote of a generated run. It is never to be changed."""
    shutil.copytree(FORMAT_1, rftop.state / "runs" / "20260304-050000-bench-7rmn6")
    report = rftop.json("report", "run/7rmn6")
    assert report["headline"]["median_fps"] == pytest.approx(MEDIAN)
    assert (report["outcome"], report["failure"]["kind"]) == ("failed", "host-oom")
    assert report["passes"][1]["blocks"] == 14  # of which the log has 7, and the pass file the rest
    [run] = rftop.json("runs", "--local")["runs"]
    added = {key: run.pop(key) for key in ("objective", "setup", "phase", "failure_kind", "note", "tags", "sweep",
                                           "run_directory", "silence")}
    assert (added["objective"]["partial"], added["failure_kind"]) == (True, "host-oom")
    assert run == {"source": "run/20260304-050000-bench-7rmn6", "recording": "20260304-050000-bench-7rmn6",
                   "context": "fake", "namespace": "lab", "job": "bench", "pod": "bench-7rmn6", "suffix": "7rmn6",
                   "started": "2026-03-04T05:00:00Z", "branch": "generated", "commit": genlog.COMMIT, "ranks": 8,
                   "outcome": "failed", "median_fps": pytest.approx(MEDIAN), "in_cluster": False,
                   "bytes": sum(path.stat().st_size for path in FORMAT_1.rglob("*") if path.is_file())}


def test_a_recording_is_private_and_masked_but_for_the_manifest(rftop, api):
    api.job["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "GH", "value": TOKEN}]
    api.write(f"+ git clone https://{TOKEN}@example.com/a.git", f"{TOKEN[:9]}\033[0m{TOKEN[9:]}")
    api.finish(1, "Error")
    api.pod["status"]["containerStatuses"][0]["state"]["terminated"]["message"] = f"bad {TOKEN}"
    assert "a1B2" not in rftop.run("follow", JOB, status=1, umask=0).stdout
    paths = [rftop.state, *rftop.state.rglob("*")]
    assert all(stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600) for path in paths)
    assert [path.name for path in paths if path.is_file() and "a1B2" in path.read_text()] == ["job.json"]
    assert recorded(rftop) == ["+ git clone https://***@example.com/a.git", "***"]


def test_a_run_goes_from_running_to_its_outcome_and_outlives_its_job(rftop, api):
    def listed():
        [run] = rftop.json("runs")["runs"]
        return run["source"], run["outcome"], run["median_fps"]

    log = genlog.job()
    lines = log.text(stamps=False).splitlines()
    assert listed() == (JOB, "running", None)
    api.write(*lines[:-3])
    assert rftop.json("report", JOB, "--no-tap")["outcome"] == "running"
    assert listed() == (JOB, "running", pytest.approx(log.clean.median_fps))
    assert rftop.json("report", "run/last")["outcome"] == "incomplete"
    api.write(*lines[-3:])
    api.finish()
    report = rftop.json("report", JOB)
    assert recorded(rftop) == lines
    api.objects.update(jobs=[], pods=[])
    assert listed() == (f"run/{recordings(rftop)[0].name}", "succeeded", pytest.approx(log.clean.median_fps))
    assert rftop.json("report", "run/last")["passes"] == report["passes"]


def test_a_recording_in_use_is_followed_and_cannot_be_removed(rftop, api):
    api.write("one")
    writer = follow(rftop, JOB)
    wait_printed(writer, "one")
    reader = follow(rftop, "run/last")
    wait_printed(reader, "one")
    assert "is being recorded" in rftop.run("runs", "--remove", "last", status=1).stderr
    api.write("two")
    api.finish()
    assert printed(writer) == printed(reader) == ["one", "two"]


def test_lines_that_cannot_be_written_are_saved_later(rftop, api):
    lines = api.write("first")
    process = rftop.start("follow", "--no-tap", JOB, preexec_fn=lambda: signal.signal(signal.SIGXFSZ, signal.SIG_IGN))
    wait_for(lambda: recorded(rftop), "the first line")
    _, most = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (8192, most))
    lines += api.write(*numbered(1, 1000))
    wait_for(lambda: "not recording: File too large" in process.output(), process.output)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (most, most))
    wait_for(lambda: recorded(rftop) == lines, "the recording to catch up")


def test_with_nowhere_to_record_it_still_follows(rftop, api):
    rftop.write("state", "a file in the way")
    lines = api.write(*numbered(1, 100))
    api.cuts = [1000]
    process = follow(rftop, JOB)
    wait_said(process, "not recording: cannot make the directory")
    api.finish()
    assert printed(process) == lines


def test_pods_of_one_name_and_age_are_not_mixed(rftop, api):
    api.finish()
    for uid in ("pod-1", "pod-2", "pod-1"):
        api.pod["metadata"]["uid"], api.records = uid, [(api.now, f"{uid}\n".encode())]
        assert printed(follow(rftop, JOB)) == [uid]
    assert len(recordings(rftop)) == 2


def test_a_newer_format_is_refused_and_left_alone(rftop, api):
    directory = install(rftop, "20260304-050000-bench-7rmn6", format=3)
    assert "Use a newer rftop" in rftop.run("report", "run/last", status=2).stderr
    lines = api.write("live")
    api.finish()
    assert printed(follow(rftop, JOB)) == lines
    assert (directory / "log.txt").read_bytes() == (FORMAT_1 / "log.txt").read_bytes()
    assert rftop.json("runs", "--local")["runs"][0]["outcome"] == "unreadable"


def test_runs_are_listed_newest_first_and_removed_only_by_an_exact_name(rftop):
    for day, suffix in ((4, "aaaa1"), (6, "aaaa2"), (5, "bbbb3")):
        install(rftop, f"2026030{day}-050000-bench-{suffix}", pod=f"bench-{suffix}",
                created=stamp((1772254800 + day * 86400) * SECOND, False))
    outside = rftop.write("outside/kept", "")
    (recordings(rftop)[0] / "link").symlink_to(outside.parent)
    result = rftop.run("runs")
    assert [row.split()[3] for row in result.stdout.splitlines() if "run/" in row] == ["aaaa2", "bbbb3", "aaaa1"]
    assert "3 recordings" in result.stdout and "no kubeconfig" in result.stderr
    for name, words in (("aaaa", "matches 2"), ("", "no recording"), ("..", "no recording")):
        assert words in rftop.run("runs", "--remove", "bbbb3", "--remove", name, status=2).stderr
    assert len(recordings(rftop)) == 3
    rftop.run("runs", "--remove", "run/aaaa1", "--remove", "last", "--remove", "last")
    assert [path.name[-5:] for path in recordings(rftop)] == ["bbbb3"] and outside.exists()


def test_recordings_are_listed_when_the_cluster_refuses(rftop, api):
    install(rftop, "20260304-050000-bench-7rmn6", branch="\033]0;x\a", pod="bench-\033[2J")
    del api.objects["jobs"]
    result = rftop.run("runs", status=3)
    assert "run/20260304" in result.stdout and "\033" not in result.stdout
    assert "not allowed to list jobs" in result.stderr


def test_a_file_comes_before_a_recording_of_its_name(rftop):
    rftop.write("run/last", genlog.job().text())
    assert rftop.json("report", "run/last")["outcome"] == "succeeded"
    assert "no recordings yet" in rftop.run("report", "run/other", status=2).stderr
    assert "neither a file nor a name" in rftop.run("report", "job/../secrets", status=2).stderr


def test_a_snapshot_that_a_follower_overtakes_marks_no_gap(rftop, api):
    def hold_back(request):
        if request.resource != "log" or "follow" in request.query or "tailLines" in request.query:
            return False
        reply = list(api.serve_log(request.query))
        lines.extend(api.write(f"line {len(lines)}"))
        wait_printed(follower, lines[-1])
        request.stream(reply)
        return True

    lines = api.write("=== [1/3] WARMUP ===")
    follower = follow(rftop, JOB)
    wait_printed(follower, lines[0])
    api.intercept = hold_back
    rftop.run("report", "--no-tap", JOB)
    assert len(lines) > 1 and recorded(rftop) == lines


def test_a_follower_that_another_overtakes_marks_no_gap_when_the_pod_goes(rftop, api):
    def hold_back(request):
        if request.resource != "log" or "tailLines" in request.query:
            return False
        if len(lines) > 1:
            request.reply(404, {"message": "no such pod"})
            return True
        reply = list(api.serve_log({}))
        lines.extend(api.write("last"))
        wait_printed(first, "last")
        request.stream(reply)
        return True

    lines = api.write("one")
    first = follow(rftop, JOB)
    api.wait_for_stream()
    api.intercept = hold_back
    second = follow(rftop, JOB)
    wait_said(second, "no such pod")
    api.end_streams()
    wait_said(first, "no such pod")
    with api.change():
        api.objects.update(jobs=[], pods=[])
        api.announce("jobs", "DELETED")
        api.announce("pods", "DELETED")
    assert printed(first, 1) == printed(second, 1) == recorded(rftop) == lines


def test_recordings_are_read_only_while_runs_is_shown(rftop, api, screen):
    api.write("=== [1/3] WARMUP ===")
    view = screen(JOB, "--no-tap")
    view.wait("7rmn6")
    view.open("Runs")
    view.wait("Jobs in")
    view.open("Log")
    view.wait_gone("Jobs in")
    cache = install(rftop, "20260304-050000-bench-other", job_uid="job-2") / "summary.json"
    api.requests.clear()
    api.write("quiet from here")  # a silent stream is checked after as long as there is between two scans
    wait_for(lambda: any("tailLines" in request.query for request in api.requests), "the stream to be checked")
    assert not cache.exists()
    view.open("Runs")
    wait_for(cache.exists, view.text)
