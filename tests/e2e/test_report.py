"""`rftop report`: its figures, its warnings and its gate."""
import re
import subprocess

import pytest

from support import exactlog as log
from support.program import ROOT

approx = pytest.approx


def report(rftop, lines, *arguments):
    return rftop.report(log.text(lines), *arguments)


def printed(rftop, lines, *arguments, seconds=None):
    """The text report, with its wrapping undone."""
    return " ".join(rftop.run("report", rftop.write("a.log", log.text(lines, seconds)), *arguments).stdout.split())


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def part(whole, expected):
    return {key: whole[key] for key in expected}


def test_the_figures_of_a_whole_run(rftop):
    result = report(rftop, [*log.header(), log.CLEAN, *log.prompts(), *log.summary(8), log.PROFILED,
                            *log.prompts(factor=1.25), *log.summary(), *log.neff_table(), *log.DONE])
    top = {"schema": 1, "outcome": "succeeded", "failure": None, "warnings": [], "metrics": [], "seconds": None,
           "run_dir": "/var/mdl/rolling-forcing/runs/251226054205"}
    clean = {"kind": "clean", "title": "CLEAN RUN", "ranks": 8, "blocks": 16, "steady_blocks": 12, "median_fps": 8,
             "min_fps": 6, "max_fps": 10, "p5_fps": 6, "p95_fps": 10, "median_dit_ms": 1300, "median_vae_ms": 200,
             "median_dit_fps": approx(12 / 1.3), "median_t5_ms": 25, "reported_median_fps": 8, "drift_percent": 0}
    headline = {"pass": 0, "median_fps": 8, "from_target_percent": -50, "profiler_overhead_percent": approx(25)}
    mfu = {"peak_tflops": 1520, "avg_tflops": 76, "avg_percent": 5, "steady_percent": 10, "recomputed": None}
    for found, expected in [(result, top), (result["passes"][0], clean), (result["headline"], headline),
                            (result["mfu"], mfu), (result["provenance"], {"branch": "main", "commit": log.COMMIT})]:
        assert part(found, expected) == expected
    assert result["passes"][0]["per_rank"] == [{"rank": 0, "blocks": 16, "median_dit_ms": 1300, "median_vae_ms": 200,
                                                "median_fps": 8, "skew_percent": None, "straggler": False,
                                                "waiting_percent": None, "role": None}]
    assert [row["median_fps"] for row in result["headline"]["by_index"]] == [3, 10, 8, 6]
    assert result["passes"][1]["median_fps"] == 6.4 and result["passes"][1]["reported_median_fps"] is None
    assert [(row["id"], row["class"], row["dominant"]) for row in result["neffs"]] == [
        ("aaaa", "overhead", "gpsimd"), ("bbbb", "compute", "tensor"), ("cccc", "mixed", "dma")]
    assert [(row["share_percent"], row["cumulative_percent"]) for row in result["priorities"]] == [
        (50, 50), (30, 80), (20, 100)]


def test_the_text_gives_the_answer_first_and_fits_80_columns(rftop):
    lines = log.whole("  mean |d| / pixel: 3.25  (0-255 scale)", *log.neff_table(), ranks=8, slow_rank=6)
    out = rftop.run("report", rftop.write("a.log", log.text(lines, 2)).name).stdout
    assert out.startswith("8.00 fps, the median of 12 steady blocks")
    assert max(map(len, out.splitlines())) <= 80
    assert [line.split()[0] for line in out.splitlines() if line.endswith(" straggler") and line[0] == " "] == ["6"]
    safe, rest = out.split("the safe targets")[1].split("the rest")
    assert re.search(r"P1 +aaaa .* gpsimd 89%", safe) and "bbbb" not in safe and "bbbb" in rest
    assert "mean |d| / pixel: 3.25" in out and "16 fps is 8.00 away" in out


def test_a_clustered_table_is_weighted_by_population(rftop):
    result = report(rftop, ["neff     pop    size_B    tot_us  tensor%  gpsimd%  vector%    dma%  class",
                            "large      1     90112     100.0     50.0      1.0      1.0    10.0  COMPUTE-BOUND",
                            "many      30     11264      10.0      1.0      1.0      1.0    70.0  OVERHEAD-BOUND"])
    assert [(row["id"], row["share_percent"]) for row in result["priorities"]] == [("many", 75), ("large", 25)]
    assert {row["class"]: row["population"] for row in result["neff_classes"]} == {
        "overhead": 30, "compute": 1, "mixed": 0}
    assert result["headline"] is None and result["mfu"] is None


def test_mfu_is_recomputed_beside_the_printed_one(rftop):
    mfu = report(rftop, log.whole(), "--peak-tflops", 95)["mfu"]
    assert mfu["steady_percent"] == 10
    assert mfu["recomputed"] == {"core_peak_tflops": 95, "peak_tflops": 760, "avg_percent": 10, "steady_percent": 20}
    assert "20.00% steady, 10.00% on average, of 760 TFLOPS" in printed(rftop, log.whole(), "--peak-tflops", 95)
    assert codes(report(rftop, log.whole(), "--peak-tflops", 10)) == ["above-peak"]


def test_a_failed_run_opens_with_its_cause_folded_across_ranks(rftop):
    lines = log.crashed()
    out, result = printed(rftop, lines), report(rftop, lines)
    assert out.startswith("FAILED: device-oom")
    assert out.count("Failed to allocate") == 1 and out.index("×8, ranks 0-7") < out.index("8.00 fps")
    assert result["outcome"] == "failed" and "Failed to allocate" in lines[result["failure"]["line"] - 1]
    assert [error["count"] for error in result["errors"]] == [8]


