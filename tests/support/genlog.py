"""Generates logs in the benchmark's line formats, with invented timings, together with the right answers.

    log = job(prompts=4)              # warmup, clean and profiled passes, a NEFF table and an ending
    log.text(), log.text(stamps=False), log.clean.median_fps, log.neffs

    log = Log(); log.say("=== [2/3] CLEAN RUN ==="); one = log.launch(prompts=2, ranks=16)      # or piece by piece
"""
import collections
import datetime
import json
import random
import re
import statistics

Block = collections.namedtuple("Block", "rank prompt index dit_ms vae_ms frames fps")
Neff = collections.namedtuple("Neff", "id total_us population tensor gpsimd vector dma kind")

START = datetime.datetime(2026, 3, 4, 5, 0, tzinfo=datetime.timezone.utc).timestamp()
COMMIT = "5eed00c0ffee5eed00c0ffee5eed00c0ffee5eed"
RUN_DIR = "/var/mdl/rolling-forcing/runs/040326053000"
GREP = {"warmup": "Building|compil|loaded|profiler|FAILED|Error",
        "clean": "T5:|block +[0-9]|fps|TFLOPS|MFU|SUMMARY|FAILED|Error",
        "profiled": "T5:|block +[0-9]|fps|TFLOPS|MFU|profiler|FAILED"}
BANNERS = {"warmup": "=== [1/3] WARMUP (compile-if-cold / load NEFFs; not timed) ===",
           "clean": "=== [2/3] CLEAN RUN (NO device profiler) — per-block fps ===",
           "profiled": "=== [3/3] PROFILED RUN (system + native Neuron profilers) ==="}
VERDICTS = {"overhead": "OVERHEAD-BOUND (dma/stall) <- OPTIMIZE", "compute": "COMPUTE-BOUND (matmul-hot)",
            "mixed": "MIXED"}


def stamp(seconds):
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%f000Z")


def block_line(block):
    label = f"[rank{block.rank}] " if block.rank else ""
    return label + "  block %2d: DiT %7.1f ms  VAE %6.1f ms  %2d frames  %5.2f fps" % block[2:]


def join(lines, stamps=True):
    return "".join(f"{stamp(time)} {text}\n" if stamps else f"{text}\n" for time, text in lines)


class Pass:
    """One launch. `lines` are its unfiltered (time, text) pairs, as tee saves them; `blocks` are rank 0's."""

    def __init__(self, ranks):
        self.ranks, self.peak = ranks, 190.0 * ranks
        self.lines, self.blocks, self.all_blocks, self.stages = [], [], [], []

    steady = property(lambda self: [block for block in self.blocks if block.index])
    median_fps = property(lambda self: statistics.median(block.fps for block in self.steady))
    median_dit_ms = property(lambda self: statistics.median(block.dit_ms for block in self.steady))
    median_vae_ms = property(lambda self: statistics.median(block.vae_ms for block in self.steady))
    avg_tflops = property(lambda self: sum(s["flops"] for s in self.stages) / sum(s["elapsed_s"] for s in self.stages)
                          / 1e12)

    def text(self, stamps=False):
        return join(self.lines, stamps)

    def tflops_report(self):
        return json.dumps({"peak_tflops": self.peak, "num_cores": self.ranks, "avg_tflops": self.avg_tflops,
                           "avg_mfu": self.avg_tflops / self.peak, "per_stage": self.stages}, indent=2)


