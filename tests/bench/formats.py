#!/usr/bin/env python3
"""What the other formats' rules cost a Rolling Forcing log: a report with them, and with each switched off.

Both sides load a format file of the same size, so only the matching differs. Times are of the processor.
"""
import argparse
import os
import pathlib
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1]))
from support import genlog  # noqa: E402
from support.measure import measure  # noqa: E402
from support.program import BINARY  # noqa: E402

OTHER_FORMATS = ("stream-diffusion.yaml:", "torch-xla.yaml:", "mllog.yaml:", "distillation.yaml:", "trainers.yaml:",
                 "results.yaml:", "quality.yaml:")
MOST_RATIO = 1.05


def write_idle_rules(path, names):
    path.write_text("rules:\n" + "".join(f"- {{name: {name}, event: ignore, starts: '~', pattern: '(*FAIL)'}}\n"
                                         for name in names))
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=100)
    parser.add_argument("--repeats", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory, env = pathlib.Path(name), {**os.environ, "XDG_CONFIG_HOME": name}
        listing = subprocess.run([BINARY, "rules"], env=env, capture_output=True, text=True, check=True).stdout
        names = [row[0] for row in map(str.split, listing.splitlines()) if row[-1].startswith(OTHER_FORMATS)]
        if not names:
            sys.exit("`rftop rules` lists no rule of the other formats")
        log = genlog.write_big(directory / "big.log", options.megabytes)
        sides = [write_idle_rules(directory / "off.yaml", names),
                 write_idle_rules(directory / "on.yaml", ["idle-" + name for name in names])]
        rounds = [[measure([BINARY, "report", "-o", "json", "--format", side, log], env) for side in sides]
                  for _ in range(options.repeats)]
    if len({result.output for pair in rounds for result in pair}) != 1:
        sys.exit("the other formats' rules changed the report")
    # The pair with the median ratio: neighbouring runs share the machine's mood, where the two best may not.
    pairs = sorted(((off.cpu_seconds, on.cpu_seconds) for off, on in rounds), key=lambda pair: pair[1] / pair[0])
    without, with_them = pairs[len(pairs) // 2]
    print("| Work | Without the other formats | With them | Ratio |\n|---|---|---|---|")
    print(f"| Report of a {options.megabytes} MB log, {len(names)} more rules | {without:.3f} s | {with_them:.3f} s "
          f"| {with_them / without:.2f} |")
    if with_them / without > MOST_RATIO:
        sys.exit(f"missed: at most {MOST_RATIO} times as long")


if __name__ == "__main__":
    main()
