#!/usr/bin/env python3
"""Memory while attached, and the cost of idling, beside stern, kubectl and k9s, on the local cluster. Needs root.

One pod prints a generated day as fast as it can: a block every 1.5 s with four other lines each, in 24 parts, and
rftop's connections are cut between them. Idling is measured with that whole day on screen.

usage: attached.py [HOURS [IDLE_SECONDS]]
"""
import os
import pathlib
import shutil
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import cluster as local, genlog  # noqa: E402
from support.program import Program, wait_for  # noqa: E402
from support.terminal import Pty  # noqa: E402

MOST_MB, MOST_IDLE_PERCENT = 20, 0.1
BLOCKS_AN_HOUR = 2400


def write_parts(directory, hours):
    """Part 0 is the first minutes."""
    path = genlog.write_big(directory / "day.log", hours * BLOCKS_AN_HOUR // 1400 + 1)
    lines = [line.split(" ", 1)[1] for line in path.read_text().splitlines(keepends=True)]
    ends = [500 + hour * BLOCKS_AN_HOUR * 5 for hour in range(hours + 1)]
    for part, (start, end) in enumerate(zip([0] + ends, ends)):
        (directory / f"part-{part}").write_text("".join(lines[start:end]) + f"end of part {part}\n")


def memory_mb(pid, field="VmHWM"):
    status = pathlib.Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def cpu_seconds(pid):
    return sum(int(path.read_text().split()[0]) for path in pathlib.Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def nudge(cluster):
    """The test cluster answers a watch with no resource version, which is stern's, only after some pod has changed."""
    cluster.kubectl("annotate", "--overwrite", cluster.kubectl("get", "pods", "-o", "name").split()[0],
                    f"nudged={time.monotonic()}")


def start_clients(program, cluster):
    pod = cluster.wait_for_pod()
    direct = program.write("direct", cluster.kubeconfig.read_text())
    commands = {"stern": ["stern", pod], "kubectl": [local.KUBECTL, "logs", "-f", pod],
                "k9s": ["k9s", "--readonly", "-n", cluster.name, "-c", "pods"]}
    program.write("config/k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n")
    nowhere = cluster.relay(cluster.api_port)  # so that no peer looks for updates; loopback is never proxied
    nowhere.cut()
    env = {"KUBECONFIG": str(direct), "HTTPS_PROXY": f"http://127.0.0.1:{nowhere.port}"}
    clients = {}
    for name, command in commands.items():
        if shutil.which(command[0]):
            clients[name] = Pty(program, command, (120, 40), env)
        else:
            print(f"{name} is not on PATH, so it is left out.\n")
    if "stern" in clients:
        wait_for(lambda: nudge(cluster) or b"block" in clients["stern"].read(1), "stern to print the log", 60)
    if "k9s" in clients:
        clients["k9s"].wait(pod[-5:].encode(), seconds=120)
        clients["k9s"].send(b"l")
    relay = cluster.relay()
    return {"rftop": Pty(program, [program.path, f"job/{local.JOB}"], (120, 40)), **clients}, relay


def drain(clients):
    """Returns how much each has written since the last call."""
    counts = {name: len(client.read()) for name, client in clients.items()}
    for client in clients.values():
        client.output.clear()
    return counts


def watch(clients, seconds):
    """Each one's percent of a core, and bytes a second."""
    drain(clients)
    before = {name: cpu_seconds(client.process.pid) for name, client in clients.items()}
    written, began = dict.fromkeys(clients, 0), time.monotonic()
    while (passed := time.monotonic() - began) < seconds:
        time.sleep(0.05)
        written = {name: written[name] + count for name, count in drain(clients).items()}
    return {name: (100 * (cpu_seconds(client.process.pid) - before[name]) / passed, written[name] / passed)
            for name, client in clients.items()}


def has_recorded(program, part):
    for path in program.state.glob("runs/*/log.txt"):
        with open(path, "rb") as log:
            log.seek(max(path.stat().st_size - 100, 0))
            return log.read().endswith(f" end of part {part}\n".encode())


def measure(program, cluster, hours, idle_seconds):
    write_parts(cluster.models, hours)
    cluster.start_script(f"for part in $(seq 0 {hours}); do cat /var/mdl/part-$part; gate $part; done")
    clients, relay = start_clients(program, cluster)
    try:
        for part in range(hours + 1):
            wait_for(lambda: drain(clients) and has_recorded(program, part), f"part {part}", 600)
            if part == 0:
                watch(clients, 5)
                early = {name: memory_mb(client.process.pid) for name, client in clients.items()}
            if part < hours:
                relay.cut()
                relay.heal()
                cluster.open_gate(str(part))
        watch(clients, 20)
        idle = watch(clients, idle_seconds)
        return {name: (early[name], memory_mb(client.process.pid), memory_mb(client.process.pid, "RssAnon"),
                       *idle[name])
                for name, client in clients.items()}
    finally:
        for client in clients.values():
            client.close()


def main(hours=24, idle_seconds=60):
    ours = not local.is_up()
    if ours:
        os.environ["CLUSTER_LOG_MAX_SIZE"] = "1Gi"  # a day in a minute would outrun the kubelet's rotation
        local.control("install")
        local.control("up")
    with tempfile.TemporaryDirectory() as directory:
        program = Program(pathlib.Path(directory))
        cluster = local.Namespace(program.directory / "kubeconfig")
        try:
            rows = measure(program, cluster, hours, idle_seconds)
        finally:
            cluster.close()
            if ours:
                local.control("down")
    print(f"| Client | Peak MB at first | After {hours} generated hours | Over rftop | Private MB | "
          "Idle, % of a core | Idle, bytes/s |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, (early, late, private, percent, rate) in rows.items():
        print(f"| {name} | {early:.1f} | {late:.2f} | {late / rows['rftop'][1]:.1f}x | {private:.1f} | "
              f"{percent:.3f} | {rate:.0f} |")
    if rows["rftop"][1] > MOST_MB or rows["rftop"][3] > MOST_IDLE_PERCENT:
        sys.exit(f"rftop must stay within {MOST_MB} MB, and {MOST_IDLE_PERCENT}% of a core when idle.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
