"""Generates Job scripts that route the stand-in's output in many ways, with other commands' files in between."""
import random

PRELUDE = """export PATH=/var/mdl/standin/bin:$PATH PROFILE_E2E_PIPELINE=1 PYTHONUNBUFFERED=1
export STANDIN_SPEED=250 STANDIN_PROMPTS=3
run="torchrun --nproc_per_node 2 e2e_pipeline.py --output_folder /tmp/out"; keep="T5:|block +[0-9]|FAILED|Error"
set +e; mkdir -p /tmp/results; cd /tmp/results; gate start
"""
BANNERS = ["=== [2/3] CLEAN RUN ===", "=== [3/3] PROFILED RUN ===", "=== TIMED RUN ===", "=== something new ===",
           "════ RENDER ════"]
NAMES = ["clean.txt", "profiled.txt", "warmup.txt", "run.log", "render.txt"]
# Each of these lets every block reach the log, sooner or later.
ROUTES = [
    '{run} 2>&1 | tee {file} | grep -E "$keep"',
    '{run} 2>&1 | tee {file} | grep --line-buffered -E "$keep|Loaded|prompt"',
    '{run} 2>&1 | tee -a all.log | grep -E "$keep"',
    '{run} 2>&1 | grep --line-buffered -v Saved | tee {file} | tee copy.txt | grep -E "$keep"',
    '{run} >{file} 2>&1; grep -E "$keep" {file}',
    '{run} >out.txt 2>{file}; cat {file}',
    '{run} 2>&1 | cat >{file}; cat {file}',
    '{run} 2>&1 | tee {file}',
    '{run}',
]
BLOCKS = 'for n in 0 1 2; do echo "  block  $n: DiT  999.$n ms  VAE  111.1 ms  12 frames  10.81 fps"; done'
STRANGERS = [
    "(echo 'RuntimeError: no such package'; sleep 0.7; echo installed) | tee {file} | tail -1",
    f"({BLOCKS}; sleep 0.7; echo compared) | tee {{file}} | tail -1",
    "(echo 'e2e_pipeline.py FAILED'; sleep 0.7) >{file}",
    "STANDIN_SEED=unlogged $run >{file} 2>&1",
]


def script(seed):
    choose = random.Random(seed)
    lines = []
    for number in range(choose.randint(2, 3)):
        steps = [f'echo "{choose.choice(BANNERS)}"']
        if choose.random() < 0.6:
            steps.insert(choose.randint(0, 1), choose.choice(STRANGERS).format(file=choose.choice(NAMES)))
        fault = "STANDIN_FAULT=hbm " * (choose.random() < 0.1)
        run = f"STANDIN_SEED={number} {fault}$run"
        lines += [*steps, choose.choice(ROUTES).format(run=run, file=choose.choice(NAMES))]
    body = "\n".join([*lines, 'echo "  Done! Rolling Forcing benchmark complete"'])
    whole = choose.choice(["{}", "{}", "{}", "exec > >(tee whole.log) 2>&1\n{}\nsleep 0.2",
                           "{{\n{}\n}} 2>&1 | tee whole.log | grep -v Saved"])
    return PRELUDE + whole.format(body) + "\n"
