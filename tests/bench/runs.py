#!/usr/bin/env python3
"""`rftop runs` over generated recordings: new ones, known ones, and known ones with a format file."""
import json
import pathlib
import shutil
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.measure import measure  # noqa: E402
from support.program import ROOT, Program  # noqa: E402

FIXTURE = ROOT / "tests" / "fixtures" / "recording-format-1"
KNOWN, MOST_SECONDS_KNOWN, MOST_FOR_TEN_TIMES = 5000, 0.1, 12
RULES = "rules:\n- {event: metric, pattern: 'own loss (?<value>\\S+)', keyword: 'own loss', set: {name: loss}}\n"


def fill(rftop, count):
    """Each has a short log, and a Job with a dozen variables."""
    job = json.loads((FIXTURE / "job.json").read_text())
    container = job["spec"]["template"]["spec"]["containers"][0]
    facts, log = json.loads((FIXTURE / "recording.json").read_text()), genlog.job(prompts=2, neffs=0).text()
    shutil.rmtree(rftop.state, ignore_errors=True)
    for number in range(count):
        container["env"] = [{"name": f"SETTING_{at}", "value": str(number % (at + 2))} for at in range(12)]
        files = {"recording.json": json.dumps({**facts, "pod": f"bench-{number:05}"}), "job.json": json.dumps(job),
                 "ending.json": json.dumps({"exit_code": 0, "log_complete": True}), "log.txt": log}
        for name, text in files.items():
            rftop.write(rftop.state / "runs" / f"20260304-050000-bench-{number:05}" / name, text)


def listing(rftop, count, *options):
    result = measure([rftop.path, "runs", "--local", *options], rftop.env)
    if result.output.count(b"succeeded") != count:
        sys.exit(f"rftop listed {result.output.count(b'succeeded')} succeeded runs of {count}")
    return result


def main():
    results = {}
    with tempfile.TemporaryDirectory() as directory:
        rftop = Program(pathlib.Path(directory))
        for count in 100, 1000, KNOWN:
            fill(rftop, count)
            results[f"{count} new"] = listing(rftop, count)
        rules = ["--format", rftop.write("own.yaml", RULES)]
        for name, options in ("known", []), ("known, as JSON", ["-o", "json"]), ("known, with a format file", rules):
            results[f"{KNOWN} {name}"] = min((listing(rftop, KNOWN, *options) for _ in range(6)),
                                             key=lambda result: result.cpu_seconds)
    print("| Recordings | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    for name, result in results.items():
        print(f"| {name} | {result.seconds:.3f} | {result.cpu_seconds:.3f} | {result.megabytes:.0f} |")
    cpu = {name: result.cpu_seconds for name, result in results.items()}
    growth = cpu["1000 new"] / cpu["100 new"]
    print(f"\nTen times the new recordings take {growth:.1f} times the CPU.")
    known = max(cpu[f"{KNOWN} known"], cpu[f"{KNOWN} known, with a format file"])
    if growth > MOST_FOR_TEN_TIMES or known > MOST_SECONDS_KNOWN:
        sys.exit(f"missed: at most {MOST_FOR_TEN_TIMES} times for ten, and {MOST_SECONDS_KNOWN} s for known ones")


if __name__ == "__main__":
    main()