class Log:
    def __init__(self, seed=1, start=START):
        self.random, self.time = random.Random(seed), start
        self.lines, self.passes, self.neffs = [], [], []
        self.warmup = self.clean = self.profiled = None

    def text(self, stamps=True):
        return join(self.lines, stamps)

    def say(self, *texts, after=0.001):
        """Adds lines, `after` seconds from the last."""
        self.time += after
        self.lines += [(self.time, text) for text in texts]

    def header(self, ranks=8, branch="main", commit=COMMIT):
        self.say("Cloning into '/tmp/REPO'...", "┌── PROVENANCE ──", f"│ branch : {branch} (requested: {branch})",
                 f"│ commit : {commit}", "│ subject: A generated run", "└────────────────")
        self.say("Model weights ready!", "════════════ NEURON 3-RUN BENCHMARK (Rolling Forcing) ════════════",
                 f"  topology : TP=4 x SP={ranks // 4} = {ranks} ranks (m-trn2 claim)", after=60)

    def launch(self, prompts=4, blocks=7, ranks=8, slower=1.0, timed=True, compiles=True, all_ranks=False,
               straggler=None, stop_after=None, last_words=(), grep=None, noise=0.012):
        """Adds a pass, which dies after `stop_after` blocks with `last_words`. Only lines matching `grep` show."""
        made = Pass(ranks)

        def say(text, ms=1):
            self.time += ms / 1000
            made.lines.append((self.time, text))

        def meter(stage, ms, flops):
            rate = flops / ms / 1e9
            made.stages.append({"stage": stage, "elapsed_s": ms / 1000, "flops": flops, "tflops_achieved": rate,
                                "mfu": rate / made.peak})
            if timed:
                say("  [%s] %.2f ms | %.2f TFLOPS | MFU %.2f%% (peak %.0f TFLOPS @ %d cores)"
                    % (stage, ms, rate, 100 * rate / made.peak, made.peak, ranks))

        def add_block(prompt, index):
            dit = 9000 / ranks * slower * (0.97 + 0.016 * min(index, 6) if index else 3.8) * self.random.gauss(1, noise)
            vae = 2700 / ranks * self.random.gauss(1, noise)
            dit += self.random.uniform(5e4, 1.3e5) if compiles and prompt == 0 and index < 3 else 0
            self.time += (dit + vae) / 1000
            for rank in range(ranks if all_ranks else 1) if timed else ():
                own = dit * (self.random.gauss(1, 0.003) if rank else 1) * (1.2 if rank == straggler else 1)
                frames = 12 if index else 9
                block = Block(rank, prompt, index, round(own, 1), round(vae, 1), frames,
                              round(frames * 1000 / (own + vae), 2))
                made.all_blocks.append(block)
                made.blocks += [] if rank else [block]
                say(block_line(block), 0)
            return dit + vae

        def run():
            say(f"Loaded {prompts} prompts from prompts.txt")
            for part in ("T5 text encoder", "DiT pipeline", "VAE decoder"):
                say(f"Building {part}...", 8000)
            for prompt in range(prompts):
                t5, total = 25.4 if prompt else 1760.0, 0
                if timed:
                    say("[prompt %3d/%d] A generated scene..." % (prompt, prompts), t5)
                    say("  T5:          %7.1f ms" % t5)
                meter(f"T5 (prompt {prompt})", t5, 4.8447e12)
                for index in range(blocks):
                    if prompt * blocks + index == stop_after:
                        return
                    total += add_block(prompt, index)
                meter(f"DiT+VAE (prompt {prompt})", total, 3.24e14 * blocks)
                say(f"Saved out/prompt_{prompt:03d}.mp4")
            for text in summary(made) if timed else ():
                say(text, 0)

        run()
        for text in last_words:
            say(text)
        self.lines += [line for line in made.lines if not grep or re.search(grep, line[1], re.I)]
        self.passes.append(made)
        return made

    def step(self, kind, filtered=True, **options):
        """Adds one of the reference Job's passes under its banner, and keeps it as self.warmup, .clean or .profiled."""
        self.say(BANNERS[kind])
        made = self.launch(timed=kind != "warmup", grep=GREP[kind] if filtered else None, **options)
        setattr(self, kind, made)
        return made

    def echo(self, made):
        """The Job's second printing of a pass's blocks, and its median."""
        self.say("--- CLEAN steady-state fps (per-block) ---", *(block_line(block).strip() for block in made.blocks))
        if made.steady:
            self.say("  steady-state MEDIAN = %.2f fps over %d blocks (block 0 of each prompt excluded)"
                     % (made.median_fps, len(made.steady)))

    def neff_step(self, count=12, clustered=False):
        self.say("=== [5] per-NEFF engine utilization + MFU + optimization priority ===",
                 f"unique executed NEFFs: {count}")
        self.neffs = make_neffs(self.random, count, clustered)
        self.say(f"captured+viewed OK: {count} / {count}", *neff_table(self.neffs, clustered), after=5 * count)

    def ending(self):
        self.say("  Done! Rolling Forcing 3-run benchmark complete", f"  Run dir: {RUN_DIR}", after=10)


def summary(made):
    rate = made.avg_tflops
    return ["=" * 60, "TFLOPS / MFU SUMMARY", "=" * 60,
            f"  Peak hardware: {made.peak:.0f} TFLOPS BF16 ({made.ranks} NeuronCores × 190)",
            f"  Average: {rate:.2f} TFLOPS | MFU {rate / made.peak:.2%}", "-" * 60,
            *("  %-20s %7.1f ms  %6.2f TFLOPS  MFU %5.2f%%"
              % (s["stage"], s["elapsed_s"] * 1000, s["tflops_achieved"], s["mfu"] * 100) for s in made.stages),
            "=" * 60, "TFLOPS report saved to out/tflops_report.json"]


def make_neffs(draw, count, clustered=False):
    neffs = []
    for _ in range(count):
        kind, tensor, dma = draw.choice([("overhead", 6, 58), ("compute", 68, 30), ("mixed", 24, 20)])
        shares = (tensor + draw.uniform(-4, 4), draw.uniform(2, 90), draw.uniform(1, 30), dma + draw.uniform(-9, 9))
        neffs.append(Neff("%014x" % draw.getrandbits(56), round(draw.lognormvariate(7, 1), 1),
                          draw.randint(1, 40) if clustered else 1, *(round(share, 1) for share in shares), kind))
    return sorted(neffs, key=lambda neff: -neff.total_us)


