"""`rftop pull` against a real cluster and a real S3 server."""
import filecmp
import json
import os
import random
import re
import shutil
import signal
import subprocess
import threading

import pytest
import yaml

from support import cluster as local
from support import exactlog
from support.artifacts import (BELOW, HUGE, USUAL, Bucket, awkward_files, partials, peak_memory, pieces, read_tree,
                               write_large, write_tree)
from support.exec_relay import CONTINUATION, GOODBYE, OUTPUT, PING, SUCCESS, ExecRelay, frame
from support.genlog import RUN_DIR
from support.program import ROOT, wait_for

ENDING = f"echo '  Done! Rolling Forcing 3-run benchmark complete'; echo '  Run dir: {RUN_DIR}'\n"
LOG = f"  Done! Rolling Forcing 3-run benchmark complete\n  Run dir: {RUN_DIR}\n"
JOB = f"job/{local.JOB}"


def helpers(cluster):
    return cluster.get("pods", "-l", "app.kubernetes.io/name=rftop-pull") or []


def finished_job(cluster, files):
    write_tree(cluster.models / BELOW, files)
    cluster.start_script(ENDING)
    cluster.wait_for_end()


def saved_log(rftop, cluster, files=None, claim="models", sub_path=""):
    """The arguments that pull a saved log's run with the volume of a Job, which need not have run."""
    write_tree(cluster.models / sub_path / BELOW, files or {})
    job = local.script_job("")
    job["spec"]["suspend"] = True
    job["spec"]["template"]["spec"]["volumes"][0]["persistentVolumeClaim"]["claimName"] = claim
    local.container_of(job)["volumeMounts"][0]["subPath"] = sub_path
    cluster.create(job)
    return "pull", rftop.write("rf.log", LOG), "--job", local.JOB, "-d", rftop.directory / "out"


def pulled(rftop):
    return read_tree(rftop.directory / "out")


def test_the_standins_run_is_pulled_after_its_pod_has_ended_and_opens(rftop, cluster):
    cluster.start_standin(STANDIN_SPEED=1000)
    cluster.wait_for_end()
    run_dir, = (cluster.models / "rolling-forcing" / "runs").iterdir()
    result = rftop.run("pull", "--via", "pod", JOB)
    expected = read_tree(run_dir)
    del expected["rf_results.tar.gz"]
    assert read_tree(rftop.directory / run_dir.name) == expected
    assert "harmony_bundle/ is fit to upload" in result.stdout
    assert not helpers(cluster)
    median = rftop.json("report", JOB)["headline"]["median_fps"]
    assert median and rftop.json("report", run_dir.name)["headline"]["median_fps"] == median

    cluster.kubectl("delete", JOB)
    rftop.run("pull", "--via", "pod", "--all", "run/last")
    assert read_tree(rftop.directory / run_dir.name) == read_tree(run_dir)


def test_three_routes_give_the_same_bytes_for_1500_awkward_names(rftop, cluster):
    files = awkward_files(1500)
    finished_job(cluster, files)
    Bucket(cluster.name, local.S3_PORT).put_tree(f"root/{BELOW}", files)
    for via, verified in (("mount", "size."), ("s3", "size and checksum."), ("pod", "size and checksum.")):
        result = rftop.run("pull", "--via", via, "--s3", f"s3://{cluster.name}/root", "-d", via, JOB)
        assert read_tree(rftop.directory / via) == files, via
        assert "Pulled 1500 files" in result.stdout and f"Verified by {verified}" in result.stdout
    assert "Skipped 1500 files" in rftop.run("pull", "--via", "pod", "-d", "mount", JOB).stdout


