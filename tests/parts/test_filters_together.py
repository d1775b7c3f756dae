from itertools import permutations

import numpy as np

import causalkit as ck
from causalkit.parts import filtering
from oracles import cohen

LINKS = cohen.all_links(cohen.table(7, 60, 1))


def bound(*filters):
    return [ck.bind("filter", each, LINKS.data) for each in filters]


def test_verdicts_are_anded_in_any_order():
    filters = bound("omega", "partial", ck.part("batch", k=3, by="r"), lambda links: links.r > 0)
    expected = np.all([each(LINKS) for each in filters], axis=0)
    assert 0 < expected.sum() < min(each(LINKS).sum() for each in filters)
    for order in permutations(filters):
        assert np.array_equal(filtering.keep(order, LINKS), expected)


def test_only_one_by_one_filters_are_spared_the_dead():
    asked = {}

    def spy(name, one_by_one):
        def part(links):
            asked[name] = len(links)
            return np.ones(len(links), dtype=bool)

        part.one_by_one = one_by_one
        return part

    filters = bound(spy("single", True), lambda links: links.cause == 0, spy("whole", False))
    filtering.keep(filters, LINKS)
    assert asked == {"single": 6, "whole": 42}


def test_objections_name_every_filter_that_drops_the_link():
    def odd(links):
        return links.cause % 2 == 1

    links = LINKS.subset(LINKS.effect == 1)
    filters = bound(
        ck.part("beta", threshold=9), odd, ck.part("beta", threshold=8), ck.part("r2", threshold=0)
    )
    size = f"{abs(links.beta[links.cause == 4][0]):.3g}"
    assert filtering.objections(filters, links, 4) == [
        f"The filter 'beta' drops x4 --> x1: |beta| is {size}, under the threshold 9.",
        "The filter 'odd' drops x4 --> x1.",
        f"The filter 'beta' drops x4 --> x1: |beta| is {size}, under the threshold 8.",
    ]
