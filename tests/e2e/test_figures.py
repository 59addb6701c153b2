"""Figures that must stay right when a log has gaps, is short, or comes as a run directory."""
import random

import pytest

from support import exactlog, genlog

GAP = "[rftop] possible gap: from a to b: the node rotated the log before rftop could read on"


def test_no_gap_moves_a_block_into_another_pass_or_counts_it_twice(rftop):
    log, draw = genlog.job(prompts=5, neffs=0), random.Random(7)
    paths = []
    for number in range(250):
        start = draw.randrange(1, len(log.lines))
        end = min(start + draw.choice([1, 5, 20, 50, 90, 150]), len(log.lines))
        lines = [*log.lines[:start], (log.lines[start][0], GAP), *log.lines[end:]]
        paths.append(rftop.write(f"{number}-{start}-{end}.log", genlog.join(lines)))
    own = {"warmup": set(), **{kind: {(block.index, block.dit_ms, block.vae_ms) for block in getattr(log, kind).blocks}
                               for kind in ("clean", "profiled")}}
    kept = 0
    for path in paths:
        rows = [row.split(",") for row in rftop.run("report", "-o", "csv", path).stdout.splitlines()]
        rows = [dict(zip(rows[0], row)) for row in rows[1:]]
        for kind, blocks in own.items():
            found = [(int(row["block"]), float(row["dit_ms"]), float(row["vae_ms"]))
                     for row in rows if row["kind"] == kind]
            assert set(found) <= blocks and len(found) == len(set(found)), f"{kind} of {path.name}"
            kept += len(found)
    assert kept > 250 * 70 / 2, "most blocks keep their pass"


def test_a_gap_within_a_pass_is_closed_by_the_next_banner(rftop):
    lines = exactlog.whole(exactlog.PROFILED, *exactlog.prompts(factor=2), *exactlog.summary())
    lines[16:18] = [GAP]
    passes = rftop.report(exactlog.text(lines))["passes"]
    assert [(one["kind"], one["blocks"]) for one in passes] == [("clean", 14), ("profiled", 16)]


def test_a_crash_at_import_is_in_the_pass_that_torchrun_began(rftop):
    lines = ["+ torchrun --nproc_per_node 16 e2e_pipeline.py --tp_degree 4", "Traceback (most recent call last):",
             '  File "e2e_pipeline.py", line 3, in <module>', "ModuleNotFoundError: No module named 'einops'"]
    report = rftop.report(exactlog.text(lines), status=None)
    assert (report["failure"]["pass"], report["passes"][0]["ranks"]) == (0, 16)


def test_context_parallelism_and_the_length_come_from_the_topology_line(rftop):
    lines = ["  topology : TP=4 x CP=4 = 16 ranks, frame_seq_length=1440", exactlog.CLEAN, *exactlog.prompts(tflops=1)]
    text = exactlog.text(lines).replace("@ 8 cores", "@ 16 cores")
    assert "16 (TP4 x CP4), sequence length 1440" in rftop.run("report", rftop.write("cp.log", text)).stdout


def test_a_directory_keeps_its_baseline_and_sweep_out_of_the_headline(rftop):
    rftop.write("run/base_clean.txt", exactlog.text(exactlog.prompts(factor=2)))
    rftop.write("run/clean.txt", exactlog.text(exactlog.prompts()))
    rftop.write("run/fps_1440.txt", "  MEDIAN = 6.50 fps over 12 blocks (min 6.00 / max 7.00)\n")
    report = rftop.json("report", rftop.directory / "run")
    assert report["objective"]["value"] == 8
    assert [(one["side"], one["median_fps"] or one["reported_median_fps"]) for one in report["passes"]] == [
        ("baseline", 4), (None, 8), ("sweep", 6.5)]


@pytest.mark.parametrize("blocks", [True, False])
@pytest.mark.parametrize("later, steady", [(0, None), (1, 10)])
def test_steady_mfu_leaves_out_the_prompt_that_compiled(rftop, later, steady, blocks):
    lines = [exactlog.CLEAN, *exactlog.prompts(1, factor=60, tflops=3), *exactlog.prompts(later, first=1)]
    report = rftop.report(exactlog.text([line for line in lines if blocks or " block " not in line]))
    assert report["mfu"]["steady_percent"] == steady


def test_a_clean_pass_known_only_from_its_echo_is_still_the_headline(rftop):
    log = genlog.Log()
    log.say("--- [baseline clean fps] ---")
    log.launch(slower=2)
    main = genlog.Log(2).launch()
    log.say(GAP)
    log.echo(main)
    assert rftop.report(log.text())["headline"]["median_fps"] == pytest.approx(main.median_fps)
