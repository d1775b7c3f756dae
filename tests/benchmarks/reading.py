"""The time to read clean files, and how that of each layout and kind of column grows with its size.

To compare two versions, run `clean_files` with each on the path.
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
from harness import SEEDS, heading, row, timed
from tables import process
from typed_tables import standard_network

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


def column_of(kind, n, rng):
    levels = {"category": 4, "category of 200 levels": 200, "category with holes": 4}
    if kind in levels:
        labels = pl.Series([f"level {at}" for at in range(levels[kind])])
        column = labels.gather(rng.integers(levels[kind], size=n))
        return column.set(pl.Series(rng.random(n) < 0.05), None) if "holes" in kind else column
    return {
        "number": lambda: rng.normal(size=n).round(4),
        "scale": lambda: rng.integers(1, 6, n),
        "count": lambda: rng.poisson(3, n),
        "flag": lambda: (rng.random(n) < 0.02).astype(int),
        "amount": lambda: (rng.lognormal(3, 1, n) * (rng.random(n) < 0.3)).round(2),
    }[kind]()


def file_of(kind, n, p, **options):
    rng = np.random.default_rng(SEEDS.start)

    def write(path):
        frame = pl.DataFrame({f"v{at}": column_of(kind, n, rng) for at in range(p)})
        frame.write_csv(path, **options)

    return saved(f"{kind}{n}x{p}{options}", write)


def alarm(path):
    network = standard_network("alarm")
    codes = network.values(10**6, SEEDS.start).astype(int).T
    labels = (pl.Series(name, network.levels[name]) for name in network.names[:20])
    pl.DataFrame([each.gather(at) for each, at in zip(labels, codes, strict=False)]).write_csv(path)


def categories():
    heading("A million rows of categories", "File", "How", "polars (s)", "Ours (s)", "Ratio")
    files = {
        "20 columns": file_of("category", 10**6, 20),
        "20 columns, quoted": file_of("category", 10**6, 20, quote_style="always"),
        "40 columns": file_of("category", 10**6, 40),
        "20 of alarm's columns": saved("alarm", alarm),
    }
    for name, path in files.items():
        theirs = ("-c", "import polars, sys; polars.read_csv(sys.argv[1])", path)
        ways = {
            "Data.read": lambda path=path: [timed(f, path)[0] for f in (pl.read_csv, ck.Data.read)],
            "causalkit check, whole process": lambda path=path, theirs=theirs: [
                process(*each)[0] for each in (theirs, ("-m", "causalkit", "check", path))
            ],
        }
        for way, both in ways.items():
            times = np.median([both() for _ in SEEDS], axis=0)
            row(name, way, *times, times[1] / times[0])


def kinds():
    sizes = [(100_000, 10), (1_000_000, 10), (5000, 200), (5000, 2000)]
    names = (f"{n:,} x {p:,}" for n, p in sizes)
    heading("CPU seconds (peak memory over that of the values)", "Kind of column", *names)
    categorical = ("category", "category with holes", "category of 200 levels")
    for kind in (*categorical, "number", "scale", "count", "flag", "amount"):
        cells = []
        for path in (file_of(kind, *size) for size in sizes):
            start = time.process_time()
            ck.Data.read(path)
            seconds = time.process_time() - start
            tracemalloc.start()
            size = ck.Data.read(path).values.nbytes
            cells.append(f"{seconds:.2f} ({tracemalloc.get_traced_memory()[1] / size:.1f})")
            tracemalloc.stop()
        row(kind, *cells)


def main():
    clean_files()
    layouts()
    categories()
    kinds()


if __name__ == "__main__":
    globals()[sys.argv[1] if len(sys.argv) > 1 else "main"]()
