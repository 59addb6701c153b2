"""StreamDiffusionV2, torch-xla and MLPerf logs, and neuron-profile summaries, all generated."""
import json
import statistics
import tarfile

import pytest
import yaml
from pytest import approx

from support import genformats as gen, genlog
from support.genformats import Launch, mllog, mllog_run, text, xla_report
from support.program import ROOT, wait_for


def metrics(report, format=None):
    return {metric["name"]: metric for metric in report["metrics"] if format in (None, metric["format"])}


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def labels(report):
    return [phase["label"] for phase in report["phases"]]


def diff(rftop, base, new):
    return rftop.json("diff", rftop.write("base.log", base), rftop.write("new.log", new))


class TestStreamDiffusion:
    @pytest.mark.parametrize("warmups, ranks", [(2, 4), (1, 4), (1, 1)])
    def test_the_median_is_of_the_benchmark_runs_with_their_block_0(self, rftop, warmups, ranks):
        launch = Launch(warmups=warmups, ranks=ranks)
        report = rftop.report(text(launch.lines))
        assert [(one["kind"], one["blocks"], one["ranks"]) for one in report["passes"]] == [
            ("warmup", 6 * warmups, ranks), ("clean", 18, ranks)]
        assert report["headline"]["median_fps"] == approx(statistics.median(launch.fps))
        assert report["passes"][1]["steady_blocks"] == 18
        assert report["passes"][1]["reported_median_fps"] == launch.steady_fps
        assert labels(report) == ["setup", "warmup", "clean"]
        assert (report["outcome"], codes(report)) == ("succeeded", [])

    def test_its_figures_and_results_box_are_metrics(self, rftop):
        launch = Launch()
        found = {name: (one["last"], one["unit"]) for name, one in metrics(rftop.report(text(launch.lines))).items()}
        assert found.items() >= {
            "clip_median": (launch.clip_ms, "ms"), "throughput": (launch.throughput, "frames/s"), "built": (231.5, "s"),
            "Compilation time": (231.5, "s"), "Time-to-first-frame": (1, "s"), "OVERALL FPS": (5.38, "frames/s"),
            "Real-time ratio": (.375, "x"), "Num frames": (21, "")}.items()

    def test_two_launches_are_not_pooled(self, rftop):
        first, second = Launch(), Launch(dit_ms=800)
        passes = rftop.report(text(first.lines + second.lines))["passes"]
        assert [one["kind"] for one in passes] == ["warmup", "clean"] * 2
        assert [one["median_fps"] for one in passes[1::2]] == approx([statistics.median(first.fps),
                                                                      statistics.median(second.fps)])

    @pytest.mark.parametrize("source", ["banner", "file", "directory"])
    def test_a_timed_pass_leaves_its_warm_up_blocks_out(self, rftop, source):
        launch = Launch()
        banner = ["=== [2/3] CLEAN RUN (NO profiler) ==="] if source == "banner" else []
        path = rftop.write("run/job.log" if banner else "run/clean.txt", text(banner + launch.lines))
        report = rftop.json("report", path.parent if source == "directory" else path)
        assert [(one["kind"], one["blocks"]) for one in report["passes"]] == [("clean", 18)]
        assert report["headline"]["median_fps"] == approx(statistics.median(launch.fps))
        assert codes(report) == []

    def test_the_three_run_job_whose_grep_drops_the_blocks(self, rftop):
        clean, profiled = Launch(warmups=1), Launch(warmups=1, dit_ms=450)
        report = rftop.report(text(gen.three_run_job(clean, profiled)))
        assert [one["kind"] for one in report["passes"]] == ["warmup", "clean", "profiled"]
        assert (report["headline"]["pass"], report["headline"]["median_fps"]) == (1, clean.steady_fps)
        assert metrics(report)["throughput"]["median"] == clean.throughput
        assert metrics(report)["throughput (profiled)"]["median"] == profiled.throughput
        assert (report["outcome"], report["provenance"]["branch"], codes(report)) == ("succeeded", "master", [])

    def test_the_engine_table_has_gpsimd_before_tensor(self, rftop):
        report = rftop.report(text(gen.ENGINE_TABLE))
        rows = {row["id"]: (row["tensor"], row["gpsimd"], row["population"], row["class"]) for row in report["neffs"]}
        assert rows == {"aaaa1111bbbb22": (5, 88, 30, "overhead"), "cccc3333dddd44": (70, 3, 1, "compute")}
        assert report["priorities"][0]["id"] == "aaaa1111bbbb22"

    @pytest.mark.parametrize("source", ["run/run.log", "run"])
    def test_the_render_job(self, rftop, source):
        render = Launch(render=True, blocks=26)
        rftop.write("run/run.log", text(gen.render_job(render, Launch(render=True, blocks=26, dit_ms=500))))
        report = rftop.json("report", source)
        assert labels(report) == ["setup", "render", "NEFFs", "profiled", "archive"]
        assert [(one["kind"], one["blocks"]) for one in report["passes"]] == [("other", 26), ("profiled", 26)]
        assert report["headline"]["median_fps"] == approx(statistics.median(render.fps))
        assert (report["outcome"], report["run_dir"]) == ("succeeded", "/var/mdl/stream_diffusion/runs/202603011000")

    def test_a_failed_render_is_a_failed_run_though_the_job_says_done(self, rftop):
        render = Launch(render=True)
        render.lines[8:] = [*genlog.FAULTS["device-oom"], "[cat] render FAILED",
                            "[cat] NO frames in /tmp/run/cat_frames — mp4 not written"]
        report = rftop.report(text(gen.render_job(render, Launch(render=True))))
        assert (report["outcome"], report["failure"]["kind"]) == ("failed", "device-oom")

    def test_a_log_cut_short_is_incomplete(self, rftop):
        assert rftop.report(text(Launch().lines[:-25]))["outcome"] == "incomplete"

    def test_the_early_version(self, rftop):
        report = rftop.report("StreamDiffusionV2 Neuron Benchmark Results\n  Avg DiT/block time:  412.5 ms\n"
                              "  End-to-end FPS:      4.25\n")
        assert {name: one["last"] for name, one in metrics(report).items()} == {"Avg DiT/block time": 412.5,
                                                                                "End-to-end FPS": 4.25}

    @pytest.mark.parametrize("lines", [Launch().lines, gen.three_run_job(Launch(), Launch())], ids=["bare", "job"])
    def test_a_diff_with_rolling_forcing_says_that_the_measures_differ(self, rftop, lines):
        assert diff(rftop, genlog.job().text(), text(lines))["fps"]["verdict"] is None
        assert "counts latent frames" in " ".join(rftop.run("diff", "base.log", "new.log").stdout.split())

    def test_a_diff_of_two_of_its_runs_has_a_verdict(self, rftop):
        result = diff(rftop, text(Launch(runs=5).lines), text(Launch(runs=5, dit_ms=300, seed=2).lines))
        assert (result["fps"]["verdict"], codes(result)) == ("faster", [])


