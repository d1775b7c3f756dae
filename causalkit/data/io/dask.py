"""Dask data frames: each partition is scanned where it lives, and the scans merge in a tree."""

from typing import Any

import attrs
import dask

from causalkit.data.io.frames import open_pandas, pandas_block
from causalkit.data.reading import Reading
from causalkit.data.scan import Scan
from causalkit.data.table import Block, Table

_STRIDE = 2**32  # between the row numbers that partitions draw their tickets by


def open_dask(frame: Any, reading: Reading) -> Table:
    def partitions(wanted: list[int]) -> list[Any]:
        convert = dask.delayed(lambda part: pandas_block(part, wanted, reading))
        return [convert(part) for part in frame.to_delayed()]

    return attrs.evolve(
        open_pandas(frame, reading),
        blocks=lambda wanted: (part.compute() for part in partitions(wanted)),
        partitions=partitions,
        place="in row {} of a partition (counting from 0)",
        in_memory=False,
    )


def scan_partitions(
    blocks: list[Any], labelled: frozenset[int], room: float, seed: int
) -> Scan | None:
    """Run on the current Dask scheduler. Only moments and a sample of rows come back."""

    def scan(block: Block, start: int) -> Scan | None:
        return Scan.of(block, labelled, room, seed, start) if len(block.values) else None

    scans = [dask.delayed(scan)(block, at * _STRIDE) for at, block in enumerate(blocks)]
    while len(scans) > 1:
        scans = [dask.delayed(_merged)(*scans[at : at + 2]) for at in range(0, len(scans), 2)]
    whole: Scan | None = scans[0].compute()
    return whole


def _merged(first: Scan | None, later: Scan | None = None) -> Scan | None:
    return first.merged(later) if first and later else first or later
