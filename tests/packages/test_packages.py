"""What `make deb` and `make dist` made, used away from the checkout. Installing the package needs root."""
import os
import subprocess

import pytest

from support import genlog
from support.program import ROOT


def shell(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def newest(pattern):
    return max((ROOT / "build").glob(pattern), key=os.path.getmtime)


def check_main_job(rftop, screen, path):
    rftop.path = str(path)
    log = genlog.job()
    assert rftop.report(log.text())["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)
    view = screen("--theme", "light", "given.log")
    view.wait("succeeded", f"{len(log.neffs)} NEFFs")


@pytest.fixture
def installed():
    if subprocess.run(["dpkg", "-s", "rftop"], capture_output=True).returncode == 0:
        pytest.fail("an rftop package is installed already, and this test would remove it")
    shell("dpkg", "-i", newest("rftop_*.deb"))
    yield shell("dpkg", "-L", "rftop").split()
    shell("dpkg", "--purge", "rftop")


def test_the_deb(installed, rftop, screen):
    check_main_job(rftop, screen, "/usr/bin/rftop")
    assert shell("/usr/bin/kubectl-rftop", "--version").startswith("rftop ")
    assert {"/usr/share/man/man1/rftop.1.gz", "/usr/share/man/man5/rftop-config.5.gz",
            "/usr/share/zsh/vendor-completions/_rftop",
            "/usr/share/bash-completion/completions/rftop",
            "/usr/share/fish/vendor_completions.d/rftop.fish"} <= set(installed)
    assert "libcurl" in shell("dpkg-query", "-W", "-f", "${Depends}", "rftop")
    elf = shell("readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", "/usr/bin/rftop")
    assert all(mark in elf for mark in ("PIE", "GNU_RELRO", "BIND_NOW", "__stack_chk_fail", "printf_chk"))


def test_the_tarball_builds_installs_and_uninstalls(rftop, screen):
    version = shell(rftop.path, "--version").split()[1]
    shell("tar", "-xzf", ROOT / "build" / f"rftop-{version}.tar.gz", cwd=rftop.directory)
    (tree,) = rftop.directory.glob("rftop-*")
    root = rftop.directory / "with space"
    make = ["make", f"-j{os.cpu_count()}", "CFLAGS=-O0", f"DESTDIR={root}", "PREFIX=/opt/rf"]
    shell(*make, "install", cwd=tree, env=rftop.env)
    shell("make", "clean", cwd=tree, env=rftop.env)
    tree = tree.rename(rftop.directory / "moved")
    check_main_job(rftop, screen, root / "opt/rf/bin/kubectl-rftop")
    shell(*make, "uninstall", cwd=tree, env=rftop.env)
    assert [path for path in root.rglob("*") if path.is_symlink() or not path.is_dir()] == []


def test_plain_make_names_what_is_missing_and_installs_nothing(rftop):
    for name in ("apt-get", "sudo"):
        rftop.write(f"bin/{name}", f"#!/bin/sh\ntouch {rftop.directory}/called\n").chmod(0o755)
    env = {**rftop.env, "PKG_CONFIG_LIBDIR": str(rftop.directory), "PATH": f"{rftop.directory}/bin:{rftop.env['PATH']}"}
    result = subprocess.run(["make", f"BUILD={rftop.directory}/build"], cwd=ROOT, env=env, capture_output=True,
                            text=True)
    assert result.returncode and all(name in result.stderr for name in ("libcjson-dev", "cjson-devel", "brew install"))
    assert not (rftop.directory / "called").exists()
