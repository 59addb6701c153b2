"""From a NEFF's hash to its causes, its calls and its source lines, on generated files of the real layouts."""
import json
import re
import subprocess
import tarfile

import pytest
from pytest import approx

from support import exactlog, genlog, genneff
from support.artifacts import BELOW

VAE, DIT = "/tmp/REPO/models/vae.py", "/tmp/REPO/models/dit.py"
LINES = {(VAE, 52): 600, (VAE, 7): 250, (DIT, 3): 50}
HASH = "6b" * 16


def summary(seconds=.01, tensor=.3, gpsimd=.1, vector=.1, dma=.2, **more):
    """With no cause, unless `more` gives it one."""
    return {"total_time": seconds, "tensor_engine_active_time_percent": tensor, "dma_active_time_percent": dma,
            "gpsimd_engine_active_time_percent": gpsimd, "vector_engine_active_time_percent": vector,
            "total_active_time_percent": .95, "software_dynamic_dma_packet_percent": 0, **more}


def as_json(figures):
    return json.dumps({"n_" + "a" * 40: figures})


DESCRIPTORS = summary(gpsimd=.75, tensor=.02, software_dynamic_dma_packet_percent=.98)


def one(rftop, figures):
    return rftop.json("neff", rftop.write("one.json", as_json(figures)))


def counts(neff):
    return {(line["file"], line["line"]): line["instructions"] for line in neff["source_lines"]}


def write_trace(rftop, folder, models, executions, cores=1):
    rftop.write(f"{folder}/trace_info.pb", genneff.trace_info(models))
    return rftop.write(f"{folder}/ntrace.pb", b"".join(genneff.trace_events(executions, cores)))


