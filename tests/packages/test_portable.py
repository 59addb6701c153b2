"""What `make portable` made, in a root with only BusyBox."""
import gzip
import json
import shutil

import pytest

from support import genlog
from support.fake_api import JOB
from support.portable import FOLDER, enter_busybox_root

API_TLS = True


@pytest.fixture
def root(rftop):
    return enter_busybox_root(rftop)


@pytest.mark.parametrize("save", [str.encode, lambda text: text.encode("utf-16"),
                                  lambda text: gzip.compress(text.encode())], ids=["plain", "utf-16", "gzip"])
def test_a_report(root, rftop, save):
    log = genlog.job()
    assert rftop.report(save(log.text()))["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)


def test_the_screen_with_no_terminfo_and_no_locale(root, rftop, screen):
    log = genlog.job()
    view = screen(rftop.write("given.log", log.text()), env={"LANG": "en_US.UTF-8"})
    view.wait("succeeded", f"{len(log.neffs)} NEFFs", "─")
    assert "38;5;" in view.text(attributes=True)


def test_the_hosts_names_and_authorities_are_used(root, rftop, api):
    api.cluster.update({"server": api.cluster["server"].replace("127.0.0.1", "api.test"),
                        "certificate-authority-data": None})
    api.set_user({})
    (root / "etc/hosts").write_text("127.0.0.1 api.test\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files\n")
    rftop.run("runs", status=3)
    (root / "etc/pki/tls/certs").mkdir(parents=True)
    shutil.copy(api.certificate, root / "etc/pki/tls/certs/ca-bundle.crt")
    assert [run["source"] for run in rftop.json("runs")["runs"]] == [JOB]


def test_a_child_is_not_pointed_at_the_folders_libraries(root, rftop, api):
    version = "client.authentication.k8s.io/v1"
    reply = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "good"}})
    api.set_user({"exec": {"apiVersion": version, "command": "sh", "args": ["-c", f"env >seen; echo '{reply}'"]}})
    rftop.run("runs", env={"LOCPATH": "/the/users/own"})
    seen = dict(line.split("=", 1) for line in (rftop.directory / "seen").read_text().splitlines())
    assert [name for name, value in seen.items() if FOLDER in value] == ["TERMINFO_DIRS"]
    assert seen["LOCPATH"] == "/the/users/own" and "LD_LIBRARY_PATH" not in seen


def test_it_carries_the_manual_and_its_libraries_notices(root):
    share = root / FOLDER[1:] / "share"
    packages = [line.split()[0] for line in (share / "licences/PACKAGES").read_text().splitlines()]
    for name in ("libc6", "libcurl", "libcjson", "libarchive", "libssl", "libncursesw", "libyaml", "libpcre2"):
        assert any(package.startswith(name) for package in packages), name
    assert all((share / "licences" / package).stat().st_size for package in packages)
    assert (share / "man/man1/rftop.1").exists()
