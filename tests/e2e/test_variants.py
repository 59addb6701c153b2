"""--name, --branch and --set, judged by the Job that reaches the server; and what a relaunch drops of Kueue's."""
import json
import subprocess

import pytest
import yaml

from support.fake_api import JOB, Handler
from support.program import ROOT

SOUND = ROOT / "tests" / "support" / "sound_job.yaml"
URL = "https://git.example/bench.git"


@pytest.fixture
def sent(api):
    """The Jobs that the server has been asked to try. It has only job/bench, and `api.workloads` for Kueue."""
    class Trying(Handler):
        def do_POST(self):
            jobs.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.reply(201, jobs[-1])

    def intercept(request):
        if "/jobs/" in request.path:
            request.reply(*((200, api.job) if request.resource == "bench" else (404, {"reason": "NotFound"})))
        return "/jobs/" in request.path

    jobs = []
    api.intercept, api.server.RequestHandlerClass = intercept, Trying
    return jobs


def pod_of(job):
    return job["spec"]["template"]["spec"]


def job_running(script, **env):
    container = {"name": "main", "command": ["bash", "-ec", script],
                 "env": [{"name": name, "value": value} for name, value in env.items()]}
    return yaml.safe_dump({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "new"},
                           "spec": {"template": {"spec": {"containers": [container]}}}})


def git_calls(job):
    """Runs the script in bash, with a git that only prints its arguments."""
    [container] = pod_of(job)["containers"]
    env = {each["name"]: each["value"] for each in container["env"]}
    script = 'git() { echo "$*"; }\n' + container["command"][2]
    return subprocess.run(["/bin/bash", "-ec", script], env=env, text=True, capture_output=True, check=True).stdout


@pytest.mark.parametrize("script, env, calls", [
    (f'git clone -b "${{BRANCH:-main}}" {URL}', {}, f"clone -b fuse {URL}"),
    (f'git clone --branch="$REF" {URL}', {"REF": "main"}, f"clone --branch=fuse {URL}"),
    (f'BRANCH=main\ngit clone -b $BRANCH {URL}', {"BRANCH": "main"}, f"clone -b fuse {URL}"),
    (f"git clone --depth 1 \\\n  -b rf-meta {URL} src", {}, f"clone --depth 1 -b fuse {URL} src"),
    (f"git clone {URL}", {"BRANCH": "unused"}, f"clone -b fuse {URL}"),
    (f"git clone {URL}; git fetch origin old; git checkout old", {}, f"clone {URL}\nfetch origin fuse\ncheckout fuse"),
])
def test_the_branch_is_set_however_the_script_chooses_it(rftop, sent, script, env, calls):
    plan = rftop.run("launch", rftop.write("job.yaml", job_running(script, **env)), "--branch=fuse", "--dry-run").stdout
    assert git_calls(sent[0]) == calls + "\n" and "fuse" in plan


@pytest.mark.parametrize("setting, note", [
    ("BRANCH=fuse", "the script clones main whatever BRANCH is; to run fuse, use --branch fuse"),
    ("LATENT_X=96", "never mentions LATENT_X, so it matters only if a program reads it; the nearest name is LATENT_W"),
    ("RANKS=16", "line 2 of the script sets RANKS itself"),
])
def test_a_variable_that_would_do_nothing_gets_a_note(rftop, sent, setting, note):
    manifest = job_running(f"git clone -b main {URL}\nRANKS=8\nbench -n $RANKS -w ${{LATENT_W:-80}}")
    assert note in rftop.run("launch", rftop.write("job.yaml", manifest), "--set-env", setting, "--dry-run").stdout


