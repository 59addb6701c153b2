"""What an attach has printed and recorded, for tests of the log stream."""
import json

from support.program import wait_for

GAP = "[rftop] possible gap: "


def numbered(first, last):
    return [f"line {number}" for number in range(first, last + 1)]


def recordings(rftop):
    """Their directories, oldest first."""
    return sorted((rftop.state / "runs").glob("*"))


def recorded(rftop, which=-1):
    """A recording's lines, without their stamps."""
    logs = [directory / "log.txt" for directory in recordings(rftop) if (directory / "log.txt").exists()]
    lines = logs[which].read_bytes().decode(errors="replace").split("\n")[:-1] if logs else []
    return [line.split(" ", 1)[1] for line in lines]


def recorded_logs(rftop):
    """The lines of every container in every recording, without their stamps."""
    return [[line.split(" ", 1)[1] for line in path.read_text().split("\n")[:-1]]
            for path in sorted(rftop.state.glob("runs/**/log.txt"))]


def ending(rftop, which=-1):
    return json.loads((recordings(rftop)[which] / "ending.json").read_text())


def follow(rftop, source, *arguments, **options):
    """Starts `follow --raw`, whose output is the log and whose errors are news of the connection."""
    return rftop.start("follow", "--raw", "--no-tap", source, *arguments, **options)


def wait_printed(process, line):
    wait_for(lambda: f"\n{line}\n" in "\n" + process.output(), lambda: f"{line!r}:\n{process.errors()}", 120)


def wait_said(process, words):
    wait_for(lambda: words in process.errors(), lambda: f"{words!r} in:\n{process.errors()}", 120)


def printed(process, status=0):
    """Waits for it to exit, and returns its lines."""
    wait_for(lambda: process.poll() is not None, lambda: f"it to exit:\n{process.errors()}", 120)
    assert process.returncode == status, process.errors()
    return process.output().splitlines()


def assert_same(actual, expected):
    """Says where they part, rather than how, which would take minutes for a long log."""
    if actual != expected:
        at = next((n for n, pair in enumerate(zip(actual, expected)) if pair[0] != pair[1]),
                  min(len(actual), len(expected)))
        raise AssertionError(f"{len(actual)} lines, not {len(expected)}; from line {at + 1}: "
                             f"{[text[:120] for text in actual[at:at + 3]]}, not "
                             f"{[text[:120] for text in expected[at:at + 3]]}")


def assert_exactly(rftop, process, expected, status=0):
    assert_same(printed(process, status), expected)
    assert_same(recorded(rftop), expected)
