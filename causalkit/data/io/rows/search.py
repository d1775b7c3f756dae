"""The order in which summaries are sought, each kind among the rows that the others left."""

from collections.abc import Sequence

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.io.rows.evidence import merged, sums_of
from causalkit.data.io.rows.subtotals import Subtotals
from causalkit.data.io.rows.summaries import (
    LABELLED,
    LONGEST_RUN,
    SURE,
    Rows,
    at_the_ends,
    in_the_middle,
    margin_of,
)

_MOST_LEVELS = 4  # of groups within groups
_MOST_SUSPECTS = 50


@attrs.define(eq=False)
class Grouping:
    """What one window of a long table tells the next about its subtotals."""

    trusted: set[str] = attrs.Factory(set)
    unfinished: Floats | None = None  # the rows since the last one


@attrs.define(eq=False)
class Search:
    """The rows of a window that may still be cases."""

    rows: Rows
    kept: Ints  # their positions in the window
    earlier: Floats | None  # the sums of the cases before the window
    _inner: Floats | None = None
    _far: Ints | None = None

    def remove(self, found: Sequence[int] | Ints) -> None:
        if len(found):
            rest = np.delete(np.arange(len(self.rows)), found)
            self.rows, self.kept = self.rows.take(rest), self.kept[rest]
            self._inner = self._far = None

    def sums(self) -> Floats:
        """Those of all the rows that are left, with the earlier ones."""
        values, k = self.rows.values, margin_of(self.rows)
        ends = np.hstack([values[:, :k], values[:, len(self.rows) - k :]])
        return merged(self._inner_sums(), sums_of(ends))

    def remove_groups(self, grouping: Grouping, is_first: bool, is_last: bool) -> None:
        """Remove the summaries below their groups, and above them, as a pivot table has."""
        before, grouping.unfinished = grouping.unfinished, None
        for level in range(_MOST_LEVELS):
            trusted = grouping.trusted
            self.remove(
                [at for at, label in self.rows.labels.items() if label.statistic in trusted]
            )
            rows, far, lead = self.rows, self._far_rows(), 0
            if before is not None and not level:
                lead = before.shape[1]
                labels = {at + lead: label for at, label in rows.labels.items()}
                rows = Rows(np.hstack([before, rows.values]), labels, rows.scale)
            elif not (is_first or rows.labels):
                return
            found = [
                at - lead for at in Subtotals(rows, far + lead, trusted).summaries() if at >= lead
            ]
            if found and not (is_last or level or trusted):
                grouping.unfinished = self.rows.values[:, found[-1] + 1 :].copy()
            if not found:
                last = len(self.rows) - 1
                upward = Subtotals(self.rows.reversed(), last - far[::-1], trusted)
                found = [last - at for at in upward.summaries()]
            if not found:
                return
            self.remove(found)

    def remove_at_the_ends(self, slack: int) -> None:
        """Remove the summaries of the whole table that stand together, at its ends or elsewhere."""
        self.remove(at_the_ends(self.rows, self._inner_sums(), slack))
        for row in list(in_the_middle(self.rows, self.sums(), self._far_rows())):
            order = np.roll(np.arange(len(self.rows)), -row)
            turned = Search(self.rows.take(order), order, self.earlier)
            if found := at_the_ends(turned.rows, turned._inner_sums(), slack):
                self.remove(order[found])
                return

    def remove_scattered(self, window: Rows, waited: Ints) -> Ints:
        """Judge each labelled or far row, and those that waited. Gives the last that are cases."""
        far = self._far_rows()
        suspects = {*self._labelled(), *(far.tolist() if 1 < len(far) <= LONGEST_RUN else [])}
        if not suspects and not len(waited):
            return waited
        rest = attrs.evolve(self)
        rest.remove(sorted(suspects))
        if len(rest.rows) < 3:
            return waited
        rows = np.concatenate([waited, self.kept[sorted(suspects)]])
        slack = min(len(rows) - 1, len(rest.rows) // 20) + LONGEST_RUN * bool(len(waited))
        scores = window.judged(rows, rest.rows.values, rest.sums(), slack)
        sure = scores >= SURE
        sure |= sure.any() & (window.weights(rows) == LABELLED) & (scores > LABELLED)
        self.remove(np.searchsorted(self.kept, rows[len(waited) :][sure[len(waited) :]]))
        return waited[~sure[: len(waited)]]

    def remove_doubtful(self, is_first: bool) -> Ints:
        """Set aside the rows that may summarise a table whose end is still to come.

        If they prove to be cases they come out of order, so only the likeliest wait.
        """
        far, labelled = set(self._far_rows()[:1000].tolist()), set(self._labelled())
        top = [at for at in far | labelled if is_first and at < LONGEST_RUN]
        found = sorted({*top, *(far & labelled)})
        positions = self.kept[found]
        self.remove(found)
        return positions

    def _labelled(self) -> list[int]:
        labels = self.rows.labels
        return [at for at, label in labels.items() if label.weight == LABELLED][-_MOST_SUSPECTS:]

    def _inner_sums(self) -> Floats:
        if self._inner is None:
            k = margin_of(self.rows)
            sums = sums_of(self.rows.values[:, k : len(self.rows) - k])
            self._inner = sums if self.earlier is None else merged(sums, self.earlier)
        return self._inner

    def _far_rows(self) -> Ints:
        if self._far is None:
            self._far = self.rows.scale.far(self.rows.values, self.sums())
        return self._far
