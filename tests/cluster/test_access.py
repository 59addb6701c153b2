"""Ways of reaching a real API server, and the Role that the manual gives for each feature."""
import contextlib
import re
import socket
import threading

import pytest
import yaml

from support import cluster as local
from support.attached import follow, printed, wait_printed, wait_said
from support.program import BINARY, ROOT, wait_for

MANUAL = (ROOT / "man" / "rftop-cluster.7").read_text()
GROUPS = {name: yaml.safe_load(rules) for name, rules in re.findall(r"^# (\w+).*\n((?:- .*\n)+)", MANUAL, re.M)}
ARCHIVE = "mkdir -p /var/mdl/runs/1; echo kept >/var/mdl/runs/1/clean.txt; echo '  Run dir: /var/mdl/runs/1'"


def test_the_first_group_is_enough_to_watch_and_none_of_it_can_go(rftop, cluster):
    job = cluster.start_script("echo started; gate end")
    cluster.limit_to(GROUPS["watch"])
    process = rftop.start("follow", "--raw", job)
    wait_said(process, "not allowed to create pods/exec")
    assert rftop.json("runs")["runs"][0]["pod"]
    cluster.open_gate("end")
    assert printed(process) == ["started"]
    for at, rule in enumerate(GROUPS["watch"]):
        cluster.limit_to([other for other in GROUPS["watch"] if other is not rule], f"without-{at}")
        said = rftop.run("report", job, status=3, env={"XDG_STATE_HOME": str(rftop.directory / str(at))}).stderr
        assert re.search(f"not allowed to (get|list) {rule['resources'][0]} in", said)


def use_events(rftop, cluster):
    job = local.script_job("true")
    job["spec"]["template"]["spec"]["serviceAccountName"] = "absent"
    cluster.create(job)
    wait_said(follow(rftop, f"job/{local.JOB}"), "FailedCreate")


def use_tap(rftop, cluster):
    process = rftop.start("follow", "--raw", cluster.start_script("gate never"))
    wait_for(lambda: re.search(r"tap +on", process.errors()), process.errors, local.PATIENCE)


def use_launch(rftop, cluster):
    manifest = rftop.write("job.yaml", yaml.safe_dump(local.script_job("echo $BRANCH; gate never")))
    rftop.run("launch", "--yes", "--detach", manifest)
    cluster.wait_for_pod()
    rftop.run("relaunch", "--yes", "--detach", "--set-env", "BRANCH=next", f"job/{local.JOB}")
    wait_printed(follow(rftop, f"job/{local.JOB}"), "next")


def use_pull(rftop, cluster, route="pod"):
    job = cluster.start_script(ARCHIVE)
    cluster.wait_for_end()
    rftop.run("pull", "--via", route, "-d", "pulled", job)
    assert (rftop.directory / "pulled" / "clean.txt").read_text() == "kept\n"


def use_volumes(rftop, cluster):
    cluster.kubectl("create", "clusterrole", cluster.name, "--verb=get", "--resource=persistentvolumes")
    cluster.kubectl("create", "clusterrolebinding", cluster.name, f"--clusterrole={cluster.name}",
                    f"--serviceaccount={cluster.name}:limited")
    use_pull(rftop, cluster, "mount")


@pytest.mark.parametrize("feature", sorted(set(GROUPS) - {"watch"}))
def test_each_feature_works_with_only_its_own_rules(rftop, cluster, feature):
    cluster.limit_to(GROUPS["watch"] + GROUPS[feature])
    globals()[f"use_{feature}"](rftop, cluster)


def test_impersonation_takes_on_the_others_rights(rftop, cluster):
    cluster.account(GROUPS["watch"])
    admin = cluster.config["users"][0]["user"]
    cluster.set_user({**admin, "as": "nobody"})
    assert 'User "nobody"' in rftop.run("runs", status=3).stderr
    cluster.set_user({**admin, "as": "nobody", "as-groups": ["system:masters"], "as-user-extra": {"a/b": ["c"]}})
    rftop.run("runs")
    cluster.set_user({**admin, "as": f"system:serviceaccount:{cluster.name}:limited"})
    rftop.run("runs")


def test_inside_a_pod_its_service_account_is_used(rftop, cluster):
    job = cluster.start_script("true")
    rftop.write("account/token", cluster.account(GROUPS["watch"]))
    rftop.write("account/namespace", cluster.name)
    rftop.write("account/ca.crt", (local.STATE / "pki" / "ca.crt").read_bytes())
    cluster.kubeconfig.unlink()
    rftop.path = "unshare"
    script = ('mount -t tmpfs run /var/run; mkdir -p /var/run/secrets/kubernetes.io; '
              'cp -r account /var/run/secrets/kubernetes.io/serviceaccount; exec "$@"')
    env = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(cluster.api_port)}
    assert job in rftop.run("--mount", "sh", "-ec", script, "-", BINARY, "runs", env=env).stdout


@pytest.fixture
def proxy(cluster):
    """An HTTP proxy that tunnels to the API server whatever it is asked for: its URL, and what it was asked."""
    relay, asked = cluster.relay(cluster.api_port), []

    def serve(listener):
        with contextlib.suppress(OSError):
            while True:
                client = listener.accept()[0]
                with client.makefile("rb", 0) as request:
                    asked.append(list(iter(lambda: request.readline().strip(), b""))[0].decode())
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                threading.Thread(target=relay.serve, args=(client,), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", asked


def test_a_proxy_and_a_server_name(rftop, cluster, proxy):
    url, asked = proxy
    entry = cluster.config["clusters"][0]["cluster"]
    entry.update({"proxy-url": url, "tls-server-name": "kubernetes"})
    cluster.save_config()
    assert printed(follow(rftop, cluster.start_script("echo through"), env={"NO_PROXY": "*"})) == ["through"]
    assert set(asked) == {f"CONNECT 127.0.0.1:{cluster.api_port} HTTP/1.1"}
