"""Scorers: what do these parents cost?"""

from collections.abc import Callable
from typing import Any

from causalkit_plugins.scorers.adaptive import AdaptiveMml, AdditiveMml, NoiseMml
from causalkit_plugins.scorers.bic import Bic
from causalkit_plugins.scorers.categorical import LogitMml, TableMml
from causalkit_plugins.scorers.discrete.bdeu import Bdeu
from causalkit_plugins.scorers.linear.bge import Bge
from causalkit_plugins.scorers.linear.message import FullMml
from causalkit_plugins.scorers.mixture import Mixture
from causalkit_plugins.scorers.mml import Mml

SCORERS: dict[str, Callable[..., Any]] = {
    "bdeu": Bdeu,
    "bge": Bge,
    "bic": Bic,
    "mixture": Mixture,
    "mml": Mml,
    "mml-adaptive": AdaptiveMml,
    "mml-additive": AdditiveMml,
    "mml-full": FullMml,
    "mml-logit": LogitMml,
    "mml-noise": NoiseMml,
    "mml-table": TableMml,
}
