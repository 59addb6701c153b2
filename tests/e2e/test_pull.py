"""`rftop pull` with no cluster: from a mount, and from an S3 that misbehaves."""
import base64
import fcntl
import json
import os
import re
import resource
import signal
import threading
import zlib

import pytest

from support import genlog
from support.artifacts import BELOW, HUGE, USUAL, awkward_files, partials, read_tree, write_tree
from support.fake_s3 import FakeS3, Reply, error

NAME = os.path.basename(BELOW)
LOG = f"  Done! Rolling Forcing 3-run benchmark complete\n  Run dir: {genlog.RUN_DIR}\n"
DEAD_LOG = "=== [1/3] WARMUP ===\n"
FILE, CONTENT = f"{BELOW}/long.mp4", bytes(range(256)) * 400


@pytest.fixture
def volume(rftop):
    rftop.write("rf.log", LOG)
    write_tree(rftop.directory / "volume" / BELOW, {**USUAL, **HUGE})
    return rftop.directory / "volume"


@pytest.fixture
def s3(rftop):
    server = FakeS3({FILE: CONTENT})
    rftop.write("rf.log", LOG)
    rftop.env.update(AWS_ENDPOINT_URL=server.url, AWS_ACCESS_KEY_ID="id", AWS_SECRET_ACCESS_KEY="secret")
    yield server
    server.close()


def from_mount(rftop, *arguments, **options):
    return rftop.run("pull", "rf.log", "--mount", "volume", "-d", "out", *arguments, **options)


def from_s3(rftop, *arguments, **options):
    return rftop.run("pull", "rf.log", "--s3", "s3://bucket", "-d", "out", *arguments, **options)


def pulled(rftop):
    return read_tree(rftop.directory / "out")


def once(change, when=lambda request: request.key):
    """A fault that strikes only the first request that it applies to."""
    unused = [True]
    return lambda request, reply: change(reply) if when(request) and unused and unused.pop() else None


