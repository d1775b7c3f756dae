"""The time to read clean files, and how that of each layout grows with its size.

To compare two versions, run `clean_files` with each on the path.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from harness import heading, row

import causalkit as ck

FOLDER = Path(tempfile.gettempdir()) / "causalkit-reading"


def numbers(n, p=10):
    values = np.random.default_rng(0).normal(50, 10, (n, p)).round(3)
    return pd.DataFrame(values, columns=[f"v{at}" for at in range(p)])


def mixed(n):
    return numbers(n).assign(
        id=[f"P{at}" for at in range(n)], site=np.resize(["north", "south", "east"], n)
    )


def csv(frame, **options):
    return lambda path: frame().to_csv(path, index=False, **options)


def edited(frame, old, new):
    return lambda path: path.write_text(frame().to_csv(index=False).replace(old, new))


def with_subtotals(n, label):
    frame = mixed(n)
    totals = frame.groupby(np.arange(n) // 100).sum(numeric_only=True).round(3).assign(id=label)
    return pd.concat([frame, totals.set_axis(totals.index * 100 + 99.5)]).sort_index()


def with_foot(n):
    return pd.concat([mixed(n), numbers(n).agg(["mean", "std", "count"]).reset_index(names="id")])


def with_note(n, note):
    return numbers(n).assign(note=np.resize([note, "two\nlines"], n))


def workbook(n, merged):
    frame = numbers(n).set_index([np.arange(n) // 10 % 7, np.arange(n)]) if merged else numbers(n)
    return lambda path: (
        frame.to_excel(path.with_suffix(".xlsx"), index=merged)
        or (path.with_suffix(".xlsx").rename(path))
    )


CLEAN = {
    "CSV, 1,000 x 10": csv(lambda: numbers(1000)),
    "CSV with text, 1,000 x 12": csv(lambda: mixed(1000)),
    "CSV, 20,000 x 10": csv(lambda: numbers(20_000)),
    "CSV, 500,000 x 20": csv(lambda: numbers(500_000, 20)),
    "CSV, 1,000 x 1,000": csv(lambda: numbers(1000, 1000)),
    "Quoted CSV with text, 100,000 x 12": csv(lambda: mixed(100_000), quoting=2),
    "Parquet, 1,000,000 x 20": lambda path: numbers(1_000_000, 20).to_parquet(path),
    "Workbook, 5,000 x 10": lambda path: workbook(5000, False)(path),
}
LAYOUTS = {
    "Plain": lambda n: csv(lambda: numbers(n)),
    "Tabs, with spaces in cells": lambda n: csv(
        lambda: numbers(n).assign(site=np.resize(["Site 1", "Site 2"], n)), sep="\t"
    ),
    "Cells of two lines": lambda n: csv(lambda: with_note(n, "1 High St\nTown")),
    "And bare quotes": lambda n: edited(lambda: with_note(n, "5 inch"), " inch", '" pipe'),
    "And R's escapes": lambda n: edited(lambda: with_note(n, 'a "b"'), '""b""', '\\"b\\"'),
    "Mean, SD and N at the foot": lambda n: csv(lambda: with_foot(n)),
    "Labelled subtotals": lambda n: csv(lambda: with_subtotals(n, "Subtotal")),
    "Unlabelled subtotals": lambda n: csv(lambda: with_subtotals(n, "")),
    "SPSS": lambda n: lambda path: pyreadstat.write_sav(numbers(n), path, row_compress=True),
    "Workbook with merged cells": lambda n: lambda path: workbook(n, True)(path),
}


def saved(name, write):
    """Files are kept between runs, since they take longer to write than to read."""
    path = FOLDER / "".join(filter(str.isalnum, name))
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        write(path)
    return path


def milliseconds(path, budget=0.5):
    """The least time to the correlations, of the reads that fit in the budget: two or more."""
    times = []
    while len(times) < 2 or sum(times) < budget:
        start = time.perf_counter()
        data = ck.Data.read(path)
        assert data.select([name for name in data.names if name[0] == "v"]).correlation.size
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def clean_files():
    heading("Clean files", "File", "ms")
    for name, write in CLEAN.items():
        row(name, milliseconds(saved(name, write)))


def layouts():
    heading("Ten times the rows", "Layout", "20,000 rows (ms)", "200,000 rows (ms)", "Ratio")
    for name, writer in LAYOUTS.items():
        usual, large = (
            milliseconds(saved(f"{name}{n}", writer(n)), 0.2) for n in (20_000, 200_000)
        )
        row(name, usual, large, large / usual)


def main():
    clean_files()
    layouts()


if __name__ == "__main__":
    globals()[sys.argv[1] if len(sys.argv) > 1 else "main"]()
