"""A long file is read ahead by a second thread, which lets lines be skipped. A pipe is not, and so is the reference."""
import random

import pytest

from support import genlog
from support.genlog import stamp

CHATTER = ["INFO ||NEURON_CC_WRAPPER||: Using a cached neff", "", "   shapes={'a': [1, 2]}",
           "INFO hlo2penguin: " + "lowering a tensor " * 9, "[rank3]: waiting", "\x1b[1mbold\x1b[0m", "x" * 300_000,
           "+ echo 'a quote that goes on", "and ends'", "Compiler status PASS", "HF_TOKEN=hunter2 is set",
           "2026-Mar-04 05:00:00.0001 7:7   INFO   NRT:nrt_init  Timeout waiting for nothing",
           "2026-Mar-04 05:00:00.0001 7:7   INFO  TDRV:tdrv_init  RuntimeError: only quoted",
           "ACC: 0.99 with password=hunter2"]
WEIGHTS = [9000, 300, 30, 9000, 300, 1, 0.1, 2, 20, 2000, 30, 30, 30, 1]
SHAPES = {
    "stamped": lambda time, text, draw: f"{stamp(time)} {text}\n",
    "bare": lambda time, text, draw: f"{text}\n",
    "stamps that go back": lambda time, text, draw: f"{stamp(time + draw.choice([0] * 40 + [-90, 200]))} {text}\n",
    "pieces": lambda time, text, draw: (f"{stamp(time)} stdout P {text[:5]}\n{stamp(time)} stdout F {text[5:]}\n"
                                        if draw.random() < 0.1 else f"{stamp(time)} stdout F {text}\n"),
    "two pods": lambda time, text, draw: f"[pod/rf-{draw.choice('a' * 50 + 'b')}7k2p/main] {stamp(time)} {text}\n",
}


@pytest.mark.parametrize("fault", [None, "device-oom"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_file_gives_what_the_same_bytes_give_through_a_pipe(rftop, shape, fault):
    draw, lines = random.Random(shape), genlog.job(fault=fault).lines
    each = 70_000 // len(lines)
    text = "".join(SHAPES[shape](time + (after - time) * number / each, line, draw)
                   for (time, said), (after, _) in zip(lines, lines[1:] + lines[-1:])
                   for number, line in enumerate([said] + draw.choices(CHATTER, WEIGHTS, k=draw.randrange(2 * each))))
    assert len(text) > 4 << 20
    from_file = rftop.report(text, status=None)
    from_pipe = rftop.json("report", "-", input=text, status=None)
    assert from_file["passes"] and {**from_file, "source": None} == {**from_pipe, "source": None}
    assert "hunter2" not in str(from_file)


def test_a_compilers_lines_do_not_use_up_the_room_for_notes(rftop):
    lines = genlog.job().text().splitlines(keepends=True)
    compiles = f"{lines[40].split()[0]} Compiler status PASS\n" * 30_000
    plain, chatty = (rftop.report("".join(lines[:40]) + extra + "".join(lines[40:])) for extra in ("", compiles))
    assert chatty["warnings"] == plain["warnings"] and chatty["passes"] == plain["passes"]
