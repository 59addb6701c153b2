"""Generates StreamDiffusionV2, torch-xla and MLPerf logs, and neuron-profile summaries, with invented figures."""
import json
import random
import statistics


def text(lines):
    return "".join(line + "\n" for line in lines)


class Launch:
    """One launch of StreamDiffusionV2: its `lines`, the printed `fps` of its timed blocks, and its own figures."""

    def __init__(self, warmups=2, runs=3, blocks=6, ranks=4, dit_ms=400, seed=1, render=False):
        self.draw, self.blocks, self.ranks = random.Random(seed), blocks, ranks
        self.lines, self.held, self.fps, self.block_ms = [], [], [], []
        for rank in reversed(range(ranks)):
            self.log(f"Distributed initialized: rank={rank}/{ranks}, local_rank={rank}")
        self.log("Building Neuron pipeline...", ranks)
        if render:
            self.clip(dit_ms, timed=True)
            self.announce("T5+anchor: 900ms, DiT stream: 2400ms, VAE stream: 600ms")
            return
        self.log("=== BENCHMARK MODE ===", ranks)
        for run in range(warmups):
            self.announce(f"Warmup run {run + 1}/{warmups} {'(cache warm)' if run else '(NEFF compilation)'}")
            self.lines += ["built=231.5s"] if run == 1 else []
            self.clip(dit_ms * 9, timed=False)
        self.log("=== POST-COMPILATION BENCHMARK ===", ranks - 1)
        for run in range(runs):
            self.announce(f"Benchmark run {run + 1}/{runs}")
            self.lines += ["built=231.5s"] if run == 0 and warmups == 1 else []
            self.clip(dit_ms, timed=True)
        self.lines += self.held
        self.lines += self.results(runs) if runs else ["built=231.5s"]

    def log(self, message, times=1):
        self.lines += [f"2026-03-01 10:00:00,123 inference_neuron INFO {message}"] * times

    def announce(self, message):
        """The other ranks do not decode, so they speak before rank 0 has printed the last block."""
        self.log(message, self.ranks - 1)
        self.lines += self.held
        self.held = []
        self.log(message)

    def clip(self, dit_ms, timed):
        for index in range(self.blocks):
            dit, vae = dit_ms * self.draw.uniform(.98, 1.02), self.draw.uniform(95, 105)
            fps = f"{3000 / (dit + vae):.2f}"
            self.log(f"  Block {index}: DiT={dit:.0f}ms VAE={vae:.0f}ms E2E={dit + vae:.0f}ms = {fps} fps (3 frames)")
            if timed:
                self.fps.append(float(fps))
                self.block_ms.append(dit + vae)
        self.held = [self.lines.pop()]

    def results(self, runs):
        median = statistics.median(self.block_ms)
        clip_ms = 900 + median * self.blocks
        self.steady_fps, self.clip_ms = round(3000 / median, 3), round(clip_ms, 1)
        self.throughput = round(3000 * (self.blocks + 1) / clip_ms, 3)
        rows = ["BENCHMARK RESULTS (post-compilation, streaming)", f"Num frames:  {3 * (self.blocks + 1):6}",
                f"Benchmark runs:  {runs:6}", f"Blocks measured:  {len(self.fps):6}",
                "Compilation time:   231.5s (warmup run 1)", "T5+anchor time:   0.900s",
                "DiT/block (median):   0.400s (steady)", f"Block E2E (median): {median / 1000:8.3f}s (steady)",
                "Time-to-first-frame:   1.000s", "OVERALL FPS:   5.38 frames/sec",
                f"STEADY-STATE FPS (med): {3000 / median:8.2f} frames/sec  ← RF-comparable",
                "Real-time ratio:   0.375x (vs 16fps)"]
        return ["┌" + "─" * 57 + "┐", *(f"│  {row:54} │" for row in rows), "└" + "─" * 57 + "┘",
                f"steady_state_fps={self.steady_fps:.3f} block_median_ms={median:.1f}",
                f"median={self.clip_ms:.1f}ms throughput={self.throughput:.3f} frame/s"]

    def grep(self, *words):
        return [line for line in self.lines if any(word in line.lower() for word in words)]


ENGINE_TABLE = ["NEFFs in cache: 2", "captured+viewed OK: 2 / 2", "=== 2 NEFFs profiled ===",
                "neff            cnt    tot_us    wtot_us  gpsimd%  tensor%  vector%    dma%",
                "aaaa1111bbbb22   30     100.0     3000.0     88.0      5.0      2.0    47.0",
                "cccc3333dddd44    1     900.0      900.0      3.0     70.0      9.0    20.0",
                "=== MODEL-LEVEL engine time (sum of active_time*exec_count) ===",
                "  gpsimd       =       2667.0 us  ( 51.0% of summed engine time)"]
PROVENANCE = ["┌── PROVENANCE ──", "│ branch : master (requested: master)", "│ commit : " + "5e" * 20, "└────────"]


