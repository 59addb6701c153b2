"""`rftop diff`, and a report against a baseline. tests/unit/test_verdicts.c measures how often noise fools them."""
import csv
import io
import re

import pytest

from support import exactlog as log, genformats, genlog

approx = pytest.approx
LATENT = genformats.Launch().lines


def pair(rftop, base, new, seconds=None):
    return rftop.write("base.log", log.text(base, seconds)).name, rftop.write("new.log", log.text(new, seconds)).name


def wobble(factor):
    return lambda prompt: factor * (1 + 0.01 * (prompt * 7 % 5 - 2))


@pytest.mark.parametrize("factor, verdict", [(1.1, "slower"), (0.9, "faster"), (1.004, "within-noise")])
def test_the_verdict(rftop, factor, verdict):
    logs = pair(rftop, log.whole(count=15, factor=wobble(1)), log.whole(count=15, factor=wobble(factor)))
    fps = rftop.json("diff", *logs)["fps"]
    assert fps["verdict"] == verdict and fps["change_percent"] == approx(100 / factor - 100, abs=0.1)
    assert fps["low_percent"] < fps["change_percent"] < fps["high_percent"]
    assert fps == rftop.json("report", "--baseline", *logs)["baseline"]["fps"]
    assert verdict.replace("-", " ") in rftop.run("diff", *logs).stdout.splitlines()[0]
    assert verdict.replace("-", " ") in rftop.run("report", "--baseline", *logs).stdout


def test_figures_phases_and_set_up_side_by_side(rftop):
    new = log.whole(count=8, factor=2, tflops=76, provenance={"commit": "b" * 40})
    new.insert(new.index(log.CLEAN) + 1, "[SEQLEN CONFIRM] latent 60x96 patch 2x2 -> frame_seq_length=1440")
    logs = pair(rftop, log.whole(), [re.sub(r"8( cores| NeuronCores)", r"16\1", line) for line in new], 1)
    diff = rftop.json("diff", *logs)
    assert diff["figures"]["dit_ms"] == {"base": 1300, "new": 2600, "change_percent": 100}
    assert diff["figures"]["mfu_steady_percent"] == {"base": 10, "new": 5, "change_percent": -50}
    assert diff["phase_seconds"]["clean"]["new"] - diff["phase_seconds"]["clean"]["base"] == 29
    setup = {row["name"]: (row["base"], row["new"]) for row in diff["setup"]}
    assert setup["commit"] == (log.COMMIT, "b" * 40) and setup["ranks"] == ("8", "16") and "branch" not in setup
    assert setup["sequence length"] == (None, "1440") and diff["env"] is None
    out = rftop.run("diff", *logs).stdout
    assert re.search(r"VAE ms +200.0 +400.0 +\+100.0%", out) and max(map(len, out.splitlines())) <= 80
    table = list(csv.reader(io.StringIO(rftop.run("diff", "-o", "csv", *logs).stdout)))
    assert ["figures", "fps", "8", "4", "-50"] in table


def test_neffs_are_matched_by_hash(rftop):
    same, other = ("same", 100, 20, 1, 1), (1, 1, 60)
    logs = pair(rftop, log.neff_table([same, ("gone", 70, *other), ("grew", 50, *other), ("shrank", 40, 50, 1, 1)]),
                log.neff_table([("grew", 80, *other), ("same", 101, *same[2:]), ("fresh", 9, *other),
                                ("shrank", 30, 50, 1, 1)]))
    neffs = rftop.json("diff", *logs)["neffs"]
    assert [[(row["id"], row["change"]) for row in neffs[key]] for key in ("added", "removed", "changed")] == [
        [("fresh", "added")], [("gone", "removed")], [("grew", "grown"), ("shrank", "shrunk")]]
    assert neffs["class_us"]["overhead"] == {"base": 120, "new": 89, "change_percent": approx(-25.83, abs=0.01)}
    assert "1 added, 1 removed, 1 grown, 1 shrunk, 1 unchanged" in rftop.run("diff", *logs).stdout


def test_a_run_with_no_table_has_removed_no_neffs(rftop):
    neffs = rftop.json("diff", *pair(rftop, log.whole(*log.neff_table()), log.whole()))["neffs"]
    assert not neffs["compared"] and neffs["removed"] == []