class TestCauses:
    @pytest.mark.parametrize("causes, figures", [
        ([], summary()),
        (["software-dma"], DESCRIPTORS),
        (["small-dma"], summary(static_dma_active_time_percent=.2, static_dma_size=15400, static_dma_packet_count=100,
                                dma_transfer_average_bytes=43896)),
        (["spill"], summary(spill_save_bytes=4, spill_reload_bytes=4, sbuf_read_bytes=50, sbuf_write_bytes=50)),
        (["transpose"], summary(transpose_flops=20, hardware_flops=100)),
        (["memory-bound"], summary(mbu_estimated_percent=.7)),
        (["compute-bound"], summary(tensor=.9)),
        (["stalled"], summary(total_active_time_percent=.5)),
        (["collectives"], summary(cc_op_active_time_percent=.38)),
        (["throttled"], summary(throttle_active_nc4_time_ns=10**6)),
        ([], summary(throttle_active_nc4_time_ns=0, throttle_avg_util_limit_nc4_percent=.476))])
    def test_each_cause_has_its_figures(self, rftop, causes, figures):
        assert one(rftop, figures)["causes"] == causes

    def test_a_cause_comes_with_its_numbers_its_threshold_and_a_fix(self, rftop):
        neff = one(rftop, DESCRIPTORS)
        cause, = neff["cause_details"]
        assert cause["evidence"][0] == {"figure": "software-packet-percent", "value": 98, "comparison": "at-least",
                                        "threshold": 30}
        assert "static" in cause["fix"] and neff["waste_us"] == approx(2500) and "spill" in neff["untested_causes"]

    def test_small_fractions_stay_small(self, rftop):
        neff = one(rftop, summary(tensor=.009, gpsimd=.002, vector=.001, dma=.004))
        assert (neff["tensor"], neff["dma"]) == approx((.9, .4))

    def test_the_user_changes_a_threshold_and_hears_of_a_wrong_one(self, rftop):
        rftop.write("config/rftop/config.yaml", "causes: {software-dma: {software-packet-percent: 99}}")
        assert one(rftop, DESCRIPTORS)["causes"] == []
        rftop.write("config/rftop/config.yaml", "causes: {spill: {spil-percent: 9}}")
        assert "spill-percent" in rftop.run("neff", "one.json", status=2).stderr

    def test_the_ridge_is_doubled_for_two_cores_and_the_instruction_mfu_is_used(self, rftop):
        figures = summary(mm_arithmetic_intensity=100, peak_flops_bandwidth_ratio=66.76, mfu_estimated_percent=.05,
                          mfu_inst_estimated_percent=.2, throttle_active_nc0_time_ns=0)
        assert one(rftop, figures)["roofline"]["side"] == "compute"
        assert one(rftop, {**figures, "throttle_active_nc1_time_ns": 0})["roofline"] == approx(
            {"intensity": 100, "ridge": 133.52, "side": "memory", "achieved_percent": 20,
             "ceiling_percent": 100 / 1.3352})

    @pytest.mark.parametrize("path", [f"perneff_json/{HASH}.json", f"analysis/summary_json/{HASH}.json",
                                      "pairs/rank01_6b6b6b6b__1MB/summary.json", f"hotspots_{HASH}.txt"])
    def test_every_layout_and_the_text_form(self, rftop, path):
        text = "n_" + "a" * 40 + "\n" + "".join(f"    {key}    {value}\n" for key, value in DESCRIPTORS.items())
        rftop.write(f"run/{path}", text if path.endswith(".txt") else as_json(DESCRIPTORS))
        rftop.write(f"run/pairs/rank01_6b6b6b6b__1MB/{HASH}.neff", genneff.neff(HASH, LINES))
        neff, = rftop.json("report", "run")["neffs"]
        assert (neff["id"], neff["causes"], counts(neff)) == (HASH, ["software-dma"], LINES)

    def test_a_summary_that_was_saved_twice_counts_once(self, rftop):
        for path in f"summary_json/{HASH}.json", "pairs/rank01_6b6b6b6b__1MB/summary.json":
            rftop.write(f"run/{path}", as_json(DESCRIPTORS))
        assert [neff["id"] for neff in rftop.json("report", "run")["neffs"]] == [HASH]

    def test_the_table_of_engines_and_the_table_of_waste_are_joined(self, rftop):
        first, second = rftop.report(
            "=== 2 NEFFs profiled ===\n\n"
            "neff            cnt    tot_us    wtot_us  gpsimd%  tensor%  vector%    dma%\n"
            "00000000000001    1      13.0       13.0     28.4     14.8     12.6    10.4\n"
            "00000000000002    1    8000.0     8000.0     75.0      3.0      1.0    12.0\n\n"
            "neff                  us   waste maxeng tensor   dma swdyn     mm  statDMA  class\n"
            "00000000000002      8000    2000     75      3    12    95  20108   133546  SWDGE-heavy\n")["neffs"]
        assert (first["gpsimd"], first["waste_us"], first["causes"]) == (75, 2000, ["software-dma"])
        assert (first["class"], first["printed_class"], second["causes"]) == ("mixed", "SWDGE-heavy", None)

    def test_the_table_of_waste_alone_names_only_an_engine_that_is_the_busiest(self, rftop):
        report = rftop.report("neff                  us   waste maxeng tensor   dma swdyn     mm  statDMA  class\n"
                              "00000000000001      8000    2000     75      3    12    95  20108   133546  MIXED\n"
                              "00000000000002      1000     850     15     15    88     3    866    20410  MIXED\n")
        for table in "neffs", "neff_families":
            assert [row["dominant"] for row in report[table]] == [None, "dma"]

    def test_a_profile_alone_claims_no_outcome_and_no_need_of_another_algorithm(self, rftop, screen):
        path = rftop.write("one.json", as_json(DESCRIPTORS))
        assert "succeeded" not in rftop.run("report", path).stdout
        view = screen(path)
        view.wait("software-dma")
        view.keys("Left")
        assert "another algorithm" not in view.wait("does not say why")


