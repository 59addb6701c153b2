"""The local cluster (tests/cluster/local-cluster), and one test's own namespace in it."""
import json
import os
import pathlib
import secrets
import shutil
import subprocess
import sysconfig

import yaml

from support.program import ROOT, wait_for
from support.relay import Relay

SCRIPT = ROOT / "tests" / "cluster" / "local-cluster"
STANDIN = ROOT / "tests" / "cluster" / "standin"
STATE = pathlib.Path(os.environ.get("CLUSTER_STATE", "/var/tmp/local-cluster"))
KUBECTL = str(pathlib.Path(os.environ.get("CLUSTER_TOOLS", "/opt/local-cluster")) / "bin" / "kubectl")
TORCH = pathlib.Path(os.environ.get("CLUSTER_TORCH", "/opt/torch"))
S3_PORT = int(os.environ.get("CLUSTER_S3_PORT", "19000"))
S3_ENV = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{S3_PORT}", "AWS_REGION": "us-east-1",
          "AWS_ACCESS_KEY_ID": "localtest", "AWS_SECRET_ACCESS_KEY": "localtest-secret"}
JOB = "rolling-forcing"
PATIENCE = 120
GATE = 'gate() { until [ -e "/var/mdl/gates/$1" ]; do sleep 0.1; done; }\n'


def control(*arguments):
    """Runs local-cluster: ("up"), ("down"), ("cut"), ("heal"), ("restart", "kubelet")."""
    subprocess.run([SCRIPT, *arguments], check=True, stdout=subprocess.DEVNULL)


def kubectl(*arguments, input=None, check=True):
    """As the administrator. Returns what it printed, or None if it failed and `check` is false."""
    result = subprocess.run([KUBECTL, "--kubeconfig", STATE / "kubeconfig", "--cache-dir", STATE / "kubectl-cache",
                             *map(str, arguments)], input=input, capture_output=True, text=True, errors="replace",
                            timeout=2 * PATIENCE)
    assert result.returncode == 0 or not check, f"kubectl {arguments}: {result.stderr}"
    return result.stdout if result.returncode == 0 else None


def is_up():
    return (STATE / "kubeconfig").exists() and bool(kubectl("get", "--raw", "/readyz", check=False))


def container_of(job):
    return job["spec"]["template"]["spec"]["containers"][0]


