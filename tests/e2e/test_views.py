"""The views of a run, on a real screen."""
import gzip
import json
import random
import re

import pytest

from support import genformats, genlog, gentrace

BRAILLE = re.compile("[\u2801-\u28ff]")


def neff_ids(text):
    """Those in the table, from the top."""
    return re.findall(r"^P?\d+ +([0-9a-f]{14}) +[\d.]+ +[\d.]+ ", text, re.M)


def test_live_is_complete_at_80x24_and_its_cursor_reads_the_log(rftop, screen):
    log = genlog.job(prompts=16)
    view = screen(rftop.write("rf.log", log.text()), size=(80, 24))
    view.wait("succeeded", "12 NEFFs")
    view.open("Live")
    text = view.wait(f"running median {log.clean.median_fps:.2f}", f"median {log.clean.median_dit_ms:.1f}",
                     f"median {log.clean.median_vae_ms:.1f}", "✓ setup", "✓ NEFFs", "prompt 0", "○ ranks 1-7 silent")
    assert BRAILLE.search(text)
    view.keys("Left", "Left")
    block = log.clean.blocks[-2]
    view.wait("prompt 15 block 5", f"● {block.dit_ms:.1f}", f"● {block.vae_ms:.1f}", f"● {block.fps:.2f}")
    view.keys("z")
    view.wait_gone("prompt 0")
    view.keys("]")
    view.wait("profiled, pass 3 of 3", f"running median {log.profiled.median_fps:.2f}")
    view.keys("v")
    view.wait("p5 to p95", "DiT-only fps", "profiler overhead", "target 16 fps", "by block index")


@pytest.mark.parametrize("presses, wanted, unwanted", [(1, "[▀▄█]{2}", BRAILLE), (2, r"[_.'|-]{4}", "[^\n -~]")])
def test_plots_can_do_without_braille(rftop, screen, presses, wanted, unwanted):
    view = screen(rftop.write("rf.log", genlog.job(neffs=0).text()))
    view.wait("succeeded", BRAILLE)
    view.keys(*["T"] * presses)
    view.until(lambda text: "DiT ms" in text and re.search(wanted, text) and not re.search(unwanted, text))


def test_a_straggler_among_32_ranks_leads_to_its_own_plot(rftop, screen):
    log = genlog.job(ranks=32, all_ranks=True, straggler=29, neffs=0)
    view = screen(rftop.write("rf.log", log.text()), size=(160, 48))
    view.wait("succeeded")
    view.open("Ranks")
    text = view.wait(re.compile(r"rank 29 is (19|20)\.\d% slower"), re.compile(r"r29▲ [█▓]{20}"),
                     "running median", "Enter open")
    assert text.count("straggler") == 1
    view.keys("Enter")
    view.wait("Rank 29 is a straggler", "[rank29]", "Enter plot")
    view.keys("Enter")
    last = [block for block in log.clean.all_blocks if block.rank == 29][-1]
    view.wait("VAE ms  last", f"last {last.dit_ms:.1f}")


def test_760_neffs_scroll_sort_and_filter(rftop, screen):
    log = genlog.job(neffs=760)
    view = screen(rftop.write("rf.log", log.text()), size=(80, 24))
    view.wait("760 NEFFs", "Safe targets")
    view.keys(*"vvv")
    assert neff_ids(view.wait("wall us"))[:5] == [neff.id for neff in log.neffs[:5]]
    view.keys("End")
    view.wait(f"760 {log.neffs[-1].id}")
    view.keys(*"ssssss")
    busiest = max(log.neffs, key=lambda neff: neff.gpsimd)
    view.until(lambda text: "gpsimd▼" in text and neff_ids(text)[:1] == [busiest.id])
    view.type("/overhead gpsimd>80\r")
    view.wait(f"{sum(neff.kind == 'overhead' and neff.gpsimd > 80 for neff in log.neffs)} of 760 NEFFs match")


def test_a_clustered_table_is_ranked_by_its_weighted_time(rftop, screen):
    log = genlog.job(seed=2, clustered=True)
    heaviest = max(log.neffs, key=lambda neff: neff.total_us * neff.population)
    assert heaviest != log.neffs[0]
    view = screen(rftop.write("rf.log", log.text()), size=(160, 48))
    view.wait("a population is not a call count")
    view.keys(*"vvv")
    view.wait(f"12 clusters of {sum(neff.population for neff in log.neffs)} NEFFs",
              re.compile(rf"P1 +{heaviest.id} +{heaviest.total_us * heaviest.population:.1f} +{heaviest.population} "))


