"""Training runs, the general reader of step lines, and benchmarks that print RESULT lines."""
import math
import re

import pytest

from support import exactlog, genlog
from support.gentraining import RUN_DIR, bar, distillation, sweep, titan_line


def metrics(report):
    return {metric["name"]: metric for metric in report["metrics"] if metric["name"] != "step time"}


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def test_a_finished_distillation(rftop):
    report = rftop.report(distillation().text())
    training = report["training"]
    assert (report["outcome"], training["step"], training["steps"], codes(report)) == ("succeeded", 219, 220, [])
    assert [(one["step"], one["path"]) for one in training["checkpoints"]] == [
        (step, f"{RUN_DIR}/model.iter{step}.pt") for step in (100, 200)]
    assert report["objective"] == {"name": "step time", "unit": "s", "better": "lower", "partial": False,
                                   "value": pytest.approx(12, abs=0.01)}
    assert {name: metric["points"] for name, metric in metrics(report).items()} == {
        "dmdnorm": 220, "loss_fake": 220, "grad_norm": 42}


@pytest.mark.parametrize("ending, outcome", [
    (["TRAIN FAILED"], "failed"), (["TRAIN FAILED", f"=== DONE. checkpoints under {RUN_DIR}/ ==="], "failed"),
    ([*exactlog.crash([8]), f"=== DONE. checkpoints under {RUN_DIR}/ ==="], "failed"), ([], "incomplete")])
def test_training_that_does_not_get_to_its_end(rftop, ending, outcome):
    log = distillation(30, total=192000, finished=False)
    log.say(*ending)
    assert rftop.report(log.text(), status=None)["outcome"] == outcome


def test_an_error_that_training_gets_over_is_no_failure(rftop):
    log = distillation(40)
    log.lines[30:30] = [(log.lines[30][0], line) for line in exactlog.crash([3], "OSError: cannot write a sample")]
    assert rftop.report(log.text())["outcome"] == "succeeded"


def test_the_time_to_the_next_checkpoint_is_told_while_it_runs(rftop, screen):
    log = rftop.write("train.log", distillation(251, total=192000, finished=False).text())
    view = screen(shell=f"tail -n +1 -f {log} | {rftop.path} -")
    view.wait("step 250 of 192000", "next checkpoint in 10m00s, at 300", "12.00 s")


@pytest.mark.parametrize("loss, wanted", [
    (lambda step: math.nan if step >= 150 else 0.05, ["non-finite"]),
    (lambda step: math.inf if step >= 217 else 0.05, ["non-finite"]),
    (lambda step: math.nan if step == 150 else 0.05, []),
    (lambda step: 0.9 if step == 180 else 0.05 + step % 7 / 200, ["late-spike"]),
    (lambda step: 0.9 if step == 25 else 0.05 + step % 7 / 200, [])])
def test_troubles_of_a_loss(rftop, loss, wanted):
    report = rftop.report(distillation(loss=loss).text())
    assert codes(report) == wanted
    assert [spike["step"] for spike in report["training"]["spikes"]] == [180] * (wanted == ["late-spike"])


def test_skipped_steps_are_counted_once_each(rftop):
    log = distillation(30, finished=False)
    log.say(*(f"  [grad] it {step}: NON-FINITE {who}grad_norm=nan -> SKIP step"
              for step, who in [(30, ""), (30, "critic "), (35, "")]))
    report = rftop.report(log.text())
    assert (codes(report), report["training"]["skipped_steps"]) == (["non-finite"], 2)


def test_the_best_checkpoint_follows_the_chosen_metric(rftop):
    log = distillation(420, loss=lambda step: 1 - step / 500, sharpness=lambda step: 1 - abs(step - 200) / 500).text()

    def best(*arguments):
        training = rftop.report(log, *arguments)["training"]
        return training["ranked_by"], [one["step"] for one in training["checkpoints"] if one["best"]]

    assert best() == ("sharpness", [200])
    assert best("--objective", "loss_fake") == ("loss_fake", [400])
    assert best("--objective", "loss_fake:higher") == ("loss_fake", [100])
    assert best("--format", rftop.write("mine.yaml", "objective: {metric: loss_fake}\n")) == ("loss_fake", [400])


def test_an_objective_that_the_run_lacks_is_not_replaced_by_another(rftop):
    report = rftop.report(distillation().text(), "--objective", "los")
    assert (report["objective"]["name"], report["objective"]["value"]) == ("los", None)
    assert codes(report) == ["no-objective"]


