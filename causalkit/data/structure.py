"""What a table records of the ties between its rows."""

from typing import Self

import attrs

from causalkit.arrays import Floats, Ints


@attrs.frozen
class Structure:
    """The columns that tie rows together, and what was done about it. A saved result keeps this.

    Attributes:
        subject: The column that groups the rows.
        time: The columns that order them.
        weights: The column of frequencies.
        removed: What was taken out of the numbers, such as "a trend".
        fixed: The variables that never change within a subject.
        calendar: Those that cycle exactly with the time, such as a weekend flag.
    """

    subject: str | None = None
    time: tuple[str, ...] = ()
    weights: str | None = None
    removed: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    calendar: tuple[str, ...] = ()


@attrs.frozen(eq=False)
class Dependence:
    """The same for each row.

    Attributes:
        subjects: Each row's subject, from 0.
        clusters: Sets of rows that are independent of each other: subjects, or blocks of time.
        expected: What time and the past predict for the discrete variables, as [row, score].
        worth: What a row is worth, after the estimates that were made to adjust the numbers.
        own_trends: Whether those include a slope in time for each subject.
    """

    subjects: Ints | None = None
    clusters: Ints | None = None
    expected: Floats | None = None
    worth: float = 1.0
    own_trends: bool = False

    @property
    def by_subject(self) -> bool:
        """Whether the clusters are subjects."""
        subjects, clusters = self.subjects, self.clusters
        return subjects is not None and clusters is not None and bool((subjects == clusters).all())

    def take(self, rows: Ints) -> Self:
        return type(self)(
            None if self.subjects is None else self.subjects[rows],
            None if self.clusters is None else self.clusters[rows],
            None if self.expected is None else self.expected[rows],
            self.worth,
            self.own_trends,
        )


@attrs.frozen(eq=False)
class Keys:
    """The columns that say whose each row is, and when.

    Attributes:
        subject, subjects: The column that groups the rows, and its codes.
        time, times: The columns that order the rows, and each row's time, or NaN. With lags and no
            such column, the times count each subject's rows.
        dated: Whether the times are in days.
        others: Further identifiers that repeat, by name.
    """

    subject: str | None = None
    subjects: Ints | None = None
    time: tuple[str, ...] = ()
    times: Floats | None = None
    dated: bool = False
    others: dict[str, Ints] = attrs.Factory(dict)

    def take(self, rows: Ints) -> Self:
        return attrs.evolve(
            self,
            subjects=None if self.subjects is None else self.subjects[rows],
            times=None if self.times is None else self.times[rows],
            others={name: codes[rows] for name, codes in self.others.items()},
        )


def copy_name(name: str, lag: int) -> str:
    """What a series is called so many steps earlier."""
    return f"{name}:{lag}" if lag else name
