"""Generates logs of training runs and other benchmarks, with invented figures, as genlog.Log objects."""
import math
import random

from support import genlog

RUN_DIR = "/var/mdl/rolling_forcing/distill/generated"


def distillation(steps=220, total=None, seconds=12, checkpoint_every=100, loss=None, sharpness=None, finished=True,
                 update_every=5, seed=1):
    """`loss` and `sharpness` are functions of the step. The two ranks' lines come in either order."""
    log, draw, total = genlog.Log(seed), random.Random(seed), total or steps
    log.say("Cloning into 'REPO'...", f"│ commit : {genlog.COMMIT}", "RUN=/tmp/rf-distill/generated  (local)",
            "placement: world=16 teacher_ranks=[0, 1] student_ranks=[8, 9] fake_ranks=[12] rank=0 teacher=True",
            "[dbg r8 03:32:29]   rollout it0: inference START (with_grad=False)")
    for step in range(steps):
        updates = step >= 10 and step % update_every == 0
        value = loss(step) if loss else (0.05 + 0.1 * math.exp(-5 * step / steps)) * draw.uniform(0.7, 1.3)
        lines = [f"it {step}/{total} [{'G-step' if updates else 'critic-only'}] "
                 f"dmdnorm={draw.uniform(0.4, 0.6) if updates else math.nan:.4f}",
                 f"it {step}/{total}  loss_fake={value:.4f}"]
        draw.shuffle(lines)
        if updates:
            log.say(f"[grad] it {step}: grad_norm={draw.uniform(0.1, 2):.6e}")
        log.say(*lines, after=seconds)
        if sharpness and step % 20 == 0:
            log.say(f"[sharp] it {step}: sharpness={sharpness(step):.5f} ema=0.44000 best=0.47910@it20 stale=8")
        if step and step % checkpoint_every == 0:
            log.say(f"[ckpt] wrote /tmp/rf-distill/generated/model.iter{step}.pt (825 tensors, generator_ema=825)",
                    f"[ckpt] mirrored -> {RUN_DIR}/model.iter{step}.pt (local copy freed)")
    if finished:
        log.say("done.", f"=== DONE. checkpoints under {RUN_DIR}/ (use the EMA weights) ===")
    return log


def titan_line(step, loss, prefix="[titan] 2026-10-20 10:00:00,123 - root - INFO - "):
    return (f"{prefix}\033[31mstep: {step:2d}  \033[32mloss: {loss:8.5f}  \033[33mgrad_norm:  1.2500  "
            "\033[36mmemory: 12.50GiB(52.08%)  \033[34mtps: 1,240  \033[36mtflops: 1,024.50  \033[35mmfu: N/A\033[39m")


def bar(done, total, label="", rate="2.00s/it", extra=""):
    return f"{label}{': ' if label else ''}{100 * done // total:3d}%|█▌   | {done}/{total} [00:10<01:40, {rate}{extra}]"


def sweep(failing=False, complete=True):
    """Three set-ups in one log, and the summary that prints them again."""
    log = genlog.Log()
    results = ["RESULT base TP4 CP2 LNC2 GEN_ms=4120.0 VAE_ms=410.0 fps=17.88 runs=410,412,409",
               "RESULT wide TP8 CP1 LNC2 GEN_ms=3600.5 VAE_ms=400.0 fps=20.25 runs=3600.5,3601.0",
               "RESULT deep TP2 CP4 LNC2 GEN_ms=NA VAE_ms=405.0 fps=NA runs=NA"]
    for number, line in enumerate(results):
        log.say(f"=== run {line.split()[1]} (TP4 x CP2, LNC2, 8 ranks) ===")
        log.say(f"  gen exit={137 if failing and number == 2 else 0}", line, after=300)
    log.say("════════ SWEEP SUMMARY ════════", *(f"  {line} | VAE vs fp32 decode 41.20 dB" for line in results))
    if complete:
        log.say("ARCHIVE: /var/results/sweep.tar.gz", "SWEEP COMPLETE")
    return log
