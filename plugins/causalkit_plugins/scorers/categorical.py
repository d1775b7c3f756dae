"""The mechanisms of a discrete child, each as a scorer of its own. `auto` mixes them."""

from typing import ClassVar, Literal

import attrs

import causalkit as ck
from causalkit_plugins.scorers.edge_code import EdgeCode
from causalkit_plugins.scorers.mixture import mixed


@attrs.frozen
class TableMml:
    """Message length with a full table of probabilities for each discrete child.

    The table's Dirichlet prior has an uncertain concentration, which is averaged over. Ordered
    parents are cut into `bins` intervals. A continuous child has its regression, as in `mml`.
    """

    bins: int = ck.bounded(3, at_least=2, at_most=1000)

    kinds: ClassVar = ck.ANY_KIND
    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Compiled:
        from causalkit_plugins.scorers.conditional.scorer import by_message, by_tables

        model = data.view(by_message)
        lines = model.taking(~model.encoding.discrete).compiled(EdgeCode(data.p))
        tables = by_tables(model, self.bins, fine=True).compiled()
        return _either("mml-table", data, lines, tables)


@attrs.frozen
class LogitMml:
    """Message length with an additive logit model for each discrete child.

    In the `form` "labels", each parent moves the odds of each level freely. In "order" it moves
    them along the levels' normal scores, and in "line" along their values, which for a count is
    Poisson regression with a free shape. Unordered children always have labels. Each slope has the
    prior N(0, slope^2). A continuous child has its regression, as in `mml`.
    """

    form: Literal["labels", "order", "line"] = "labels"
    slope: float = ck.bounded(1.0, above=0)

    kinds: ClassVar = ck.ANY_KIND
    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.Compiled:
        from causalkit_plugins.scorers.conditional.scorer import by_message, regressions
        from causalkit_plugins.scorers.discrete.logit import Logit, suits

        model = data.view(by_message)
        own = suits(model.encoding, self.form)
        forms = [Logit(data, self.form, own, self.slope)]
        forms.append(Logit(data, "labels", suits(model.encoding, "labels") & ~own, self.slope))
        logits = (each.compiled() for each in forms if each.takes.any())
        return _either("mml-logit", data, regressions(model).compiled(EdgeCode(data.p)), *logits)


def _either(name: str, data: ck.Data, *parts: ck.Compiled) -> ck.Compiled:
    """Parts that take different families, so that it costs nothing to say which."""
    from causalkit_plugins.scorers.encoding.holes import allowing_for_holes

    bound = [ck.BoundScorer(name, each, data) for each in parts]
    return allowing_for_holes(name, mixed(bound, [1.0] * len(bound)), data)
