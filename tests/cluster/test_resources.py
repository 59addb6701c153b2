"""What is running out: measured in a real pod, warned of in time, and still there when the Job has gone."""
import re

from support import gensysfs
from support.cluster import JOB, PATIENCE, container_of, script_job
from support.program import wait_for
from support.recorder import Recorder

MIB, GIB = 1 << 20, 1 << 30
LEAK = """
import time
held = []
for block in range(1000):
    print(f"  block {block % 7:2d}: DiT  1158.2 ms  VAE  337.9 ms  12 frames   8.02 fps", flush=True)
    held.append(b"x" * (2 << 20))
    time.sleep(0.5)
"""


def codes(report):
    return [each["code"] for each in report["warnings"]]


def attach(rftop):
    follower = rftop.start("follow", f"job/{JOB}")
    wait_for(lambda: "tap      on" in follower.output(), follower.output, PATIENCE)
    return follower


def test_a_leak_is_warned_of_well_before_the_kill_and_explained_after_it(cluster, rftop):
    (cluster.models / "leak.py").write_text(LEAK)
    job = script_job('gate start; echo "=== [2/3] CLEAN RUN ==="; exec python3 /var/mdl/leak.py')
    container_of(job)["resources"] = {"limits": {"memory": "220Mi"}}
    cluster.create(job)
    listener = Recorder(rftop)
    follower = attach(rftop)
    cluster.open_gate("start")
    assert follower.wait(2 * PATIENCE) == 1
    assert [(notice["event"], notice["warning"]) for notice in listener.notices()] == [
        ("running-out", "memory-growing"), ("failed", None)]
    warning = r"warning +memory reaches its 220Mi limit in about \d+s"
    _, after = re.split(warning, follower.output(), maxsplit=1)
    blocks = [len(re.findall(r"^\S+ block ", text, re.M)) for text in (after, follower.output())]
    assert blocks[0] > blocks[1] / 3, follower.output()
    cluster.kubectl("delete", "job", JOB)
    report = rftop.json("report", "run/last")
    shortage = report["resources"]["shortage"]
    assert report["failure"]["kind"] == "host-oom" and "memory-growing" in codes(report)
    assert 180 * MIB < report["resources"]["memory_peak_bytes"] <= shortage["limit_bytes"] == 220 * MIB
    assert shortage["holders"][0]["name"] == "python3" and shortage["holders"][0]["bytes"] > 170 * MIB
    used = [sample["bytes"] for sample in shortage["samples"]]
    assert len(used) >= 4 and used == sorted(used)


def test_sysfs_storage_and_the_cache_reach_the_view_and_the_report(cluster, rftop, screen):
    devices = gensysfs.tree(cluster.models / "sysfs", devices=3, cores=2)
    gensysfs.write(devices / "neuron1/stats/hardware/sram_ecc_uncorrected", 5)  # from an earlier pod
    gensysfs.write(devices / "neuron2/neuron_core1/stats/memory_usage/device_mem/total", 2**64 - 4096)
    job = script_job("""touch /dev/neuron1 /dev/neuron2; mkdir -p /tmp/cache/a/b /tmp/profile/ranks
head -c 31457280 /dev/zero >/tmp/profile/ranks/trace
head -c 3145728 /dev/zero >/dev/shm/queue; touch /tmp/cache/a/b/0.neff
echo "=== [2/3] CLEAN RUN ==="; gate compile; touch /tmp/cache/a/b/{1,2}.neff; gate end""",
                     TORCH_NEURONX_NEFF_CACHE_DIR="/tmp/cache")
    container_of(job)["resources"] = {"limits": {"ephemeral-storage": "2Gi"}}
    listener = Recorder(rftop)
    cluster.create(gensysfs.mount(job, devices.parent))
    wait_for(lambda: "CLEAN" in (cluster.kubectl("logs", f"job/{JOB}", check=False) or ""), "the pass", PATIENCE)
    snapshot = rftop.json("report", f"job/{JOB}")["resources"]
    assert snapshot["device_memory_peak_bytes"] == 9 * GIB and snapshot["memory_peak_bytes"] > 3 * MIB
    monitor = screen(f"job/{JOB}", size=(160, 48))
    monitor.wait("Resources")
    monitor.keys("u")
    monitor.wait(re.compile("device memory +9.0 GiB"))
    monitor.wait("no counter has risen")
    gensysfs.write(devices / "neuron0/stats/hardware/mem_ecc_uncorrected", 9)  # another pod's device
    gensysfs.write(devices / "neuron2/stats/hardware/mem_ecc_uncorrected", 1)
    cluster.open_gate("compile")
    monitor.wait("the error counter neuron2 mem_ecc_uncorrected rose by 1")
    wait_for(listener.notices, "a notice", PATIENCE)
    assert [(notice["event"], notice["warning"]) for notice in listener.notices()] == [("device-error", "device-error")]
    monitor.wait(re.compile("NEFF cache +3 "))
    monitor.wait(re.compile("device busy +- .*not available"))
    written = {path: path.stat().st_mtime_ns for path in devices.rglob("*")}
    cluster.open_gate("end")
    cluster.wait_for_end()
    cluster.kubectl("delete", "job", JOB)

    report = rftop.json("report", "run/last")
    pod, = report["resources"]["pods"]
    assert report["resources"]["device_memory_peak_bytes"] == 9 * GIB
    assert {(each["device"], each["core"]) for each in pod["core_memory"] if each["name"] == "total"} == {
        (1, 0), (1, 1), (2, 0)}
    assert (pod["device_busy_peak_percent"], pod["device_power_peak_percent"]) == (None, 55)
    assert (pod["device_errors_peak_count"], pod["shm_peak_bytes"], pod["disk_limit_bytes"]) == (1, 3 * MIB, 2 * GIB)
    assert 30 * MIB <= pod["disk_peak_bytes"] and "/tmp/profile/ranks" in [each["name"] for each in pod["folders"]]
    assert {"device-error", "pass-compiled"} <= set(codes(report))
    assert written == {path: path.stat().st_mtime_ns for path in devices.rglob("*")}
