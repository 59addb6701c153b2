"""Input past each stated limit gives a marked truncation or a clear refusal, within a memory cap."""
import gzip

import pytest

from support import genlog

BLOCK = "  block  1: DiT  1100.0 ms  VAE  300.0 ms  12 frames   8.57 fps\n"


def limit_warnings(rftop, path, megabytes=256):
    report = rftop.json("report", path, timeout=600, **rftop.capped(megabytes))  # a sanitizer is 30 times slower
    return report, " ".join(warning["message"] for warning in report["warnings"] if "limit" in warning["message"])


def test_a_line_longer_than_memory_is_cut_and_the_rest_is_read(rftop):
    log = genlog.job()
    path = rftop.write("long.log.gz", gzip.compress(b"x" * 10**7, 1) * 30 + gzip.compress(("\n" + log.text()).encode()))
    report, warned = limit_warnings(rftop, path)
    assert "262144 bytes in a line" in warned
    assert report["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)


@pytest.mark.parametrize("make, words", [
    (lambda: BLOCK + "[rank4096] " + BLOCK + "[rank99999] " + BLOCK, "4096 ranks"),
    (lambda: "[rank1]: ValueError: x\n" * 20001, "20000 error lines"),
    (lambda: "=== step ===\n" * 200002, "200000 phases"),
    (lambda: "=== CLEAN RUN ===\n" * 50001, "50000 passes"),
], ids=["ranks", "errors", "phases", "passes"])
def test_what_is_past_a_limit_is_left_out_with_a_warning(rftop, make, words):
    text = rftop.run("report", "-o", "markdown", rftop.write("many.log", make()), **rftop.capped()).stdout
    assert words in text


def test_too_many_neffs(rftop):
    header, row = genlog.neff_table(genlog.job(neffs=1).neffs)[1:]
    path = rftop.write("per_neff_mfu.txt", header + "\n" + "".join(f"{n:014x}{row[14:]}\n" for n in range(200001)))
    assert "200000 NEFF rows" in " ".join(rftop.run("report", path, **rftop.capped()).stdout.split())


def test_too_many_blocks(rftop):
    path = rftop.write("many.log.gz", gzip.compress(BLOCK.encode() * 100001, 1) * 40)
    report, warned = limit_warnings(rftop, path, 768)
    assert "4000000 blocks" in warned and report["passes"][0]["blocks"] == 4000000


@pytest.mark.parametrize("tail, words",
                         [(lambda: "[" * 100000, "100 levels"), (lambda: '"' + "x" * (33 << 20) + '"}', "32"),
                          (lambda: "[" + "0," * 1000001 + "0]}", "1000000")],
                         ids=["depth", "size", "values"])
def test_json_past_its_limits_is_refused(rftop, tail, words):
    path = rftop.write("tflops_report.json", '{"peak_tflops": 1520, "per_stage": ' + tail())
    assert words in rftop.run("report", path, status=2, **rftop.capped()).stderr


def test_long_lines_full_of_keywords_neither_hang_nor_switch_a_rule_off(rftop):
    lines = ["a" * 250000 + " noticed that process rank x Error: by pee by peer", "token://" * 30000] * 25
    log = genlog.job(filtered=False,
                     fault=["mpirun noticed that process rank 3 with PID 9 on node n exited on signal 9 (Killed)."])
    assert rftop.report("\n".join(lines) + "\n" + log.text())["failure"]["rank"] == 3
