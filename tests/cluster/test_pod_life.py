"""Why a pod waits, how it ends, and what comes after it."""
import re

from support import cluster as local
from support.attached import ending, follow, printed, recorded, recordings, wait_printed, wait_said
from support.program import wait_for


def job_with(name=local.JOB, script="echo started; gate end", job=None, pod=None, container=None):
    manifest = local.script_job(script, name)
    manifest["spec"].update(job or {})
    manifest["spec"]["template"]["spec"].update(pod or {})
    local.container_of(manifest).update(container or {})
    return manifest


def evict(cluster, job):
    pod = cluster.wait_for_pod(job=job)
    cluster.kubectl("create", "--raw", f"/api/v1/namespaces/{cluster.name}/pods/{pod}/eviction", "-f", "-",
                    input=f'{{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {{"name": "{pod}"}}}}')


def test_what_a_pod_is_waiting_for_is_shown(rftop, cluster, screen):
    cases = {
        "unschedulable": ("Unschedulable: 0/1 nodes are available", {"pod": {"nodeSelector": {"node-type": "none"}}}),
        "claim": ("FailedResourceClaimCreation",
                  {"pod": {"resourceClaims": [{"name": "cores", "resourceClaimTemplateName": "m-trn2"}]}}),
        "image": ("ErrImageNeverPull", {"container": {"image": "localhost/absent:1", "imagePullPolicy": "Never"}}),
        "mount": ('secret "absent" not found',
                  {"pod": {"volumes": [{"name": "models", "secret": {"secretName": "absent"}}]}}),
        "account": ('serviceaccount "absent" not found', {"pod": {"serviceAccountName": "absent"}}),
        "suspended": ("the Job is suspended", {"job": {"suspend": True}}),
    }
    cluster.create(*(job_with(name, **changes) for name, (_, changes) in cases.items()))
    processes = {name: follow(rftop, f"job/{name}") for name in cases}
    for name, (words, _) in cases.items():
        wait_said(processes[name], words)
    screen("job/unschedulable").wait("waiting", "Unschedulable")
    assert "Unschedulable" in rftop.run("report", "job/unschedulable", status=2).stderr
    outcomes = {run["job"]: run["outcome"] for run in rftop.json("runs")["runs"]}
    assert outcomes == {**dict.fromkeys(cases, "pending"), "suspended": "suspended"}
    pod = cluster.pods("unschedulable")[0]["metadata"]["name"]
    cluster.kubectl("delete", "job", "unschedulable", "account")
    assert printed(processes["unschedulable"], 1) == printed(processes["account"], 1) == []
    assert rftop.json("report", f"run/{pod}")["failure"]["kind"] == "not-started"


def test_the_pods_own_ending_is_shown_and_kept(rftop, cluster, screen):
    cluster.create(
        job_with("oom", "echo started; exec python3 -c 'hoard = [b\"x\" * 2 ** 20 for _ in range(4096)]'",
                 container={"resources": {"limits": {"memory": "48Mi"}}}),
        job_with("exit", "echo started; exit 7"), job_with("evicted"), job_with("deleted"), job_with("late"))
    processes = {name: follow(rftop, f"job/{name}") for name in ("oom", "exit", "evicted", "deleted", "late")}
    for process in processes.values():
        wait_printed(process, "started")
    evict(cluster, "evicted")
    cluster.kubectl("delete", "job", "deleted")
    cluster.kubectl("patch", "job", "late", "-p", '{"spec": {"activeDeadlineSeconds": 1}}')
    for process in processes.values():
        assert printed(process, 1) == ["started"]
    cluster.kubectl("delete", "jobs", "--all")
    endings = {path.name.split("-")[2]: ending(rftop, at) for at, path in enumerate(recordings(rftop))}
    assert (endings["oom"]["reason"], endings["exit"]["exit_code"]) == ("OOMKilled", 7)
    assert (endings["evicted"]["reason"], endings["late"]["reason"]) == ("Evicted", "DeadlineExceeded")
    assert endings["deleted"]["deleted"] and not endings["exit"]["deleted"]
    assert rftop.json("report", "run/-oom-")["failure"]["kind"] == "host-oom"
    screen("run/-oom-").wait("OOMKilled")


