"""`rftop follow` on files and pipes. tests/cluster has it on Jobs."""
import os
import re
import signal
import subprocess

import pytest

from support import exactlog as log
from support.program import wait_for


def events(out):
    return re.findall(r"^(?:\d\d:\d\d:\d\d|--:--:--) (\w+) +(.*)", out, re.M)


def test_a_line_for_each_event_then_the_report(rftop):
    lines = log.whole(*(line.strip() for line in log.prompts() if "block" in line), ranks=4, slow_rank=2)
    path = rftop.write("a.log", log.text(lines, 1))
    out = rftop.run("follow", path).stdout
    told = events(out)
    assert [kind for kind, _ in told] == ["phase", "commit", "phase", *["block"] * 16, "result", "slow", "archive"]
    assert "06:00:13 block    prompt 0 block 1: DiT 1000.0 ms, VAE 200.0 ms, 10.00 fps; median 10.00\n" in out
    assert told[-3][1] == "clean: 8.00 fps, the median of 12 steady blocks" and told[-2][1].startswith("rank 2 ")
    assert out.endswith("\n\n" + rftop.run("report", path).stdout)


@pytest.mark.parametrize("lines, status", [(log.whole(), 0), (log.crashed(), 1), (log.whole()[:-6], 1)],
                         ids=["succeeded", "failed", "incomplete"])
@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_the_outcome_is_the_exit_status(rftop, lines, status, raw):
    rftop.run("follow", *raw, "-", input=log.text(lines), status=status)


def test_an_error_is_told_once_for_all_ranks(rftop):
    out = rftop.run("follow", "-", input=log.text(log.crashed()), status=1).stdout
    assert [kind for kind, _ in events(out) if kind in ("error", "failed")] == ["error", "failed"]
    assert "\n\nFAILED: device-oom" in out


def test_raw_is_the_logs_own_lines_made_safe(rftop):
    lines = log.whole("+ git clone https://me:hunter2@example.com/r", "a\x1b[2Jb", "", count=1000)
    result = rftop.run("follow", "--raw", "-", input=log.text(lines, 1))
    assert result.stdout.splitlines()[:-5] == lines[:-5] and not result.stderr
    clone, *rest = result.stdout.splitlines()[-5:]
    assert "example.com/r" in clone and "hunter2" not in clone and rest == ["ab", "", *log.DONE]


def test_a_baseline_gives_a_live_delta(rftop):
    base = rftop.write("base.log", log.text(log.whole()))
    out = rftop.run("follow", "--baseline", base, "-", input=log.text(log.whole(factor=2))).stdout
    assert "median 4.00, -50.0% on the baseline" in out and "8.00 to 4.00 fps" in out


def start_growing(rftop, **options):
    path = rftop.write("a.log", log.text([*log.header(), log.CLEAN, *log.prompts(1)]))
    process = rftop.start("follow", path, **options)
    wait_for(lambda: "prompt 0 block 3" in process.output(), process.output)
    return path, process


def finish(path):
    with open(path, "a") as file:
        file.write(log.text([*log.prompts(3, first=1), *log.summary(), *log.DONE]))


def test_a_growing_file_is_told_as_it_grows(rftop):
    path, process = start_growing(rftop)
    finish(path)
    assert process.wait(60) == 0
    assert [kind for kind, _ in events(process.output())].count("block") == 16
    assert "Run dir    /var/mdl" in process.output()


def test_a_failure_is_taken_back_when_the_pass_goes_on(rftop):
    path, process = start_growing(rftop)
    with open(path, "a") as file:
        file.write(log.text(log.crash([3])))
    wait_for(lambda: " failed " in process.output(), process.output)
    finish(path)
    assert process.wait(60) == 0
    assert [kind for kind, _ in events(process.output())].count("survived") == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(rftop):
    with open("/dev/full", "w") as full:
        process = rftop.start("follow", rftop.write("a.log", log.text(log.whole())), stdout=full)
    assert process.wait(60) == 1 and "cannot write the output" in process.errors()


def test_an_interruption_reports_what_there_is(rftop):
    _, process = start_growing(rftop)
    wait_for(lambda: "waiting for the file to grow" in process.output(), process.output)
    process.terminate()
    assert process.wait(60) == 1
    assert "the median of 3 steady blocks" in process.output() and "stopped before the run ended" in process.errors()


def test_under_nohup_a_hangup_changes_nothing(rftop):
    path, process = start_growing(rftop, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    process.send_signal(signal.SIGHUP)
    finish(path)
    assert process.wait(60) == 0


def test_stalled_output_does_not_stall_the_input_and_loses_nothing(rftop):
    process = rftop.start("follow", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    data = log.text(log.whole(count=3000)).encode()
    os.set_blocking(process.stdin.fileno(), False)
    sent = 0

    def send_all():
        nonlocal sent
        try:
            while sent < len(data):
                sent += os.write(process.stdin.fileno(), data[sent:])
        except BlockingIOError:
            pass
        return sent == len(data)
    wait_for(send_all, "the input to be taken while nothing reads the output")
    out = process.communicate(timeout=60)[0].decode()
    assert process.returncode == 0 and [kind for kind, _ in events(out)].count("block") == 12000


def test_it_ends_quietly_when_its_reader_has_gone(rftop):
    process = rftop.start("follow", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.close()
    with process.stdin:
        process.stdin.write(log.text([log.CLEAN, *log.prompts()]).encode())
        process.stdin.flush()
        assert process.wait(60) == 1 and not process.errors()


def test_input_that_is_no_run_is_refused(rftop):
    result = rftop.run("follow", "-", input="hello\n", status=2)
    assert result.stderr and not result.stdout
