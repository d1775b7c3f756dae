"""The wording of rows that are not cases. It is only ever a hint: their values must agree."""

import re
from collections.abc import Sequence

# Those that a group's name may join, as in 'North total'.
_AGGREGATES = frozenset(
    "total totals subtotal subtotals sum mean average avg median count "  # noqa: SIM905
    "summe gesamt ergebnis mittelwert somme moyenne suma promedio media totale totaal "
    "итого всего 合计 小计 合計".split()
)
_OTHERS = frozenset(
    "n all overall min minimum max maximum range sd std stdev stddev dev deviation se sem error "  # noqa: SIM905
    "var variance cv mode iqr q1 q3 25% 50% 75% skew skewness kurtosis missing valid".split()
)
_QUALIFIERS = frozenset(["grand", "sub", "standard", "st", "s", "d", "e"])
_WORDS = _AGGREGATES | _OTHERS
_PUNCTUATION = str.maketrans(dict.fromkeys(".:()-_*=", " "))
_MARKED = re.compile(r"[*(©†]|[^\W\d][\w .]*(:(\s|$)|\uff1a)")


def statistic_in(label: str) -> str | None:
    """The statistic that a label names, with a star for a group's name: 'sd' or '* total'."""
    words = label.lower().translate(_PUNCTUATION).split()
    if not 0 < len(words) <= 5:
        return None
    if words in (["s", "d"], ["s", "e"]) or (words[-1] in _WORDS and len(words) == 1):
        return "".join(words)
    if words[-1] in _WORDS and all(word in _WORDS or word in _QUALIFIERS for word in words):
        return " ".join(words)
    if words[-1] in _AGGREGATES:
        return f"* {words[-1]}"
    return f"{words[0]} *" if words[0] in _AGGREGATES else None


def statistics_among(labels: Sequence[str]) -> dict[int, str]:
    """By position, the statistic of each label that names one."""
    if _WORDS.isdisjoint(" ".join(labels).lower().translate(_PUNCTUATION).split()):
        return {}
    return {at: name for at, name in enumerate(map(statistic_in, labels)) if name}


def is_remark(text: str) -> bool:
    """Whether this reads as a footnote: 'Source: clinic', '* estimated' or 'End of report'."""
    words = text.split(maxsplit=9)
    return bool(_MARKED.match(text)) or (len(words) > 2 and any(map(str.islower, words[1:])))
