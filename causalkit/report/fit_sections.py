"""The parts of the page that come from fitting the graph: its equations, and its fit."""

import math

from causalkit.analysis.fit import Fit
from causalkit.analysis.wording import figure
from causalkit.data.data import Data
from causalkit.errors import CausalKitError
from causalkit.graph.graph import Graph
from causalkit.report.lettering import number
from causalkit.report.markup import Markup, bullets, name, row, table, tag

_NO_MOMENTS = (
    "This result was saved without its moments, as it has too many variables. Give the table too "
    "(--data, or data= in ck.Result.load)."
)


def fit_sections(data: Data | None, graph: Graph) -> dict[str, list[str]]:
    """By heading. A graph that cannot be fitted gets the reason instead."""
    try:
        if data is not None:
            fit = Fit(data, graph)
            return {"Equations": _equations(fit), "Fit": _indices(fit) + _contradictions(fit)}
        reason = _NO_MOMENTS
    except CausalKitError as error:
        reason = str(error)
    return {
        "Equations": [tag("p", f"There are no equations. {reason}")],
        "Fit": [tag("p", "Without equations there is no fit to measure.")],
    }


def _in_units(value: float) -> str:
    return figure(value).replace("-", "−", value < 0)


def _equations(fit: Fit) -> list[str]:
    rows = []
    for effect in map(fit.dag.nodes.__getitem__, fit.dag.to_pattern().causal_order()):
        if causes := fit.dag.parents(effect):
            cells = tag("td", *_formula(fit, effect, causes), colspan="4")
            rows.append(tag("tr", cells, tag("td", number(fit.r2[effect])), class_="equation"))
        for cause in causes:
            arrow = cause, effect
            chosen = tag("small", " (direction chosen)") * (fit.graph.mark(*arrow) == "---")
            values = map(_in_units, (fit.coefficients[arrow], fit.standard_errors[arrow]))
            term = Markup(name(cause) + chosen)
            rows.append(row([term, *values, number(fit.standardised[arrow]), ""], class_="term"))
    if not rows:
        return [tag("p", "The graph has no edges, so there are no equations.")]
    lead = "Each variable is regressed on its causes."
    if fit.dag.edges != fit.graph.edges:
        lead += " These are the equations of one of the DAGs that the graph stands for."
    heads = ["Equation and causes", "Coefficient", "Standard error", "Standardised", "R²"]
    return [tag("p", lead), table(heads, rows), tag("div", bullets(fit.notes), class_="aside")]


def _formula(fit: Fit, effect: str, causes: list[str]) -> list[str]:
    terms = [_in_units(fit.intercepts[effect])] if fit.intercepts else []
    for cause in causes:
        value = fit.coefficients[cause, effect]
        sign = f" {'−' if value < 0 else '+'} " if terms else "−" * (value < 0)
        terms += [f"{sign}{figure(abs(value))} × ", name(cause)]
    return [tag("b", name(effect)), " = ", *terms, " + noise"]


def _p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def _as_phrase(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:].removesuffix(".")


def _indices(fit: Fit) -> list[str]:
    test = f"on {fit.df:,} degrees of freedom"
    if not math.isnan(p := fit.p_value):
        test += f", p {'= ' * (p >= 0.001)}{_p_value(p)}"
    indices = [
        ("Chi-square", fit.chi2, ",.1f", test),
        ("RMSEA", fit.rmsea, ".3f", "by convention, good below 0.06"),
        ("CFI", fit.cfi, ".3f", "by convention, good above 0.95"),
        ("SRMR", fit.srmr, ".3f", "by convention, good below 0.08"),
        ("BIC", fit.bic, ",.1f", "lower is better, on the same table"),
        *(
            (title, value, ",.1f" if abs(value) >= 100 else ".4g", _as_phrase(meaning))
            for value, title, _, meaning in fit.measures.values()
        ),
    ]
    tiles = [
        tag("div", tag("dt", title), tag("dd", number(value, form), tag("small", words)))
        for title, value, form, words in indices
        if not math.isnan(value)
    ]
    lead = "How closely the equations reproduce the table's correlations. A good fit does not show "
    return [tag("p", lead + "that the arrows are causal."), tag("dl", *tiles, class_="tiles")]


def _contradictions(fit: Fit) -> list[str]:
    worst = fit.contradictions()
    if not worst:
        return []
    rows = [row([str(each), number(each.partial, ".3f"), _p_value(each.p_value)]) for each in worst]
    return [
        tag("h3", "Independences that the data contradict most"),
        tag("p", "A small p-value, corrected for the number of tests, suggests a missing edge."),
        table(["Independent in the graph", "Partial correlation", "Corrected p"], rows),
    ]
