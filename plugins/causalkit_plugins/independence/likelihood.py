"""Likelihood-ratio tests, for categories and for any mix of columns."""

from typing import ClassVar

import attrs
import numpy as np

import causalkit as ck
from causalkit_plugins.independence.fisher import FisherZ


@attrs.frozen
class GSquared:
    """The G² test of categories, which asks whether the counts in each stratum look independent.

    G² = 2 Σ observed ln(observed / expected) is referred to chi-square. A stratum adds (rows - 1)
    (columns - 1) degrees of freedom, counting only the levels that occur in it. With under five
    rows a cell it rejects far too often: `likelihood-ratio` does not.
    """

    kinds: ClassVar = ("category", "ordinal")

    def prepare(self, data: ck.Data) -> ck.IndependenceTest:
        from causalkit_plugins.independence.ratios import Ratios

        none = np.zeros(data.p, dtype=np.int64)
        return Ratios(data.view(ck.codes_of), ck.Blocks.empty(data.p), none, none, permuted=False)


@attrs.frozen
class LikelihoodRatio:
    """The test that suits the columns: Fisher's z on numbers, G² on categories, Wilks' Λ on both.

    Flags and mostly-zero columns count as categories, and scales as numbers. G² takes its exact
    mean under independence as its degrees of freedom, so that sparse tables keep the test's level.
    Where cells were filled, each statistic is scaled down to the rows that were seen.
    """

    kinds: ClassVar = ck.ANY_KIND

    def prepare(self, data: ck.Data) -> ck.IndependenceTest:
        from causalkit_plugins.scorers.encoding.table import encoding_of, is_linear

        if is_linear(data):
            return FisherZ().prepare(data)
        from causalkit_plugins.independence.ratios import Ratios

        encoding = data.view(encoding_of)
        blocks, tabled = encoding.blocks, encoding.tabled
        widths, freedom = (
            np.where(tabled, each[: data.p], 1) for each in (blocks.widths, blocks.freedom)
        )
        return Ratios(encoding.coarse, blocks, widths, freedom, permuted=True)


@attrs.frozen
class Curves:
    """A test for relations that need not be straight, such as y = x².

    The given variables act by smooth curves that add up. What they leave of x is then regressed on
    a line in y, and on a curve; and y likewise on x. The three p-values are combined by Bonferroni.
    Queries with no continuous column go to `likelihood-ratio`.
    """

    kinds: ClassVar = ck.ANY_KIND
    needs_rows: ClassVar = True

    def prepare(self, data: ck.Data) -> ck.IndependenceTest:
        from causalkit_plugins.independence.curved import CurvedRatios

        return CurvedRatios(data, ck.bind("test", LikelihoodRatio(), data))