def cut_short(reply):
    return reply._replace(body=reply.body[:len(reply.body) // 2], headers={"Content-Length": len(reply.body)})


def test_the_usual_files_land_in_a_directory_that_opens(rftop):
    log = genlog.job()
    source = write_tree(genlog.write_run_directory(log, rftop.directory / "volume" / BELOW), HUGE)
    result = rftop.run("pull", rftop.write("rf.log", log.text()), "--mount", "volume")
    assert read_tree(rftop.directory / NAME).keys() == read_tree(source).keys() - HUGE.keys()
    assert "via a local mount (volume)" in result.stderr and "Left out 2 files" in result.stdout
    assert rftop.json("report", NAME)["headline"]["median_fps"] == pytest.approx(log.clean.median_fps)


def test_awkward_names_are_copied_and_reach_no_terminal(rftop):
    rftop.write("rf.log", LOG)
    files = awkward_files(100)
    write_tree(rftop.directory / "volume" / BELOW, files)
    listing = from_mount(rftop, "--list").stdout
    assert len(listing.split("\n")) == 101 and "\x1b" not in listing and not (rftop.directory / "out").exists()
    from_mount(rftop)
    assert pulled(rftop) == files


@pytest.mark.parametrize("arguments, names", [
    (["--all"], {*USUAL, *HUGE}), (["--only", "*.gz"], set(HUGE)),
    (["--only", "frames", "--only", "*.pb"], {"frames/prompt_000.mp4", "harmony_bundle/trace_info.pb"})])
def test_choosing_files(rftop, volume, arguments, names):
    from_mount(rftop, *arguments)
    assert pulled(rftop).keys() == names


def test_a_glob_that_matches_nothing_is_an_error(rftop, volume):
    assert "no file is selected, of the 7" in from_mount(rftop, "--only", "*.avi", status=1).stderr


def test_files_already_there_are_skipped_and_altered_ones_replaced(rftop, volume):
    from_mount(rftop)
    kept = (rftop.directory / "out/per_neff_mfu.txt").stat().st_ino
    rftop.write("out/clean.txt", b"CLEAN\n")
    said = from_mount(rftop).stdout
    assert "Skipped 4 files" in said and "Replaced 1 file" in said
    assert pulled(rftop) == USUAL and (rftop.directory / "out/per_neff_mfu.txt").stat().st_ino == kept


def test_the_verdict_on_the_bundle(rftop, volume):
    bundle = volume / BELOW / "harmony_bundle"
    assert "harmony_bundle/ was not pulled" in from_mount(rftop, "--only", "clean.txt").stdout
    assert "lacks 1 of its 2 files" in from_mount(rftop, "--only", "*.pb").stdout
    assert "is fit to upload" in from_mount(rftop).stdout
    (bundle / "trace.json").write_text("{}")
    assert "not fit to upload: remove harmony_bundle/trace.json" in from_mount(rftop).stdout
    (bundle / "trace_info.pb").unlink()
    assert "not fit to upload: trace_info.pb is missing" in from_mount(rftop, "-d", "other").stdout


@pytest.mark.parametrize("route", [from_mount, from_s3])
def test_run_directories_are_ordered_by_date_and_can_be_named(rftop, s3, route):
    newest_first = ["rolling_forcing/runs/20260302_010000", "rolling-forcing/runs/render_iter2_010226000000",
                    "rolling-forcing/runs/150126000000", "rolling-forcing/runs/311225235959"]
    s3.objects = {f"{path}/name": path.encode() for path in newest_first}
    write_tree(rftop.directory / "volume", s3.objects)
    rftop.write("rf.log", DEAD_LOG)
    assert re.search("names no run directory.*--run", route(rftop, status=1).stderr)
    listing = route(rftop, "--list-runs").stdout
    assert re.findall("/var/mdl/(.*)", listing) == newest_first and listing.startswith("2026-03-02 01:00:00")
    for name, index in (("latest", 0), ("150126000000", 2), (f"/var/mdl/{newest_first[3]}/", 3), (newest_first[1], 1)):
        route(rftop, "--run", name, "-d", f"out{index}")
        assert read_tree(rftop.directory / f"out{index}") == {"name": newest_first[index].encode()}
    assert "the newest is 20260302_010000" in route(rftop, "--run", "absent", status=1).stderr


def test_a_saved_log_with_no_route_says_how_to_open_each(rftop):
    rftop.write("rf.log", "  Run dir: /not-mounted/runs/1\n")
    said = rftop.run("pull", "rf.log", "--mount-path", "/not-mounted", status=1).stderr
    assert all(option in said for option in ("--mount DIR", "--s3 s3://", "--job NAME"))


def test_a_volume_mounted_at_the_jobs_own_path_is_found(rftop, volume):
    rftop.write("rf.log", f"  Run dir: {volume}/{BELOW}\n")
    assert "the volume is mounted here" in rftop.run("pull", "rf.log", "--mount-path", volume, "-d", "out").stderr
    assert pulled(rftop) == USUAL


@pytest.mark.parametrize("path, status", [("/var/mdl/../../secret", 2), ("/secret", 1), ("/var/mdl-secret", 1)])
def test_a_log_cannot_name_a_directory_outside_the_volume(rftop, volume, path, status):
    rftop.write("rf.log", f"  Run dir: {path}\n")
    assert path in from_mount(rftop, status=status).stderr and not (rftop.directory / "out").exists()


def test_links_on_a_mount_are_left(rftop, volume):
    (volume / BELOW / "link").symlink_to(rftop.directory / "rf.log")
    (volume / BELOW / "loop").symlink_to(".")
    assert re.findall("Not pulled: (.*?):", from_mount(rftop).stdout).count("link") == 1 and pulled(rftop) == USUAL


def test_no_key_escapes_the_destination(rftop, s3):
    outside = write_tree(rftop.directory / "outside", {"kept": b"kept"})
    for key in ("../outside/kept", "a/../../outside/new", f"{outside}/kept", "..", "./x", ".rftop-partial/x",
                "link/kept", "final", "both", "both/inner"):
        s3.objects[f"{BELOW}/{key}"] = b"new"
    s3.objects[f"{BELOW}/directory/"] = b""
    (rftop.directory / "out").mkdir()
    (rftop.directory / "out/link").symlink_to(outside)
    (rftop.directory / "out/final").symlink_to(outside / "kept")
    said = from_s3(rftop, status=1).stdout
    assert read_tree(outside) == {"kept": b"kept"} and (rftop.directory / "out/final").read_bytes() == b"new"
    assert "Pulled 3 files" in said and "Not pulled: 3 more" in said


def test_a_link_in_place_of_a_partial_copy_is_not_written_through(rftop, s3):
    rftop.write("config/rftop/config.yaml", "pull: {retry-seconds: 0}")
    s3.fault = once(cut_short)
    from_s3(rftop, status=1)
    partial, = (rftop.directory / "out").glob(".rftop-partial/*")
    partial.unlink()
    partial.symlink_to(rftop.write("kept", "kept"))
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT} and (rftop.directory / "kept").read_text() == "kept"


def test_free_space_is_checked_before_any_file_is_asked_for(rftop, s3):
    s3.sizes[FILE] = 10**17
    assert "not enough free space" in from_s3(rftop, status=1).stderr
    assert not any(request.key for request in s3.requests)


def test_a_write_that_fails_names_no_file_and_can_be_resumed(rftop, s3):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))
    assert "cannot write long.mp4" in from_s3(rftop, status=1, preexec_fn=limit).stderr
    assert partials(rftop.directory / "out") == [50000]
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT} and s3.requests[-1].headers["Range"] == "bytes=50000-"