@pytest.mark.parametrize("via", ["s3", "pod"])
def test_500_mb_are_resumed_across_a_cut_in_under_32_mb(rftop, cluster, via):
    source, out = write_large(cluster.models / BELOW / "frames/long.mp4", 500), rftop.directory / "out"
    command = saved_log(rftop, cluster)
    relay = cluster.relay(local.S3_PORT if via == "s3" else None)
    if via == "s3":
        bucket = Bucket(cluster.name, local.S3_PORT)
        bucket.put_in_parts(f"{BELOW}/frames/long.mp4", pieces(source))
        rftop.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{relay.port}"
    relay.cut_after(200 * 10**6)
    process = rftop.start(*command, "--via", via, "--s3", f"s3://{cluster.name}")
    wait_for(lambda: not relay.accepting, process.errors, local.PATIENCE)
    assert not (out / "frames/long.mp4").exists() and 0 < sum(partials(out)) < 500 * 10**6
    relay.heal()
    peaks = []

    def ended():
        peaks.append(peak_memory(process))
        return not peaks[-1]
    wait_for(ended, process.errors, local.PATIENCE)
    assert process.wait() == 0, process.errors()
    assert filecmp.cmp(source, out / "frames/long.mp4", shallow=False)
    assert "size and checksum" in process.output()
    assert relay.received < 550 * 10**6
    assert 0 < max(peaks) < 32 * 10**6
    source.unlink()
    (out / "frames/long.mp4").unlink()
    if via == "s3":
        bucket.send("DELETE", f"{BELOW}/frames/long.mp4")


def test_the_bucket_prefix_and_sub_path_come_from_the_claims_volume(rftop, cluster):
    csi = {"driver": "s3.csi.aws.com", "volumeHandle": "not-the-bucket",
           "volumeAttributes": {"bucketName": cluster.name}}
    cluster.create(*cluster.claim("s3", {"csi": csi, "mountOptions": ["region us-east-1", "--prefix=team/"]}))
    bucket = Bucket(cluster.name, local.S3_PORT)
    bucket.put_tree(f"team/sub/{BELOW}", {**USUAL, **HUGE})
    bucket.put_tree(f"team/sub/{BELOW}0", {"other.txt": b"another run, whose name begins the same"})
    result = rftop.run(*saved_log(rftop, cluster, claim="s3", sub_path="sub"), "--read-only")
    assert pulled(rftop) == USUAL
    assert f"via S3 (s3://{cluster.name}/team/sub/)" in result.stderr and "not a local mount: " in result.stderr


def test_objects_uploaded_in_parts_are_verified(rftop, cluster):
    draw, bucket = random.Random(1), Bucket(cluster.name, local.S3_PORT)
    shapes = {"one": [10], "even": [5 << 20, 5 << 20, 7], "uneven": [6 << 20, 5 << 20, 2 << 20]}
    files = {}
    for name, sizes in shapes.items():
        for crc in (False, True):
            parts = [draw.randbytes(size) for size in sizes]
            bucket.put_in_parts(f"{BELOW}/{name}-{crc}", parts, crc)
            files[f"{name}-{crc}"] = b"".join(parts)
    result = rftop.run("pull", rftop.write("rf.log", LOG), "--s3", f"s3://{cluster.name}", "-d", "out")
    assert pulled(rftop) == files and "Verified by size and checksum." in result.stdout


