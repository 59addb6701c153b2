"""Which of several error lines is the cause, what is no failure at all, and endings past a limit."""
import json

import pytest

from support import exactlog, genlog
from support.genlog import Log, torchrun_exit

NRT = "2026-Mar-04 05:20:00.071214  4105:4105  ERROR  TDRV:some_function      "
DUMP = "2026-Mar-04 05:20:00.071214  4105:4105  ERROR   NRT:nrt_infodump       "
UNKNOWN = NRT + "the ring has no descriptor left"
DURING = ["", "During handling of the above exception, another exception occurred:", ""]
TERMINATE = "terminate called after throwing an instance of 'c10::Error'"
SURVIVOR = "W0304 05:20:00.400000 77 api.py:897] Sending process 4105 closing signal SIGTERM"
BLOCK = "  block  1: DiT  1100.0 ms  VAE  300.0 ms  12 frames   8.57 fps"


def raised(exception):
    return ["Traceback (most recent call last):", '  File "a.py", line 1, in <module>', "    main()", exception]


IGNORED = ["Exception ignored in: <function Pool.__del__ at 0x7f00>", *raised("OSError: handle is closed")]


def text_of(lines):
    return "".join(line + "\n" for line in lines)


def dying(last_words):
    log = Log()
    log.header()
    log.say(genlog.BANNERS["clean"])
    log.launch(stop_after=10, last_words=last_words)
    return log


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def states(report):
    return {phase["label"]: phase["state"] for phase in report["phases"]}


CHOICES = {
    "first runtime line": ([UNKNOWN, NRT + "staging failed", *raised("RuntimeError: no"), *torchrun_exit()],
                           "runtime-error", "no descriptor"),
    "not the dump": ([DUMP + "NRT version: 2", UNKNOWN, DUMP + "Failure: NRT_INVALID in nrt_init()", *torchrun_exit()],
                     "runtime-error", "no descriptor"),
    "known over unknown": ([UNKNOWN, NRT + "Failed to alloc DEVICE memory: 9", *torchrun_exit()],
                           "device-oom", "alloc"),
    "not a later runtime line": ([*raised("ValueError: shapes"), UNKNOWN, *torchrun_exit()], "exception", "shapes"),
    "not an outlived line": ([UNKNOWN, *[BLOCK] * 9, *raised("ValueError: shapes"), *torchrun_exit()],
                             "exception", "shapes"),
    "not a survivor's line": ([UNKNOWN, "[rank2]: ValueError: shapes", SURVIVOR, *torchrun_exit(rank=2, pid=4102)],
                              "exception", "shapes"),
    "a kill": ([UNKNOWN, *torchrun_exit(code=-9)], "killed", "exitcode: -9"),
    "timeout over its echoes": ([NRT + "execution timeout (9 ms) on model m", UNKNOWN, TERMINATE,
                                 *torchrun_exit(code=-6)], "collective-timeout", "execution timeout"),
    "what": ([TERMINATE, "  what():  index 9 is too big", *torchrun_exit(code=-6)], "crashed", "index 9"),
    "what is a timeout": ([TERMINATE, "  what():  Watchdog caught collective operation timeout: WorkNCCL",
                           *torchrun_exit(code=-6)], "collective-timeout", "Watchdog"),
    "real bad_alloc": (["terminate called after throwing an instance of 'std::bad_alloc'", *torchrun_exit(code=-6)],
                       "host-oom", "bad_alloc"),
    "quoted bad_alloc": (["[W304 05:20:00.1 Log.h:1] Warning: the fallback failed: std::bad_alloc",
                          *raised("RuntimeError: Compilation error occurred on Neuron for operation=mm;"),
                          'error message="COMPILATION FAILED: no file"', *torchrun_exit()], "compile-error", "no file"),
    "compiler's code": (["ERROR 7 [neuronx-cc]: An Internal Compiler Error has occurred",
                         "[F137] neuronx-cc was forcibly killed", *torchrun_exit()], "host-oom", "F137"),
    "glued to a warning": (["WARNING: slow[rank5]: ValueError: shapes", *torchrun_exit()], "exception", "shapes"),
    "quoting a warning": (["RuntimeError: stopped at WARNING 3", *torchrun_exit()], "exception", "stopped"),
    "interrupt": ([*raised("asyncio.exceptions.CancelledError"), *DURING, *raised("KeyboardInterrupt")],
                  "killed", "KeyboardInterrupt"),
    "error before an interrupt": ([*raised("ValueError: shapes"), *DURING, *raised("KeyboardInterrupt")],
                                  "exception", "shapes"),
    "error before its clean-up": ([*raised("ValueError: shapes"), *DURING, *raised("OSError: closed")],
                                  "exception", "shapes"),
    "after a look-up": ([*raised("KeyError: 'wan'"), *DURING, *raised("ValueError: no model named wan")],
                        "exception", "no model"),
    "an import's fallback": ([*raised("ModuleNotFoundError: No module named 'flash_attn'"), *DURING,
                              *raised("ValueError: no kernel for this head size")], "exception", "no kernel"),
    "an import that was needed": ([*raised("ModuleNotFoundError: No module named 'einops'"), "",
                                   "The above exception was the direct cause of the following exception:", "",
                                   *raised("RuntimeError: Failed to import wan")], "exception", "einops"),
    "a look-up alone": ([*raised("KeyError: 'wan'"), *raised("ValueError: other")], "exception", "KeyError"),
    "after an ignored one": ([*IGNORED, *raised("ValueError: shapes")], "exception", "shapes"),
    "after a bare excuse": ([IGNORED[0], *["."] * 4, *raised("ValueError: shapes")], "exception", "shapes"),
}


