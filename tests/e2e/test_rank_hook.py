"""The hook of --instrument, in real processes."""
import json
import pathlib
import signal
import subprocess
import sys
import time

import pytest

from support.hooked import start_rank
from support.program import ROOT, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the hook runs in Linux containers")
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


def published(path, words):
    wait_for(lambda: path.exists() and words in path.read_text(), f"{words} in {path}")
    return path.read_text()


def test_the_stand_ins_slow_rank_is_found_although_its_wait_has_no_telling_name(rftop, tmp_path):
    env = {"WORLD_SIZE": "4", "PROFILE_E2E_PIPELINE": "1", "STANDIN_SLOW": "2", "STANDIN_SPEED": "60",
           "STANDIN_START": str(time.time())}
    with open(tmp_path / "own.log", "w") as own:
        ranks = [start_rank(tmp_path, rank, [ROOT / "tests/cluster/standin/pipeline.py"], env, stdout=own, stderr=own)
                 for rank in range(4)]
    assert [rank.wait() for rank in ranks] == [0] * 4
    log = "".join((tmp_path / name).read_text() for name in ("own.log", "container.log"))
    rows = rftop.report(log)["passes"][0]["per_rank"]
    assert [row["straggler"] for row in rows] == [False, False, True, False], rows
    assert all(abs(row["skew_percent"]) < 1 for row in rows)


def test_only_frames_leave_the_rank(tmp_path):
    code = "def hold(secret):\n    input()\nhold('hunter2')"
    rank = start_rank(tmp_path, 3, ["-c", code], **PIPES)
    stack = json.loads(published(tmp_path / "hook/3.stack", "hold").splitlines()[1])
    assert stack == {"rank": 3, "frames": [["hold", "<string>", 2], ["<module>", "<string>", 3]]}
    assert rank.communicate("\n") == ("", None) and rank.returncode == 0


def test_without_sampling_there_is_no_thread_and_a_signal_still_gives_the_stack(tmp_path):
    code = "def hold():\n    print(flush=True) or input()\nhold()"
    rank = start_rank(tmp_path, 0, ["-c", code], {"RFTOP_SAMPLING": "off"}, **PIPES)
    rank.stdout.readline()
    pid, number = map(int, (tmp_path / "hook/0.rank").read_text().split())
    assert pid == rank.pid and number > signal.SIGRTMIN
    assert len(list(pathlib.Path(f"/proc/{pid}/task").iterdir())) == 1
    rank.send_signal(number)
    published(tmp_path / "hook/0.dump", "line 2 in hold")
    assert rank.communicate("\n") == ("", None) and rank.returncode == 0


@pytest.mark.parametrize("code, status", [
    ("import shutil, time; shutil.rmtree('hook'); time.sleep(1.3)", 0),
    ("import os, sys; os.closerange(3, 99); sys.exit(7)", 7),
    ("import os, sys; sys.exit(0 if os.fork() == 0 else os.wait()[1])", 0),
    ("import threading; assert threading.active_count() == 1", 0),
    ("import os, subprocess, sys; subprocess.run([sys.executable, '-c', ''], check=True);"
     "assert open('hook/1.rank').read().split()[0] == str(os.getpid())", 0),
], ids=["files gone", "descriptors closed", "fork", "unseen", "child"])
def test_it_neither_fails_a_rank_nor_says_a_word(tmp_path, code, status):
    rank = start_rank(tmp_path, 1, ["-c", code], **PIPES)
    assert (rank.communicate(timeout=60)[0], rank.returncode) == ("", status)


def test_no_thread_is_left_for_python_to_end(tmp_path):
    """Python ends such a thread by pthread_exit, which aborts the process in an image without libgcc_s."""
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/sitecustomize.py").write_text(  # Its exit handler is older, so runs after the hook's.
        "import atexit, os, sys\n"
        "sys.setswitchinterval(10)\n"
        "atexit.register(lambda: print(len(os.listdir('/proc/self/task'))))\n")
    env = {"PYTHONPATH": f"{tmp_path}/hook:{tmp_path}/lib"}
    ranks = [start_rank(tmp_path, rank, ["-c", ""], env, **PIPES) for rank in range(16)]
    assert [rank.communicate(timeout=60)[0] for rank in ranks] == ["1\n"] * 16
