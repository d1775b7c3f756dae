"""The layout of a whole graph: each connected piece by itself, then the pieces side by side."""

import math
from collections.abc import Sequence
from random import Random

import attrs

from causalkit.graph.adjustment import reached
from causalkit.graph.pattern import Pair, Pattern
from causalkit.report.layout.ordering import Layers
from causalkit.report.layout.placement import GAPS
from causalkit.report.layout.ranks import ranks
from causalkit.report.layout.routes import route
from causalkit.report.scene import Box, Path, bounds, moved, reversed_path

# Fresh starts are tried until this many items have been ordered. A count, unlike a clock, gives
# the same picture on every machine.
_EFFORT, _MOST_STARTS = 5000, 40
_WAYPOINT_COST = 0.25  # in crossings
_APART = complex(28, 26)


@attrs.frozen
class Layout:
    """A box for each node, and a path for each link from its first node to its second."""

    boxes: list[Box]
    paths: list[Path]


@attrs.frozen
class _Piece:
    nodes: list[int]
    links: list[int]
    layers: Layers


class Arrangement:
    """The layers and their order. `pattern` joins what `links` do, and its arrows run down."""

    def __init__(
        self,
        sizes: Sequence[complex],
        links: Sequence[Pair],
        pattern: Pattern,
        hurried: bool = False,
    ) -> None:
        self._sizes, self._links, self._starts = sizes, links, 1 if hurried else _MOST_STARTS
        groups = sorted(_components(pattern), key=len, reverse=True)
        self._alone = [group[0] for group in groups if len(group) == 1]
        self._widest = max(620.0, 15 * math.sqrt(sum(size.real + GAPS[0] for size in sizes)))
        self._pieces = [self._piece(group, pattern) for group in groups if len(group) > 1]

    def _piece(self, nodes: list[int], whole: Pattern) -> _Piece:
        at = {node: index for index, node in enumerate(nodes)}
        inside = [index for index, (a, _) in enumerate(self._links) if a in at]
        links = [(at[a], at[b]) for a, b in map(self._links.__getitem__, inside)]
        pattern = Pattern(
            len(nodes),
            arrows=[(at[a], at[b]) for a in nodes for b in whole.children[a]],
            lines=[(at[a], at[b]) for a in nodes for b in whole.undecided[a]],
        )
        widths = [self._sizes[node].real + GAPS[0] for node in nodes]
        random, effort, tried = Random(0), 0, list[tuple[float, Layers]]()
        while effort < _EFFORT and len(tried) < min(self._starts, 2 * len(links)):
            layers = Layers(ranks(pattern, widths, self._widest, random), links)
            waypoints = len(layers.rank) - len(nodes)
            cost = layers.untangle(random) + _WAYPOINT_COST * (waypoints + len(layers.rows))
            tried.append((cost, layers))
            effort += len(layers.rank)
        return _Piece(nodes, inside, min(tried, key=lambda each: each[0])[1])

    def layout(self, spread: float = 1.0) -> Layout:
        """Coordinates, with the gaps `spread` times their least."""
        boxes: dict[int, Box] = {}
        paths: dict[int, Path] = {}
        drawn = [
            route(piece.layers, [self._sizes[node] for node in piece.nodes], spread)
            for piece in self._pieces
        ]
        frames = [bounds(*each) for each in drawn]
        width = max([self._widest, *(1.2 * frame.size.real for frame in frames)])
        corners = shelved([frame.size for frame in frames], width, _APART)
        for piece, (own, curves), frame, corner in zip(
            self._pieces, drawn, frames, corners, strict=True
        ):
            shift = corner - frame.corner
            for node, box in zip(piece.nodes, own, strict=True):
                boxes[node] = Box(box.corner + shift, box.size)
            for link, chain, curve in zip(piece.links, piece.layers.chains, curves, strict=True):
                downward = piece.nodes[chain[0]] == self._links[link][0]
                paths[link] = moved(curve if downward else reversed_path(curve), shift)
        below = max((box.bottom + _APART.imag for box in boxes.values()), default=0.0)
        sizes = [self._sizes[node] for node in self._alone]
        corners = shelved(sizes, 0.75 * width, complex(10, 10))
        for node, corner in zip(self._alone, corners, strict=True):
            boxes[node] = Box(corner + below * 1j, self._sizes[node])
        return Layout([boxes[i] for i in sorted(boxes)], [paths[i] for i in sorted(paths)])


def shelved(sizes: Sequence[complex], width: float, gap: complex) -> list[complex]:
    """Top left corners that set rectangles in rows, each row centred on x = 0."""
    rows: list[list[complex]] = []
    used = math.inf
    for size in sizes:
        if used + size.real > width:
            rows.append([])
            used = 0.0
        rows[-1].append(size)
        used += size.real + gap.real
    corners, y = [], 0.0
    for row in rows:
        x = (gap.real - sum(size.real + gap.real for size in row)) / 2
        for size in row:
            corners.append(complex(x, y))
            x += size.real + gap.real
        y += max(size.imag for size in row) + gap.imag
    return corners


def _components(pattern: Pattern) -> list[list[int]]:
    groups, seen = [], set[int]()
    steps = list(map(pattern.neighbours, range(len(pattern))))
    for first in range(len(pattern)):
        if first not in seen:
            seen |= (group := reached(steps, [first]))
            groups.append(sorted(group))
    return groups