def xla_run(reports=6, transfer=1.0, compiles=lambda report: 3, counters=None):
    return [line for n in range(1, reports + 1) for line in xla_report(
        {"CompileTime": (compiles(n), 38.1 * compiles(n)), "ExecuteTime": (100 * n, 50.7 * n),
         "TransferToServerTime": (10 * n, transfer * n)},
        {"CachedCompile": 100 * n - 3, **(counters or {})}, {"OutboundData": (10 * n, 2048 * n)})]


class TestTorchXla:
    def test_times_are_decoded_with_the_printers_rounding_undone(self, rftop):
        assert gen.xla_time(114.275454577) == "02m54s275ms454.577us"
        metric = metrics(rftop.report(text(xla_report({"CompileTime": (12, 114.275454577)}))))["CompileTime"]
        assert (metric["last"], metric["unit"], metric["count"]) == (approx(114.275454577, abs=1e-9), "s", 12)

    def test_successive_reports_give_totals_gains_and_percentiles(self, rftop):
        report = rftop.report(text(xla_run()))
        found = metrics(report)
        assert set(found) == {"CompileTime", "ExecuteTime", "TransferToServerTime", "CachedCompile", "OutboundData"}
        execute = found["ExecuteTime"]
        assert (execute["points"], execute["count"], execute["last"]) == (6, 600, approx(304.2))
        assert execute["per_report"]["median"] == approx(50.7)
        assert execute["details"] == approx({f"p{p}": .507 * (.5 + p / 100) for p in (1, 10, 50, 90, 99)})
        assert (found["OutboundData"]["last"], found["OutboundData"]["unit"]) == (12288, "bytes")
        assert (found["CachedCompile"]["last"], found["CachedCompile"]["per_report"]["last"]) == (597, 100)
        assert codes(report) == []

    @pytest.mark.parametrize("options, code, said", [
        ({"transfer": 45.0}, "xla-transfer-bound", "89% of ExecuteTime"),
        ({"compiles": lambda report: 2 + report}, "xla-recompiling", "gained 4 graphs"),
        ({"counters": {"aten::nonzero": 33, "xla::add": 9}}, "xla-cpu-fallback", "CPU: aten::nonzero (33)."),
    ])
    def test_what_is_pointed_out(self, rftop, options, code, said):
        report = rftop.report(text(xla_run(**options)))
        assert codes(report) == [code] and said in report["warnings"][0]["message"]
        assert said in " ".join(rftop.run("report", "given.log").stdout.split())

    def test_compilation_during_warm_up_is_not(self, rftop):
        assert codes(rftop.report(text(xla_run(compiles=lambda report: min(2 * report, 4))))) == []

    @pytest.mark.parametrize("change", [
        str.strip, "[1,3]<stdout>:{}".format, "(worker pid=71) {}".format,
        lambda line: line.replace("Accumulator", "Counter"),
        lambda line: "[rank2]: INFO:train:" + line if "CompileTime" in line else line,
        lambda line: f"[rank0]: {line}\n[rank1]: {line.replace('1', '7')}",
        lambda line: line + "\nstep 7 done",
    ], ids=["dedented", "mpirun", "ray", "before-2019", "logger", "two-ranks", "chatter"])
    def test_reports_as_people_have_them(self, rftop, change):
        lines = xla_run(reports=2)
        assert rftop.report(text(map(change, lines)))["metrics"] == rftop.report(text(lines))["metrics"]

    def test_a_wrapped_line_gives_no_wrong_percentile(self, rftop):
        lines = ["Metric: InboundData", "TotalSamples: 2", "Accumulator: 3.00MB", "Percentiles: 1%=1.00MB; 50%=2.00",
                 "MB; 99%=2.00MB", "Metric: Empty", "TotalSamples: 0", "Accumulator: nanB", "Percentiles: "]
        assert {name: one["details"] for name, one in metrics(rftop.report(text(lines))).items()} == {
            "InboundData": {"p1": 2 ** 20}}

    @pytest.mark.parametrize("lines, warned", [
        (["Accumulator: 001ms05", "2.350us"], True), (["Accumulator: 3.00MB", "Percentiles: 1%=1.00MB; 50%=2.0"], True),
        (["Accumulator: 3.00MB", "Percentiles: 1%=1.00MB;", "50%=2.00MB"], True),
        (["Accumulator: 3.00MB", "Percentiles: 1%=1.00MB; 99%=2.00MB"], False)])
    def test_a_wrapped_value_gets_a_warning(self, rftop, lines, warned):
        report = rftop.report(text(["Counter: C", "Value: 1", "Metric: Moved", "TotalSamples: 2", *lines]))
        assert ["Moved is wrapped" in warning["message"] for warning in report["warnings"]] == [True] * warned

    def test_figures_without_their_name_go_to_no_other_metric(self, rftop):
        lines = xla_report({"A": (1, 1.0), "B": (1, 2.0)}, {"C": 3, "D": 4})
        found = metrics(rftop.report(text(line for line in lines if line not in ("Metric: B", "Counter: D"))))
        assert {name: (one["points"], one["last"]) for name, one in found.items()} == {"A": (1, 1), "C": (1, 3)}

    def test_its_words_in_other_lines_mean_nothing_and_hide_no_error(self, rftop):
        rftop.run("report", rftop.write("other.log", "Metric: accuracy\nValue: 3\n"), status=2)
        assert rftop.report("ValueError: bad Value: 3\n")["failure"]["kind"] == "exception"

    def test_diff_ranks_metrics_by_percent_change_across_a_rename(self, rftop):
        new = text(xla_run(transfer=.3, compiles=lambda report: 6)).replace("ToServer", "ToDevice")
        changes = [(one["name"], one["change_percent"]) for one in diff(rftop, text(xla_run()), new)["metrics"]]
        assert changes[:3] == [("CompileTime", approx(100)), ("TransferToDeviceTime", approx(-70)),
                               ("CachedCompile", 0)]


