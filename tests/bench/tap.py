#!/usr/bin/env python3
"""The delay from a block being written in a pod to its being counted on rftop's screen, beside `kubectl logs -f`, and
the CPU that the tap takes in the container. Needs the local cluster, and starts it if it is down.

Four Jobs run side by side, in each of which the first rank writes a generated block line about every 1.5 s
into `tee | grep`. The screen is read with `tmux capture-pane`, whose own time is in the figures. The CPU is that of
the tap's processes and their children, from /proc.
"""
import argparse
import contextlib
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import cluster as local, tapped  # noqa: E402
from support.program import Program, wait_for  # noqa: E402
from support.terminal import Screen  # noqa: E402

MOST_SECONDS, MOST_PERCENT = 1, 1
TOOLS = ("cat", "sleep", "readlink", "head", "tr", "awk", "date")
WRITER = """
import random, sys, time
for block in range(int(sys.argv[1]) + 1):
    time.sleep(random.uniform(1.3, 1.7))
    now = time.time()
    print(f"  block {block:2d}: DiT  1158.2 ms  VAE  337.9 ms  12 frames   8.02 fps", flush=True)
    if block:
        with open("/var/mdl/written", "a") as times:
            print(now, file=times)
"""
SCRIPT = """
for ((rank = 1; rank < {ranks}; rank++)); do RANK=$rank python3 -c 'import time; time.sleep(1e6)' & done
echo "=== [2/3] CLEAN RUN ==="
gate start
{{ RANK=0 python3 /var/mdl/writer.py {blocks}; gate measured; }} | tee /tmp/clean.txt | grep {option} fps
gate never
"""


class Trial:
    """One Job, and when each of its steady blocks reached the screen and kubectl."""

    def __init__(self, stack, size, shell, option=""):
        program = Program(pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory())))
        self.cluster = local.Namespace(program.directory / "kubeconfig")
        stack.callback(self.cluster.close)
        self.on_screen, self.in_kubectl, self.cpu = [], [], (0, 0)
        (self.cluster.models / "writer.py").write_text(WRITER)
        (self.cluster.models / "written").touch()
        job = local.script_job(SCRIPT.format(**vars(size), option=option))
        if shell in ("busybox", "dash"):
            tapped.offer_only(self.cluster, job, shell, TOOLS)
        self.cluster.create(job)
        self.cluster.wait_for_pod("Running")
        kubectl = stack.enter_context(subprocess.Popen(
            [local.KUBECTL, "--kubeconfig", self.cluster.kubeconfig, "--cache-dir", program.directory, "logs", "-f",
             f"job/{local.JOB}"], stdout=subprocess.PIPE, text=True))
        stack.callback(kubectl.kill)
        threading.Thread(target=self.read_kubectl, args=[kubectl.stdout], daemon=True).start()
        self.screen = shell and Screen(program, [program.path, f"job/{local.JOB}"], size=(120, 40))
        if self.screen:
            stack.callback(self.screen.close)
            self.screen.wait("tap on")

    def read_kubectl(self, lines):
        for line in lines:
            if re.match(r" +block +[1-9]", line):
                self.in_kubectl.append(time.time())

    def written(self):
        return [float(line) for line in (self.cluster.models / "written").read_text().split("\n")[:-1]]

    def look(self):
        if len(self.on_screen) < len(self.written()):
            counted = re.search(r"median of (\d+) block", self.screen.tmux("capture-pane", "-p"))
            self.on_screen += [time.time()] * ((int(counted[1]) if counted else 0) - len(self.on_screen))

    def cpu_share(self):
        """Of one core, since this was last called."""
        ticks = sum(int(field) for fields in tapped.visitors(self.cluster) for field in fields[13:17])
        (used, then), self.cpu = self.cpu, (ticks / os.sysconf("SC_CLK_TCK"), time.monotonic())
        return (self.cpu[0] - used) / (self.cpu[1] - then)

    def row(self, label, arrivals, shares=()):
        """Prints it, and returns the worst delay."""
        delays = [arrived - written for arrived, written in zip(arrivals, self.written())]
        cost = " | ".join(f"{share:.2%}" for share in shares) or "|"
        print(f"| {label} | {statistics.median(delays) * 1000:,.0f} ms | {max(delays) * 1000:,.0f} ms | {cost} |")
        return max(delays)


def compare(stack, size):
    """Returns whether the targets were met."""
    blocks = size.blocks
    taps = {shell: Trial(stack, size, shell) for shell in ("bash", "busybox", "dash")}
    instrumented = Trial(stack, size, None, "--line-buffered")
    trials = [*taps.values(), instrumented]
    for trial in taps.values():
        trial.cpu_share()
    time.sleep(blocks / 2)
    between_passes = {shell: trial.cpu_share() for shell, trial in taps.items()}
    for trial in trials:
        trial.cluster.open_gate("start")
    deadline = time.monotonic() + 2 * blocks + 60
    while any(len(trial.on_screen) < blocks for trial in taps.values()):
        if time.monotonic() > deadline:
            sys.exit("some blocks never reached the screen")
        for trial in taps.values():
            trial.look()
        time.sleep(0.005)
    in_a_pass = {shell: trial.cpu_share() for shell, trial in taps.items()}
    for trial in trials:
        trial.cluster.open_gate("measured")

    met = True
    print(f"| From write to reader, {blocks} blocks, {size.ranks} ranks | Median | Worst | Tap's CPU in a pass | "
          "Between passes |")
    print("|---|---|---|---|---|")
    for shell, trial in taps.items():
        shares = in_a_pass[shell], between_passes[shell]
        worst = trial.row(f"rftop's screen, tap in {shell}", trial.on_screen, shares)
        met &= worst < MOST_SECONDS and 100 * max(shares) < MOST_PERCENT
    for label, trial in (("the same Job", taps["bash"]), ("grep line-buffered, as by `--instrument`", instrumented)):
        wait_for(lambda: len(trial.in_kubectl) == blocks, "kubectl to print every block")
        trial.row(f"`kubectl logs -f`, {label}", trial.in_kubectl)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blocks", type=int, nargs="?", default=112)
    parser.add_argument("--ranks", type=int, default=8)
    size = parser.parse_args()
    with contextlib.ExitStack() as stack:
        if not local.is_up():
            stack.callback(local.control, "down")
            local.control("up")
        met = compare(stack, size)
    if not met:
        sys.exit(f"missed: every block within {MOST_SECONDS} s, for under {MOST_PERCENT}% of a core")


if __name__ == "__main__":
    main()
