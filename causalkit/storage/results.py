"""The JSON form of a result."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from causalkit.algorithm import Algorithm, AlgorithmLike
from causalkit.analysis.stability.stability import Stability
from causalkit.data.data import Data
from causalkit.errors import CausalKitError, DataError, PartError, listed
from causalkit.experiments.changes import changes_in
from causalkit.experiments.usual import usual
from causalkit.graph.draws import Draws
from causalkit.graph.formats.saved import graph_from_dict, graph_to_dict
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.graph.names import in_name_order
from causalkit.output import PathLike, check_target, write_file
from causalkit.parts.trace import Trace
from causalkit.storage.migration import FORMAT, READABLE, migrated_result
from causalkit.storage.plain import from_plain, to_plain, warn_if_unregistered
from causalkit.storage.tables import checked_options, read_again
from causalkit.storage.variables import data_from_dict, moments_to_dict, variables_to_dict

_OPENING = b'{"format"'
_SHARES = ("forward", "backward", "undecided")


def to_dict(
    graph: Graph,
    chosen: AlgorithmLike,
    algorithm: Algorithm,
    seed: int,
    knowledge: Knowledge,
    data: Data | None,
    trace: Trace,
    table_options: dict[str, Any],
    versions: dict[str, str],
    stability: Stability | None,
) -> dict[str, Any]:
    """A result's fields as JSON values."""
    warn_if_unregistered(chosen)
    names = in_name_order(graph.nodes)
    return {
        "format": FORMAT,
        **graph_to_dict(graph),
        "notes": list(trace.notes),
        "assumptions": list(trace.assumptions),
        "complete": trace.complete,
        "score": trace.score,
        "algorithm": None if isinstance(chosen, Algorithm) else to_plain(chosen),
        "recipe": to_plain(algorithm),
        "seed": seed,
        "table": checked_options(table_options),
        "versions": dict(versions),
        "knowledge": knowledge.to_dict(),
        "ties": [[names[a], names[b]] for a, b in trace.ties],
        "remarks": [[names[a], names[b], list(said)] for (a, b), said in trace.remarks.items()],
        "probabilities": None
        if trace.probabilities is None
        else [
            {"source": names[a], "target": names[b], **dict(zip(_SHARES, shares, strict=True))}
            for (a, b), shares in trace.probabilities.items()
        ],
        "marks": None
        if trace.marks is None
        else [[names[a], names[b], dict(shares)] for (a, b), shares in trace.marks.items()],
        "graphs": trace.graphs and trace.graphs.to_dict(),
        "curved": list(trace.curved),
        "details": json.loads(json.dumps(trace.details, default=_as_list)),
        "screened": trace.screened,
        "within": trace.within and graph_to_dict(trace.within),
        "stability": stability and stability.to_dict(),
        "variables": data and variables_to_dict(data),
        "moments": data and moments_to_dict(usual(data, changes_in(trace.details))),
    }


def _as_list(value: object) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise PartError(f"The search's details cannot be saved: {value!r} is no JSON value.")
    return value.tolist()


def write(path: PathLike, saved: dict[str, Any], inputs: list[str]) -> None:
    """Write a result, but over no other sort of file: a loaded one knows no table's path."""
    check_target(path, inputs)
    target = Path(path)
    if target.suffix.lower() != ".json" and target.is_file() and os.access(target, os.R_OK):
        with target.open("rb") as file:
            if not _OPENING.startswith(file.read(len(_OPENING))):
                raise CausalKitError(f"Will not write over {path}: it is not a saved result.")
    write_file(path, json.dumps(saved) + "\n")


def read(path: PathLike, data: Any) -> dict[str, Any]:
    """A result's fields, from a file."""
    try:
        return from_dict(json.loads(Path(path).read_bytes()), data)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not a saved result, as it is not JSON: {error}.") from error
    except CausalKitError as error:
        raise type(error)(f"{path}: {error}") from error


def from_dict(saved: Any, data: Any) -> dict[str, Any]:
    """A result's fields, from JSON values."""
    if not isinstance(saved, dict) or "format" not in saved:
        raise DataError("This is not a saved result: it has no 'format'.")
    if saved["format"] not in READABLE:
        raise DataError(
            f"This result has format {saved['format']!r}, and this version of causalkit reads "
            f"formats up to {FORMAT}. Upgrade causalkit."
        )
    try:
        fields = _fields(migrated_result(saved))
    except (AttributeError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"This result is damaged: {type(error).__name__}: {error}.") from error
    if data is not None:
        table, nodes = read_again(data, fields["table_options"]), fields["graph"].nodes
        if absent := sorted(set(nodes).difference(table.names)):
            raise DataError(f"The table lacks these variables of the result: {listed(absent)}.")
        fields["data"] = table.select(nodes)
    if saved.get("stability"):
        fields["stability"] = Stability.from_dict(saved["stability"], fields["data"])
    return fields


def _fields(saved: dict[str, Any]) -> dict[str, Any]:
    graph = graph_from_dict(saved)
    at = {name: index for index, name in enumerate(in_name_order(graph.nodes))}
    trace = Trace(
        notes=list(map(str, saved["notes"])),
        assumptions=list(map(str, saved["assumptions"])),
        remarks={(at[a], at[b]): list(map(str, said)) for a, b, said in saved["remarks"]},
        ties=[(at[a], at[b]) for a, b in saved["ties"]],
        graphs=Draws.from_dict(saved["graphs"]) if saved.get("graphs") else None,
        curved=list(map(str, saved.get("curved", ()))),
        details=dict(saved["details"]),
        screened=saved["screened"],
        within=saved["within"] and graph_from_dict(saved["within"]),
        score=saved["score"],
        complete=bool(saved["complete"]),
    )
    if saved["probabilities"] is not None:
        trace.probabilities = {}
        for each in saved["probabilities"]:
            there, back, line = (float(each[key]) for key in _SHARES)
            trace.probabilities[at[each["source"]], at[each["target"]]] = there, back, line
    if saved.get("marks") is not None:
        trace.marks = {
            (at[a], at[b]): {str(mark): float(share) for mark, share in shares.items()}
            for a, b, shares in saved["marks"]
        }
    algorithm = from_plain(saved["recipe"])
    if not isinstance(algorithm, Algorithm):
        raise ValueError("its recipe names no search")
    table_options = checked_options(saved["table"])
    return {
        "graph": graph,
        "chosen": from_plain(saved["algorithm"]) or algorithm,
        "algorithm": algorithm,
        "seed": int(saved["seed"]),
        "knowledge": Knowledge(**saved["knowledge"]),
        "data": data_from_dict(saved, graph.nodes, table_options),
        "trace": trace,
        "table_options": table_options,
        "versions": dict(saved["versions"]),
    }
