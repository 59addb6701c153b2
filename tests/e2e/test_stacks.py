"""Stragglers from generated samples, and hangs and stacks in a generated recording."""
import json
import random
import shutil

import pytest

from support import genlog
from support.program import ROOT

TORCH = "/usr/lib/python3/site-packages/torch/distributed/distributed_c10d.py"
ALL_REDUCE, COPY = ("all_reduce", TORCH, 2500), ("decode", "/app/vae.py", 88)
ATTEND, PROJECT, SAVE = ("attend", "/app/dit.py", 10), ("project", "/app/dit.py", 20), ("save", "/app/io.py", 5)
TEACHER, CRITIC = ("teach", "/app/train.py", 30), ("criticize", "/app/train.py", 40)
BLOCK = "  block  1: DiT  1100.0 ms  VAE  300.0 ms  12 frames   8.57 fps"


def pass_of(shares, count=600, seed=1, steady=True):
    """A pass whose ranks all print the same times. Each rank's samples are drawn by its own {frame: share}."""
    chance, lines = random.Random(seed), [genlog.BANNERS["clean"]]
    lines += [f"[rank{rank}] {BLOCK}" if rank else BLOCK for rank in range(len(shares))]
    for rank, share in enumerate(shares):
        drawn = chance.choices(list(share), list(share.values()), k=count)
        frames = [[*frame, drawn.count(frame), drawn.count(frame)] for frame in share if frame in drawn]
        lines.append("[rftop] samples " + json.dumps({"rank": rank, "samples": count, "steady": steady,
                                                      "frames": [["main", "/app/main.py", 1, count, 0], *frames]}))
    return "".join(line + "\n" for line in lines)


def busy(wait, waiting, extra=None):
    work = 100 - waiting - sum((extra or {}).values())
    return {wait: waiting, ATTEND: 0.6 * work, PROJECT: 0.4 * work, **(extra or {})}


def verdicts(rftop, log):
    return [[row["straggler"] for row in one["per_rank"]] for one in rftop.report(log)["passes"]]


Y, N, U = True, False, None
CASES = {
    "a named wait": ([busy(ALL_REDUCE, w) for w in (42, 19, 36, 45)], [N, Y, N, N]),
    "a wait with no name": ([busy(COPY, w) for w in (42, 40, 12, 45)], [N, N, Y, N]),
    "a named wait, and work that is shared out otherwise": (
        [busy(ALL_REDUCE, 10), {ALL_REDUCE: 40, ATTEND: 20, PROJECT: 40}, *[busy(ALL_REDUCE, 40)] * 4], [Y, *[N] * 5]),
    "two ranks": ([busy(ALL_REDUCE, w) for w in (40, 10)], [N, Y]),
    "two ranks, no name": ([busy(COPY, w) for w in (40, 10)], [N, Y]),
    "two of eight": ([busy(COPY, 8 if rank in (2, 5) else 38) for rank in range(8)], [N, N, Y, N, N, Y, N, N]),
    "work of its own": ([busy(COPY, 5, {SAVE: 30}), *[busy(COPY, 35)] * 3], [Y, N, N, N]),
    "a fast rank": ([busy(COPY, w) for w in (10, 10, 45, 10)], [N, N, N, N]),
    "a fast rank, named": ([busy(ALL_REDUCE, w) for w in (10, 10, 45, 10)], [N, N, N, N]),
    "roles": ([{TEACHER: 95, ALL_REDUCE: 5}, *[busy(ALL_REDUCE, 50)] * 2, {CRITIC: 30, ALL_REDUCE: 70}], [U, N, N, U]),
    "within a role": ([*[{TEACHER: 95, ALL_REDUCE: 5}] * 2, *[busy(ALL_REDUCE, w) for w in (60, 35, 60)]],
                      [N, N, N, Y, N]),
}


@pytest.mark.parametrize("shares, expected", CASES.values(), ids=CASES)
def test_the_straggler_is_the_rank_that_its_peers_wait_for(rftop, shares, expected):
    assert verdicts(rftop, pass_of(shares)) == [expected]


def test_the_report_names_the_frame_in_which_it_differs(rftop):
    log = pass_of(CASES["work of its own"][0])
    assert "it is in save (io.py:5)" in " ".join(rftop.run("report", rftop.write("a.log", log)).stdout.split())
    waiting = [row["waiting_percent"] for row in rftop.report(log)["passes"][0]["per_rank"]]
    assert waiting == pytest.approx([5, 35, 35, 35], abs=6)


@pytest.mark.parametrize("wait", [ALL_REDUCE, COPY])
def test_chance_seldom_makes_a_straggler(rftop, wait):
    """These samples are independent, and so noisier than the hook's, which all ranks take at the same instants."""
    log = "".join(pass_of([busy(wait, 30)] * 4, count, seed) for seed in range(50) for count in (60, 1200))
    found = verdicts(rftop, log)
    assert len(found) == 100 and sum(map(any, found)) <= 2


@pytest.mark.parametrize("log", [
    genlog.job(all_ranks=True, neffs=0).text(), pass_of(CASES["a named wait"][0], count=20)], ids=["times", "few"])
def test_without_evidence_it_cannot_tell(rftop, log):
    assert {verdict for one in verdicts(rftop, log) for verdict in one} == {None}
    assert "cannot tell" in rftop.run("report", rftop.write("a.log", log)).stdout


# ---- Hangs ----

