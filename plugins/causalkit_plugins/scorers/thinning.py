"""Keeping a pass over a long table short."""


def thinned(rows: int, most: int) -> slice:
    """Every k-th of so many rows, for the least k that leaves at most `most`."""
    return slice(None, None, max(-(-rows // most), 1))