@pytest.mark.parametrize("last_words, kind, words", CHOICES.values(), ids=CHOICES)
def test_the_line_that_a_person_would_choose(rftop, last_words, kind, words):
    failure = rftop.report(dying(last_words).text())["failure"]
    assert failure["kind"] == kind and words in failure["message"]


def test_a_full_dev_shm_is_named_in_the_advice(rftop):
    words = ["ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory.",
             *raised("RuntimeError: DataLoader worker (pid 9) exited unexpectedly"), *torchrun_exit()]
    failure = rftop.report(dying(words).text())["failure"]
    assert (failure["kind"], failure["rank"]) == ("host-oom", 5) and "/dev/shm" in failure["advice"]


@pytest.mark.parametrize("lines", [
    IGNORED, [line for line in IGNORED for _ in range(3)],
    [f"[default{rank}]:{line}" for line in IGNORED for rank in (0, 1)],
    ["Exception ignored in atexit callback: <function f>", *raised("MemoryError")],
    ["--- Logging error ---", *raised("ValueError: I/O operation on closed file.")],
    [UNKNOWN, *["step done"] * 60],
    [NRT.replace("ERROR", " INFO") + "3 rings made"],
], ids=["ignored", "mixed", "labelled", "atexit", "logging", "outlived", "runtime's remark"])
def test_what_proves_no_failure(rftop, lines):
    report = rftop.report(text_of(["4105 [INFO]: Using a cached neff at /c/model.neff", *lines]))
    assert (report["outcome"], report["failure"]) == ("incomplete", None)


def test_a_log_of_the_runtime_alone_is_read(rftop):
    assert rftop.report(text_of([NRT.replace("ERROR", " INFO") + "3 rings made"]))["outcome"] == "incomplete"
    assert rftop.report(text_of([UNKNOWN, DUMP + "LNC: 2"]))["failure"]["kind"] == "runtime-error"


def mllog(key, seconds, **metadata):
    return ":::MLLOG " + json.dumps({"time_ms": 1.7e12 + seconds * 1000, "key": key, "metadata": metadata})


MLPERF = [mllog("init_start", 0), mllog("run_start", 5), mllog("run_stop", 65, status="success")]
SRUN = "srun: error: node2: task 0: Exited with exit code 2"


@pytest.mark.parametrize("lines, outcome", [
    ([SRUN, *MLPERF], "succeeded"), (["+ torchrun --nproc-per-node=8 train.py", *MLPERF], "succeeded"),
    (["+ torchrun --nproc-per-node=8 train.py", *MLPERF[:2]], "incomplete"),
    ([SRUN], "failed"), ([*MLPERF[:2], SRUN], "failed")],
    ids=["helper", "traced", "traced, cut", "alone", "in the run"])
def test_launchers_around_an_mlperf_run(rftop, lines, outcome):
    assert rftop.report(text_of(lines))["outcome"] == outcome


def test_a_helper_that_failed_before_the_passes_is_no_failure(rftop):
    assert rftop.report(SRUN + "\n" + genlog.job().text(stamps=False))["outcome"] == "succeeded"


@pytest.mark.parametrize("noise", [
    lambda n: "OSError: retrying", lambda n: NRT + f"queue {n} is slow",
    lambda n: "OSError: no " + "".join("ghijklmnop"[int(digit)] for digit in str(n))],
    ids=["same", "runtime", "distinct"])
def test_a_crash_after_too_many_error_lines_is_still_the_failure(rftop, noise):
    crash = ["[rank5]: IndexError: index 9", *torchrun_exit()]
    lines = [genlog.BANNERS["clean"], *map(noise, range(23000)), *[BLOCK] * 9, *crash,
             genlog.BANNERS["profiled"], *map(noise, range(3000)), *[BLOCK] * 9, "Done! Results saved"]
    report = rftop.report(text_of(lines))
    assert (report["failure"]["message"], report["failure"]["line"]) == ("IndexError: index 9", 23011)
    assert "limit" in codes(report)


