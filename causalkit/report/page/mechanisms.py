"""Each edge's mechanism as a picture: a curve with its band, or levels side by side."""

from typing import Any

import numpy as np

from causalkit.analysis.fit import Fit
from causalkit.analysis.fit.response import Response
from causalkit.errors import CausalKitError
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
    if isinstance(fit := contents.fit, str):
        return {"mechanisms": {}, "undrawn": printable(f"It has no picture. {fit}")}
    edges = sorted(contents.edges, key=lambda edge: -(contents.evidence.size(edge) or 0.0))
    arrows = {x[:2] if fit.dag.mark(*x[:2]) == "-->" else x[1::-1]: x for x in edges}
    found = {
        contents.key(*edge[:2]): {"charts": [], "notes": ["Neither acts on the other."]}
        for edge in edges
        if edge.mark == "<->"
    }
    arrows = {pair: edge for pair, edge in arrows.items() if edge.mark != "<->"}
    for cause, effect in affordable(contents, arrows):
        edge = arrows[cause, effect]
        try:
            answer = _mechanism(fit, cause, effect, edge.mark != "-->")
        except CausalKitError as error:
            answer = {"charts": [], "notes": [printable(str(error))]}
        found[contents.key(*edge[:2])] = answer
    return {"mechanisms": found, "undrawn": "It has no picture on this page."}


def _mechanism(fit: Fit, cause: str, effect: str, supposed: bool) -> dict[str, Any]:
    response = fit.response(cause, effect)
    side_by_side = isinstance(response.grid[0], str) or len(response.grid) <= 2
    charts = []
    for at in range(min(response.mean.shape[1], _MOST_CHARTS)):
        title = f"Average {effect}"
        if response.levels:
            title = f"Chance that {effect} is {written(response.levels[at])}"
        chart = _levels(response, at) if side_by_side else _curve(response, at, cause)
        charts.append({"title": printable(f"{title}, by {cause}"), **chart})
    held = ", with its other causes held as they are" * (len(fit.dag.parents(effect)) > 1)
    shown = "bars are 95% intervals" if side_by_side else "band is a 95% interval"
    notes = [f"The {shown} for {effect}{held}."]
    if supposed:
        notes.append(f"The direction is open: this supposes that {cause} is the cause.")
    if fit.graph.kind == "pag":
        notes.append("It may include what hidden causes do, so it is no effect.")
    if len(response.levels) > _MOST_CHARTS or (side_by_side and len(response.grid) > _MOST_LEVELS):
        notes.append("Only the first levels are shown.")
    if not fit.data.has_rows:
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
