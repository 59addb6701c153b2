"""Attaching to a real Job: the main path, and no line lost or repeated through each fault."""
import pathlib
import re
import subprocess

import pytest

from support import cluster as local
from support.attached import (GAP, assert_exactly, assert_same, follow, numbered, printed, recorded, recordings,
                              wait_printed, wait_said)
from support.program import BINARY, wait_for

# Counts until it is told to stop, so that it is writing during every fault however slow the machine is.
COUNTER = """python3 -c '
import itertools, os, time
for number in itertools.count(1):
    print("line", number)
    time.sleep(0.002)
    if os.path.exists("/var/mdl/gates/stop"):
        break
open("/var/mdl/count", "w").write(str(number))'"""
# The last few lines pass the kubelet's 10 MiB, so the log is rotated seconds after them. A kubelet that rotates in the
# middle of a write can split or drop a line by itself, for every client alike.
FLOOD = """flood() { python3 -c "for n in range($1): print('flood', n, 'x' * 1000)"; }
echo first; gate flood; flood 9800; gate spill; flood 9800,10100; gate rotated"""
FLOODED = [f"flood {number} {'x' * 1000}" for number in range(10100)]


def stop_counter(cluster):
    cluster.open_gate("stop")
    cluster.wait_for_end()
    return numbered(1, int((cluster.models / "count").read_text()))


def wait_for_more(rftop):
    count = len(recorded(rftop))
    wait_for(lambda: len(recorded(rftop)) > count + 100, "more lines", local.PATIENCE)


def wait_for_rotation(cluster, line):
    def rotated():
        start = cluster.kubectl("logs", f"job/{local.JOB}", "--limit-bytes=100", check=False)
        return start is not None and not start.startswith(line)
    wait_for(rotated, "the log to be rotated", local.PATIENCE)


def test_the_monitor_plots_a_running_job_and_ends_with_its_own_figures(rftop, cluster, screen):
    job = local.standin_job(STANDIN_PROMPTS=8, STANDIN_SPEED=400)
    command = local.container_of(job)["command"]
    command[2] = local.GATE + command[2].replace('echo "--- CLEAN', 'gate on; echo "--- CLEAN')
    cluster.create(job)
    view = screen(size=(120, 40))
    text = view.wait("job/rolling-forcing", "live", "48 blocks", re.compile("[\u2801-\u28ff]"), seconds=local.PATIENCE)
    assert cluster.pods()[0]["metadata"]["name"][-5:] in text and cluster.pods()[0]["status"]["phase"] == "Running"
    cluster.open_gate("on")
    cluster.wait_for_end()
    log = cluster.logs()
    median = re.search(r"MEDIAN.*?(\d+\.\d+)", log, re.I)[1]
    table = {row[0]: float(row[1]) for row in re.findall(r"^(\w{14}) +([\d.]+) +[\d.]+%", log, re.M)}
    view.wait("succeeded", f"{median} fps", "Safe targets", seconds=local.PATIENCE)
    view.keys(*"vvv")
    view.wait(max(table, key=table.get))
    assert view.quit() == 0
    cluster.kubectl("delete", "job", local.JOB, "--cascade=foreground")
    report = rftop.json("report", "run/last")
    assert report["headline"]["median_fps"] == pytest.approx(float(median), abs=0.01)
    assert {neff["id"]: neff["total_us"] for neff in report["neffs"]} == table
    assert_same(recorded(rftop), log.splitlines())


def test_cuts_a_kill_and_a_second_rftop_lose_and_repeat_nothing(rftop, cluster):
    relay = cluster.relay()
    job = cluster.start_script(COUNTER)
    process = follow(rftop, job)
    for count in (1, 2, 3):
        wait_for_more(rftop)
        relay.cut()
        wait_for(lambda: process.errors().count("reconnecting") >= count, "it to notice")
        relay.heal()
    wait_for_more(rftop)
    process.kill()
    process.wait()
    with open(recordings(rftop)[0] / "log.txt", "a") as log:
        log.write("2026-01-01T00:00:00.000000000Z half a li")
    processes = [follow(rftop, job), follow(rftop, job)]
    wait_for_more(rftop)
    lines = stop_counter(cluster)
    for process in processes:
        assert_exactly(rftop, process, lines)
    assert len(recordings(rftop)) == 1


