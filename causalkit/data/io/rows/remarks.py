"""Rows of words where numbers belong: units, repeated headers, headings and footers."""

from collections.abc import Sequence

import attrs
import numpy as np

from causalkit.arrays import Floats, Ints
from causalkit.data.dates import LEAST_WORD
from causalkit.data.io.cells import Text
from causalkit.data.io.rows.labels import is_remark
from causalkit.data.table import Block
from causalkit.data.words import MEASURE


def numbers_in(block: Block, column: int) -> Floats:
    """A column of numbers, with NaN for any word."""
    values = block.values[:, column]
    return np.where(values < LEAST_WORD, values, np.nan) if column in block.words else values


def texts_in(block: Block) -> dict[int, Text]:
    """The columns that have words, as they were written."""
    return block.source.text if block.source else {}


def text_of(block: Block, row: int) -> list[str]:
    """The words in a row."""
    return [
        text.spellings[text.which[row]].strip()
        for at, text in texts_in(block).items()
        if text.which[row] >= 0 and block.values[row, at] >= LEAST_WORD
    ]


@attrs.frozen
class Remarks:
    """Finds them in a table whose columns are known from its first block."""

    names: Sequence[str]
    numeric: list[int]
    levels: dict[int, list[float]]  # for each other column, the codes that recur in it

    @classmethod
    def of(cls, first: Block, names: Sequence[str]) -> "Remarks":
        levels = {}
        for at, words in first.words.items():
            filled = np.count_nonzero(~np.isnan(first.values[:, at]))
            if 2 * words.count > filled:
                levels[at] = [code for word, code in words.codes.items() if words.counts[word] > 1]
        return cls(names, [at for at in range(len(names)) if at not in levels], levels)

    def rows(self, block: Block, is_first: bool, is_last: bool) -> list[int]:
        """The positions of such rows in a block."""
        if not block.words:
            return []
        found = {*self._headers(block), *(self._units(block) if is_first else [])}
        rows = self._without_numbers(block)
        filled = ~np.isnan(block.values[rows])
        misplaced, lone = filled[:, self.numeric].sum(axis=1), filled.sum(axis=1) == 1
        doubtful = (misplaced > 1) | lone
        rows, filled, lone = rows[doubtful], filled[doubtful], lone[doubtful]
        at_foot = is_last & (rows + np.arange(len(rows), 0, -1) == len(block.values))
        for at in np.flatnonzero(self._are_new(block, rows)).tolist():
            cells = text_of(block, rows[at])
            if not cells or all(map(MEASURE.fullmatch, cells[-2:])):  # a case, all '<0.5'
                continue
            # A name with no values is a case, and a word among numbers may be a typing error.
            among_names = not self.levels.get(int(filled[at].argmax()), True)
            if not lone[at] or is_remark(cells[0]) or (at_foot[at] and not among_names):
                found.add(int(rows[at]))
        return sorted(found)

    def _without_numbers(self, block: Block) -> Ints:
        if not self.numeric:
            if sum(each.count == len(block.values) for each in block.words.values()) > 1:
                return np.zeros(0, dtype=np.int64)
            return np.flatnonzero(np.count_nonzero(~np.isnan(block.values), axis=1) == 1)
        rows = np.flatnonzero(np.isnan(numbers_in(block, self.numeric[0])))
        for at in self.numeric[1:]:
            if not len(rows):
                break
            rows = rows[np.isnan(numbers_in(block, at)[rows])]
        return rows

    def _are_new(self, block: Block, rows: Ints) -> Ints:
        """Whether each row shares none of its words with the cases."""
        shared = np.zeros(len(rows), dtype=np.int64)
        for at in self.levels if len(rows) else ():
            column = block.values[:, at]
            others = np.delete(column, rows) if len(rows) < len(column) else self.levels[at]
            shared += np.isin(column[rows], others)
        return np.asarray(shared == 0)

    def _units(self, block: Block) -> list[int]:
        """The first row, if it is words above numbers. A unit such as '1' may be among them."""
        worded = [at for at in self.numeric if at in block.words]
        tops = [block.words[at].first for at in worded]
        units = sum(
            top.place == block.places[0] and not MEASURE.fullmatch(top.text) for top in tops
        )
        if not units:
            return []
        numbers = np.count_nonzero(~np.isnan(block.values[0, self.numeric])) - units
        return [0] if 3 * numbers <= units and self._are_new(block, np.array([0]))[0] else []

    def _headers(self, block: Block) -> list[int]:
        """Copies of the header, as files that were joined have."""
        if len(block.words) < max(len(self.names), 2):
            return []
        rows = np.arange(len(block.values))
        for at, name in enumerate(self.names):
            text = texts_in(block)[at]
            if name not in text.spellings:
                return []
            rows = rows[text.which[rows] == text.spellings.index(name)]
        return list(rows.tolist())
