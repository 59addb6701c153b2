"""Each failure signature, each harmless line, and telling a cause from its victims."""
import pytest
import yaml

from support import genlog
from support.genlog import Log, torchrun_exit
from support.program import ROOT

NRT = "2026-Mar-04 05:20:00.071214  4105:4105  ERROR  TDRV:some_function      "
CCOM = "2026-Mar-04 05:20:00.0712 4105:4190 [5] net_plugin.cc:73 CCOM WARN "
AGENT = "W0304 05:20:00.400000 77 torch/distributed/elastic/multiprocessing/api.py:897] "

# rule, a line of the runtime's, and the kind that it gives although a bare exception follows
RUNTIME = [
    ("scratchpad-full", "Number of ONE TMPBUF pages requested exceeded the max number", "device-oom"),
    ("too-few-cores", "Unable to find a physical core for logical core 9 (max cores 4).", "cores-unavailable"),
    ("driver-too-old", "This runtime requires Neuron Driver version 2.9 or greater.", "version-mismatch"),
    ("neff-version", "NEFF version: 3.0, features: 0x4 are not supported.", "version-mismatch"),
    ("neff-version", "Unsupported hardware operator code 7 found in neff.", "version-mismatch"),
    ("collectives-library", "NCCL init error: Error opening libnccom.so", "version-mismatch"),
    ("old-kernel", "SPROT remap destination address must be aligned size", "version-mismatch"),
    ("device-left-running", "CRITICAL HW ERROR: One or more engines are running.", "runtime-error"),
    ("repairable-memory", "Failure: NRT_EXEC_HW_ERR_REPAIRABLE_HBM_UE in nrt_execute()", "runtime-error"),
    ("notification-overflow", "Failure: NRT_EXEC_SW_NQ_OVERFLOW in nrt_execute()", "runtime-error"),
    ("custom-operator", "GPSIMD EXCEPTION OCCURRED: ILLEGAL INSTRUCTION", "runtime-error"),
    ("unsupported-topology", "Unsupported topology. Supported number of Neuron Cores is 1, 2", "runtime-error"),
    ("group-not-allowed", "global comm (2) has less channels than this replica group (4)", "runtime-error"),
    ("no-efa", "Unable to run multi-instance workload.", "runtime-error"),
    ("fork-safety", "Linux kernel 5.10 requires setting FI_EFA_FORK_SAFE=1", "runtime-error"),
    ("bootstrap-address", "No usable listening interface found", "runtime-error"),
    ("execution-timeout", "execution timeout (9 ms), waiting for execution completion notification",
     "collective-timeout"),
    ("status-no-memory", "Failed to load NN: /m.neff, err: 4", "device-oom"),
    ("status-no-host-memory", "Failed to load NN: /m.neff, err: 11", "host-oom"),
    ("status-no-cores", "Failed to load NN: /m.neff, err: 9", "cores-unavailable"),
    ("status-version", "Failed to load NN: /m.neff, err: 10", "version-mismatch"),
    ("status-timeout", "Inference completed with err: 1200", "collective-timeout"),
    ("status-hardware", "Failed to execute model /m.neff with status 1201", "runtime-error"),
    ("status-bad-input", "Failed to execute model: 10013, error: 1002", "runtime-error"),
    ("status-not-a-number", "Inference completed with err: 1003", "runtime-error"),
    ("status-network", "Inference completed with err: 1206", "runtime-error"),
    ("status-misuse", "Failure: NRT_CLOSED in nrt_execute()", "runtime-error"),
    ("runtime-error", "The ring of queue 3 has no descriptor left", "runtime-error"),
]
# rule, the pass's last words, and the kind and rank that they should give
SIGNATURES = [
    ("wrong-command", ["e2e_pipeline.py: error: unrecognized arguments: --wide"], "other", None),
    ("wrong-command", ["/usr/bin/python3: can't open file '/app/a.py': [Errno 2] No such file"], "other", None),
    ("host-allocation", ["numpy._core._exceptions._ArrayMemoryError: Unable to allocate 74.5 GiB"], "host-oom", None),
    ("exception", ["  + Exception Group Traceback (most recent call last):", "    | ValueError: a"], "exception", None),
    ("torchrun-exit", torchrun_exit(code=-9), "killed", 5),
    ("torchrun-exit", torchrun_exit(code=-11), "crashed", 5),
    ("torchrun-exit", torchrun_exit(code=3), "other", 5),
    ("torchrun-stopped", [AGENT + "Received 15 death signal, shutting down workers"], "killed", None),
    ("torchrun-report", ["torch.distributed.elastic.multiprocessing.errors.ChildFailedError: "], "other", None),
    ("torchrun-report-exit", ["[0]:", "  rank      : 13 (local_rank: 5)", "  exitcode  : -11 (pid: 4105)  (SIGSEGV)"],
     "crashed", 13),
    ("torchrun-report-rank",
     [*torchrun_exit(code=-9), "  rank      : 13 (local_rank: 5)", "  exitcode  : -9 (pid: 4105)"],
     "killed", 13),
    ("torchrun-stops-survivor", [AGENT + "Unable to shutdown process 4101 via 15, forcefully exiting via 9",
                                 "  rank      : 1 (local_rank: 1)", "  exitcode  : -9 (pid: 4101)",
                                 "  rank      : 5 (local_rank: 5)", "  exitcode  : -11 (pid: 4105)"], "crashed", 5),
    ("mpirun-signal-kill", ["mpirun noticed that process rank 3 with PID 9 on node n1 exited on signal 9 (Killed)."],
     "killed", 3),
    ("mpirun-signal", ["mpiexec noticed that process rank 3 with PID 9 on node n1 exited on signal 11 (Segmentation "
                       "fault)."], "crashed", 3),
    ("mpirun-report", ["Primary job  terminated normally, but 1 process returned"], "other", None),
    ("mpirun-exit", ["mpirun detected that one or more processes exited with non-zero status, thus causing",
                     "  Process name: [[4012,1],2]", "  Exit code:    1"], "other", 2),
    ("slurm-oom", ["srun: error: node7: task 4: Out Of Memory"], "host-oom", 4),
    ("srun-killed", ["srun: error: node7: task 4: Killed"], "killed", 4),
    ("srun-signal", ["srun: error: node7: tasks 4-5: Segmentation fault (core dumped)"], "crashed", 4),
    ("srun-exit", ["srun: error: node7: task 4: Exited with exit code 1"], "other", 4),
    ("shell-killed", ["/bin/bash: line 80:    77 Killed                  torchrun e2e_pipeline.py"], "killed", None),
    ("compiler-killed", ["[F137] neuronx-cc was forcibly killed - This most commonly occurs due to"], "host-oom", None),
    ("compiler-killed", ["[rank2]: RuntimeError: neuronx-cc failed with -9"], "host-oom", 2),
    ("graph-too-big", ["[ERROR] [NCC_EOOM001] Maximum peak HBM usage exceeds the limit"], "compile-error", None),
    ("too-many-instructions", ["....[NCC_EBVF030] Instructions generated exceed the limit"], "compile-error", None),
    ("unsupported-operator", ["[ERROR] [NCC_EVRF001] Operator sort is not supported"], "compile-error", None),
    ("logical-core-setting", ["[NCC_EARG002] Illegal argument"], "compile-error", None),
    ("cached-failure", ["2026-03-04 05:20:00.000003: 4105 [INFO]: Got a cached failed neff at /c/model.neff."],
     "compile-error", None),
    ("compiler-error", ["[INTERNAL_ERROR] [NCC_INLA001] Unhandled case"], "compile-error", None),
    ("compiler-error", ["[F134] neuronx-cc terminated abnormally - see the log"], "compile-error", None),
    ("compiler-gave-up", ["[rank1]: RuntimeError: neuronx-cc compilation failed with 70. See"], "compile-error", 1),
    ("compiler-error", ["Failed compilation with ['neuronx-cc', 'compile']: 2026-03-04T05:20:00Z [TEN404] x"],
     "compile-error", None),
    ("host-allocation", ["[rank4]: MemoryError"], "host-oom", 4),
    ("device-allocation", [NRT + "Failed to allocate 4.000GB (alignment: none, usage: tensors) on ND 0:NC 4",
                           *torchrun_exit()], "device-oom", 5),
    ("device-allocation", [NRT + "Failed to alloc DEVICE memory: 1073741824"], "device-oom", None),
    ("device-allocation", ['[rank6]: RuntimeError: nrt_tensor_allocate status=4 message="Allocation Failure"'],
     "device-oom", 6),
    ("cores-taken", [NRT + "Logical Neuron Core(s) not available - Requested:lnc0-lnc0 Available:0 (cores busy)",
                     *torchrun_exit()], "cores-unavailable", 5),
    ("no-device", [NRT + "No neuron device available"], "cores-unavailable", None),
    ("two-profilers", [NRT + "Only one subscriber allowed! type=0"], "profiler-conflict", None),
    ("hardware", [NRT + "Uncorrectable HBM memory error is detected"], "runtime-error", None),
    ("bad-index", [NRT + "Out of bounds access on model /m.neff", *torchrun_exit()], "runtime-error", 5),
    ("too-many-files", [CCOM + "Call to accept failed : Too many open files"], "runtime-error", None),
    ("mismatched-collectives", [NRT + "mismatched collectives between peers"], "collective-timeout", None),
    ("collective-timeout", [NRT + "(FATAL-RT-UNDEFINED-STATE) missing collectives status on Neuron Device 0 NC 0,"
                            " model m - suspected hang in collectives operation 0 out of 100", *torchrun_exit(code=-6)],
     "collective-timeout", 5),
    ("collective-timeout", [NRT + "[ND 1][NC 0] execution timeout (30000 ms) on model m"], "collective-timeout", None),
    ("peer-gone", ["[rank0]: RuntimeError: [gloo] Connection closed by peer [10.0.0.1]:1234"], "exception", 0),
    ("runtime-status", [NRT + "Inference completed with err: 1004"], "runtime-error", None),
    ("fatal-signal", ["Fatal Python error: Segmentation fault", *torchrun_exit(code=-11)], "crashed", 5),
    ("exception", ["[rank3]: ValueError: shapes differ", *torchrun_exit(rank=3)], "exception", 3),
    ("exception", ["RuntimeErrorRuntimeError: : input datatypes mismatched"], "exception", None),
    ("exception", [" 40%|████      | 2/5 [00:01<00:01,  2.1it/s][rank7]: KeyError: 'x'"], "exception", 7),
    ("traceback", ["[rank2]: Traceback (most recent call last):", '[rank2]:   File "a.py", line 1',
                   "[rank2]:     KeepGoing", "[rank2]: torch._dynamo.exc.BackendCompilerFailed: no",
                   *torchrun_exit()], "exception", 2),
    ("traceback", ["Traceback (most recent call last):", "WARNING: other", "StopIteration"], "exception", None),
    ("traceback", ["===== FULL TRACEBACK (rank 6) =====", "Traceback (most recent call last):", "  f()",
                   "KeyError: 1", "===== END TRACEBACK (rank 6) =====", *torchrun_exit(rank=0)], "exception", 6),
    ("no-video", ["  NO mp4 for iter200"], "other", None),
    ("evicted", ["Pod ephemeral local storage usage exceeds the total limit of containers 20Gi"], "evicted", None),
    ("fatal", ["FATAL: checkpoint not found on PVC: /var/mdl/x.pt"], "other", None),
    ("clone-failed", ["fatal: Remote branch typo not found in upstream origin"], "not-started", None),
    ("pass-failed", ["CLEAN RUN FAILED"], "other", None),
    ("script-stopped", ["(trap) benchmark section exited rc=1 — proceeding to archive"], "other", None),
    ("compiler-killed", ["subprocess.CalledProcessError: Command '['neuronx-cc']' died with <Signals.SIGKILL: 9>."],
     "host-oom", None),
    ("compiler-crashed", ["ERROR 77 [neuronx-cc]:  An Internal Compiler Error has occurred"], "compile-error", None),
    ("compiler-gave-up", ["subprocess.CalledProcessError: Command '['neuronx-cc', 'compile']' returned non-zero exit "
                          "status 70.", *torchrun_exit()], "compile-error", 5),
    ("shared-memory-full", ["[rank2]: RuntimeError: unable to write to file </torch_7_1_0>: No space left on device"],
     "host-oom", 2),
    ("shared-memory-full", ["OSError: [Errno 28] No space left on device: '/dev/shm/x'"], "host-oom", None),
    ("status-no-memory", ["RuntimeError: Could not load the model status=4 message=x"], "device-oom", None),
    ("worker-killed", ["RuntimeError: DataLoader worker (pid 9) is killed by signal: Killed. "], "killed", None),
    ("no-device", ["RuntimeError: Bad StatusOr access: PJRT_Client_Create: error condition !(num_devices > 0): "],
     "cores-unavailable", None),
    ("binary-mismatch", ["ImportError: /lib/_XLAC.so: undefined symbol: _ZN3c10"], "version-mismatch", None),
    ("store-timeout", ["[rank1]: torch.distributed.DistStoreError: wait timeout after 600000ms, keys: /0"],
     "collective-timeout", 1),
    ("store-timeout", ["torch.distributed.DistStoreError: Timed out after 61 seconds waiting for clients. 1/2 clients "
                       "joined.", *torchrun_exit()], "collective-timeout", 5),
    ("store-timeout", ["torch.distributed.DistNetworkError: The client socket has timed out after 9ms while trying to"],
     "collective-timeout", None),
    ("store-timeout", ["torch.distributed.elastic.rendezvous.api.RendezvousTimeoutError"], "collective-timeout", None),
    ("port-taken", ["RuntimeError: The server socket has failed to listen on any local network address. port: 29500, "
                    "message: address already in use"], "exception", None),
    ("uncaught-in-native-code", ["terminate called after throwing an instance of 'c10::Error'",
                                 *torchrun_exit(code=-6)], "crashed", 5),
    ("failed-check", ["F0304 05:20:00.1 77 client.cc:9] Check failed: buffer != nullptr"], "crashed", None),
    ("interrupted", ["KeyboardInterrupt"], "killed", None),
    ("cancelled", ["asyncio.exceptions.CancelledError"], "exception", None),
    ("logged-exception", ["12:00:01 EXCEPTION ValueError('no such model')"], "exception", None),
    ("runtime-status", ["[rank2]: RuntimeError: nrt_load status=2"], "runtime-error", 2),
    *((rule, [NRT + text, "RuntimeError: it did not work", *torchrun_exit()], kind, 5) for rule, text, kind in RUNTIME),
]
HARMLESS = [
    ("ignored-exception", "Exception ignored in: <function Pool.__del__ at 0x7f00>"),
    ("leaked-shared-memory", "KeyError: '/psm_1a2b'"),
    ("logged-warning", "[W304 05:20:00.1 Log.h:1] Warning: the fallback failed: std::bad_alloc"),
    ("logged-warning", "05:20:00 WARNING loader.py:9: retrying after Failed to allocate tensor"),
    ("runtime-remark", NRT.replace("ERROR", " WARN") + "Failed to allocate 2.000MB of huge pages, using small ones"),
    ("runtime-dump", NRT.replace("TDRV:some_function", " NRT:nrt_infodump") + "Driver version: 2.1"),
    ("runtime-dump", NRT.replace("TDRV:some_function", " NRT:nrt_close") + "Unexpected runtime state: NRT_STATE_START"),
    ("runtime-waiting", NRT + "Missing infer_status notification: (end:2)"),
    ("neuron-remark", "2026-03-04 05:20:00.000003: 4105 [INFO]: Using a cached neff at /c/model.neff"),
    ("chained-exception", "During handling of the above exception, another exception occurred:"),
    ("step-failed", "NO valid per-NEFF json — capture failed."),
    ("output-missing", "  SKIP iter3: not found (/m/model.iter3.pt)"),
    ("source-line", '    raise RuntimeError("Failed to allocate tensor")'),
    ("efa-on-one-node", CCOM + "NET/OFI aws-ofi-nccl initialization failed"),
    ("efa-on-one-node", CCOM + "NET/OFI Failed to initialize rdma protocol"),
    ("efa-on-one-node", CCOM + "OFI plugin initNet() failed is EFA enabled?"),
    ("waiting-for-a-peer", CCOM + "Timeout waiting for RX (waited 120 sec) - retrying, [bootstrapInit, rank: 0/8/-1]"),
    ("waiting-for-a-peer", CCOM + "Timeout waiting for incoming connection (waited 240 sec)"),
    ("ignored-timeout", NRT + "(NON-FATAL, Ignoring) inference timeout (600000 ms) on Neuron Device 0"),
    ("python-warning", "/opt/x.py:12: UserWarning: ImportError: no flash_attn"),
    ("exit-barrier-line", "E0304 05:20:00.100000 13 site-packages/torch/distributed/elastic/agent/server/api.py:1008] "
                          "torch.distributed.DistNetworkError: Failed to recv, got 0 bytes."),
    ("exit-barrier", "ERROR:torch.distributed.elastic.agent.server.api:Error waiting on exit barrier. Elapsed: 300.1"),
    ("compiling", "Compiler status PASS"),
    ("profiler-trouble", "Could not start native profiler: no such device"),
    (None, AGENT + "Setting OMP_NUM_THREADS environment variable for each process to be 1 in default"),
    (None, "StopIteration"),
    (None, "WARMUP done (no matching lines)"),
    (None, "  trace_info.pb : MISSING ✗ — harmony will reject this upload"),
    (None, "java.lang.IllegalStateException in a note: Only one subscriber allowed!"),
]


