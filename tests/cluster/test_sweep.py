"""rftop sweep on the real cluster. The pipeline is a shell function that prints generated block lines."""
import json
import re
import signal

import yaml

from support.cluster import PATIENCE, script_job
from support.program import wait_for

# A block's time is WIDTH * COST / 100 ms, give or take half a percent. /var/mdl/starts has a line for each start.
SCRIPT = r"""
echo "$COST $WIDTH" >>/var/mdl/starts
prompts() {
  for prompt in $(seq "$1" "$2"); do
    echo "[prompt   $prompt/8] a generated scene..."
    for block in 0 1 2 3; do
      ms=$((WIDTH * COST * (995 + RANDOM % 11) / 1000))
      printf '  block %2d: DiT %7d.0 ms  VAE    0.0 ms  12 frames  %d.%02d fps\n' $block $ms \
        $((12000 / ms)) $((1200000 / ms % 100))
    done
  done
}
echo "=== [2/3] CLEAN RUN ==="
prompts 0 5
[ "$COST $WIDTH" != "$CRASH" ] || { python3 -c 'raise MemoryError("no room")'; exit 1; }
[ "$COST $WIDTH" != "$HOLD" ] || gate go
prompts 6 7
echo "=== [3/3] PROFILED RUN ==="
[ -z "$PROFILE" ] || gate never
cp /var/mdl/starts /var/mdl/archive
echo "  Done! Rolling Forcing 3-run benchmark complete"
"""


def manifest(rftop, **env):
    job = script_job(SCRIPT, **{"COST": 10, "WIDTH": 100, "CRASH": "", "HOLD": "", "PROFILE": "", **env})
    return rftop.write("job.yaml", yaml.safe_dump(job))


def starts(cluster):
    return (cluster.models / "starts").read_text().splitlines()


def statuses(rftop, name):
    result = rftop.run("report", f"sweep/{name}", "-o", "json", status=None)
    return [point["status"] for point in json.loads(result.stdout)["points"]] if result.returncode == 0 else []


def wait_for_statuses(rftop, name, *wanted):
    wait_for(lambda: statuses(rftop, name) == list(wanted), lambda: statuses(rftop, name), PATIENCE)


def names(cluster, resource):
    return sorted(each["metadata"].get("labels", {}).get("job-name", each["metadata"]["name"])
                  for each in cluster.get(resource) or [])


def test_two_by_three_through_a_kill_a_cut_and_a_crash(cluster, rftop):
    relay = cluster.relay()
    first = rftop.start("sweep", "--name", "grid", "--vary", "COST=10,20", "--vary", "WIDTH=80,96,112", "--yes",
                        manifest(rftop, HOLD="10 96", CRASH="20 80"))
    wait_for_statuses(rftop, "grid", "finished", "running", *["queued"] * 4)
    cluster.wait_for_pod("Running", job="grid-2")
    assert "already running" in rftop.run("sweep", "--resume", "grid", status=1).stderr
    first.kill()
    first.wait()
    assert "--resume grid" in " ".join(rftop.run("report", "sweep/grid").stdout.split())

    relay.cut()
    second = rftop.start("sweep", "--resume", "grid", "-o", "json")
    wait_for(lambda: "trying again" in second.errors(), second.errors, PATIENCE)
    second.send_signal(signal.SIGHUP)
    cluster.open_gate("go")
    relay.heal()
    assert second.wait(PATIENCE) == 1, second.errors()

    assert starts(cluster) == [f"{cost} {width}" for cost in (10, 20) for width in (80, 96, 112)]
    assert names(cluster, "jobs") == names(cluster, "pods") == [f"grid-{number}" for number in range(1, 7)]
    report = json.loads(second.output())
    assert report == rftop.json("report", "sweep/grid") and report["best"] == {"COST": "10", "WIDTH": "80"}
    assert [point["status"] for point in report["points"]] == ["finished"] * 3 + ["failed"] + ["finished"] * 2
    assert "MemoryError" in report["points"][3]["reason"]
    for point in report["points"]:
        true = 12000 / int(point["setup"]["COST"]) / int(point["setup"]["WIDTH"])
        assert abs(point["value"] / true - 1) < 0.01 and point["low"] < point["value"] < point["high"]
    assert not list((rftop.state / "sweeps" / "grid").glob("job-*"))


