#!/usr/bin/env python3
"""Times each view on generated runs of 1.4 million blocks, beside an ordinary run.

A time is from a key to the first byte of its frame on a 160x48 pty. The key steps a block back, so that the view has to
analyse the run afresh; the figure is the median of nine steps.
"""
import argparse
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.program import Program  # noqa: E402
from support.terminal import Pty  # noqa: E402

MOST_MS = 50
TABS = {"Live": b"1", "Ranks": b"2", "NEFFs": b"3", "Compare": b"7"}


def write_run(path, blocks, ranks, blocks_per_pass):
    one = genlog.Log().launch(prompts=16, ranks=max(ranks, 8), all_ranks=ranks > 1, compiles=False).all_blocks
    lines = "".join(genlog.block_line(block) + "\n" for block in one)
    log = genlog.Log()
    log.header(max(ranks, 8))
    log.neff_step(760)
    with open(path, "w") as out:
        out.write(log.text(stamps=False))
        for batch in range(max(blocks // len(one), 1)):
            if batch % max(blocks_per_pass // len(one), 1) == 0:
                out.write(genlog.BANNERS["clean"] + "\n")
            out.write(lines)
        out.write("  Done! Rolling Forcing 3-run benchmark complete\n")
    return path


def press(pty, key):
    """Returns the milliseconds until the screen answers, once it has been quiet for a while."""
    size = -1
    while size != (size := len(pty.read(0.15))):
        pass
    start = time.perf_counter()
    pty.send(key)
    while len(pty.read(0.0005)) == size:
        assert time.perf_counter() - start < 30, f"no answer to {key}"
    return (time.perf_counter() - start) * 1000


def measure(program, path):
    pty = Pty(program, [program.path, path, "--baseline", path], size=(160, 48))
    try:
        pty.wait(b"succeeded", seconds=600)
        pty.wait(b"Compare", seconds=600)
        pty.send(b"4")
        press(pty, b",")
        times = {}
        for tab, key in TABS.items():
            press(pty, key)
            times[tab] = statistics.median(press(pty, b",") for _ in range(9))
        return times
    finally:
        pty.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=1_400_000)
    blocks = parser.parse_args().blocks
    runs = {"112 blocks": (112, 1, 112), f"{blocks:,} blocks in passes of 7,000": (blocks, 1, 7000),
            f"{blocks:,} blocks in one pass": (blocks, 1, blocks),
            f"{blocks:,} blocks of 64 ranks": (blocks, 64, blocks)}
    print(f"| Generated run | {' | '.join(TABS)} | Slowest, against 112 blocks |\n|---|{'---|' * (len(TABS) + 1)}")
    slowest = []
    with tempfile.TemporaryDirectory() as directory:
        program = Program(pathlib.Path(directory))
        for name, shape in runs.items():
            times = measure(program, write_run(program.directory / "generated.log", *shape))
            slowest.append(max(times.values()))
            cells = " | ".join(f"{ms:.1f} ms" for ms in times.values())
            print(f"| {name} | {cells} | {slowest[-1] / slowest[0]:.1f}× |", flush=True)
    print(f"\nThe slowest frame took {max(slowest):.0f} ms; the aim is {MOST_MS} ms.")
    return int(max(slowest) > MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