def dying(last_words, grep=None):
    log = Log()
    log.header()
    log.say(genlog.BANNERS["clean"])
    log.launch(stop_after=10, last_words=last_words, grep=grep)
    return log


def failure_of(rftop, log):
    report = rftop.report(log.text())
    assert report["outcome"] == "failed"
    return report["failure"]


@pytest.mark.parametrize("rule, last_words, kind, rank", SIGNATURES, ids=[each[0] for each in SIGNATURES])
def test_signature(rftop, rule, last_words, kind, rank):
    log = dying(last_words)
    log.ending()
    failure = failure_of(rftop, log)
    assert (failure["kind"], failure["rank"]) == (kind, rank)
    assert log.lines[failure["line"] - 1][1] in last_words and failure["advice"].endswith(".")
    assert rule in [line.split()[1] for line in rftop.run("rules", "given.log").stdout.splitlines()]


@pytest.mark.parametrize("rule, line", HARMLESS, ids=[str(each[0]) for each in HARMLESS])
def test_harmless_line(rftop, rule, line):
    report = rftop.report(dying([line]).text())  # as the last line, where an error would count
    assert (report["outcome"], report["failure"]) == ("incomplete", None)


def test_every_rule_has_a_case():
    rules = yaml.safe_load((ROOT / "src/formats/failures.yaml").read_text())["rules"]
    assert {rule["name"] for rule in rules} == {each[0] for each in SIGNATURES + HARMLESS} - {None}