def test_a_later_pull_resumes_but_not_from_a_damaged_copy(rftop, cluster):
    out, files = rftop.directory / "out", {"long.mp4": os.urandom(3 * 10**6)}
    Bucket(cluster.name, local.S3_PORT).put_tree(BELOW, files)
    relay = cluster.relay(local.S3_PORT)
    rftop.env["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{relay.port}"
    rftop.write("config/rftop/config.yaml", f"pull: {{retry-seconds: 0, s3: 's3://{cluster.name}'}}")
    command = "pull", rftop.write("rf.log", LOG), "-d", out
    for damaged in (False, True):
        relay.cut_after(2 * 10**6)
        assert "pull again to resume" in rftop.run(*command, status=1).stderr
        partial, = out.glob(".rftop-partial/*")
        assert not (out / "long.mp4").exists()
        if damaged:
            partial.write_bytes(bytes(partial.stat().st_size))
        relay.heal()
        before = relay.received
        rftop.run(*command)
        assert pulled(rftop) == files and (relay.received - before > 3 * 10**6) == damaged
        (out / "long.mp4").unlink()


def test_keys_come_from_the_aws_cli_and_wrong_ones_lead_to_the_helper_pod(rftop, cluster):
    Bucket(cluster.name, local.S3_PORT).put_tree(BELOW, USUAL)
    command = saved_log(rftop, cluster, USUAL)
    rftop.write("config/rftop/config.yaml", f"pull: {{mount: /nowhere, s3: 's3://{cluster.name}'}}")
    rftop.write("bin/aws", '#!/bin/sh\n[ "$*" = "configure export-credentials" ] && cat keys.json').chmod(0o755)
    rftop.env["PATH"] = f"{rftop.directory / 'bin'}:{rftop.env['PATH']}"
    keys = {"AccessKeyId": rftop.env.pop("AWS_ACCESS_KEY_ID"),
            "SecretAccessKey": rftop.env.pop("AWS_SECRET_ACCESS_KEY")}
    rftop.write("keys.json", json.dumps(keys))
    assert "via S3" in rftop.run(*command).stderr and pulled(rftop) == USUAL
    rftop.write("keys.json", json.dumps({**keys, "SecretAccessKey": "mistyped"}))
    said = rftop.run(*command).stderr
    assert "via a helper pod" in said and "not S3: S3 answered 403" in said and "mistyped" not in said


class Fault:
    """Spoils exec's output once the listing and `after` bytes of the file have passed, `times` times."""

    def __init__(self, spoil, after=300_000, times=1):
        self.spoil, self.left, self.times, self.passed = spoil, after, times, 0

    def __call__(self, message):
        self.passed += len(message) - 1
        if self.passed <= self.left or not self.times:
            return None
        self.times -= 1
        return self.spoil(message)


FAULTS = {"cut in mid-frame": lambda message: [frame(message)[:-1 - len(message) // 2], GOODBYE],
          "closed with no status": lambda message: [GOODBYE],
          "the tail dropped, then Success": lambda message: [SUCCESS, GOODBYE],
          "a byte changed": lambda message: [frame(message[:-1] + bytes([message[-1] ^ 1]))]}


def test_broken_exec_streams_are_detected_and_resumed(rftop, cluster):
    files = {f"frames/{index}.mp4": os.urandom(10**6) for index in range(4)}
    command = saved_log(rftop, cluster, files)
    waiting = [Fault(spoil, after=600_000) for spoil in FAULTS.values()]

    def each_in_turn(message):
        fault = next((fault for fault in waiting if fault.times), None)
        return fault and fault(message)
    ExecRelay(cluster, each_in_turn)
    rftop.run(*command, "--via", "pod")
    assert pulled(rftop) == files and not any(fault.times for fault in waiting)


def test_a_short_stream_is_never_a_success(rftop, cluster):
    files = {"long.mp4": os.urandom(10**6)}
    command = *saved_log(rftop, cluster, files), "--via", "pod"
    rftop.write("config/rftop/config.yaml", "pull: {retry-seconds: 0}")
    relay = ExecRelay(cluster, None)
    for name, status in (("closed with no status", 3), ("the tail dropped, then Success", 1)):
        relay.spoil = Fault(FAULTS[name])
        assert "pull again to resume" in rftop.run(*command, status=status).stderr
        assert not (rftop.directory / "out/long.mp4").exists() and not helpers(cluster)
    kept, = partials(rftop.directory / "out")
    relay.spoil = Fault(None, times=0)
    rftop.run(*command)
    assert pulled(rftop) == files and kept > 500_000 and relay.spoil.passed < 10**6 - kept + 1000


def test_frames_split_anywhere_with_continuations_and_pings(rftop, cluster):
    files = {"zeros": bytes(70000), "bytes": bytes(range(256)) * 20, "a\nb": b"sums\nend//\n"}
    command = saved_log(rftop, cluster, files)
    draw = random.Random(1)

    def fragment(message):
        at = draw.randrange(len(message))
        whole = frame(message[:at], last=False) + frame(b"\0", PING) + frame(message[at:], CONTINUATION) + frame(OUTPUT)
        return [whole[index:index + 1] for index in range(len(whole))] if len(whole) < 9000 else [whole[:3], whole[3:]]
    ExecRelay(cluster, fragment)
    rftop.write("config/rftop/config.yaml", "pull: {retry-seconds: 0}")
    rftop.run(*command, "--via", "pod")
    assert pulled(rftop) == files


def test_busybox_resumes_past_4_gib(tmp_path):
    with open(tmp_path / "sparse", "wb") as file:
        file.seek(5 << 30)
        file.write(b"the rest")
    script = (ROOT / "src/action/pull/helper.sh.in").read_text() + f"from {5 << 30} <sparse\n"
    for tool in ("cat", "dd", "find", "md5sum", "stat", "sh"):
        (tmp_path / tool).symlink_to(shutil.which("busybox"))
    printed = subprocess.check_output(["sh"], input=script, text=True, cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert printed == "the rest"


def test_links_in_the_volume_and_the_destination_lead_nowhere(rftop, cluster):
    outside = write_tree(rftop.directory / "outside", {"kept": b"kept"})
    command = saved_log(rftop, cluster, {"clean.txt": b"clean", "frames/kept": b"new"}, sub_path="sub")
    run_dir = cluster.models / "sub" / BELOW
    (run_dir / "absolute").symlink_to(outside)
    (run_dir / "up").symlink_to("../..")
    os.mkfifo(run_dir / "pipe")
    (rftop.directory / "out").mkdir()
    (rftop.directory / "out/frames").symlink_to(outside)
    result = rftop.run(*command, "--via", "pod", status=1)
    assert read_tree(outside) == {"kept": b"kept"}
    assert {"absolute", "up", "pipe", "frames/kept"} == set(re.findall("Not pulled: (.*?):", result.stdout))
    assert (rftop.directory / "out/clean.txt").read_bytes() == b"clean"


def held_pull(rftop, cluster, command):
    """A pull through a helper pod that is stuck in mid-file until `release` is set."""
    reached, release = threading.Event(), threading.Event()
    ExecRelay(cluster, Fault(lambda message: reached.set() or release.wait(local.PATIENCE) and None))
    process = rftop.start(*command, "--via", "pod", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(reached.is_set, process.errors, local.PATIENCE)
    return process, release


def test_the_helper_pod_is_modest_and_goes_on_ctrl_c(rftop, cluster):
    process, release = held_pull(rftop, cluster, saved_log(rftop, cluster, {"long.mp4": bytes(10**6)}))
    helper, = helpers(cluster)
    container, = helper["spec"]["containers"]
    assert container["image"] == "busybox:stable"
    assert [mount["readOnly"] for mount in container["volumeMounts"]] == [True]
    assert helper["spec"]["volumes"][0]["persistentVolumeClaim"] == {"claimName": "models"}
    assert set(container["resources"]["limits"]) == {"cpu", "memory"} and "nodeSelector" not in helper["spec"]
    assert helper["spec"]["activeDeadlineSeconds"] == 1800 and len(helper["metadata"]["labels"]) == 1
    process.send_signal(signal.SIGINT)
    assert process.wait(local.PATIENCE) == 1 and "interrupted" in process.errors()
    assert not helpers(cluster) and not (rftop.directory / "out/long.mp4").exists()
    release.set()


def test_quitting_the_monitor_with_the_dialog_open_removes_the_helper_pod(rftop, cluster, screen):
    finished_job(cluster, USUAL)
    rftop.write("config/rftop/config.yaml", "pull: {via: pod}")
    view = screen(JOB)
    view.wait("ended")
    view.keys("p")
    view.wait("via a helper pod", "[x] clean.txt", seconds=local.PATIENCE)
    assert len(helpers(cluster)) == 1
    os.kill(view.pid(), signal.SIGTERM)
    view.wait_exit()
    assert not helpers(cluster)


def test_a_file_that_changes_or_goes_fails_alone(rftop, cluster):
    files = {name: name.encode() for name in ("a", "grows", "m", "shrinks", "vanishes", "z")}
    command = saved_log(rftop, cluster, files)

    def alter(message):
        if message.endswith(b"end//\n") and (cluster.models / BELOW / "vanishes").exists():
            write_tree(cluster.models / BELOW, {"grows": b"much longer", "shrinks": b"s"})
            (cluster.models / BELOW / "vanishes").unlink()
    ExecRelay(cluster, alter)
    said = rftop.run(*command, "--via", "pod", status=1).stdout
    assert {name: data for name, data in pulled(rftop).items() if "/" not in name} == {"a": b"a", "m": b"m", "z": b"z"}
    assert said.count("changed while it was being read") == 2 and "Not pulled: vanishes" in said


def test_after_kill_9_the_pod_stops_by_itself_and_the_next_pull_removes_it(rftop, cluster):
    files = {"long.mp4": os.urandom(10**6)}
    command = saved_log(rftop, cluster, files)
    rftop.write("config/rftop/config.yaml", "pull: {deadline-seconds: 900}")
    process, release = held_pull(rftop, cluster, command)
    process.kill()
    release.set()
    helper, = helpers(cluster)
    assert helper["spec"]["activeDeadlineSeconds"] == 900
    cluster.kubectl("patch", "pod", helper["metadata"]["name"], "-p", '{"spec": {"activeDeadlineSeconds": 1}}')
    wait_for(lambda: {pod["status"]["phase"] for pod in helpers(cluster)} in ({"Failed"}, {"Succeeded"}),
             "the deadline", local.PATIENCE)
    rftop.run(*command, "--via", "pod")
    assert pulled(rftop) == files and not helpers(cluster)


def test_a_helper_pod_that_is_lost_is_replaced(rftop, cluster):
    source = write_large(cluster.models / BELOW / "long.mp4", 200)  # more than the sockets on the way can hold
    process, release = held_pull(rftop, cluster, saved_log(rftop, cluster))
    cluster.kubectl("delete", "pod", helpers(cluster)[0]["metadata"]["name"])
    release.set()
    assert process.wait(local.PATIENCE) == 0, process.errors()
    assert filecmp.cmp(source, rftop.directory / "out/long.mp4", shallow=False) and not helpers(cluster)
    wait_for(lambda: len({each["involvedObject"]["name"] for each in cluster.get("events")
                          if each["reason"] == "Started"}) == 2, "the second helper's event", local.PATIENCE)


def test_refusals_create_no_pod_or_leave_none(rftop, cluster):
    command = *saved_log(rftop, cluster, USUAL), "--via", "pod"
    assert "read-only" in rftop.run(*command, "--read-only", status=1).stderr
    config = rftop.write("config/rftop/config.yaml", "contexts: {local: {read-only: true}}")
    assert "read-only" in rftop.run(*command, status=1).stderr
    config.unlink()
    assert "--job" in rftop.run("pull", "rf.log", "--via", "pod", status=1).stderr
    assert not [event for event in cluster.get("events") or [] if event["involvedObject"]["kind"] == "Pod"]
    said = rftop.run(*command, "--image", "Not/Valid", status=1).stderr
    assert "InvalidImageName" in said and "--image" in said and not helpers(cluster)


def test_the_manuals_role_is_enough_and_a_403_names_what_is_missing(rftop, cluster):
    manual = (ROOT / "man" / "rftop-pull.1").read_text()
    rules = yaml.safe_load(re.search(r"^rules:\n.*?(?=^\.Ed)", manual, re.S | re.M)[0])["rules"]
    command = saved_log(rftop, cluster, USUAL)
    cluster.limit_to(rules)
    said = rftop.run(*command).stderr
    assert "via a helper pod" in said and "persistentvolume" in said and pulled(rftop) == USUAL
    cluster.limit_to([rule for rule in rules if rule["resources"] != ["pods/exec"]], "no-exec")
    assert "pods/exec" in rftop.run(*command, status=3).stderr and not helpers(cluster)


def test_a_run_that_is_still_going_is_told_apart_and_another_can_be_named(rftop, cluster):
    runs = cluster.models / "rolling-forcing" / "runs"
    write_tree(runs, {"311225235959/clean.txt": b"old", "010126000000/clean.txt": b"new"})
    cluster.start_script("echo '=== [1/3] WARMUP ==='; gate never")
    cluster.wait_for_pod("Running")
    wait_for(cluster.logs, "the first line")
    assert "still going" in rftop.run("pull", JOB, status=1).stderr
    rftop.run("pull", "--via", "pod", "--run", "latest", "-d", "out", JOB)
    assert pulled(rftop) == {"clean.txt": b"new"}


def test_a_volumes_run_directories_are_imported_by_each_route(rftop, cluster):
    runs = os.path.dirname(BELOW)
    files = {f"{runs}/0{day}0226120000/{name}": content for day in (1, 2, 3) for name, content in {
        "clean.txt": exactlog.text(exactlog.prompts(factor=1 / day)).encode(), "frames/a.mp4": b"video"}.items()}
    files[f"{runs}/render_040226120000/frames/a.mp4"] = b"video"
    write_tree(cluster.models, files)
    Bucket(cluster.name, local.S3_PORT).put_tree("root", files)
    cluster.start_script("true")
    cluster.wait_for_end()
    for via in "s3", "pod":
        command = "import", "--volume", JOB, "--via", via, "--s3", f"s3://{cluster.name}/root"
        assert "3 runs added, 0 already there, 1 with no results" in rftop.run(*command).stdout
        assert [run["median_fps"] for run in rftop.json("runs", "--local", "--where", "fps>0")["runs"]] == [24, 16, 8]
        assert not helpers(cluster)
        shutil.rmtree(rftop.state)
