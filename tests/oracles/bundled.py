"""Every bundled part, with values for the options that have no default."""

import causalkit as ck
from causalkit.registry import registry

_DAG = ck.Graph([f"x{i}" for i in range(9)], [("x0", "x1"), ("x2", "x1")])
_OPTIONS = {
    ("filter", "any-of"): {"filters": ["omega", ck.part("batch", k=1)]},
    ("filter", "not"): {"filter": ck.part("beta", threshold=0.3)},
    ("filter", "refit"): {"filters": ["beta", "omega"]},
    ("scorer", "mixture"): {"scorers": ["mml", "mml-noise"]},
    ("test", "oracle"): {"dag": _DAG},
    ("search", "true-pag"): {"dag": _DAG},
    ("search", "fbd"): {"sink": "x1"},
    ("algorithm", "fbd"): {"sink": "x1"},
}

EVERY_PART = [
    (entry.kind, ck.part(entry.name, **_OPTIONS.get((entry.kind, entry.name), {})))
    for entry in registry()
    if entry.origin == "causalkit_plugins"
]


def bundled(kind):
    return [part for each, part in EVERY_PART if each == kind]


def ids(value):
    return value if isinstance(value, str) else getattr(value, "name", "function")