class TestCalls:
    MODELS = {1000000000000001: "large", 2000000000000002: "small", 3000000000000003: "collective"}
    LARGE, SMALL, COLLECTIVE = MODELS
    EXECUTIONS = [(LARGE, 5000), *[(SMALL, 100)] * 120, (COLLECTIVE, 1500), (COLLECTIVE, 1500)]

    def write_run(self, rftop, cores=1):
        rftop.write("run/clean.txt", genlog.job().clean.text())
        rftop.write(f"run/perneff_json/neff_{self.LARGE}_vnc_0.json", as_json(summary(.005)))
        rftop.write(f"run/perneff_json/neff_{self.SMALL}_vnc_0.json", as_json({**DESCRIPTORS, "total_time": 1e-4}))
        return write_trace(rftop, "run/harmony_bundle", self.MODELS, self.EXECUTIONS, cores)

    @pytest.mark.parametrize("cores, packed", [(1, False), (2, False), (1, True)])
    def test_measured_time_ranks_and_gives_a_ceiling(self, rftop, cores, packed):
        self.write_run(rftop, cores)
        with tarfile.open(rftop.directory / "run.tar.gz", "w:gz") as tar:
            tar.add(rftop.directory / "run", "results")
        report = rftop.json("report", "run.tar.gz" if packed else "run")
        assert [(neff["calls"], neff["measured_us"], neff["in_table"]) for neff in report["neffs"]] == [
            (120, 12000, True), (1, 5000, True), (2, 3000, False)]
        assert report["neff_basis"] == "measured" and "1 ran but is missing" in report["neff_basis_note"]
        assert report["neff_targets"][0]["ceiling_fps"] == approx(report["headline"]["median_fps"] * 20000 / 17000)

    def test_the_report_gives_the_ceiling_beside_the_target(self, rftop):
        self.write_run(rftop)
        text = " ".join(rftop.run("report", "run", "--target-fps", 24).stdout.split())
        assert re.search(r"at most \d+\.\d\d fps, against \d+\.\d\d now and a target of 24", text)

    def test_a_table_of_hashes_is_joined_through_the_files_uuids(self, rftop):
        rftop.write(f"run/perneff_json/{HASH}.json", as_json(summary()))
        write_trace(rftop, "run/harmony_bundle", {7: HASH}, [(7, 10)] * 3)
        assert rftop.json("report", "run")["neff_basis"] == "one-execution"
        rftop.write(f"run/harmony_bundle/{HASH}.neff", genneff.neff(HASH, LINES))
        assert [(neff["id"], neff["calls"]) for neff in rftop.json("report", "run")["neffs"]] == [(HASH, 3)]

    def test_a_cut_trace_gives_what_it_holds_and_says_so(self, rftop):
        trace = self.write_run(rftop)
        trace.write_bytes(b"".join(genneff.trace_events(self.EXECUTIONS[:12]))[:-3])
        report = rftop.json("report", "run")
        assert [neff["calls"] for neff in report["neffs"]] == [1, 10]
        assert "only in part" in report["neff_basis_note"] and "cut off" in report["warnings"][0]["message"]

    def test_an_unknown_trace_gives_no_calls(self, rftop):
        self.write_run(rftop).with_name("trace_info.pb").write_bytes(b"\xff" * 100)
        report = rftop.json("report", "run")
        assert [neff["calls"] for neff in report["neffs"]] == [None, None]
        assert "a guess" in report["neff_basis_note"] and "unknown form" in report["warnings"][0]["message"]

    def test_a_row_that_leans_on_a_population_says_so(self, rftop):
        rftop.write("perneff_json/small__pop347__sz11264.json", as_json(summary()))
        assert "not a call count" in " ".join(rftop.run("neff", "perneff_json", "small").stdout.split())


class TestSourceLines:
    def test_shapes_and_instructions_by_line(self, rftop):
        contents = genneff.members(LINES, without_line=100, inputs=[(3, 4), ()], outputs=[(5, 6)], cores=2)
        neff = rftop.json("neff", rftop.write("a.neff", genneff.pack("a", contents, cores=2, padded=True)))
        assert (neff["instructions"], counts(neff), neff["file_problem"]) == (1000, LINES, None)
        assert [tensor["shape"] for tensor in neff["inputs"] + neff["outputs"]] == [[3, 4], [], [5, 6]]
        assert "not times" in rftop.run("neff", "a.neff").stdout

    @pytest.mark.parametrize("lines, words", [({}, "no source lines"), ({("/tmp/tmpab12/penguin.py", 1): 9}, "own"),
                                              ({("/tmp/neuron_backend/neuronx-cc/ab/module.mlir", 8): 2}, "own")])
    def test_a_lack_of_lines_is_explained(self, rftop, lines, words):
        neff = rftop.json("neff", rftop.write("a.neff", genneff.neff("a", lines, without_line=5)))
        assert words in neff["no_lines_reason"] and "NEURON_FRAMEWORK_DEBUG=1" in neff["no_lines_reason"]

    def test_a_damaged_file_gives_what_can_be_read(self, rftop):
        def read(data):
            return rftop.json("neff", rftop.write("a.neff", data))
        contents = genneff.members(LINES)
        newer = read(genneff.pack("a", contents, version=9))
        assert "version is 9" in newer["file_problem"] and (newer["uuid"], counts(newer)) == (None, LINES)
        cut = read(genneff.pack("a", contents, gzipped=False)[:20000])
        assert "to its end" in cut["file_problem"] and cut["inputs"] and 0 < cut["instructions"] < 900
        del contents["neff.json"]
        unshaped = read(genneff.pack("a", contents))
        assert "neff.json" in unshaped["file_problem"] and (unshaped["inputs"], counts(unshaped)) == (None, LINES)
        assert "header" in rftop.run("neff", rftop.write("a.neff", "text"), status=2).stderr

    def test_a_path_is_only_text(self, rftop):
        rftop.write("a.neff", genneff.neff("a", {("/x/\x1b]0;title\a.py", 1): 6}))
        assert "\x1b" not in rftop.run("neff", "a.neff").stdout

    def test_the_text_is_that_of_the_runs_commit_or_else_marked(self, rftop):
        def git(*words):
            return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words], check=True,
                                  cwd=rftop.directory, env=rftop.env, capture_output=True, text=True).stdout.strip()

        def text_at(commit):
            rftop.write("run/clean.txt", genlog.job(commit=commit, neffs=0).text())
            line = rftop.json("neff", "run", HASH)["source_lines"][0]
            return line["text"], line["text_at_commit"]
        rftop.write("models/vae.py", "\n" * 51 + "    x = x * sigmoid(x)\n")
        git("init")
        git("add", "models")
        git("commit", "-m", "first")
        rftop.write("models/vae.py", "\n" * 51 + "    x = silu(x)\n")
        rftop.write(f"run/harmony_bundle/{HASH}.neff", genneff.neff(HASH, LINES))
        assert text_at(git("rev-parse", "HEAD")) == ("x = x * sigmoid(x)", True)
        assert text_at("1" * 40) == ("x = silu(x)", False)

    def test_only_the_files_that_are_looked_at_are_fetched_and_they_are_kept(self, rftop):
        log = genlog.job()
        for neff in log.neffs:
            rftop.write(f"volume/{BELOW}/harmony_bundle/{neff.id}abcdef.neff", genneff.neff(neff.id, LINES))
        rftop.write("rf.log", log.text())
        assert counts(rftop.json("neff", "rf.log", "P2", "--via", "mount", "--mount", "volume")) == LINES
        assert [path.name for path in rftop.state.rglob("*.neff")] == [f"{log.neffs[1].id}abcdef.neff"]
        assert [bool(neff["source_lines"]) for neff in rftop.json("report", "rf.log")["neffs"][:3]] == [0, 1, 0]
        result = rftop.run("neff", "rf.log", "P1", "--via", "mount", "--mount", "nowhere")
        assert "not fetched" in result.stderr and "Engines" in result.stdout
        assert "P1" in rftop.run("neff", "rf.log", "unheard-of", status=2).stderr


