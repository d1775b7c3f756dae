"""Parts made ready for one table. Every call is checked, and a failure names the guilty part."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from causalkit.arrays import Bools, Floats
from causalkit.data.data import Data
from causalkit.errors import CausalKitError, DataError, PartError
from causalkit.parts.kinds import association_of, check_kinds
from causalkit.parts.links import Links
from causalkit.parts.queries import Queries
from causalkit.parts.threshold import Threshold
from causalkit.parts.traits import Traits

MARGIN = 1e-6  # costs in nits that are closer than this are tied


class Bound:
    """A part, prepared for `data`. `part` is the prepared object, and `traits` what it declares."""

    kind: ClassVar[str] = "search"

    def __init__(self, name: str, part: Any, data: Data) -> None:
        self.name, self.data, self.part = name, data, part
        preparing = hasattr(part, "prepare")
        with self.blamed():
            self.traits = Traits.of(self.kind, part)
            # A part that says nothing of kinds may leave that to what it prepares.
            self._admit(kinds=not preparing or hasattr(part, "kinds"))
            if preparing:
                try:
                    self.part = part.prepare(data)
                except DataError:
                    self._admit(kinds=True)
                    raise
                self.traits = Traits.of(self.kind, self.part, part)
                self._admit(kinds=True)
        if self.kind != "search" and self.reads_moments:
            _ = data.correlation  # whatever is wrong with the moments is said before any search

    def _admit(self, kinds: bool) -> None:
        label = f"The {self.kind} {self.name!r}"
        if self.needs_rows and not self.data.has_rows:
            raise DataError(
                f"{label} needs the rows of the table, but only its covariances are known. Give "
                "the table itself, or use the default algorithm."
            )
        if kinds:
            check_kinds(label, self.traits.kinds, self.data)

    @property
    def needs_rows(self) -> bool:
        return self.traits.needs_rows or "number" not in self.traits.kinds

    @cached_property
    def reads_moments(self) -> bool:
        """Whether it sees the table as numbers with a correlation matrix, and not as counts."""
        return isinstance(self.part, Threshold) or self._takes_numbers()

    def _takes_numbers(self) -> bool:
        kinds, data = self.traits.kinds, self.data
        if "category" in kinds and data.has_rows:
            return "number" in kinds and not any(data.levels.values()) and data.has_moments
        return "number" in kinds

    @cached_property
    def n(self) -> int:
        """The rows that it sees, or what they are worth if it reads moments."""
        return self.data.n if self.reads_moments else self.data.row_count

    @property
    def association(self) -> Floats:
        """Correlations, or the nearest thing for categories. They only guide and break ties."""
        return self.data.correlation if self.reads_moments else self.data.view(association_of)

    def fault(self, what: str) -> PartError:
        return PartError(f"The {self.kind} {self.name!r} {what}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report anything unforeseen that the block raises as this part's fault."""
        try:
            yield
        except CausalKitError:
            raise
        except Exception as error:
            raise self.fault(f"raised {type(error).__name__}: {error}") from error

    def _answers(
        self, call: Callable[[Any], ArrayLike], batch: Any, item: str, dtypes: str = "fiub"
    ) -> NDArray[Any]:
        """One answer an item, of one of numpy's `dtypes` kinds, and no NaN."""
        if not len(batch):
            return np.zeros(0, dtype=bool if dtypes == "b" else float)
        with self.blamed():
            answers = np.asarray(call(batch))
        if answers.shape != (len(batch),):
            raise self.fault(
                f"must return one value a {item}, shape ({len(batch)},), "
                f"but returned shape {answers.shape}."
            )
        if answers.dtype.kind == "f" and math.isnan(answers[answers.argmin()]):  # NaN is least
            raise self.fault(f"returned NaN for {np.isnan(answers).sum()} of {len(batch)} items.")
        if answers.dtype.kind not in dtypes:
            wanted = "True or False" if dtypes == "b" else "a number"
            raise self.fault(f"must return {wanted} for each {item}, not {answers.dtype}.")
        return answers if dtypes == "b" else answers.astype(float, copy=False)


class BoundFilter(Bound):
    """A filter made ready for one table, by `bind`. Called with `Links`, it gives a bool for each.

    Example:
        >>> data = ck.Data.read(ck.example()).select(["age", "bmi", "progression"])
        >>> links = ck.Links(data, np.array([2]), np.array([[True, True, False]]))
        >>> ck.bind("filter", ck.part("beta", threshold=0.2), data)(links).tolist()
        [False, True]
    """

    kind = "filter"

    def __call__(self, links: Links) -> Bools:
        return self._answers(self.part, links, "link", "b")

    @property
    def one_by_one(self) -> bool:
        return self.traits.one_by_one

    def describe(self, links: Links) -> Sequence[str]:
        """The filter's grounds for each verdict; empty strings if it gives none."""
        if self.traits.describe is None:
            return [""] * len(links)
        with self.blamed():
            return list(self.traits.describe(links))


class BoundPrecedence(Bound):
    """A precedence made ready for one table, by `bind`. Called with `Links`, it gives floats.

    Example:
        >>> data = ck.Data.read(ck.example()).select(["age", "bmi", "progression"])
        >>> links = ck.Links(data, np.array([2]), np.array([[True, True, False]]))
        >>> ck.bind("precedence", "r2", data)(links).round(2).tolist()
        [0.35, 0.35]
    """

    kind = "precedence"

    def __call__(self, links: Links) -> Floats:
        return self._answers(self.part, links, "link")


class BoundTest(Bound):
    """A test made ready for one table, by `bind`. Called with `Queries`, it gives p-values.

    Example:
        >>> data = ck.Data.read(ck.example())
        >>> queries = ck.Queries.of(data, [0], [10], [[2, 3]])
        >>> ck.bind("test", "fisher-z", data)(queries).round(2).tolist()
        [0.68]
    """

    kind = "test"

    def __call__(self, queries: Queries) -> Floats:
        queries.n = self.n
        values = self._answers(self.part, queries, "query")
        if len(values) and not 0 <= values.min() <= values.max() <= 1:
            raise self.fault("returned a p-value outside 0 to 1.")
        return values
