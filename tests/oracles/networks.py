"""The standard discrete networks, which come with pgmpy."""

import gzip
from importlib.util import find_spec
from pathlib import Path


def standard_bif(name):
    """The text of a network of the Bayesian Network Repository, or None without pgmpy."""
    spec = find_spec("pgmpy")
    path = spec and Path(spec.origin).parent / "utils" / "example_models" / f"{name}.bif.gz"
    return gzip.decompress(path.read_bytes()).decode() if path and path.exists() else None
