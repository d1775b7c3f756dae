"""Counts and blocks, against brute force."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.kernels import (
    count_family,
    count_toggle,
    new_counter,
    new_factor,
    regress_blocks,
    runner,
)


def by_hand(codes, child, parents):
    """Each configuration's counts by level, in no order."""
    tables = {}
    for row in range(codes.values.shape[1]):
        key = (codes.stratum[row], *codes.values[list(parents), row].tolist())
        tables.setdefault(key, Counter())[int(codes.values[child, row])] += 1
    return sorted(sorted(each.items()) for each in tables.values())


def counted(counter, cells, configurations):
    tables = [[] for _ in range(configurations)]
    for i in range(cells):
        tables[counter.configuration[i]].append((int(counter.level[i]), int(counter.size[i])))
    assert [sum(n for _, n in each) for each in tables] == counter.total[:configurations].tolist()
    return sorted(sorted(each) for each in tables if each)


def check_every_toggle(codes, parents):
    counter, others = new_counter(codes), range(1, len(codes.levels))
    for additions in (0, 100):  # one at a time, and all in one pass
        table = runner(count_family, 0)(counter, 0, parents, additions)
        assert counted(counter, *table) == by_hand(codes, 0, parents)
        for toggle in others:
            table = runner(count_toggle, 0)(counter, 0, parents, toggle)
            assert counted(counter, *table) == by_hand(codes, 0, set(parents.tolist()) ^ {toggle})


@settings(max_examples=25)
@given(
    levels=st.lists(st.sampled_from([1, 2, 3, 7, 40, 900]), min_size=2, max_size=8),
    rows=st.sampled_from([5, 60, 300]),
    adjusted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_every_toggle_is_counted_right(levels, rows, adjusted, seed):
    rng = np.random.default_rng(seed)
    columns = [rng.integers(each, size=rows) for each in levels]
    codes = ck.Codes.of(
        columns, rows, rng.integers(3, size=(2, rows)) if adjusted else None, levels
    )
    check_every_toggle(codes, 1 + np.flatnonzero(rng.random(len(levels) - 1) < 0.6))


def test_cells_of_over_255_rows_and_keys_of_over_63_bits(mode):
    rng = np.random.default_rng(0)
    rare = [(rng.random(1200) < chance).astype(int) for chance in (0.5, 0.001, 0.001, 0.3)]
    check_every_toggle(ck.Codes.of(rare, 1200), np.array([1]))
    wide = [rng.choice([0, 999], size=200) for _ in range(10)]
    check_every_toggle(ck.Codes.of(wide, 200), np.arange(1, 9))


def test_a_batch_gives_whole_tables_even_with_holes():
    table = {"a": ["x", "y", "z", "x"] * 10, "b": ["u", "u", "v", "v"] * 10}
    families = ck.Families.of(ck.Data.read(table), [0, 0, 1], [[], [1], [0]])
    assert [each.tolist() for each in families.counts] == [
        [[20, 10, 10]],
        [[10, 10, 0], [10, 0, 10]],
        [[10, 10], [10, 0], [0, 10]],
    ]
    assert families.configurations.tolist() == [1, 2, 3]
    table["b"][:5] = [None] * 5
    holed = ck.Families.of(ck.Data.read(table), [0, 0], [[], [1]])
    assert [each.sum() for each in holed.counts] == [40, 40]


def test_counting_a_continuous_column_names_it():
    data = ck.Data.read({"arm": ["a", "b"] * 20, "dose": np.sqrt(np.arange(40.0))})
    with pytest.raises(ck.DataError, match="'dose'"):
        _ = ck.Families.of(data, [0], [[1]]).counts


def dummies(codes):
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)


@pytest.mark.parametrize("adjusted", [False, True])
def test_blocks_leave_what_least_squares_does(adjusted):
    rng = np.random.default_rng(1)
    site, arm, town = (rng.integers(each, size=600) for each in (3, 4, 80))
    pair = rng.normal(size=(600, 2)) + np.column_stack([arm == 1, np.sin(town)]) + site[:, None]
    y = pair @ [1, -1] + rng.normal(size=600) + np.cos(town)
    blocks = ck.Blocks.of([y, pair, arm, town], site[None] if adjusted else None)
    assert blocks.freedom.tolist() == [1, 2, 3, 79] and blocks.widths[3] < 10
    features = [y[:, None], pair, dummies(arm), dummies(town)]

    def logdet(child, parents):
        given = [np.ones((600, 1)), *([dummies(site)] * adjusted), *(features[i] for i in parents)]
        design = np.hstack(given)
        left = features[child] - design @ np.linalg.lstsq(design, features[child])[0]
        return np.linalg.slogdet(left.T @ left).logabsdet

    work = new_factor(blocks)
    for child, parents in [(0, [1]), (0, [1, 2]), (0, [1, 3]), (1, [3, 2]), (2, [0, 1]), (1, [0])]:
        ours = [
            regress_blocks(work, child, np.array(each, dtype=int), blocks.widths)
            for each in (parents, [])
        ]
        assert ours[0] - ours[1] == pytest.approx(logdet(child, parents) - logdet(child, []))
