"""Reading a family's fit out of a compiled scorer's workspace."""

from collections.abc import Iterable

import attrs

import causalkit as ck


class Probe:
    """It prices through the entry that searches use, so that no kernel is compiled twice."""

    def __init__(self, scorer: ck.Compiled, data: ck.Data) -> None:
        self.workspace = workspace = scorer.workspace()
        self._scorer, self._data = attrs.evolve(scorer, workspace=lambda: workspace), data

    def cost(self, child: int, parents: Iterable[int]) -> float:
        """The family's fit stays in `workspace`."""
        return float(self._scorer(ck.Families.of(self._data, [child], [sorted(parents)]))[0])
