#!/usr/bin/env python3
"""Times the Live view of generated training runs of two days, with a baseline as long, at three paces.

A time is from a key to the first byte of its frame on a 160x48 pty: the median of nine seeks, or of nine moves of the
cursor. A seek has the view analyse the run afresh.
"""
import pathlib
import statistics
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import gentraining  # noqa: E402
from support.program import Program  # noqa: E402
from support.terminal import Pty  # noqa: E402
from views import MOST_MS, press  # noqa: E402

TWO_DAYS = 48 * 3600
KEYS = {"A seek": b",", "The cursor": b"\x1bOD"}


def measure(program, seconds):
    steps = TWO_DAYS // seconds
    path = program.write("generated.log", gentraining.distillation(steps, seconds=seconds,
                                                                   checkpoint_every=steps // 30).text())
    pty = Pty(program, [program.path, path, "--baseline", path], size=(160, 48))
    try:
        pty.wait(b"succeeded", seconds=600)
        pty.wait(b"Compare", seconds=600)
        return [statistics.median(press(pty, key) for _ in range(9)) for key in KEYS.values()]
    finally:
        pty.close()


def main():
    print(f"| Steps | {' | '.join(KEYS)} |\n|--:|--:|--:|")
    slowest = 0
    with tempfile.TemporaryDirectory() as directory:
        program = Program(pathlib.Path(directory))
        for seconds in (67, 12, 1):
            times = measure(program, seconds)
            slowest = max(slowest, *times)
            print(f"| {TWO_DAYS // seconds:,} | {' | '.join(f'{ms:.1f} ms' for ms in times)} |", flush=True)
    print(f"\nThe slowest frame took {slowest:.0f} ms; the target is {MOST_MS} ms.")
    return int(slowest > MOST_MS)


if __name__ == "__main__":
    sys.exit(main())
