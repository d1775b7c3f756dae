"""Filters made of other filters."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

import causalkit as ck


def _at_least_one(given: Iterable[ck.FilterLike]) -> tuple[ck.FilterLike, ...]:
    if not (filters := tuple(given)):
        raise ck.OptionError("filters must list at least one filter.")
    return filters


@attrs.frozen
class _Combined:
    """Some filters, ready for one table. What they need, it needs."""

    filters: Sequence[ck.BoundFilter]

    @property
    def needs_rows(self) -> bool:
        return any(each.needs_rows for each in self.filters)

    @property
    def one_by_one(self) -> bool:
        return all(each.one_by_one for each in self.filters)


def _verdicts(part: ck.BoundFilter, links: ck.Links) -> list[str]:
    return [
        f"{part.name!r} {'keeps' if kept else 'drops'} it" + (f" ({why})" if why else "")
        for kept, why in zip(part(links), part.describe(links), strict=True)
    ]


class _AnyOf(_Combined):
    def __call__(self, links: ck.Links) -> ck.Bools:
        keep = np.zeros(len(links), dtype=bool)
        for each in self.filters:
            keep |= each(links)
        return keep

    def describe(self, links: ck.Links) -> list[str]:
        verdicts = [_verdicts(each, links) for each in self.filters]
        return ["; ".join(phrases) for phrases in zip(*verdicts, strict=True)]


class _NoneOf(_AnyOf):
    def __call__(self, links: ck.Links) -> ck.Bools:
        return ~super().__call__(links)


class _InTurn(_Combined):
    @property
    def one_by_one(self) -> bool:
        return False

    def __call__(self, links: ck.Links) -> ck.Bools:
        keep = np.zeros(len(links), dtype=bool)
        for _, _, places, kept in self._turns(links):
            keep[places] = kept
        return keep

    def describe(self, links: ck.Links) -> list[str]:
        phrases = np.full(len(links), "", dtype=object)
        for each, batch, places, _ in self._turns(links):
            phrases[places] = _verdicts(each, batch)
        return list(phrases)

    def _turns(
        self, links: ck.Links
    ) -> Iterator[tuple[ck.BoundFilter, ck.Links, ck.Ints, ck.Bools]]:
        """Each filter, the links that reach it, their places among `links`, and its verdicts."""
        places = np.arange(len(links))
        for each in self.filters:
            kept = each(links)
            yield each, links, places, kept
            links, places = links.refit(kept), places[kept]


def _bound(filters: Iterable[ck.FilterLike], data: ck.Data) -> list[ck.BoundFilter]:
    return [ck.bind("filter", each, data) for each in filters]


@attrs.frozen
class AnyOf:
    """Keeps a link that at least one of `filters` keeps."""

    filters: tuple[ck.FilterLike, ...] = attrs.field(converter=_at_least_one)

    def prepare(self, data: ck.Data) -> ck.Filter:
        return _AnyOf(_bound(self.filters, data))


@attrs.frozen
class Not:
    """Keeps the links that `filter` drops."""

    filter: ck.FilterLike

    def prepare(self, data: ck.Data) -> ck.Filter:
        return _NoneOf(_bound([self.filter], data))


@attrs.frozen
class Refit:
    """Applies `filters` in turn, regressing again on the survivors after each."""

    filters: tuple[ck.FilterLike, ...] = attrs.field(converter=_at_least_one)

    def prepare(self, data: ck.Data) -> ck.Filter:
        return _InTurn(_bound(self.filters, data))
