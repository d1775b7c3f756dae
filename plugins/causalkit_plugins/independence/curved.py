"""Wilks' test on blocks of lines and curves."""

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, new_factor, runner
from causalkit_plugins.independence.ratios import BlockRoom, seen_share, wilks
from causalkit_plugins.scorers.additive.design import Design
from causalkit_plugins.scorers.encoding.table import encoding_of

_TESTED, _GIVEN = 4, 10  # features of a curve: few to keep the power, and many to keep the level
# Of the level: for the two lines, and for a curve in either variable.
_SHARES = np.array([0.5, 0.25, 0.25])


class CurvedRatios:
    """`plain` answers where no curve can be drawn: for discrete columns alone, or a wide one."""

    def __init__(self, data: ck.Data, plain: ck.IndependenceTest) -> None:
        encoding, self._plain = data.view(encoding_of), plain
        rows = ck.Blocks.of([encoding.columns[0].values], encoding.adjusted_for).n
        terms = Design.of(encoding, int(np.clip(rows // 25, 2, _GIVEN)), rows).terms
        self._blocks = ck.Blocks(terms.gram, terms.starts, np.diff(terms.starts), rows)
        self._lines, self._discrete = terms.fixed, encoding.discrete
        self._wide = encoding.wide

    def __call__(self, queries: ck.Queries) -> ck.Floats:
        from scipy.special import fdtrc

        (x, y, _, given), blocks = queries.flat, self._blocks
        widths, found = blocks.widths.copy(), np.zeros((len(queries), 3, 3))
        room = BlockRoom(new_factor(blocks), widths, widths, blocks.n)
        scratch = np.zeros(len(widths), dtype=np.int64)
        runner(_both_ways, 3000 * len(queries))(room, self._lines, scratch, *queries.flat, found)
        statistic, freedom, left = np.maximum(found, 0).T
        tested = freedom > 0
        p_values = np.ones(statistic.shape)
        p_values[tested] = fdtrc(
            freedom[tested], left[tested], (statistic * seen_share(queries))[tested]
        )
        combined: ck.Floats = np.minimum((p_values / _SHARES[:, None]).min(axis=0), 1)

        def any_is(flags: ck.Bools) -> ck.Bools:
            among = np.bincount(np.arange(len(x)).repeat(queries.size), flags[given], len(x))
            return np.asarray(flags[x] | flags[y] | (among > 0))

        if (plain := any_is(self._wide) | ~any_is(~self._discrete)).any():
            combined[plain] = np.asarray(self._plain(queries))[plain]
        return combined


@kernel
def _both_ways(
    room: BlockRoom,
    lines: ck.Ints,
    scratch: ck.Ints,
    x: ck.Ints,
    y: ck.Ints,
    ends: ck.Ints,
    given: ck.Ints,
    found: ck.Floats,
) -> None:
    """A curve is never set against a curve: both would follow an interaction of the given ones."""
    widths = room.widths
    for i in range(len(x)):
        size, whole_x, whole_y = ends[i + 1] - ends[i], widths[x[i]], widths[y[i]]
        for j in range(size):
            scratch[j] = given[ends[i] + j]
        scratch[size] = y[i]
        for way in range(3):
            widths[x[i]] = min(whole_x, lines[x[i]] + _TESTED * (way == 1))
            widths[y[i]] = min(whole_y, lines[y[i]] + _TESTED * (way == 2))
            statistic, freedom, left = wilks(room, x[i], scratch[: size + 1])
            found[i, way, 0], found[i, way, 1], found[i, way, 2] = statistic, freedom, left
        widths[x[i]], widths[y[i]] = whole_x, whole_y
