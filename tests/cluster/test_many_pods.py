"""A run is all its pods, containers and attempts."""
import json
import re

from support import cluster as local
from support.attached import follow, printed, recorded_logs, recordings, wait_printed, wait_said
from support.program import wait_for


def wait_for_condition(cluster, name, kind):
    wait_for(lambda: any(each["type"] == kind for each in cluster.get("job", name)["status"].get("conditions", [])),
             f"job/{name} to be {kind}", local.PATIENCE)


def indexed_job(script, **spec):
    job = local.script_job(script)
    job["spec"].update(completionMode="Indexed", completions=2, parallelism=2, **spec)
    return job


def judged(report):
    return report["outcome"], report["failure"] and report["failure"]["kind"]


def test_a_failed_job_is_failed_whichever_pod_or_container_ended_well(rftop, cluster):
    kinds = {"one-pod-fails": "device-oom", "sidecar-first": "device-oom", "init-fails": "not-started"}
    cluster.create(*map(local.case_job, kinds))
    watcher = {"XDG_STATE_HOME": str(rftop.directory / "watcher")}
    followers = [follow(rftop, f"job/{name}", env=watcher) for name in kinds]
    for process in followers:
        printed(process, 1)
    late = {}
    for name, kind in kinds.items():
        wait_for_condition(cluster, name, "Failed")
        late[name] = rftop.json("report", f"job/{name}")
        assert judged(late[name]) == ("failed", kind), name
    assert [run["outcome"] for run in rftop.json("runs")["runs"]] == ["failed"] * 3
    assert late["one-pod-fails"]["failure"]["pod_name"].startswith("one-pod-fails-0-")
    pods = late["one-pod-fails"]["pods"]
    assert [(pod["index"], pod["outcome"]) for pod in pods] == [(0, "failed"), (1, "succeeded")]
    text = rftop.run("report", "job/init-fails").stdout
    assert "fatal: Remote branch fuse not found" in text and "128" in text and "image" not in text

    cluster.kubectl("delete", "jobs", "--all")
    assert len(recordings(rftop)) == 3
    for name, report in late.items():
        for env in ({}, watcher):
            replayed = rftop.json("report", f"run/{name}", env=env)
            assert judged(replayed) == judged(report) and replayed["failure"]["message"] == report["failure"]["message"]
        rftop.run("export", f"run/{name}", "sent.rftop", env=watcher)
        assert {**rftop.json("report", "sent.rftop"), "source": None} == {**replayed, "source": None}
    logs = recorded_logs(rftop)
    assert ["exporter up"] in logs and ["worker done"] in logs


def test_a_relaunch_saves_every_container_and_attempt(rftop, cluster):
    job = local.case_job("restarted")
    pod = job["spec"]["template"]["spec"]
    pod["initContainers"] = [{"name": "clone", "image": "busybox:stable", "command": ["echo", "cloned"]}]
    pod["containers"].insert(0, {"name": "side", "image": "busybox:stable",
                                 "command": ["sh", "-c", "echo exporter up; exec sleep 600"]})
    cluster.create(job)
    wait_for(lambda: any(each["restartCount"] and "running" in each["state"] for pod in cluster.pods("restarted")
                         for each in pod["status"].get("containerStatuses", [])), "the second attempt", local.PATIENCE)
    output = rftop.run("relaunch", "job/restarted", "--yes", "--force", "--detach").stdout
    first, second = recordings(rftop)
    assert f"run/{second.name}" in output
    assert judged(rftop.json("report", f"run/{first.name}")) == ("failed", "device-oom")
    assert ["cloned"] in recorded_logs(rftop) and ["exporter up"] in recorded_logs(rftop)
    assert json.loads((second / "stopped.json").read_text())["how"] == "replaced"
    assert not (first / "stopped.json").exists()
    assert "Replaced" in rftop.run("report", f"run/{second.name}").stdout


