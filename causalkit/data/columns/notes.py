"""What the user is told about the columns."""

import re
from collections import defaultdict
from collections.abc import Iterator

from causalkit.data.columns.roles import Verdict
from causalkit.data.columns.scan import Columns
from causalkit.data.reading import option
from causalkit.data.table import Levels
from causalkit.data.variables import adjusted_note
from causalkit.errors import DataError, listed


def refuse_unreadable(columns: Columns, verdicts: dict[int, Verdict]) -> None:
    faults = [
        f"The column {columns.names[at]!r} holds numbers, but also {verdict.reason}."
        for at, verdict in verdicts.items()
        if verdict.role == "unreadable"
    ]
    if faults:
        more = [f"So do {len(faults) - 5} more columns."] if len(faults) > 5 else []
        advice = (
            f"Correct the cell, call it missing with {option('missing_values')}, call the "
            "column --categorical, or leave it out with --exclude."
        )
        if len(faults) > 1:
            advice += " If the names are on that line, --skip those above it."
        if any(re.match(r"'-?[\d.]*,\d", verdict.reason) for verdict in verdicts.values()):
            advice += " For decimal commas, set --decimal."
        if any(re.match(r"'[^']*%'", verdict.reason) for verdict in verdicts.values()):
            advice += " Write a per cent sign on every number of a column, or on none."
        raise DataError("\n".join([*faults[:5], *more, advice]))


def column_notes(columns: Columns, verdicts: dict[int, Verdict]) -> Iterator[str]:
    left_out, two_valued, rare = defaultdict(list), defaultdict(list), []
    typed = columns.names if columns.reading.adjusts_text else columns.reading.typed
    unwanted = columns.reading.unwanted(columns.names)
    for at, verdict in verdicts.items():
        name, levels = columns.names[at], verdict.levels
        if verdict.role == "left out" and name not in unwanted:
            left_out[verdict.reason].append(name)
        if verdict.groups:
            yield adjusted_note(name, len(verdict.groups))
        if levels:
            yield from _on_spellings(columns, at, levels)
            declared = columns.table.declared.get(name)
            if declared and declared.ordered and not (levels.ordered or name in typed):
                yield (
                    f"The order of the levels of {name!r} could not be read, so it has none. Give "
                    f"it with {option('ordinal')}. For a Parquet file, installing pyarrow will do."
                )
            if len(levels.labels) == 2:
                two_valued[levels.labels].append(name)
            if verdict.rare and len(levels.labels) > 2:
                rare.append(f"{listed(verdict.rare, most=3)} in {name!r}")
            elif verdict.rare:
                yield (
                    f"In {name!r}, too rare to be a level and read as missing: "
                    f"{listed(verdict.rare)}. To keep every level, use {option('categorical')}."
                )
    for (first, second), names in two_valued.items():
        yield f"In {listed(names)}, {first!r} is 0 and {second!r} is 1."
    if rare:
        more = f"; and in {len(rare) - 5} more columns" if len(rare) > 5 else ""
        yield f"Rare levels, kept though they may be slips: {'; '.join(rare[:5])}{more}."
    for reason, names in left_out.items():
        yield f"Left out ({reason}): {listed(names, most=100)}."


def _on_spellings(columns: Columns, at: int, levels: Levels) -> Iterator[str]:
    if not (words := columns.scan.words.get(at)):
        return
    name, label = columns.names[at], dict(zip(levels.codes, levels.labels, strict=True))
    merged = sorted(word for word, code in words.codes.items() if label.get(code, word) != word)
    if merged:
        said = ", ".join(f"{word!r} is read as {label[words.codes[word]]!r}" for word in merged[:8])
        yield f"In {name!r}, {said}{', and so on' * (len(merged) > 8)}."
    if "NA" in levels.labels:
        yield (
            f"In {name!r}, 'NA' is read as a place, like the other levels. If it means missing, "
            f"say so with {option('missing_values')}."
        )