def test_a_hang_up_does_not_stop_a_pull_under_nohup(rftop, s3):
    s3.fault = once(lambda reply: process.send_signal(signal.SIGHUP))
    process = rftop.start("pull", "rf.log", "--s3", "s3://bucket",
                          preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert process.wait(60) == 0, process.errors()


def test_two_pulls_do_not_share_a_destination(rftop, volume):
    (rftop.directory / "out").mkdir()
    held = os.open(rftop.directory / "out", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another pull" in from_mount(rftop, status=1).stderr
    os.close(held)


def test_pages_are_followed_and_several_files_fetched_at_once(rftop, s3):
    files, together = awkward_files(40), threading.Barrier(8, timeout=30)
    s3.objects, s3.page = {f"{BELOW}/{name}": content for name, content in files.items()}, 7

    def wait_for_the_others(request, reply):
        if request.key:
            together.wait()
    s3.fault = wait_for_the_others
    from_s3(rftop)
    assert pulled(rftop) == files and not together.broken


@pytest.mark.parametrize("fault", [
    lambda: once(cut_short), lambda: once(lambda reply: error(503, "SlowDown")),
    lambda: once(lambda reply: reply._replace(body=bytes(len(CONTENT)))),
    lambda: once(lambda reply: reply._replace(body=CONTENT + b"more")),
    lambda: once(lambda reply: reply._replace(body=CONTENT[:10])),
    lambda: once(lambda reply: reply._replace(body=reply.body[:-9]), lambda request: not request.key),
], ids=["cut", "busy", "wrong bytes", "too long", "too short", "broken listing"])
def test_a_passing_fault_is_overcome(rftop, s3, fault):
    s3.fault = fault()
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT} and len(s3.requests) > 2


def test_a_server_that_ignores_ranges_starts_the_file_again(rftop, s3):
    first = once(cut_short)
    s3.fault = lambda request, reply: Reply(200, CONTENT) if "Range" in request.headers else first(request, reply)
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT}


@pytest.mark.parametrize("reply, reason", [
    (Reply(200, bytes(len(CONTENT))), "checksum does not match"), (error(403, "AccessDenied"), "s3:GetObject"),
    (Reply(200, CONTENT, {"x-amz-checksum-crc32": "AAAAAA=="}), "checksum does not match"),
    (error(412, "PreconditionFailed"), "changed while")])
def test_a_bad_file_gets_no_name_and_the_others_come(rftop, s3, reply, reason):
    s3.objects[f"{BELOW}/good"] = b"good"
    s3.fault = lambda request, _: reply if request.key == FILE else None
    assert re.search(f"Not pulled: long.mp4: .*{reason}", from_s3(rftop, status=1).stdout)
    assert pulled(rftop) == {"good": b"good"}