def test_a_script_that_exits_with_0_when_it_is_stopped_has_not_succeeded(rftop, cluster):
    script = "trap 'exit 0' TERM; echo '=== [2/3] CLEAN RUN ==='; {}echo started; sleep 600 & wait"
    cases = {"deleted": "", "evicted": "", "late": "", "finished": "echo 'Archive complete!'; "}
    cluster.create(*(job_with(name, script.format(more)) for name, more in cases.items()))
    processes = {name: follow(rftop, f"job/{name}") for name in cases}
    for process in processes.values():
        wait_printed(process, "started")
    evict(cluster, "evicted")
    cluster.kubectl("delete", "job", "deleted", "finished")
    cluster.kubectl("patch", "job", "late", "-p", '{"spec": {"activeDeadlineSeconds": 1}}')
    for name, process in processes.items():
        printed(process, 0 if name == "finished" else 1)
    assert [ending(rftop, at)["exit_code"] for at in range(len(cases))] == [0] * len(cases)
    kinds = {name: rftop.json("report", f"run/-{name}-")["failure"] for name in cases}
    assert {name: failure and failure["kind"] for name, failure in kinds.items()} == {
        "deleted": "killed", "evicted": "evicted", "late": "killed", "finished": None}


def test_a_retry_and_a_restart_are_new_runs(rftop, cluster):
    script = "if mkdir /var/mdl/{0} 2>/dev/null; then echo {0} one; gate on; exit 1; fi; echo {0} two"
    cluster.create(job_with("retry", script.format("retry"), job={"backoffLimit": 1}),
                   job_with("restart", script.format("restart"), job={"backoffLimit": 3},
                            pod={"restartPolicy": "OnFailure"}))
    processes = {name: follow(rftop, f"job/{name}") for name in ("retry", "restart")}
    for name, process in processes.items():
        wait_printed(process, f"{name} one")
    cluster.open_gate("on")
    for name, process in processes.items():
        assert printed(process) == [f"{name} one", f"{name} two"]
    assert sorted((recorded(rftop, at), ending(rftop, at)["exit_code"]) for at in range(4)) == [
        (["restart one"], 1), (["restart two"], 0), (["retry one"], 1), (["retry two"], 0)]


def test_a_job_made_again_is_a_new_run(rftop, cluster, screen):
    view = screen("--no-tap", cluster.start_script("echo the old run; gate never"))
    view.open("Log")
    view.wait("the old run", seconds=local.PATIENCE)
    cluster.kubectl("delete", "job", local.JOB)
    cluster.start_script("echo the new run")
    view.wait(cluster.wait_for_end()[-5:], "succeeded", seconds=local.PATIENCE)
    view.open("Log")
    assert "the old run" not in view.wait("the new run")
    wait_for(lambda: len(list(rftop.state.glob("runs/*/ending.json"))) == 2, "both endings", local.PATIENCE)
    assert sorted([recorded(rftop, 0), recorded(rftop, 1)]) == [["the new run"], ["the old run"]]


def test_a_pod_and_a_container_can_be_named(rftop, cluster):
    job = job_with(script="echo main")
    job["spec"]["template"]["spec"]["containers"].append(
        {"name": "side", "image": "busybox:stable", "command": ["echo", "side"]})
    cluster.create(job)
    pod = f"pod/{cluster.wait_for_end()}"
    assert printed(follow(rftop, pod)) == ["main"]
    assert printed(follow(rftop, pod, "-c", "side")) == ["side"]
    assert all((path / "job.json").exists() for path in recordings(rftop)) and len(recordings(rftop)) == 2
    assert "It has: bench, side" in rftop.run("report", pod, "-c", "none", status=2).stderr
    cluster.kubectl("delete", pod)
    assert printed(follow(rftop, f"job/{local.JOB}"))[0] in ("main", "side")
    cluster.kubectl("delete", "job", local.JOB)
    assert re.search(r"no Job .* last recording is run/\d", rftop.run("report", f"job/{local.JOB}", status=2).stderr)
