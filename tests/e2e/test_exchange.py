"""`rftop import` and `rftop export`, and opening what someone else has sent."""
import gzip
import io
import json
import os
import shutil
import subprocess
import tarfile

import pytest

from support import exactlog, genlog
from support.ledger import listed, record
from support.program import ROOT, Program

FORMAT_1 = ROOT / "tests" / "fixtures" / "recording-format-1"
SECRETS = {"HF_TOKEN": "LEAK-of-no-known-shape", "DB_PASSWORD": "LEAK", "REPO": "https://me:LEAKLEAK@example.com/r"}


def results(rftop, source):
    report = rftop.json("report", source)
    return {key: report[key] for key in ("outcome", "headline", "passes", "phases", "failure", "objective", "setup")}


def run_directory(rftop, name, factor=1):
    rftop.write(f"{name}/frames/a.mp4", "not text")
    lines = [*exactlog.prompts(factor=factor), *exactlog.summary()]
    return rftop.write(f"{name}/clean.txt", exactlog.text(lines)).parent


def colleague(rftop):
    (rftop.directory / "colleague").mkdir()
    return Program(rftop.directory / "colleague")


def test_logs_and_run_directories_are_imported_once(rftop):
    text = genlog.job().text() + "HF_TOKEN=LEAKLEAKLEAK\n"
    log, directory = rftop.write("rf.log", text), run_directory(rftop, "fused_010226120000", 0.5)
    assert "2 runs added" in rftop.run("import", log, directory).stdout
    runs = {run["run_directory"]: run for run in listed(rftop)}
    assert runs["fused_010226120000"]["started"] == "2026-02-01T12:00:00Z"
    assert results(rftop, "run/fused_010226120000") == results(rftop, directory)
    assert results(rftop, f"run/{os.path.basename(genlog.RUN_DIR)}") == results(rftop, log)
    stored = [path for path in (rftop.state / "runs").rglob("*") if path.is_file()]
    assert not [path for path in stored if b"LEAK" in path.read_bytes() or path.stat().st_mode & 0o077]
    again = [rftop.write("other.gz", gzip.compress(text.encode())), rftop.write("wide.log", text.encode("utf-16")),
             log, f"{directory}/", "-"]
    assert "0 runs added, 5 already there" in rftop.run("import", *again, input=text).stdout
    assert len(os.listdir(rftop.state / "runs")) == 2


def test_a_log_is_one_run_however_it_was_saved_and_two_if_its_stamps_differ(rftop):
    lines = exactlog.crashed()[:-2]
    stamped = exactlog.text(lines, 1)
    forms = [stamped, exactlog.text(lines), exactlog.text(lines).replace("\n", "\r\n"),
             "".join(f"[pod/rf-x7k2p/main] {line}\n" for line in stamped.splitlines()),
             stamped.replace("Z ", "Z stdout F "),
             "".join(json.dumps({"log": f"{line}\n", "stream": "stdout"}) + "\n" for line in lines)]
    files = [rftop.write(f"{number}.log", text) for number, text in enumerate(forms)]
    assert "1 run added, 5 already there" in rftop.run("import", *files).stdout
    assert "added" in rftop.run("import", rftop.write("later.log", stamped.replace("01-01T", "01-02T"))).stdout
    recorded = record(rftop, 1, lines=lines[:-1])
    assert f"already {recorded}" in rftop.run("import", "-", input=exactlog.text(lines[:-1], 1)).stdout


def test_a_log_and_its_run_directory_are_one_run(rftop):
    rftop.run("import", rftop.write("rf.log", exactlog.text(exactlog.whole())), run_directory(rftop, "251226054205"))
    assert [run["commit"] for run in listed(rftop)] == [exactlog.COMMIT]


def test_a_run_directory_is_not_listed_again_once_its_job_is_recorded(rftop):
    rftop.run("import", run_directory(rftop, "run-1"), run_directory(rftop, "run-2", factor=2))
    recorded = [record(rftop, 1), record(rftop, 2)]
    sources = [run["source"] for run in listed(rftop)]
    assert len(sources) == 3 and set(recorded) < set(sources)  # the second directory has other figures
    assert rftop.json("report", "run/run-1")["setup"] == rftop.json("report", recorded[0])["setup"]


def test_one_bad_source_does_not_stop_the_rest(rftop):
    bad = [rftop.write("notes.txt", "shopping\n"), "absent.log", rftop.write("empty/x", "").parent]
    result = rftop.run("import", *bad, run_directory(rftop, "good"), status=2)
    assert result.stderr.count("is not imported") == 3 and "1 run added" in result.stdout
    assert len(os.listdir(rftop.state / "runs")) == 1
    assert "--volume" in rftop.run("import", status=2).stderr


def test_a_volume_is_imported_from_its_text_files(rftop):
    runs = "volume/rolling-forcing/runs"
    for day in 1, 2, 3:
        run_directory(rftop, f"{runs}/0{day}0226120000", 1 if day < 3 else 0.5)
    rftop.write(f"{runs}/render_040226120000/frames/a.mp4", "not text")
    (rftop.directory / runs / "050226120000").mkdir()
    command = "import", "--volume", rftop.write("rf.log", exactlog.text(exactlog.whole())), "--mount", "volume"
    assert "3 runs added, 0 already there, 2 with no results" in rftop.run(*command).stdout
    assert [(run["run_directory"], run["median_fps"]) for run in listed(rftop)] == [
        ("030226120000", 16), ("020226120000", 8), ("010226120000", 8)]
    assert "0 runs added, 3 already there" in rftop.run(*command).stdout
    assert not list(rftop.state.rglob("*.mp4"))


