#!/usr/bin/env python3
"""The CPU that the whole tap takes in a container of 8 ranks and of 64, and the memory that a day of its samples adds
to rftop. Needs the local cluster, and starts it if it is down.

The ranks are idle processes under a launcher, the first of which writes a block line every 1.5 s into `tee | grep`.
The pod has a generated sysfs tree with a device for every 4 ranks, and 760 files in its NEFF cache. The CPU is that of
the tap's processes and their children, from /proc. The day is that pod's own last samples, repeated with later stamps.
"""
import argparse
import contextlib
import datetime
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import cluster as local, gensysfs, tapped  # noqa: E402
from support.program import Program, wait_for  # noqa: E402

MOST_PERCENT, MOST_MEGABYTES, DAY = {8: 1, 64: 2}, 2, 86400
LAUNCHER = """
import os, subprocess, sys
writer = '''import time
while not time.sleep(1.5):
    print("  block  1: DiT  1158.2 ms  VAE  337.9 ms  12 frames   8.02 fps", flush=True)'''
for rank in range(int(sys.argv[1])):
    last = subprocess.Popen(["tail", "-f", "/dev/null", "-s", "1000"] if rank else ["python3", "-c", writer],
                            env={**os.environ, "RANK": str(rank), "LOCAL_RANK": str(rank)})
last.wait()
"""
SCRIPT = """
for ((n = 0; n < {ranks} / 4; n++)); do touch /dev/neuron$n; done
cd /tmp; mkdir -p neff_cache/{{10..199}}/{{a..d}}; for each in neff_cache/*/*; do : >$each/x.neff; done
echo "=== [2/3] CLEAN RUN ==="
python3 /var/mdl/launcher.py {ranks} 2>&1 | tee /tmp/clean.txt | grep fps
"""


class Trial:
    def __init__(self, stack, ranks):
        self.program = Program(pathlib.Path(stack.enter_context(tempfile.TemporaryDirectory())))
        self.cluster = local.Namespace(self.program.directory / "kubeconfig")
        stack.callback(self.cluster.close)
        (self.cluster.models / "launcher.py").write_text(LAUNCHER)
        devices = gensysfs.tree(self.cluster.models / "sysfs", ranks // 4)
        self.cluster.create(gensysfs.mount(local.script_job(SCRIPT.format(ranks=ranks)), devices.parent))
        self.cluster.wait_for_pod("Running")
        wait_for(lambda: "CLEAN" in self.cluster.logs(), "the pass", local.PATIENCE)
        self.follower = self.program.start("follow", f"job/{local.JOB}")
        stack.callback(self.follower.kill)
        wait_for(lambda: "tap      on" in self.follower.output(), self.follower.output, local.PATIENCE)

    def cpu_seconds(self):
        ticks = sum(int(field) for fields in tapped.visitors(self.cluster) for field in fields[13:17])
        return ticks / os.sysconf("SC_CLK_TCK"), time.monotonic()

    def megabytes(self):
        """By time(1): a child of this process would be given this process's peak, if that were higher."""
        return int(subprocess.run(["time", "-f", "%M", self.program.path, "report", "run/last"], env=self.program.env,
                                  capture_output=True, text=True, check=True).stderr.split()[-1]) * 1024 / 1e6

    def megabytes_for_a_day(self):
        """Device memory changes at every sample, which costs the most."""
        self.follower.kill()
        before = self.megabytes()
        path, = self.program.directory.glob("**/telemetry.txt")
        lines = [line.split(" ", 1) for line in path.read_text().split("\n")[:-1]]
        stamps = [datetime.datetime.fromisoformat(stamp[:19]) for stamp, _ in lines]
        cores = next(record["cores"] for record in (json.loads(text) for _, text in lines) if "cores" in record)
        span = stamps[-1] - stamps[0] + datetime.timedelta(seconds=3)
        with open(path, "w") as out:
            for turn in range(DAY // span.seconds):
                for stamp, (_, text) in zip(stamps, lines):
                    record = json.loads(text)
                    record.update({"cores": cores} if "device_memory" in record else {})
                    print(f"{(stamp + turn * span).isoformat()}Z", json.dumps(record, separators=",:"), file=out)
        return self.megabytes() - before, path.stat().st_size / 1e6


def compare(stack, seconds):
    """Returns whether the targets were met."""
    trials = {ranks: Trial(stack, ranks) for ranks in MOST_PERCENT}
    time.sleep(10)
    starts = {ranks: trial.cpu_seconds() for ranks, trial in trials.items()}
    time.sleep(seconds)
    ends = {ranks: trial.cpu_seconds() for ranks, trial in trials.items()}
    met = True
    print(f"| Ranks | Tap's CPU over {seconds} s | A day's samples in memory | On disk |\n|---|---|---|---|")
    for ranks, trial in trials.items():
        used, elapsed = (end - start for start, end in zip(starts[ranks], ends[ranks]))
        memory, disk = trial.megabytes_for_a_day()
        print(f"| {ranks} | {used / elapsed:.2%} | {memory:.2f} MB | {disk:.0f} MB |")
        met &= 100 * used / elapsed < MOST_PERCENT[ranks] and memory < MOST_MEGABYTES
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=int, nargs="?", default=120)
    seconds = parser.parse_args().seconds
    with contextlib.ExitStack() as stack:
        if not local.is_up():
            stack.callback(local.control, "down")
            local.control("up")
        met = compare(stack, seconds)
    if not met:
        sys.exit(f"missed: under {MOST_PERCENT} percent of a core by ranks, and {MOST_MEGABYTES} MB for a day")


if __name__ == "__main__":
    main()
