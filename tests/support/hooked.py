"""Runs Python programs as ranks under the hook of --instrument, with no cluster."""
import os
import shutil
import subprocess
import sys

from support.program import ROOT

HOOK = ROOT / "src" / "action" / "instrument" / "rank_hook.py.in"


def start_rank(directory, rank, arguments, env=None, **options):
    """The hook's files go in directory/hook, and what it writes to the container's log in directory/container.log."""
    if not (directory / "hook").exists():
        (directory / "hook").mkdir()
        shutil.copy(HOOK, directory / "hook" / "sitecustomize.py")
        (directory / "container.log").touch()
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(directory / "hook"), "RANK": str(rank),
           "RFTOP_LOG": str(directory / "container.log"), **(env or {})}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=env, cwd=directory, text=True, **options)
