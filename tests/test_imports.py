"""The rules that keep the host and the plugins apart."""

import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import causalkit as ck

ROOT = Path(__file__).parents[1]
HOST = sorted((ROOT / "causalkit").rglob("*.py"))
PLUGINS = sorted(
    path for path in (ROOT / "plugins").rglob("*.py") if "build" not in path.relative_to(ROOT).parts
)
PUBLIC_MODULES = ("causalkit", "causalkit.evaluation", "causalkit.kernels", "causalkit.testing")

# A module may import from its own line and from those below it.
LAYERS = [
    "__main__ cli",
    "testing authoring",
    "evaluation",
    "resampling",
    "recipe",
    "discovery",
    "result",
    "running storage",
    "analysis report",
    "hookspecs registry algorithm",
    "parts kernels",
    "data graph",
    "__init__ __version__ arrays errors options output text threads",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def nodes(path):
    return ast.walk(ast.parse(path.read_bytes()))


def imports(path):
    """The dotted name of everything that a file imports, anywhere in it."""
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_host_imports_no_plugin():
    found = [
        (path, name) for path in HOST for name in imports(path) if name.startswith("causalkit_")
    ]
    assert found == []


def test_host_imports_point_down_the_layers():
    upward = []
    for path in HOST:
        home = path.relative_to(ROOT).with_suffix("").parts[1]
        assert home in LEVEL, f"Give {home} a place in LAYERS."
        for name in imports(path):
            package, _, rest = name.partition(".")
            if package == "causalkit" and home != "__init__":
                target = rest.partition(".")[0]
                if LEVEL.get(target, -1) < LEVEL[home]:
                    upward.append(f"{path.relative_to(ROOT)} imports {name}")
    assert upward == []


def test_plugins_use_only_public_names():
    public = {
        f"{module}.{name}" for module in PUBLIC_MODULES for name in import_module(module).__all__
    }
    public.update(PUBLIC_MODULES, ["causalkit.__version__"])
    private = []
    for path in PLUGINS:
        used = [name for name in imports(path) if name.partition(".")[0] in ("causalkit", "numba")]
        used += [
            f"causalkit.{node.attr}"
            for node in nodes(path)
            if isinstance(node, ast.Attribute)
            and getattr(node.value, "id", "") in ("ck", "causalkit")
        ]
        private += [f"{path.relative_to(ROOT)} uses {name}" for name in used if name not in public]
    assert private == []


def test_plugins_touch_no_private_attribute_but_their_own():
    touched = []
    for path in PLUGINS:
        attributes = [node for node in nodes(path) if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if getattr(node.value, "id", "") in ("self", "cls")}
        own |= {"_replace", "_asdict", "_fields"}  # public in a named tuple
        touched += [
            f"{path.relative_to(ROOT)}:{node.lineno} uses {ast.unparse(node)}"
            for node in attributes
            if node.attr.startswith("_") and not node.attr.endswith("__") and node.attr not in own
        ]
    assert touched == []


def test_every_public_name_exists():
    assert all(getattr(ck, name) is not None for name in ck.__all__)


HEAVY = {"numba", "scipy", "matplotlib", "networkx", "pandas", "polars", "joblib", "rich"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import causalkit", HEAVY | {"numpy"}),
        (
            "from causalkit.cli import commands; commands(['--help'], standalone_mode=False)",
            HEAVY | {"numpy"},
        ),
        ("from causalkit.cli import commands; commands(['plugins'], standalone_mode=False)", HEAVY),
    ],
    ids=["import", "help", "plugins"],
)
def test_starting_imports_nothing_heavy(code, unwanted):
    report = f"{code}; import sys; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", report], capture_output=True, text=True, check=True
    )
    assert unwanted.isdisjoint(done.stdout.splitlines()[-1].split())
