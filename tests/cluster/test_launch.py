"""rftop launch and relaunch on the real cluster: what they replace, what they refuse, and how they recover."""
import http.client
import http.server
import json
import re
import shlex
import signal
import ssl
import threading

import pytest
import yaml

from support.cluster import JOB, PATIENCE, STATE, container_of, script_job, standin_job
from support.program import wait_for

RUNS_ON = ('trap "echo last words of $BRANCH; exit 1" TERM\necho "=== CLEAN RUN ==="; echo "running $BRANCH"\n'
           "gate end & wait")
READS = [{"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get"]},
         {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list"]},
         {"apiGroups": [""], "resources": ["pods/log"], "verbs": ["get"]}]


def may(*verbs):
    return READS + [{"apiGroups": ["batch"], "resources": ["jobs"], "verbs": list(verbs)}]


def idle_job(**env):
    """Suspended, so it has no pod to wait for."""
    job = script_job("true", **env)
    job["spec"]["suspend"] = True
    return job


def held_job():
    """It stays after a delete, until release()."""
    job = idle_job()
    job["metadata"]["finalizers"] = ["rftop.example/hold"]
    return job


def release(cluster):
    cluster.kubectl("patch", "job", JOB, "--type=merge", "-p", '{"metadata": {"finalizers": null}}')


def save(rftop, job, name="job.yaml"):
    return rftop.write(name, yaml.safe_dump(job))


def identity(cluster):
    """What changes if the Job is replaced, or begins to be deleted."""
    metadata = cluster.get("job", JOB)["metadata"]
    return metadata["uid"], metadata.get("deletionTimestamp")


def env_of(cluster):
    return {each["name"]: each.get("value") for each in container_of(cluster.get("job", JOB))["env"]}


