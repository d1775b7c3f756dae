"""What the user is told about rows that are not independent."""

from collections.abc import Iterator, Sequence

from causalkit.data.reading import Reading, option
from causalkit.data.structure import Keys
from causalkit.errors import listed

PAST = "what the past predicts"


def on_repeats(kept: int, count: int) -> str:
    return (
        f"Rows repeat exactly, far more than by chance, so each counts once: {kept:,} of "
        f"{count:,}. To count every copy, set {option('keep_repeats')}."
    )


def on_first_rows(subject: str | None, kept: int, count: int) -> str:
    return (
        f"The rows of one {subject!r} are alike, and few have several, so only the first of each "
        f"was used: {kept:,} of {count:,}."
    )


def on_order(alike: Sequence[str]) -> str:
    return (
        f"Neighbouring rows are alike in {listed(alike)}. That is harmless if the table was only "
        "sorted. If the rows follow time, it links unrelated columns: name the time with "
        f"{option('time')}, or set --lags to auto."
    )


def on_time(
    reading: Reading, keys: Keys, removed: Sequence[str], lags: int, kept: int, count: int
) -> Iterator[str]:
    order = (
        f"Rows follow {listed(keys.time)}" if keys.time else "Rows are taken to be in time order"
    )
    order += f" within each {keys.subject!r}" * (keys.subject not in (None, *keys.time))
    if reading.lags:
        chosen = ", as the message length chose" * (reading.lags == "auto")
        yield (
            f"{order}. Copies up to {lags} back were added{chosen} (name:1 is one step earlier), "
            f"for the {kept:,} of {count:,} rows with no gap before them."
        )
    if removed:
        what = " and ".join(filter(None, [", ".join(removed[:-1]), removed[-1]]))
        start = "" if reading.lags else f"{order}. "
        yield f"{start}So that time links no columns, each is adjusted for {what}."
    if PAST in removed:
        yield (
            "The graph holds only links within one step. For those that take time, set "
            f"{option('lags')} to auto."
        )


def on_subjects(
    reading: Reading, name: str, count: int, adjusted: Sequence[str], fixed: Sequence[str]
) -> Iterator[str]:
    if reading.lags:
        yield f"Lags never cross from one {name!r} to another."
    if name in adjusted:
        yield f"Links are judged within each {name!r} ({count:,} of them), not between."
    if others := [each for each in adjusted if each != name]:
        yield f"The columns are adjusted for {listed(others)}."
    if fixed:
        yield f"Constant within each {name!r}, and counted once for each: {listed(fixed)}."
