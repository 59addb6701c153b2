"""The tap's script in containers unlike the stand-in's: other shells, awkward files, and the Neuron tools."""
import itertools
import re
import subprocess

import pytest

from support.cluster import JOB, KUBECTL, PATIENCE, STATE, container_of, script_job
from support.program import wait_for
from support.tapped import offer_only, recorded_passes, visitors, whole_script

TOKEN = "ghp_" + "a1B2" * 9
FILES = f"""
mkdir -p "/tmp/my results"; cd "/tmp/my results"
{{ printf 'one\\n  two \\\\ * $x\\r\\n\\nnul\\000byte {TOKEN}\\nhal'
   gate 1; printf 'f\\nno newline'; }} | tee "a b.txt" | cat
gate again
{{ echo afresh; gate 2; rm "a b.txt"; seq 30000; }} | tee "a b.txt" | grep -c .
gate append
{{ echo first; gate 3; }} | tee -a all | cat
{{ echo second; gate 4; }} | tee -a all | cat
{{ echo already in the log; gate never; }} | tee direct
"""


@pytest.mark.parametrize("shell", ["bash", "busybox", "dash"])
def test_files_are_followed_as_they_come_and_go(cluster, rftop, shell):
    job = script_job(FILES)
    if shell == "dash":  # with no more than the manual asks for
        offer_only(cluster, job, shell, ("cat", "sleep", "readlink"))
    elif shell == "busybox":
        container_of(job).update(image="busybox:stable", command=["sh", *container_of(job)["command"][1:]])
    cluster.create(job)
    follower = rftop.start("follow", f"job/{JOB}")
    expected = {}
    for name, text, gate in (("a_b.txt", "one\n  two \\ * $x\r\n\nnulbyte ***\n", "1"),
                             ("a_b.txt", "half\nno newline\n", "again"),
                             ("2.a_b.txt", "afresh\n", "2"),
                             ("2.a_b.txt", "".join(f"{number}\n" for number in range(1, 30001)), "append"),
                             ("all", "first\n", "3"),
                             ("all", "second\n", "4")):
        expected[name] = expected.get(name, "") + text
        wait_for(lambda: recorded_passes(rftop.state) == expected,
                 lambda: f"{name}: {str(recorded_passes(rftop.state))[:1000]}\n{follower.output()}", PATIENCE)
        cluster.open_gate(gate)
    wait_for(lambda: "already" in cluster.logs(), "the last tee")
    rftop.run("report", f"job/{JOB}", status=None, env={"XDG_STATE_HOME": str(rftop.directory / "snapshot")})
    assert not recorded_passes(rftop.directory / "snapshot")
    assert visitors(cluster)
    follower.kill()
    wait_for(lambda: not visitors(cluster), lambda: f"these to end: {visitors(cluster)}")


def test_an_image_without_a_shell_is_followed_by_its_log(cluster, rftop):
    job = script_job("PATH=/bin; gate end", PATH="/nowhere")
    cluster.create(job)
    follower = rftop.start("follow", f"job/{JOB}")
    wait_for(lambda: re.search("the tap is off .*not found.* bursts", follower.output()), follower.output, PATIENCE)


TOOL = """#!/usr/bin/python3
import os, time
while not os.path.exists("/var/mdl/gates/" + os.environ["UNTIL"]):
    sum(range(200000))
    time.sleep(0.02)
"""
SCENES = """
PATH=/var/mdl/tools:$PATH
echo "=== [1/3] WARMUP ==="
rank() { RANK=$1 SECRET=hunter2 bash -c "$2; exit" & }
wait='until [ -e /var/mdl/gates/ranks ]; do sleep 1; done'
rank 0 "UNTIL=compiled neuronx-cc compile & UNTIL=compiled neuronx-cc --key hunter2; $wait"
rank 1 "$wait"
rank 2 'until [ -e /var/mdl/gates/compiled ]; do sleep 1; done'
rank 3 "$wait"
wait
echo "=== [5] per-NEFF engine utilization + MFU + optimization priority ==="
mkdir /tmp/neffs /tmp/json
for name in a b c d e; do echo x >/tmp/neffs/$name.neff; done
for name in a b; do echo x >/tmp/json/$name.json; done
UNTIL=never neuron-profile view -n /tmp/neffs/c.neff >/tmp/json/c.json
"""


def one_sample(cluster):
    """All that the script sends, up to the end of its first sample."""
    command = [KUBECTL, "--kubeconfig", cluster.kubeconfig, "--cache-dir", STATE / "kubectl-cache", "exec", "-i",
               f"job/{JOB}", "--", "sh", "-c", whole_script(), "tap", "@", "follow"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as tap:
        sent = "".join(itertools.takewhile(lambda line: line != "@ sampled\n", tap.stdout))
        tap.kill()
    return sent


def test_compilers_an_exited_rank_and_captures_are_told_apart(cluster, rftop, screen):
    for tool in ("neuronx-cc", "neuron-profile"):
        (cluster.models / "tools").mkdir(exist_ok=True)
        (cluster.models / "tools" / tool).write_text(TOOL)
        (cluster.models / "tools" / tool).chmod(0o755)
    job = script_job(SCENES)
    container_of(job)["resources"] = {"limits": {"memory": "512Mi"}}
    cluster.create(job)
    view = screen(f"job/{JOB}", size=(120, 40))
    view.wait("compiling, 2 neuronx-cc processes", seconds=PATIENCE)
    view.open("Ranks")
    view.wait(re.compile("r0 .* working"), re.compile("r1 .* idle"), re.compile("memory .* of 5"))
    sent = one_sample(cluster)
    assert "rank " in sent and " neuronx-cc\n" in sent and "hunter2" not in sent
    cluster.open_gate("compiled")
    view.wait("rank 2 exited", re.compile("r2 .* exited"))
    cluster.open_gate("ranks")
    view.wait("capturing NEFFs, 2 of 5 done")
    assert view.fact("window_bell_flag") == "0"
