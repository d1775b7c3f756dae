"""What we rely on in polars, and where it cannot be relied on."""

import os
import subprocess
import sys

import polars as pl
import pytest


def test_collect_batches_gives_every_row_in_order_and_in_bounded_pieces():
    """polars calls it unstable. causalkit/data/io/columnar.py streams every lazy frame by it."""
    frame = pl.LazyFrame({"i": range(1000)})
    assert hasattr(frame, "collect_batches"), "polars has dropped LazyFrame.collect_batches"
    batches = list(frame.collect_batches(chunk_size=300))
    assert [len(each) for each in batches] == [300, 300, 300, 100], "chunk_size has changed"
    assert pl.concat(batches)["i"].to_list() == list(range(1000)), "the order is no longer kept"


FORKING = """
import multiprocessing, sys, polars as pl

def read(source):
    import causalkit as ck
    try:
        return ck.Data.read(source).unordered
    except ck.DataError as error:
        return str(error)

table = {"x": [at * at % 11 for at in range(30)], "site": list("xyz") * 10}
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(read, [sys.argv[1]]).get(60))
USE
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(read, [table]).get(60))
    print(pool.apply_async(read, [sys.argv[1]]).get(60))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.parametrize("use", ["read(sys.argv[1])", "pl.read_csv(sys.argv[1])"])
def test_a_forked_worker_answers_or_refuses_and_never_hangs(use, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("x,site\n" + "".join(f"{at * at % 11},{'xyz'[at % 3]}\n" for at in range(30)))
    command = [sys.executable, "-c", FORKING.replace("USE", use), path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    before_use, from_memory, from_file = done.stdout.splitlines()
    assert before_use == from_memory == "('site',)"
    assert from_file == "('site',)" or "get_context('spawn')" in from_file
