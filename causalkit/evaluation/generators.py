"""Random linear models."""

from typing import Literal

import numpy as np

from causalkit.errors import OptionError
from causalkit.evaluation.model import NOISES, Model
from causalkit.graph.pattern import Pair, Pattern
from causalkit.options import check_count, check_options

_MOST_VARIABLES, _MOST_EDGES = 20_000, 2_000_000


def random_model(
    variables: int,
    *,
    degree: float = 4,
    graph: Literal["random", "scale-free"] = "random",
    hubs: Literal["causes", "effects"] = "causes",
    weights: tuple[float, float] = (0.25, 1),
    variances: tuple[float, float] = (0.5, 2),
    noise: Literal[
        "gaussian", "uniform", "exponential", "laplace", "gumbel", "student", "mixed"
    ] = "gaussian",
    hidden: int = 0,
    reach: int = 2,
    standardised: bool = False,
    seed: int = 0,
) -> Model:
    """A random linear model on x0, x1, ..., whose numbers say nothing of the causal order.

    Args:
        variables: How many are observed.
        degree: A variable's mean number of neighbours.
        graph, hubs: Whether the edges gather at hubs, and whether those are causes or effects.
        weights: The range of the coefficients' sizes. Their signs are random.
        variances: The range of the noise's.
        noise: Its shape. With "mixed", each variable is Gaussian or not with even odds.
        hidden: The number of further variables, each a cause of observed ones.
        reach: The most children of a hidden variable. Each count from 2 up is as likely.
        standardised: Scale each variable before its effects use it, so that neither variance nor
            R2 rises along the causal order.
        seed: Fixes the model.

    Example:
        >>> random_model(5, degree=2).sample(100).shape
        (100, 5)
    """
    choices = {"degree": degree, "graph": graph, "hubs": hubs, "noise": noise}
    check_options("a random model", random_model, {"variables": variables, **choices})
    check_count("variables", variables, 2, _MOST_VARIABLES)
    check_count("hidden", hidden, 0, _MOST_VARIABLES)
    check_count("reach", reach, 2, variables)
    check_count("seed", seed, 0)
    if not 0 <= variables * degree / 2 <= _MOST_EDGES:
        raise OptionError(f"degree must give from 0 to {_MOST_EDGES:,} edges, not {degree!r}.")
    check_range("weights", weights)
    check_range("variances", variances)
    rng = np.random.default_rng(seed)
    count = min(round(variables * degree / 2), variables * (variables - 1) // 2)
    pairs = (_any_pairs if graph == "random" else _attached_pairs)(variables, count, rng)
    if hubs == "effects":
        pairs = [(b, a) for a, b in pairs]
    names = [f"x{i}" for i in range(variables)]
    ordered = [names[i] for i in rng.permutation(variables)]
    edges = [(ordered[a], ordered[b]) for a, b in pairs]
    unseen = [f"h{i}" for i in range(hidden)]
    for name in unseen:
        children = rng.choice(variables, rng.integers(2, reach + 1), replace=False)
        edges += [(name, names[i]) for i in children]
    nodes = names + unseen
    sizes = rng.uniform(*weights, len(edges)) * rng.choice([-1, 1], len(edges))
    spread = rng.uniform(*variances, len(nodes))
    shapes = rng.choice(list(NOISES)[:4], len(nodes), p=[1 / 2, 1 / 6, 1 / 6, 1 / 6])
    model = Model.from_edges(
        [(a, b, size) for (a, b), size in zip(edges, sizes.tolist(), strict=True)],
        nodes,
        variances=dict(zip(nodes, spread.tolist(), strict=True)),
        noise=dict(zip(nodes, shapes.tolist(), strict=True)) if noise == "mixed" else noise,
        hidden=unseen,
    )
    return model.standardised() if standardised else model


def check_range(name: str, given: tuple[float, float]) -> None:
    try:
        low, high = given
        fits = 0 <= low <= high < np.inf
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise OptionError(f"{name} must be (low, high), with 0 <= low <= high, not {given!r}.")


def _any_pairs(variables: int, count: int, rng: np.random.Generator) -> list[Pair]:
    """`count` (earlier, later) pairs, each as likely as any other (Erdos and Renyi)."""
    before = np.arange(variables).cumsum()  # the pairs whose later member is at most i
    chosen = rng.choice(before[-1], count, replace=False)
    later = np.searchsorted(before, chosen, side="right")
    return list(zip((chosen - before[later - 1]).tolist(), later.tolist(), strict=True))


def _attached_pairs(variables: int, count: int, rng: np.random.Generator) -> list[Pair]:
    """Each newcomer joins earlier variables in proportion to their degree (Barabasi and Albert)."""
    pairs: list[Pair] = []
    degree = np.zeros(variables)
    for new in range(1, variables):
        if share := min(new, round((count - len(pairs)) / (variables - new))):
            appeal = np.maximum(degree[:new], 1)
            chosen = rng.choice(new, share, replace=False, p=appeal / appeal.sum())
            degree[chosen] += 1
            degree[new] = share
            pairs += [(old, new) for old in chosen.tolist()]
    return pairs


def cohen_model(variables: int, *, seed: int = 0) -> Model:
    """A target model of Cohen, Gregory, Ballesteros and St. Amant (1994), whose sink is x0.

    It has 1 to 3 times `variables - 1` links, and 3 in 10 are a hidden common cause. Coefficients
    are uniform from -1 to 1, and the noise is standard normal. The paper does not say how it avoids
    cycles or picks the sink. Here a link that would close a cycle is drawn again, and the sink is
    the childless variable with the highest R2.

    Args:
        variables: How many are observed.
        seed: Fixes the model.

    Example:
        >>> cohen_model(6).graph.children("x0")
        []
    """
    check_count("variables", variables, 2, _MOST_VARIABLES // 10)
    check_count("seed", seed, 0)
    rng = np.random.default_rng(seed)
    count = int(rng.integers(variables - 1, 3 * (variables - 1), endpoint=True))
    links = Pattern(variables)
    for _ in range(min(count, variables * (variables - 1) // 2)):
        confounded = rng.random() < 0.3
        while True:
            a, b = rng.choice(variables, 2, replace=False).tolist()
            if not links.adjacent(a, b) and (confounded or not links.path(b, a)):
                break
        (links.join if confounded else links.orient)(a, b)
    pairs = list(links.arrows())
    for unseen, ends in enumerate(links.lines(), variables):
        pairs += [(unseen, end) for end in ends]
    sizes = rng.uniform(-1, 1, len(pairs)).tolist()
    names = [f"x{i}" for i in range(variables)]
    hidden = [f"h{i}" for i, _ in enumerate(links.lines())]

    def named(labels: list[str]) -> Model:
        edges = [(labels[a], labels[b], size) for (a, b), size in zip(pairs, sizes, strict=True)]
        return Model.from_edges(edges, names + hidden, hidden=hidden)

    labels = names + hidden
    variance = named(labels).covariance().diagonal()  # with unit noise, R2 is 1 - 1 / variance
    sink = max((i for i in range(variables) if not links.children[i]), key=variance.__getitem__)
    labels[0], labels[sink] = labels[sink], labels[0]
    return named(labels)