def neff_table(neffs, clustered=False):
    total = sum(neff.total_us for neff in neffs)
    if clustered:
        return [f"=== PER-CLUSTER REP ENGINE UTILIZATION ({len(neffs)} classes, per-NEFF wall time) ===",
                "neff            pop    size_B    tot_us  tensor%  gpsimd%  vector%    dma%  class",
                *("%-14s %4d %9d %9.1f %8.1f %8.1f %8.1f %7.1f  %s"
                  % (neff.id, neff.population, 11264, neff.total_us, *neff[3:7], VERDICTS[neff.kind])
                  for neff in neffs)]
    return [f"=== PER-NEFF ENGINE UTILIZATION ({len(neffs)} NEFFs, by wall time) ===",
            "neff              tot_us  %oftot  tensor%  gpsimd%  vector%    dma%  class",
            *("%-14s %9.1f %6.1f%% %8.1f %8.1f %8.1f %7.1f  %s"
              % (neff.id, neff.total_us, 100 * neff.total_us / total, *neff[3:7], VERDICTS[neff.kind])
              for neff in neffs)]


def torchrun_exit(rank=5, code=1, pid=4105):
    return [f"E0304 05:20:00.500000 77 torch/distributed/elastic/multiprocessing/api.py:882] failed (exitcode: {code}) "
            f"local_rank: {rank} (pid: {pid}) of binary: /usr/bin/python3",
            "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: ", "e2e_pipeline.py FAILED"]


FAULTS = {"device-oom": ["[rank5]: Traceback (most recent call last):", '[rank5]:   File "e2e_pipeline.py", line 277',
                         "[rank5]: RuntimeError: Failed to allocate tensor on device, status=4 (NRT_RESOURCE)",
                         *torchrun_exit()],
          "killed": torchrun_exit(code=-9)}


def job(seed=1, ranks=8, prompts=4, slower=1.0, neffs=12, clustered=False, branch="main", commit=COMMIT, fault=None,
        start=START, **options):
    """The reference Job. `fault`, a key of FAULTS or a list of lines, ends its clean pass after 17 blocks."""
    log = Log(seed, start)
    dying = {"stop_after": 17, "last_words": FAULTS[fault] if isinstance(fault, str) else fault} if fault else {}
    log.header(ranks, branch, commit)
    log.step("warmup", ranks=ranks, prompts=prompts)
    log.echo(log.step("clean", ranks=ranks, prompts=prompts, slower=slower, **dying, **options))
    log.step("profiled", ranks=ranks, prompts=prompts, slower=slower * 1.09, **options)
    log.say("=== [4] assemble harmony upload bundle ===", "  trace_info.pb : PRESENT ✓")
    if neffs:
        log.neff_step(neffs, clustered)
    log.ending()
    return log


def write_run_directory(log, directory):
    """The text files that the Job leaves."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "clean.txt").write_text(log.clean.text())
    (directory / "profiled.txt").write_text(log.profiled.text())
    (directory / "tflops_report.json").write_text(log.clean.tflops_report())
    (directory / "per_neff_mfu.txt").write_text("\n".join(neff_table(log.neffs)) + "\n")
    return directory


def program_chatter(draw):
    words = "graph tensor shard layer cache kernel buffer stream module window device queue rank step".split()
    return (f"INFO {draw.choice(words)}.{draw.choice(words)}: "
            + " ".join(f"{draw.choice(words)}={draw.randrange(10 ** 5)}" for _ in range(9)))


def compiler_chatter(draw):
    module = f"/var/tmp/neuron-compile-cache/neuronxcc-2.21/MODULE_{draw.randrange(10 ** 19)}+e30acd3a"
    wrapper = f"2026-03-04 05:25:55.000297:  {draw.randrange(10 ** 5)}  INFO ||NEURON_CC_WRAPPER||:"
    step = draw.choice(["Simplifier", "LoopFusion", "TilingProfiler", "DeadStoreElimination", "InferPSumTensor"])
    return draw.choice([
        f"{wrapper} Using a cached neff at {module}/model.neff",
        f"{wrapper} Call compiler with cmd: neuronx-cc compile --framework=XLA {module}/model.hlo_module.pb",
        f"2026-03-04T05:25:55Z INFO 4711 [sg0000/Tensorizer/{step}]: finished after 0.{draw.randrange(999)} seconds",
        f"2026-03-04T05:25:55Z INFO 4711 [sg0000/Tensorizer/{step}]: Finished (changed={draw.random() < 0.5})",
        "Compiler status PASS"])


def write_big(path, megabytes=100, chatter=program_chatter):
    """For benchmarks: 7,000 lines to the megabyte, a fifth of them blocks, in passes of 1,000 prompts."""
    log, draw = Log(), random.Random(2)
    log.header()
    log.say(BANNERS["clean"])
    with open(path, "w") as out:
        out.write(log.text())
        blocks = [block_line(block) for block in Log().launch(prompts=1000, compiles=False).blocks]
        chatter = [chatter(draw) for _ in range(997)]
        for number in range(megabytes * 1400):
            time = stamp(log.time + 1.5 * number)
            if number and number % len(blocks) == 0:
                out.write(f"{time} {BANNERS['clean']}\n")
            out.write("".join(f"{time} {chatter[(4 * number + n) % len(chatter)]}\n" for n in range(4))
                      + f"{time} {blocks[number % len(blocks)]}\n")
    return path
