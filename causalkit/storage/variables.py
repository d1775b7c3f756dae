"""What a saved result keeps of its table: kinds, levels and moments, and never a row."""

from typing import Any

import attrs
import numpy as np

from causalkit.data.data import Data
from causalkit.data.limits import FEWEST_ROWS
from causalkit.data.structure import Structure
from causalkit.data.table import Levels
from causalkit.data.views.moments import Moments

MOST_STORED = 500  # variables; the moments of more would dwarf the rest of the file
_MOST_ROWS = 2**53  # the whole numbers that a float holds
_ROUNDING = 1e-6  # what single precision can take from an eigenvalue of a correlation matrix


def variables_to_dict(data: Data) -> dict[str, Any]:
    return {
        "rows": data.rows_used,
        "kinds": dict(data.kinds),
        "levels": {name: list(labels) for name, labels in data.levels.items() if labels},
        "declared_numeric": list(data.declared_numeric),
        "adjusted": list(data.adjusted_names),
        "left_out": dict(data.left_out_because),
        "tiers": [list(tier) for tier in data.tiers],
        "structure": {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in attrs.asdict(data.structure).items()
        },
    }


def moments_to_dict(data: Data) -> dict[str, Any] | None:
    """None if the table has no moments, or too many."""
    if data.p > MOST_STORED or not data.has_moments:
        return None
    return {
        "n": data.n,
        "mean": None if data.mean is None else data.mean.tolist(),
        "sd": data.sd.tolist(),
        "correlation": [row[:index].tolist() for index, row in enumerate(data.correlation)],
    }


def data_from_dict(
    saved: dict[str, Any], names: tuple[str, ...], options: dict[str, Any]
) -> Data | None:
    """The table of a saved result. A value that no table can have raises a built-in error."""
    if (kept := saved["variables"]) is None:
        return None
    labelled = {}
    for name in names:
        if (kind := kept["kinds"][name]) != "number":
            labels = texts(kept["levels"][name], "levels")
            if kind not in ("category", "ordinal") or not 1 < len(set(labels)) == len(labels):
                raise ValueError(f"the kind or the levels of {name!r} are not valid")
            labelled[name] = Levels(labels, kind == "ordinal")
    data = Data(
        names,
        left_out_because={name: str(why) for name, why in kept["left_out"].items()},
        ranked=options.get("transform") == "rank",
        declared_numeric=texts(kept["declared_numeric"], "declared_numeric"),
        adjusted_names=texts(kept["adjusted"], "adjusted"),
        tiers=tuple(texts(tier, "a tier") for tier in kept.get("tiers", ())),
        structure=_structure(kept.get("structure", {})),
        labelled=labelled,
        given=None if saved["moments"] is None else _moments(saved["moments"], len(names)),
        saved_rows=_count(kept["rows"], 1),
    )
    if data.unordered and data.moments_made:
        raise ValueError("it has moments, though some categories have no order")
    if not data.copies.keys() <= set(names):
        raise ValueError("its lagged copies are not among its variables")
    return data


def _structure(saved: dict[str, Any]) -> Structure:
    lists = (texts(saved.get(key, []), key) for key in ("time", "removed", "fixed", "calendar"))
    subject, weights = (saved.get(key) and str(saved[key]) for key in ("subject", "weights"))
    return Structure(subject, next(lists), weights, *lists)


def texts(given: Any, what: str) -> tuple[str, ...]:
    """A saved list of strings."""
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise TypeError(f"{what} must be a list of texts")
    return tuple(given)


def _count(given: Any, least: int) -> int:
    if not isinstance(given, int) or not least <= given <= _MOST_ROWS:
        raise ValueError(f"{str(given)[:40]} is no number of rows")
    return given


def _moments(saved: dict[str, Any], p: int) -> Moments:
    correlation = np.eye(p)
    for index in range(p):
        row = np.array(saved["correlation"][index], dtype=float).reshape(index)
        correlation[index, :index] = correlation[:index, index] = row
    sd = np.array(saved["sd"], dtype=float).reshape(p)
    mean = None if saved["mean"] is None else np.array(saved["mean"], dtype=float).reshape(p)
    in_range = (np.abs(correlation) < 1 + _ROUNDING).all() and ((sd > 1e-150) & (sd < 1e150)).all()
    if not in_range or (mean is not None and not np.isfinite(mean).all()):
        raise ValueError("its moments are out of range")
    if np.linalg.eigvalsh(correlation)[0] < -_ROUNDING * p:
        raise ValueError("no table can have its correlations")
    return Moments(_count(saved["n"], FEWEST_ROWS), correlation, sd, mean)
