"""Each edge's mechanism as a picture: a curve with its band, or levels side by side."""

from typing import Any

import numpy as np

from causalkit.analysis.fit.response import Response
from causalkit.analysis.fit.response import response as response_of
from causalkit.errors import CausalKitError, DataError
from causalkit.graph.graph import Graph
from causalkit.output import printable
from causalkit.report.numbers import amount, percent
from causalkit.report.page.budget import affordable
from causalkit.report.page.charts import curve, on_one_scale
from causalkit.report.page.contents import Contents
from causalkit.report.page.effects import written
from causalkit.report.svg import to_svg

_MOST_CHARTS, _MOST_LEVELS = 6, 24  # the levels of the effect, and of the cause


def mechanism_facts(contents: Contents) -> dict[str, Any]:
    """The "mechanisms" by the key of each edge, and what to say of an "undrawn" one."""
    graph = contents.graph if isinstance(contents.fit, str) else contents.fit.dag
    edges = contents.evidence.strongest_first(contents.edges)
    arrows = {x[1::-1] if graph.mark(*x[:2]) == "<--" else x[:2]: x for x in edges}
    found = {
        contents.key(*edge[:2]): {"charts": [], "notes": ["Neither acts on the other."]}
        for edge in edges
        if edge.mark == "<->"
    }
    arrows = {pair: edge for pair, edge in arrows.items() if edge.mark != "<->"}
    for cause, effect in contents.counting("mechanisms", affordable(contents, arrows)):
        edge = arrows[cause, effect]
        try:
            answer = _mechanism(contents, graph, cause, effect, edge.mark != "-->")
        except CausalKitError as error:
            answer = {"charts": [], "notes": [printable(str(error))]}
        found[contents.key(*edge[:2])] = answer
    return {"mechanisms": found, "undrawn": "It has no picture on this page."}


def _mechanism(
    contents: Contents, graph: Graph, cause: str, effect: str, supposed: bool
) -> dict[str, Any]:
    """`graph` is the fitted DAG. Where no DAG fits, each family can still be drawn by itself."""
    others = [name for name in graph.parents(effect) if name != cause]
    if not isinstance(contents.fit, str):
        response = contents.fit.response(cause, effect)
    elif contents.usual and (
        contents.usual.has_rows or (contents.usual.has_moments and not contents.usual.unordered)
    ):
        x, y, *given = map(contents.usual.names.index, (cause, effect, *others))
        response = response_of(contents.usual, x, y, given)
    else:
        raise DataError(contents.fit)
    side_by_side = isinstance(response.grid[0], str) or len(response.grid) <= 2
    charts = []
    for at in range(min(response.mean.shape[1], _MOST_CHARTS)):
        title = f"Average {effect}"
        if response.levels:
            title = f"Chance that {effect} is {written(response.levels[at])}"
        chart = _levels(response, at) if side_by_side else _curve(response, at, cause)
        charts.append({"title": printable(f"{title}, by {cause}"), **chart})
    held = ", with its other causes held as they are" * bool(others)
    shown = "bars are 95% intervals" if side_by_side else "band is a 95% interval"
    notes = [f"The {shown} for {effect}{held}."]
    if supposed:
        notes.append(f"The direction is open: this supposes that {cause} is the cause.")
    if contents.graph.kind == "pag":
        notes.append("It may include what hidden causes do, so it is no effect.")
    if len(response.levels) > _MOST_CHARTS or (side_by_side and len(response.grid) > _MOST_LEVELS):
        notes.append("Only the first levels are shown.")
    if contents.data and not contents.data.has_rows:
        notes.append("Without the table's rows, only a straight line can be fitted.")
    return {"charts": charts, "notes": list(map(printable, notes))}


def _curve(response: Response, at: int, cause: str) -> dict[str, Any]:
    mean, low, high = (each[:, at] for each in (response.mean, response.low, response.high))
    scene = curve(np.array(response.grid, dtype=float), mean, low, high, bool(response.levels))
    return {"svg": to_svg(scene, "A curve with its band"), "axis": printable(cause)}


def _levels(response: Response, at: int) -> dict[str, Any]:
    columns = (each[:_MOST_LEVELS, at] for each in (response.mean, response.low, response.high))
    figures, form = np.column_stack(list(columns)).tolist(), percent if response.levels else amount
    rows = [
        [written(level), "{} ({} to {})".format(*map(form, values)), places]
        for level, values, places in zip(
            response.grid, figures, on_one_scale(figures), strict=False
        )
    ]
    return {"rows": rows}