def test_a_bad_point_is_stopped_early_and_no_good_one(cluster, rftop):
    cluster.start_script("gate never", "bystander")
    result = rftop.run("sweep", "--name", "early", "--vary", "WIDTH=100,125,101", "--until", "clean", "--yes",
                       "--stop-below", 10, manifest(rftop, HOLD="10 125", PROFILE=1), timeout=PATIENCE)
    assert "not made: the profiler's traces, the run directory" in result.stdout
    good, bad, close = rftop.json("report", "sweep/early")["points"]
    assert [good["status"], bad["status"], close["status"]] == ["finished", "stopped", "finished"]
    assert abs(bad["value"] - 9.6) < 0.1 and re.match(r"(19|20)\.\d% worse than early-1", bad["reason"])
    assert names(cluster, "jobs") == names(cluster, "pods") == ["bystander"]
    saved = rftop.json("report", bad["source"])
    assert "ended early by sweep/early" in rftop.run("report", bad["source"]).stdout
    assert saved["failure"] is None and saved["objective"]["value"] == bad["value"]
    assert [(run["outcome"], run["objective"]["partial"]) for run in rftop.json("runs", "--where", "sweep=early")[
        "runs"]] == [("stopped", False), ("stopped", True), ("stopped", False)]
    again = rftop.run("sweep", "--name", "again", "--repeat", 4, "--until", "clean", "--dry-run", "job.yaml").stdout
    assert "hours), at " in again and "as in 2 earlier runs" in again


def test_a_training_job_is_stopped_against_a_baseline(cluster, rftop):
    def steps(loss):
        return "".join(f"{{'loss': {loss + step % 3 / 1000}, 'learning_rate': 1e-05, 'epoch': {step / 100}}}\n"
                       for step in range(1, 81))
    (cluster.models / "steps").write_text(steps(1.5))
    rftop.run("sweep", "--name", "fit", "--vary", "LR=1", "--stop-below", 10, "--objective", "loss", "--yes",
              "--baseline", rftop.write("base.log", steps(1)),
              rftop.write("job.yaml", yaml.safe_dump(script_job("cat /var/mdl/steps; gate never"))), timeout=PATIENCE)
    [point] = rftop.json("report", "sweep/fit")["points"]
    assert (point["status"], point["objective"]) == ("stopped", "loss") and "worse than the baseline" in point["reason"]


def test_a_detached_sweep_is_stopped_and_only_its_own_job_deleted(cluster, rftop):
    rftop.run("sweep", "--name", "away", "--repeat", 3, "--parallel", 2, "--detach", "--yes",
              manifest(rftop, HOLD="10 100"))
    try:
        cluster.wait_for_pod("Running", job="away-1")
        cluster.wait_for_pod("Running", job="away-2")
        rftop.run("relaunch", "job/away-2", "--yes", "--detach", timeout=PATIENCE)
        cluster.wait_for_pod("Running", job="away-3")
        assert "read-only" in rftop.run("stop", "sweep/away", "--yes", "--read-only", status=1).stderr
    finally:
        rftop.run("stop", "sweep/away", "--yes", timeout=PATIENCE)
    assert statuses(rftop, "away")[::2] == ["cancelled", "cancelled"]
    assert names(cluster, "jobs") == ["away-2"]
    assert "rftop/sweep" not in cluster.get("job", "away-2")["metadata"]["labels"]


def test_a_point_that_cannot_start_is_given_up(cluster, rftop):
    result = rftop.run("sweep", "--name", "big", "--vary", "memory=900Ti", "--start-timeout", 1, "--yes",
                       manifest(rftop), status=1, timeout=PATIENCE)
    assert "no node could hold the pod" in result.stdout and "did not start within" in result.stderr
    assert rftop.json("report", "sweep/big")["points"][0]["failure_kind"] == "not-started"
    assert names(cluster, "jobs") == names(cluster, "pods") == []


def test_from_the_screen(cluster, rftop, screen):
    manifest(rftop)
    view = screen(rftop.write("rf.log", "=== [2/3] CLEAN RUN ===\n"), size=(80, 24))
    view.wait("rf.log")
    view.keys("W")
    view.type("job.yaml\tpair\tWIDTH=96,80\r")
    view.wait("every dry run passed", "Sweep pair: 2 points", "pair-2  WIDTH=80", "[>Cancel<]")
    assert not cluster.get("jobs")
    view.keys("Right", "Enter")
    view.wait("sweep/pair is over. Best: WIDTH=80", seconds=PATIENCE)