def test_diff_and_gates_go_by_the_objective(rftop):
    base, slow = rftop.write("a.log", distillation().text()), rftop.write("b.log", distillation(seconds=15).text())
    assert rftop.run("diff", base, slow).stdout.startswith("step time: 12.00 to 15.00 s, +25.0%, worse")
    assert rftop.json("diff", base, slow)["objective"]["change_percent"] == pytest.approx(25, abs=0.1)
    assert "step time" in rftop.run("diff", "--max-drop", 10, base, slow, status=1).stderr
    rftop.run("diff", "--max-drop", 10, slow, base)
    rftop.run("diff", "--max-drop", 1, "--objective", "loss_fake", base, slow)
    rftop.run("report", "--goal", 13, base)
    rftop.run("report", "--goal", 13, slow, status=1)
    diverged = rftop.write("c.log", distillation(loss=lambda step: math.nan if step > 99 else 1).text())
    assert "not finite" in rftop.run("report", "--goal", 13, diverged, status=1).stderr


def test_one_checkpoint_is_pulled(rftop):
    for step in (100, 200):
        rftop.write(f"volume/rolling_forcing/distill/generated/model.iter{step}.pt", f"weights of {step}")
    pull = ["pull", rftop.write("t.log", distillation().text()), "--mount", rftop.directory / "volume", "-d", "out"]
    rftop.run(*pull, "--checkpoint", 100)
    assert [path.read_text() for path in (rftop.directory / "out").glob("*.pt")] == ["weights of 100"]
    assert "from 100 to 200" in rftop.run(*pull, "--checkpoint", 7, status=2).stderr


@pytest.mark.parametrize("line", [
    "[train] step {step}: loss={loss} lr=1e-4 took=1.5s out=/tmp/a=3/b pid=4411",
    "2026-03-04 05:00:01,123 INFO main.py:88] Iter {step}/50 | loss: {loss} | lr: 0.0001 | took: 1.5 s",
    "epoch=0 global_step={step} loss={loss}, lr=1e-4, took=1.5s host=10.0.0.7:4410 commit=12ab34 size=4x4",
    '{{"step": {step}, "loss": {loss}, "lr": 0.0001, "took": "1.5s"}}',
    "Epoch {step}/50 loss={loss} lr=1e-4 took=1.5s"])
def test_a_job_with_no_rules_gets_curves_and_nothing_else(rftop, line):
    chatter = ["resuming at step=0 batch=8 workers=4", "config: max_step=50 warmup=5", "pid=77 port=29500 step 0"]
    report = rftop.report(exactlog.text([*chatter, *(line.format(step=n, loss=10 - n) for n in range(1, 6))], 2))
    found = metrics(report)
    assert set(found) - {"epoch"} == {"loss", "lr", "took"}
    assert (found["loss"]["points"], found["loss"]["last"], found["took"]["unit"]) == (5, 5, "s")
    assert (report["training"]["step"], report["training"]["seconds_per_step"]) == (5, 2)


def test_ranks_and_tags_never_share_a_series(rftop):
    lines = [line for step in range(1, 5) for line in (
        f"[rank0]: [gen] step {step} loss=1", f"[gen] step {step} rank=1 loss=2", f"[critic] step {step} loss=3",
        f"eval step {step} loss=4")]
    report = rftop.report("\n".join(lines))
    found = [(one["name"], one["rank"], one["points"], one["mean"]) for one in report["metrics"]]
    assert sorted(found, key=lambda row: row[3]) == [
        ("loss", 0, 4, 1), ("loss", 1, 4, 2), ("critic loss", None, 4, 3), ("val_loss", None, 4, 4)]


@pytest.mark.parametrize("line, wanted", [
    ("iteration {step}/ 90 | global rank: 0 | learning rate: 1.0E-04 | lm loss: 2.0 | loss scale: {scale} |",
     {"learning rate": 1e-4, "lm loss": 2, "loss scale": 64}),
    ("step {step}: train loss: 2.0, val loss: 3.0", {"loss": 2, "val loss": 3}),
    ("step {step} gen loss=2.0 critic loss=3.0", {"loss": 2})])
def test_two_figures_of_a_line_never_share_a_series(rftop, line, wanted):
    report = rftop.report("\n".join(line.format(step=n, scale=1 if n < 40 else 64) for n in range(50)))
    assert {name: (one["points"], one["last"]) for name, one in metrics(report).items()} == {
        name: (50, last) for name, last in wanted.items()}
    assert codes(report) == []


def test_a_trouble_of_every_rank_is_told_once_from_where_it_began(rftop):
    report = rftop.report("\n".join(f"[rank{rank}]: step {step} loss={'nan' if step >= 21 - (rank == 5) else 1}"
                                    for step in range(30) for rank in range(8)))
    assert [warning["message"] for warning in report["warnings"]] == [
        "loss r5 has not been finite since step 20 (and 7 more series). Go back to a checkpoint before it."]


