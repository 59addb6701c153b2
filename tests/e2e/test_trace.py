"""`rftop trace` on generated Chrome traces."""
import gzip
import json
import lzma
import os
import pty
import random
import resource

import pytest

from support import gentrace
from support.gentrace import merged, table


def span(name, ts, dur, **more):
    return {"ph": "X", "name": name, "ts": ts, "dur": dur, "pid": 1, "tid": 1, **more}


def mark(ph, ts, name=None):
    return {"ph": ph, "ts": ts, "pid": 1, "tid": 1, **({"name": name} if name else {})}


def summed(rftop, content, *options):
    content = content if isinstance(content, (str, bytes)) else json.dumps(content)
    return rftop.json("trace", *options, rftop.write("trace.json", content))


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


@pytest.mark.parametrize("seed", range(6))
def test_sums_equal_an_independent_sum_in_any_order(rftop, seed):
    events = gentrace.events(random.Random(seed), pairs=[0, 0.4, 1][seed % 3])
    trace = {"before": {"traceEvents": 1, "x": ["]}"]}, "n": 1, "traceEvents": events, "after": "x"}
    text = gentrace.dumps(trace if seed % 2 else events, indent=seed or None, ensure_ascii=seed < 3)
    expected, result = gentrace.reference_sum(text), summed(rftop, text)
    assert result["spans"] > 100 and not result["warnings"]
    assert table(result["ops"]) == merged(expected.values())
    assert {(t["pid"], t["tid"]): table(t["ops"]) for t in result["tracks"]} == {
        track: merged([rows]) for track, rows in expected.items()}
    assert [p["pid"] for p in result["processes"]] == ["0", "1", "CPU functions"]
    assert table(result["processes"][1]["ops"]) == merged([expected["1", "1"], expected["1", "2"]])
    totals = [op["total_us"] for op in result["ops"]]
    assert totals == sorted(totals, reverse=True)


def test_busy_share_names_and_the_profilers_own_span(rftop):
    result = summed(rftop, [
        span("a", 0, 30), span("b", 20, 20), span("c", 90, 10, tid=2), span("all", -500, 5000, pid="Spans"),
        {"ph": "M", "name": "process_name", "pid": 1, "tid": 0, "args": {"name": "python"}},
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "stream 7 "}},
        {"ph": "i", "name": "end", "pid": "", "tid": "", "ts": 9999}])
    assert (result["events"], result["spans"], result["span_us"]) == (7, 3, 100)
    assert [(t["name"], t["busy_us"], t["busy_percent"]) for t in result["tracks"]] == [
        (None, 40, 40), ("stream 7", 10, 10)]
    assert result["processes"][0]["name"] == "python"
    assert table(result["ops"]) == {"a": [1, 30, 20], "b": [1, 20, 20], "c": [1, 10, 10]}


@pytest.mark.parametrize("end_name", [None, "end"])
def test_ends_without_their_names_pair_by_nesting(rftop, end_name):
    events = [mark("B", 0, "outer"), mark("B", 10, "a"), mark("E", 20, end_name), mark("B", 20, "b"),
              mark("E", 50, end_name), mark("E", 100, end_name)]
    expected = {"outer": [1, 100, 60], "a": [1, 10, 10], "b": [1, 30, 30]}
    assert table(summed(rftop, events)["ops"]) == expected
    assert table(summed(rftop, events[::-1])["ops"]) == expected
    instant = [mark("B", 70, "instant"), mark("E", 70, end_name)]
    assert table(summed(rftop, events[:5] + instant + events[5:])["ops"]) == {**expected, "instant": [1, 0, 0]}


def test_recursion_counts_self_time_once(rftop):
    events = [mark("B", 0, "f"), mark("B", 2, "f"), mark("E", 5, "f"), mark("E", 10, "f")]
    assert table(summed(rftop, events)["ops"]) == {"f": [2, 13, 10]}


def test_what_cannot_be_summed_is_said(rftop):
    result = summed(rftop, [mark("E", 0), mark("B", 5, "open"), span("a", "1.5", 2e-1), span("b", 1, -1),
                            span("c", None, 1), span("d", 1e300, 1), {}, 7, span("huge", 1, 1, args="x" * 6_000_000),
                            span("a", 7, 1)])
    assert table(result["ops"]) == {"a": [2, 1.2, 1.2]}
    assert codes(result) == ["unclosed-spans", "unmatched-ends", "bad-events", "limit"]


def test_a_cut_off_file_gives_its_whole_events(rftop):
    first = '{"traceEvents": [' + json.dumps(span("a", 0, 5))
    rest = ', {"name": "b\\"", "args": {"s": "\\\\"}, "ph": "X", "ts": 9, "dur": 123}'
    for cut in range(0, len(rest), 3):
        result = summed(rftop, first + rest[:cut])
        assert (table(result["ops"]), codes(result)) == ({"a": [1, 5, 5]}, ["cut-off"]), cut
    assert codes(summed(rftop, "[" + json.dumps(span("a", 0, 5)) + ",\n")) == []
    damaged = summed(rftop, first + ", {oops}]}")
    assert codes(damaged) == ["damaged"] and f"byte {len(first) + 3}" in damaged["warnings"][0]["message"]


