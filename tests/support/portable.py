"""The portable folder, unpacked in a root that holds nothing else but BusyBox. Making and entering one needs root."""
import os
import shlex
import shutil
import subprocess

from support.program import ROOT

USER = 4321
FOLDER = "/home/any folder"


def enter_busybox_root(rftop):
    """From now on the `rftop` fixture runs the portable rftop in such a root, as a user with no name, through a link.
    The test's directory is there under its own path. Returns the root."""
    root = rftop.directory / "root"
    folder = root / FOLDER.lstrip("/")
    for path in (folder, root / "bin", root / "dev", root / "etc", root / "tmp", root / str(rftop.directory)[1:]):
        path.mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    shutil.copy(shutil.which("busybox"), root / "bin")
    for applet in ("sh", "env", "cat"):
        (root / "bin" / applet).symlink_to("busybox")
    tarball = max((ROOT / "build").glob("rftop-*-linux-*.tar.gz"), key=os.path.getmtime)
    subprocess.run(["tar", "-C", folder, "--strip-components=1", "-xzf", tarball], check=True)
    (root / "bin" / "rftop").symlink_to(f"{FOLDER}/bin/rftop")
    home = shlex.quote(str(rftop.directory))
    inside = f"""mount --rbind /dev {home}/root/dev && mount --bind {home} {home}/root{home} &&
        exec chroot --userspec={USER}:{USER} {home}/root \
        /bin/sh -c 'cd "$HOME" && PATH=/bin exec rftop "$@"' sh "$@" """
    os.chown(rftop.directory, USER, USER)
    enter = rftop.write("enter", f'#!/bin/sh\nexec unshare --mount sh -c {shlex.quote(inside)} sh "$@"\n')
    enter.chmod(0o755)
    rftop.path = str(enter)
    return root
