"""Simulated time series with a known graph, after Runge (2020, section 4)."""

import numpy as np
import pandas as pd

import causalkit as ck

_BURN_IN = 200
_SHAPES = (np.tanh, lambda x: x + 5 * x**2 * np.exp(-(x**2) / 20) / 4, lambda x: np.sin(1.5 * x))


def random_links(count, memory, rng, lags=2):
    """[lag, cause, effect]: 1.5 links a series, 30% of them within a step, and each own past."""
    while True:
        links = np.zeros((lags + 1, count, count))
        links[1] = np.diag(rng.uniform(*memory, count))
        order, causes = rng.permutation(count), np.triu_indices(count, 1)
        for at in rng.choice(len(causes[0]), round(1.5 * count), replace=False):
            lag = 0 if rng.random() < 0.3 else rng.integers(1, lags + 1)
            cause, effect = order[causes[0][at]], order[causes[1][at]]
            if lag and rng.random() < 0.15:  # feedback
                cause, effect = effect, cause
            links[lag, cause, effect] = rng.choice([-1, 1]) * rng.uniform(0.2, 0.5)
        step = np.eye(count * lags, k=count)
        step[:, :count] = np.vstack(links[1:]) @ np.linalg.inv(np.eye(count) - links[0])
        if np.abs(np.linalg.eigvals(step)).max() < 0.98:
            return links, order


def random_series(count, steps, memory, seed, curved=False):
    """A frame of standardised series, and the arrows into the present step."""
    rng = np.random.default_rng(seed)
    links, order = random_links(count, memory, rng)
    terms = [
        [
            (lag, cause, _SHAPES[rng.integers(3)] if curved and cause != effect else float)
            for lag, cause in np.argwhere(links[:, :, effect])
        ]
        for effect in range(count)
    ]
    rows = rng.standard_normal((steps + _BURN_IN, count))
    for now in range(2, len(rows)):
        for effect in order:
            for lag, cause, shape in terms[effect]:
                rows[now, effect] += links[lag, cause, effect] * shape(rows[now - lag, cause])
    rows = rows[_BURN_IN:]
    names = [f"s{at}" for at in range(count)]
    arrows = [(copy_of(names[a], lag), names[b]) for lag, a, b in np.argwhere(links)]
    return pd.DataFrame((rows - rows.mean(axis=0)) / rows.std(axis=0), columns=names), arrows


def copy_of(name, lag):
    return f"{name}:{lag}" if lag else name


def into_present(edges):
    """{pair: (source, target), or None if undecided} for the edges that touch the present step."""
    return {
        frozenset((a, b)): (a, b) if mark == "-->" else None
        for a, b, mark in edges
        if ":" not in a or ":" not in b
    }


def true_class(arrows):
    """The arrows that time and colliders settle."""
    nodes = sorted({name for arrow in arrows for name in arrow})
    # A twin of each lagged copy puts its arrows in colliders, which directs them as time does.
    lagged = [(f"twin {a}", b) for a, b in arrows if ":" in a]
    graph = ck.Graph(sorted({*nodes, *(a for a, _ in lagged)}), [*arrows, *lagged]).cpdag()
    edges = [edge for edge in graph.edges if "twin" not in edge.source]
    return into_present(edges)


def errors(edges, arrows, directed=False):
    """The SHD among the edges into the present, against the class or the DAG."""
    truth = into_present((a, b, "-->") for a, b in arrows) if directed else true_class(arrows)
    found = into_present(edges)
    return sum(found.get(pair, 0) != truth.get(pair, 0) for pair in {*found, *truth})
