"""Searches, in families. Each family also names the algorithms that are built on it."""

from causalkit_plugins.searches import (
    constraint,
    exact,
    filtering,
    ges,
    hidden,
    lingam,
    order,
    sampling,
    tabu,
)

_FAMILIES = (constraint, exact, filtering, ges, hidden, lingam, order, sampling, tabu)

SEARCHES = {name: each for family in _FAMILIES for name, each in family.SEARCHES.items()}
ALGORITHMS = {name: each for family in _FAMILIES for name, each in family.ALGORITHMS.items()}