class TestMlperf:
    def test_phases_series_and_time_to_train(self, rftop):
        report = rftop.report(text(mllog_run()))
        seconds = {label: sum(phase["seconds"] for phase in report["phases"] if phase["label"] == label)
                   for label in labels(report)}
        assert labels(report) == ["init", "run", *["epoch", "eval"] * 3]
        assert seconds == {"init": 20, "run": 0, "epoch": 300, "eval": 30}
        assert {name: (one["points"], one["last"]) for name, one in metrics(report).items()} == {
            "throughput": (3, 1003), "eval_accuracy": (3, .76), "time_to_train": (1, 330)}
        assert (report["outcome"], report["failure"], codes(report)) == ("succeeded", None, [])

    @pytest.mark.parametrize("inside, expected", [([], ["run", "eval", "run"]),
                                                  (["epoch_start"], ["run", "epoch", "eval", "epoch"])])
    def test_training_resumes_after_an_evaluation(self, rftop, inside, expected):
        keys = ["run_start", *inside, "eval_start", "eval_stop", "run_stop"]
        assert labels(rftop.report(text(mllog(at, key) for at, key in enumerate(keys)))) == expected

    def test_an_evaluation_ends_at_its_stop(self, rftop):
        records = [(0, "run_start"), (0, "epoch_start"), (9, "epoch_stop"), (9, "eval_start"), (15, "eval_stop"),
                   (70, "epoch_start"), (80, "run_stop")]
        phases = rftop.report(text(mllog(*record) for record in records))["phases"]
        assert [(phase["label"], phase["seconds"]) for phase in phases[2:]] == [("eval", 6), ("run", 55), ("epoch", 10)]

    def test_an_aborted_run_has_failed(self, rftop):
        lines = mllog_run(status="aborted")
        report = rftop.report(text(lines + [mllog(400, "cache_clear", True)]))
        assert (report["outcome"], report["failure"]["line"]) == ("failed", len(lines))
        assert "aborted" in report["failure"]["message"] and "time_to_train" not in metrics(report)

    @pytest.mark.parametrize("before", [[], mllog_run(start=-1000), Launch().lines,
                                        genlog.job().text(stamps=False).splitlines()],
                             ids=["alone", "after-another", "after-a-pipeline", "after-a-job"])
    def test_without_run_stop_it_is_incomplete(self, rftop, before):
        assert rftop.report(text(before + mllog_run()))["outcome"] == "succeeded"
        assert rftop.report(text(before + mllog_run()[:-1]))["outcome"] == "incomplete"

    def test_nan_and_infinity_are_counted_and_left_out(self, rftop):
        scores = (.5, float("nan"), float("-inf"), .7)
        log = text(mllog_run(scores)).replace("train.py", 'say \\"NaN\\" Infinity')
        accuracy = metrics(rftop.report(log))["eval_accuracy"]
        assert (accuracy["points"], accuracy["not_finite"], accuracy["median"]) == (4, 2, approx(.6))

    @pytest.mark.parametrize("change", [
        " 3: {}".format, "100%|#####| 5/5 [00:01<00:00, 4.1it/s]{}".format,
        lambda line: "\n".join(f"[1,{rank}]<stdout>:{line}" for rank in range(4)), lambda line: line * 2,
    ], ids=["srun", "progress-bar", "every-rank", "glued"])
    def test_records_as_launchers_leave_them(self, rftop, change):
        changed, plain = rftop.report(text(map(change, mllog_run()))), rftop.report(text(mllog_run()))
        assert (changed["metrics"], labels(changed)) == (plain["metrics"], labels(plain))

    def test_values_of_other_shapes(self, rftop):
        lines = [mllog(1, "eval_accuracy", {"BBOX": .37, "SEGM": "0.33"}), mllog(2, "eval_accuracy", None),
                 *[mllog(3, "tracked_stats", {"loss": 2, "note": "fine", "sizes": [1], "time_per_token": .5})] * 2]
        assert {name: (one["points"], one["last"]) for name, one in metrics(rftop.report(text(lines))).items()} == {
            "eval_accuracy BBOX": (1, .37), "eval_accuracy SEGM": (1, .33), "loss": (2, 2), "time_per_token": (2, .5)}

    def test_a_broken_record_is_reported_and_the_rest_are_read(self, rftop):
        lines = mllog_run()
        lines[5] = lines[5][:60]
        report = rftop.report(text(lines))
        assert (report["outcome"], codes(report)) == ("succeeded", ["limit"])
        assert metrics(report)["throughput"]["points"] == 2

    @pytest.mark.parametrize("label", ["", "[1,{}]<stderr>:"])
    def test_an_mpirun_job_that_dies_before_run_start(self, rftop, label):
        error = "ModuleNotFoundError: No module named 'apex'"
        traceback = ["Traceback (most recent call last):", '  File "train.py", line 9, in <module>', error]
        report = rftop.report(text([
            *[mllog(0, "init_start")] * 8, *(label.format(rank) + line for rank in range(8) for line in traceback),
            "Primary job  terminated normally, but 1 process returned",
            "mpirun detected that one or more processes exited with non-zero status, thus causing",
            "  Process name: [[4242,1],3]", "  Exit code:    1"]))
        assert (report["outcome"], report["failure"]["kind"], report["failure"]["line"]) == ("failed", "exception", 11)
        printed = rftop.run("report", "given.log").stdout
        assert printed.count(error) == 1 and ("×8, ranks 0-7" if label else "×8") in printed

    def test_diff(self, rftop):
        result = diff(rftop, text(mllog_run()), text(mllog_run(scores=(.6, .77), epoch_seconds=155)))
        changes = {one["name"]: (one["base"], one["new"]) for one in result["metrics"]}
        assert (changes["time_to_train"], changes["eval_accuracy"]) == ((330, 330), (.76, .77))
        assert result["metrics"][0]["name"] == "throughput"


