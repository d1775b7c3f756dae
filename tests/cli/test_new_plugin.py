import re
import runpy
import sys
import tomllib
from itertools import product
from pathlib import Path

import pandas
import pytest

from causalkit.parts.protocols import KINDS
from oracles.authoring import run, workbench  # noqa: F401


@pytest.mark.parametrize(
    ("kind", "takes"),
    [*product(KINDS, [""]), *product(["scorer", "test"], ["--takes categories", "--takes any"])],
)
def test_the_package_passes_its_test_and_its_readme_runs(kind, takes, monkeypatch):
    monkeypatch.delitem(sys.modules, f"causalkit_my_{kind}", raising=False)
    if takes or kind in ("search", "algorithm"):
        table = pandas.read_csv("table.csv")
        cut = table.columns if "categories" in takes else ["c"]
        table[cut] = table[cut].apply(pandas.qcut, q=3, labels=["oak", "elm", "ash"])
        table.to_csv("table.csv", index=False)
    run(f"new-plugin my-{kind} --kind {kind} {takes}")
    folder = Path(f"my-{kind}")
    settings = tomllib.loads((folder / "pyproject.toml").read_text())
    (module,) = settings["project"]["entry-points"]["causalkit"].values()
    assert settings["tool"]["setuptools"]["py-modules"] == [module]
    sys.path.append(str(folder.resolve()))
    runpy.run_path(folder / f"test_{module}.py")[f"test_the_{kind}_conforms"]()
    listing, discovery = re.findall("^causalkit (.*)", (folder / "README.md").read_text(), re.M)
    assert f"The {kind} 'my-{kind}'" in run(f"{listing} --plugin {folder / module}.py")
    assert re.search("c .-. d|d .-. c", run(f"{discovery} --plugin {folder / module}.py"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("table", "exists"),
        ("absent/mine", "No such file"),
        ("'my part'", "letters, digits and hyphens"),
        ("mine --takes any", "for a scorer or a test"),
        ("omega", "has a filter called 'omega'"),
        ("causalkit_plugins", "causalkit itself"),
    ],
)
def test_a_bad_name_writes_nothing(name, message):
    Path("table").mkdir()
    assert message in run(f"new-plugin {name}", 2)
    assert sorted(path.name for path in Path().rglob("*")) == ["table", "table.csv"]