WAITING = [list(ALL_REDUCE), ["stage", "/app/main.py", 56]]
STUCK = [["wait", "/usr/lib/python3.12/threading.py", 355], ["place_shard", "/app/main.py", 41]]
HUNG = {"type": "silence", "verdict": "hung", "seconds": 40, "message": "likely hung: no block for 40s, all ranks idle"}
STACKS = [{"type": "stack", "rank": rank, "source": "hook", "frames": STUCK if rank == 2 else WAITING}
          for rank in range(4)]
SAID = "rank 2 is in place_shard (main.py:41); ranks 0, 1 and 3 wait in all_reduce"
DELETED = {"deleted": True, "exit_code": 137, "reason": "Error", "time": "2026-03-04T05:10:30Z", "log_complete": True}


def record(rftop, later=(), telemetry=(HUNG, *STACKS), ending=DELETED):
    """A recording that hangs after eight blocks. `later` is what the log says ten minutes on."""
    directory = rftop.state / "runs" / "20260304-050000-bench-7rmn6"
    shutil.copytree(ROOT / "tests/fixtures/recording-format-1", directory, ignore=shutil.ignore_patterns("passes"))
    lines = [genlog.BANNERS["clean"], "Loaded 16 prompts from p.txt"]
    for prompt in range(2):
        lines += [f"[prompt {prompt}/16] x", *(BLOCK.replace(" 1:", f" {index}:") for index in range(4))]
    (directory / "log.txt").write_text("".join(
        [f"2026-03-04T05:00:{second:02}.0Z {line}\n" for second, line in enumerate(lines)] +
        [f"2026-03-04T05:10:00.0Z {line}\n" for line in later]))
    (directory / "telemetry.txt").write_text("".join(
        f"2026-03-04T05:{one.get('minute', 1):02}:01.0Z {json.dumps(one)}\n" for one in telemetry))
    (directory / "ending.json").unlink()
    if ending:
        (directory / "ending.json").write_text(json.dumps(ending))
    return "run/last"


@pytest.mark.parametrize("later, kind", [
    ((), "hung"), (genlog.torchrun_exit(code=-15), "hung"),
    (["[rank0]: RuntimeError: Timed out waiting 600000ms for recv operation to complete", *genlog.torchrun_exit()],
     "collective-timeout")], ids=["silent", "last words", "timeout"])
def test_a_run_that_was_hung_at_its_end_is_remembered_so(rftop, later, kind):
    report = rftop.json("report", record(rftop, later))
    assert (report["failure"]["kind"], report["silence"]["verdict"], report["stacks_message"]) == (kind, "hung", SAID)
    assert [group["ranks"] for group in report["stacks"]] == [[2], [0, 1, 3]]
    assert rftop.json("runs", "--local")["runs"][0]["failure_kind"] == kind


@pytest.mark.parametrize("later, more", [
    ([BLOCK.replace(" 1:", " 5:")], []),
    (["still installing"], [{"type": "silence", "verdict": "normal", "seconds": 0, "minute": 2}])],
    ids=["a block", "output"])
def test_a_hang_that_the_run_got_over_is_forgotten(rftop, later, more):
    report = rftop.json("report", record(rftop, later, [HUNG, *STACKS, *more]))
    assert (report["failure"]["kind"], report["silence"]) == ("killed", None)


def test_what_is_read_after_a_hang_but_came_before_it_does_not_end_it(rftop):
    """As when one pod's log and telemetry are read after another's."""
    earlier = {"type": "silence", "verdict": "unclear", "seconds": 16, "minute": 0, "message": "no block for 16s"}
    source = record(rftop, ["still waiting"], [HUNG, *STACKS, earlier], ending=None)
    with next(rftop.state.glob("runs/*/log.txt")).open("a") as log:
        log.write(f"2026-03-04T05:00:20.0Z [rank1] {BLOCK.replace(' 1:', ' 3:')}\n")
    report = rftop.json("report", source)
    assert len(report["passes"][0]["per_rank"]) > 1 and report["silence"]["verdict"] == "hung"


def test_a_run_last_seen_hung_has_no_time_left(rftop):
    text = rftop.run("report", record(rftop, ending=None)).stdout
    assert "likely hung" in text and " left" not in text and SAID in " ".join(text.split())
    assert "likely hung" in rftop.run("runs", "--local").stdout


def test_the_command_gives_the_groups_or_says_why_not(rftop):
    assert rftop.run("stacks", record(rftop)).stdout.startswith(SAID)
    assert rftop.json("stacks", "run/last")["stacks"][0]["frames"][1] == {
        "function": "place_shard", "file": "main.py", "line": 41, "path": "/app/main.py"}
    assert "has no stacks" in rftop.run("stacks", rftop.write("a.log", BLOCK + "\n"), status=1).stderr


def test_odd_records_are_passed_over_and_names_are_only_text(rftop):
    odd = [{"type": "stack", "rank": 1e9, "source": "hook"}, {"type": "samples", "rank": 0, "samples": -1},
           {"type": "silence", "verdict": "hung", "seconds": "long"},
           {"type": "stack", "rank": 0, "source": "hook", "frames": [7, [], ["a\x1b[2Jb", "c.py", 1e99]]}]
    out = rftop.run("stacks", record(rftop, telemetry=odd)).stdout
    assert out.startswith("rank 0 is in ab (c.py:0)") and "hung" not in out


def test_the_screen_leads_from_a_hang_to_the_stuck_line(rftop, screen):
    view = screen(record(rftop), size=(80, 24))
    view.wait("hung on rank 2", SAID)
    view.open("Ranks")
    view.wait("▼ stuck", "… waiting")
    view.keys("Enter")
    view.wait("Last lines", "threading.py:355")
    view.keys("K")
    view.wait("ranks 0, 1 and 3 ─", "main.py:56")
