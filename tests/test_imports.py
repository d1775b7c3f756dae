"""The rules that keep the host and the plugins apart."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path

import pytest

import causalkit as ck
from causalkit.parts.protocols import KINDS
from causalkit.registry import registry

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
    "experiments",
    "hookspecs registry algorithm",
    "parts",
    "kernels",
    "data graph",
    "__init__ __version__ arrays defaults errors options output text threads",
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


def import_graph(*packages):
    """For each file, the files that it imports, even in a function or only for its types."""
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path
        for package in packages
        for path in package.rglob("*.py")
    }
    files = {name.removesuffix(".__init__"): path for name, path in files.items()}
    files.pop("causalkit", None)  # it imports nothing until a name is asked for

    def home(name):
        return name and (files.get(name) or home(name.rpartition(".")[0]))

    return {path: set(map(home, imports(path))) - {"", path} for path in files.values()}


def circles(graph):
    """Circles among the entries of any one folder, a subfolder counting as one entry.

    A circle of modules is one of these too, in the innermost folder that holds them all.
    """
    folders = defaultdict(lambda: defaultdict(set))
    for path, targets in graph.items():
        for target in targets:
            folder = next(each for each in path.parents if each in target.parents)
            folders[folder][path.relative_to(folder).parts[0]].add(
                target.relative_to(folder).parts[0]
            )
    found = {}
    for folder, entries in folders.items():
        try:
            TopologicalSorter(entries).prepare()
        except CycleError as error:
            found[folder] = error.args[1]
    return found


def test_no_imports_run_in_a_circle():
    assert circles(import_graph(ROOT / "causalkit", ROOT / "plugins" / "causalkit_plugins")) == {}


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ({"a": "import top.b", "b": "def f():\n from top.a import g"}, {"a.py", "b.py"}),
        ({"a": "from top import b", "b": "if TYPE_CHECKING:\n import top.a"}, {"a.py", "b.py"}),
        ({"x/a": "import top.y.a", "x/b": "", "y/a": "", "y/b": "import top.x.b"}, {"x", "y"}),
        ({"x/a": "import top.y.a", "x/b": "import top.x.a", "y/a": "import os"}, set()),
    ],
    ids=["in a function", "for types", "between folders", "none"],
)
def test_each_sort_of_circle_is_seen(tmp_path, sources, expected):
    for name, source in sources.items():
        (path := tmp_path / "top" / f"{name}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    assert set(circles(import_graph(tmp_path / "top")).get(tmp_path / "top", ())) == expected


# Plugins' names that are also plain words or statistics. They count only when they stand alone,
# in quotes, or after an option.
WORDS = {"batch", "beta", "exact", "gain", "iterative", "mixture", "not", "oracle", "order"}
WORDS |= {"auto", "curves", "partial", "r", "r2", "rank", "refit", "sample", "stepwise"}
# Where the host has its own meaning for such a name.
OWN_MEANINGS = {
    # The one place; a value of CAUSALKIT_COMPILE, and of lags.
    "auto": ("defaults.py", "kernels/", "data/", "cli/table_options.py"),
    "bic": ("analysis/fit/",),  # the fit index
    "curves": ("evaluation/", "cli/simulate.py"),  # the option of a simulation
    "r2": ("analysis/fit/",),
    "lingam": ("graph/formats/", "cli/export.py"),  # that package's matrix
    "rank": ("data/", "storage/", "cli/table_options.py"),  # the transform
}


def strings(path):
    """Each string of a file but its docstrings, whose examples may use any plugin."""
    tree = ast.parse(path.read_bytes())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node.value for node in constants if type(node.value) is str and node not in docstrings]


def test_the_host_names_no_plugin():
    bundled = {entry.name for entry in registry() if entry.origin == "causalkit_plugins"}
    assert {"auto", "mml-full", "true-pag"} <= bundled
    options = "|".join(KINDS)
    found = []
    for path in HOST:
        file = path.relative_to(ROOT / "causalkit").as_posix()
        for text in strings(path):
            named = {text, *re.findall(rf"(?:['\"`]|--(?:{options}) )([\w-]+)", text)}
            named |= set(re.findall(r"[\w-]+", text)) - WORDS
            found += [
                f"{file} names {name}: {text!r}"
                for name in named & bundled - set(KINDS)
                if not file.startswith(OWN_MEANINGS.get(name, ()))
            ]
    assert found == []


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
