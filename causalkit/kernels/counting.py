"""Contingency tables of a child against its parents, in memory that follows the rows.

A table is a list of the cells that occur, so its size never follows the product of the levels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import Floats, Ints
from causalkit.data.views.codes import Codes
from causalkit.kernels.compile import kernel

_LARGEST_KEY = 2**47  # times the levels of any 16-bit code, it still fits in 63 bits
_JOINT_COUNTS = 2**22  # the room for counting all additions at once
_FULL_BYTE = 255
# Rows of `Counter.scratch`
_KEYS, _IDS, _DISTINCT, _PLACES, _CELL_KEYS, _MEMBERS = range(6)
# Rows of `Counter.base`, which keeps the table that `count_family` made; `distinct` has two of them
_SIZE, _ROW, _LEVEL, _CONFIGURATION = range(4)
_CELLS, _CONFIGURATIONS, _JOINT = range(3)  # entries of `Counter.state`


class Counter(NamedTuple):
    """One thread's room to count in, from `new_counter`. Kernels read the fields up to `strata`.

    After a count of `cells` cells and `configurations` of the parents, cell i holds `size[i]` rows,
    one of which is `row[i]`. They have the child's `level[i]` and the parents' `configuration[i]`,
    which `total[configuration[i]]` rows share. A total may be zero, but no size is.

    Example:
        >>> counter = new_counter(ck.Codes.of(np.array([[0, 0, 1, 1], [0, 0, 0, 1]]), rows=4))
        >>> cells, configurations = count_family(counter, 1, np.array([0]), 0)
        >>> counter.size[:cells].tolist(), counter.total[:configurations].tolist()
        ([2, 1, 1], [2, 2])
    """

    levels: Ints  # of each variable
    size: Ints
    level: Ints
    configuration: Ints
    row: Ints
    total: Ints
    strata: int  # the number of joint levels of the columns that the table is adjusted for
    stratum: NDArray[np.int64]
    distinct: Ints  # `Codes.distinct_rows`
    codes: NDArray[np.uint16]
    offsets: Ints
    indicators: NDArray[np.uint64]
    margins: NDArray[np.int32]
    slots: NDArray[np.int32]
    scratch: Ints
    base: Ints
    state: Ints
    packed: NDArray[np.uint64]
    unpacked: NDArray[np.uint8]  # the same memory
    joint: NDArray[np.int32]  # [cell, each level of each variable]


def new_counter(codes: Codes) -> Counter:
    """Room for one thread to count tables.

    Args:
        codes: The `ck.Codes` to count, such as `data.view(ck.codes_of)`.

    Example:
        >>> new_counter(ck.Codes.of(np.array([[0, 1, 2], [0, 0, 1]]), rows=3)).levels.tolist()
        [3, 2]
    """
    (p, n), (offsets, indicators, margins) = codes.values.shape, codes.indicators
    cells = max(min(n, _JOINT_COUNTS // len(margins)), 1)
    room = max(n, cells * codes.widest_indicated) + 1
    packed = np.empty((cells, indicators.shape[1]), dtype=np.uint64)
    size, level, configuration, row, total = np.empty((5, room), dtype=np.int64)
    return Counter(
        levels=codes.levels,
        size=size,
        level=level,
        configuration=configuration,
        row=row,
        total=total,
        strata=codes.strata,
        stratum=codes.stratum,
        distinct=codes.distinct_rows,
        codes=codes.values,
        offsets=offsets,
        indicators=indicators,
        margins=margins,
        slots=np.zeros(max(4 * n, 2**14) + 1, dtype=np.int32),
        scratch=np.empty((6, max(n, p + 1)), dtype=np.int64),
        base=np.empty((4, n), dtype=np.int64),
        state=np.zeros(3, dtype=np.int64),
        packed=packed,
        unpacked=packed.view(np.uint8),
        joint=np.empty((cells, len(margins)), dtype=np.int32),
    )


@kernel
def _number(counter: Counter, keys: Ints, bound: int, ids: Ints) -> int:
    """Number the distinct keys as they first occur. Returns their count, and lists them."""
    slots, distinct, places = counter.slots, counter.scratch[_DISTINCT], counter.scratch[_PLACES]
    room, count = len(slots), 0
    hashing = bound > room
    for i in range(len(keys)):
        key = place = keys[i]
        if hashing:
            place = key % room * 40_503 % room  # Knuth's multiplier, which scatters runs of keys
            while slots[place] and distinct[slots[place] - 1] != key:
                place = place + 1 if place + 1 < room else 0
        if not slots[place]:
            distinct[count], places[count] = key, place
            count += 1
            slots[place] = count
        ids[i] = slots[place] - 1
    for i in range(count):
        slots[places[i]] = 0
    return count


@kernel
def _tabulate(
    counter: Counter, child: int, parents: Ints, groups: Ints, count: int
) -> tuple[int, int]:
    """Count so many `groups` of rows that are alike; or, given none, every row."""
    scratch, grouped, rows, sizes = counter.scratch, count > 0, groups[_ROW], groups[_SIZE]
    count = count if grouped else len(counter.stratum)
    keys, ids, bound = scratch[_KEYS][:count], scratch[_IDS], counter.strata
    for i in range(count):
        keys[i] = counter.stratum[rows[i] if grouped else i] if bound > 1 else 0
    levels = 1
    for j in range(len(parents) + 1):
        if bound > _LARGEST_KEY:
            bound = _number(counter, keys, bound, keys)
        variable = parents[j] if j < len(parents) else child
        column, levels = counter.codes[variable], counter.levels[variable]
        if grouped:
            for i in range(count):
                keys[i] = keys[i] * levels + column[rows[i]]
        else:
            for i in range(count):
                keys[i] = keys[i] * levels + column[i]
        bound *= levels
    cells, size, row = _number(counter, keys, bound, ids), counter.size, counter.row
    for cell in range(cells):
        size[cell] = 0
        scratch[_CELL_KEYS, cell], counter.level[cell] = divmod(scratch[_DISTINCT, cell], levels)
    for i in range(count):
        size[ids[i]] += sizes[i] if grouped else 1
        row[ids[i]] = rows[i] if grouped else i
    configurations = _number(counter, scratch[_CELL_KEYS][:cells], bound, counter.configuration)
    for i in range(configurations):
        counter.total[i] = 0
    for cell in range(cells):
        counter.total[counter.configuration[cell]] += size[cell]
    return cells, configurations


@kernel
def count_family(
    counter: Counter, child: int, parents: Ints, additions: int | None
) -> tuple[int, int]:
    """Count a family's table. Returns the numbers of its cells and of its configurations.

    Args:
        counter: From `new_counter`. The table is left in it.
        child: A variable that has codes.
        parents: Other such variables.
        additions: About how many parents `count_toggle` will go on to add. If they are many, one
            pass over the rows serves them all. None spares compiling that pass.

    Example:
        >>> counter = new_counter(ck.Codes.of(np.array([[0, 0, 1, 1], [0, 0, 0, 1]]), rows=4))
        >>> count_family(counter, 1, np.array([0]), 0)
        (3, 2)
    """
    base, state, groups = counter.base, counter.state, counter.distinct.shape[1]
    # A pass of its own costs an addition about as much as 16 words cost the joint pass.
    share = groups / len(counter.stratum) if groups else 1.0
    jointly = False
    if additions is not None:
        jointly = 16 * (additions * share - 1) > counter.packed.shape[1]
    groups = 0 if jointly else groups
    cells, configurations = _tabulate(counter, child, parents, counter.distinct, groups)
    for i in range(cells):
        base[_SIZE, i], base[_LEVEL, i] = counter.size[i], counter.level[i]
        base[_CONFIGURATION, i], base[_ROW, i] = counter.configuration[i], counter.row[i]
    state[_CELLS], state[_CONFIGURATIONS] = cells, configurations
    state[_JOINT] = jointly and cells <= len(counter.joint)
    if additions is not None:  # noqa: SIM102, as numba drops only a branch that tests just this
        if state[_JOINT]:
            _count_jointly(counter, cells)
    return cells, configurations


@kernel
def _count_jointly(counter: Counter, cells: int) -> None:
    """Sum each cell's rows of indicators, eight to a word. The largest cell is what is left."""
    packed, joint, ids = counter.packed, counter.joint, counter.scratch[_IDS]
    filled, largest, words = counter.scratch[_KEYS], 0, packed.shape[1]
    for cell in range(cells):
        largest = cell if counter.size[cell] > counter.size[largest] else largest
        filled[cell] = 0
        for w in range(words):
            packed[cell, w] = 0
        for j in range(8 * words):
            joint[cell, j] = 0
    rows, count = counter.scratch[_PLACES], 0
    for i in range(len(counter.stratum)):
        rows[count] = i
        count += ids[i] != largest
    for i in rows[:count]:
        cell = ids[i]
        sums, indicators = packed[cell], counter.indicators[i]
        for w in range(words):
            sums[w] += indicators[w]
        filled[cell] += 1
        if filled[cell] % _FULL_BYTE == 0 or filled[cell] == counter.size[cell]:
            counts, small = joint[cell], counter.unpacked[cell]
            for j in range(8 * words):
                counts[j] += small[j]
            for w in range(words):
                sums[w] = 0
    rest = joint[largest]
    for j in range(8 * words):
        rest[j] = counter.margins[j]
    for cell in range(cells):
        if cell != largest:
            counts = joint[cell]
            for j in range(8 * words):
                rest[j] -= counts[j]


