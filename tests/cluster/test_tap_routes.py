"""However a Job routes its ranks' output, the tap shows it live and changes nothing that the log says."""
import os
import pathlib
import re

import pytest
import yaml

from support import genroutes
from support.cluster import JOB, PATIENCE, container_of, script_job
from support.program import ROOT, wait_for
from support.tapped import BLOCK, recorded_passes

FIGURES = ("kind", "blocks", "median_fps", "reported_median_fps")
TORCH = pathlib.Path(os.environ.get("CLUSTER_TORCH", "/opt/torch"))


def attach(rftop, name):
    follower = rftop.start("follow", f"job/{name}", env={"XDG_STATE_HOME": str(rftop.directory / name)})
    wait_for(lambda: "tap      on" in follower.output(), follower.output, PATIENCE)
    return follower


def blocks_shown(follower):
    return len(re.findall(r"^\S+ block ", follower.output(), re.M))


def both_reports(cluster, rftop, name, follower):
    """Of the recording, and of the log alone."""
    follower.wait(PATIENCE)
    return (rftop.json("report", "run/last", env={"XDG_STATE_HOME": str(rftop.directory / name)}),
            rftop.report(cluster.logs(name)))


def figures(report):
    return [{key: each[key] for key in FIGURES} for each in report["passes"] if not each.get("unlogged")]


@pytest.mark.parametrize("name, kinds", [("other-tee", ["profiled", "clean"]), ("no-tee", ["clean"]),
                                         ("misnamed-file", ["clean"]), ("no-banner", ["other"])])
def test_blocks_are_live_and_the_passes_are_the_logs(cluster, rftop, name, kinds):
    """The first launch is kept from ending, and so from reaching the log, until its blocks have been shown."""
    job = yaml.safe_load((ROOT / "tests/cluster/jobs" / f"{name}.yaml").read_text())
    with open(cluster.models / "standin/pipeline.py", "a") as pipeline:
        pipeline.write('while not os.path.exists("/var/mdl/gates/shown"):\n    time.sleep(0.1)\n')
    cluster.create(job)
    follower = attach(rftop, name)
    cluster.open_gate("start")
    wait_for(lambda: blocks_shown(follower) == 21, follower.output, PATIENCE)
    assert not BLOCK.search(cluster.logs(name))
    cluster.open_gate("shown")
    tapped, alone = both_reports(cluster, rftop, name, follower)
    assert [(each["kind"], each["blocks"]) for each in tapped["passes"]] == [(kind, 21) for kind in kinds]
    assert figures(tapped) == figures(alone) and tapped["outcome"] == "succeeded"
    assert tapped["headline"]["median_fps"] == alone["headline"]["median_fps"] == pytest.approx(8.0, abs=0.2)
    assert blocks_shown(follower) == 21 * len(kinds)


def test_with_any_routing_the_tap_changes_no_figure_or_outcome(cluster, rftop):
    """ROUTE_SEEDS=FIRST,COUNT tries other scripts."""
    first, count = map(int, os.environ.get("ROUTE_SEEDS", "0,8").split(","))
    scripts = {f"seed-{seed}": genroutes.script(seed) for seed in range(first, first + count)}
    cluster.create(*(script_job(script, name) for name, script in scripts.items()))
    followers = {name: attach(rftop, name) for name in scripts}
    cluster.open_gate("start")
    tapped_blocks = 0
    for name, script in scripts.items():
        tapped, alone = both_reports(cluster, rftop, name, followers[name])
        assert (tapped["outcome"], figures(tapped)) == (alone["outcome"], figures(alone)), script
        assert tapped["headline"]["median_fps"] == alone["headline"]["median_fps"], script
        tapped_blocks += sum(len(BLOCK.findall(text)) for text in recorded_passes(rftop.directory / name).values())
    assert tapped_blocks >= 21 * count / 2


def test_an_attach_takes_only_the_running_launch_from_a_file_that_holds_several(cluster, rftop):
    job = cluster.start_script(genroutes.PRELUDE + """
echo "=== [1/2] PROFILED RUN ==="; NEURON_PROFILE_ENABLE=1 $run >>all.log 2>&1
echo "=== [2/2] CLEAN RUN ==="; STANDIN_FAULT=hang $run >>all.log 2>&1""")
    cluster.open_gate("start")
    cluster.wait_for_pod()
    wait_for(lambda: "CLEAN" in cluster.logs(), cluster.logs, PATIENCE)
    follower = attach(rftop, JOB)
    wait_for(lambda: blocks_shown(follower) >= 17, follower.output, PATIENCE)
    assert [(each["kind"], each["blocks"]) for each in rftop.json("report", job)["passes"]] == [
        ("profiled", 0), ("clean", 17)]


RANK = """
import os, sys, time
rank = int(os.environ["RANK"])
for block in range(4):
    print(f"  block {block:2d}: DiT  11{rank}{block}.0 ms  VAE  337.9 ms  12 frames   8.02 fps", file=sys.stderr)
while not os.path.exists("/var/mdl/gates/shown"):
    time.sleep(0.1)
if rank == 1:
    raise ValueError("only in its own file")
time.sleep(60)
"""


@pytest.mark.skipif(not (TORCH / "bin/torchrun").exists(), reason=f"needs PyTorch in {TORCH}")
def test_each_ranks_file_under_the_real_torchruns_log_dir(cluster, rftop):
    (cluster.models / "rank.py").write_text(RANK)
    job = script_job(f"""PATH={TORCH}/bin:$PATH; gate start; echo "=== [2/3] CLEAN RUN ==="
torchrun --nproc_per_node 2 --master_addr 127.0.0.1 --log-dir /tmp/logs --redirects 3 /var/mdl/rank.py ||
  {{ gate end; exit 1; }}""",
                     PYTHONUNBUFFERED=1)
    for name, path in (("torch", str(TORCH)), ("libraries", "/usr/lib/x86_64-linux-gnu")):
        job["spec"]["template"]["spec"]["volumes"].append({"name": name, "hostPath": {"path": path}})
        container_of(job)["volumeMounts"].append({"name": name, "mountPath": path, "readOnly": True})
    cluster.create(job)
    follower = attach(rftop, JOB)
    cluster.open_gate("start")

    def recorded():
        return "".join(recorded_passes(rftop.directory / JOB).values())

    wait_for(lambda: len(BLOCK.findall(recorded())) == 8 and blocks_shown(follower) >= 4, follower.output, PATIENCE)
    cluster.open_gate("shown")
    wait_for(lambda: "ValueError" in recorded(), recorded, PATIENCE)
    cluster.open_gate("end")
    report, alone = both_reports(cluster, rftop, JOB, follower)
    assert "ValueError" not in cluster.logs() and report["outcome"] == alone["outcome"] == "failed"
    assert report["failure"]["rank"] == 1 and "only in its own file" in report["failure"]["message"]
    assert [(each["kind"], each["blocks"]) for each in report["passes"]] == [("clean", 4)]
    assert [each["rank"] for each in report["passes"][0]["per_rank"]] == [0, 1]
