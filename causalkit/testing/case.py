"""One input to a conformance check, and other forms of it that must give the same answers."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np
from hypothesis import strategies as st

from causalkit.data.data import Data
from causalkit.graph.knowledge import Knowledge
from causalkit.testing.sample import Sample
from causalkit.testing.strategies import knowledge, samples


@attrs.frozen(slots=False)
class Case(Sample):
    """Rows drawn from a model, with knowledge about its variables."""

    knowledge: Knowledge

    @cached_property
    def data(self) -> Data:
        return self.table()

    def reordered(self) -> Data:
        """The table with its columns in reverse, so that every pair changes places."""
        return self.table().select(self.model.names[::-1])

    @property
    def is_plain(self) -> bool:
        """Whether it is complete rows of plain numbers, which a covariance matrix can stand for."""
        return not self.holes and set(self.types.values()) == {"number"}

    def moments(self) -> Data:
        """The table without its rows."""
        covariance = self.data.correlation * np.outer(self.data.sd, self.data.sd)
        return Data.from_covariance(covariance, n=self.rows, names=self.model.names)

    @property
    def size(self) -> tuple[int, ...]:
        names, edges = self.model.names, self.model.graph.edges
        return len(names), self.holes, len(self.knowledge.names), len(edges)

    def __str__(self) -> str:
        rules = self.knowledge.to_dict()
        return Sample.__str__(self) + (f", and the knowledge {rules}" if rules else "")


@st.composite
def cases(draw: st.DrawFn, names: Sequence[str] | None, types: Sequence[str] | None) -> Case:
    """Complete rows of linear models, or else networks with these `types` and perhaps holes."""
    most = 6 if types is None else 4  # counting and filling holes take longer than regression
    sample = draw(samples(names, most, types, holes=types is not None))
    rules = draw(knowledge(sample.model.names))
    return Case(sample.model, sample.rows, sample.seed, sample.holes, rules)