def test_compressed_reencoded_and_piped(rftop):
    text = json.dumps({"systemTraceEvents": "\\" * 3_000_001, "traceEvents": [span("é", 0, 5)]}, ensure_ascii=False)
    data = text.encode()
    raw_zstd = json.dumps([span("é", 0, 5)]).encode()
    zstd = b"\x28\xb5\x2f\xfd\x20" + bytes([len(raw_zstd)]) + (len(raw_zstd) << 3 | 1).to_bytes(3, "little") + raw_zstd
    for content in (data, gzip.compress(data, 1), lzma.compress(data, preset=0), zstd, text.encode("utf-16"),
                    text.encode("utf-8-sig")):
        assert table(summed(rftop, content)["ops"]) == {"é": [1, 5, 5]}
    assert table(rftop.json("trace", "-", input=gzip.compress(data, 1))["ops"]) == {"é": [1, 5, 5]}


@pytest.fixture(scope="module")
def large():
    """More spans than are sorted in memory, shuffled: 160,000 parents, each with a child."""
    starts = list(range(0, 1_600_000, 10))
    events = [f'{{"ph":"X","name":"parent","pid":1,"tid":{at % 3},"ts":{at},"dur":8}}' for at in starts]
    events += [f'{{"ph":"X","name":"child","pid":1,"tid":{at % 3},"ts":{at + 1},"dur":3}}' for at in starts]
    random.Random(1).shuffle(events)
    return ("[" + ",".join(events) + "]").encode()


def test_a_large_trace_is_sorted_on_disk_with_progress(rftop, large):
    path = rftop.write("trace.json", large)
    ours, theirs = pty.openpty()
    process = rftop.start("trace", "-o", "json", path, stderr=theirs)
    assert process.wait(120) == 0
    os.set_blocking(ours, False)
    assert b"reading: " in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert table(json.loads(process.output())["ops"]) == {
        "parent": [160_000, 1_280_000, 800_000], "child": [160_000, 480_000, 480_000]}

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    assert "Set TMPDIR" in rftop.run("trace", path, status=1, preexec_fn=no_room).stderr


def test_cut_off_gzip(rftop, large):
    result = summed(rftop, gzip.compress(large[:2_000_000], 1)[:100_000])
    assert codes(result) == ["cut-off"] and result["spans"] > 5000


def test_names_past_the_limit_keep_their_time(rftop):
    result = summed(rftop, "[" + ",".join(f'{{"ph":"X","name":"n{at}","ts":{at},"dur":1}}' for at in range(150_010)),
                    "--top", "1")
    assert table(result["ops"]) == {"(other names)": [10, 10, 10]} and codes(result) == ["limit"]


def test_text(rftop):
    token = "ghp_" + "a1" * 18
    path = rftop.write("run/profile/i-1_pid_7/20261225/trace.json", json.dumps([
        span("outer", 0, 2_000_000), span("\x1b[2Jinner " + token, 0, 1_500_000), span("other", 0, 250, tid=2)]))
    text = rftop.run("trace", rftop.directory / "run").stdout
    assert "3 spans over 2.000 s, on 2 threads of 1 process" in text
    assert ["2.000", "s", "500.000", "ms", "25.0", "1", "2.000", "s", "outer"] in map(str.split, text.splitlines())
    assert "\x1b" not in text and token not in text
    top = rftop.run("trace", "--sort", "self", "--top", "1", path).stdout
    assert "inner" in top and "outer" not in top and "and 2 more" in top
    assert rftop.run("trace", "--by", "thread", path).stdout.split("Operations of pid 1, tid 2")[1].count("other") == 1


@pytest.mark.parametrize("content, said", [
    ("", "is empty"), ("hello", "no Chrome trace events"), ('{"traceEvents": [{"ph": "X", "na', "breaks off"),
    ('{"trace_event": [{"timestamp": 1, "duration": 2}]}', "system_profile.json"), ("[1, {}]", "traceEvents")])
def test_other_files_are_refused(rftop, content, said):
    assert said in rftop.run("trace", rftop.write("file", content), status=2).stderr


def test_nothing_to_read(rftop):
    assert "Check the path" in rftop.run("trace", "missing.json", status=2).stderr
    assert "--all" in rftop.run("trace", rftop.directory, status=2).stderr
    assert summed(rftop, {"traceEvents": []})["span_us"] is None


def test_names_that_are_cut_get_a_warning(rftop):
    assert codes(summed(rftop, [span("a" * 4096, 0, 1)])) == []
    [warning] = summed(rftop, [span("a" * 4096 + "b", 0, 1)])["warnings"]
    assert "cut at 4096 bytes" in warning["message"]
