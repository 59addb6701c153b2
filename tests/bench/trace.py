#!/usr/bin/env python3
"""Times `rftop trace` beside Python's json.load alone, on generated traces, and measures the memory of each.

json.load needs up to nine times the file's size in memory.
"""
import argparse
import gzip
import json
import os
import pathlib
import random
import shutil
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support.measure import measure  # noqa: E402
from support.program import BINARY  # noqa: E402

LEAST_RATIO, MOST_MB = 3, 128
LOAD = "import json, os, sys; trace = json.load(open(sys.argv[1])); os._exit(0)"


def profiler_events(step):
    """Three nested spans, laid out as torch.profiler writes them."""
    return "".join(f'''
  {{
    "ph": "X", "cat": "cpu_op", "name": "aten::op_{(step * 7 + depth) % 300}", "pid": 1670242, "tid": {step % 4},
    "ts": {2413668742269 + step * 100 + depth}.099, "dur": {90 - depth * 20}.184,
    "args": {{
      "External id": {step},"Record function id": 0, "Input Dims": [[8, 1560], []], "Ev Idx": {step * 3 + depth}
    }}
  }},''' for depth in range(3)), 3


def scattered_events(step):
    """The hardest case: the smallest events, X and B/E, at random times."""
    at = random.randrange(10**9)
    where = f'"pid":1,"tid":{step % 8}'
    return (f'{{"ph":"E","name":"b{step % 50}",{where},"ts":{at + 9}}},{{"ph":"X","name":"x{step % 50}",{where},'
            f'"ts":{random.randrange(10**9)},"dur":5}},{{"ph":"B","name":"b{step % 50}",{where},"ts":{at}}},'), 2


def generate(path, make, megabytes):
    """Returns how many spans it wrote."""
    size = spans = step = 0
    with open(path, "w") as out:
        out.write('{"traceEvents": [')
        while size < megabytes * 10**6:
            text, count = make(step)
            size, spans, step = size + out.write(text), spans + count, step + 1
        out.write('{"ph": "i", "ts": 0}]}')
    return spans


def best(command, repeats):
    return min(measure(command) for _ in range(repeats))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=700)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    random.seed(1)
    missed = False
    print("| Work | rftop trace | json.load alone | Times as fast |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        path = os.path.join(directory, "trace.json")
        for label, make in (("torch.profiler layout", profiler_events), ("tiny events, shuffled", scattered_events)):
            spans = generate(path, make, options.megabytes)
            seconds, memory, output, _ = best([BINARY, "trace", "-o", "json", path], options.repeats)
            if json.loads(output)["spans"] != spans:
                sys.exit(f"rftop did not find the {spans} spans that were written")
            peer_seconds, peer_memory, *_ = best([sys.executable, "-c", LOAD, path], options.repeats)
            missed |= peer_seconds / seconds < LEAST_RATIO or memory >= MOST_MB
            print(f"| Trace of {options.megabytes} MB, {label}, {spans} spans | {seconds:.2f} s, {memory:.0f} MB | "
                  f"{peer_seconds:.2f} s, {peer_memory:.0f} MB | {peer_seconds / seconds:.1f} |", flush=True)
            if make is profiler_events:
                with open(path, "rb") as plain, gzip.open(path + ".gz", "wb", 1) as packed:
                    shutil.copyfileobj(plain, packed)
                seconds, memory, *_ = best([BINARY, "trace", path + ".gz"], options.repeats)
                print(f"| The same as gzip | {seconds:.2f} s, {memory:.0f} MB | | |", flush=True)
    if missed:
        sys.exit(f"missed: at least {LEAST_RATIO}x as fast, in under {MOST_MB} MB")


if __name__ == "__main__":
    main()
