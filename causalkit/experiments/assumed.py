"""What one search takes as given about the environments, and its saved form."""

from collections.abc import Sequence
from typing import Any, Self

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.errors import DataError
from causalkit.experiments.design import Design
from causalkit.experiments.drift import Drift
from causalkit.experiments.regression import ALTERED, KINDS, SAME
from causalkit.experiments.selection import Selection
from causalkit.graph.pattern import Pattern


@attrs.frozen(eq=False)
class Assumed:
    """The changes that a search is run with, as [variable, environment].

    If it is `linear`, these are the changes that a family may choose. Otherwise they are fixed.
    """

    linear: bool
    kinds: Ints
    shifts: Floats
    pilot: Pattern | None = None  # to which the scorer is fitted, by its `general`
    rough: bool = False  # whether its screen will do, as another search is to follow
    drift: Drift | None = None
    selection: Selection | None = None

    @classmethod
    def watching(cls, design: Design, environments: Bools | bool, linear: bool = True) -> Self:
        """The stated targets change, and so may anything in these environments."""
        watch = design.stated | environments
        return cls(linear, np.where(watch, ALTERED, SAME), np.zeros(watch.shape))

    @property
    def watched(self) -> Bools:
        """The environments in which any variable may change."""
        return np.asarray((self.kinds != SAME).all(axis=0))

    @property
    def changeable(self) -> Bools:
        """A column of bools: the variables that are not taken to come before the environment."""
        everything = np.arange(len(self.kinds))[:, None]
        return np.isin(everything, self.selection.after if self.selection else everything)

    def to_dict(self, names: Sequence[str], labels: tuple[str, ...]) -> dict[str, Any]:
        saved: dict[str, Any] = {
            key: value._asdict() for key in ("drift", "selection") if (value := getattr(self, key))
        }
        if self.linear:
            return saved | {"watched": np.compress(self.watched, labels).tolist()}
        rows = zip(names, self.kinds.tolist(), self.shifts.tolist(), strict=True)
        return saved | {
            "pilot": self.pilot and [*map(list, self.pilot.arrows())],
            "fixed": [
                [name, label, KINDS[kind], shift]
                for name, kinds, shifts in rows
                for label, kind, shift in zip(labels, kinds, shifts, strict=True)
                if kind != SAME
            ],
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any], names: Sequence[str], design: Design) -> Self:
        try:
            selection = Selection(**saved["selection"]) if "selection" in saved else None
            if "watched" in saved:
                drift = Drift(*map(float, Drift(**saved["drift"]))) if "drift" in saved else None
                assumed = cls.watching(design, np.isin(design.labels, saved["watched"]))
                return attrs.evolve(assumed, drift=drift, selection=selection)
            kinds, shifts = np.zeros(design.stated.shape, np.int64), np.zeros(design.stated.shape)
            for name, label, kind, shift in saved["fixed"]:
                at = names.index(name), design.labels.index(label)
                kinds[at], shifts[at] = KINDS.index(kind), shift
            pilot = None if saved["pilot"] is None else Pattern(len(names), saved["pilot"])
        except (LookupError, TypeError, ValueError) as error:
            raise DataError(f"The saved changes do not fit this table: {error}.") from error
        return cls(False, kinds, shifts, pilot, selection=selection)