def test_a_relaunch_asks_again_if_a_pod_has_started_meanwhile(rftop, cluster, screen):
    job = local.script_job("echo started; gate never")
    job["spec"]["suspend"] = True
    cluster.create(job)
    uid = cluster.get("job", local.JOB)["metadata"]["uid"]
    command = screen("relaunch", f"job/{local.JOB}", "--detach", size=(120, 50))
    dialog = screen(f"job/{local.JOB}", "--no-tap", size=(160, 48))
    dialog.wait("suspended")
    dialog.keys("R")
    command.wait("none is killed", "[y/N]")
    dialog.wait("none is killed")
    cluster.kubectl("patch", "job", local.JOB, "-p", '{"spec": {"suspend": false}}')
    cluster.wait_for_pod("Running")
    command.keys("y", "Enter")
    command.wait("A pod has started since", "Kill the running pod and replace the Job? [y/N]")
    command.keys("Enter")
    dialog.keys("Right", "Enter")
    dialog.wait("A pod has started since", "will be killed")
    assert command.wait_exit() == 1
    assert cluster.get("job", local.JOB)["metadata"]["uid"] == uid and not list(rftop.state.glob("runs/*/stopped.json"))


def test_a_replaced_pod_is_an_event_and_its_log_outlives_it(rftop, cluster):
    cluster.create(indexed_job('i=$JOB_COMPLETION_INDEX\n'
                               'if [ $i = 1 ] && mkdir /var/mdl/tried 2>&-; then\n'
                               '  echo "first of 1"; gate fail; exit 3\nfi\n'
                               'echo "pod $i"; gate end', backoffLimit=2))
    process = follow(rftop, f"job/{local.JOB}")
    wait_for(lambda: sorted(recorded_logs(rftop)) == [["first of 1"], ["pod 0"]], "both pods", local.PATIENCE)
    cluster.open_gate("fail")
    wait_for(lambda: len([log for log in recorded_logs(rftop) if log]) == 3, "the replacement", local.PATIENCE)
    cluster.kubectl("delete", "pods", "--field-selector", "status.phase=Failed")
    assert rftop.json("report", f"job/{local.JOB}", "--no-tap")["outcome"] == "running"
    cluster.open_gate("end")
    lines = [re.fullmatch(rf"\[pod/{local.JOB}-(\d)-\w+/\S+\] (.*)", line).groups() for line in printed(process)]
    assert sorted(lines) == [("0", "pod 0"), ("1", "first of 1"), ("1", "pod 1")]
    live = rftop.json("report", f"job/{local.JOB}")
    cluster.kubectl("delete", "job", local.JOB)
    replayed = rftop.json("report", "run/last")
    assert judged(live) == judged(replayed) == ("succeeded", None) and len(recordings(rftop)) == 1
    assert live["pods"] == replayed["pods"] and sorted(pod["index"] for pod in live["pods"]) == [0, 1, 1]


def test_a_job_that_is_suspended_and_resumed_is_followed_on(rftop, cluster):
    script = 'trap "exit 0" TERM; if [ -e /var/mdl/gates/again ]; then echo two; else echo one; sleep 600 & wait; fi'
    several = indexed_job(script)
    several["metadata"]["name"] = "several"
    cluster.create(local.script_job(script), several)
    one, two = follow(rftop, f"job/{local.JOB}"), follow(rftop, "job/several")
    wait_printed(one, "one")
    wait_for(lambda: recorded_logs(rftop).count(["one"]) == 3, "every pod", local.PATIENCE)
    for name in local.JOB, "several":
        cluster.kubectl("patch", "job", name, "-p", '{"spec": {"suspend": true}}')
    wait_said(two, "the Job is suspended")
    wait_said(one, "the Job is suspended")
    cluster.open_gate("again")
    for name in local.JOB, "several":
        cluster.kubectl("patch", "job", name, "-p", '{"spec": {"suspend": false}}')
    assert printed(one) == ["one", "two"]
    assert len(printed(two)) == 4


