import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import attrs
import cloudpickle
import numpy as np
import pytest

import causalkit as ck
from causalkit.authoring.catalogue import catalogue
from causalkit.registry import LocalParts, PluginWarning, Registry, registry
from oracles.authoring import workbench  # noqa: F401
from oracles.toy_parts import collider_data, in_order, problem_of, strong

DATA = collider_data()
HOOK = """
import causalkit as ck

@ck.hookimpl
def causalkit_filters():
    return {"%s": lambda threshold=0.2: lambda links: abs(links.r) > threshold}
"""


def kept(given):
    return int(problem_of(DATA, {"filters": given}).allowed.sum())


def install(name, source):
    """Leave in the working folder what pip would: a module and its entry point."""
    Path(f"{name}.py").write_text(source)
    info = Path(f"{name}-1.0.dist-info")
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[causalkit]\n{name} = {name}\n")


def installed(monkeypatch):
    monkeypatch.syspath_prepend(os.getcwd())
    found = Registry()
    found.add_installed()
    return found


def test_a_name_that_two_plugins_claim_names_both(monkeypatch):
    install("rival_plugin", HOOK % "omega")
    found = installed(monkeypatch)
    with pytest.raises(ck.PartError, match="both 'causalkit_plugins' and 'rival_plugin'"):
        found.find("filter", "omega")
    assert found.find("precedence", "omega").origin == "causalkit_plugins"


@pytest.mark.parametrize(
    ("name", "source", "reason"),
    [
        ("a_lacks", "import no_such_module", "ModuleNotFoundError"),
        ("a_exits", "raise SystemExit(1)", "SystemExit"),
        ("a_typo", HOOK.replace("_filters", "_filter"), "unknown hook 'causalkit_filter'"),
        ("a_half", HOOK + "@ck.hookimpl\ndef causalkit_tests(): return [1]", "name: factory"),
    ],
    ids=lambda value: value[:8],
)
def test_a_broken_plugin_is_reported_and_stops_no_other(name, source, reason, monkeypatch):
    install(name, source)
    with pytest.warns(PluginWarning, match=f"'{name}' is broken.*{reason}"):
        found = installed(monkeypatch)
    assert name not in {entry.origin for entry in found}
    assert found.find("filter", "omega")
    with pytest.raises(ck.OptionError, match=f"failed to load: {name}"):
        found.find("filter", "%s")


def test_a_part_that_is_offered_by_its_place_is_imported_on_use():
    Path("heavy_part.py").write_text("def strong(): return lambda links: abs(links.r) > 2")
    Path("light.py").write_text(
        "import causalkit as ck\n@ck.hookimpl\ndef causalkit_filters():\n"
        "    return {'heavy': 'heavy_part:strong', 'lost': 'no_such_module:strong'}"
    )
    ck.load_plugin("light.py")
    assert "heavy_part" not in sys.modules
    assert kept("heavy") == 0
    with pytest.raises(ck.PartError, match=r"filter 'lost' \(from light.py\) raised ModuleNot"):
        kept("lost")
    with pytest.warns(PluginWarning, match="'lost'"):
        assert {"heavy", "lost"}.intersection(part.name for part in catalogue()) == {"heavy"}


def test_an_installed_plugin_may_use_register():
    install("plain", "import causalkit as ck\nck.register('filter', 'mine')(lambda links: 1)")
    command = [sys.executable, "-m", "causalkit", "plugins", "mine"]
    assert "from plain" in subprocess.run(command, capture_output=True, text=True).stdout


def test_an_unknown_name_gets_the_nearest_or_its_real_kind():
    with pytest.raises(ck.OptionError, match=r"Unknown filter 'omgea'. Did you mean 'omega'"):
        kept("omgea")
    with pytest.raises(ck.OptionError, match="another kind: scorer"):
        kept("bic")
    with pytest.raises(ck.OptionError, match="with --plugin"):
        kept("mine")


def test_registering_again_replaces_but_never_shadows_a_plugin():
    assert ck.register("filter", "mine")(strong) is strong
    assert kept("mine") == 10
    ck.register("filter", "mine")(lambda links: links.r > 2)
    assert kept("mine") == 0
    with pytest.raises(ck.PartError, match=r"both 'causalkit_plugins' and 'ck.register'"):
        ck.register("filter", "omega")(strong)


@attrs.frozen
class Strong:
    threshold: float = ck.bounded(0.2, at_least=0, below=1)

    def __call__(self, links):
        return strong(links, self.threshold)


def factory(threshold: float = 0.2):
    return Strong(threshold)


@ck.each_link
def one_link(link, threshold: float = 0.2):
    return abs(link.r) > threshold


@pytest.mark.parametrize("part", [strong, Strong, factory, one_link])
def test_each_form_of_part_takes_checked_options(part):
    ck.register("filter", "mine")(part)
    assert (kept("mine"), kept(ck.part("mine", threshold=np.float32(0.8)))) == (10, 2)
    with pytest.raises(ck.OptionError, match=r"'treshold'. Did you mean 'threshold'"):
        kept(ck.part("mine", treshold=1))
    for wrong in ("high", True, None, float("nan")):
        with pytest.raises(
            ck.OptionError, match="'threshold' of the filter 'mine' must be a number"
        ):
            kept(ck.part("mine", threshold=wrong))


def test_options_keep_a_functions_declarations():
    ck.register("filter", "mine")(one_link)
    assert ck.bind("filter", ck.part("mine", threshold=0.5), DATA).one_by_one


