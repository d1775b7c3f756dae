"""The experiment or site that each row comes from, and what was set from outside there."""

from collections.abc import Mapping
from typing import Self

import attrs
import numpy as np

from causalkit.arrays import Ints


@attrs.frozen(eq=False)
class Environments:
    """A table's experiments or sites, as `data.environments` holds them.

    Attributes:
        labels: Their names.
        codes: For each row, the position of its label.
        targets: By label, the variables that were set from outside. Those of an environment that
            is not here are unknown.

    Example:
        >>> table = {"arm": ["a", "a", "b", "b"], "dose": [1, 2, 8, 9], "pain": [7, 5, 2, 3]}
        >>> found = ck.Data.read(table, environment="arm", targets={"b": ["dose"]}).environments
        >>> found.labels, found.codes.tolist(), found.targets
        (('a', 'b'), [0, 0, 1, 1], {'b': ('dose',)})
    """

    labels: tuple[str, ...]
    codes: Ints
    targets: Mapping[str, tuple[str, ...]]

    @property
    def counts(self) -> Ints:
        """The number of rows in each."""
        return np.bincount(self.codes, minlength=len(self.labels))

    def take(self, rows: Ints) -> Self:
        """Those of some rows. A label stays, even if it has no row left."""
        return attrs.evolve(self, codes=self.codes[rows])
