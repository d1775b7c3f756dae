"""polars, unless this process was forked from one in which its threads had started."""

from types import ModuleType


def polars() -> ModuleType:
    import polars as pl

    return pl
