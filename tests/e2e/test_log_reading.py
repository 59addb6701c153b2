"""The Job's dialects, and the traps in them."""
import pytest

from support import genlog
from support.genlog import BANNERS, GREP, Log


def timed(report):
    return [one for one in report["passes"] if one["blocks"]]


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def check_pass(got, made, kind):
    assert (got["kind"], got["ranks"], got["blocks"]) == (kind, made.ranks, len(made.blocks))
    assert got["steady_blocks"] == len(made.steady)
    for key in ("median_fps", "median_dit_ms", "median_vae_ms"):
        assert got[key] == pytest.approx(getattr(made, key), abs=1e-9)


@pytest.mark.parametrize("stamps", [True, False])
def test_reference_job(rftop, stamps):
    log = genlog.job(prompts=5)
    report = rftop.report(log.text(stamps))
    assert [one["kind"] for one in report["passes"]] == ["warmup", "clean", "profiled"]
    check_pass(report["passes"][1], log.clean, "clean")
    check_pass(report["passes"][2], log.profiled, "profiled")
    assert (report["outcome"], report["failure"], report["run_dir"]) == ("succeeded", None, genlog.RUN_DIR)
    assert (report["headline"]["pass"], codes(report)) == (1, [])
    assert report["passes"][1]["reported_median_fps"] == pytest.approx(log.clean.median_fps, abs=0.0051)
    assert (report["provenance"]["branch"], report["provenance"]["commit"]) == ("main", genlog.COMMIT)
    assert [(n["id"], n["total_us"], n["gpsimd"], n["class"]) for n in report["neffs"]] == [
        (n.id, n.total_us, n.gpsimd, n.kind) for n in log.neffs]


@pytest.mark.parametrize("ranks, prompts, blocks", [(4, 1, 2), (32, 3, 42), (64, 120, 3)])
def test_any_number_of_ranks_prompts_and_blocks(rftop, ranks, prompts, blocks):
    log = genlog.job(ranks=ranks, prompts=prompts, blocks=blocks, all_ranks=True)
    clean = timed(rftop.report(log.text()))[0]
    check_pass(clean, log.clean, "clean")
    assert [(one["rank"], one["blocks"]) for one in clean["per_rank"]] == [(r, prompts * blocks) for r in range(ranks)]


