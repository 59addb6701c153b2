"""Files that grow, are rotated or are wrong; pipes; run directories."""
import gzip
import os
import subprocess

import pytest

from support import genlog
from support.program import wait_for

LOG = genlog.job()
TEXT = LOG.text()
CUT = TEXT.index("\n", TEXT.index("(prompt 2)")) + 1


def follow_first_part(rftop):
    path = rftop.write("rf.log", TEXT[:CUT])
    process = rftop.start("follow", "--raw", path)
    wait_for(lambda: "(prompt 2)" in process.output(), "the first part")
    return path, process


def check_whole(process):
    assert process.wait(30) == 0, process.errors()
    assert [line.split("Z ", 1)[-1] for line in process.output().splitlines()] == [text for _, text in LOG.lines]


def test_a_growing_file_is_followed_to_the_runs_end(rftop):
    path, process = follow_first_part(rftop)
    with open(path, "ab", buffering=0) as file:
        for at in range(0, len(TEXT), 700):
            file.write(TEXT[CUT:].encode()[at:at + 700])
    check_whole(process)


def test_a_rotated_file_carries_on(rftop):
    path, process = follow_first_part(rftop)
    later = TEXT.index("\n", CUT + 500) + 1
    with open(path, "a") as old:
        path.rename(rftop.directory / "rf.log.1")
        old.write(TEXT[CUT:later])
    path.write_text(TEXT[later:])
    check_whole(process)


def test_a_truncated_file_carries_on_even_if_it_is_longer_than_before(rftop):
    path, process = follow_first_part(rftop)
    assert len(TEXT) - CUT > CUT
    path.write_text(TEXT[CUT:])
    check_whole(process)


def test_a_file_saved_again_from_its_start_counts_nothing_twice(rftop):
    path = rftop.write("rf.log", TEXT[:CUT])
    process = rftop.start("follow", path)
    wait_for(lambda: "clean" in process.output(), "the first part")
    rftop.write("again.log", TEXT).rename(path)
    assert process.wait(30) == 0
    assert f"the median of {len(LOG.clean.steady)} steady blocks" in process.output()


def test_a_file_that_stopped_long_ago_is_not_waited_for(rftop):
    path = rftop.write("rf.log", TEXT[:CUT])
    os.utime(path, (1e9, 1e9))
    assert "incomplete" in rftop.run("follow", path, status=None).stdout.lower()


def test_a_pipe_is_shown_as_it_comes(rftop):
    process = rftop.start("follow", "--raw", "-", stdin=subprocess.PIPE)
    process.stdin.write(TEXT[:CUT].encode())
    process.stdin.flush()
    wait_for(lambda: "(prompt 2)" in process.output(), "the first part")
    process.stdin.write(TEXT[CUT:].encode())
    process.stdin.close()
    check_whole(process)


def test_a_lone_pass_file_takes_its_kind_from_its_name(rftop):
    for name, kind in (("clean.txt", "clean"), ("Profiled.TXT", "profiled"), ("mine.txt", "other")):
        report = rftop.json("report", rftop.write(name, LOG.clean.text()))
        assert (report["outcome"], [one["kind"] for one in report["passes"]]) == ("succeeded", [kind])


def test_a_failure_in_a_run_directory_names_its_file(rftop):
    log = genlog.job(fault="device-oom")
    failure = rftop.json("report", genlog.write_run_directory(log, rftop.directory / "run"))["failure"]
    assert failure["stream"] == "clean.txt" and "Failed to allocate" in log.clean.lines[failure["line"] - 1][1]


def test_one_damaged_file_does_not_spoil_a_run_directory(rftop):
    directory = genlog.write_run_directory(LOG, rftop.directory / "run")
    (directory / "tflops_report.json").write_text(LOG.clean.tflops_report()[:300])
    report = rftop.json("report", directory)
    assert report["headline"]["median_fps"] == pytest.approx(LOG.clean.median_fps)
    assert "tflops_report.json" in str(report["warnings"])


@pytest.mark.parametrize("content, words", [
    ("", "is empty. Expected"),
    ("Dear diary,\nnothing ran today.\n", "no line that rftop recognizes. Expected"),
    (bytes(range(256)) * 50, "no line that rftop recognizes"),
    ('{\n "traceEvents": []\n}\n', "rftop trace"),
    ('{\n "peak_tflops": 1520,\n "avg_mfu": ', "JSON"),
    ('{\n "peak_tflops": 1520\n}', "avg_mfu"),
    (gzip.compress(b"words")[:11], "unpack"),
], ids=lambda value: value if isinstance(value, str) and value.isascii() and "\n" not in value else "")
def test_a_wrong_file_is_told_what_was_expected(rftop, content, words):
    message = rftop.run("report", rftop.write("wrong.log", content), status=2).stderr
    assert "wrong.log" in message and words in message


def test_a_missing_file_and_an_empty_directory(rftop):
    assert "no file or command named gone.log" in rftop.run("report", "gone.log", status=2).stderr
    assert "clean.txt" in rftop.run("report", ".", status=2).stderr


def test_a_file_that_is_overwritten_by_another_run_shows_that_run_alone(rftop):
    other = genlog.job(ranks=16, commit="ab12" * 10, start=genlog.START + 9000)
    path, _ = follow_first_part(rftop)
    process = rftop.start("follow", path)
    wait_for(lambda: "prompt 1 block 6" in process.output(), "the first part")
    path.write_text(other.text())
    assert process.wait(30) == 0
    assert f"{other.clean.median_fps:.2f} fps, the median of 24" in process.output()


def test_two_runs_in_one_file_keep_the_firsts_commit_beside_its_fps(rftop):
    report = rftop.report(TEXT + genlog.job(ranks=16, commit="ab12" * 10).text())
    assert report["headline"]["median_fps"] == pytest.approx(LOG.clean.median_fps)
    assert report["provenance"]["commit"] == genlog.COMMIT and "ab12ab1" in str(report["warnings"])
