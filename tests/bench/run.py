#!/usr/bin/env python3
"""Runs the benchmarks that are named, or all of them. Each prints its table and fails if it misses a target."""
import pathlib
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent


def main():
    known = sorted(path.stem for path in HERE.glob("*.py") if path.stem != "run")
    missed = []
    for name in sys.argv[1:] or known:
        if name not in known:
            sys.exit(f"There is no benchmark named {name}. Choose from: {' '.join(known)}")
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, HERE / f"{name}.py"]).returncode:
            missed.append(name)
    if missed:
        sys.exit(f"\nMissed a target or could not run: {' '.join(missed)}")


if __name__ == "__main__":
    main()