def test_the_rank_that_raised_is_named_across_the_pods_of_a_real_torchrun(rftop, cluster):
    source = cluster.start_torch(pods=2, ranks=2, STANDIN_FAULT="raise")
    process = rftop.start("follow", source)
    process.wait(3 * local.PATIENCE)
    assert process.returncode == 1, process.output()
    cluster.kubectl("delete", "job", local.JOB)
    failure = rftop.json("report", "run/last")["failure"]
    assert (failure["kind"], failure["rank"]) == ("exception", 2)
    assert "mat1 and mat2 shapes cannot be multiplied" in failure["message"]
    assert re.match(f"{local.JOB}-1-", failure["pod_name"]) and "mat1 and mat2" in process.output()


def test_a_world_that_hangs_is_named_while_another_works_on(rftop, cluster):
    job = local.torch_job(pods=2, ranks=2, STANDIN_LAYER=0.1, STANDIN_PROMPTS=200)
    local.container_of(job)["command"] = ["bash", "-ec", f"""
        [ $JOB_COMPLETION_INDEX = 1 ] || export STANDIN_FAULT=wedge STANDIN_RANK=1
        echo '=== [2/3] CLEAN RUN ==='
        PROFILE_E2E_PIPELINE=1 {local.TORCH}/bin/torchrun --nproc_per_node 2 --master_addr 127.0.0.1 \\
          /var/mdl/standin/real-torch/e2e_pipeline.py 2>&1 | tee /tmp/clean.txt"""]
    local.container_of(job).pop("args", None)
    rftop.run("launch", "--yes", "--detach", "--instrument", rftop.write("job.yaml", json.dumps(job)))
    follower = rftop.start("follow", f"job/{local.JOB}")
    said = rf"in pod ({local.JOB}-0-\w+), rank 1 is in place_shard"
    stuck = wait_for(lambda: re.search(said, follower.output()), follower.output, 2 * local.PATIENCE)[1]
    wait_for(lambda: re.search(f"likely hung: .* in pod {stuck}", follower.output()), follower.output)
    assert rftop.json("report", f"job/{local.JOB}")["silence"]["verdict"] == "hung"
    groups = rftop.json("stacks", f"job/{local.JOB}")["stacks"]
    assert (groups[0]["pod"], groups[0]["ranks"]) == (stuck, [1]) and sum(len(one["ranks"]) for one in groups) == 4
    rftop.run("stop", "--yes", f"job/{local.JOB}")
    wait_for(lambda: follower.poll() is not None, follower.output, local.PATIENCE)
    failure = rftop.json("report", "run/last")["failure"]
    assert (failure["kind"], failure["rank"], failure["pod_name"]) == ("hung", 1, stuck)


def test_a_deleted_pod_whose_replacement_is_due_is_no_failure(rftop, cluster):
    job = indexed_job('trap "exit 143" TERM; echo "pod $JOB_COMPLETION_INDEX"; sleep 600 & wait', backoffLimit=3)
    cluster.create(job)
    follow(rftop, f"job/{local.JOB}")
    wait_for(lambda: sorted(recorded_logs(rftop)) == [["pod 0"], ["pod 1"]], "both pods", local.PATIENCE)
    cluster.kubectl("delete", "pod", "-l", "batch.kubernetes.io/job-completion-index=1")
    assert rftop.json("report", f"job/{local.JOB}", "--no-tap")["outcome"] == "running"


def test_a_sidecar_that_outlasts_the_benchmark_is_told_of_and_may_yet_fail_the_job(rftop, cluster):
    job = local.script_job(": as if by torchrun; echo done")
    main = local.container_of(job)
    uploader = local.container_of(local.script_job("gate end; exit 7"))
    job["spec"]["template"]["spec"]["containers"] = [main, {**uploader, "name": "uploader"}]
    cluster.create(job)
    assert "sidecar-running: The container uploader" in rftop.run("follow", f"job/{local.JOB}").stdout
    cluster.open_gate("end")
    wait_for_condition(cluster, local.JOB, "Failed")
    report = rftop.json("report", f"job/{local.JOB}")
    assert report["outcome"] == "failed" and "sidecar-running" not in [each["code"] for each in report["warnings"]]
