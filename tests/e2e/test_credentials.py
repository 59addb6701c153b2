"""The kubeconfig as kubectl reads it, and the credentials in it."""
import base64
import json
import os
import socket
import ssl

import pytest
import yaml

from support.attached import assert_exactly, follow, wait_printed, wait_said
from support.fake_api import JOB, make_certificate

API_TLS = True
V1 = "client.authentication.k8s.io/v1"


def plugin(rftop, script="", version=V1, **status):
    """A user whose plugin runs the script, then gives the token in the file `token`. It logs its input to `calls`."""
    reply = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "%s", **status}})
    rftop.write("token", "good")
    rftop.write("bin/login", f"#!/bin/sh\ncd {rftop.directory}\necho \"$KUBERNETES_EXEC_INFO\" >>calls\n{script}\n"
                             f"printf '{reply}' \"$(cat token)\"\n").chmod(0o755)
    return {"exec": {"apiVersion": version, "command": "bin/login", "env": None}}


def calls(rftop):
    return [json.loads(line) for line in (rftop.directory / "calls").read_text().splitlines()]


def assert_reaches(rftop, *arguments, **options):
    assert [run["source"] for run in rftop.json("runs", *arguments, cwd="/", **options)["runs"]] == [JOB]


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.encode("utf-16-be"),
    lambda text: ("# saved by hand\n---\n" + text.replace("\n", "  \n\n") + "...\n").encode(),
    lambda text: text.rstrip().encode(),
    lambda text: json.dumps(yaml.safe_load(text), indent="\t").encode(),
], ids=["crlf", "bom", "powershell", "utf-16-be", "blank-rows", "no-last-newline", "json"])
def test_a_kubeconfig_is_read_however_it_was_saved(rftop, api, save):
    api.tokens = {"good"}
    api.set_user({"token": "good"})
    api.kubeconfig.write_bytes(save(api.kubeconfig.read_text()))
    assert_reaches(rftop)


def test_files_are_merged_and_paths_are_relative_to_their_own(rftop, api):
    api.tokens = {"good"}
    config = api.set_user({"token": "from the later file"})
    rftop.write("one/token", "good\r\n".encode("utf-16"))
    rftop.write("two/ca.crt", api.certificate.read_bytes())
    config["clusters"][0]["cluster"] = {"server": api.cluster["server"], "certificate-authority": "ca.crt"}
    one = rftop.write("one/config", yaml.safe_dump({"users": [{"name": "me", "user": {"tokenFile": "token"}}]}))
    two = rftop.write("two/config", yaml.safe_dump(config))
    assert_reaches(rftop, env={"KUBECONFIG": f"{one}::{rftop.directory}/missing:{two}:{one}"})


def test_the_home_kubeconfig_and_the_options(rftop, api):
    config = api.set_user({})
    api.kubeconfig.unlink()
    path = rftop.write(".kube/config", yaml.safe_dump({**config, "current-context": "gone"}))
    assert_reaches(rftop, "--context", "fake", "-n", "other", env={"KUBECONFIG": ""})
    assert "/namespaces/other/" in api.requests[-1].path
    assert_reaches(rftop, "--context", "fake", "--kubeconfig", path)
    assert 'The nearest is "fake"' in rftop.run("report", JOB, "--kubeconfig", path, "--context", "fak",
                                                status=2).stderr


@pytest.mark.parametrize("user, words", [
    ({"client-certificate-data": "bm90IFBFTQ=="}, "not the base64 of a PEM"),
    ({"client-certificate": "server.crt"}, "has no key"),
    ({"client-key": "missing.key"}, "missing.key"),
    ({"token": 1234}, "in quotes"),
    ({"as-groups": ["admins"]}, "need a user"),
    ({"exec": {"apiVersion": V1 + "alpha1", "command": "true"}}, "apiVersion must be"),
])
def test_a_mistake_is_named_with_its_file_and_line(rftop, api, user, words):
    api.set_user(user)
    said = rftop.run("report", JOB, status=2).stderr
    assert words in said and f"{api.kubeconfig}:" in said


def test_a_client_certificate_from_the_kubeconfig_or_a_plugin(rftop, api):
    certificate, key = make_certificate(rftop.directory, "client")
    api.tls.load_verify_locations(certificate)
    api.tls.verify_mode = ssl.CERT_REQUIRED
    rftop.run("runs", status=3)
    api.set_user({"client-certificate": "client.crt", "client-key-data": base64.encodebytes(key.read_bytes()).decode()})
    assert_reaches(rftop)
    status = {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()}
    rftop.write("reply", json.dumps({"apiVersion": V1, "status": status}))
    api.set_user(plugin(rftop, "exec cat reply"))
    assert_reaches(rftop)


def test_only_the_named_authority_and_name_are_trusted(rftop, api):
    for change, status in [({"tls-server-name": "api.test"}, 0), ({"tls-server-name": "other.test"}, 3),
                           ({"tls-server-name": None, "certificate-authority-data": None}, 3),
                           ({"insecure-skip-tls-verify": True}, 0)]:
        api.cluster.update(change)
        api.set_user({})
        assert ("certificate authority" in rftop.run("runs", status=status).stderr) == bool(status)


