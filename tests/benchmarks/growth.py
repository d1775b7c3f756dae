"""How the time and memory of `auto` grow with ten times the rows, or ten times the columns.

Each table is searched in a process of its own, whose kernels are loaded first. Arguments pick
kinds, and then sizes such as 1000x200.
"""

import os
import pickle
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import SEEDS, heading, row, timed, workload

import causalkit as ck
from causalkit.evaluation import random_network

KINDS = {
    "linear": {"noise": "gaussian"},
    "laplace": {"noise": "laplace"},
    "curves": {"types": ["number"], "curves": "smooth"},
    "categories": {"types": ["category"]},
    "mixed": {"types": ["number", "category", "scale", "flag"]},
}
SERIES = [[(10**4, 20), (10**5, 20), (10**6, 20)], [(1000, 20), (1000, 200), (1000, 2000)]]


def table_of(kind, rows, variables):
    if "types" in KINDS[kind]:
        return random_network(variables, seed=SEEDS[0], **KINDS[kind]).sample(rows, seed=SEEDS[0])
    return workload(variables, 4, rows, SEEDS[0], **KINDS[kind])[0]


def megabytes(field):
    """From Linux: VmRSS is the memory in use, and VmHWM its peak."""
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def search(kind, file):
    """Prints the seconds, and the megabytes that the process grew by."""
    ck.discover(table_of(kind, 1000, 15))
    table = pickle.loads(Path(file).read_bytes())
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = megabytes("VmRSS")
    print(timed(ck.discover, table)[0], megabytes("VmHWM") - before)


def main(*chosen):
    columns = ["Rows", "Variables", "Seconds", "Over the last", "MB of floats", "MB added"]
    heading("Ten times the table", "Kind", *columns)
    sizes = [each for each in chosen if each not in KINDS]
    with tempfile.TemporaryDirectory() as folder:
        for kind in [each for each in chosen if each in KINDS] or KINDS:
            for series in SERIES:
                last = None
                for rows, p in (x for x in series if not sizes or f"{x[0]}x{x[1]}" in sizes):
                    (file := Path(folder, "table")).write_bytes(
                        pickle.dumps(table_of(kind, rows, p))
                    )
                    command = [sys.executable, __file__, "--search", kind, file]
                    seconds, added = map(float, subprocess.check_output(command).split())
                    row(
                        kind,
                        rows,
                        p,
                        seconds,
                        seconds / last if last else "",
                        rows * p / 125e3,
                        added,
                    )
                    last = seconds


if __name__ == "__main__":
    os.environ["CAUSALKIT_COMPILE"] = "always"
    search(*sys.argv[2:]) if "--search" in sys.argv else main(*sys.argv[1:])