def three_run_job(clean, profiled):
    timed = ("built=", "median", "throughput", "failed")
    return [*PROVENANCE, "════ NEURON 3-RUN BENCHMARK (StreamDiffusionV2 baseline) ════",
            "=== [1/3] WARMUP (compile-if-cold / load NEFFs; not timed) ===",
            *Launch(warmups=1, runs=0).grep("built=", "warmup"),
            "=== [2/3] CLEAN RUN (NO profiler) — median of 5 = REAL LATENCY ===", *clean.grep(*timed),
            "=== [3/3] PROFILED RUN (NEURON_RT_INSPECT_ENABLE=1, system only — overhead delta) ===",
            *profiled.grep(*timed),
            "=== [4] per-NEFF engine breakdown + dominant-NEFF metrics (neuron-profile CLI) ===", *ENGINE_TABLE,
            "=== PROFILER-OVERHEAD COMPARISON ===",
            f"  clean    (no profiler, REAL latency) : median={clean.clip_ms}ms",
            f"  profiled (profiler on)               : median={profiled.clip_ms}ms",
            "Saved: /var/mdl/sd_results.tar.gz"]


def render_job(render, traced):
    local, final = "/tmp/run/202603011000", "/var/mdl/stream_diffusion/runs/202603011000"
    return [*PROVENANCE, f"RUN_DIR={local}  (final -> {final})",
            "=== rendering [cat]: Clean warmup of a cat, FAILED surfing  (video=none) ===", *render.lines,
            f"[cat] wrote {local}/cat.mp4 with 21 frames",
            "=== [profiler] per-NEFF capture -> general engine breakdown ===", *ENGINE_TABLE,
            "=== [profiler] system-trace bundle ===", *traced.grep("block "),
            f"=== copying {local} -> {final} (S3, end of job) ===", f"=== DONE. contents of {final} ==="]


def xla_time(seconds):
    """As torch-xla prints it: each unit is rounded to nearest, and the remainder is taken from the floor."""
    left, printed = round(seconds * 1e9), ""
    for unit, size, width in (("d", 86400e9, 2), ("h", 3600e9, 2), ("m", 60e9, 2), ("s", 1e9, 2), ("ms", 1e6, 3)):
        if printed or left >= size:
            printed += f"{left / size:0{width}.0f}{unit}"
            left %= int(size)
    return f"{printed}{left / 1e3:07.3f}us"


def xla_report(times, counters=None, sizes=None):
    """`times` and `sizes` map a name to its samples so far and their total, in seconds or bytes."""
    lines = []
    for metrics, show in ((times, xla_time), (sizes or {}, lambda size: f"{size / 1024:.2f}KB")):
        for name, (samples, total) in metrics.items():
            spread = "; ".join(f"{p}%={show(total / samples * (.5 + p / 100))}" for p in (1, 10, 50, 90, 99))
            lines += [f"Metric: {name}", f"  TotalSamples: {samples}", f"  Accumulator: {show(total)}",
                      f"  ValueRate: {show(total / 100)} / second", "  Rate: 0.418 / second",
                      f"  Percentiles: {spread}"]
    for name, value in (counters or {}).items():
        lines += [f"Counter: {name}", f"  Value: {value}"]
    return lines


START_MS = 1772359200000


def mllog(seconds, key, value=None, **metadata):
    kind = {"start": "INTERVAL_START", "stop": "INTERVAL_END"}.get(key.split("_")[-1], "POINT_IN_TIME")
    return ":::MLLOG " + json.dumps({"namespace": "", "time_ms": START_MS + round(seconds * 1000), "event_type": kind,
                                     "key": key, "value": value, "metadata": {"file": "train.py", **metadata}})


def mllog_run(scores=(.5, .7, .76), status="success", epoch_seconds=100, start=0):
    """20 s of init, then for each score an epoch and 10 s of evaluation."""
    lines = [mllog(start, "init_start"), mllog(start + 1, "global_batch_size", 256), mllog(start + 20, "init_stop"),
             mllog(start + 20, "run_start")]
    now = start + 20
    for epoch, score in enumerate(scores, 1):
        lines += [mllog(now, "epoch_start", epoch_num=epoch)]
        now += epoch_seconds
        lines += [mllog(now, "tracked_stats", {"throughput": 1e5 / epoch_seconds + epoch}, step=[epoch, 0]),
                  mllog(now, "epoch_stop", epoch_num=epoch), mllog(now, "eval_start", epoch_num=epoch),
                  mllog(now + 10, "eval_accuracy", score, epoch_num=epoch),
                  mllog(now + 10, "eval_stop", epoch_num=epoch)]
        now += 10
    return lines + [mllog(now, "run_stop", status=status)]


def summary(seconds, tensor=.05, gpsimd=.89, vector=.01, dma=.47):
    return {"total_time": seconds, "tensor_engine_active_time_percent": tensor, "dma_active_time_percent": dma,
            "gpsimd_engine_active_time_percent": gpsimd, "vector_engine_active_time_percent": vector,
            "instance_type": "trn2.48xlarge"}
