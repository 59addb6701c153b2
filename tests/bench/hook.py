#!/usr/bin/env python3
"""What the hook's stack sampling costs a rank's fps.

The rank is the worst case: pure Python, 60 frames deep, so every moment that the sampler holds the interpreter is lost
to it. Spells with and without the sampler take turns in one process, and each pair gives a ratio. The sampler's own
processor time is measured too, since it is the same cost with far less noise.
"""
import argparse
import logging
import os
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support.hooked import start_rank  # noqa: E402

MOST_PERCENT = 0.5
SPELL_SECONDS = 1


def frame(depth):
    return frame(depth - 1) if depth else sum(number * number for number in range(2000))


def spell():
    """Its fps, and the share of a core that other threads took."""
    began, others, frames = time.perf_counter(), time.process_time() - time.thread_time(), 0
    while (seconds := time.perf_counter() - began) < SPELL_SECONDS:
        frame(60)
        frames += 1
    return frames / seconds, (time.process_time() - time.thread_time() - others) / seconds


def as_rank(pairs):
    # The hook leaves its name in sys.modules to the sitecustomize that it hid.
    hook, losses, shares = logging.getLogRecordFactory().__globals__, [], []
    for pair in range(pairs):
        fps = {}
        for sampled in (True, False) if pair % 2 else (False, True):
            sampler = sampled and hook["Sampler"](0)
            fps[sampled], share = spell()
            if sampler:
                sampler.finish()
                shares.append(100 * share)
        losses.append(100 * (1 - fps[True] / fps[False]))
    loss, share = statistics.median(losses), statistics.mean(shares)
    margin = 2 * 1.86 * statistics.median(abs(one - loss) for one in losses) / pairs ** 0.5
    print("| Pairs | fps lost, with its 95% interval | The sampler's share of a core |\n|---|---|---|")
    print(f"| {pairs} | {loss:+.2f}% ± {margin:.2f}% | {share:.2f}% |")
    if share > MOST_PERCENT or loss - margin > MOST_PERCENT:
        sys.exit(f"missed: under {MOST_PERCENT}%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=int, nargs="?", default=30)
    pairs = parser.parse_args().pairs
    if "RFTOP_LOG" in os.environ:
        return as_rank(pairs)
    with tempfile.TemporaryDirectory() as name:
        sys.exit(start_rank(pathlib.Path(name), 0, [pathlib.Path(__file__).resolve(), pairs],
                            {"RFTOP_SAMPLING": "off"}).wait())


if __name__ == "__main__":
    main()