@pytest.mark.parametrize("code, new, verdict", [
    ("different-measure", LATENT, None),
    ("few-prompts", log.whole(count=1), None),
    ("different-pass", [log.PROFILED, *log.prompts(), *log.DONE], "within-noise"),
    ("not-succeeded", log.crashed(), "within-noise"),
])
def test_a_comparison_that_may_mislead_says_so(rftop, code, new, verdict):
    logs = pair(rftop, log.whole(), new)
    diff = rftop.json("diff", *logs)
    assert [warning["code"] for warning in diff["warnings"]] == [code] and diff["fps"]["verdict"] == verdict
    assert code in rftop.run("diff", *logs).stdout


def test_streamdiffusions_fps_is_not_the_same_measure(rftop):
    logs = pair(rftop, log.whole(), LATENT)
    for arguments in ["diff"], ["diff", "-o", "markdown"], ["report"], ["report", "--baseline"]:
        out = " ".join(rftop.run(*arguments, *logs).stdout.split())
        assert "not the same measure" in out and "latent frames" in out
    diff = rftop.json("diff", *logs)
    assert diff["fps"]["change_percent"] is None and diff["figures"]["p95_fps"]["change_percent"] is None
    assert diff["figures"]["dit_ms"]["change_percent"] < -60
    assert "not the same measure" in " ".join(rftop.run("report", logs[1]).stdout.split())


def test_training_runs_are_compared_by_their_time_to_train(rftop):
    logs = pair(rftop, genformats.mllog_run(), genformats.mllog_run(epoch_seconds=80))
    assert rftop.run("diff", *logs).stdout.startswith("Time to train: 5m30s to 4m30s, -18.2%")
    assert re.search(r"^Time to train: 5m30s.*epoch \(3 times\) +5m00s", rftop.run("report", logs[0]).stdout, re.S)
    assert "metric   eval_accuracy 0.76\n" in rftop.run("follow", "-", input=log.text(genformats.mllog_run())).stdout


@pytest.mark.parametrize("base, new, most, why", [
    (log.whole(), log.whole(factor=1.25), 20, ""),
    (log.whole(), log.whole(factor=1.25), 19.9, "fell by 20.00%"),
    (log.whole(), log.whole(factor=0.5), 0, ""),
    (log.whole(), log.crashed(), 50, "new.log is failed"),
    (log.whole(), log.whole()[:-6], 50, "new.log is incomplete"),
    (log.whole()[:-6], log.whole(), 50, "base.log is incomplete"),
    (log.whole(), [*log.header(), *log.DONE], 100, "no fps"),
    (log.whole(), LATENT, 50, "not the same measure"),
])
def test_max_drop(rftop, base, new, most, why):
    result = rftop.run("diff", "--max-drop", most, *pair(rftop, base, new), status=1 if why else 0)
    assert why in result.stderr and result.stdout


def test_metrics_are_ranked_by_percent_change(rftop):
    def metrics(execute, transfer):
        return genformats.xla_report({"ExecuteTime": (40, execute), "TransferToServerTime": (40, transfer)})
    logs = pair(rftop, metrics(10, 2), metrics(11, 20))
    diff = rftop.json("diff", *logs)
    assert [(row["name"], row["change_percent"]) for row in diff["metrics"]] == [
        ("TransferToServerTime", approx(900)), ("ExecuteTime", approx(10))]
    out = rftop.run("diff", *logs).stdout
    assert re.search(r"TransferToServerTime .*\+900.0%\n +ExecuteTime", out) and "xla-transfer-bound" in out
    assert re.search(r"xla-transfer-bound.*TransferToServerTime +40 +20", rftop.run("report", logs[1]).stdout, re.S)


def test_people_are_shown_what_is_beyond_noise_and_programs_everything(rftop):
    base = rftop.write("base.log", genlog.job(prompts=8).text())
    new = rftop.write("new.log", genlog.job(seed=2, prompts=8, slower=0.96).text())
    figures = rftop.json("diff", base, new)["figures"]
    by_index = rftop.json("report", new)["headline"]["by_index"]
    assert figures["block_1_fps"]["new"] == next(row["median_fps"] for row in by_index if row["index"] == 1)
    for form in "text", "markdown":
        out = " ".join(rftop.run("diff", "-o", form, base, new).stdout.replace("|", " ").split())
        for label, verdict in ("median fps", "better"), ("block 1 fps", "better"), ("VAE ms", "within noise"):
            assert re.search(rf"{label} \S+ \S+ \S+% {verdict}", out)
        assert "p5 fps" not in out and "p5_fps" in figures and "Each phase moved by under" in out
        assert out.count(f"run dir {genlog.RUN_DIR.rsplit('/', 1)[1]}") == 2
