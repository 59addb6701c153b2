#!/usr/bin/env python3
"""A full report of a generated log, beside ripgrep counting its blocks, gawk taking their median, and lnav."""
import argparse
import json
import pathlib
import shutil
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.measure import race  # noqa: E402
from support.program import Program  # noqa: E402

MOST_OF_RIPGREP, MOST_MB, MOST_FOR_TEN_TIMES = 8, 32, 11
MEDIAN = "/ block +[1-9]/ { fps[++n] = $(NF - 1) + 0 } END { asort(fps); print fps[int((n + 1) / 2)] }"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=100)
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        rftop = Program(pathlib.Path(directory))
        small = genlog.write_big(rftop.directory / "small.log", options.megabytes)
        large = genlog.write_big(rftop.directory / "large.log", options.megabytes * 10)
        sparse = rftop.directory / "sparse.log"
        with open(large) as lines, open(sparse, "w") as out:
            out.writelines(line for number, line in enumerate(lines)
                           if number < options.megabytes * 7000 or " block " not in line and "===" not in line)
        commands = {
            "ripgrep": ["rg", "-c", "block +[0-9]+: DiT", small],
            "rftop": [rftop.path, "report", "-o", "json", small],
            "gawk": ["gawk", MEDIAN, small],
            "lnav": ["lnav", "-n", "-c", ":goto -1", small],
            "rftop, 10 times the log": [rftop.path, "report", "-o", "json", large],
            "rftop, 10 times the lines but no more blocks": [rftop.path, "report", "-o", "json", sparse],
        }
        for name in ("gawk", "lnav"):
            if not shutil.which(name):
                print(f"{name} is not on PATH, and is left out.\n")
                del commands[name]
        results = race(commands, options.repeats, rftop.env)
    ours, base, tenfold = results["rftop"], results["ripgrep"], results["rftop, 10 times the log"]
    blocks = sum(one["blocks"] for one in json.loads(ours.output)["passes"])
    if blocks != int(base.output):
        sys.exit(f"rftop counted {blocks} blocks, and ripgrep {int(base.output)}")
    print(f"| {options.megabytes} MB, {blocks} blocks | Seconds | Times ripgrep's | Peak MB |\n|---|---|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result.seconds:.3f} | {result.seconds / base.seconds:.1f} | {result.megabytes:.0f} |")
    print(f"\nTen times the log takes {tenfold.seconds / ours.seconds:.1f} times as long.")
    if (ours.seconds > MOST_OF_RIPGREP * base.seconds or tenfold.seconds > MOST_FOR_TEN_TIMES * ours.seconds
            or max(ours.megabytes, results["rftop, 10 times the lines but no more blocks"].megabytes) > MOST_MB):
        sys.exit(f"missed: at most {MOST_OF_RIPGREP} times ripgrep, {MOST_MB} MB, {MOST_FOR_TEN_TIMES} times for ten")


if __name__ == "__main__":
    main()