def test_limits_lists_and_required_options():
    ck.register("filter", "mine")(Strong)
    for value, words in [(1, "below 1"), (-0.1, "at least 0")]:
        with pytest.raises(ck.OptionError, match=f"filter 'mine': threshold must be {words}"):
            kept(ck.part("mine", threshold=value))
    assert kept(ck.part("mine", threshold=0)) == 20

    @ck.register("filter", "into")
    def into(links, names: list[str]):
        return np.isin(np.array(links.data.names)[links.effect], names)

    assert kept(ck.part("into", names=("a", "b"))) == 8
    for options, words in [
        ({}, "no default"),
        ({"names": "a"}, "a list,"),
        ({"names": [1]}, "text"),
    ]:
        with pytest.raises(ck.OptionError, match=words):
            kept(ck.part("into", **options))


def test_a_factory_that_raises_or_gives_the_wrong_thing_is_named():
    ck.register("filter", "mine")(lambda: 1 / 0)
    with pytest.raises(ck.PartError, match=r"filter 'mine' \(from ck.register\) raised Zero"):
        kept("mine")
    ck.register("algorithm", "mine")(lambda: "ftc")
    with pytest.raises(ck.PartError, match="must give an Algorithm"):
        ck.discover(DATA, "mine")


def test_an_algorithm_is_registered_as_an_object_or_a_function():
    ck.register("algorithm", "fixed")(ck.Algorithm(in_order, filters=strong))
    ck.register("algorithm", "tuned")(lambda r=0.2: ck.Algorithm(in_order, filters=Strong(r)))
    assert len(ck.discover(DATA, "fixed").graph.edges) == 5
    assert len(ck.discover(DATA, "tuned", r=0.8).graph.edges) == 1


def test_choices_and_both_ends_of_a_range():
    @ck.register("filter", "mine")
    def mine(*, sign: Literal["+", "-"]):
        return Strong()

    @attrs.frozen
    class Share:
        share: float = ck.bounded(above=0, at_most=1)

    assert kept(ck.part("mine", sign="+")) == 10 and Share(1).share == 1
    with pytest.raises(ck.OptionError, match=r"must be '\+' or '-'"):
        kept(ck.part("mine", sign="*"))
    with pytest.raises(ck.OptionError, match="above 0"):
        Share(0)


def test_a_file_may_import_its_neighbour_and_leaves_no_trace_if_it_fails():
    Path("folder").mkdir()
    Path("folder/neighbour.py").write_text("def keep(links): return links.r > 2")
    source = "import causalkit, neighbour\ncausalkit.register('filter', 'mine')(neighbour.keep)\n"
    Path("folder/parts.py").write_text(source + "1 / 0")
    with pytest.raises(ck.PartError, match="ZeroDivisionError"):
        ck.load_plugin("folder/parts.py")
    assert not registry().offers("filter", "mine")
    Path("folder/parts.py").write_text(source)
    ck.load_plugin("folder/parts.py")
    ck.register("filter", "later")(strong)
    assert kept("mine") == 0 and registry().find("filter", "later").origin == "ck.register"


def test_loading_a_file_again_replaces_its_parts():
    Path("parts.py").write_text(HOOK % "one")
    ck.load_plugin("parts.py")
    assert kept("one") == 10 and registry().find("filter", "one").origin == "parts.py"
    Path("parts.py").write_text(HOOK % "two")
    ck.load_plugin(Path("parts.py").resolve())
    assert kept("two") == 10 and not registry().offers("filter", "one")


@pytest.mark.parametrize(
    ("source", "message"),
    [("\n\n1 / 0", "parts.py, line 3. ZeroDivisionError"), ("def f(:", "SyntaxError.*line 1")],
)
def test_a_broken_file_is_named_with_its_line(source, message):
    with pytest.raises(ck.OptionError, match="no such file"):
        ck.load_plugin("parts.py")
    Path("parts.py").write_text(source)
    with pytest.raises(ck.PartError, match=message):
        ck.load_plugin("parts.py")


def test_local_parts_reach_another_process():
    Path("parts.py").write_text(HOOK % "filed")
    ck.load_plugin("parts.py")
    ck.register("filter", "typed")(lambda links, threshold=0.2: links.r > threshold)
    code = (
        "import pickle, sys; from causalkit.cli import main\n"
        "pickle.load(sys.stdin.buffer).restore(); main()"
    )
    command = [sys.executable, "-c", code, "plugins"]
    done = subprocess.run(command, input=cloudpickle.dumps(LocalParts()), capture_output=True)
    assert b"filed" in done.stdout and b"typed" in done.stdout


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ck.register("filtre", "mine"), "Did you mean 'filter'"),
        (lambda: ck.register("filter", "my filter"), "one word"),
        (lambda: ck.register("filter", "mine")(0.5), "Cannot register 0.5"),
        (lambda: ck.part(strong, threshold=0.5), "takes a registered name"),
        (lambda: ck.Algorithm("ftc", filters={"omega": 0.5}), "filters is a list"),
        (lambda: ck.Recipe(strong), "a name or a ck.Algorithm"),
        (lambda: ck.Recipe("ftc", knowledge="known.toml"), "is a ck.Knowledge"),
        (lambda: kept(ck.part("bare", threshold="high")), "must be a number"),
    ],
)
def test_a_slip_gets_an_error_that_says_what_to_write(mistake, message):
    ck.register("filter", "bare")(lambda links, threshold=0.2: links.r > threshold)
    with pytest.raises(ck.OptionError, match=message):
        mistake()
