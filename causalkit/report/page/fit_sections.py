"""The parts of the page that come from fitting the graph: its equations, and its fit."""

import math
from collections.abc import Iterator

from causalkit.analysis.effects import ROUNDING
from causalkit.analysis.fit import Fit
from causalkit.analysis.fit.independences import Independence
from causalkit.analysis.fit.searched import SearchedFit
from causalkit.analysis.wording import counted
from causalkit.report.markup import Markup, bullets, name, row, table, tag
from causalkit.report.numbers import amount, number, p_value, span
from causalkit.report.page.contents import Contents
from causalkit.report.page.trust import CONVENTIONS, fit_check, indices_met


def fit_sections(contents: Contents) -> dict[str, list[str]]:
    """By heading. A graph that cannot be fitted gets the reason instead."""
    if isinstance(fit := contents.fit, str):
        return {
            "Equations": [tag("p", f"There are no equations. {fit}")],
            "Fit": [tag("p", "Without equations there is no fit to measure.")],
        }
    lead = tag("p", tag("b", fit_check(contents).words))
    return {
        "Equations": _equations(contents, fit),
        "Fit": [lead, *_indices(fit), *_contradictions(contents.contradictions)],
    }


def _in_units(value: float) -> str:
    return amount(value, 4)


def _equations(contents: Contents, fit: SearchedFit) -> list[str]:
    rows: list[Markup] = []
    for effect in contents.fitted:
        causes = fit.dag.parents(effect)
        if not fit.is_linear(effect):
            rows += _other_form(contents, fit, effect)
            continue
        cells = tag("td", *_formula(fit, effect, causes), colspan="4")
        rows.append(tag("tr", cells, tag("td", number(fit.r2[effect])), class_="equation"))
        for cause in causes:
            arrow = cause, effect
            chosen = tag("small", " (direction chosen)") * (fit.graph.mark(*arrow) != "-->")
            values = _in_units(fit.coefficients[arrow]), span(*fit.intervals[arrow])
            term = Markup(name(cause) + chosen)
            rows.append(row([term, *values, number(fit.standardised[arrow]), ""], class_="term"))
    if not rows:
        return [tag("p", "The graph has no edges, so there are no equations.")]
    lead = "Each variable is regressed on its causes. A coefficient is a direct effect."
    if fit.graph.kind == "pag":
        lead = "Each variable is regressed on its parents in one graph that the PAG stands for."
    elif fit.dag.edges != fit.graph.edges:
        lead += " These are the equations of one of the DAGs that the graph stands for."
    size = "Coefficient" if fit.graph.kind == "pag" else "Direct effect"
    heads = ["Equation and causes", size, "95% interval", "Standardised", "R²"]
    notes = contents.worded(note for note in fit.notes if note not in contents.found.notes)
    return [tag("p", lead), table(heads, rows), tag("div", bullets(notes), class_="aside")]


def _other_form(contents: Contents, fit: Fit, effect: str) -> Iterator[Markup]:
    """A table of probabilities, odds ratios or points on a curve."""
    form = tag("td", tag("b", name(effect)), f": {fit.mechanisms[effect]}", colspan="5")
    yield tag("tr", form, class_="equation")
    for term, text in map(contents.worded, fit.equation(effect)):
        cells = tag("td", term), tag("td", text, colspan="4", class_="words")
        yield tag("tr", *cells, class_="term")


def _formula(fit: Fit, effect: str, causes: list[str]) -> list[str]:
    intercept, spread = fit.intercepts.get(effect, 0.0), fit.data.select([effect]).sd[0]
    terms = [_in_units(intercept)] if abs(intercept) > ROUNDING * spread else []
    for cause in causes:
        value = fit.coefficients[cause, effect]
        sign = f" {'−' if value < 0 else '+'} " if terms else "−" * (value < 0)
        terms += [f"{sign}{_in_units(abs(value))} × ", name(cause)]
    return [tag("b", name(effect)), " = ", *terms, " + noise"]


def _as_phrase(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:].removesuffix(".")


def _indices(fit: Fit) -> list[str]:
    if not (met := indices_met(fit)):
        return [tag("p", "The usual indices of fit do not apply to this table.")]
    test = f"on {counted(fit.df, 'degree')} of freedom"
    if not math.isnan(p := fit.p_value):
        test += f", p {'= ' * (p >= 0.001)}{p_value(p)}"
    tiles = [] if math.isnan(fit.chi2) else [_tile("Chi-square", number(fit.chi2, ",.1f"), test)]
    for key, good in met.items():
        title, limit, side = CONVENTIONS[key]
        bound = f"{'below' if side > 0 else 'above'} {limit}"
        words = f"{'good' if good else 'poor'}: by convention it should be {bound}"
        tiles.append(
            _tile(title, number(getattr(fit, key), ".3f"), words, "passes" if good else "fails")
        )
    others = [("BIC", fit.bic, "lower is better, on the same table")]
    others += [
        (title, value, _as_phrase(words)) for value, title, _, words in fit.measures.values()
    ]
    tiles += [
        _tile(title, amount(value, 4), words)
        for title, value, words in others
        if not math.isnan(value)
    ]
    lead = "How closely the equations reproduce the table's correlations. A good fit does not show "
    return [
        tag("p", lead + "that the arrows are causal."),
        tag("dl", *tiles, class_="tiles"),
    ]


def _tile(title: str, value: str, words: str, level: str = "") -> Markup:
    return tag("div", tag("dt", title), tag("dd", value, tag("small", words)), class_=level)


def _contradictions(worst: list[Independence]) -> list[str]:
    if not worst:
        return []
    rows = [row([str(each), number(each.partial, ".3f"), p_value(each.p_value)]) for each in worst]
    return [
        tag("h3", "Independences that the data contradict most"),
        tag("p", "A small p-value, corrected for the number of tests, suggests a missing edge."),
        table(["Independent in the graph", "Partial correlation", "Corrected p"], rows),
    ]
