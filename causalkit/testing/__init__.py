"""Tools to test a part: a conformance check for each kind, and hypothesis strategies."""

from importlib.util import find_spec

from causalkit.errors import missing_extra

if find_spec("hypothesis") is None:
    raise missing_extra("causalkit.testing", "testing")

from causalkit.testing.conformance import check
from causalkit.testing.rules import RULES, ConformanceError
from causalkit.testing.strategies import graphs, knowledge, models, networks, tables

__all__ = [
    "RULES",
    "ConformanceError",
    "check",
    "graphs",
    "knowledge",
    "models",
    "networks",
    "tables",
]