@pytest.mark.parametrize("stored", [False, True])
def test_the_etag_of_an_encrypted_object_is_not_taken_for_an_md5(rftop, s3, stored):
    crc = {"x-amz-checksum-crc32": base64.b64encode(zlib.crc32(CONTENT).to_bytes(4, "big")).decode()}
    headers = {"x-amz-server-side-encryption": "aws:kms", **(crc if stored else {})}
    s3.etags[FILE] = "0" * 32
    s3.fault = lambda request, reply: reply._replace(headers=headers)
    assert ("and checksum" in from_s3(rftop).stdout) == stored and pulled(rftop) == {"long.mp4": CONTENT}


def test_a_partial_copy_of_another_version_is_not_continued(rftop, s3):
    rftop.write("config/rftop/config.yaml", "pull: {retry-seconds: 0}")
    s3.fault = once(cut_short)
    from_s3(rftop, status=1)
    s3.objects[FILE] = CONTENT[::-1]
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT[::-1]} and not any("Range" in each.headers for each in s3.requests)


def test_the_wrong_region_is_corrected(rftop, s3):
    moved = error(301, "PermanentRedirect", x_amz_bucket_region="eu-north-1")
    s3.fault = lambda request, reply: None if "/eu-north-1/" in request.headers["Authorization"] else moved
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT} and len(s3.requests) == 3


@pytest.mark.parametrize("told, config, tried", [
    ("ap-southeast-4", "", ["us-east-1", "ap-southeast-4"]),
    ("unspecified", "[profile other]\nregion = eu-west-1\n[default]\nregion=ap-southeast-4\n", ["ap-southeast-4"]),
    ("ap-southeast-4", "[default]\nregion = eu-west-1\n", ["eu-west-1", "ap-southeast-4"]),
    ("unspecified", "[default]\n[profile other]\nregion = ap-southeast-4\n", ["us-east-1"])])
def test_an_opt_in_region_is_found_with_no_header(rftop, s3, told, config, tried):
    def region(request):
        return request.headers["Authorization"].split("/")[2]
    refusal = Reply(400, (f"<Error><Code>IllegalLocationConstraintException</Code><Message>The {told} location "
                          "constraint is incompatible with this endpoint.</Message></Error>").encode())
    s3.fault = lambda request, _: None if region(request) == "ap-southeast-4" else refusal
    rftop.env["AWS_CONFIG_FILE"] = str(rftop.write("aws-config", config))
    found = "ap-southeast-4" in tried
    said = from_s3(rftop, status=int(not found)).stderr
    assert list(dict.fromkeys(map(region, s3.requests))) == tried and ("set AWS_REGION" in said) != found


def test_version_1_of_the_aws_cli_is_named(rftop, s3):
    aws = rftop.write("bin/aws", "#!/bin/sh\necho 'usage: aws [options]\naws: error: argument subcommand: "
                                 "Invalid choice, valid choices are:' >&2; exit 2")
    aws.chmod(0o755)
    del rftop.env["AWS_ACCESS_KEY_ID"]
    rftop.env["PATH"] = f"{aws.parent}:{rftop.env['PATH']}"
    said = from_s3(rftop, status=1).stderr
    assert "AWS CLI version 1" in said and "usage:" not in said


def test_the_aws_cli_is_asked_again_when_its_keys_expire(rftop, s3):
    keys = json.dumps({"AccessKeyId": "id", "SecretAccessKey": "secret", "SessionToken": "token%s"})
    aws = rftop.write("bin/aws", f"#!/bin/sh\nprintf x >>calls; printf '{keys}' $(cat calls)")
    aws.chmod(0o755)
    del rftop.env["AWS_ACCESS_KEY_ID"]
    rftop.env["PATH"] = f"{aws.parent}:{rftop.env['PATH']}"
    s3.fault = lambda request, reply: (
        error(400, "ExpiredToken") if request.key and request.headers["x-amz-security-token"] == "tokenx" else None)
    from_s3(rftop)
    assert pulled(rftop) == {"long.mp4": CONTENT} and (rftop.directory / "calls").read_text() == "xx"
    aws.write_text("#!/bin/sh\necho 'The SSO session has expired' >&2; exit 255")
    assert "The SSO session has expired" in from_s3(rftop, status=1).stderr


