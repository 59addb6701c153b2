#!/usr/bin/env python3
"""What the board costs, at 160x48 on a pty.

ledger: the first frame and every key, with 5,000 generated recordings that are in the index.
jobs:   20 running Jobs on the local cluster, beside k9s and stern on the same ones. Each has a rank, so is tapped, and
        prints a block every 1.5 s. Needs root, and no other client of the cluster, whose watches are counted.

usage: board.py [ledger] [jobs]
"""
import json
import pathlib
import re
import shutil
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from attached import drain, memory_mb, nudge, watch  # noqa: E402
from runs import KNOWN, fill, listing  # noqa: E402
from support import cluster as local  # noqa: E402
from support.program import Program, wait_for  # noqa: E402
from support.terminal import Pty, cpu_seconds  # noqa: E402

SIZE, JOBS, SECONDS, ROUNDS = (160, 48), 20, 30, 5
MOST_MS, MOST_MB, MOST_PERCENT = 50, 32, 1
KEYS = [*"jjGkxgxvvvvll\x1bvvvvsssSb", "/", *"SETTING_3=1 bench", "\r", "\x1b", "m", *"ok\r", "\r", "\x1b"]
WHOLE_FRAME = re.compile(rb"\x1b\[2J.*\x1b\]2;", re.S)  # the title comes last
SCRIPT = """: as if by torchrun
RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 python3 -c 'import time; time.sleep(3600)' &
echo '=== [2/3] CLEAN RUN ==='
for ((block = 0; ; block++)); do
  ((block % 7)) || echo "[prompt $((block / 7))/500] A generated prompt..."
  echo "  block  $((block % 7)): DiT  1160.0 ms  VAE  340.0 ms  12 frames   8.00 fps"
  sleep 1.5
done"""


def await_frame(term, began, cpu_before):
    """Milliseconds until a whole frame has come, and the milliseconds of CPU that went into it."""
    while not WHOLE_FRAME.search(term.read(1)):
        if time.perf_counter() > began + 60 or term.process.poll() is not None:
            sys.exit(f"no frame came: {bytes(term.output[-500:])}")
    return 1000 * (time.perf_counter() - began), 1000 * (cpu_seconds(term.process.pid) - cpu_before)


def press(term, key):
    """A repaint follows the key, to show when it is done. Straight after an Esc it would be read as part of that."""
    term.read().clear()
    began, cpu_before = time.perf_counter(), cpu_seconds(term.process.pid)
    term.send(key.encode())
    term.read(10 if key == "\x1b" else 0)
    term.send(b"\x0c")
    return await_frame(term, began, cpu_before)


def medians(rounds):
    return tuple(statistics.median(column) for column in zip(*rounds))


def ledger(program):
    """It is judged by CPU time, so that a busy machine is no miss."""
    fill(program, KNOWN)
    listing(program, KNOWN)
    program.write("kubeconfig", json.dumps({  # with a cluster to reach, libcurl must be loaded too
        "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:9"}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}], "current-context": "a"}))
    firsts, keys = [], []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        term = Pty(program, [program.path], SIZE)
        try:
            firsts.append(await_frame(term, began, 0))
            if b"%d runs" % KNOWN not in term.output:
                sys.exit(f"the first frame does not list the recordings: {term.output[:300]}")
            keys.append([press(term, key) for key in KEYS])
            megabytes = memory_mb(term.process.pid)
        finally:
            term.close()
    each = [medians(rounds) for rounds in zip(*keys)]
    slowest = max(each, key=lambda times: times[1])
    rows = {"First frame": medians(firsts), f"Slowest of {len(KEYS)} keys, {KEYS[each.index(slowest)]!r}": slowest,
            "Usual key": medians(each)}
    print(f"| With {KNOWN} recordings, median of {ROUNDS} | ms | CPU ms |\n|---|--:|--:|")
    for name, (wall, cpu) in rows.items():
        print(f"| {name} | {wall:.0f} | {cpu:.0f} |")
    print(f"\nPeak memory: {megabytes:.0f} MB.\n")
    return all(cpu <= MOST_MS for _, cpu in rows.values())