class TestSummaries:
    def write(self, rftop, directory, files):
        for name, content in files.items():
            rftop.write(f"{directory}/{name}", content if isinstance(content, (str, bytes)) else json.dumps(content))
        return rftop.directory / directory

    def test_the_table_at_full_precision_from_each_files_slowest_core(self, rftop):
        report = rftop.json("report", self.write(rftop, "perneff_json", {
            "0123456789abcdef0123.json": {"n0": gen.summary(1e-5), "n1": gen.summary(.00728563219, tensor=.0591234)},
            "neff_7.json": {"summary": [gen.summary(.002, tensor=.69)], "instruction": []}, "neff_7.ntff": "binary"}))
        first, second = report["neffs"]
        assert (first["id"], first["class"], first["dominant"]) == ("0123456789abcdef0123", "overhead", "gpsimd")
        assert (first["total_us"], first["tensor"]) == approx((7285.63219, 5.91234), rel=1e-13)
        assert (second["id"], second["class"], codes(report)) == ("neff_7", "compute", [])

    def test_clustered_names_weigh_the_priorities(self, rftop):
        report = rftop.json("report", self.write(rftop, "captures", {
            "big__pop1__sz900000.json": {"n": gen.summary(.005)},
            "small__pop347__sz11264.json": {"n": gen.summary(1e-4)},
            "untagged.json": {"n": gen.summary(.001)}}))
        assert {row["id"]: row["population"] for row in report["neffs"]} == {"big": 1, "small": 347, "untagged": 1}
        assert [row["id"] for row in report["priorities"]] == ["small", "big", "untagged"]

    @pytest.mark.parametrize("table", ["aggregation failed\n", text(gen.ENGINE_TABLE)], ids=["failed", "rounded"])
    @pytest.mark.parametrize("packed", [False, True])
    def test_they_take_the_place_of_the_jobs_own_table(self, rftop, table, packed):
        log = genlog.job()
        source = self.write(rftop, "results", {"clean.txt": log.clean.text(), "per_neff_mfu.txt": table,
                                               "perneff_json/aaaa.json": {"n": gen.summary(.00012345678)}})
        if packed:
            with tarfile.open(rftop.directory / "rf_results.tar.gz", "w:gz") as tar:
                tar.add(source, "results")
        report = rftop.json("report", "rf_results.tar.gz" if packed else source)
        assert [(row["id"], row["total_us"]) for row in report["neffs"]] == [("aaaa", approx(123.45678))]
        assert report["headline"]["median_fps"] == approx(log.clean.median_fps)

    def test_files_as_people_have_them(self, rftop):
        plain = json.dumps({"n": gen.summary(.001)}, indent=2)
        report = rftop.json("report", self.write(rftop, "perneff_json", {
            "a.json": plain.encode("utf-16"), "b.json": "\ufeff" + plain.replace("\n", "\r\n"),
            "c.json": "INFO[0000] Processing the capture\n" + plain, "d e\n\x1b.json": plain,
            "f.json": {"n": gen.summary(.001, .05, .009, .001, .004)},
            "g.json": {"total_time": .001, "tensor_engine_active_time": 5e-5}}))
        assert {row["id"]: row["tensor"] for row in report["neffs"]} == approx(
            dict.fromkeys(["a", "b", "c", "d_e__", "f", "g"], 5))
        assert report["neffs"][-1]["dma"] is None

    def test_failed_captures_are_counted_in_a_warning(self, rftop):
        files = {"b.json": "", "c.json": '{"n": {"total_ti', "d.json": {"n": {"total_time": None}}}
        assert "no file that rftop reads" in rftop.run("report", self.write(rftop, "p", files), status=2).stderr
        report = rftop.json("report", self.write(rftop, "p", {"a.json": {"n": gen.summary(.001)}}))
        assert len(report["neffs"]) == 1
        assert "3 of 4 summary-json files, such as b.json" in report["warnings"][0]["message"]