@pytest.mark.parametrize("header", [
    "ERROR:torch.distributed.elastic.multiprocessing.api:",
    "[2026-03-04 05:20:00,193] torch.distributed.elastic.multiprocessing.api: [ERROR] ",
    "E0304 05:20:00.786825 140737350567744 torch/distributed/elastic/multiprocessing/api.py:833] ",
    "E0304 05:20:00.500000 77 site-packages/torch/distributed/elastic/multiprocessing/api.py:882] ",
    " 12%|█▏        | 3/25 [00:09<01:07,  3.08s/it]ERROR:torch.distributed.elastic.multiprocessing.api:",
])
def test_torchrun_headers(rftop, header):
    failure = failure_of(rftop, dying([header + "failed (exitcode: -9) local_rank: 6 (pid: 12) of binary: python"]))
    assert (failure["kind"], failure["rank"]) == ("killed", 6)


@pytest.mark.parametrize("prefix",
                         ["[rank3]: ", "[default3]:", "[3]:", "[1,3]<stderr>:", "[prterun-n1-77@1,3]<stderr>: ",
                          " 3: ", "003: ", "P1 3: ", "[3] ", " 0: [default1]:[rank3]: "])
def test_rank_prefixes(rftop, prefix):
    failure = failure_of(rftop, dying([prefix + "Traceback (most recent call last):", prefix + "TypeError: no"]))
    assert (failure["kind"], failure["rank"], failure["message"]) == ("exception", 3, "TypeError: no")


