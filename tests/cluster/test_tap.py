"""The tap on the stand-in Job: live blocks, measured ranks, the same numbers, and nothing left behind."""
import os
import re
import signal

from support.cluster import JOB, PATIENCE
from support.program import wait_for
from support.tapped import BLOCK, edited_standin, inside, recorded_passes, run_files, visitors

FAST = {"STANDIN_SPEED": 1000}
BLOCKS_BEFORE_A_FAULT = 17
OWN_FILES = "find / -xdev -type f -exec ls -l {} +; find /dev/shm -type f"


def clean_pass(report):
    return next(each for each in report["passes"] if each["kind"] == "clean")


def test_a_hung_job_shows_blocks_that_its_log_lacks_and_is_reported(cluster, rftop, screen):
    """The Job is unchanged. Snapshots and a silent cut are tried while the hang takes its 30 seconds to show."""
    job = cluster.start_standin(STANDIN_FAULT="hang", **FAST)
    view = screen(job, size=(120, 40))
    view.tmux("set", "-g", "@bells", "", ";", "set-hook", "-g", "alert-bell", "set -ga @bells rang")
    view.wait("tap on", "median of 14 blocks", seconds=PATIENCE)
    assert "CLEAN RUN" in cluster.logs() and not BLOCK.search(cluster.logs())
    files = inside(cluster, OWN_FILES)

    elsewhere = {"XDG_STATE_HOME": str(rftop.directory / "elsewhere")}
    assert clean_pass(rftop.json("report", job, env=elsewhere))["blocks"] == BLOCKS_BEFORE_A_FAULT
    assert clean_pass(rftop.json("report", job))["blocks"] == BLOCKS_BEFORE_A_FAULT  # beside the monitor's recording
    untapped = rftop.json("report", "--no-tap", job, env={"XDG_STATE_HOME": str(rftop.directory / "untapped")})
    assert clean_pass(untapped)["blocks"] == 0

    view.open("Ranks")
    view.wait(*(re.compile(rf"r{rank} .* idle .* 0 +[\d.]+ Mi?B") for rank in range(8)), re.compile(r"memory \d"))
    assert "r8" not in view.text()

    raw = rftop.start("follow", "--raw", job)
    wait_for(lambda: "CLEAN RUN" in raw.output(), raw.errors)
    relay = cluster.relay()
    cut_off = rftop.start("follow", job, env=elsewhere)
    wait_for(lambda: cut_off.output().count(" block ") >= BLOCKS_BEFORE_A_FAULT, cut_off.output)
    assert raw.output() == cluster.logs()
    assert recorded_passes(rftop.directory / "elsewhere")["clean.txt"] == inside(cluster, "cat /tmp/results/clean.txt")
    raw.kill()
    relay.freeze()
    cut_off.kill()  # the API server never learns of this, so only the heartbeat can end that script

    hung = re.compile(r"likely hung: no block for \w+, all ranks idle")
    view.wait_gone(hung.search(view.wait(hung, seconds=PATIENCE))[0], PATIENCE)  # until its clock moves
    assert hung.search(view.text()) and view.fact("@bells") == "rang"
    assert visitors(cluster)
    os.kill(view.pid(), signal.SIGKILL)
    wait_for(lambda: not visitors(cluster), lambda: f"these to end: {visitors(cluster)}")
    assert inside(cluster, OWN_FILES) == files


def test_the_final_report_is_the_same_with_the_tap_on_off_and_cut(cluster, rftop):
    """The clean pass stops twice: to be cut off, and after it has gone on unseen."""
    stops = 'while IFS= read -r line; do echo "$line"; case $((++n)) in 40 | 130) gate $n ;; esac; done'
    cluster.create(edited_standin({"set +e": "gate start; set +e",
                                   "2>&1 | tee $results/clean.txt": f"2>&1 | {stops} | tee $results/clean.txt",
                                   "run_dir=": "gate end; run_dir="}, **FAST))
    job, states = f"job/{JOB}", {name: rftop.directory / name for name in ("on", "off", "cut")}
    env = {name: {"XDG_STATE_HOME": str(state)} for name, state in states.items()}
    followers = {"on": rftop.start("follow", job, env=env["on"]),
                 "off": rftop.start("follow", "--no-tap", job, env=env["off"])}
    wait_for(lambda: "tap      on" in followers["on"].output() and "bursts" in followers["off"].output(), "both",
             PATIENCE)
    relay = cluster.relay()
    cut = followers["cut"] = rftop.start("follow", job, env=env["cut"])
    wait_for(lambda: "tap      on" in cut.output(), cut.output)

    def lines(name):
        return recorded_passes(states[name]).get("clean.txt", "").count("\n")

    cluster.open_gate("start")
    wait_for(lambda: lines("cut") == 40, cut.output, PATIENCE)
    relay.cut()
    cluster.open_gate("40")
    wait_for(lambda: lines("on") == 130 and "the tap is reconnecting" in cut.output(), cut.output, PATIENCE)
    relay.heal()
    wait_for(lambda: lines("cut") == 130, cut.output, PATIENCE)
    cluster.open_gate("130")
    wait_for(lambda: all("profiler stopped" in recorded_passes(states[name]).get("profiled.txt", "")
                         for name in ("on", "cut")), "the last pass's last line", PATIENCE)
    cluster.open_gate("end")

    expected = rftop.report(cluster.kubectl("logs", "-f", job))
    assert clean_pass(expected)["blocks"] == 112
    for name, follower in followers.items():
        assert follower.wait(PATIENCE) == 0, follower.errors()
        events, told = follower.output().split("\n\n", 1)
        assert len(re.findall(r"^\S+ block ", events, re.M)) == 2 * 112 and "hung" not in events
        assert name == "cut" or "reconnecting" not in events
        assert f"{clean_pass(expected)['reported_median_fps']:.2f} fps, the median of 96" in told
        report = rftop.json("report", "run/last", env=env[name])
        for key in ("outcome", "headline", "passes", "mfu", "neffs", "priorities", "failure", "warnings"):
            assert report[key] == expected[key], (name, key)
    own = {name: text for name, text in run_files(cluster).items() if name != "per_neff_mfu.txt"}
    for name in ("on", "cut"):
        assert recorded_passes(states[name]) == own
    assert not recorded_passes(states["off"])