def test_an_error_that_the_run_survived_is_still_shown(rftop):
    out = printed(rftop, [log.CLEAN, *log.crash(), *log.prompts(), *log.summary(), *log.DONE])
    assert out.startswith("8.00 fps") and "Survived device-oom (×8, ranks 0-7) during clean: RuntimeError" in out


def without(lines, text, count):
    gone = [at for at, line in enumerate(lines) if text in line][:count]
    return [line for at, line in enumerate(lines) if at not in gone]


def clean(*lines):
    return [*log.header(), log.CLEAN, *lines, *log.DONE]


COMPILING = [log.block(index, 1000 if prompt == 3 else 90000) for prompt in range(4) for index in range(4)]
WARNED = {
    "above-peak": log.whole(tflops=1600),
    "median-mismatch": clean(*log.prompts(), *log.summary(8.02)),
    "fps-mismatch": clean(*log.prompts(), log.block(0, 1000, fps=12),
                          *log.prompts(1, first=4)[3:]),
    "few-blocks": log.whole(count=3),
    "mostly-compile": clean(*COMPILING),
    "missing-blocks": without(log.whole(count=5), "block  2", 2),
    "no-blocks": without(log.whole(), "block ", 99),
    "profiled-headline": [log.PROFILED, *log.prompts(), *log.DONE],
    "side-headline": ["--- [baseline clean fps] ---", *log.prompts()],
    "gap": log.whole("[rftop] possible gap: the log was rotated"),
    "wrong-branch": log.whole(provenance={"requested": "faster"}),
}


@pytest.mark.parametrize("code", WARNED)
def test_each_warning_is_given_alone_and_in_the_manual(rftop, code):
    assert codes(report(rftop, WARNED[code])) == [code]
    assert code in printed(rftop, WARNED[code])
    assert f".It Cm {code}\n" in (ROOT / "man" / "rftop-report.1").read_text()


def test_rounding_is_no_mismatch_and_both_medians_are_shown(rftop):
    lines = clean(*log.prompts(), *log.summary(8.01))
    assert codes(report(rftop, lines)) == []
    assert "8.00 fps; the Job printed 8.01" in printed(rftop, lines)


def test_missing_block_lines_get_their_likely_cause(rftop):
    assert "PROFILE_E2E_PIPELINE=1 is not set" in printed(rftop, WARNED["no-blocks"])
    assert "grep was still buffering" in printed(rftop, [*log.header(), log.CLEAN])


def test_a_commit_that_is_not_the_checkouts_head(rftop):
    def git(*arguments):
        return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], check=True,
                              cwd=rftop.directory, env=rftop.env, capture_output=True, text=True).stdout.strip()

    def warned(commit, branch="main"):
        return codes(report(rftop, log.whole(provenance={"commit": commit, "branch": branch}))) == ["commit-mismatch"]

    git("init")
    git("commit", "--allow-empty", "-m", "first")
    first = git("rev-parse", "HEAD")
    assert not warned(first)
    assert not warned(log.COMMIT), "a repository that lacks the commit is of another project"
    git("remote", "add", "origin", "/nowhere")
    git("commit", "--allow-empty", "-m", "second")
    assert warned(first)
    assert not warned(log.COMMIT), "a clone that has never seen the commit is of another project"
    git("checkout", "-b", "topic")
    assert warned(log.COMMIT, "topic")


@pytest.mark.parametrize("lines, least, status, why", [
    (log.whole(), 8, 0, ""),
    (log.whole(), 8.01, 1, "8 fps is below 8.01"),
    (log.crashed(), 1, 1, "failed"),
    (log.whole()[:-6], 1, 1, "incomplete"),
    (WARNED["no-blocks"], 0, 1, "no fps"),
])
def test_min_fps(rftop, lines, least, status, why):
    path = rftop.write("a.log", log.text(lines))
    result = rftop.run("report", "--min-fps", least, path, status=status)
    assert why in result.stderr and bool(result.stderr) == bool(why)
    assert result.stdout == rftop.run("report", path).stdout


@pytest.mark.parametrize("arguments, message", [
    (["--min-fps", "fast", "a.log"], "--min-fps takes a number"),
    (["-o", "xml", "a.log"], "markdown"),
    (["a.log", "absent.log"], "absent.log"),
    (["--baseline", "absent.log", "a.log"], "--baseline"),
])
def test_bad_usage_prints_no_report(rftop, arguments, message):
    rftop.write("a.log", log.text(log.whole()))
    result = rftop.run("report", *arguments, status=2)
    assert message in result.stderr and not result.stdout


def keys_of(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_of, value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_json_key_is_in_the_manual(rftop):
    base = rftop.write("base.log", log.text(log.whole(*log.neff_table(log.NEFFS[1:]), count=2), 1))
    lines = log.crashed(ranks=2, provenance={"branch": "b", "requested": "c"}) + log.neff_table()
    result = rftop.report(log.text(lines, 1), "--peak-tflops", 95, "--baseline", base)
    result["setup"] = None  # its keys are the run's own
    diff = {**result["baseline"], "phase_seconds": None, "base": None, "new": None}
    diff["neffs"]["class_us"] = result["baseline"] = None
    for page, value in ("report", result), ("diff", diff):
        words = set(re.findall(r"\w+", " ".join(re.findall(r"\bLi (.*)", (ROOT / f"man/rftop-{page}.1").read_text()))))
        assert keys_of(value) <= words