def test_identical_tracebacks_fold_into_one(rftop):
    words = [f"[rank{rank}]: ValueError: bad tensor at 0x7f{rank}a0 on device {rank}" for rank in range(8)]
    text = rftop.run("report", rftop.write("a.log", dying(words + torchrun_exit()).text())).stdout
    assert "×8, ranks 0-7" in text and text.count("bad tensor") == 1


def test_the_root_cause_that_torchrun_names_may_be_a_victim(rftop):
    log = dying(["[rank0]: RuntimeError: Connection reset by peer", "[rank5]: IndexError: index 9 is out of range",
                 "[rank1]: RuntimeError: Connection reset by peer", *torchrun_exit(rank=0, pid=4100),
                 "Root Cause (first observed failure):", "  rank      : 0 (local_rank: 0)",
                 "  exitcode  : 1 (pid: 4100)"])
    failure = failure_of(rftop, log)
    assert (failure["rank"], failure["message"]) == (5, "IndexError: index 9 is out of range")
    assert "ranks 0-1" in rftop.run("report", "given.log").stdout


@pytest.mark.parametrize("step", ["clean", "profiled"])
def test_the_fragments_that_grep_leaves_are_enough(rftop, step):
    words = [NRT + "Failed to allocate DEVICE memory (125829120 bytes): ret=-12",
             "[rank5]: Traceback (most recent call last):",
             "[rank5]: RuntimeError: status=4", AGENT + "Sending process 4100 closing signal SIGTERM", *torchrun_exit()]
    failure = failure_of(rftop, dying(words, genlog.GREP[step]))
    assert (failure["kind"], failure["rank"]) == ("device-oom", 5)


def test_done_after_a_crash_is_a_failed_run_with_no_extra_pass(rftop):
    log = genlog.job(fault="device-oom")
    reprinted = [text for _, text in log.clean.lines if "MFU" in text][-3:]
    log.lines[-2:-2] = [(log.time, text) for text in ("=== HEADLINE COMPARISON ===", *reprinted)]
    report = rftop.report(log.text())
    assert (report["outcome"], report["failure"]["kind"], len(report["passes"])) == ("failed", "device-oom", 3)


def test_an_error_that_the_pass_outlives_is_no_failure(rftop):
    log = genlog.job()
    log.lines.insert(next(n for n, line in enumerate(log.lines) if "T5:" in line[1]), (log.time, "OSError: retrying"))
    assert rftop.report(log.text())["outcome"] == "succeeded"


def test_dying_before_archiving_is_said(rftop):
    for log, said in ((dying(torchrun_exit()), True), (genlog.job(fault="killed"), False)):
        assert ("before archiving" in rftop.run("report", rftop.write("a.log", log.text())).stdout) == said