def start_running(cluster):
    job = script_job(RUNS_ON)
    job["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 30
    cluster.create(job)
    pod = cluster.wait_for_pod("Running")
    wait_for(lambda: "running main" in cluster.logs(), "its first lines")
    return pod


def assert_only_new_pods(cluster):
    uid, _ = identity(cluster)
    assert all(pod["metadata"]["ownerReferences"][0]["uid"] == uid for pod in cluster.get("pods") or [])


def saved_run(output):
    return re.search(r"Saved them as (run/\S+)", output)[1]


def test_a_running_job_is_replaced_with_no_orphan_and_its_whole_log_kept(cluster, rftop):
    old_pod = start_running(cluster)
    output = rftop.run("relaunch", f"pod/{old_pod}", "--set-env", "BRANCH=fuse", "--yes", "--detach").stdout
    assert_only_new_pods(cluster)
    assert f"Replace Job {JOB} in namespace {cluster.name}, context local" in output
    assert re.search(f"Pod {old_pod} has been running .* will be killed", output)
    assert "Changes from the old Job:\n    env BRANCH: main -> fuse\nUntil" in output
    assert cluster.wait_for_pod("Running") != old_pod
    wait_for(lambda: "running fuse" in cluster.logs(), "the new pod's lines")
    assert rftop.run("follow", "--raw", saved_run(output), status=None).stdout.splitlines() == [
        "=== CLEAN RUN ===", "running main", "last words of main"]
    assert not list((rftop.state / "launches").iterdir())


def test_a_file_is_launched_followed_and_launched_again_from_its_recording(cluster, rftop):
    path = save(rftop, standin_job(STANDIN_SPEED=2000))
    written = path.read_bytes()
    output = rftop.run("launch", path, "--yes", "--set-env", "BRANCH=first").stdout
    assert f"Create Job {JOB}" in output and "env BRANCH: main -> first" in output and "succeeded" in output
    old_log, old = cluster.logs(), identity(cluster)

    output = rftop.run("launch", path, "--yes", "--detach", "--instrument").stdout
    assert_only_new_pods(cluster)
    assert "none is killed" in output and "env BRANCH: first -> main" in output
    assert "instrument: line-buffer 3" in output
    assert identity(cluster) != old and path.read_bytes() == written
    assert rftop.run("follow", "--raw", saved_run(output)).stdout == old_log
    fetched = rftop.write("fetched.yaml", cluster.kubectl("get", "job", JOB, "-o", "yaml"))
    assert "old Job:\n    instrument: kept\nThat" in rftop.run("launch", fetched, "--dry-run", "--instrument").stdout
    assert [each["rule"] for each in rftop.json("check", fetched)["findings"]] == ["claim"]
    assert "old Job:\n    instrument: removed\nThat" in rftop.run("relaunch", f"job/{JOB}", "--dry-run",
                                                                  "--no-instrument").stdout

    cluster.kubectl("delete", "job", JOB)
    assert "its newest recording" in rftop.run("relaunch", f"job/{JOB}", "--dry-run").stdout
    cluster.config["contexts"][0]["context"]["namespace"] = "default"  # the recording knows its own
    cluster.save_config()
    rftop.run("relaunch", saved_run(output), "--yes", "--detach")
    assert env_of(cluster)["BRANCH"] == "first"


def test_refusals_delete_nothing(cluster, rftop):
    cluster.create(idle_job())
    old = identity(cluster)

    def refused(*arguments, status, words, **options):
        errors = rftop.run(*arguments, "--detach", status=status, **options).stderr
        assert words in errors and identity(cluster) == old
        return errors

    misspelt, invalid, elsewhere, plain = idle_job(), idle_job(HF_TOKEN="opensesame99"), idle_job(), idle_job()
    container_of(misspelt)["imagePullPolicey"] = "Always"
    container_of(invalid)["imagePullPolicy"] = "opensesame99"
    elsewhere["metadata"]["namespace"] = "other"
    container_of(plain)["command"] = ["/bin/true"]
    refused("launch", save(rftop, misspelt), "--yes", "--force", status=1, words="imagePullPolicey")
    assert "opensesame99" not in refused("launch", save(rftop, invalid), "--yes", status=1, words="Nothing was deleted")
    refused("launch", rftop.write("job.yaml", "kind: Job\n  spec: ["), "--yes", status=2, words="job.yaml:2")
    refused("launch", save(rftop, elsewhere), "-n", cluster.name, "--yes", status=2, words='namespace "other"')
    refused("launch", save(rftop, plain), "--instrument", "--yes", status=2, words="cannot instrument")
    relaunch = ("relaunch", f"job/{JOB}")
    refused(*relaunch, "--yes", "--set-env", "NEURON_LOGICAL_NC_CONFIG=2", status=1, words="--force")
    refused(*relaunch, input="y\n", status=2, words="--yes")
    refused(*relaunch, "--yes", "--dry-run", status=0, words="")
    refused("relaunch", rftop.write("rf.log", f"job/{JOB}\n"), "--yes", status=2, words="--job NAME")
    refused("relaunch", "job/absent", "--yes", status=2, words="no job/absent")
    refused(*relaunch, "--yes", env={"XDG_STATE_HOME": str(rftop.write("a-file", ""))}, status=1,
            words="Nothing was deleted")

    rftop.run("relaunch", "rf.log", "--job", JOB, "--set-env", "NEURON_LOGICAL_NC_CONFIG=2", "--set-env", "BRANCH-",
              "--force", "--yes", "--detach")
    assert env_of(cluster)["NEURON_LOGICAL_NC_CONFIG"] == "2" and "BRANCH" not in env_of(cluster)


def test_the_role_that_it_needs(cluster, rftop):
    cluster.start_script("echo over")
    cluster.wait_for_end()
    old = identity(cluster)
    relaunch = ("relaunch", f"job/{JOB}", "--yes", "--detach")
    without_logs = [rule for rule in may("create", "delete") if rule["resources"] != ["pods/log"]]
    for name, rules, words in [("a", may("delete"), "create jobs"), ("b", without_logs, "get pods/log"),
                               ("c", may("create"), "delete jobs")]:
        cluster.limit_to(rules, name)
        errors = rftop.run(*relaunch, status=3).stderr
        assert words in errors and "Nothing was deleted" in errors and identity(cluster) == old
    cluster.limit_to(may("create", "delete"))
    rftop.run(*relaunch)
    assert identity(cluster) != old


def test_yaml_is_typed_as_kubectl_types_it(cluster, rftop):
    path = rftop.write("job.yaml", """\
kind: ConfigMap
apiVersion: v1
metadata: {name: prompts}
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: typed-}
spec:
  suspend: Yes
  backoffLimit: 0x1F
  activeDeadlineSeconds: 9007199254740993
  ttlSecondsAfterFinished: 1e3
  template:
    metadata: {annotations: {on: 12:30, 1.10: 2024-01-01}}
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1_000
      volumes: [{name: v, secret: {secretName: s, defaultMode: 0644, optional: n}}]
      initContainers:
        - &first {name: a, image: busybox, workingDir: /a, resources: {limits: {cpu: 1.5, memory: 10Gi}}}
      containers:
        - {workingDir: /b, <<: *first, name: b}
""".replace("\n", "\r\n").encode("utf-16"))
    output = rftop.run("launch", path, "--yes", "--detach").stdout
    assert "not applied: ConfigMap/prompts (line 1)" in output and not cluster.get("configmap", "prompts")
    cluster.kubectl("create", "-f", path)
    specs = [job["spec"] for job in cluster.get("jobs")]
    for spec in specs:
        del spec["selector"], spec["template"]["metadata"]["labels"]
    assert len(specs) == 2 and specs[0] == specs[1]
    assert cluster.get("job", re.search(r"Created job/(\S+)", output)[1])


def test_the_question_defaults_to_no_and_is_about_one_job(cluster, rftop, screen):
    cluster.create(idle_job())
    old = identity(cluster)
    path = save(rftop, idle_job(BRANCH="mine"))
    for key in "Enter", "C-c", "C-d":
        view = screen("launch", path, "--detach", size=(120, 50))
        view.wait("env BRANCH: main -> mine", "[y/N]")
        view.keys(key)
        assert view.wait_exit() == 1 and identity(cluster) == old

    view = screen("launch", path, "--detach")
    view.wait("[y/N]")
    cluster.kubectl("delete", "job", JOB)
    cluster.create(idle_job(BRANCH="a-colleagues"))
    theirs = identity(cluster)
    view.keys("y", "Enter")
    assert view.wait_exit() == 1 and identity(cluster) == theirs
    view.wait("another Job named")

    view = screen(shell=f"cat job.yaml | {shlex.quote(rftop.path)} launch - --detach")
    view.wait("[y/N]")
    view.keys("y", "Enter")
    assert view.wait_exit() == 0 and env_of(cluster)["BRANCH"] == "mine"


def start_and_hold(cluster, rftop, *options):
    process = rftop.start("relaunch", f"job/{JOB}", "--set-env", "HF_TOKEN=opensesame99", "--yes", "--detach", *options)
    wait_for(lambda: "Waiting for job" in process.output(), lambda: process.output() + process.errors())
    return process


@pytest.mark.parametrize("fault", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "timeout", "create-refused"])
def test_after_the_delete_it_says_how_to_finish(cluster, rftop, fault):
    cluster.create(held_job())
    admin = cluster.config["users"][0]["user"]
    if fault == "create-refused":
        cluster.limit_to(may("create", "delete"))
    process = start_and_hold(cluster, rftop, *(["--timeout", 1] if fault == "timeout" else []))
    if fault.startswith("SIG"):
        process.send_signal(getattr(signal, fault))
    elif fault == "create-refused":
        cluster.kubectl("patch", "role", "limited", "--type=merge", "-p", json.dumps({"rules": may("delete")}))
        wait_for(lambda: not cluster.kubectl("auth", "can-i", "create", "jobs", "--as",
                                             f"system:serviceaccount:{cluster.name}:limited", check=False), "the Role")
        release(cluster)
    status = process.wait(PATIENCE)
    [saved] = (rftop.state / "launches").iterdir()
    assert str(saved) in process.output() and "opensesame99" not in process.output() + process.errors()
    assert (saved.stat().st_mode & 0o777, saved.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    command = ["rftop", "launch", saved]
    if fault != "SIGKILL":
        assert status == (3 if fault == "create-refused" else 1) and "has been deleted" in process.errors()
        command = shlex.split(process.errors().splitlines()[-1])
    if fault != "create-refused":
        release(cluster)
    cluster.set_user(admin)
    rftop.run(*command[1:], "--yes", "--detach")
    assert env_of(cluster)["HF_TOKEN"] == "opensesame99" and not identity(cluster)[1]


def test_a_cut_after_the_delete_is_ridden_out(cluster, rftop):
    cluster.create(held_job())
    relay = cluster.relay()
    process = start_and_hold(cluster, rftop)
    relay.cut()
    wait_for(lambda: "Trying again" in process.output(), "it to notice")
    release(cluster)
    relay.heal()
    assert process.wait(PATIENCE) == 0 and "HF_TOKEN" in env_of(cluster)


class Forwarder(http.server.BaseHTTPRequestHandler):
    """Passes requests on to the real server, notes their methods, and loses the replies to the first real writes."""

    def forward(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream = http.client.HTTPSConnection("127.0.0.1", self.server.api_port, context=self.server.tls)
        upstream.request(self.command, self.path, body or None, {"Content-Type": "application/json"})
        reply = upstream.getresponse()
        content = reply.read()
        kind = "dry run" if "dryRun" in self.path else self.command
        self.server.seen.append(kind)
        if kind in ("GET", "dry run") or self.server.seen.count(kind) > 1:
            self.send_response(reply.status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_DELETE = forward


@pytest.fixture
def requests_seen(cluster):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        server.api_port, server.seen = cluster.api_port, []
        server.tls = ssl.create_default_context(cafile=STATE / "pki" / "ca.crt")
        server.tls.load_cert_chain(STATE / "pki" / "admin.crt", STATE / "pki" / "admin.key")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cluster.config["clusters"][0]["cluster"] = {"server": f"http://127.0.0.1:{server.server_port}"}
        cluster.save_config()
        yield server.seen
        server.shutdown()


def test_writes_whose_replies_are_lost_make_one_job(cluster, rftop, requests_seen):
    cluster.create(idle_job())
    rftop.run("launch", save(rftop, idle_job(BRANCH="new")), "--yes", "--detach")
    assert [kind for kind in requests_seen if kind != "GET"] == ["dry run", "dry run", "DELETE", "DELETE", "POST"]
    assert env_of(cluster)["BRANCH"] == "new"


def test_read_only_sends_no_write(cluster, rftop, requests_seen):
    cluster.create(idle_job())
    path = save(rftop, idle_job(BRANCH="new"))
    assert "read-only" in rftop.run("launch", path, "--yes", "--force", "--read-only", status=1).stderr
    rftop.write("config/rftop/config.yaml", "contexts:\n  local: {read-only: true}\n")
    assert "read-only" in rftop.run("relaunch", f"job/{JOB}", "--yes", status=1).stderr
    output = rftop.run("launch", path, "--dry-run").stdout
    assert "old Job:\n    env BRANCH: main -> new\n  Note" in output and "not asked for a dry run" in output
    assert set(requests_seen) == {"GET"}


def test_the_dialog_relaunches_while_the_monitor_goes_on(cluster, rftop, screen):
    job = script_job(RUNS_ON + "\ntorchrun e2e_pipeline.py | tee clean.txt | grep fps", HF_TOKEN="opensesame99")
    cluster.create(job)
    old_pod, old = cluster.wait_for_pod("Running"), identity(cluster)
    view = screen(f"job/{JOB}", size=(80, 24))
    view.wait(old_pod[-5:])
    view.keys("R")
    text = view.wait("dry run passed", "[x] Instrument", "instrument: line-buffer 1", "will be killed", "[>Cancel<]",
                     cluster.name, "context local")
    assert "opensesame99" not in text
    view.keys("Enter")
    view.wait_gone("Cancel")
    assert identity(cluster) == old

    view.keys("R")
    view.wait("dry run passed")
    view.keys("Tab", "Tab", "Tab", "C-u")
    view.type("fuse\r")
    view.wait("env BRANCH: main -> fuse", "dry run passed", "[>Cancel<]")
    view.keys("Right", "Enter")
    view.wait(f"Created job/{JOB}", seconds=PATIENCE)
    assert_only_new_pods(cluster)
    view.wait(cluster.wait_for_pod("Running")[-5:])
    assert env_of(cluster)["BRANCH"] == "fuse"
    assert "--line-buffered" in container_of(cluster.get("job", JOB))["command"][2]


def test_the_dialog_on_a_saved_log_must_be_told_and_quitting_says_how_to_finish(cluster, rftop, screen):
    cluster.create(held_job())
    old = identity(cluster)
    save(rftop, idle_job(NEURON_LOGICAL_NC_CONFIG=2))
    view = screen(rftop.write("rf.log", "=== [2/3] CLEAN RUN ===\n"), size=(160, 48))
    view.wait("rf.log")
    view.keys("R")
    view.wait("Say what to launch")
    view.type("job.yaml\r")
    view.wait("Error: ", "[ ] Force", "not ready")
    view.keys("Right", "Enter", "Up", "Up", "Space")
    view.wait("[x] Force", "dry run passed")
    assert identity(cluster) == old
    view.keys("Down", "Down", "Enter")
    view.wait("Waiting for job")
    view.keys("q", "y")
    view.wait_exit()
    view.wait("has been deleted", "rftop launch --force --context local")


def test_a_variant_starts_beside_the_old_job_and_another_branch_is_said_at_once(cluster, rftop):
    cluster.start_script('echo "│ branch : main (requested: main)"; gate end')
    old = identity(cluster)
    process = rftop.start("relaunch", f"job/{JOB}", "--name", "other", "--branch", "fuse", "--set", "cpu=10m", "--yes")
    wait_for(lambda: "The Job asked for branch fuse but ran main." in process.output(), process.output, PATIENCE)
    assert identity(cluster) == old
    assert "wrong-branch" in [each["code"] for each in rftop.json("report", "job/other")["warnings"]]
    assert container_of(cluster.get("job", "other"))["resources"]["requests"] == {"cpu": "10m"}


def test_the_plan_says_what_the_pod_lacks_or_that_it_could_not_look(cluster, rftop):
    job = idle_job()
    container_of(job)["envFrom"] = [{"secretRef": {"name": "tokens"}}]
    job["spec"]["template"]["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"] = "modles"
    launch = ("launch", save(rftop, job), "--dry-run", "--set", "ephemeral-storage=500Ti", "--set", "claim=l-trn9")
    plan = rftop.run(*launch).stdout
    assert re.search("no node could hold the pod: .*ephemeral-storage.*allocatable", plan)
    assert all(f"{each} does not exist" in plan for each in ("secret tokens", "claim modles", "template l-trn9"))
    assert "never start" not in rftop.run("launch", save(rftop, idle_job(), "sound.yaml"), "--dry-run").stdout
    cluster.limit_to(may("create"))
    plan = rftop.run(*launch).stdout
    assert "never start" not in plan and re.search("could not check the nodes, .*secret tokens: .*permission", plan)