def test_a_dead_connection_is_shown_and_replaced(rftop, cluster, screen):
    """stern/stern#6"""
    relay = cluster.relay()
    view = screen("--no-tap", cluster.start_script("echo before; gate on; echo after; gate end"), size=(160, 40))
    view.wait("live", seconds=local.PATIENCE)
    wait_for(lambda: recorded(rftop), "the first line")
    relay.freeze()
    relay.accepting = False
    cluster.open_gate("on")
    view.wait("reconnecting", "cannot reach the cluster", seconds=60)
    relay.heal()
    cluster.open_gate("end")
    view.wait("succeeded", seconds=local.PATIENCE)
    assert recorded(rftop) == ["before", "after"]


@pytest.mark.disruptive
def test_restarts_of_the_kubelet_and_the_api_server_lose_and_repeat_nothing(rftop, cluster):
    process = follow(rftop, cluster.start_script(COUNTER))
    for program in ("kubelet", "kube-apiserver"):
        wait_for_more(rftop)
        said = len(process.errors())
        local.control("restart", program)
        wait_for(lambda: re.search("reconnecting.*live", process.errors()[said:], re.S), process.errors,
                 local.PATIENCE)
    wait_for_more(rftop)
    assert_exactly(rftop, process, stop_counter(cluster))


def test_rotation_while_attached_loses_nothing_even_for_a_later_attach(rftop, cluster):
    job = cluster.start_script(f"{FLOOD}; echo after; gate end; echo last")
    process = follow(rftop, job)
    wait_printed(process, "first")
    cluster.open_gate("flood")
    wait_printed(process, FLOODED[9799])
    cluster.open_gate("spill")
    wait_for_rotation(cluster, "first")
    cluster.open_gate("rotated")
    wait_printed(process, "after")
    process.kill()
    process = follow(rftop, job)
    cluster.open_gate("end")
    assert_exactly(rftop, process, ["first", *FLOODED, "after", "last"])


def test_rotation_during_a_cut_leaves_a_gap_marker(rftop, cluster):
    relay = cluster.relay()
    process = follow(rftop, cluster.start_script(f"{FLOOD}; echo last"))
    wait_printed(process, "first")
    relay.cut()
    cluster.open_gate("flood")
    cluster.open_gate("spill")
    wait_for_rotation(cluster, "first")
    cluster.open_gate("rotated")
    relay.heal()
    first, marker, *rest = printed(process)
    assert first == "first" and marker.startswith(GAP)
    assert rest[-1] == "last" and len(rest) < len(FLOODED)
    assert "possible gap" in " ".join(rftop.run("report", "run/last").stdout.split())


def test_a_full_disk_is_a_warning_and_is_made_good(rftop, cluster):
    job = cluster.start_script("echo first; gate on; for n in $(seq 3000); do echo line $n; done; gate end")
    rftop.state.mkdir(parents=True)
    rftop.path = "unshare"
    process = rftop.start("--mount", "sh", "-ec", f'mount -t tmpfs -o size=1m disk {rftop.state}; exec "$@"', "-",
                          BINARY, "follow", "--raw", "--no-tap", job)
    wait_printed(process, "first")
    rftop.state = pathlib.Path(f"/proc/{process.pid}/root{rftop.state}")
    assert subprocess.run(["dd", "if=/dev/zero", f"of={rftop.state}/filler"], capture_output=True).returncode
    cluster.open_gate("on")
    wait_printed(process, "line 3000")
    wait_said(process, "not recording: ")
    wait_said(process, "No space left on device")  # of the log, or of another of the recording's files
    (rftop.state / "filler").unlink()
    wait_for(lambda: recorded(rftop) == ["first", *numbered(1, 3000)], "the recording to catch up")
    cluster.open_gate("end")
    assert_same(printed(process), ["first", *numbered(1, 3000)])
