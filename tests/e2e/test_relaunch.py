"""Relaunch through faults that a real cluster cannot be made to produce, and where an action takes place."""
import json

import pytest
import yaml

from support import genlog
from support.artifacts import BELOW, USUAL, read_tree, write_tree
from support.attached import recorded, recordings
from support.fake_api import JOB, FakeApi, Handler
from support.program import wait_for

GO = ("--yes", "--force", "--detach")
TOKEN = "ghp_" + "a1B2" * 9


def accept_writes(api):
    """Lets the Job be read by name, deleted and created. `api.fault` may answer a read first."""
    def intercept(request):
        if api.fault(request):
            return True
        if request.resource == "bench":
            request.reply(*((200, api.job) if api.objects["jobs"] else (404, {"reason": "NotFound"})))
        return request.resource == "bench"

    class Writable(Handler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "dryRun" not in self.path:
                api.writes.append(self.command)
                api.objects.update(jobs=[api.job], pods=[api.pod])
            self.reply(201, body)

        def do_DELETE(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            api.writes.append(self.command)
            api.objects.update(jobs=[], pods=[])
            self.reply(200, {})

    api.writes, api.fault, api.intercept = [], lambda request: False, intercept
    api.server.RequestHandlerClass = Writable
    return api


@pytest.fixture
def ended(api):
    api.write("=== [1/3] WARMUP ===", f"  Run dir: {genlog.RUN_DIR}")
    api.finish()
    return accept_writes(api)


@pytest.fixture
def other(rftop):
    """A second cluster, whose kubeconfig has the same names."""
    server = accept_writes(FakeApi(rftop.directory / "other"))
    yield server
    rftop.end_all()
    server.close()


def answer(resource, status, body):
    return lambda request: request.resource == resource and not request.reply(status, body)


def mount(api, volume, **more):
    for spec in api.pod["spec"], api.job["spec"]["template"]["spec"]:
        spec["volumes"] = [{"name": "out", **volume}]
        spec["containers"][0]["volumeMounts"] = [{"name": "out", "mountPath": "/var/mdl", **more}]


def test_a_log_that_the_node_does_not_serve_keeps_its_job(rftop, ended):
    ended.fault = answer("log", 500, {"message": "dial tcp: connection refused"})
    result = rftop.run("relaunch", JOB, *GO, status=3)
    assert "could not save" in result.stderr and "Nothing was deleted" in result.stderr
    assert "Saved" not in result.stdout and not ended.writes
    ended.fault = lambda request: False
    assert "Saved them" in rftop.run("relaunch", JOB, *GO).stdout
    assert ended.writes == ["DELETE", "POST"] and len(recorded(rftop)) == 2


def test_a_log_that_is_gone_is_said_to_be(rftop, ended):
    ended.fault = answer("log", 200, b"unable to retrieve container logs for containerd://1")
    said = rftop.run("relaunch", JOB, *GO).stdout
    assert "no longer has the log of pod bench-7rmn6" in said and "Saved them" not in said
    assert ended.writes == ["DELETE", "POST"]


def test_the_wait_ends_though_only_the_job_cannot_be_read(rftop, ended):
    ended.fault = lambda request: ended.writes and answer("bench", 500, {"message": "etcd"})(request)
    assert "has been deleted" in rftop.run("relaunch", JOB, *GO, "--timeout", 1, status=3, timeout=60).stderr


def test_a_recording_acts_on_no_other_cluster_unless_told_to(rftop, ended, other):
    mount(ended, {"persistentVolumeClaim": {"claimName": "out"}})
    server = ended.cluster["server"]
    rftop.run("report", JOB)
    assert json.loads((recordings(rftop)[0] / "recording.json").read_text())["server"] == server
    elsewhere = {"KUBECONFIG": str(other.kubeconfig)}
    for command in ("relaunch", "run/last", *GO), ("pull", "run/last", "-d", "out"):
        result = rftop.run(*command, env=elsewhere, status=None)
        assert result.returncode and server in result.stderr and "--context" in result.stderr
    assert not other.requests
    other.objects.update(jobs=[], pods=[])
    assert "no recording of it" in rftop.run("relaunch", JOB, *GO, env=elsewhere, status=2).stderr
    rftop.run("relaunch", "run/last", "--context", "fake", *GO, env=elsewhere)
    assert other.writes == ["POST"] and not ended.writes


def test_the_namespace_of_a_launch_is_for_its_job_alone(rftop, ended, screen):
    ended.objects.update(jobs=[], pods=[])
    manifest = {**ended.job, "metadata": {"name": "bench", "namespace": "special"}}
    view = screen("launch", rftop.write("job.yaml", yaml.safe_dump(manifest)), "--yes", "--force", "--no-tap")
    view.wait("fake/special")
    view.open("Runs")
    view.wait("Jobs in fake/lab")


def test_a_listed_job_is_opened_where_it_was_listed(rftop, ended, screen):
    ended.job["status"] = {"conditions": [{"type": "Complete", "status": "True"}]}  # or it would be opened unasked
    view = screen("--no-tap")
    view.wait("Jobs in fake/lab", "7rmn6")
    ended.kubeconfig.write_text(ended.kubeconfig.read_text().replace("namespace: lab", "namespace: moved"))
    view.keys("Enter")
    wait_for(lambda: recorded(rftop), view.text)
    assert not [request.path for request in ended.requests if "moved" in request.path]


@pytest.mark.parametrize("volume", [{"nfs": {"server": "nas", "path": "/"}}, {"csi": {"driver": "example"}}])
def test_a_volume_that_is_no_claim_is_pulled_from_where_the_user_says(rftop, ended, volume):
    mount(ended, volume, subPath="team")
    write_tree(rftop.directory / "volume" / "team" / BELOW, USUAL)
    assert "--mount DIR" in rftop.run("pull", JOB, "-d", "out", status=1).stderr
    rftop.run("pull", JOB, "--mount", "volume", "-d", "out")
    assert read_tree(rftop.directory / "out") == USUAL


def test_only_what_a_pull_needs_of_a_volume_is_recorded(rftop, ended):
    mount(ended, {"persistentVolumeClaim": {"claimName": "out"}})
    spec = {"csi": {"driver": "d", "volumeAttributes": {"bucketName": "b", "key": "opensesame"}},
            "mountOptions": ["pass=opensesame,region=r", "--prefix a/", "endpoint-url http://me:opensesame@s3.test"]}
    claim, volume = answer("out", 200, {"spec": {"volumeName": "pv"}}), answer("pv", 200, {"spec": spec})
    ended.fault = lambda request: claim(request) or volume(request)
    rftop.run("report", JOB)
    assert json.loads((recordings(rftop)[0] / "volumes.json").read_text())[0]["pv"] == {
        "csi": {"driver": "d", "volumeAttributes": {"bucketName": "b"}},
        "mountOptions": ["region=r", "--prefix a/", "endpoint-url http://me:***@s3.test"]}


def test_a_secret_where_a_servers_words_are_cut_is_masked(rftop, ended):
    ended.fault = answer("bench", 500, {"message": f"{'x' * 685} {TOKEN}"})
    errors = rftop.run("relaunch", JOB, *GO, status=3).stderr
    assert "x ***" in errors and "a1B2" not in errors
