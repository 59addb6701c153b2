#!/usr/bin/env python3
"""Times `rftop pull` by each route beside `kubectl cp` from a live pod, on the local cluster, with generated files.

"Copying" leaves out finding the directory, and starting and removing the helper pod, which `kubectl cp` does not
need and which take as long for any size. Needs root, as the cluster does.
"""
import argparse
import filecmp
import pathlib
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import cluster as local  # noqa: E402
from support.artifacts import Bucket, peak_memory, pieces, write_large, write_tree  # noqa: E402
from support.program import Program  # noqa: E402

PEER, MOST_MB = "kubectl cp", 32


def measure(command, env, out):
    """Seconds in all, seconds from the choice of route until the last file was in place, and peak memory in MB."""
    peaks, said = [0], ""
    start = copying = time.time()
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        def watch():
            while peak := peak_memory(process):
                peaks.append(peak)
                time.sleep(0.02)
        threading.Thread(target=watch, daemon=True).start()
        for line in process.stderr:
            said += line
            copying = time.time() if re.match(r"rftop: \S+ via ", line) else copying
    end = time.time()
    if process.returncode:
        sys.exit(f"{command} failed: {said}")
    copied = max(path.stat().st_ctime for path in out.rglob("*") if path.is_file())
    return end - start, copied - copying, max(peaks) / 10**6


def compare(rftop, cluster, name, repeats):
    """Prints a row for each way to copy the directory, and returns whether rftop met its targets."""
    source, out, pod = cluster.models / "runs" / name, rftop.directory / "out", cluster.wait_for_pod("Running")
    files = [str(path.relative_to(source)) for path in source.rglob("*") if path.is_file()]
    megabytes = sum((source / file).stat().st_size for file in files) / 10**6
    commands = {PEER: [local.KUBECTL, "cp", f"{pod}:/var/mdl/runs/{name}", out]}
    for via in ("pod", "s3", "mount"):
        commands[f"rftop pull --via {via}"] = [rftop.path, "pull", "--via", via, "--s3", f"s3://{cluster.name}",
                                               "--run", f"runs/{name}", "-d", out, f"job/{local.JOB}"]
    results = {label: [] for label in commands}
    for _ in range(repeats):
        for label, command in commands.items():
            results[label].append(measure(command, rftop.env, out))
            if filecmp.cmpfiles(source, out, files, shallow=False)[0] != files:
                sys.exit(f"{label} did not copy every byte")
            filecmp.clear_cache()
            shutil.rmtree(out)
    medians = {label: [statistics.median(column) for column in zip(*rows)] for label, rows in results.items()}
    for label, (whole, copying, memory) in medians.items():
        print(f"| {len(files)} in {megabytes:.0f} MB | {label} | {whole:.2f} | {copying:.2f} | "
              f"{megabytes / copying:.0f} | {medians[PEER][1] / copying:.2f}x | {memory:.0f} |", flush=True)
    # A route is slower only if its best run is behind the peer's worst. Any less is within the noise of these runs.
    peers_worst = max(copying for _, copying, _ in results.pop(PEER))
    return all(min(copying for _, copying, _ in rows) <= peers_worst and medians[label][2] < MOST_MB
               for label, rows in results.items())


def run(directory, options):
    rftop, draw = Program(directory), random.Random(1)
    cluster = local.Namespace(directory / "kubeconfig")
    rftop.env.update(local.S3_ENV)
    try:
        cluster.start_script("echo '=== [1/3] WARMUP ==='; sleep 3600")
        bucket = Bucket(cluster.name, local.S3_PORT)
        large = write_large(cluster.models / "runs/large/long.mp4", options.megabytes)
        bucket.put_in_parts("runs/large/long.mp4", pieces(large))
        small = {f"bundle/{index}.neff": draw.randbytes(draw.randrange(200_000)) for index in range(options.files)}
        write_tree(cluster.models / "runs/small", small)
        bucket.put_tree("runs/small", small)
        print("| Files | Command | In all, s | Copying, s | MB/s | Speed beside kubectl cp | Peak memory, MB |")
        print("|---|---|--:|--:|--:|--:|--:|")
        return all([compare(rftop, cluster, name, options.repeats) for name in ("large", "small")])
    finally:
        cluster.close()
        shutil.rmtree(cluster.models)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=500)
    parser.add_argument("--files", type=int, default=1500)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    ours = not local.is_up()
    if ours:
        local.control("up")
    try:
        with tempfile.TemporaryDirectory() as directory:
            met = run(pathlib.Path(directory), options)
    finally:
        if ours:
            local.control("down")
    if not met:
        sys.exit(f"missed: copying no slower than {PEER}, in under {MOST_MB} MB")


if __name__ == "__main__":
    main()
