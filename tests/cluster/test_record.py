"""rftop record and rftop stop against a real cluster: nobody is attached, and nothing is lost."""
import json
import os
import signal

import pytest

from support import cluster as local
from support.attached import numbered, recorded_logs, recordings
from support.program import wait_for
from support.recorder import Recorder

FAST = {"STANDIN_SPEED": 1000}
READER = [{"apiGroups": ["", "batch"], "resources": ["pods", "pods/log", "jobs", "events", "persistentvolumeclaims"],
           "verbs": ["get", "list", "watch"]}]


@pytest.fixture
def recorder(rftop, cluster):
    with Recorder(rftop) as one:
        yield one


def plain_job(script, name, **labels):
    """One whose spec says nothing of a benchmark."""
    job = local.script_job(script, name)
    job["metadata"]["labels"] = labels
    job["spec"]["template"]["spec"].pop("resourceClaims", None)
    local.container_of(job).pop("resources", None)
    return job


def ranked_job(script, name, **labels):
    return plain_job(": torchrun --nproc_per_node 2\n" + script, name, **labels)


def wait_recorded(rftop, lines):
    wait_for(lambda: lines in recorded_logs(rftop), lambda: f"{lines} in {recorded_logs(rftop)}", local.PATIENCE)


def test_a_good_a_crashing_and_a_hanging_job_are_judged_with_nobody_attached(rftop, cluster, recorder):
    """A follower watches the crash as well, and there is still one notice of it."""
    recorder.detach()
    cluster.start_standin("hanging", STANDIN_FAULT="hang", **FAST)
    cluster.start_standin("good", **FAST)
    follower = rftop.start("follow", cluster.start_standin("crashing", STANDIN_FAULT="hbm", **FAST))
    recorder.wait_notices(3, 2 * local.PATIENCE)
    assert follower.wait(local.PATIENCE) == 1
    assert [(job["job"], job["tapped"]) for job in recorder.status()["jobs"]] == [("hanging", True)]
    cluster.kubectl("delete", "jobs", "--all", "--cascade=foreground")
    wait_for(lambda: not recorder.status()["jobs"], recorder.log)
    recorder.stop()

    runs = {run["job"]: (run["outcome"], run["failure_kind"]) for run in rftop.json("runs")["runs"]}
    assert runs == {"good": ("succeeded", None), "crashing": ("failed", "device-oom"), "hanging": ("failed", "hung")}
    notices = {notice["job"]: notice for notice in recorder.notices()}
    assert len(recorder.notices()) == 3
    assert {job: notice["event"] for job, notice in notices.items()} == {
        "good": "ended", "crashing": "failed", "hanging": "hung"}
    assert notices["good"]["objective"] == rftop.json("report", notices["good"]["source"])["objective"]
    assert notices["crashing"]["failure"]["kind"] == "device-oom" and "likely hung" in notices["hanging"]["text"]
    assert rftop.json("stacks", notices["hanging"]["source"])["stacks"]


def test_only_benchmarks_are_recorded_and_only_ranks_are_tapped(rftop, cluster, recorder):
    block = "  block  1: DiT 1158.2 ms  VAE 337.9 ms  12 frames  8.02 fps"
    recorder.detach("-l", "owner=ana")
    cluster.create(ranked_job("echo ranked; gate end", "ranked", owner="ana"),
                   ranked_job("echo of bob; gate end", "of-bob", owner="bob"),
                   plain_job("echo backing up; echo 'ValueError: no'; gate end", "backup", owner="ana"),
                   plain_job(f"echo '{block}'; gate end", "known-log", owner="ana"))
    wait_for(lambda: sorted((job["job"], job["tapped"]) for job in recorder.status()["jobs"] if job["recording"]) == [
        ("known-log", False), ("ranked", True)], recorder.log, local.PATIENCE)
    wait_for(lambda: "job/known-log: the tap is off, since this Job shows no ranks" in recorder.log(), recorder.log)
    for owner in "ana", "bob":
        job = ranked_job("true", f"launched-{owner}", owner=owner)
        job["spec"]["suspend"] = True
        said = rftop.run("launch", rftop.write("job.json", json.dumps(job)), "--yes", "--force", "--detach").stderr
        assert ("takes only Jobs with owner=ana" in said) == (owner == "bob")
    cluster.open_gate("end")
    recorder.wait_notices(2, local.PATIENCE)
    cluster.wait_for_end("backup")
    recorder.stop()
    assert sorted(recorded_logs(rftop)) == [[block], ["ranked"]]
    said = rftop.run("relaunch", "job/launched-ana", "--yes", "--force", "--detach").stderr
    assert "nothing is recording job/launched-ana" in said and "rftop record --detach" in said


def test_what_ends_after_kill_9_or_while_the_token_is_expired_is_recorded_and_told(rftop, cluster, recorder):
    def issue(name):
        cluster.set_user({"token": cluster.account(READER, name)})

    issue("first")
    relay = cluster.relay()
    recorder.detach("--no-tap")
    cluster.create(ranked_job("echo line 1; gate a; echo line 2", "during-kill"),
                   ranked_job("echo one; gate b; echo two; gate c; echo three", "throughout"))
    wait_recorded(rftop, ["line 1"])
    wait_recorded(rftop, ["one"])
    os.kill(recorder.status()["pid"], signal.SIGKILL)
    wait_for(lambda: "did not end by --stop" in rftop.run("record", "--status", status=None).stdout, "it to be gone")
    cluster.open_gate("a")
    cluster.open_gate("b")
    cluster.wait_for_end("during-kill")
    recorder.detach("--no-tap")
    wait_recorded(rftop, numbered(1, 2))
    recorder.wait_notices(1, local.PATIENCE)

    cluster.kubectl("delete", "serviceaccount", "first")
    wait_for(lambda: "401" in rftop.run("report", "job/none", status=None).stderr, "the token to lapse", local.PATIENCE)
    relay.cut()  # a connection that is open outlives its token
    relay.heal()
    wait_for(lambda: "401" in (recorder.status()["problem"] or ""), recorder.log)
    cluster.open_gate("c")
    cluster.create(ranked_job("echo unseen", "during-expiry"))
    cluster.wait_for_end("during-expiry")
    issue("second")
    recorder.wait_notices(3, local.PATIENCE)
    recorder.stop()
    assert sorted(recorded_logs(rftop)) == [numbered(1, 2), ["one", "two", "three"], ["unseen"]]
    assert sorted(notice["job"] for notice in recorder.notices()) == ["during-expiry", "during-kill", "throughout"]


