"""Independence tests: is x independent of y given a set?"""

from collections.abc import Callable
from typing import Any

from causalkit_plugins.independence.fisher import FisherZ, Rank
from causalkit_plugins.independence.likelihood import Curves, GSquared, LikelihoodRatio
from causalkit_plugins.independence.oracle import Oracle
from causalkit_plugins.independence.scored import Scored

TESTS: dict[str, Callable[..., Any]] = {
    "curves": Curves,
    "fisher-z": FisherZ,
    "g2": GSquared,
    "likelihood-ratio": LikelihoodRatio,
    "oracle": Oracle,
    "rank": Rank,
    "scorer": Scored,
}
