#!/usr/bin/env python3
"""What many streams cost: a report of the same lines in one file of a run directory, and dealt line by line among 64.

The lines are generated, and stamped so that no two in a row come from one file. Times are of the processor.
"""
import os
import pathlib
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.measure import measure  # noqa: E402
from support.program import BINARY  # noqa: E402

LINES, STREAMS, REPEATS = 1_000_000, 64, 7
MOST_RATIO, MOST_GROWTH = 2, 1.1


def deal(directory, lines, streams):
    directory.mkdir()
    seconds = [genlog.stamp(genlog.START + second)[:20] for second in range(lines // 1000)]
    for stream in range(streams):
        with open(directory / f"part{stream}.txt", "w") as out:
            out.writelines(f"{seconds[at // 1000]}{at % 1000:03d}000000Z INFO loader: shard {at} is in its place\n"
                           for at in range(stream, lines, streams))
            out.write(genlog.block_line(genlog.Block(0, 0, 1, 1150, 350, 12, 8)) + "\n")
    return directory


def main():
    with tempfile.TemporaryDirectory() as name:
        top, env = pathlib.Path(name), {**os.environ, "XDG_CONFIG_HOME": name}
        files = "".join(f"  part{at}.txt: {{}}\n" for at in range(STREAMS))
        (top / "parts.yaml").write_text("rules: []\nfiles:\n" + files)
        shapes = [(LINES, 1), (LINES, STREAMS), (4 * LINES, STREAMS)]
        commands = [[BINARY, "report", "--format", top / "parts.yaml", deal(top / str(at), *shape)]
                    for at, shape in enumerate(shapes)]
        rounds = [[measure(command, env) for command in commands] for _ in range(REPEATS)]
    one, many, more = best = [min(results, key=lambda result: result.cpu_seconds) for results in zip(*rounds)]
    print("| Lines | Streams | Seconds | Times one stream's | Peak MB |\n|--:|--:|--:|--:|--:|")
    for (lines, streams), result in zip(shapes, best):
        print(f"| {lines:,} | {streams} | {result.cpu_seconds:.3f} | {result.cpu_seconds / one.cpu_seconds:.2f} "
              f"| {result.megabytes:.1f} |")
    if many.cpu_seconds > MOST_RATIO * one.cpu_seconds or more.megabytes > MOST_GROWTH * many.megabytes:
        sys.exit(f"missed: {MOST_RATIO} times as long, or {MOST_GROWTH} times the memory for 4 times the lines")


if __name__ == "__main__":
    main()