def test_a_traceback_that_grep_drops_outlives_the_pod(cluster, rftop):
    cluster.create(edited_standin({"set +e": "gate start; set +e", "mv $results": "gate end; exit; mv $results"},
                                  STANDIN_FAULT="hbm", **FAST))
    follower = rftop.start("follow", f"job/{JOB}")
    wait_for(lambda: "tap      on" in follower.output(), follower.output, PATIENCE)
    cluster.open_gate("start")
    wait_for(lambda: "Root Cause" in recorded_passes(rftop.state).get("clean.txt", ""), follower.output, PATIENCE)
    cluster.open_gate("end")
    assert follower.wait(PATIENCE) == 1
    assert "dit_pipeline.py" not in cluster.logs()
    cluster.kubectl("delete", "job", JOB)
    assert 'dit_pipeline.py", line 402' in recorded_passes(rftop.state)["clean.txt"]
    report = rftop.json("report", "run/last")
    assert (report["failure"]["kind"], report["failure"]["rank"]) == ("device-oom", 5)
    assert clean_pass(report)["blocks"] == BLOCKS_BEFORE_A_FAULT


def test_the_second_of_two_rftops_goes_on_recording_the_passes(cluster, rftop):
    stop = 'while IFS= read -r line; do echo "$line"; [ $((++n)) != 40 ] || gate half; done'
    cluster.create(edited_standin({"set +e": "gate start; set +e", "run_dir=": "gate end; run_dir=",
                                   "| tee $results/clean.txt": f"| {stop} | tee $results/clean.txt"}, **FAST))
    followers = []
    for _ in range(2):
        followers.append(rftop.start("follow", f"job/{JOB}"))
        wait_for(lambda: "tap      on" in followers[-1].output(), followers[-1].output, PATIENCE)
    cluster.open_gate("start")
    wait_for(lambda: recorded_passes(rftop.state).get("clean.txt", "").count("\n") == 40, followers[0].output, PATIENCE)
    followers[0].kill()
    cluster.open_gate("half")
    wait_for(lambda: len(passes := recorded_passes(rftop.state)) == 3 and all(
        text == inside(cluster, f"cat /tmp/results/{name}") for name, text in passes.items()), "the passes", PATIENCE)
    assert recorded_passes(rftop.state)["clean.txt"].count("\n") > 130


def test_without_the_tap_the_log_is_followed_and_the_bursts_are_explained(cluster, rftop):
    cluster.create(edited_standin({"set +e": "gate start; set +e"}, STANDIN_PROMPTS=2, **FAST))
    cluster.wait_for_pod("Running")
    followers = {why: rftop.start("follow", option, f"job/{JOB}", env={"XDG_STATE_HOME": str(rftop.directory / why)})
                 for why, option in (("--no-tap", "--no-tap"), ("read-only", "--read-only"))}
    wait_for(lambda: all("bursts" in each.output() for each in followers.values()), "both to attach")
    cluster.limit_to([{"apiGroups": ["", "batch"], "resources": ["jobs", "pods", "pods/log"],
                       "verbs": ["get", "list", "watch"]}])
    followers["pods/exec"] = rftop.start("follow", f"job/{JOB}")
    for why, follower in followers.items():
        wait_for(lambda: re.search(f"the tap is off .*{why}.* bursts", follower.output()), follower.output)
    assert not visitors(cluster)
    cluster.open_gate("start")
    for follower in followers.values():
        assert follower.wait(PATIENCE) == 0
        assert "the median of 12 steady blocks" in follower.output()
