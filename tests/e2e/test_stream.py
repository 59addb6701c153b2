"""The log stream, through faults that users have reported of other clients. Each test names its report."""
import fcntl
import json
import os
import random
import signal
import subprocess
import time

import pytest

from support.attached import (GAP, assert_exactly, assert_same, ending, follow, numbered, printed, recorded,
                              recordings, wait_printed, wait_said)
from support.fake_api import JOB, SECOND, START, stamp
from support.program import wait_for

LINE = len(f"{stamp(0)} line 100\n")


def test_a_clean_end_is_not_the_end_even_in_the_middle_of_a_line(rftop, api):
    """kubernetes/client-go#1153"""
    lines = api.write(*numbered(100, 399), step=SECOND // 10)
    api.cuts = [100 * LINE, 90 * LINE + LINE - 3, 80 * LINE + 12]
    process = follow(rftop, JOB)
    wait_printed(process, "line 399")
    api.finish()
    assert_exactly(rftop, process, lines)


def test_a_quiet_stream_that_closes_is_opened_again(rftop, api):
    """kubernetes/kubernetes#115836"""
    lines = api.write("before")
    process = follow(rftop, JOB)
    api.wait_for_stream()
    api.end_streams()
    api.wait_for_stream()
    lines += api.write("after", step=3600 * SECOND)
    wait_printed(process, "after")
    assert process.poll() is None
    api.finish()
    assert_exactly(rftop, process, lines)


def test_a_stream_left_on_a_rotated_file_is_replaced(rftop, api):
    """kubernetes/kubernetes#115701"""
    api.write("old")
    process = follow(rftop, JOB)
    wait_printed(process, "old")
    api.rotate()
    api.write("new")
    wait_printed(process, "new")
    api.finish()
    assert [line[:len(GAP)] for line in printed(process)] == ["old", GAP, "new"]


def test_lines_rotated_away_leave_one_marker_with_both_times(rftop, api):
    """kubernetes/kubernetes#59902"""
    api.write(*numbered(1, 100), step=SECOND)
    process = follow(rftop, JOB)
    wait_printed(process, "line 100")
    api.wait_for_stream()
    with api.change():
        api.end_streams()
        api.write(*numbered(101, 149), step=SECOND)
        api.rotate()
        api.write(*numbered(150, 200), step=SECOND)
    wait_printed(process, "line 200")
    api.finish()
    lines = printed(process)
    assert lines.pop(100).startswith(f"{GAP}from 2026-03-04T05:01:40Z to 2026-03-04T05:02:30Z")
    assert lines == numbered(1, 100) + numbered(150, 200)
    assert "possible gap" in json.dumps(rftop.json("report", "run/last")["warnings"])


def test_a_log_whose_start_was_rotated_away_says_so(rftop, api):
    api.write("line 9000", step=3600 * SECOND)
    api.finish()
    assert [line[:len(GAP)] for line in printed(follow(rftop, JOB))] == [GAP, "line 9000"]


def test_a_long_line_survives_a_cut_and_stamps_on_its_pieces(rftop, api):
    """kubernetes/kubernetes#77603"""
    text = "".join(random.Random(1).choices("abcdefgh", k=40 * 1024))
    api.write("first")
    api.write(f"{text[:16384]}{stamp(api.now)} {text[16384:32768]}{stamp(api.now)} {text[32768:]}", "last")
    api.cuts = [20000]
    process = follow(rftop, JOB)
    wait_printed(process, "last")
    api.finish()
    assert_exactly(rftop, process, ["first", text, "last"])


def test_a_reply_that_begins_inside_a_long_line_repeats_nothing(rftop, api):
    api.write("x" * 16384, end="")
    api.write("the end of it", "next", step=10 * SECOND)
    api.write("soon after", step=1)
    api.records[1] = (api.now - SECOND, api.records[1][1])
    process = follow(rftop, JOB)
    wait_printed(process, "soon after")
    api.finish()
    assert_exactly(rftop, process, ["x" * 16384 + "the end of it", "next", "soon after"])


def test_identical_lines_and_reversed_stamps_come_once_each(rftop, api):
    """stern/stern#229"""
    draw, lines = random.Random(6), []
    api.now += SECOND - 1000
    for _ in range(500):
        lines += api.write(draw.choice(["same    ", "the same", f"line {draw.randrange(100, 999)}"]),
                           step=draw.choice([0, 0, 700, -700]))
    api.cuts = [250 * LINE]
    process = follow(rftop, JOB)
    wait_for(lambda: len(recorded(rftop)) >= 500, "every line")
    api.finish()
    assert_same(recorded(rftop), lines)
    assert len(printed(process)) == 500


def test_a_kubelet_that_starts_its_file_over_repeats_nothing(rftop, api):
    lines = api.write(*numbered(1, 50))
    process = follow(rftop, JOB)
    api.wait_for_stream()
    with api.change():
        followed, api.records = api.records, list(api.records)
        followed += api.records
        lines += api.write("line 51")
    wait_printed(process, "line 51")
    api.finish()
    assert_exactly(rftop, process, lines)


def test_an_expired_watch_is_listed_again(rftop, api):
    """stern/stern#146"""
    lines = api.write("only")
    process = follow(rftop, JOB)
    for last in (b"", json.dumps({"type": "ERROR", "object": {"kind": "Status", "code": 410}}).encode() + b"\n"):
        wait_for(lambda: any(watch["resource"] == "pods" for watch in api.watches), "a watch")
        with api.change():
            api.end_watches(last)
            if last:
                api.finish(3, "Error")
    assert_exactly(rftop, process, lines, status=1)
    assert ending(rftop)["exit_code"] == 3


def test_a_restarted_container_is_a_new_run_even_when_its_status_lags(rftop, api):
    """stern/stern#13"""
    api.pod["spec"]["restartPolicy"] = "OnFailure"
    api.write("first attempt")
    process = follow(rftop, JOB)
    api.wait_for_stream()
    with api.change():
        api.end_streams()
        api.write("its last words")
        died = api.terminated(1, "Error")
        api.previous, api.records = api.records, []
        api.write("second attempt", step=10 * SECOND)
    wait_printed(process, "its last words")
    api.run_container(restartCount=1, lastState=died)
    wait_printed(process, "second attempt")
    api.finish(restartCount=1, lastState=died)
    assert printed(process) == ["first attempt", "its last words", "second attempt"]
    assert [recorded(rftop, 0), recorded(rftop, 1)] == [["first attempt", "its last words"], ["second attempt"]]
    assert [ending(rftop, 0)["exit_code"], ending(rftop, 1)["exit_code"]] == [1, 0]


def test_a_rotation_is_not_taken_for_a_restart(rftop, api):
    api.pod["spec"]["restartPolicy"] = "OnFailure"
    api.write("slow to start", step=2 * SECOND)
    process = follow(rftop, JOB)
    wait_printed(process, "slow to start")
    with api.change():
        api.end_streams()
        api.rotate()
        api.write("later", step=60 * SECOND)
        api.finish()
    assert [line[:len(GAP)] for line in printed(process)] == ["slow to start", GAP, "later"]


def test_a_deleted_retry_does_not_bring_back_the_pod_before_it(rftop, api):
    earlier = {**api.pod, "status": {"phase": "Failed"}, "metadata": {
        **api.pod["metadata"], "name": "bench-first", "uid": "pod-0", "creationTimestamp": stamp(START - SECOND)}}
    api.objects["pods"].append(earlier)
    lines = api.write("the retry")
    process = follow(rftop, JOB)
    api.wait_for_stream()
    with api.change():
        api.running, api.objects["pods"] = False, [earlier]
        api.announce(kind="DELETED")
    assert printed(process, 1)[0] == lines[0]
    assert len(recordings(rftop)) == 1 and ending(rftop)["deleted"]


def test_lines_that_come_after_the_pod_has_succeeded_are_kept(rftop, api):
    """stern/stern#221"""
    def write_late(request):
        if request.resource == "log" and "follow" not in request.query and len(lines) < 3:
            lines.extend(api.write(f"late {len(lines)}"))

    lines = api.write("early")
    api.intercept = write_late
    process = follow(rftop, JOB)
    wait_printed(process, "early")
    api.finish()
    assert_exactly(rftop, process, ["early", "late 1", "late 2"])


def test_a_pod_that_is_never_seen_running_is_read(rftop, api):
    """stern/stern#221"""
    api.set_status("Pending", state={"waiting": {"reason": "ContainerCreating"}})
    process = follow(rftop, JOB)
    wait_said(process, "ContainerCreating")
    lines = api.write("instant")
    api.finish()
    assert_exactly(rftop, process, lines)


def test_a_burst_is_recorded_while_nobody_reads_the_output(rftop, api):
    """derailed/k9s#1483"""
    lines = api.write(*numbered(1, 200_000))
    api.finish()
    process = follow(rftop, JOB, stdout=subprocess.PIPE)
    wait_for(lambda: list(rftop.state.glob("runs/*/ending.json")), "the whole log", 120)
    assert_same(recorded(rftop), lines)
    assert_same(process.communicate()[0].decode().splitlines(), lines)


def test_a_last_line_needs_no_newline(rftop, api):
    """derailed/k9s#1846"""
    api.write("no newline", end="")
    process = follow(rftop, JOB)
    api.wait_for_stream()
    api.cuts = [len(stamp(0)) + 4]
    api.finish()
    assert_exactly(rftop, process, ["no newline"])
    (recordings(rftop)[0] / "ending.json").unlink()
    assert_exactly(rftop, follow(rftop, JOB), ["no newline"])


def test_a_node_that_cannot_follow_is_polled(rftop, api):
    """derailed/k9s#1399"""
    api.follow_error = b"failed to create fsnotify watcher: too many open files"
    api.write("one")
    api.write("t", end="")
    process = follow(rftop, JOB)
    wait_said(process, "polled: failed to create fsnotify watcher")
    api.write("wo")
    wait_printed(process, "two")
    api.finish()
    assert_exactly(rftop, process, ["one", "two"])


def test_a_log_that_the_node_has_lost_ends_with_a_marker_and_the_pods_ending(rftop, api):
    api.finish(137, "Error")
    api.pod["status"].update(reason="Evicted", message="The node was low on resource: memory.")
    api.intercept = lambda request: request.resource == "log" and not request.stream(
        [b"unable to retrieve container logs for containerd://1"])
    assert rftop.json("report", JOB)["failure"]["kind"] == "evicted"
    assert [line[:len(GAP)] for line in recorded(rftop)] == [GAP]
    assert ending(rftop)["log_complete"] is False


def test_throttling_is_waited_out(rftop, api):
    def throttle(request):
        return statuses and not request.reply(statuses.pop(), b"Not now", Retry_After=0)

    statuses = [429, 429, 503]
    lines = api.write("through")
    api.finish()
    api.intercept = throttle
    assert_exactly(rftop, follow(rftop, JOB), lines)


def test_a_stopped_rftop_catches_up_with_one_that_went_on(rftop, api):
    lines = api.write(*numbered(1, 10), step=SECOND // 2)
    first, second = follow(rftop, JOB), follow(rftop, JOB)
    for process in (first, second):
        wait_printed(process, "line 10")
    os.kill(first.pid, signal.SIGSTOP)
    lines += api.write(*numbered(11, 2000), step=SECOND // 100)
    wait_for(lambda: len(recorded(rftop)) == 2000, "the other to record", 120)
    os.kill(first.pid, signal.SIGCONT)
    lines += api.write(*numbered(2001, 4000), step=SECOND // 100)
    api.finish()
    for process in (first, second):
        assert_exactly(rftop, process, lines)


@pytest.mark.parametrize("rotated", [True, False])
def test_a_reader_that_fell_behind_says_so_if_the_log_was_rotated_meanwhile(rftop, api, rotated):
    """A kubelet two rotations behind goes from the end of its open file to the newest, in one unbroken reply."""
    api.write("prompt")
    process = follow(rftop, JOB)
    wait_printed(process, "prompt")
    os.kill(process.pid, signal.SIGSTOP)
    stopped = time.monotonic()
    with api.change():
        api.write("late")
        api.write("after the jump", step=30 * SECOND)
        if rotated:
            api.records = api.records[-1:]
    wait_for(lambda: time.monotonic() > stopped + 2.5, "it to be behind")
    os.kill(process.pid, signal.SIGCONT)
    wait_printed(process, "after the jump")
    api.finish()
    marker = f"{GAP}from 2026-03-04T05:00:00Z to 2026-03-04T05:00:30Z: rftop fell behind while the node rotated the log"
    assert_exactly(rftop, process, ["prompt", "late", *[marker] * rotated, "after the jump"])


def test_a_locked_log_holds_up_nothing_else_and_loses_no_line(rftop, api):
    lines = api.write("first")
    process = follow(rftop, JOB)
    wait_printed(process, "first")
    api.wait_for_stream()
    with open(recordings(rftop)[0] / "log.txt") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        lines += api.write("while locked")
        for _ in range(2):  # each is noticed only by a loop that is turning
            wait_for(lambda: api.watches, "a watch")
            api.end_watches()
        wait_for(lambda: api.watches, "a watch")
        assert recorded(rftop) == ["first"]
    api.finish()
    assert_exactly(rftop, process, lines)
    assert "not recording" not in process.errors()
