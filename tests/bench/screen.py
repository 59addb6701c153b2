#!/usr/bin/env python3
"""The screen's speed and cost, at 120x40 on a pty: how soon it answers with a huge generated log, what it sends while
plotting, and what it costs beside k9s while attached to a silent Job on the local cluster.

A key's time runs from sending it to receiving the last row of a whole repaint, which is more than a key usually needs.
"""
import argparse
import os
import pathlib
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

sys.path[0] = str(pathlib.Path(__file__).resolve().parents[1])
from support import cluster, genlog  # noqa: E402
from support.program import Program  # noqa: E402
from support.terminal import Pty, cpu_seconds  # noqa: E402

SIZE = (120, 40)
MOST_MS, MOST_PLOTTING, MOST_IDLE_PERCENT, MOST_IDLE_BYTES = 50, 2000, 0.1, 100
WHOLE_FRAME = re.compile(rb"\x1b\[2J.*(quit|close)", re.S)


def await_frame(term):
    """Returns the frame's bytes."""
    deadline = time.monotonic() + 60
    while not WHOLE_FRAME.search(term.read(1)):
        if time.monotonic() > deadline or term.process.poll() is not None:
            sys.exit(f"no frame came: {bytes(term.output[-500:])}")
    return bytes(term.output)


def press(term, key):
    """Milliseconds until the screen has been drawn, and what was drawn."""
    term.read().clear()
    start = time.perf_counter()
    term.send(key.encode() + b"\x0c")
    frame = await_frame(term)
    return 1000 * (time.perf_counter() - start), frame


def summarize(times):
    return f"{max(times):.0f} ms at worst, median {statistics.median(times):.0f} of {len(times)}"


def responsiveness(program, megabytes):
    path = genlog.write_big(program.directory / "big.log", megabytes)
    start = time.perf_counter()
    term = Pty(program, [program.path, path], SIZE)
    await_frame(term)
    first = 1000 * (time.perf_counter() - start)
    loading, seeks, frame = [], [], b"loading"
    while b"loading" in frame:
        for key in "4k2?q1hzyv":
            time.sleep(0.02)
            milliseconds, frame = press(term, key)
            loading += [milliseconds] if b"loading" in frame else []
    for view in "1234":
        press(term, view)
        seeks += [press(term, key)[0] for key in "{,(0}}).$"]
    press(term, "4")
    searching = [press(term, key)[0] for key in ("/no such line\r", "n", "?", "q", "N")]
    term.close()
    path.unlink()
    if not loading:
        sys.exit("the log was loaded before any key: use a larger one")
    yield f"First frame of a {megabytes} MB log", f"{first:.0f} ms", "", f"{MOST_MS} ms", first <= MOST_MS
    for label, times in (("A key while it loads", loading), ("A seek once loaded, in four views", seeks),
                         ("A key while it is searched", searching)):
        yield label, summarize(times), "", f"{MOST_MS} ms", max(times) <= MOST_MS


def drain(terms, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for term in terms:
            term.read(0.05)


def plotting(program, seconds):
    """The last blocks of a 16-prompt pass, when the plots are at their fullest."""
    made = genlog.Log()
    made.header()
    made.step("clean", prompts=16, stop_after=112 - 1)
    lines = [text for _, text in made.lines]
    blocks = [at for at, text in enumerate(lines) if "  block " in text][-min(seconds, 100) - 1:]
    path = program.directory / "growing.log"

    def add(texts):
        with open(path, "a") as out:
            out.writelines(f"{genlog.stamp(time.time())} {text}\n" for text in texts)
    add(lines[:blocks[0] + 1])
    term = Pty(program, [program.path, path], SIZE)
    term.wait(b"median")
    drain([term], 1)
    term.output.clear()
    start = time.monotonic()
    for done, block in zip(blocks, blocks[1:]):
        add(lines[done + 1:block + 1])
        drain([term], 1)
    rate = len(term.output) / (time.monotonic() - start)
    term.close()
    yield "Plotting one block a second", f"{rate:.0f} bytes/s", "", f"{MOST_PLOTTING} bytes/s", rate <= MOST_PLOTTING


def resident_mb(term):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(term.process.pid)])) * 1024 / 1e6


def idle_in(program, namespace, seconds, k9s):
    made = genlog.Log()
    made.header()
    made.step("clean", prompts=16, stop_after=100)
    (namespace.models / "log").write_text(made.text(stamps=False))
    job = namespace.start_script("cat /var/mdl/log; exec sleep 3600")
    namespace.wait_for_pod("Running")
    terms = [Pty(program, [program.path, job], SIZE)]
    try:
        terms[0].wait(b"median", seconds=cluster.PATIENCE)
        if k9s:
            program.write("config/k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n")
            terms.append(Pty(program, [k9s, "--readonly", "-n", namespace.name, "-c", "pods"], SIZE))
            terms[1].wait(b"Running", seconds=cluster.PATIENCE)
        drain(terms, 10)
        before = [(cpu_seconds(term.process.pid), len(term.output)) for term in terms]
        drain(terms, seconds)
        percent = [100 * (cpu_seconds(term.process.pid) - cpu) / seconds for term, (cpu, _) in zip(terms, before)]
        rate = [(len(term.output) - sent) / seconds for term, (_, sent) in zip(terms, before)]
        memory = [resident_mb(term) for term in terms]
        tap = "on" if b"tap on" in press(terms[0], "")[1] else "off"
    finally:
        for term in terms:
            term.close()
    for label, values, form, most in ((f"Idle, tap {tap}: CPU", percent, "{:.3f}% of a core", MOST_IDLE_PERCENT),
                                      ("Idle: to the terminal", rate, "{:.0f} bytes/s", MOST_IDLE_BYTES),
                                      ("Idle: resident memory", memory, "{:.0f} MB", 20)):
        peer = form.format(values[1]) if k9s else "not installed"
        yield label, form.format(values[0]), peer, form.format(most), values[0] <= most


def idle(program, seconds):
    started = not cluster.is_up()
    if started:
        cluster.control("up")
    try:
        namespace = cluster.Namespace(program.directory / "kubeconfig")
        yield from idle_in(program, namespace, seconds, shutil.which("k9s"))
        namespace.close()
    finally:
        if started:
            cluster.control("down")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="keys|plotting|idle", default=["keys", "plotting", "idle"])
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=40, help="of plotting, and of idling")
    options = parser.parse_args()
    missed = []
    print("| Work | rftop | k9s | Must reach |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        program = Program(pathlib.Path(directory))
        parts = {"keys": responsiveness(program, options.megabytes), "plotting": plotting(program, options.seconds),
                 "idle": idle(program, options.seconds)}
        for part in options.parts:
            if part == "idle" and os.geteuid() and not cluster.is_up():
                print("| Idle, attached | not measured: the local cluster needs root | | |")
                continue
            for *cells, reached in parts[part]:
                print("| " + " | ".join(cells) + " |", flush=True)
                missed += [] if reached else cells[:1]
    if missed:
        sys.exit("missed: " + "; ".join(missed))


if __name__ == "__main__":
    main()
