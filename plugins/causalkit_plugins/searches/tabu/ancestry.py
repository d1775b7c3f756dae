"""A DAG that knows each variable's descendants, so that a cycle is ruled out by one look-up."""

from typing import NamedTuple

import numpy as np

import causalkit as ck
from causalkit.kernels import kernel
from causalkit_plugins.searches.shared.lists import Lists, append, discard, new_lists

_BITS = 63  # to a word, leaving its sign alone


class Dag(NamedTuple):
    parents: Lists
    children: Lists
    arrow: ck.Bools  # [cause, effect]
    below: ck.Ints  # a row of bits for each variable: itself and its descendants; then a spare row
    queue: ck.Ints
    queued: ck.Bools


def new_dag(p: int) -> Dag:
    below, nodes = np.zeros((p + 1, p // _BITS + 1), dtype=np.int64), np.arange(p)
    below[nodes, nodes // _BITS] = 1 << nodes % _BITS
    arrow = np.zeros((p, p), dtype=bool)
    return Dag(new_lists(p), new_lists(p), arrow, below, nodes, np.zeros(p, dtype=bool))


@kernel(inline=True)
def reaches(dag: Dag, a: int, b: int) -> bool:
    return bool(dag.below[a, b // _BITS] >> (b % _BITS) & 1)


@kernel
def reversible(dag: Dag, a: int, b: int) -> bool:
    """Whether the arrow a -> b is the only path from a to b."""
    paths = 0
    for i in range(dag.children.size[a]):
        paths += reaches(dag, dag.children.items[a, i], b)
    return paths == 1


@kernel
def toggle(dag: Dag, a: int, b: int, affected: ck.Bools) -> None:
    """Add or remove a -> b. Marks each variable whose own or whose child's descendants change."""
    if dag.arrow[a, b]:
        discard(dag.parents, b, a)
        discard(dag.children, a, b)
    else:
        append(dag.parents, b, a)
        append(dag.children, a, b)
    dag.arrow[a, b] = not dag.arrow[a, b]
    p = len(dag.queue)
    dag.queue[0], head, waiting = a, 0, 1
    while waiting:
        node = dag.queue[head]
        head, waiting = (head + 1 if head + 1 < p else 0), waiting - 1
        dag.queued[node], affected[node] = False, True
        if _gather_descendants(dag, node):
            for i in range(dag.parents.size[node]):
                parent = dag.parents.items[node, i]
                if not dag.queued[parent]:
                    dag.queue[(head + waiting) % p], dag.queued[parent] = parent, True
                    waiting += 1


@kernel(inline=True)
def _gather_descendants(dag: Dag, node: int) -> bool:
    """Bring a variable's descendants up to date with its children's. True if they changed."""
    own, before = dag.below[node], dag.below[len(dag.queue)]
    words = len(own)
    for word in range(words):
        before[word], own[word] = own[word], 0
    own[node // _BITS] = 1 << (node % _BITS)
    for i in range(dag.children.size[node]):
        theirs = dag.below[dag.children.items[node, i]]
        for word in range(words):
            own[word] |= theirs[word]
    difference = 0
    for word in range(words):
        difference |= own[word] ^ before[word]
    return difference != 0
