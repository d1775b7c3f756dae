"""The draws that fill holes follow a row's content, not its position."""

import numpy as np
import polars as pl
import pytest

import causalkit as ck
from causalkit.evaluation import random_model


def with_holes(seed):
    rng = np.random.default_rng(seed)
    rows = np.array(random_model(8, noise="uniform", seed=seed).sample(600, seed=seed))
    rows[rng.random(rows.shape) < 0.1] = np.nan
    return pl.DataFrame(rows), rng.permutation(len(rows))


@pytest.mark.parametrize("seed", range(3))
def test_lingam_ignores_the_order_of_rows(seed):
    table, shuffle = with_holes(seed)
    graph = ck.discover(table, "lingam").graph
    assert graph.edges and ck.discover(table[shuffle], "lingam").graph == graph


def test_each_row_keeps_its_draws_even_if_only_its_group_tells_it_apart():
    table, shuffle = with_holes(0)
    sites = np.array(list("xyz")).repeat([100, 200, 300])
    table = table.with_columns(site=sites)
    table = pl.concat([table[:50], table[50:550], table[:50].with_columns(site=pl.lit("z"))])
    rows = ck.Data.read(table, adjust=["site"]).rows
    turned = table[shuffle].select(reversed(table.columns))
    assert ck.Data.read(turned, adjust=["site"]).rows[:, ::-1] == pytest.approx(rows[shuffle])
