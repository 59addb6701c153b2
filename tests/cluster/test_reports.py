"""`follow`, `report` and `diff` on Jobs and their recordings."""
import re
import shlex

import pytest

from support import exactlog as log
from support.cluster import script_job
from support.program import wait_for


def say(lines):
    return f"printf '%s\\n' {shlex.join(lines)}\n"


def test_follow_tells_a_job_as_it_runs_and_ends_with_its_report(rftop, cluster):
    job = cluster.start_script(say([*log.header(), log.CLEAN, *log.prompts(2)]) + "gate rest\n"
                               + say([*log.prompts(2, first=2), *log.summary(8), *log.DONE]))
    process = rftop.start("follow", job)
    wait_for(lambda: "prompt 1 block 3" in process.output(), lambda: process.output() + process.errors(), 120)
    assert re.search(r"pod +rolling-forcing-\w+, recorded as run/", process.output())
    running = rftop.json("report", "--min-fps", 1, job, status=1)
    assert running["outcome"] == "running" and running["passes"][0]["blocks"] == 8
    cluster.open_gate("rest")
    assert process.wait(120) == 0
    assert len(re.findall(r"^\S+ block ", process.output(), re.M)) == 16
    assert "\n\n8.00 fps, the median of 12 steady blocks" in process.output()
    assert rftop.run("follow", "--raw", job).stdout == cluster.logs()


def test_a_job_that_dies_is_followed_to_its_cause(rftop, cluster):
    job = cluster.start_script(say([log.CLEAN, *log.prompts(1), *log.crash()]) + "exit 1\n")
    assert "\n\nFAILED: device-oom" in rftop.run("follow", job, status=1).stdout
    result = rftop.json("report", "run/last")
    assert result["ending"]["exit_code"] == 1 and result["failure"]["before_archiving"]


@pytest.mark.parametrize("fault, kind, words", [("hbm", "device-oom", "Failed to allocate"),
                                                ("kill", "killed", "exitcode: -9")])
def test_the_standins_faults_are_diagnosed_although_the_job_completes(rftop, cluster, fault, kind, words):
    job = cluster.start_standin(STANDIN_FAULT=fault, STANDIN_SPEED=1000, STANDIN_PROMPTS=3)
    assert f"FAILED: {kind} on rank 5 during clean" in rftop.run("follow", job, status=1, timeout=300).stdout
    result = rftop.json("report", "run/last")
    failure = result["failure"]
    assert (failure["kind"], failure["rank"], result["ending"]["exit_code"]) == (kind, 5, 0)
    assert words in cluster.logs().splitlines()[failure["line"] - 1]


def test_a_retry_is_followed_as_a_new_run(rftop, cluster):
    first = say([log.CLEAN, *log.prompts(1)]) + "touch /var/mdl/tried; gate die; exit 7\n"
    job = script_job(f"if [ ! -e /var/mdl/tried ]; then\n{first}fi\n" + say(log.whole()))
    job["spec"]["backoffLimit"] = 1
    cluster.create(job)
    process = rftop.start("follow", "job/rolling-forcing")
    wait_for(lambda: "prompt 0 block 3" in process.output(), lambda: process.output() + process.errors(), 120)
    cluster.open_gate("die")
    assert process.wait(240) == 0
    assert re.search(r" retry [^\n]*\b7\b.* restart .*the median of 12 steady blocks", process.output(), re.S)


def test_diff_says_which_variables_differ_and_hides_secrets(rftop, cluster):
    base = cluster.start_script(say(log.whole()), "base", RF_RING="0", HF_TOKEN="first-hunter2")
    new = cluster.start_script(say(log.whole()), "new", RF_RING="1", HF_TOKEN="second-hunter2")
    for name in "base", "new":
        cluster.wait_for_end(name)
    assert {"name": "RF_RING", "base": "0", "new": "1"} in rftop.json("diff", base, new)["env"]
    out = rftop.run("diff", "--max-drop", 0, base, new).stdout
    assert re.search(r"env RF_RING +0 +1", out) and "hunter2" not in out
