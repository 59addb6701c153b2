"""A training Job, whose lines reach rftop through the log, through the file that they are written to, or both."""
import pytest

from support import cluster as local
from support.attached import printed
from support.program import wait_for

TRAINER = """
import os, time
for step in range(20):
    while step == 10 and not os.path.exists("/var/mdl/gates/go-on"):
        time.sleep(0.1)
    print(f"it {step}/20 [G-step] dmdnorm=0.5000\\nit {step}/20  loss_fake={1 - step / 100:.4f}", flush=True)
print("[ckpt] wrote /var/mdl/distill/model.iter19.pt (825 tensors)\\ndone.", flush=True)
"""
TRAIN = "RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 python3 /tmp/train.py"


@pytest.mark.parametrize("routing", [f"exec > >(tee /tmp/train.log) 2>&1; {TRAIN}",
                                     f"{TRAIN} >/tmp/train.log 2>&1; cat /tmp/train.log"], ids=["tee", "redirect"])
def test_each_step_is_seen_live_and_counted_once(rftop, cluster, routing):
    cluster.create(local.script_job(f"cat >/tmp/train.py <<'END'{TRAINER}END\necho \"Cloning into 'REPO'...\"\n"
                                    f"{routing}\necho '=== DONE. checkpoints under /var/mdl/distill/ ==='; sleep 1"))
    process = rftop.start("follow", f"job/{local.JOB}")
    wait_for(lambda: "loss_fake 0.91 at step 9" in process.output(), process.output, 60)
    cluster.open_gate("go-on")
    printed(process, 0)
    report = rftop.json("report", "run/last")
    training = report["training"]
    assert (report["outcome"], training["step"], len(training["checkpoints"])) == ("succeeded", 19, 1)
    assert [metric["points"] for metric in report["metrics"] if metric["name"] in ("dmdnorm", "loss_fake")] == [20, 20]
    assert [phase["label"] for phase in report["phases"]] == ["setup", "training"]
