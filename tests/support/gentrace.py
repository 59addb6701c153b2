"""Generates Chrome traces, and sums them by a method that shares nothing with rftop's: a tree of nested spans."""
import collections
import decimal
import json

EPOCH_NS = 1_730_131_590_000_000_000
NAMES = ["aten::mm", "aten::add", "nrt_execute", 'say "hi" \\ {[', "注意力", "void kernel<float, 4>(int*)", "step"]


def nested_spans(random, start, end, depth=0):
    """Yields (name, start, end) in nanoseconds, parents first. Edges often touch; no child fills its parent."""
    at = start
    while at < end:
        stop = min(end, at + random.randint(1, max(1, (end - start) // 2)))
        if stop - at == end - start:
            return
        yield random.choice(NAMES), at, stop
        if depth < 3 and random.random() < 0.6:
            yield from nested_spans(random, at, stop, depth + 1)
        at = stop + random.choice([0, 0, random.randint(1, 5000)])


def microseconds(nanoseconds):
    return decimal.Decimal(nanoseconds) / 1000


def events(random, pairs=0.0, tracks=((1, 1), (1, 2), ("CPU functions", "main"), (0, 7))):
    """Events in no useful order. About `pairs` of the spans are B and E, and the rest X."""
    made = []
    for pid, tid in tracks:
        start = EPOCH_NS + random.randint(0, 10**6)
        for name, begin, end in nested_spans(random, start, start + 10**7):
            event = {"name": name, "pid": pid, "tid": tid, "ts": microseconds(begin),
                     "args": {"name": "decoy", "dur": 5, "shapes": [[1, 2], {"ph": '}"]'}]}}
            if random.random() < pairs:
                # One name open twice could be paired either way.
                event["name"] += f" #{len(made)}"
                made += [{**event, "ph": "B"}, {**event, "ph": "E", "ts": microseconds(end)}]
            else:
                made.append({**event, "ph": "X", "dur": microseconds(end - begin)})
    random.shuffle(made)
    return made


def dumps(value, **options):
    """JSON in which decimals keep all their digits."""
    text = json.dumps(value, default=lambda number: f"@@{number}@@", **options)
    return text.replace('"@@', "").replace('@@"', "")


def reference_sum(text):
    """{(pid, tid): {name: [count, total, self]}} of a trace whose spans nest and whose E events have names."""
    trace = json.loads(text, parse_float=decimal.Decimal)
    spans, begun = collections.defaultdict(list), collections.defaultdict(list)
    timed = [e for e in (trace["traceEvents"] if isinstance(trace, dict) else trace) if e["ph"] in ("X", "B", "E")]
    for event in sorted((e for e in timed if e["pid"] != "Spans"), key=lambda e: e["ts"]):
        track, name = (str(event["pid"]), str(event["tid"])), event["name"]
        if event["ph"] == "X":
            spans[track].append((event["ts"], event["ts"] + event["dur"], name))
        elif event["ph"] == "B":
            begun[track, name].append(event["ts"])
        else:
            spans[track].append((begun[track, name].pop(), event["ts"], name))
    sums = {}
    for track, found in spans.items():
        rows, parents = collections.defaultdict(lambda: [0, 0, 0]), []
        for start, end, name in sorted(found, key=lambda span: (span[0], -span[1])):
            parents = [parent for parent in parents if parent[0] > start]
            if parents:
                rows[parents[-1][1]][2] -= end - start
            parents.append((end, name))
            rows[name] = [a + b for a, b in zip(rows[name], (1, end - start, end - start))]
        sums[track] = dict(rows)
    return sums


def merged(tables):
    """The tables of several tracks as one, in the floats that JSON gives."""
    rows = collections.defaultdict(lambda: [0, 0, 0])
    for table in tables:
        for name, row in table.items():
            rows[name] = [a + b for a, b in zip(rows[name], row)]
    return {name: [float(number) for number in row] for name, row in rows.items()}


def table(ops):
    """rftop's `ops` in the same shape."""
    return {op["name"]: [op["count"], op["total_us"], op["self_us"]] for op in ops}
