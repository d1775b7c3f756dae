"""Hypothesis strategies for causal inputs. Each shrinks towards few variables, edges and rules."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, get_args

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from causalkit.data.data import Data
from causalkit.evaluation.mechanisms import Column
from causalkit.evaluation.model import NOISES, Model
from causalkit.evaluation.network import Network
from causalkit.evaluation.random_networks import MechanismMaker, column_types
from causalkit.graph.graph import Graph
from causalkit.graph.knowledge import Knowledge
from causalkit.testing.sample import Sample

SEEDS = st.integers(0, 2**16)
_LEVELS = st.sampled_from([(3, 3), (2, 4)])
_COEFFICIENTS = st.sampled_from([sign * size for size in (1.0, 0.7, 0.5, 0.3) for sign in (1, -1)])


@st.composite
def graphs(draw: st.DrawFn, names: Sequence[str] | None = None, *, most: int = 6) -> Graph:
    """DAGs on `names`, or on from 2 to `most` variables called x0, x1, ...

    Args:
        names: The variables.
        most: The most variables, if they are not named.

    Example:
        >>> from hypothesis import find
        >>> find(graphs(), lambda graph: graph.edges)
        <dag on 2 nodes: 'x0 --> x1'>
    """
    if names is None:
        names = [f"x{i}" for i in range(draw(st.integers(2, most)))]
    pairs = combinations(draw(st.permutations(names)), 2)
    return Graph(names, [pair for pair in pairs if draw(st.booleans())])


@st.composite
def models(draw: st.DrawFn, names: Sequence[str] | None = None, *, most: int = 6) -> Model:
    """Linear models on such DAGs, with any one shape of noise.

    Args:
        names: The variables. By default they are x0, x1, ...
        most: The most variables, if they are not named.

    Example:
        >>> from hypothesis import find
        >>> find(models(["a", "b"]), lambda model: model.coefficients).coefficients
        {('a', 'b'): 1.0}
    """
    graph = draw(graphs(names, most=most))
    edges = [(cause, effect, draw(_COEFFICIENTS)) for cause, effect, _ in graph.edges]
    return Model.from_edges(edges, graph.nodes, noise=draw(st.sampled_from(list(NOISES))))


@st.composite
def networks(
    draw: st.DrawFn,
    names: Sequence[str] | None = None,
    *,
    most: int = 6,
    types: Sequence[str] = get_args(Column),
) -> Network:
    """Networks on such DAGs, whose variables are of several types.

    Args:
        names: The variables. By default they are x0, x1, ...
        most: The most variables, if they are not named.
        types: The types to choose from, as in `random_network`.

    Example:
        >>> from hypothesis import find
        >>> find(networks(types=["category"]), lambda network: True).types
        {'x0': 'category', 'x1': 'category'}
    """
    graph, choices = draw(graphs(names, most=most)), st.sampled_from(column_types(types))
    rng = np.random.default_rng(draw(SEEDS))
    maker = MechanismMaker(rng, levels=draw(_LEVELS), weights=(0.5, 1.0), tables=0.5)
    return Network(maker.for_dag(graph, [draw(choices) for _ in graph.nodes]))


@st.composite
def tables(
    draw: st.DrawFn,
    names: Sequence[str] | None = None,
    *,
    most: int = 6,
    types: Sequence[str] | None = None,
    holes: bool = False,
) -> Data:
    """Rows drawn from linear models, or from networks.

    Args:
        names: The variables. By default they are x0, x1, ...
        most: The most variables, if they are not named.
        types: The types of a network's columns. A scale is read as ordinal.
        holes: Whether some tables have missing cells.

    Example:
        >>> from hypothesis import find
        >>> find(tables(types=["scale"]), lambda data: True).kinds
        {'x0': 'ordinal', 'x1': 'ordinal'}
    """
    return draw(samples(names, most, types, holes)).table()


@st.composite
def samples(
    draw: st.DrawFn,
    names: Sequence[str] | None,
    most: int,
    types: Sequence[str] | None,
    holes: bool,
) -> Sample:
    """The arguments are those of `tables`."""
    model: Model | Network
    if types is None:
        model = draw(models(names, most=most))
        rows = [20 * len(model.names), 100 * len(model.names)]
    else:
        model = draw(networks(names, most=most, types=types))
        rows = [80, 160]  # enough to see a rare flag
    sample = Sample(model, draw(st.sampled_from(rows)), draw(SEEDS), holes and draw(st.booleans()))
    assume(types is None or sample.is_usable())
    return sample


@st.composite
def knowledge(draw: st.DrawFn, names: Sequence[str]) -> Knowledge:
    """Rules about `names` that never contradict each other, though they may contradict the data.

    Args:
        names: The variables that the rules may name.

    Example:
        >>> from hypothesis import find
        >>> len(find(knowledge(["a", "b"]), lambda rules: rules.required).required)
        1
    """
    order = draw(st.permutations(names))
    tiers: list[list[str]] = []
    for name in order if draw(st.booleans()) else ():
        place = draw(st.sampled_from(["no tier", "same tier", "new tier"]))
        if place == "same tier" and tiers:
            tiers[-1].append(name)
        elif place != "no tier":
            tiers.append([name])
    closed = [number for number in range(len(tiers)) if draw(st.booleans())]
    tiered = Knowledge(tiers=tiers, closed_tiers=closed)
    rules: dict[str, Any] = {"required": [], "forbidden": [], "nonadjacent": []}
    pairs = list(combinations(order, 2))
    chosen = st.lists(st.sampled_from(pairs), max_size=len(names), unique=True)
    for a, b in draw(chosen) if pairs else ():
        rule = draw(st.sampled_from(list(rules)))
        if rule != "required" or not tiered.ban(a, b):
            rules[rule].append((b, a) if rule != "required" and draw(st.booleans()) else (a, b))
    return Knowledge(tiers=tiers, closed_tiers=closed, **rules)