def test_an_export_is_whole_and_masked(rftop):
    source = record(rftop, 1, lines=exactlog.whole(f"got {SECRETS['HF_TOKEN']} back"), env={**SECRETS, "LATENT_W": 96})
    rftop.run("note", "--tag", "baseline", "--tag", "mine", source, "look at rank 2")
    listed(rftop)
    file, other = rftop.directory / "run.rftop", colleague(rftop)
    rftop.run("export", source, file, umask=0o027)
    assert file.stat().st_mode & 0o777 == 0o640 and b"LEAK" not in gzip.decompress(file.read_bytes())
    assert sorted(os.path.basename(name) for name in tarfile.open(file).getnames()) == [
        "ending.json", "job.json", "log.txt", "notes.json", "recording.json"]
    assert results(other, file) == results(rftop, source)
    other.run("import", file, file)
    [run] = listed(other)
    assert (run["source"], run["note"], run["tags"]) == (source, "look at rank 2", ["mine"])
    assert results(other, source) == results(rftop, source)
    other.run("export", source, "back.rftop")
    assert "already" in rftop.run("import", other.directory / "back.rftop").stdout
    rftop.run("export", source, file)
    assert "not an export" in rftop.run("export", source, rftop.write("rf.log", "mine"), status=2).stderr
    assert "cannot write" in rftop.run("export", source, "absent/run.rftop", status=1).stderr


def test_a_copied_folder_and_any_tarball_of_it_open_whole(rftop):
    copy = shutil.copytree(FORMAT_1, rftop.directory / "deep" / "copy")
    temporary = rftop.write("temporary/x", "").parent
    rftop.env["TMPDIR"] = str(temporary)
    wanted = results(rftop, copy)
    assert wanted["passes"][1]["blocks"] == 14  # half of them are only in the pass file
    for name, what in ("a.tar.gz", ["deep"]), ("b.tar", ["-C", copy, "."]), ("c.tar.xz", ["-C", "deep", "copy"]):
        subprocess.run(["tar", "caf", name, *what], cwd=rftop.directory, check=True)
        assert results(rftop, name) == wanted
    rftop.run("export", copy, "d.rftop")
    assert "1 run added, 2 already" in rftop.run("import", "d.rftop", "a.tar.gz", copy).stdout
    assert results(rftop, "run/7rmn6") == wanted and os.listdir(temporary) == ["x"]


def archive(rftop, *members):
    """Each member is a name with its bytes, or with the type and target of a link."""
    with tarfile.open(rftop.directory / "sent.rftop", "w:gz", compresslevel=6) as tar:
        tar.add(FORMAT_1 / "recording.json", "r/recording.json")
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                info.size = len(content)
            else:
                info.type, info.linkname = content
            tar.addfile(info, io.BytesIO(content) if info.size else None)
    return "sent.rftop"


def test_nothing_in_an_archive_leads_outside_it(rftop):
    outside = rftop.write("outside/kept", "kept").parent
    rftop.env["TMPDIR"] = str(rftop.directory)
    file = archive(rftop, ("r/../outside/a", b"x"), (f"{outside}/b", b"x"), (f"r/{outside}/c", b"x"),
                   ("r/passes", (tarfile.SYMTYPE, str(outside))), ("r/passes/d", b"x"), ("r/summary.json", b"{}"),
                   ("r/job.json", (tarfile.LNKTYPE, f"{outside}/kept")), ("r/marks/notice-end", b""),
                   ("r/log.txt", exactlog.text(exactlog.whole()).encode()))
    assert rftop.json("report", file)["headline"]["median_fps"] == 8
    rftop.run("import", file)
    [stored] = (rftop.state / "runs").iterdir()
    assert os.listdir(outside) == ["kept"] and not {"job.json", "marks"} & set(os.listdir(stored))
    assert "job_uid" not in json.loads((stored / "recording.json").read_text())


@pytest.mark.parametrize("members, cut, words", [
    ([("r/log.txt", 70 << 20)], 0, "unpacks to more than"), ([("s/recording.json", 2)], 0, "several recordings"),
    ([("r/log.txt", 1 << 20)], 200, "cannot unpack")])
def test_a_bad_archive_is_refused(rftop, members, cut, words):
    file = rftop.directory / archive(rftop, *((name, b"\n" * size) for name, size in members))
    os.truncate(file, file.stat().st_size - cut)
    for command in "report", "import":
        assert words in rftop.run(command, file, status=2).stderr
    assert not listed(rftop)


def test_relaunching_an_import_shows_all_of_it_and_the_users_own_cluster(rftop, api):
    other = colleague(rftop)
    script = "\n".join([*(f"echo {number}" for number in range(60)), "echo \x1b]0;hidden\x07" + "x" * 300 + " the end",
                        "torchrun --nproc_per_node 8 run.py"])
    other.run("export", record(other, 1, env=SECRETS, script=script), rftop.directory / "sent.rftop")
    rftop.run("import", "sent.rftop")
    api.intercept = lambda request: request.resource == "bench" and not request.reply(404, {"reason": "NotFound"})
    plan = rftop.run("relaunch", "run/last", "--dry-run", "--force", "--read-only").stdout
    assert all(f"echo {number}\n" in plan for number in range(60)) and " the end" in plan
    assert "\x1b" not in plan and "hidden" in plan and "example.com/generated:1" in plan
    assert f"in the cluster at http://127.0.0.1:{api.server.server_port} (context fake, namespace lab)" in plan
    assert "ran at https://elsewhere.test" in plan and "HF_TOKEN was masked" in plan