class TestMixed:
    def test_records_and_reports_among_the_blocks_change_nothing_of_the_benchmark(self, rftop):
        log = genlog.job()
        alone = rftop.report(log.text())
        at = [number for number, (_, line) in enumerate(log.lines) if line.startswith("  block")][3]
        for offset, line in enumerate(mllog_run() + xla_run(reports=1)):
            log.lines.insert(at + 2 * offset, (log.lines[at + 2 * offset][0], line))
        mixed = rftop.report(log.text())
        for key in ("passes", "headline", "neffs", "mfu", "outcome", "warnings"):
            assert mixed[key] == alone[key], key
        assert metrics(mixed)["time_to_train"]["last"] == 330 and metrics(mixed)["ExecuteTime"]["last"] == approx(50.7)

    def test_run_stop_does_not_end_the_job_around_it(self, rftop):
        log = genlog.Log()
        log.header()
        log.say(*mllog_run())
        assert rftop.report(log.text())["outcome"] == "incomplete"

    def test_one_after_another(self, rftop):
        log, launch = genlog.job(), Launch()
        report = rftop.report(log.text(stamps=False) + text(launch.lines + xla_run() + mllog_run()))
        assert [one["median_fps"] for one in report["passes"][1::3]] == approx([log.clean.median_fps,
                                                                                statistics.median(launch.fps)])
        assert metrics(report, "mllog")["throughput"]["last"] == 1003
        assert metrics(report, "stream-diffusion")["throughput"]["last"] == launch.throughput
        assert (metrics(report)["ExecuteTime"]["points"], report["outcome"]) == (6, "succeeded")

    def test_no_rule_of_theirs_is_tried_on_rolling_forcings_lines(self, rftop):
        """Speed rests on it: a pattern runs only on lines that hold its keyword."""
        lines = [line.strip() for _, line in genlog.job(all_ranks=True, filtered=False).lines]
        for name in ("stream-diffusion", "torch-xla", "mllog"):
            for rule in yaml.safe_load((ROOT / f"src/formats/{name}.yaml").read_text())["rules"]:
                starts, keywords = ([words] if isinstance(words, str) else words
                                    for words in (rule.get("starts", []), rule.get("keyword", [])))
                assert starts or keywords, rule["name"]
                assert all(len(word.encode()) >= 7 for word in keywords), rule["name"]
                assert not [line for line in lines if line.startswith(tuple(starts)) or any(
                    word in line for word in keywords)], rule["name"]


