"""--instrument: every rank in the log at once, and a Job that is otherwise the same."""
import re

import yaml

from support.cluster import JOB, PATIENCE, container_of, script_job, standin_job
from support.program import wait_for
from support.tapped import BLOCK, RANK_BLOCK, edited_standin, run_files


def launch(rftop, job, *options, **more):
    manifest = rftop.write("job.yaml", yaml.safe_dump(job))
    return rftop.run("launch", "--yes", "--detach", *options, manifest, **more)


def test_every_rank_prints_and_the_jobs_own_results_stay(cluster, rftop):
    env = {"STANDIN_SLOW": 6, "STANDIN_SPEED": 1000}
    cluster.create(edited_standin({"rolling-forcing/runs": "plain"}, "plain", **env))
    launch(rftop, standin_job(**env), "--instrument")
    followed = rftop.run("follow", f"job/{JOB}").stdout
    # The others wait for the slow rank, so all print the same times, and passes this short give too few samples.
    assert "is a straggler" not in followed and "cannot tell" in followed

    for report in (rftop.json("report", "run/last"), rftop.report(cluster.logs())):
        for timed in report["passes"][1:]:
            assert [(row["rank"], row["blocks"], row["straggler"]) for row in timed["per_rank"]] == [
                (rank, 112, None) for rank in range(8)]
        clean = report["passes"][1]
        assert clean["blocks"] == 112 and abs(clean["median_fps"] - clean["reported_median_fps"]) < 0.006

    cluster.wait_for_end("plain")
    own = run_files(cluster)
    assert len(own) == 4 and own == {path.name: path.read_text() for path in cluster.models.glob("plain/*/*.txt")}
    added_or_own = re.compile(r"(?m)^(\[rank\d\] +block .*|\[rftop\] samples .*|  Run dir: .*)\n")
    logs = [added_or_own.sub("", cluster.logs(name)) for name in (JOB, "plain")]
    assert logs[0] == logs[1]


def test_the_log_itself_is_live_and_a_relaunch_can_undo_it(cluster, rftop):
    job = standin_job(STANDIN_FAULT="hang", STANDIN_SPEED=1000)

    def live_script():
        return container_of(cluster.get("job", JOB))["command"][2]

    launch(rftop, job, "--instrument")
    cluster.wait_for_pod("Running")
    wait_for(lambda: (len(BLOCK.findall(log := cluster.logs())), len(RANK_BLOCK.findall(log))) == (17, 7 * 17),
             cluster.logs, PATIENCE)
    instrumented = live_script()
    rftop.run("relaunch", "--yes", "--detach", "--instrument", f"job/{JOB}")
    assert live_script() == instrumented
    rftop.run("relaunch", "--yes", "--detach", "--no-instrument", f"job/{JOB}")
    assert live_script() == container_of(job)["command"][2]


RANK = """import logging, sys, mine
logging.getLogger("video_streaming.x").warning("  block  1: DiT 1.0 ms  VAE 1.0 ms  12 frames  8.00 fps")
print("customized by", getattr(sys, "customized", "nobody"), [entry for entry in sys.path if "rftop" in entry])
"""
STRICT = """set -euxo pipefail # torchrun is not needed here
RANK=1 python3 /var/mdl/rank.py 2>&1 | tee /dev/null | grep customized
export PYTHONPATH=/var/mdl/other:$PYTHONPATH
RANK=2 python3 /var/mdl/rank.py 2>&1 | tee /dev/null | grep customized
{ echo 1; sleep 0.3; echo 2; } | tee /dev/null | grep . | head -1
"""


def test_it_keeps_the_jobs_python_and_cannot_fail_the_job(cluster, rftop):
    for name, text in {"rank.py": RANK, "lib/mine.py": "", "lib/sitecustomize.py": "import sys; sys.customized = 'lib'",
                       "other/sitecustomize.py": "import sys; sys.customized = 'other'"}.items():
        (cluster.models / name).parent.mkdir(exist_ok=True)
        (cluster.models / name).write_text(text)
    jobs = {name: script_job(STRICT, name, PYTHONPATH="/var/mdl/lib") for name in ("usual", "locked", "no-room", "ash")}
    for name in ("locked", "no-room"):
        container_of(jobs[name])["securityContext"] = {"readOnlyRootFilesystem": True, "runAsUser": 1000}
    container_of(jobs["no-room"])["volumeMounts"].append({"name": "models", "mountPath": "/dev/shm", "readOnly": True})
    container_of(jobs["ash"])["command"][0] = "/bin/sh"
    for job in jobs.values():
        launch(rftop, job, "--instrument")
    for name in jobs:
        cluster.wait_for_end(name)
        log = cluster.logs(name)
        assert cluster.pods(name)[0]["status"]["phase"] == "Succeeded", log
        assert re.findall("(?m)^customized by (.*)", log) == ["lib []", "other []"], log
        assert RANK_BLOCK.findall(log) == ([] if name == "no-room" else ["1", "2"]), log


def test_a_job_that_it_does_not_understand_is_declined(cluster, rftop):
    job = standin_job()
    container_of(job)["command"] = ["python3", "main.py"]
    assert "cannot instrument this Job" in launch(rftop, job, "--instrument", status=2).stderr
    assert not cluster.get("job", JOB)
