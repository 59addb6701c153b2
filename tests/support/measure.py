"""Time and memory of commands, for the benchmarks."""
import collections
import os
import statistics
import subprocess
import sys
import time

Result = collections.namedtuple("Result", "seconds megabytes output cpu_seconds")


def measure(command, env=None):
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=env) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command[0]} ended with wait status {status}")
    return Result(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6, output,
                  usage.ru_utime + usage.ru_stime)


def race(commands, repeats, env=None):
    """Every run of each named command. They take turns, so that a busy spell slows them alike."""
    rounds = [{name: measure(command, env) for name, command in commands.items()} for _ in range(repeats)]
    return {name: [results[name] for results in rounds] for name in commands}


def paired_ratio(runs, others):
    """The lower quartile, the median and the upper quartile of the ratios of times within a round."""
    return statistics.quantiles([run.seconds / other.seconds for run, other in zip(runs, others)], n=4)
