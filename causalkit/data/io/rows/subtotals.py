"""Finding subtotals, and other summaries of a group of rows."""

from collections import Counter

import attrs
import numpy as np

from causalkit.arrays import Bools, Floats, Ints
from causalkit.data.io.rows.evidence import sums_of
from causalkit.data.io.rows.summaries import IN_COMPANY, LONGEST_RUN, NEAR, SURE, Rows

_FEW = 128  # rows; a total of several larger groups stands far out, and is passed over for that


@attrs.define(eq=False)
class Subtotals:
    """A walk down the rows, for those that summarise the group just above them."""

    rows: Rows
    far: Ints
    trusted: set[str]  # labels that have proved so often that the rest need no proof
    _proved: Counter[str] = attrs.Factory(Counter)
    _failed: Counter[str] = attrs.Factory(Counter)

    def summaries(self) -> list[int]:
        labels, n = self.rows.labels, len(self.rows)
        found: list[int] = []
        start, ahead, failures = 0, NEAR, 0
        while start < LONGEST_RUN and (start in labels or start in self.far[:LONGEST_RUN]):
            start += 1  # summaries of the whole table
        labelled = sorted(labels, reverse=True)
        at = previous = start
        while failures < 8:
            while labelled and (labelled[-1] < at or self._is_level(labelled[-1])):
                labelled.pop()
            stop = labelled[-1] if labelled else n
            hit = self._next_sum(start, at, min(stop, start + ahead))
            if hit is None and not found:
                hit = self._far_sum(start, at, stop)
            begins = [start]
            # A total of several groups may come before the next, and is left for another walk.
            for skipped in () if labelled else (1, 2) if found else (1,):
                if hit is None:
                    begins = [start + skipped]
                    end = min(stop, start + (ahead if found else _FEW))
                    hit = self._next_sum(begins[0], at, end)
            if hit is None and not labelled:
                break
            at = stop if hit is None else hit
            begins += [previous] if hit is None and previous > start else []
            if run := next(filter(None, (self._run(at, b, bool(found)) for b in begins)), None):
                found += run
                ahead, failures = max(ahead, 8 * (at - start)), 0
                at = start = previous = run[-1] + 1
                self._proved.update(labels[row].statistic for row in run if row in labels)
                if proved := [name for name, count in self._proved.items() if count >= 3]:
                    self.trusted.update(proved)
                    break
            else:
                if at in labels:
                    self._failed[labels[at].statistic] += 1
                    previous = at + 1
                at, failures = at + 1, failures + 1
        # One sum of a few rows may be chance, and nobody adds up only the first few.
        lone = len(found) == 1 and found[0] not in labels and found[0] <= 10
        return [] if lone else found

    def _is_level(self, row: int) -> bool:
        name = self.rows.labels[row].statistic
        return self._failed[name] >= 3 and not self._proved[name]

    def _run(self, at: int, start: int, established: bool) -> list[int]:
        """The rows from `at` on that summarise those from `start`."""
        if at - start < 2:
            return []
        cases = self.rows.values[:, start:at]
        following = np.arange(at, min(at + LONGEST_RUN, len(self.rows)))
        scores = self.rows.judged(following, cases, sums_of(cases))
        weights = self.rows.weights(following)
        if scores[0] + established * (IN_COMPANY - 1) < SURE or scores[0] == weights[0]:
            return []
        likely = np.append(scores + IN_COMPANY >= SURE, False)
        return list(following[: likely.argmin()].tolist())

    def _next_sum(self, start: int, at: int, stop: int) -> int | None:
        """The first row from `at` that is near the total, mean or count of those from `start`."""
        at, size = max(at, start + 2), 64 if start else NEAR
        while at < stop:
            end = min(at + size, stop)
            values = self.rows.values[:3, start:end]
            counts, totals = np.arange(1.0, end - start + 1)[None], values.cumsum(axis=1)
            if np.isnan(totals[:, -1]).any():
                seen = ~np.isnan(values)
                counts, totals = seen.cumsum(axis=1), np.where(seen, values, 0).cumsum(axis=1)
            above = slice(at - start - 1, -1)
            hits = self._near(values[:, at - start :], totals[:, above], counts[:, above])
            if hits.any():
                return at + int(hits.argmax())
            at, size = end, 4 * size
        return None

    def _far_sum(self, start: int, at: int, stop: int) -> int | None:
        far = self.far[(self.far >= max(at, start + NEAR)) & (self.far < stop)]
        if not len(far):
            return None
        values = self.rows.values[:3, : far[-1]]
        totals = np.add.reduceat(values, [start, *far[:-1]], axis=1)
        if np.isnan(totals).any():
            totals = np.add.reduceat(np.nan_to_num(values), [start, *far[:-1]], axis=1)
        hits = self._near(self.rows.values[:3, far], totals.cumsum(axis=1), (far - start)[None])
        return int(far[hits.argmax()]) if hits.any() else None

    def _near(self, cells: Floats, totals: Floats, counts: Floats | Ints) -> Bools:
        """A quick test, which rounding must pass and few cases do."""
        scale, needed = self.rows.scale, min(len(cells), 2)
        within = 0.02 * scale.spread[:3, None] + scale.digits[:3, None] / 2
        rounding = scale.digits[:3, None] * np.sqrt(counts)
        summed = (np.abs(cells - totals) <= within + rounding) & (cells != 0)
        hits: Bools = np.add.reduce(summed, dtype=np.int8) >= needed
        hits |= (cells == counts).all(axis=0)
        if (averaged := (np.abs(cells - totals / counts) <= within).all(axis=0)).any():
            hits |= averaged & (cells != np.rint(cells)).any(axis=0)  # a 3 among ratings is no mean
        return hits
