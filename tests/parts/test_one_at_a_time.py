import numpy as np
import pytest

import causalkit as ck
from causalkit import testing
from oracles.toy_parts import bic, collider_data, problem_of

DATA = collider_data()
FEW_VALUES = ck.Data.from_rows(DATA.rows.round())  # which can be both regressed and counted


@pytest.mark.parametrize(
    ("wrap", "item", "batch"),
    [
        (ck.each_link, ck.Link, problem_of(DATA).links()),
        (ck.each_family, ck.Family, ck.Families.of(FEW_VALUES, [0, 2], [[], [0, 1]])),
        (ck.each_query, ck.Query, ck.Queries.of(DATA, [0, 1], [3, 4], [[], [0, 2]])),
    ],
)
def test_an_item_has_its_entry_of_each_attribute(wrap, item, batch):
    assert wrap(lambda each: (each.n, each.data))(batch) == [(500, batch.data)] * len(batch)
    for name in item.__annotations__:
        whole = getattr(batch, name)
        entries = list(zip(*whole, strict=True)) if isinstance(whole, tuple) else list(whole)
        np.testing.assert_equal(wrap(getattr)(batch, name), entries)


def test_wrapped_functions_conform():
    testing.check("filter", ck.each_link(lambda link: abs(link.beta) > 0.2), examples=5)
    testing.check("scorer", ck.each_family(bic), examples=5)


def test_an_error_names_the_wrapped_function():
    @ck.each_link
    def mine(link):
        return link.betta

    with pytest.raises(ck.PartError, match=r"filter 'mine' raised AttributeError.*betta"):
        ck.bind("filter", mine, DATA)(problem_of(DATA).links())