def test_many_small_graphs_outrank_one_large_one(rftop):
    rows = [f"{at:014x} {100 + at % 50:9.1f} 0.1% 3.0 {85 + at % 5:.1f} 2.0 50.0  OVERHEAD-BOUND" for at in range(200)]
    report = rftop.report(exactlog.text(["neff  tot_us  %oftot  tensor%  gpsimd%  vector%  dma%  class",
                                         "ffffffffffffff 9000.0 26.5% 70.0 5.0 9.0 30.0  COMPUTE-BOUND", *rows]))
    small, large = report["neff_families"]
    assert (len(small["ids"]), small["class"], small["dominant"]) == (200, "overhead", "gpsimd")
    assert small["share_percent"] == approx(100 * 24900 / 33900) and "matmul" in large["kind"]


def write_two_runs(rftop):
    """One graph is recompiled with its lines moved down, and one with other shapes gives way to another."""
    moved = {(file, line + 2): count for (file, line), count in LINES.items()}
    for run, name, seconds, lines, shape in [("old", "a", .1, LINES, 8), ("new", "b", .062, moved, 8),
                                             ("old", "c", .01, LINES, 9), ("new", "d", .01, LINES, 10)]:
        rftop.write(f"{run}/perneff_json/{name * 32}.json", as_json({**DESCRIPTORS, "total_time": seconds}))
        rftop.write(f"{run}/harmony_bundle/{name * 32}.neff", genneff.neff(name, lines, outputs=[(shape,)]))


def test_a_recompiled_graph_is_matched_to_its_old_self(rftop):
    write_two_runs(rftop)
    neffs = rftop.json("diff", "old", "new")["neffs"]
    changed, = neffs["changed"]
    assert (changed["change"], changed["base_id"], changed["change_percent"]) == ("recompiled", "a" * 32, approx(-38))
    assert [neff["id"] for neff in neffs["removed"] + neffs["added"]] == ["c" * 32, "d" * 32]
    for command in ["neff", "new", "bbbb"], ["report", "new"]:
        assert "recompiled, -38%" in rftop.run(*command, "--baseline", "old").stdout


def test_the_view_leads_from_what_to_do_first_to_a_line_and_back(rftop, screen):
    write_two_runs(rftop)
    view = screen("new", "--baseline", "old", size=(80, 24))
    view.wait("Safe targets", "software-dma", "vae.py:54", "-38.0%", "a guess")
    view.keys("v", "v")
    view.wait("instrs", "dit.py:5", "not times")
    view.keys("v")
    view.wait("recompiled, -38%")
    view.keys("Enter")
    view.wait("NEFF " + "b" * 32, re.compile(r"vae.py:54 +600 +67%"), "98% (>= 30)")
    view.keys("Escape")
    view.wait("wall us")