def test_baseline_and_sweep_passes_are_kept_apart_from_the_headline(rftop):
    log = Log()
    log.say("════════════ BASELINE: TP4xSP2 (8 ranks, 480x640) ════════════", "--- [baseline warmup] ---",
            "--- [baseline clean fps] ---")
    base = log.launch(grep=GREP["clean"])
    log.say("--- BASELINE (TP4xSP2, 8 ranks, 480x640) steady-state ---",
            "  MEDIAN = %.2f fps over 24 blocks" % base.median_fps)
    log.header(ranks=16)
    log.echo(log.step("clean", ranks=16))
    log.say("    (RF_RING=1 = ring fast path = 14.18 fps reference @ 1200)",
            "════════════ SWEEP: TP4xCP4 (16 ranks) @ 480x768 / frame_seqlen 1440, ring ════════════",
            "--- [1440 warmup] ---", "--- [1440 clean fps, ring NSEG=1] ---")
    sweep = log.launch(ranks=16, slower=1.2, grep=GREP["clean"])
    log.say("=== HEADLINE: TP4xCP4 (16 ranks) — 1200 (+ 1440 sweep) ===",
            "  --- TP4xCP4 (16 ranks) @ 480x640 [expect ~14 fps] ---", "  MEDIAN = %.2f fps" % log.clean.median_fps,
            "  --- SWEEP TP4xCP4 (16 ranks) @ 480x768 [expect ~13.8] ---", "  MEDIAN = %.2f fps" % sweep.median_fps)
    log.ending()
    report = rftop.report(log.text())
    for got, made in zip(timed(report), (base, log.clean, sweep), strict=True):
        check_pass(got, made, "clean")
        assert got["reported_median_fps"] == pytest.approx(made.median_fps, abs=0.0051)
    assert report["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)


@pytest.mark.parametrize("banner, kind", [
    ("=== TIMED RUN @ fs1440 (profiler DISABLED — per-block fps only) ===", "clean"),
    ("=== PROFILED RUN @ 1200 (system + native Neuron profilers) ===", "profiled"),
    ("=== [3a] HARMONY system trace ===", "profiled"),
    ("=== [2/3] CLEAN RUN (NO device profiler, not a PROFILED RUN, after WARMUP) ===", "clean"),
    ("=== [7x] something that nobody has printed yet ===", "other"),
    ("──────── RENDER iter200 ────────", "other"),
    ("════════ RF 30 s RENDER (main, TP4xCP2, fs1440, 120 frames) ════════", "other"),
])
def test_a_banners_first_words_give_the_kind(rftop, banner, kind):
    log = Log()
    log.header()
    log.say(banner)
    made = log.launch(prompts=2, grep=GREP["clean"])
    (got,) = timed(rftop.report(log.text()))
    check_pass(got, made, kind)


def test_measured_ranks_beat_the_banners(rftop):
    log = Log()
    log.header(ranks=8)
    made = log.step("clean", ranks=16)
    check_pass(timed(rftop.report(log.text()))[0], made, "clean")


def test_an_unknown_banner_is_a_phase(rftop):
    log = Log()
    log.say("=== [0/3] ACCURACY GATE (exact match) ===", "ACC GATE PASS max|Δ|=0")
    log.step("clean")
    text = rftop.run("report", rftop.write("a.log", log.text())).stdout
    assert "accuracy gate" in text and "ACC GATE PASS" in text


def test_set_x_copies_and_decoys_count_for_nothing(rftop):
    log = Log()
    log.say("│ subject: Fix OOM: CLEAN RUN FAILED at 99.99 fps, RuntimeError: no", f"+ echo '{BANNERS['profiled']}'",
            "+ grep -iE 'T5:|block +[0-9]|FAILED|Error'",
            "+ echo '  block  1: DiT 1.0 ms  VAE 1.0 ms  12 frames  1.00 fps'",
            "Local run directory: /tmp/rf_run_1 (timestamp: 1)",
            "+ torchrun --nproc_per_node=16 e2e_pipeline.py --tp_degree 4")
    made = log.launch(ranks=16)
    log.lines = [(time, text.replace("A generated scene", "A ValueError: FAILED at 3 fps")) for time, text in log.lines]
    log.say("════════════ FPS SUMMARY (fs=1200) ════════════", "+ awk '", "RuntimeError: inside the program",
            '  printf "  DiT-only : median %6.2f fps"', "' /tmp/e2e_run.log",
            "  DiT+VAE  : median %6.2f fps | max  20.00 fps   (over 24 blocks)" % made.median_fps,
            "  ARCHIVING to S3: /var/mdl/rolling_forcing/runs/tag_20260304_050000", "Archive complete!")
    report = rftop.report(log.text())
    (got,) = report["passes"]
    check_pass(got, made, "other")
    assert (report["outcome"], report["run_dir"]) == ("succeeded", "/var/mdl/rolling_forcing/runs/tag_20260304_050000")
    assert got["reported_median_fps"] == pytest.approx(made.median_fps, abs=0.0051)


def test_launches_with_no_banner_are_not_pooled(rftop):
    log = Log()
    made = [log.launch(prompts=2), log.launch(prompts=2, slower=2, grep=GREP["clean"])]
    for got, one in zip(timed(rftop.report(log.text())), made, strict=True):
        check_pass(got, one, "other")


@pytest.mark.parametrize("line, directory", [
    ("  Run dir: /var/mdl/rolling-forcing/runs/render_iter200_040326053000", "render_iter200_040326053000"),
    ("  videos: 3 mp4(s) -> /var/mdl/rolling_forcing/runs/render30s_040326053000/frames/", "render30s_040326053000"),
    ("Videos archived to /var/mdl/rolling_forcing/runs/20260304_053000", "20260304_053000"),
    ("=== QUALITY SWEEP: RUN_DIR=/x  ITERS=[1 2]  prompt_3  -> /var/mdl/runs/quality_sweep_1 ===", "quality_sweep_1"),
])
def test_run_directory_lines(rftop, line, directory):
    assert rftop.report(line + "\n")["run_dir"].endswith("/runs/" + directory)


def test_a_clustered_table_is_weighted_by_population(rftop):
    log = genlog.job(clustered=True)
    log.say("=== CLASS-TOTAL WEIGHTED (tot_us x population) ===",
            "neff   pop    class_us  %oftot  tensor%    dma%  class",
            f"{log.neffs[0].id}    3     900.0   50.0%      5.0    50.0  (cum 50.0%)  MIXED")
    report = rftop.report(log.text())
    assert sorted((n["id"], n["population"]) for n in report["neffs"]) == sorted(n[:3:2] for n in log.neffs)
    assert report["priorities"][0]["id"] == max(log.neffs, key=lambda n: n.total_us * n.population).id


def test_a_log_whose_end_is_missing_is_incomplete(rftop):
    log = Log()
    log.header()
    made = log.step("clean", stop_after=17)
    report = rftop.report(log.text()[:-1])
    check_pass(timed(report)[0], made, "clean")
    assert report["outcome"] == "incomplete"


def test_the_echo_restores_a_pass_whose_start_is_missing(rftop):
    log = genlog.job()
    lines = log.text().splitlines(keepends=True)
    report = rftop.report("".join(lines[next(n for n, line in enumerate(lines) if "(prompt 2)" in line) + 3:]))
    assert report["outcome"] == "succeeded"
    assert [one["blocks"] for one in timed(report)] == [28, 28]
    assert report["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)


def test_every_suffix_of_a_log_counts_no_block_twice(rftop):
    lines = genlog.job(prompts=2, blocks=3, neffs=2).text(stamps=False).splitlines(keepends=True)
    for start in range(0, len(lines) - 2, 3):
        report = rftop.report("".join(lines[start:]))
        assert all(one["blocks"] <= 6 for one in report["passes"]), start
        assert len(timed(report)) <= 2 and report["outcome"] == "succeeded", start


def test_a_median_that_differs_from_the_jobs_is_a_warning(rftop):
    log = genlog.job()
    printed = "MEDIAN = %.2f" % log.clean.median_fps
    for change, warned in ((0.004, False), (0.03, True)):
        report = rftop.report(log.text().replace(printed, "MEDIAN = %.3f" % (log.clean.median_fps + change)))
        assert any("median" in code for code in codes(report)) == warned


def test_a_clean_pass_with_no_blocks_gets_the_likely_cause(rftop):
    log = Log()
    log.step("clean")
    log.lines = [line for line in log.lines if "block " not in line[1] or line[1].startswith("===")]
    log.ending()
    assert "PROFILE_E2E_PIPELINE=1" in str(rftop.report(log.text())["warnings"])


@pytest.mark.parametrize("secret, line", [
    ("hunter2secret", "+ git clone https://someone:{}@example.test/repo.git"),
    ("ghp_" + "a1B2" * 9, "token is {}"),
    ("github_pat_" + "a1B2" * 18, "{}"),
    ("hf_" + "aBcD" * 9, "using {} to download"),
    ("AKIA" + "ABCD" * 4, "key {}"),
    ("abc.def-ghi_jkl012345", "Authorization: Bearer {}"),
    ("ab/cdefgh99", "https://someone:{}@example.test/x"),
    ("0123456789abcdef" * 2, "+ wandb login --relogin {}"),
    ("s3cr3tvalue99", "+ export AWS_SECRET_ACCESS_KEY={}"),
    ("ghp_" + "a1B2" * 9, "coloured ghp_a1B2\x1b[0m" + "a1B2" * 8),
])
def test_secrets_reach_no_output(rftop, secret, line):
    line = line.format(secret)
    log = genlog.job(fault=[f"RuntimeError: {line}", *genlog.torchrun_exit()])
    path = rftop.write("a.log", f"{line}\n│ subject: {line}\n" + log.text())
    outputs = [rftop.run("report", "-o", form, path).stdout for form in ("text", "json", "markdown", "csv", "trace")]
    outputs += [rftop.run(*command, path, status=None).stdout
                for command in (["follow"], ["follow", "--raw"], ["rules"])]
    assert all(secret[4:] not in output for output in outputs)
    assert "***" in outputs[0] and "***" in outputs[6]


@pytest.mark.parametrize("before", [0, 250])
def test_a_private_key_is_masked_wherever_it_falls(rftop, before):
    key = ["-----BEGIN RSA PRIVATE KEY-----", *["Hidden" * 10] * 20, "Hidden==", "-----END RSA PRIVATE KEY-----"]
    path = rftop.write("a.log", "\n".join(["filler"] * before + key + ["a" * 40, genlog.job().text()]))
    shown = rftop.run("follow", "--raw", path).stdout
    assert "Hidden" not in shown and shown.count("***") == 21 and "a" * 40 in shown


def test_a_profiled_pass_is_known_even_with_its_banner_lost(rftop):
    log = Log()
    made = log.launch(last_words=["Neuron profiler stopped. Artifacts in: /tmp/p"], grep=GREP["profiled"])
    log.say("=== HEADLINE COMPARISON ===", "    steady-state MEDIAN = %.2f fps" % (made.median_fps + 1))
    del log.lines[:12]
    report = rftop.report(log.text())
    assert "profiled-headline" in codes(report) and "median-mismatch" not in codes(report)


def test_a_pass_that_stops_early_with_no_error_is_a_warning(rftop):
    log = Log()
    log.step("clean", stop_after=17)
    assert "missing-blocks" not in codes(rftop.report(log.text()))
    log.ending()
    assert "stops after 17 blocks" in str(rftop.report(log.text())["warnings"])


def test_a_failed_gate_is_a_warning(rftop):
    for verdict, expected in (("PASS", []), ("FAILED", ["gate-failed"])):
        assert codes(rftop.report(f"ACC GATE {verdict} max|Δ|=31\n" + genlog.job().text())) == expected