def open_watches():
    """Of Jobs and of pods, within a namespace, as the API server counts them."""
    lines = re.findall(r'^apiserver_longrunning_requests{(.*verb="WATCH".*)} (\d+)$',
                       local.kubectl("get", "--raw", "/metrics"), re.M)
    return [sum(int(count) for labels, count in lines
                if f'resource="{resource}"' in labels and 'scope="cluster"' not in labels)
            for resource in ("jobs", "pods")]


def kubeconfig_with_plugin(program, cluster, name, token):
    """Its plugin adds a line to a file each time that it is run. Returns both paths."""
    calls = program.write(f"{name}.calls", "")
    credential = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}}
    cluster.set_user({"exec": {"apiVersion": credential["apiVersion"], "interactiveMode": "Never", "command": "sh",
                               "args": ["-c", f"echo >>{calls}; echo '{json.dumps(credential)}'"]}})
    return program.write(f"{name}.kubeconfig", cluster.kubeconfig.read_text()), calls


def attach(program, cluster):
    """Each client's peak MB, percent of a core, watches of Jobs and of pods, and runs of the plugin."""
    token = cluster.account([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])
    cluster.create(*(local.script_job(SCRIPT, f"run-{number:02}") for number in range(JOBS)))
    wait_for(lambda: sum(pod["status"]["phase"] == "Running" for pod in cluster.get("pods")) == JOBS, "the pods", 600)
    program.write("config/k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n")
    nowhere = cluster.relay(cluster.api_port)  # so that no peer looks for updates; loopback is never proxied
    nowhere.cut()
    commands = {"rftop": ([program.path], b"%d tapped" % JOBS), "stern": (["stern", "run-"], b"block"),
                "k9s": (["k9s", "--readonly", "-n", cluster.name, "-c", "pods"], b"run-19")}
    clients, calls, watches = {}, {}, {}
    try:
        for name, (command, sign) in commands.items():
            if not shutil.which(command[0]):
                print(f"{name} is not on PATH, so it is left out.\n")
                continue
            kubeconfig, calls[name] = kubeconfig_with_plugin(program, cluster, name, token)
            before = open_watches()
            env = {"KUBECONFIG": str(kubeconfig), "HTTPS_PROXY": f"http://127.0.0.1:{nowhere.port}"}
            client = clients[name] = Pty(program, command, SIZE, env)

            def is_ready():
                nudge(cluster)
                client.send(b"\x0c" if name == "rftop" else b"")  # curses would send only the digit that changed
                return sign in client.read(1) or not drain(clients)
            wait_for(is_ready, f"{name} to show every Job", 180)
            watch(clients, 5)
            watches[name] = [now - then for now, then in zip(open_watches(), before)]
        spent = watch(clients, SECONDS)
        return {name: (memory_mb(client.process.pid), spent[name][0], *watches[name], len(calls[name].read_text()))
                for name, client in clients.items()}
    finally:
        for client in clients.values():
            client.close()


def jobs(program):
    ours = not local.is_up()
    if ours:
        local.control("install")
        local.control("up")
    cluster = local.Namespace(program.directory / "kubeconfig")
    try:
        rows = attach(program, cluster)
    finally:
        cluster.close()
        if ours:
            local.control("down")
    print(f"| On {JOBS} running Jobs | Peak MB | % of a core | Watches of Jobs | Of pods | Runs of the plugin |\n"
          "|---|--:|--:|--:|--:|--:|")
    for name, (megabytes, percent, *counts) in rows.items():
        print(f"| {name} | {megabytes:.1f} | {percent:.2f} | " + " | ".join(map(str, counts)) + " |")
    megabytes, percent, *counts = rows["rftop"]
    return megabytes <= MOST_MB and percent <= MOST_PERCENT and counts == [1, 1, 1]


def main():
    parts, met = {"ledger": ledger, "jobs": jobs}, []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as directory:
            met.append(parts[name](Program(pathlib.Path(directory))))
    if not all(met):
        sys.exit(f"missed: {MOST_MS} ms for a frame; {MOST_MB} MB and {MOST_PERCENT}% of a core, with one watch of "
                 "each kind and one run of the plugin")


if __name__ == "__main__":
    main()
