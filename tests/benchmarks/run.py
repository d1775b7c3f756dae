"""Runs the benchmarks, each in a process of its own, and prints Markdown.

With no arguments it runs them all. Each argument is a module, then any arguments of its own, as in
`run.py "order 200/0" filtering`.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

SPEED = [
    "order",
    "constraint",
    "constraint slow",
    "classics",
    "confounded",
    "filtering",
    "averaging",
    "tables",
    "bootstrap",
    "categorical",
    "reading",
    "extension",
    "interventions",
    "series",
]
OTHERS = [
    "curves",
    "surveys",
    "effects",
    "dependent",
    "analysis",
    "overheads",
    "growth",
    "scaling",
    "accuracy",
    "real",
    "trust",
    "tradeoff",
    "set_aside",
]


def main(commands):
    for command in commands:
        name, *arguments = command.split()
        print(f"\n## {command}", flush=True)
        start = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{command} failed.")
        seconds, peak = time.perf_counter() - start, usage.ru_maxrss / 1e6
        print(
            f"\nThis took {seconds:.0f} s, and {peak:.2f} GB at its peak with any peer.", flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1:] or SPEED + OTHERS)
