"""Who is slow and who is stuck, under the real torchrun with real collectives."""
import json

import pytest
import yaml

from support.cluster import JOB, PATIENCE, STANDIN, script_job, torch_job
from support.program import wait_for

SOURCE = (STANDIN / "real-torch" / "e2e_pipeline.py").read_text().splitlines()
SHAPES = pytest.mark.parametrize("pods, ranks", [(1, 3), (2, 2)], ids=["one pod", "two pods"])
LAYER = 0.1  # long enough that the work, and not a busy machine's collectives, takes most of the time


def line_of(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


def launch(rftop, job):
    rftop.run("launch", "--yes", "--detach", "--instrument", rftop.write("job.yaml", yaml.safe_dump(job)))


def delete(cluster):
    cluster.kubectl("delete", "job", JOB, "--cascade=foreground")


@SHAPES
def test_the_rank_that_the_others_wait_for_is_named(cluster, rftop, pods, ranks):
    launch(rftop, torch_job(pods=pods, ranks=ranks, STANDIN_PROMPTS=2, STANDIN_LAYER=LAYER, STANDIN_SLOW=1))
    followed = rftop.run("follow", f"job/{JOB}", timeout=2 * PATIENCE).stdout
    assert "rank 1 is a straggler" in followed and f"stage (e2e_pipeline.py:{line_of('time.sleep(')})" in followed
    delete(cluster)
    rows = rftop.json("report", "run/last")["passes"][0]["per_rank"]
    assert [row["straggler"] for row in rows] == [rank == 1 for rank in range(pods * ranks)], rows
    assert min(rows, key=lambda row: row["waiting_percent"])["rank"] == 1


@SHAPES
def test_no_rank_is_named_until_one_is_stuck_and_then_it_is_remembered(cluster, rftop, pods, ranks):
    launch(rftop, torch_job(pods=pods, ranks=ranks, STANDIN_LAYER=LAYER, STANDIN_FAULT="wedge", STANDIN_RANK=2))
    others = [rank for rank in range(pods * ranks) if rank != 2]
    said = (f"rank 2 is in place_shard (e2e_pipeline.py:{line_of('Event().wait()')}); "
            f"ranks {'0 and 1' if pods == 1 else '0, 1 and 3'} wait in all_reduce")
    follower = rftop.start("follow", f"job/{JOB}")
    wait_for(lambda: said in follower.output(), follower.output, 2 * PATIENCE)
    live = rftop.run("report", f"job/{JOB}").stdout
    assert "likely hung" in live and " left" not in live
    assert follower.output().count(said) == 1
    assert "likely hung" in rftop.run("runs").stdout
    delete(cluster)
    wait_for(lambda: follower.poll() is not None, follower.output, PATIENCE)

    report = rftop.json("report", "run/last")
    assert (report["failure"]["kind"], report["failure"]["rank"], report["silence"]["verdict"]) == ("hung", 2, "hung")
    assert [row["straggler"] for row in report["passes"][0]["per_rank"]] == [False] * pods * ranks
    assert [group["ranks"] for group in report["stacks"]] == [[2], others]
    assert report["stacks"][1]["frames"][0]["function"] == "all_reduce"
    assert rftop.json("stacks", "run/last")["stacks"] == report["stacks"]
    assert "hung" in rftop.run("runs").stdout


def test_a_report_sees_a_hang_by_itself_and_a_relaunch_keeps_it(cluster, rftop):
    source = cluster.start_standin(STANDIN_FAULT="hang", STANDIN_SPEED=1000)
    cluster.wait_for_pod("Running")
    wait_for(lambda: (rftop.json("report", source)["silence"] or {}).get("verdict") == "hung",
             lambda: rftop.run("report", source).stdout, PATIENCE)
    rftop.run("relaunch", "--yes", "--detach", source)
    old = min(rftop.json("runs", "--local")["runs"], key=lambda run: run["started"])
    report = rftop.json("report", old["source"])
    assert report["failure"]["kind"] == "hung" and {group["source"] for group in report["stacks"]} == {"proc"}


# Rank 0 holds the interpreter in native code, rank 1 has no sampler, and rank 2 has no hook and would die of a signal.
STUCK = """import os, time
def in_native_code():
    os.nice(19), os.system("(sleep 3; echo ready) &"), sum(range(10 ** 15))
def in_python():
    print("ready", flush=True)
    time.sleep(1000)
time.sleep(1.5)
in_python() if os.environ["RANK"] != "0" else in_native_code()
"""
RANKS = """: torchrun is not needed here
RANK=0 python3 /var/mdl/stuck.py &
RANK=1 RFTOP_SAMPLING=off python3 /var/mdl/stuck.py &
RANK=2 python3 -I /var/mdl/stuck.py &
wait -n
"""
PY_SPY = """#!/bin/sh
printf 'Process 1: python3 (a.py:1)\\n\\nThread 9 (idle): "Thread-1"\\n    run (/a/pool.py:7)\\n'
printf 'Thread 8 (idle): "MainThread"\\n    in_python (/var/mdl/stuck.py:6)\\n    <module> (/var/mdl/stuck.py:8)\\n'
"""


def test_each_rank_gives_the_best_stack_that_it_can(cluster, rftop):
    (cluster.models / "stuck.py").write_text(STUCK)
    launch(rftop, script_job(RANKS, PATH="/var/mdl/bin:/usr/bin:/bin"))
    cluster.wait_for_pod("Running")
    wait_for(lambda: cluster.logs().count("ready") == 3, cluster.logs, PATIENCE)

    def where():
        return {rank: (group["source"], *[(frame["function"], frame["line"]) for frame in group["frames"][:1]])
                for group in rftop.json("stacks", f"job/{JOB}")["stacks"] for rank in group["ranks"]}

    assert where() == {0: ("hook", ("in_native_code", 3)), 1: ("hook", ("in_python", 6)), 2: ("proc",)}
    assert "--instrument" in rftop.run("stacks", "run/last").stdout
    (cluster.models / "bin").mkdir()
    (cluster.models / "bin" / "py-spy").write_text(PY_SPY)
    (cluster.models / "bin" / "py-spy").chmod(0o755)
    assert where()[2][1] == ("in_python", 6) and json.dumps(rftop.json("stacks", "run/last")).count("pool.py") == 0
    assert cluster.pods()[0]["status"]["phase"] == "Running"
