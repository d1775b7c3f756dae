"""A score-based search that allows for hidden common causes."""

from collections.abc import Callable
from typing import Any

from causalkit_plugins.searches.hidden.search import Hidden

SEARCHES: dict[str, Callable[..., Any]] = {"sample-hidden": Hidden}
ALGORITHMS: dict[str, Callable[..., Any]] = {}  # it is `auto` with hidden=True