def standin_job(name=JOB, **env):
    """The stand-in Job's manifest, with these variables set: see standin/pipeline.py."""
    job = yaml.safe_load((STANDIN / "job.yaml").read_text())
    job["metadata"]["name"] = name
    job["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 1
    values = {**{item["name"]: item["value"] for item in container_of(job)["env"]}, **env}
    container_of(job)["env"] = [{"name": key, "value": str(value)} for key, value in values.items()]
    return job


def script_job(script, name=JOB, **env):
    """The same Job running this bash script instead. `gate NAME` in it waits for Namespace.open_gate(NAME)."""
    job = standin_job(name, **env)
    container_of(job)["command"][2] = GATE + script
    return job


def case_job(name):
    """One of tests/cluster/jobs, each of which says what the right answer is."""
    return yaml.safe_load((ROOT / "tests" / "cluster" / "jobs" / f"{name}.yaml").read_text())


def torch_job(name=JOB, pods=1, ranks=2, **env):
    """The real torchrun with real collectives, in this many pods of this many ranks each. For the variables, see
    standin/real-torch/e2e_pipeline.py."""
    assert (TORCH / "bin" / "torchrun").exists(), f"PyTorch is not in {TORCH}: run {SCRIPT} install"
    text = (STANDIN / "real-torch" / "job.yaml").read_text().replace("/opt/torch", str(TORCH))
    job = yaml.safe_load(text.replace("x86_64-linux-gnu", sysconfig.get_config_var("MULTIARCH")))
    job["metadata"]["name"] = name
    job["spec"].update(completions=pods, parallelism=pods)
    job["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 1
    values = {"NODES": pods, "NPROC": ranks, **env}
    container_of(job)["env"] = [item for item in container_of(job)["env"] if item["name"] not in values] + [
        {"name": key, "value": str(value)} for key, value in values.items()]
    return job


class Namespace:
    """Has the claim "models", which pods see at /var/mdl and the test at `models`. It is the namespace of the
    kubeconfig written to `kubeconfig`, whose context is "local"."""

    def __init__(self, kubeconfig):
        self.name = f"test-{secrets.token_hex(4)}"
        self.models = STATE / "models" / self.name
        self.kubeconfig = kubeconfig
        self.config = yaml.safe_load((STATE / "kubeconfig").read_text())
        self.config["contexts"][0]["context"]["namespace"] = self.name
        self.api_port = int(self.config["clusters"][0]["cluster"]["server"].rsplit(":", 1)[1])
        self.relays = []
        self.save_config()
        shutil.copytree(STANDIN, self.models / "standin")
        (self.models / "gates").mkdir()
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.name}},
                    *self.claim("models", {"hostPath": {"path": str(self.models)}}))

    def close(self):
        for relay in self.relays:
            relay.close()
        kubectl("delete", "namespace", self.name, "--wait=false")
        self.kubectl("delete", "jobs,pods", "--all", "--wait=false", "--now", check=False)

    def kubectl(self, *arguments, **options):
        return kubectl("-n", self.name, *arguments, **options)

    def create(self, *objects):
        self.kubectl("create", "--validate=false", "-f", "-",
                     input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def get(self, resource, *arguments):
        """An object, a list of them, or None if there is no such thing."""
        found = json.loads(self.kubectl("get", resource, *arguments, "-o", "json", "--ignore-not-found") or "null")
        return found.get("items", found) if found else None

    def claim(self, name, volume):
        """A PersistentVolume with this spec, and a claim bound to it, for create()."""
        both = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
        return [{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"{self.name}-{name}"},
                 "spec": {**both, **volume, "capacity": {"storage": "10Gi"},
                          "claimRef": {"namespace": self.name, "name": name}}},
                {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name},
                 "spec": {**both, "volumeName": f"{self.name}-{name}", "resources": {"requests": {"storage": "1Gi"}}}}]

    def start_standin(self, name=JOB, **env):
        self.create(standin_job(name, **env))
        return f"job/{name}"

    def start_script(self, script, name=JOB, **env):
        self.create(script_job(script, name, **env))
        return f"job/{name}"

    def start_torch(self, name=JOB, pods=1, ranks=2, **env):
        self.create(torch_job(name, pods, ranks, **env))
        return f"job/{name}"

    def open_gate(self, name):
        (self.models / "gates" / name).touch()

    def pods(self, job=JOB):
        """Oldest first."""
        return sorted(self.get("pods", "-l", f"job-name={job}") or [], key=lambda p: p["metadata"]["creationTimestamp"])

    def wait_for_pod(self, *phases, job=JOB):
        """The name of the Job's newest pod, once that is in one of these phases; by default, once it has started."""
        def ready():
            newest = self.pods(job)[-1:]
            return newest and newest[0]["status"]["phase"] in (phases or ("Running", "Succeeded", "Failed")) and newest
        return wait_for(ready, lambda: f"a pod {phases}: {self.kubectl('get', 'pods,events')}",
                        PATIENCE)[0]["metadata"]["name"]

    def wait_for_end(self, job=JOB):
        return self.wait_for_pod("Succeeded", "Failed", job=job)

    def logs(self, job=JOB, *arguments):
        return self.kubectl("logs", f"job/{job}", *arguments)

    def save_config(self):
        """Writes `config`, after a test has changed it. A program that is starting reads the old or the new, whole."""
        draft = self.kubeconfig.with_suffix(".new")
        draft.write_text(yaml.safe_dump(self.config))
        draft.replace(self.kubeconfig)

    def relay(self, port=None):
        """A Relay to this port; by default to the API server, and the kubeconfig then goes through it."""
        self.relays.append(Relay(port or self.api_port))
        if not port:
            self.config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{self.relays[-1].port}"
            self.save_config()
        return self.relays[-1]

    def account(self, rules, name="limited"):
        """Makes a service account with a Role of these rules, and returns a token for it."""
        rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": name}}
        self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}},
                    {**rbac, "kind": "Role", "rules": rules},
                    {**rbac, "kind": "RoleBinding",
                     "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name},
                     "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": self.name}]})
        return self.kubectl("create", "token", name).strip()

    def set_user(self, user):
        self.config["users"][0]["user"] = user
        self.save_config()

    def limit_to(self, rules, name="limited"):
        """From now on the kubeconfig's user may do only this."""
        self.set_user({"token": self.account(rules, name)})
