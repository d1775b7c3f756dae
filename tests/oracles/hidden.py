"""Every small graph with hidden causes, each fitted on its own; and whether a PAG is legal."""

import math
from functools import cache
from itertools import combinations, permutations, product
from unittest import mock

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel, runner
from causalkit_plugins.searches.confounding.message import measure, message_length
from causalkit_plugins.searches.confounding.model import new_model
from causalkit_plugins.searches.hidden import chains
from causalkit_plugins.searches.hidden.fitting import HELD, new_work, offer, refit
from oracles import ancestral


@kernel
def _fit_each(model, code, work, graphs, quiet, lengths, ceiling):
    p = len(model.size)
    for g in range(len(graphs)):
        for v in range(p):
            model.size[v], model.variance[v] = 0, 1.0
        lengths[g] = math.inf
        for sweep in range(200):
            for v in range(p):
                for link in range(2 * p):
                    if graphs[g, v, link]:
                        offer(work, v, link, HELD)
                refit(model, code, work, v, quiet)
            for v in range(p):
                measure(model, work.districts, code, v)
            before, lengths[g] = lengths[g], message_length(model, code, work.prices)
            gain = abs(before - lengths[g])
            if gain < 1e-5 or lengths[g] - (200 - sweep) * gain > ceiling:  # the gains only shrink
                break


def fitted(code, graphs, ceiling=math.inf):
    """The message lengths of graphs that are true at [v, link], and the last one's model."""
    p, lengths = len(code.moments), np.zeros(len(graphs))
    model, work = new_model(p, 2 * p), new_work(np.zeros((p, 2 * p), dtype=np.int8), 2 * p)
    arguments = np.array(graphs, order="C"), np.zeros(2 * p + 1), lengths, float(ceiling)
    runner(_fit_each, 20_000 * len(graphs))(model, code, work, *arguments)
    return lengths, model


def as_links(p, edges):
    """From (a, b, mark) by position."""
    links = np.zeros((p, 2 * p), dtype=bool)
    for a, b, mark in edges:
        if mark == "-->":
            links[b, a] = True
        else:
            links[b, p + a] = links[a, p + b] = True
    return links


def _partial_correlations(covariances):
    """Of every pair given every set of the others, along the last axis."""
    p, found = covariances.shape[-1], []
    for size in range(2, p + 1):
        for at in map(list, combinations(range(p), size)):
            inverse = np.linalg.inv(covariances[..., at, :][..., at])
            for i, j in combinations(range(size), 2):
                found.append(inverse[..., i, j] / np.sqrt(inverse[..., i, i] * inverse[..., j, j]))
    return np.stack(found, axis=-1)


@cache
def _ordered_graphs(p):
    """Those in one causal order with no more links than pairs, and the independences of each."""
    (b, a), pairs = np.tril_indices(p, -1), p * (p - 1) // 2
    masks = np.arange(1 << 2 * pairs)
    bits = (masks[np.bitwise_count(masks) <= pairs, None] >> np.arange(2 * pairs) & 1).astype(bool)
    graphs = np.zeros((len(bits), p, 2 * p), dtype=bool)
    graphs[:, b, a] = bits[:, :pairs]
    graphs[:, b, p + a] = graphs[:, a, p + b] = bits[:, pairs:]
    rng, zeros = np.random.default_rng(0), []
    slopes, errors = rng.uniform(0.4, 1, (p, p)), rng.uniform(0.2, 0.5, (p, p))
    for some in np.array_split(graphs, 20):
        total = np.linalg.inv(np.eye(p) - slopes * some[:, :, :p])
        omega = p * np.eye(p) + (errors + errors.T) * some[:, :, p:]
        zeros.append(abs(_partial_correlations(total @ omega @ total.mT)) < 1e-13)
    packed = np.packbits(zeros := np.concatenate(zeros), axis=1)
    _, first, which = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
    )
    return graphs, zeros[first], which, bits[:, :pairs].sum(axis=1), bits[:, pairs:]


def _places(code, count):
    return math.lgamma(code.slots) - math.lgamma(1 + count) - math.lgamma(code.slots - count)


def _least_for_causes(code, mask):
    """To name the causes behind some pairs, if the signs let every clique have just one."""
    pairs = np.transpose(np.tril_indices(len(code.moments), -1)).tolist()
    edges = {frozenset(pair) for at, pair in enumerate(pairs) if mask >> at & 1}
    count = nits = 0.0
    for edge in edges:
        shared = [v for v in range(len(code.moments)) if all({v, end} in edges for end in edge)]
        size = 2 + len(shared) * all(set(pair) in edges for pair in combinations(shared, 2))
        count += 1 / math.comb(size, 2)
        nits += code.children[size] / math.comb(size, 2)
    return _places(code, count) + nits


def shortest_message(code, ceiling):
    """By enumeration. A graph is skipped only if a bound proves it no shorter than `ceiling`.

    It loses at least the likelihood that any one of its independences costs, and pays at least the
    least price for each link.
    """
    p, moments = len(code.moments), code.moments
    graphs, zeros, which, arrows, spouses = _ordered_graphs(p)
    masks = spouses @ (1 << np.arange(spouses.shape[1]))
    floor = np.array([_least_for_causes(code, mask) for mask in range(masks.max() + 1)])[masks]
    floor += np.array([_places(code, count) for count in range(p * p)])[arrows]
    floor += code.weights.min(axis=1) @ [arrows, np.bitwise_count(masks)]
    floor += code.rows / 2 * np.linalg.slogdet(moments)[1]
    graphs, which, floor = (each[floor < ceiling] for each in (graphs, which, floor))
    hopeful = {}
    for order in map(np.array, permutations(range(p))):
        partial = _partial_correlations(moments[np.ix_(order, order)])
        losses = (zeros * -code.rows / 2 * np.log1p(-(partial**2))).max(axis=1)
        back = order.argsort()
        some = graphs[floor + losses[which] < ceiling][:, back][:, :, [*back, *(p + back)]]
        hopeful.update((graph.tobytes(), graph) for graph in some)
    return (
        fitted(code, list(hopeful.values()), ceiling)[0].min(initial=ceiling)
        if hopeful
        else ceiling
    )


def shortfall(table):
    """The search's result, and the nits by which its best graph misses the best of all."""
    codes, code_for = [], chains.code_for

    def kept(*arguments):
        codes.append(code_for(*arguments))
        return codes[-1]

    with mock.patch.object(chains, "code_for", kept):
        result = ck.discover(table, ck.Algorithm("sample-hidden"), n_jobs=1)
    at = sorted(result.graph.nodes).index
    best = as_links(
        table.shape[1], [(at(a), at(b), mark) for a, b, mark in result.details["best_graph"]]
    )
    length = fitted(codes[-1], [best])[0][0]
    return result, length - shortest_message(codes[-1], length)


def is_legal(pag):
    """Whether some maximal ancestral graph has this PAG, by trying the ways to fill its circles."""
    choices = {"o-o": ["-->", "<--"], "o->": ["-->"]}  # enough, by Zhang's (2008) Theorem 2
    for marks in product(*(choices.get(edge.mark, [edge.mark]) for edge in pag.edges)):
        edges = []
        for (a, b, _), mark in zip(pag.edges, marks, strict=True):
            edges += [(a + b, a), (a + b, b)] if mark == "<->" else [(a, b, mark)]
        try:
            dag = ck.Graph.from_edges(edges, {*pag.nodes, *(edge[0] for edge in edges)})
        except ck.GraphError:
            continue
        if ancestral.pag(dag, pag.nodes) == pag:
            return True
    return False