def test_a_replica_that_joins_is_no_spike_and_flat_curves_come_last(rftop):
    lines = [line for step in range(1, 60) for line in (
        titan_line(step, 2 * (3 if step < 40 else 4)), f"METRICS replica=0 step={step} loss=2.0 drift={step}")]
    assert codes(rftop.report("\n".join(lines))) == []
    text = rftop.run("report", rftop.write("titan.log", "\n".join(lines))).stdout
    assert re.search(r"Curves +loss replica 0 2,.*\n +grad_norm .*\n +drift ", text)


def test_the_general_rules_leave_a_rolling_forcing_log_alone(rftop):
    log = genlog.job()
    plain = rftop.report(log.text())
    for at in (10, 40, 80):
        log.lines[at:at] = [(log.lines[at][0], text) for text in (f"denoise step {at} sigma=0.5", bar(at, 99))]
    assert rftop.report(log.text()) == plain


def test_torchtitan(rftop):
    lines = ["[titan] INFO - Trainer is initialized with local batch size 8, total steps 1000 (warmup 200)",
             *(titan_line(step, 12 - step / 10) for step in (1, 10, 20)), "validate step: 20  loss: 10.5000",
             "METRICS replica=1 step=20 loss=5.0000 tps=n/a step_time=6.60s", "[titan] INFO - Training completed"]
    report = rftop.report(exactlog.text(lines, 60))
    assert (report["outcome"], report["training"]["step"], report["training"]["steps"]) == ("succeeded", 20, 1000)
    assert {(one["name"], one["device"]): one["last"] for one in report["metrics"]} == {
        ("loss", None): 10, ("grad_norm", None): 1.25, ("memory", None): 12.5, ("tps", None): 1240,
        ("tflops", None): 1024.5, ("step time", None): 6, ("val_loss", None): 10.5, ("loss", "replica 1"): 5,
        ("step_time", "replica 1"): 6.6}


@pytest.mark.parametrize("quote", ["", "'"])
def test_the_hugging_face_trainer_takes_its_step_from_the_bar(rftop, quote):
    def logged(loss):
        return f"{{'loss': {quote}{loss}{quote}, 'learning_rate': {quote}5e-05{quote}, 'epoch': 0.1}}\n"

    def bars(first, last, total=30):
        return "".join("\r" + bar(done, total) for done in range(first, last + 1))

    log = (bar(2, 2, "Loading checkpoint shards") + "\n" + bars(0, 10) + logged(2.5) + bars(11, 20) + "\n" + logged(1.5)
           + bars(0, 4, 4) + "\n{'eval_loss': 1.75, 'epoch': 0.1}\n" + bars(21, 23) + bars(22, 22) + "\n")
    report = rftop.report(log)
    assert [report["training"][key] for key in ("step", "steps", "seconds_per_step")] == [23, 30, 2]
    assert [(metrics(report)[name]["last"], metrics(report)[name]["step"]) for name in ("loss", "eval_loss")] == [
        (1.5, 20), (1.75, 20)]


def test_a_bar_with_a_loss_is_a_step_line_and_any_other_is_progress(rftop):
    lines = [bar(n, 500, "Epoch 0", extra=f", loss={9 - n}, v_num=3-16") for n in (1, 2, 2, 3, 2)]
    found = metrics(rftop.report("\r".join(lines) + "\n"))
    assert {name: (metric["points"], metric["last"]) for name, metric in found.items()} == {"loss": (3, 6)}
    log = rftop.write("bar.log", "\r".join(bar(n, 13, "Loading", "16.95it/s") for n in (1, 7)) + "\n")
    assert "7 of 13 steps done" in rftop.run("report", log).stdout


def test_results_are_a_table_and_a_repeated_summary_counts_once(rftop):
    report = rftop.report(sweep().text())
    assert report["results"] == [
        {"name": "base TP4 CP2 LNC2", "best": False, "values": {"GEN_ms": 4120, "VAE_ms": 410, "fps": 17.88}},
        {"name": "wide TP8 CP1 LNC2", "best": True, "values": {"GEN_ms": 3600.5, "VAE_ms": 400, "fps": 20.25}},
        {"name": "deep TP2 CP4 LNC2", "best": False, "values": {"GEN_ms": None, "VAE_ms": 405, "fps": None}}]
    assert (report["outcome"], report["objective"]["value"]) == ("succeeded", 20.25)
    rftop.run("report", "--min-fps", 20, rftop.write("sweep.log", sweep().text()))