def test_compare_agrees_with_diff(rftop, screen):
    base = rftop.write("base.log", genlog.job(prompts=8).text())
    new = rftop.write("new.log", genlog.job(seed=2, prompts=8, slower=1.2, branch="fused").text())
    diff = rftop.json("diff", base, new)
    view = screen(new, "--baseline", base, size=(160, 48))
    view.wait("succeeded", "12 NEFFs")
    view.open("Compare")
    view.wait(f"slower  {diff['fps']['change_percent']:+.1f}% fps", "95% interval", "main → fused",
              f"{len(diff['neffs']['added'])} added, {len(diff['neffs']['removed'])} removed")
    view.open("Live")
    view.wait(re.compile(rf"baseline {diff['fps']['base']:.2f} {diff['fps']['change_percent']:+.1f}%"))


def test_a_profiled_pass_is_not_set_against_the_baselines_clean_one(rftop, screen):
    whole = genlog.job().text()
    base = rftop.write("base.log", whole[:whole.rindex("\n", 0, whole.index("PROFILED")) + 1])
    view = screen(rftop.write("new.log", whole), "--baseline", base, size=(160, 48))
    view.wait("succeeded", "12 NEFFs")
    view.open("Live")
    view.wait("clean, pass 2 of 3", "╌ baseline")
    view.keys("]")
    assert "╌ baseline" not in view.wait("profiled, pass 3 of 3")


def test_errors_gives_the_diagnosis_and_opens_its_line(rftop, screen):
    path = rftop.write("rf.log", genlog.job(fault="device-oom").text())
    failure = rftop.json("report", path)["failure"]
    view = screen(path, size=(120, 30))
    view.open("Errors")
    view.wait(f"device-oom on rank 5, in clean, at line {failure['line']} ", "to try")
    view.keys("Enter")
    view.wait(f"line {failure['line']} of", "[rank5]: RuntimeError")


def test_metrics_follows_a_training_log_as_it_grows(rftop, screen):
    lines = genformats.mllog_run(scores=(.5, float("nan"), .7, .76))
    path = rftop.write("train.log", genformats.text(lines[:10]))
    view = screen(path)
    view.wait("1 Metrics")
    view.type("/accuracy\r")
    view.wait("eval_accuracy  last 0.5")
    with open(path, "a") as out:
        out.write(genformats.text(lines[10:]))
    view.wait("eval_accuracy  last 0.76", "time to train 7m20s")
    view.keys("Left", "Left", "Left")
    view.wait("not a number  point 2")


def test_a_run_directorys_trace_is_summed_by_operation_and_thread(rftop, screen):
    directory = genlog.write_run_directory(genlog.job(), rftop.directory / "run")
    events = gentrace.dumps({"traceEvents": gentrace.events(random.Random(1))})
    (directory / "trace.json.gz").write_bytes(gzip.compress(events.encode()))
    summed = rftop.json("trace", directory)
    view = screen(directory, size=(120, 40))
    view.wait("12 NEFFs")
    view.open("Trace")
    top = summed["ops"][0]
    view.wait(re.compile(rf"{top['total_us'] / 1000:.2f} ms .* {top['count']} .*{re.escape(top['name'])}"),
              "on 4 threads", "busy%")
    view.keys("v", "End", "Enter")
    view.wait("operations, in tid main")
    for size in (1, 1), (30, 5), (200, 3), (10, 60), (120, 40):
        view.resize(*size)
        view.keys("v")
    view.wait("operations, in tid main")


def test_an_unreadable_trace_is_explained(rftop, screen):
    directory = genlog.write_run_directory(genlog.job(), rftop.directory / "run")
    (directory / "trace.json").write_text(json.dumps({"not": "a trace"}))
    view = screen(directory)
    view.wait("12 NEFFs")
    view.open("Trace")
    view.wait("The trace could not be read", "trace.json")


def test_an_error_that_the_run_outlived_is_listed(rftop, screen):
    log = genlog.job(neffs=0)
    log.lines.insert(next(n for n, line in enumerate(log.lines) if "T5:" in line[1]), (log.time, "OSError: retrying"))
    view = screen(rftop.write("a.log", log.text()))
    view.open("Errors")
    view.wait("has not failed of these")
    view.wait("OSError: retrying")
