"""Turning polars columns, of text or of any other type, into a block of floats."""

from collections.abc import Sequence

import attrs
import numpy as np
import polars as pl

from causalkit.arrays import Floats
from causalkit.data.table import MOST_SPELLINGS, Block, Cell, Words
from causalkit.data.words import MISSING, MISSING_AMONG_NUMBERS, canonical


@attrs.frozen
class Cells:
    """How the cells of one source are written."""

    decimal: str = "."
    missing_values: tuple[str, ...] = ()

    def block(self, frame: pl.DataFrame, places: Sequence[int]) -> Block:
        plain = [_is_plain(kind) for kind in frame.dtypes]
        if all(plain):
            values = frame.to_numpy().astype(float, copy=False)
            return Block(values, places).without(self.missing_values)
        values = np.empty(frame.shape, order="F")
        words = {}
        for at, column in enumerate(frame.iter_columns()):
            if plain[at]:
                values[:, at] = column.cast(pl.Float64).to_numpy()
            else:
                values[:, at], found = self._parsed(_as_text(column), places)
                if found:
                    words[at] = found
        return Block(values, places, words).without(self.missing_values)

    def _parsed(self, text: pl.Series, places: Sequence[int]) -> tuple[Floats, Words | None]:
        if self.decimal == ".":
            numbers = text.cast(pl.Float64, strict=False)
            if numbers.null_count() == text.null_count():
                return numbers.to_numpy(), None
        spellings = text.unique(maintain_order=True).drop_nulls()
        trimmed = spellings.str.strip_chars().str.strip_chars("\0")
        numbers = self._numbers(trimmed)
        missing = [*MISSING, *self.missing_values]
        lower = trimmed.str.to_lowercase()
        if (numbers.is_not_nan() & numbers.is_not_null()).any():
            missing += MISSING_AMONG_NUMBERS
        absent = lower.is_in([word.lower() for word in missing]).to_numpy()
        is_word = numbers.is_null().to_numpy() & ~absent
        meaning = np.append(np.where(absent, np.nan, numbers.to_numpy()), np.nan)
        # Only a few spellings can be levels. The rest need no more than to stay distinct.
        words = trimmed.filter(is_word)
        few = words.head(MOST_SPELLINGS).to_list()
        unified = pl.concat(
            [pl.Series(list(map(canonical, few)), dtype=pl.String), words[len(few) :]]
        )
        meaning[:-1][is_word] = codes = (unified.hash(0).to_numpy() >> 11).astype(float)
        which = text.cast(pl.Enum(spellings)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if not few:
            return meaning[which], None
        rows = np.append(is_word, False)[which]
        first = Cell(places[int(rows.argmax())], few[0][:80])
        return meaning[which], Words(
            int(rows.sum()), first, dict(zip(few, codes[: len(few)].tolist(), strict=True))
        )

    def _numbers(self, text: pl.Series) -> pl.Series:
        """Numbers as people write them: grouped, with a currency or per cent sign, and so on."""
        point, group = (r"\.", ",") if self.decimal == "." else (",", r"\.")
        cell = pl.col("cell").str.normalize("NFKC").str.replace("−", "-", literal=True)
        bare = cell.str.replace_all(r"^[$€£] ?| ?[$€£%]$", "").str.replace(r"^-[$€£]", "-")
        grouped = bare.str.contains(
            rf"^[-+]?[1-9]\d{{0,2}}([{group} '\u2019]\d{{3}})+({point}\d*)?$"
        )
        digits = (
            pl.when(grouped)
            .then(bare.str.replace_all(rf"[{group} '\u2019]", ""))
            .when(~bare.str.contains(group))
            .then(bare)
        )
        number = digits.str.replace(point, ".").cast(pl.Float64, strict=False)
        scaled = pl.when(cell.str.ends_with("%")).then(number / 100).otherwise(number)
        return text.to_frame("cell").select(scaled).to_series()


def _is_plain(kind: pl.DataType) -> bool:
    return kind in (pl.Float64, pl.Boolean) or kind.is_float() or kind.is_integer()


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    elif column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(cells, dtype=pl.String)
    return column.cast(pl.String)