def test_a_result_with_units_and_a_second_try(rftop):
    lines = [f"RESULT [nki] 480x832 81f 4steps: denoise={n}s  s/step=2.50  text_encode=N/As" for n in (10, 11, 10)]
    report = rftop.report(exactlog.text([exactlog.CLEAN, *lines]))
    assert [(row["name"], row["values"]["denoise"]) for row in report["results"]] == [
        ("[nki] 480x832 81f 4steps", 10), ("[nki] 480x832 81f 4steps (2)", 11)]
    assert (report["objective"]["name"], report["objective"]["better"], codes(report)) == ("s/step", "lower", [])


@pytest.mark.parametrize("lines, names, objective", [
    (["═══ Run 1/2 DONE: denoise=900.0s, vae=9.0s, total=909.0s ═══",
      "CLEAN s/step per run: 45.00 2.50  -> T_CLEAN (median of warm runs) = 2.50 s/step"],
     ["Run 1", "CLEAN"], ("s/step", "lower", 2.5)),
    (["  steady state: median 180.5 ms over 10 iters (min 179.0, max 181.0)"],
     ["steady state"], ("median", "lower", 180.5)),
    (["[STAGE] vae: 300 ms over 1 calls", "[STAGE] total: 1500 ms"], ["all stages"], ("total", "lower", 1500)),
    (["VAERESULT v TILE=2,PAD=4 VAE_ms=380.0", "VAERESULT v TILE=4,PAD=4 VAE_ms=370.0"],
     ["v TILE=2,PAD=4", "v TILE=4,PAD=4"], ("VAE_ms", "lower", 370)),
    (["REQ long: TTFT=0.2s decode=10.9 tok/s e2e=23.5s", "REQ short: TTFT=0.2s decode=9.9 tok/s e2e=2.5s"],
     ["long", "short"], ("decode", "higher", 10.9))])
def test_other_benchmarks_are_judged_by_their_own_figure(rftop, lines, names, objective):
    report = rftop.report(exactlog.text(lines))
    assert [row["name"] for row in report["results"]] == names
    assert tuple(report["objective"][key] for key in ("name", "better", "value")) == objective


def test_an_exit_code_fails_a_sweep_that_completes(rftop):
    report = rftop.report(sweep(failing=True).text(), status=None)
    assert (report["outcome"], report["failure"]["message"]) == ("failed", "gen exit=137")


def test_the_jobs_own_quality_lines_show_in_a_diff(rftop):
    def log(sharpness, difference):
        return rftop.write(f"{sharpness}.log", exactlog.text(exactlog.whole(
            f"  mean |d| / pixel: {difference}  (0-255 scale)", f"  MEAN over 1 prompt(s): sharpness={sharpness}")))

    diff = rftop.json("diff", log(321.9, 1.5), log(28.4, 1.5))
    assert {row["name"]: (row["base"], row["new"]) for row in diff["metrics"]} == {
        "sharpness": (321.9, 28.4), "mean_pixel_diff": (1.5, 1.5)}
    assert codes(diff) == ["quality-fell"]


def test_the_live_view_plots_training_against_the_step(rftop, screen):
    log = distillation(420, sharpness=lambda step: 1 - abs(step - 200) / 500, loss=lambda step: 0.05 + step % 2 / 100)
    view = screen(rftop.write("t.log", log.text()), "--baseline", rftop.write("b.log", distillation(seconds=10).text()),
                  size=(80, 24))
    view.wait("succeeded", "12.00 s", "+20.0%", "step 419 of 420", "loss_fake", "smoothed 0.055", "baseline", "step 0",
              "best 200 by sharpness", re.compile("ckpt +▲ +● +▲ +▲"))
    view.keys("Left", "Left")
    view.wait("● 0.05 at 418")
    view.keys("Down", "Down")
    view.wait("step time")
    view.keys("Enter")
    view.wait("it 418/420")
    view.keys(",", ",")
    view.wait("step 418 of 420")


def test_results_are_the_first_view_of_their_log(rftop, screen):
    view = screen(rftop.write("sweep.log", sweep().text()), size=(80, 24))
    view.wait(re.compile(r"wide TP8 CP1 LNC2 +3600.5 +400 +20.25 +best"), "best of 3 results")


def test_the_demo_has_a_training_run(screen):
    view = screen("demo", size=(160, 48))
    view.wait("rf-distill")
    view.keys("/")
    view.type("rf-distill")
    view.keys("Enter", "Enter")
    view.wait("generated", "loss_fake", "next checkpoint in")


def test_two_days_are_read_whole(rftop):
    report = rftop.report(distillation(14400, total=192000, checkpoint_every=1600, finished=False).text())
    assert (report["training"]["step"], len(report["training"]["checkpoints"]), codes(report)) == (14399, 8, [])
