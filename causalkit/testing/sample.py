"""A small simulated table, which can be made again in other units or with other labels."""

from functools import cached_property

import attrs
import numpy as np

from causalkit.arrays import Floats
from causalkit.data.data import Data
from causalkit.errors import DataError
from causalkit.evaluation.model import Model
from causalkit.evaluation.network import Network
from causalkit.evaluation.workloads import AS_DRAWN

_MISSING = 0.1  # the share of cells in a table with holes


@attrs.frozen(slots=False)
class Sample:
    """Rows drawn from a model."""

    model: Model | Network
    rows: int
    seed: int
    holes: bool

    @cached_property
    def types(self) -> dict[str, str]:
        if isinstance(self.model, Network):
            return self.model.types
        return dict.fromkeys(self.model.names, "number")

    def named(self, *types: str) -> list[str]:
        return [name for name, column in self.types.items() if column in types]

    def table(self, *, rescaled: bool = False, relabelled: bool = False) -> Data:
        """A new copy. Every other plain number may be in new units, or categories in new labels."""
        values, names = self._values.copy(), self.model.names
        if rescaled:
            at = [names.index(name) for name in self.named("number")[::2]]
            values[:, at] = values[:, at] * 1000 + 50
        if isinstance(self.model, Model):
            return Data.from_rows(values, names, **AS_DRAWN)
        import polars

        frame = polars.DataFrame(values, list(names), orient="row").fill_nan(None)
        for name in self.named("category"):
            count = len(self.model.levels[name])
            labels = {code: "abcdefgh"[(code + relabelled) % count] for code in range(count)}
            codes = polars.col(name).cast(polars.Int64)
            frame = frame.with_columns(codes.replace_strict(labels, return_dtype=polars.String))
        return Data.read(
            frame,
            categorical=self.named("category"),
            ordinal=self.named("scale"),
            numeric=self.named("number", "count", "flag", "amount"),
            **AS_DRAWN,
        )

    def is_usable(self) -> bool:
        """Whether no column came out constant, or as a copy of others."""
        try:
            data = self.table()
            numbers = [name for name in data.names if name not in data.unordered]
            return data.names == self.model.names and (not numbers or data.select(numbers).n > 0)
        except DataError:
            return False

    @cached_property
    def _values(self) -> Floats:
        draw = self.model.sample if isinstance(self.model, Model) else self.model.values
        values = draw(self.rows, self.seed)
        if self.holes:
            values[np.random.default_rng([self.seed, 1]).random(values.shape) < _MISSING] = np.nan
        return values

    def __str__(self) -> str:
        model = self.model
        if isinstance(model, Model):
            names = list(model.names)
            edges = [f"{a} --> {b} ({value:g})" for (a, b), value in model.coefficients.items()]
        else:
            names = [f"{name} ({column})" for name, column in self.types.items()]
            edges = list(map(str, model.graph.edges))
        return (
            f"{self.rows} rows of {', '.join(names)} (seed {self.seed}), with "
            f"{'missing cells and ' * self.holes}{', '.join(edges) or 'no edges'}"
        )
