"""The other forms of a report: Markdown, CSV, one line, a Chrome trace, and several runs in one table."""
import csv
import io
import json
import re

import pytest

from support import exactlog as log

FORMATS = ["text", "json", "markdown", "csv", "csv-neffs", "line", "trace"]


def export(rftop, form, *logs, seconds=None, command="report"):
    names = [rftop.write(f"run{at}.log", log.text(lines, seconds)).name for at, lines in enumerate(logs)]
    return rftop.run(command, "-o", form, *names).stdout


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_csv_has_a_row_for_each_block_of_each_rank(rftop):
    table = rows(export(rftop, "csv", log.whole(ranks=2), seconds=1))
    assert len(table) == 32
    assert table[17] == {"pass": "0", "kind": "clean", "rank": "1", "prompt": "0", "block": "1", "dit_ms": "1000",
                         "vae_ms": "200", "frames": "12", "fps": "10", "steady": "1", "compile": "0",
                         "time": "2026-01-01T06:00:12.000000000Z"}


def test_csv_of_neffs_is_also_what_a_lone_table_gives(rftop):
    table = rows(export(rftop, "csv-neffs", log.whole(*log.neff_table())))
    assert [(row["id"], row["share_percent"], row["dominant"]) for row in table] == [
        ("aaaa", "50", "gpsimd"), ("bbbb", "30", "tensor"), ("cccc", "20", "dma")]
    assert rows(export(rftop, "csv", log.neff_table())) == table


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2+3", "@SUM(A1)", 'a,"b";=1'])
def test_no_cell_is_a_formula(rftop, name):
    lines = log.whole(*log.neff_table([(name, 5, 1, 1, 1)]), provenance={"branch": name})
    cells = [rows(export(rftop, "csv-neffs", lines))[0]["id"], rows(export(rftop, "csv", lines, lines))[0]["branch"],
             *(row["id"] for row in rows(export(rftop, "csv-neffs", log.neff_table(), lines, command="diff"))[-1:])]
    for cell in cells:
        assert cell.replace("'", "") == name and not re.search(r"(^|;)[=+@-]", cell)


def test_markdown_tables_stay_whole_and_log_text_stays_text(rftop):
    subject = "<img src=x> [a](b) | *c* @someone"
    out = export(rftop, "markdown", log.whole(*log.neff_table([("a|b", 5, 1, 1, 1)]), provenance={"subject": subject}))
    assert out.startswith("### 8.00 fps")
    assert r"\<img src=x\> \[a\](b) \| \*c\*" in out
    assert " @someone" not in out, "a pull request would notify that user"
    tables = re.findall(r"\n\n((?:\|.*\n)+)", out)
    assert len(tables) >= 3
    for table in tables:
        assert re.fullmatch(r"[| :-]+", table.splitlines()[1])
        assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()}) == 1


def test_one_line(rftop):
    assert export(rftop, "line", log.whole()) == (
        "run0.log: succeeded, 8.00 fps (clean, 12 blocks), DiT 1300.0 ms, VAE 200.0 ms, steady MFU 10.00%, 8 ranks, "
        "main@19b0168\n")
    assert re.fullmatch(r".*failed \(device-oom.* \[few-blocks\]\n", export(rftop, "line", log.crashed(count=1)))


@pytest.mark.parametrize("seconds", [None, 0.001, 10], ids=["no stamps", "a burst", "slower than its blocks"])
def test_the_trace_has_a_track_for_each_rank_and_spans_that_nest(rftop, seconds):
    out = export(rftop, "trace", log.whole(log.PROFILED, *log.prompts(1), ranks=3, slow_rank=2), seconds=seconds)
    events = json.loads(out)["traceEvents"]
    tracks = {event["args"]["name"]: [span for span in events if span["ph"] == "X" and span["tid"] == event["tid"]]
              for event in events if event["name"] == "thread_name"}
    assert set(tracks) == {"phases", "rank 0", "rank 1", "rank 2"}
    assert [(span["name"], span["dur"]) for span in tracks["rank 0"][:3]] == [("T5", 25e3), ("DiT", 38e5), ("VAE", 2e5)]
    assert [event["args"]["fps"] for event in events if event["ph"] == "C"] == [3, 10, 8, 6] * 5
    for spans in tracks.values():
        assert spans[0]["ts"] >= 0 and all(a["ts"] + a["dur"] <= b["ts"] for a, b in zip(spans, spans[1:]))
    clean, = (span for span in tracks["phases"] if span["name"] == "clean")
    assert all(clean["ts"] <= span["ts"] <= clean["ts"] + clean["dur"] - span["dur"] for span in tracks["rank 2"])
    sums = rftop.json("trace", rftop.write("trace.json", out))
    assert {op["name"]: op["count"] for op in sums["ops"]}["DiT"] == 52


def test_several_runs_give_one_table(rftop):
    logs = log.whole(), log.whole(factor=2), log.crashed()
    out = export(rftop, "text", *logs)
    assert re.search(r"run1.log +succeeded +4.00 +-50.0% +5.00 +2600.0", out)
    assert "device-oom" in out and "ranks 8" in out
    assert [row["verdict"] for row in rows(export(rftop, "csv", *logs))] == ["", "slower", "within-noise"]
    assert [run["headline"]["median_fps"] for run in json.loads(export(rftop, "json", *logs))] == [8, 4, 8]
    assert len(re.findall(r"^\| run\d.log +\| (?:succeeded|failed)", export(rftop, "markdown", *logs), re.M)) == 3
    assert {event["pid"] for event in json.loads(export(rftop, "trace", *logs))["traceEvents"]} == {1, 2, 3}


@pytest.mark.parametrize("form", FORMATS)
def test_no_secret_or_escape_sequence_is_exported(rftop, form):
    nasty = "https://me:hunter2@example.com/\x1b]0;title\x07\x1b[2J\x9b"
    lines = [*log.crashed(f"ValueError: {nasty}", {"subject": nasty}), f"=== [9] {nasty} ==="]
    path = rftop.write("odd \x1b[2J\n.log", log.text(lines, 1))
    for arguments in ["report", path], ["report", path, path], ["diff", path, path]:
        out = rftop.run(*arguments, "-o", form).stdout
        assert out and not re.search(r"hunter2|[\x00-\x08\x0b-\x1f\x7f-\x9f]|\\u001b", out)


@pytest.mark.parametrize("form", FORMATS)
def test_what_is_unknown_or_absurd_is_never_printed_as_nan(rftop, form):
    absurd = [log.CLEAN, *(log.block(at % 3, ms, ms, fps=0) for at, ms in enumerate([0, 0, 1e300, 0, 0, 0]))]
    for logs in (absurd, log.header()), (log.neff_table([("a", 0, 0, 0, 0)]), absurd), (absurd, absurd):
        for out in export(rftop, form, logs[0]), export(rftop, form, *logs), export(rftop, form, *logs, command="diff"):
            assert not re.search(r"\b(nan|inf)\b|\(null\)", out, re.I), out
            assert form not in ("json", "trace") or json.loads(out)
