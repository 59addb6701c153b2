#!/usr/bin/env python3
"""Measures the memory of reading a large generated NEFF and system trace, and the time beside only unpacking or hashing
the same file."""
import argparse
import json
import multiprocessing
import pathlib
import random
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genneff  # noqa: E402
from support.measure import measure  # noqa: E402
from support.program import BINARY  # noqa: E402

MOST_MB, LINES, EACH_LINE, MODELS = 64, 20_000, 100, 760


def write_neff(path, megabytes):
    contents = genneff.members({(f"/src/file{line % 50}.py", line + 1): EACH_LINE for line in range(LINES)})
    contents["sg00/weights.bin"] = random.Random(1).randbytes(megabytes * 10**6)
    path.write_bytes(genneff.pack("large", contents))


def write_trace(folder, megabytes):
    """Returns how many executions it wrote."""
    (folder / "trace_info.pb").write_bytes(genneff.trace_info({model + 1: model for model in range(MODELS)}))
    executions = ((number % MODELS + 1, 250) for number in range(sys.maxsize))
    other_events = genneff.event(1, genneff.SUBMIT, genneff.INSTANT, 0, tensor_name="x" * 40, size=4096) * 20
    with open(folder / "ntrace.pb", "wb") as out:
        for count, events in enumerate(genneff.trace_events(executions), 1):
            out.write(events + other_events)
            if out.tell() >= megabytes * 10**6:
                return count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neff", type=int, default=50, metavar="MB")
    parser.add_argument("--trace", type=int, default=1000, metavar="MB")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        neff, trace = pathlib.Path(directory, "large.neff"), pathlib.Path(directory, "ntrace.pb")
        with multiprocessing.Pool(1) as pool:  # a child's peak memory starts from its parent's
            pool.apply(write_neff, (neff, options.neff))
        executions = write_trace(trace.parent, options.trace)
        of_neff, of_trace = measure([BINARY, "neff", "-o", "json", neff]), measure([BINARY, "report", "-ojson", trace])
        if json.loads(of_neff.output)["instructions"] != LINES * EACH_LINE:
            sys.exit("rftop did not find the instructions that were written")
        if sum(row["calls"] for row in json.loads(of_trace.output)["neffs"]) != executions:
            sys.exit("rftop did not find the executions that were written")
        print("| Work | rftop | Only | Ratio |\n|---|---|---|---|")
        for path, what, own, name, peer in [
                (neff, f"{LINES * EACH_LINE} instructions", of_neff, "gzip -t",
                 ["sh", "-c", 'tail -c +1025 "$0" | gzip -t', neff]),
                (trace, f"{executions} executions", of_trace, "md5sum", ["md5sum", trace])]:
            seconds = measure(peer).cpu_seconds
            print(f"| {path.name} of {path.stat().st_size / 10**6:.0f} MB, {what} | {own.cpu_seconds:.2f} s of CPU, "
                  f"{own.megabytes:.0f} MB | {name}: {seconds:.2f} s | {own.cpu_seconds / seconds:.1f} |")
    if max(of_neff.megabytes, of_trace.megabytes) >= MOST_MB:
        sys.exit(f"missed: under {MOST_MB} MB")


if __name__ == "__main__":
    main()