@kernel
def count_margin(counter: Counter, child: int, parents: Ints) -> tuple[int, int]:
    """As `count_family`, but summed from its last table, with no pass over the rows.

    Families with the same parents number their configurations alike.

    Args:
        counter: As `count_family` left it.
        child: Any variable of that family, parent or child.
        parents: Others of them.

    Example:
        >>> counter = new_counter(ck.Codes.of(np.array([[0, 0, 1, 1], [0, 0, 0, 1]]), rows=4))
        >>> _ = count_family(counter, 1, np.array([0]), 0)
        >>> cells, _ = count_margin(counter, 1, np.zeros(0, dtype=int))
        >>> counter.size[:cells].tolist()
        [3, 1]
    """
    return _tabulate(counter, child, parents, counter.base, counter.state[_CELLS])


@kernel
def count_toggle(counter: Counter, child: int, parents: Ints, toggle: int) -> tuple[int, int]:
    """Count the last `count_family` again with one parent added, or removed if it is there.

    After an addition, `row` may be out of date.

    Args:
        counter: As `count_family` left it.
        child, parents: Those that it was given.
        toggle: The variable to add or remove.

    Example:
        >>> counter = new_counter(ck.Codes.of(np.array([[0, 0, 1, 1], [0, 0, 0, 1]]), rows=4))
        >>> none = np.zeros(0, dtype=int)
        >>> count_family(counter, 1, none, 1), count_toggle(counter, 1, none, 0)
        ((2, 1), (3, 2))
    """
    members, size = counter.scratch[_MEMBERS], 0
    for parent in parents:
        members[size] = parent
        size += parent != toggle
    members[size], removing, first = toggle, size < len(parents), counter.offsets[toggle]
    if removing or first < 0 or not counter.state[_JOINT]:
        groups = counter.base if removing else counter.distinct
        count = counter.state[_CELLS] if removing else groups.shape[1]
        return _tabulate(counter, child, members[: size + (not removing)], groups, count)
    base, levels, cells = counter.base, counter.levels[toggle], 0
    configurations = counter.state[_CONFIGURATIONS] * levels
    for i in range(configurations):
        counter.total[i] = 0
    for cell in range(counter.state[_CELLS]):
        start, level = base[_CONFIGURATION, cell] * levels, base[_LEVEL, cell]
        for k in range(levels):
            rows = counter.joint[cell, first + k]
            counter.size[cells], counter.level[cells] = rows, level
            counter.configuration[cells] = start + k
            counter.total[start + k] += rows
            cells += rows > 0
    return cells, configurations


@kernel
def fill_tables(
    counter: Counter, children: Ints, ends: Ints, parents: Ints, tables: Floats, heights: Ints
) -> None:
    """Write the whole table of each family in `Families.flat`, end to end, into zeros."""
    used = 0
    for i in range(len(children)):
        family, levels = parents[ends[i] : ends[i + 1]], counter.levels[children[i]]
        cells, heights[i] = count_family(counter, children[i], family, None)
        for cell in range(cells):
            place = counter.configuration[cell] * levels + counter.level[cell]
            tables[used + place] = counter.size[cell]
        used += heights[i] * levels