@pytest.mark.parametrize("lines, midway, finally_", [
    (mllog_run(), "epoch 1", "time_to_train"),
    (gen.three_run_job(Launch(), Launch()), "warmup", "clip_median")], ids=["mllog", "sd"])
def test_following_a_log_as_it_is_written(rftop, lines, midway, finally_):
    path = rftop.write("growing.log", text(lines[:len(lines) // 3]))
    follower = rftop.start("follow", path)
    wait_for(lambda: midway in follower.output(), follower.output)
    assert follower.poll() is None
    with open(path, "a") as out:
        out.write(text(lines[len(lines) // 3:]))
    assert follower.wait(60) == 0 and finally_ in follower.output()


@pytest.mark.parametrize("lines, early, late", [
    (xla_run(), "152.1 s", "304.2 s"), (mllog_run(), "eval_accuracy", "time to train 5m30s"),
    (Launch().lines, "warmup", "median of 18 blocks")], ids=["xla", "mllog", "sd"])
def test_on_the_screen_live_and_in_replay(rftop, screen, lines, early, late):
    half = len(lines) * 2 // 5
    path = rftop.write("growing.log", text(lines[:half]))
    live = screen(path)
    assert late not in live.wait(early)
    with open(path, "a") as out:
        out.write(text(lines[half:]))
    live.wait(late)
    replay = screen("replay", path)
    replay.wait(f"of {len(lines)}")
    replay.keys("$")
    replay.wait(late)
