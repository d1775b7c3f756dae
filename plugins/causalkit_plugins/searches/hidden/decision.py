"""From draws of PAGs to each mark's probability, and to one PAG with few expected errors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import causalkit as ck
from causalkit_plugins.searches.confounding.graphs import Pag, Pags, Pair
from causalkit_plugins.searches.sampling.decision import ODDS

Shares = dict[Pair, dict[str, float]]  # the mark "" stands for no edge
_TURNED = {"-->": "<--", "<--": "-->", "o->": "<-o", "<-o": "o->"}
_DONORS = 24  # draws that are tried for better regions; more gained nothing on the workloads


def shares_of(draws: Sequence[tuple[Pag, float]]) -> Shares:
    shares: Shares = defaultdict(lambda: defaultdict(float))
    for pag, weight in draws:
        for pair, mark in pag.items():
            shares[pair][mark] += weight
    for marks in shares.values():
        marks[""] = max(1 - sum(marks.values()), 0.0)
    return dict(sorted(shares.items()))


def toss_ups(shares: Shares) -> list[tuple[Pair, str]]:
    """The marks that are hardly likelier than the same mark turned round."""
    return [
        (pair, mark)
        for pair, marks in shares.items()
        for mark, turned in _TURNED.items()
        if 0 < marks.get(mark, 0) <= ODDS * marks.get(turned, 0)
    ]


def decide(pags: Pags, draws: Sequence[tuple[Pag, float]], shares: Shares) -> Pag:
    """Each pair's likeliest mark, as far as the whole is still the PAG of some graph.

    The best draw takes over each region in which another PAG is better: first those nearest to
    the likeliest marks, then the other draws. A toss-up counts for circles at both ends.
    """
    unsure, shares = toss_ups(shares), {pair: dict(marks) for pair, marks in shares.items()}
    for pair, mark in unsure:
        own = shares[pair]
        own["o-o"], own[mark] = max(own.get("o-o", 0.0), own[mark]), own[mark] / ODDS

    def worth(pag: Pag, pairs: Sequence[Pair]) -> float:
        return sum(shares.get(pair, {"": 1.0}).get(pag.get(pair, ""), 0.0) for pair in pairs)

    def gain(old: Pag, new: Pag, pairs: Sequence[Pair] | None = None) -> float:
        pairs = _differences(old, new) if pairs is None else pairs
        return round(worth(new, pairs) - worth(old, pairs), 9)

    def grafted(best: Pag, donor: Pag, regions: list[list[Pair]]) -> Pag:
        if not regions or pags.problem.expired():
            return best
        marks = best | {pair: donor.get(pair, "") for region in regions for pair in region}
        trial = pags.nearest({pair: mark for pair, mark in marks.items() if mark})
        return trial if trial is not None and gain(best, trial) > ck.MARGIN else best

    def improved(best: Pag, donor: Pag | None) -> Pag:
        if donor is None or (whole := gain(best, donor)) == 0:
            return best
        if whole > 0:
            best, donor = donor, best
        regions = [each for each in _regions(best, donor) if gain(best, donor, each) > ck.MARGIN]
        return grafted(best, donor, regions)

    # A tie goes to the mark that claims less.
    likeliest = {
        pair: max(marks, key=lambda mark: (round(marks[mark], 9), not mark, mark.count("o"), mark))
        for pair, marks in shares.items()
    }
    likeliest = {pair: mark for pair, mark in likeliest.items() if mark}
    ranked = sorted((pag for pag, _ in draws), key=lambda pag: gain(pag, likeliest))
    best = improved(ranked[0], pags.nearest(likeliest))
    for donor in ranked[1:_DONORS]:
        best = improved(best, donor)
    for mark in sorted({"", *likeliest.values()}):  # then the likeliest marks, a sort at a time
        pairs = [pair for pair in _differences(best, likeliest) if likeliest.get(pair, "") == mark]
        marks = best | dict.fromkeys(pairs, mark)
        best = improved(best, pags.nearest({pair: each for pair, each in marks.items() if each}))
    return best


def _differences(one: Pag, other: Pag) -> list[Pair]:
    return sorted({pair for pair, _ in one.items() ^ other.items()})


def _regions(one: Pag, other: Pag) -> Iterator[list[Pair]]:
    """The pairs whose marks differ, in groups that share no variable."""
    touching: dict[int, list[Pair]] = defaultdict(list)
    for pair in _differences(one, other):
        touching[pair[0]].append(pair)
        touching[pair[1]].append(pair)
    while touching:
        region = touching.pop(next(iter(touching)))
        for a, b in region:
            region += touching.pop(a, []) + touching.pop(b, [])
        yield sorted(set(region))
