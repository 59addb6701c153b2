"""What rftop launch and relaunch refuse before they need a cluster."""
import socket

import pytest

from support.program import ROOT

SOUND = ROOT / "tests" / "support" / "sound_job.yaml"


@pytest.mark.parametrize("arguments, status, words", [
    (["launch", SOUND, "--set-env", "BRANCH"], 2, "NAME=VALUE"),
    (["launch", SOUND, "--set-env", "9=opensesame99"], 2, "NAME=VALUE"),
    (["launch", SOUND, "--instrument", "--no-instrument"], 2, "contradict"),
    (["launch", SOUND, "-c", "other"], 2, "It has: bench"),
    (["launch", SOUND, "--set-env", "T5_DEVICE=cpu"], 1, "--force"),
    (["launch", "job/sound"], 2, "rftop relaunch job/sound"),
    (["launch", "absent.yaml"], 2, "cannot open absent.yaml"),
    (["relaunch", SOUND], 2, "rftop launch"),
    (["relaunch", "-"], 2, "--job NAME"),
    (["relaunch", "."], 2, "--job NAME"),
    (["relaunch", "absent.log", "--job", "sound"], 2, "cannot open absent.log"),
    (["relaunch", "job/sound", "--job", "other"], 2, "Leave out --job"),
    (["relaunch", "run/last"], 2, "recording"),
])
def test_refused(rftop, arguments, status, words):
    errors = rftop.run(*arguments, "--yes", status=status).stderr
    assert words in errors and "opensesame99" not in errors


def test_an_unreachable_cluster(rftop):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        rftop.write("kubeconfig", f"""\
current-context: a
contexts: [{{name: a, context: {{cluster: a}}}}]
clusters: [{{name: a, cluster: {{server: "http://127.0.0.1:{unheard.getsockname()[1]}"}}}}]
""")
        errors = rftop.run("launch", SOUND, "--yes", status=3).stderr
    assert "cannot reach the cluster" in errors and "Nothing was deleted" in errors