@pytest.mark.disruptive
def test_the_recorder_outlives_a_restart_of_the_api_server(rftop, cluster, recorder):
    recorder.detach()
    cluster.create(ranked_job("echo line 1; gate a; echo line 2; gate b; echo line 3", "before"))
    wait_recorded(rftop, ["line 1"])
    cluster.open_gate("a")
    local.control("restart", "kube-apiserver")
    wait_for(lambda: " link " in recorder.log(), recorder.log)
    cluster.open_gate("b")
    wait_for(local.is_up, "the API server to come back", 2 * local.PATIENCE)
    cluster.create(ranked_job("echo after", "after"))
    recorder.wait_notices(2, local.PATIENCE)
    recorder.stop()
    assert sorted(recorded_logs(rftop)) == [["after"], numbered(1, 3)] and len(recorder.notices()) == 2


def test_a_recording_that_is_behind_its_job_is_caught_up(rftop, cluster):
    source = cluster.start_script("echo line 1; gate end; echo line 2; exit 3")
    homes = {name: {"XDG_STATE_HOME": str(rftop.directory / name)} for name in ("report", "runs", "pull")}
    cluster.wait_for_pod("Running")
    for env in homes.values():
        assert rftop.json("report", source, "--no-tap", env=env)["outcome"] == "running"
    cluster.open_gate("end")
    cluster.wait_for_end()
    assert rftop.json("runs", "--local", env=homes["runs"])["runs"][0]["outcome"] == "incomplete"
    assert rftop.json("report", "run/last", env=homes["report"])["outcome"] == "failed"
    rftop.run("runs", env=homes["runs"])
    rftop.run("pull", "run/last", env=homes["pull"], status=None)
    cluster.kubectl("delete", "job", local.JOB)
    for env in homes.values():
        assert rftop.run("follow", "--raw", "run/last", env=env, status=1).stdout.splitlines() == numbered(1, 2)


def test_stop_saves_the_logs_the_stacks_and_the_last_words(rftop, cluster, screen):
    job = local.standin_job(STANDIN_FAULT="hang", **FAST)
    job["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 5
    job["spec"]["template"]["spec"]["containers"].append({
        "name": "side", "image": "busybox:stable",
        "command": ["sh", "-c", "trap 'echo last words; exit' TERM; echo up; sleep 600 & wait"]})
    cluster.create(job)
    source = f"job/{local.JOB}"
    cluster.wait_for_pod("Running")
    wait_for(lambda: "CLEAN RUN" in cluster.logs(), "the ranks to start", local.PATIENCE)

    assert "will be killed" in rftop.run("stop", source, "--dry-run", "--read-only").stdout
    assert "read-only" in rftop.run("stop", source, "--yes", "--read-only", status=1).stderr
    assert "Add --yes" in rftop.run("stop", source, status=2).stderr
    command = screen("stop", source, size=(120, 30))
    command.wait("Kill the running pod and delete the Job? [y/N]")
    command.keys("Enter")
    assert command.wait_exit() == 1 and cluster.pods() and not recordings(rftop)

    output = rftop.run("stop", f"pod/{cluster.pods()[0]['metadata']['name']}", "--yes").stdout
    recording, = recordings(rftop)
    assert "Saved the stacks" in output and f"It is kept as run/{recording.name}" in output
    assert not cluster.get("job", local.JOB) and not cluster.pods()
    assert ["up", "last words"] in recorded_logs(rftop)
    assert sum(len(group["ranks"]) for group in rftop.json("stacks", "run/last")["stacks"]) > 1
    assert "rftop stop deleted the Job" in rftop.run("report", "run/last").stdout

    cluster.start_script("gate never")
    assert "another has its name" in rftop.run("stop", "run/last", "--yes", status=2).stderr
    assert cluster.get("job", local.JOB)


def test_the_stop_key_asks_again_if_a_pod_has_started_meanwhile(rftop, cluster, screen, recorder):
    job = local.script_job("echo started; gate never")
    job["spec"]["suspend"] = True
    cluster.create(job)
    view = screen(f"job/{local.JOB}", "--no-tap", size=(120, 30))
    view.wait("suspended")
    view.keys("X")
    view.wait("none is killed")
    cluster.kubectl("patch", "job", local.JOB, "-p", '{"spec": {"suspend": false}}')
    cluster.wait_for_pod("Running")
    view.keys("Right", "Enter")
    view.wait("A pod has started since", "Kill and delete")
    assert cluster.get("job", local.JOB)
    view.keys("Right", "Enter")
    view.wait(f"Stopped job/{local.JOB}", seconds=local.PATIENCE)
    assert not cluster.get("job", local.JOB) and recorded_logs(rftop) == [["started"]]
    recorder.wait_notices(1)
    assert [(notice["event"], notice["text"]) for notice in recorder.notices()] == [
        ("ended", f"job/{local.JOB}: rftop stop deleted the Job")]
