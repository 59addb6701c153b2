"""One rank of a pipeline under the real torchrun: real collectives (gloo), measured times, sleeps for the model.

STANDIN_PROMPTS  prompts per pass (default 4)
STANDIN_LAYER    seconds of a rank's own work in a layer (default 0.03)
STANDIN_SLOW     a rank whose own work takes half as long again
STANDIN_FAULT    raise, kill or wedge: strikes one rank in the second prompt
STANDIN_RANK     that rank (default: the last but one)
STANDIN_TIMEOUT  seconds that a collective waits (default 600)
"""
import datetime
import logging
import os
import signal
import threading
import time

import torch
import torch.distributed as dist

env = os.environ.get
RANK, WORLD = int(env("RANK", "0")), int(env("WORLD_SIZE", "1"))
STRUCK = int(env("STANDIN_RANK", max(WORLD - 2, 0)))
LAYERS, LAYER_SECONDS = 8, float(env("STANDIN_LAYER", "0.03"))


def rank_zero_only(record: logging.LogRecord) -> bool:
    if RANK:
        record.msg = f"[rank{RANK}] {record.msg}"
    return RANK == 0


handler = logging.StreamHandler()
handler.addFilter(rank_zero_only)
project = logging.getLogger("video_streaming")
project.setLevel(logging.DEBUG)
project.addHandler(handler)
project.propagate = False
say = logging.getLogger("video_streaming.__main__").info


def place_shard() -> None:
    threading.Event().wait()


def strike(fault: str) -> None:
    if fault == "raise":
        torch.ones(3, 4) @ torch.ones(5, 6)
    elif fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif fault == "wedge":
        place_shard()


def stage(layers: int, seconds_a_layer: float) -> float:
    """Every layer ends in a collective, so each rank's time is that of the slowest."""
    start = time.perf_counter()
    for _ in range(layers):
        time.sleep(seconds_a_layer * (1.5 if env("STANDIN_SLOW") == str(RANK) else 1))
        dist.all_reduce(torch.ones(16))
    return (time.perf_counter() - start) * 1000


def main() -> None:
    dist.init_process_group("gloo", timeout=datetime.timedelta(seconds=int(env("STANDIN_TIMEOUT", "600"))))
    prompts = int(env("STANDIN_PROMPTS", "4"))
    say("Loaded %d prompts from prompts.txt", prompts)
    for prompt in range(prompts):
        say("[prompt %3d/%d] A lighthouse in a storm at dusk...", prompt, prompts)
        say("  T5:          %7.1f ms", stage(1, 0.02))
        for block in range(7):
            if (prompt, block, RANK) == (1, 3, STRUCK):
                strike(env("STANDIN_FAULT", ""))
            dit, vae, frames = stage(LAYERS, LAYER_SECONDS), stage(2, 0.03), 12 if block else 9
            say("  block %2d: DiT %7.1f ms  VAE %6.1f ms  %2d frames  %5.2f fps", block, dit, vae, frames,
                frames * 1000 / (dit + vae))
    dist.destroy_process_group()


main()