def test_a_servers_path_is_a_prefix(rftop, api):
    api.cluster["server"] += "/k8s/clusters/c-1/"
    api.set_user({})
    assert_reaches(rftop)
    assert all(request.path.startswith("/k8s/clusters/c-1/api") for request in api.requests)


@pytest.mark.parametrize("version", [V1, V1 + "beta1"])
def test_a_plugin_is_run_once_and_told_its_version(rftop, api, version):
    user = plugin(rftop, 'test "$1 $PROFILE" = "--role lab" || exit 1; echo noise >&2', version)
    user["exec"].update(args=["--role"], env=[{"name": "PROFILE", "value": "lab"}], provideClusterInfo=True)
    api.tokens = {rftop.write("token", "k" * 16384).read_text()}
    api.set_user(user)
    assert rftop.run("runs", env={"PROFILE": "other"}, cwd="/").stderr == ""
    [info] = calls(rftop)
    assert (info["apiVersion"], info["spec"]["interactive"]) == (version, False)
    assert info["spec"]["cluster"]["server"] == api.cluster["server"]


def test_an_expired_token_is_not_sent(rftop, api):
    api.set_user(plugin(rftop, "wc -l <calls >token", expirationTimestamp="2020-01-01T00:00:00Z"))
    api.finish()
    rftop.run("report", JOB)
    tokens = [request.headers["Authorization"] for request in api.requests if request.resource == "log"]
    assert len(set(tokens)) == len(tokens) > 1


def test_a_token_refused_before_its_expiry_costs_one_run_of_the_plugin(rftop, api):
    """kubernetes-sigs/aws-iam-authenticator#401"""
    api.tokens = {"good"}
    api.set_user(plugin(rftop, expirationTimestamp="2199-01-01T00:00:00Z"))
    lines = api.write("before")
    process = follow(rftop, JOB)
    wait_printed(process, "before")
    api.wait_for_stream()
    with api.change():
        api.tokens = {rftop.write("token", "fresh").read_text()}
        api.end_streams()
        lines += api.write("during")
    wait_printed(process, "during")
    api.finish()
    assert_exactly(rftop, process, lines)
    assert len(calls(rftop)) == 2


def test_a_lapsed_login_is_shown_and_waited_out(rftop, api):
    api.tokens = {"good"}
    api.set_user(plugin(rftop, "test -e lapsed && echo 'The SSO session has expired' >&2 && exit 255"))
    lines = api.write("before")
    process = follow(rftop, JOB)
    api.wait_for_stream()
    lapsed = rftop.write("lapsed", "")
    with api.change():
        api.tokens = {rftop.write("token", "fresh").read_text()}
        api.end_streams()
        lines += api.write("during")
    wait_said(process, "reconnecting: the credential plugin login failed: The SSO session has expired")
    lapsed.unlink()
    api.finish()
    assert_exactly(rftop, process, lines)


def test_a_plugin_that_waits_neither_blocks_the_screen_nor_outlives_it(rftop, api, screen):
    api.set_user(plugin(rftop, "echo $$ >pid; echo scribble 2>/dev/null >/dev/tty; echo 'Enter code WXYZ' >&2; "
                               "exec sleep 600"))
    view = screen(JOB)
    assert "scribble" not in view.wait("Enter code WXYZ")
    assert view.quit() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(int((rftop.directory / "pid").read_text()), 0)


@pytest.mark.parametrize("script, words", [("echo secret-token; exit", "did not print JSON"),
                                           ("echo '{\"apiVersion\": \"v9\"}'; exit", "answered as v9"),
                                           ("echo 'no profile' >&2; exit 1", "failed: no profile")])
def test_a_plugins_trouble_is_explained(rftop, api, script, words):
    api.set_user(plugin(rftop, script))
    said = rftop.run("report", JOB, status=3).stderr
    assert words in said and "secret-token" not in said


def test_refusals_say_what_was_refused(rftop, api):
    api.intercept = lambda request: request.resource == "log" and not request.reply(403, {"message": "no"})
    assert 'not allowed to get pods/log in namespace "lab"' in rftop.run("follow", JOB, status=3).stderr
    api.tokens = set()
    assert "Log in again" in rftop.run("follow", JOB, "-n", "second", status=3).stderr
    assert sum("/namespaces/second/" in request.path for request in api.requests) == 2


@pytest.mark.parametrize("silent", [False, True], ids=["refusing", "silent"])
def test_an_unreachable_cluster_is_given_up_on_with_status_3(rftop, api, silent):
    """How soon is measured in bench/unreachable.py."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        api.cluster["server"] = "https://127.0.0.1:%d" % port.getsockname()[1]
        api.set_user({})
        if silent:
            port.listen()
        process = rftop.start("follow", JOB)
        assert process.wait(60) == 3
    assert f"cannot reach the cluster at {api.cluster['server']}" in process.errors()
