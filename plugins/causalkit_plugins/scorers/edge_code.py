"""The cost of saying which pairs have an edge."""

import math

import attrs
import numpy as np

import causalkit as ck

# The density's prior is Beta(1, this), as if so many non-adjacent pairs had been seen. A flat
# prior puts as much weight on the one complete graph as on all of any other size, and a small table
# cannot overrule it.
NON_ADJACENT = 30


@attrs.frozen
class EdgeCode:
    """The nits needed to pick out so many edges among the pairs of `variables`.

    With no `density`, the message states that too. An edge then costs more the sparser the graph
    is, so a wide table collects no false ones.
    """

    variables: int
    density: float | None = None

    def __call__(self, edges: ck.Ints) -> ck.Floats:
        pairs = self.variables * (self.variables - 1) // 2
        if self.density is not None:
            return -edges * math.log(self.density) - (pairs - edges) * math.log1p(-self.density)
        counts, where = np.unique(edges, return_inverse=True)
        odds = [_log_beta(1 + each, NON_ADJACENT + pairs - each) for each in counts.tolist()]
        return np.asarray(_log_beta(1, NON_ADJACENT) - np.array(odds)[where])


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
