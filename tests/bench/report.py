#!/usr/bin/env python3
"""A full report of a generated log, beside ripgrep counting its blocks, gawk taking their median, and lnav."""
import argparse
import json
import pathlib
import shutil
import statistics
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.measure import paired_ratio, race  # noqa: E402
from support.program import Program  # noqa: E402

MOST_OF_RIPGREP, MOST_MB, MOST_FOR_TEN_TIMES = 3, 32, 11
MEDIAN = "/ block +[1-9]/ { fps[++n] = $(NF - 1) + 0 } END { asort(fps); print fps[int((n + 1) / 2)] }"
missed = []


def row(name, runs, others, most=None, most_mb=None):
    """A target is missed only if three rounds in four miss it."""
    low, median, high = paired_ratio(runs, others)
    megabytes = max(run.megabytes for run in runs)
    print(f"| {name} | {statistics.median(run.seconds for run in runs):.3f} | {median:.1f} ({low:.1f} to {high:.1f}) "
          f"| {megabytes:.0f} |", flush=True)
    if most and low > most or most_mb and megabytes > most_mb:
        missed.append(name)


def report(rftop, log):
    return [rftop.path, "report", "-o", "json", log]


def count(log):
    return ["rg", "-c", "block +[0-9]+: DiT", log]


def beside_ripgrep(rftop, name, log, repeats):
    results = race({"ripgrep": count(log), "rftop": report(rftop, log)}, repeats, rftop.env)
    blocks = sum(one["blocks"] for one in json.loads(results["rftop"][0].output)["passes"])
    if blocks != int(results["ripgrep"][0].output):
        sys.exit(f"rftop counted {blocks} blocks, and ripgrep {int(results['ripgrep'][0].output)}")
    name = f"rftop, {name}, {log.stat().st_size / 1e6:.0f} MB"
    row(name, results["rftop"], results["ripgrep"], MOST_OF_RIPGREP, MOST_MB)


def rewrite(log, name, change):
    with open(log) as lines, open(log.with_name(name), "w") as out:
        out.writelines(change(number, line) for number, line in enumerate(lines))
    return log.with_name(name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=100)
    parser.add_argument("--repeats", type=int, default=21)
    options = parser.parse_args()
    size = options.megabytes
    with tempfile.TemporaryDirectory() as directory:
        rftop = Program(pathlib.Path(directory))
        small = genlog.write_big(rftop.directory / "small.log", size)
        compiler = genlog.write_big(rftop.directory / "compiler.log", size, genlog.compiler_chatter)
        bare = rewrite(small, "bare.log", lambda number, line: line.partition(" ")[2])
        print("| Generated log | Seconds | Times ripgrep's: median of pairs (quartiles) | Peak MB |\n|---|---|---|---|")
        for name, log in (("the program's chatter", small), ("the compiler's chatter", compiler), ("no stamps", bare)):
            beside_ripgrep(rftop, name, log, options.repeats)
        peers = {"gawk": ["gawk", MEDIAN, small], "lnav": ["lnav", "-n", "-c", ":goto -1", small]}
        peers = {name: command for name, command in peers.items() if shutil.which(name)}
        results = race({"ripgrep": count(small), **peers}, 5, rftop.env)
        for name in results:
            row(f"{name}, the program's chatter", results[name], results["ripgrep"])

        large = genlog.write_big(rftop.directory / "large.log", size * 10)
        sparse = rewrite(large, "sparse.log", lambda number, line:
                         line if number < size * 7000 or " block " not in line and "===" not in line else "")
        results = race({log: report(rftop, log) for log in (small, large, sparse)}, 5, rftop.env)
        print(f"\n| rftop | Seconds | Times the {size} MB log's | Peak MB |\n|---|---|---|---|")
        row("10 times the log", results[large], results[small], MOST_FOR_TEN_TIMES)
        row("10 times the lines but no more blocks", results[sparse], results[small], MOST_FOR_TEN_TIMES, MOST_MB)
    if missed:
        sys.exit(f"missed {MOST_OF_RIPGREP} times ripgrep, {MOST_MB} MB or {MOST_FOR_TEN_TIMES} for ten: {missed}")


if __name__ == "__main__":
    main()