@pytest.mark.parametrize("section, said", [("imgae: x", "image"), ("via: s4", "s3"), ("parallel: 0", "1 to 32"),
                                           ("s3: bucket", "s3://BUCKET"), ("runs: []", "list")])
def test_a_mistake_in_the_config_is_placed(rftop, volume, section, said):
    rftop.write("config/rftop/config.yaml", f"pull:\n  {section}\n")
    assert re.search(f"config.yaml:2: .*{said}", from_mount(rftop, status=2).stderr)


def test_the_config_gives_the_route_the_place_and_what_to_skip(rftop, volume):
    rftop.write("config/rftop/config.yaml", "pull: {mount: ~/volume, into: ~/runs, skip: [frames]}")
    rftop.run("pull", rftop.directory / "rf.log", cwd=volume)
    assert read_tree(rftop.directory / "runs" / NAME).keys() == {*USUAL, *HUGE} - {"frames/prompt_000.mp4"}


# ---- The dialog ----

def test_the_dialog_ticks_files_and_pulls_them(rftop, volume, screen):
    rftop.write("config/rftop/config.yaml", "pull: {mount: volume}")
    view = screen(rftop.write("rf.log", genlog.job().text()), size=(80, 24))
    view.wait("succeeded")
    view.keys("p")
    view.wait(re.compile(r"\[x\] frames/ .* 10.0 KiB"), "[ ] trace.json.gz", "5 of 7 files", "via a local mount")
    view.keys("Down", "Down", "Right", "Down", "Space", "End", "Space", "Tab", "C-u")
    view.type("out")
    view.wait("[-] harmony_bundle/", "[ ] a.neff", "[x] trace.json.gz")
    view.keys("Enter")
    view.wait("Pulled 5 files", "lacks 1 of its 2 files")
    assert pulled(rftop).keys() == {*USUAL, "trace.json.gz"} - {"harmony_bundle/a.neff"}


def test_the_dialog_offers_directories_when_the_log_names_none(rftop, volume, screen):
    write_tree(volume / "rolling-forcing/runs/311225000000", {"old.txt": b"old"})
    rftop.write("config/rftop/config.yaml", "pull: {mount: volume}")
    view = screen(rftop.write("rf.log", DEAD_LOG), size=(80, 24))
    view.wait("warmup")
    view.keys("p")
    view.wait("pick a run directory", "has not named", re.compile(f"{NAME}.*311225000000", re.S))
    view.keys("Down", "Enter")
    view.wait("[x] old.txt")
    view.keys("a", "Enter")
    view.wait("no file is selected")
    view.keys("a", "Enter")
    view.wait("Pulled 1 file")
    assert read_tree(rftop.directory / "311225000000") == {"old.txt": b"old"}


def test_after_a_refusal_for_space_the_dialog_pulls_only_what_is_still_ticked(rftop, s3, screen):
    s3.objects[f"{BELOW}/vast"], s3.sizes[f"{BELOW}/vast"] = b"", 10**17
    rftop.write("config/rftop/config.yaml", "pull: {s3: 's3://bucket', via: s3}")
    view = screen(rftop.write("rf.log", genlog.job().text()))
    view.wait("succeeded")
    view.keys("p")
    view.wait("[x] vast")
    view.keys("Enter")
    view.wait("not enough free space")
    view.keys("End", "Space", "Enter")
    view.wait("Pulled 1 file")
    assert {request.key for request in s3.requests} == {"", FILE}


def test_monitoring_goes_on_during_a_pull_which_can_be_stopped(rftop, s3, screen):
    first = once(cut_short)
    s3.fault = lambda request, reply: first(request, reply) or (error(503, "SlowDown") if request.key else None)
    rftop.write("config/rftop/config.yaml", "pull: {s3: 's3://bucket', via: s3}")
    view = screen(rftop.write("rf.log", genlog.job().text()))
    view.wait("succeeded")
    view.keys("p")
    view.wait("[x] long.mp4")
    view.keys("Enter")
    view.wait("50.0 KiB of 100", "retrying")
    view.open("Live")
    view.wait("DiT ms", "retrying")
    view.keys("p")
    view.wait("stop")
    view.keys("s")
    view.wait("pull again to resume")
    assert partials(rftop.directory / NAME) == [len(CONTENT) // 2]
