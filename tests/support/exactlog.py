"""Small generated logs whose every number a test chooses, so that the right answer can be worked out by hand."""
import datetime

COMMIT = "19b0168" + "a" * 33
CLEAN = "=== [2/3] CLEAN RUN (NO device profiler) ==="
PROFILED = "=== [3/3] PROFILED RUN ==="
DONE = ["  Done! Rolling Forcing 3-run benchmark complete", "  Run dir: /var/mdl/rolling-forcing/runs/251226054205"]
DIT_MS = (3800, 1000, 1300, 1800)  # with 200 ms of VAE: 3, 10, 8 and 6 fps
OOM = "RuntimeError: Failed to allocate 1073741824 bytes on DEVICE: out of memory in neuron::alloc::lazy"
NEFFS = [("aaaa", 500, 5, 89, 48), ("bbbb", 300, 60, 2, 20), ("cccc", 200, 20, 1, 30)]  # id, us, tensor, gpsimd, dma


def block(index, dit_ms, vae_ms=200, rank=0, fps=None):
    fps = 12000 / (dit_ms + vae_ms) if fps is None else fps
    label = f"[rank{rank}] " if rank else ""
    return f"{label}  block {index:2d}: DiT {dit_ms:7.1f} ms  VAE {vae_ms:6.1f} ms  12 frames  {fps:5.2f} fps"


def prompts(count=4, factor=1, tflops=152, ranks=1, slow_rank=None, first=0):
    """`factor` stretches every block; it may be a function of the prompt."""
    lines = []
    for prompt in range(first, first + count):
        stretch = factor(prompt) if callable(factor) else factor
        usage = f"{tflops:.2f} TFLOPS | MFU {tflops / 15.2:.2f}% (peak 1520 TFLOPS @ 8 cores)"
        lines += ["  T5:             25.0 ms", f"  [T5 (prompt {prompt})] 25.00 ms | {usage}"]
        lines += [block(index, ms * stretch * (1.2 if rank == slow_rank else 1), 200 * stretch, rank)
                  for index, ms in enumerate(DIT_MS) for rank in range(ranks)]
        lines.append(f"  [DiT+VAE (prompt {prompt})] {8700 * stretch:.2f} ms | {usage}")
    return lines


def header(branch="main", commit=COMMIT, requested=None, subject="Tune the gather"):
    return ["┌── PROVENANCE ──", f"│ branch : {branch} (requested: {requested or branch})", f"│ commit : {commit}",
            f"│ subject: {subject}", "└──", "  topology : TP=4 x SP=2 = 8 ranks (generated)"]


def summary(median=None, blocks=12):
    lines = ["TFLOPS / MFU SUMMARY", "  Peak hardware: 1520 TFLOPS BF16 (8 NeuronCores × 190)",
             "  Average: 76.00 TFLOPS | MFU 5.00%"]
    return lines + ([f"  steady-state MEDIAN = {median:.2f} fps over {blocks} blocks"] if median else [])


def neff_table(rows=NEFFS):
    lines = ["=== [5] per-NEFF engine utilization + MFU + optimization priority ===",
             "neff              tot_us  %oftot  tensor%  gpsimd%  vector%    dma%  class"]
    for name, us, tensor, gpsimd, dma in rows:
        kind = "COMPUTE-BOUND" if tensor >= 40 else "OVERHEAD-BOUND" if tensor < 15 and dma >= 40 else "MIXED"
        lines.append(f"{name:14s} {us:9.1f}   10.0% {tensor:8.1f} {gpsimd:8.1f}      1.0 {dma:7.1f}  {kind}")
    return lines + [""]


def crash(ranks=range(8), message=OOM):
    return [f"[rank{rank}]: {line}" for rank in ranks for line in
            ("Traceback (most recent call last):", '  File "/w/e2e_pipeline.py", line 9, in <module>', "    main()",
             message)]


def whole(*after, provenance=None, **options):
    """A Job with one clean pass of prompts(**options), then these lines, then its end."""
    return [*header(**(provenance or {})), CLEAN, *prompts(**options), *summary(), *after, *DONE]


def crashed(message=OOM, provenance=None, **options):
    """The same Job, but every rank of its pass dies before the summary."""
    return [*header(**(provenance or {})), CLEAN, *prompts(**options), *crash(message=message), *DONE]


def text(lines, seconds=None):
    """With `seconds`, each line is stamped that long after the one before, from 06:00:00."""
    start = datetime.datetime(2026, 1, 1, 6)
    stamps = (f"{start + datetime.timedelta(seconds=at * seconds):%Y-%m-%dT%H:%M:%S.%f}000Z " if seconds else ""
              for at in range(len(lines)))
    return "".join(f"{stamp}{line}\n" for stamp, line in zip(stamps, lines))