def test_every_key_is_set(rftop, sent):
    settings = ["claim=l-trn2", "cpu=70", "memory=1Ti", "ephemeral-storage=9Gi", "image=other:2", "node=n1", "RANKS=16"]
    plan = rftop.run("launch", SOUND, "--name", "wide", *(f"--set={each}" for each in settings), "--dry-run").stdout
    pod = pod_of(sent[0])
    [container] = pod["containers"]
    assert "Create Job wide" in plan and sent[0]["metadata"]["name"] == "wide"
    assert pod["resourceClaims"][0]["resourceClaimTemplateName"] == "l-trn2"
    assert pod["nodeSelector"] == {"kubernetes.io/hostname": "n1"}
    assert container["resources"]["requests"] == container["resources"]["limits"] == {
        "cpu": "70", "memory": "1Ti", "ephemeral-storage": "9Gi"}
    assert container["image"] == "other:2" and {"name": "RANKS", "value": "16"} in container["env"]


@pytest.mark.parametrize("option, words", [
    ("--name=Wide", "cannot name a Job"), ("--branch=a;b", "branch must be"), ("--set=memory=lots", "a quantity"),
    ("--set=node-type=trn2", "The other keys are")])
def test_a_value_that_could_never_be_right_is_refused(rftop, option, words):
    assert words in rftop.run("launch", SOUND, option, status=2).stderr


def test_instrumenting_clears_only_the_greps_that_it_mends(rftop, sent):
    manifest = job_running("torchrun a.py | tee a.txt | grep fps\ntorchrun b.py | grep fps")
    launch = ("launch", rftop.write("job.yaml", manifest), "--dry-run")
    assert rftop.run(*launch).stdout.count("[grep-buffered]") == 2
    assert rftop.run(*launch, "--instrument").stdout.count("[grep-buffered]") == 1


@pytest.mark.parametrize("may_look", [True, False])
def test_a_relaunch_drops_what_kueue_added_and_keeps_the_queue(rftop, api, sent, may_look):
    own = {"nodeSelector": {"node-type": "trn2"}}
    api.job["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": "team"}
    api.job["spec"]["suspend"] = False
    api.job["spec"]["template"]["metadata"] = {"labels": {"app": "rf", "kueue.x-k8s.io/podset": "main"},
                                               "annotations": {"kueue.x-k8s.io/workload": "job-bench-1a2b3"}}
    pod_of(api.job).update(nodeSelector={**own["nodeSelector"], "flavor": "spot"}, tolerations=[{"key": "spot"}],
                           schedulingGates=[{"name": "kueue.x-k8s.io/topology"}])
    if may_look:
        api.objects["workloads"] = [{"spec": {"podSets": [{"template": {"spec": own}}]}}]
    plan = rftop.run("relaunch", JOB, "--dry-run").stdout
    assert sent[0]["metadata"]["labels"] == {"kueue.x-k8s.io/queue-name": "team"}
    assert "kueue" not in json.dumps(sent[0]["spec"]) and "suspend" not in sent[0]["spec"]
    assert ("spot" not in json.dumps(sent[0])) == ("Kueue may have added" not in plan) == may_look


def test_a_small_dialog_shows_what_matters_first(rftop, sent, screen):
    idle = {f"IDLE_{number}": "1" for number in range(9)}
    script = f"git clone -b old {URL}\n: $STEPS ${{LATENT_W:-80}}"
    rftop.write("job.yaml", job_running(script, **idle, STEPS="5", LATENT_W="96"))
    view = screen(rftop.write("rf.log", "=== [2/3] CLEAN RUN ===\n"), size=(80, 24))
    view.wait("rf.log")
    view.keys("R")
    view.type("job.yaml\r")
    text = view.wait("dry run passed")
    assert text.index("branch ") < text.index("LATENT_W") < text.index("STEPS") < text.index("name ")
    assert "IDLE" not in text
    view.keys("Tab", "Tab", "Tab", "C-u")
    view.type("fuse")
    view.keys("Down", "Down", "Down")
    view.type("-2\r")
    view.wait("Create Job new-2", "dry run passed")
    assert git_calls(sent[-1]).startswith("clone -b fuse")