def test_an_error_that_is_repeated_without_end_is_not_the_cause(rftop):
    lines = [genlog.BANNERS["clean"], *["OSError: retrying"] * 20500, "[rank5]: IndexError: index 9", *torchrun_exit()]
    assert rftop.report(text_of(lines))["failure"]["message"] == "IndexError: index 9"


def test_too_many_remarks_do_not_hide_a_failed_gate(rftop):
    assert "gate-failed" in codes(rftop.report("Compiler status PASS\n" * 20001 + "ACC GATE: FAIL\n"))


def test_too_many_passes_do_not_hide_a_crash(rftop):
    text = "=== CLEAN RUN ===\n" * 50001 + "IndexError: index 9\nDone! Results saved\n"
    assert "IndexError" in rftop.run("report", rftop.write("many.log", text)).stdout.split("\n\n")[0]


def sweep(*lines):
    return text_of(["=== QUALITY SWEEP: RUN_DIR=/m  ITERS=[4 8]  prompt_0  -> /m/out ===", *lines,
                    "════════════ SWEEP DONE ════════════", "Run dir: /m/out"])


def test_a_sweep_that_skipped_every_render_says_so(rftop):
    assert "output-missing" in codes(rftop.report(sweep("  SKIP iter4: not found (/m/4.pt)")))
    assert "output-missing" not in codes(rftop.report(sweep("──── RENDER iter4 ────", "  saved -> /m/out/4.mp4")))


def test_a_render_with_no_video_is_named(rftop):
    report = rftop.report(sweep("──── RENDER iter4 ────", "  saved -> /m/out/4.mp4", "──── RENDER iter8 ────",
                                "  NO mp4 for iter8"))
    assert "output-missing" in codes(report)
    assert (states(report)["iter4"], states(report)["iter8"]) == ("done", "failed")


def test_renders_are_listed_by_their_names(rftop):
    text = sweep("──── RENDER iter4 ────", BLOCK, "──── RENDER iter8 ────", BLOCK)
    rows = [line.split()[0] for line in rftop.run("report", rftop.write("a.log", text)).stdout.splitlines() if line]
    assert "iter4" in rows and "iter8" in rows


@pytest.mark.parametrize("lines, state", [
    (["fine"], "done"), (torchrun_exit(), "failed"), (raised("ValueError: shapes"), "failed"),
    (["ACC GATE: FAIL"], "failed"), (["NO valid per-NEFF json — capture failed."], "failed"), (IGNORED, "done")],
    ids=["fine", "exit", "exception", "gate", "capture", "ignored"])
def test_a_step_that_failed_is_not_ticked(rftop, lines, state):
    report = rftop.report(text_of(["=== [1/2] COMPARE ===", *lines, "=== [2/2] UPLOAD ===", "Done! Results saved"]))
    assert (states(report)["compare"], states(report)["upload"]) == (state, "done")


def test_a_torchrun_that_failed_in_the_set_up_is_no_failure(rftop):
    smoke = text_of(["+ torchrun --nproc_per_node 2 smoke.py", *raised("OSError: no smoke"), *torchrun_exit()])
    assert rftop.report(smoke)["outcome"] == "failed"
    assert rftop.report(smoke + genlog.job().text(stamps=False))["outcome"] == "succeeded"


@pytest.mark.parametrize("exception", ["socket.gaierror: [Errno -2] Name or service not known", "cv2.error: no frame",
                                       "socket.timeout: timed out", "queue_pool._Closed: by its owner"])
def test_a_class_with_an_odd_name_ends_a_traceback_too(rftop, exception):
    log = text_of([genlog.BANNERS["clean"], BLOCK, *raised(exception), *torchrun_exit()])
    assert rftop.report(log)["failure"]["message"] == exception


def test_an_ignored_exception_may_follow_other_output_on_its_line(rftop):
    log = text_of([genlog.BANNERS["clean"], BLOCK, "Saving " + IGNORED[0], *IGNORED[1:]])
    assert rftop.report(log)["outcome"] == "incomplete"


@pytest.mark.parametrize("first, later", [
    ("E0304 05:20:00.100000 13 site-packages/torch/distributed/elastic/agent/server/api.py:1008] ",) * 2,
    ("[2026-03-04 05:20:00,100] torch.distributed.elastic.agent.server.api: [ERROR] ",) * 2,
    ("ERROR:torch.distributed.elastic.agent.server.api:", "")])
def test_a_failed_exit_barrier_is_no_failure(rftop, first, later):
    error = raised("torch.distributed.DistNetworkError: Failed to recv, got 0 bytes. Connection was likely closed.")
    lines = [*exactlog.header(), exactlog.CLEAN, *exactlog.prompts(),
             first + "Error waiting on exit barrier. Elapsed: 0.03 seconds", *(later + line for line in error),
             *exactlog.DONE]
    assert rftop.report(exactlog.text(lines))["outcome"] == "succeeded"
