import dataclasses
import json
import math
import sys
from functools import partial
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import causalkit as ck
from causalkit.storage.plain import RecipeWarning, from_plain, to_plain
from oracles.authoring import workbench  # noqa: F401
from oracles.toy_parts import collider_data, in_order, strong

DATA = collider_data()
pytestmark = pytest.mark.filterwarnings("error")

KEYS = st.sampled_from(["part", "search", "type", "options", "name", "k"])
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-9, 9)
    | st.floats(allow_nan=False)
    | KEYS
    | st.just(ck.Graph.from_edges([("a", "b", "o->")], "abc")),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS | st.integers(0, 2) | st.tuples(KEYS), inner, max_size=3)
        | st.builds(ck.Part, KEYS, st.dictionaries(KEYS, inner, max_size=3))
        | st.builds(ck.Algorithm, KEYS, scorer=KEYS)
    ),
    max_leaves=8,
)


@given(VALUES)
@example(ck.part("any", options={"k": 1}))
@example({("a", "b"): np.int64(1)})
def test_every_value_survives_strict_json(value):
    assert from_plain(json.loads(json.dumps(to_plain(value), allow_nan=False))) == value


def reloaded(algorithm, **settings):
    ck.Recipe(algorithm, **settings).save("recipe.toml")
    return ck.Recipe.load("recipe.toml")


def test_a_nested_composition_survives_toml():
    either = ck.part(
        "any-of", filters=[ck.part("not", filter=ck.part("beta", threshold=None)), "omega"]
    )
    algorithm = ck.Algorithm(
        ck.part("order", restarts=2),
        filters=[either, "r2"],
        scorer=ck.part("bic", penalty=1.5),
        start=ck.Algorithm("ftc", precedence="beta"),
        within=ck.part("ftc", omega=0.9),
    )
    settings = {"seed": 3, "knowledge": ck.Knowledge(tiers=[["a"], ["b"]], required=[("a", "e")])}
    recipe = reloaded(algorithm, **settings)
    assert recipe == ck.Recipe(algorithm, **settings)
    assert recipe.run(DATA).to_dict() == ck.discover(DATA, algorithm, **settings).to_dict()
    assert recipe.run(DATA, seed=4).seed == 4
    assert reloaded(ck.part("ges", penalty=1)) == ck.Recipe(ck.part("ges", penalty=1))


def test_graphs_arrays_and_awkward_option_names_survive_toml():
    ck.register("filter", "any")(lambda links, **options: links.r > 0)
    graph = ck.Graph.from_edges([("a", "b")], "abc")
    options = {"part": graph, "type": {"search": None}, "limit": -math.inf, "file": Path("x")}
    back = reloaded(ck.Algorithm("ftc", filters=ck.part("any", weights=np.eye(2), **options)))
    found = dict(back.algorithm.filters[0].options)
    assert np.array_equal(found.pop("weights").T, np.eye(2))
    assert found == options | {"file": "x"}


@attrs.frozen
class Attrs:
    _threshold: float = 0.2
    other: int = 1

    def __call__(self, links):
        return strong(links, self._threshold)


@dataclasses.dataclass
class Dataclass:
    threshold: float = 0.2

    def __call__(self, links):
        return strong(links, self.threshold)


def above(threshold, links):
    return links.r > threshold


class Doubling:
    def __init__(self, threshold=0.2):
        self.threshold = 2 * threshold

    def __call__(self, links):
        return strong(links, self.threshold)


@pytest.mark.parametrize(
    ("registered", "used", "stored"),
    [
        (strong, strong, "mine"),
        (strong, partial(strong, threshold=0.5), ck.part("mine", threshold=0.5)),
        (Attrs, Attrs(), "mine"),
        (Attrs, Attrs(0.5), ck.part("mine", threshold=0.5)),
        (Dataclass, Dataclass(0.5), ck.part("mine", threshold=0.5)),
    ],
)
def test_a_registered_object_is_stored_by_its_name(registered, used, stored):
    ck.register("filter", "mine")(registered)
    back = reloaded(ck.Algorithm("ftc", filters=[used, ck.part("not", filter=used)])).algorithm
    assert back.filters == (stored, ck.part("not", filter=stored))


@pytest.mark.parametrize(
    ("kind", "registered", "used", "name"),
    [
        ("filter", strong, lambda links: links.r > 0, "<lambda>"),
        ("precedence", strong, strong, "strong"),
        ("filter", above, partial(above, 0.5), "above"),
        ("filter", Doubling, Doubling(0.1), "Doubling"),
    ],
)
def test_what_has_no_name_is_said_so_when_saved_and_refused_when_run(kind, registered, used, name):
    ck.register(kind, "mine")(registered)
    algorithm = ck.Algorithm("ftc", filters=ck.part("not", filter=used))
    result = ck.discover(DATA, algorithm)
    for thing, path in [(ck.Recipe(algorithm), "r.toml"), (result, "r.json")]:
        with pytest.warns(RecipeWarning, match=f"cannot run again: it holds '{name}'"):
            thing.save(path)
        with pytest.raises(ck.OptionError, match=rf"At filters\[0\].filter: .*'{name}'"):
            ck.Recipe.load(path)
    assert ck.Result.load("r.json").graph == result.graph


@pytest.mark.parametrize("named", [True, False])
def test_a_saved_result_runs_again_with_its_seed_and_knowledge(named):
    @ck.register("search", "lottery")
    def lottery(problem, share=0.5):
        drawn = np.triu(problem.rng().random((5, 5)) < share) & problem.allowed
        return ck.Graph.from_adjacency(drawn | problem.required, problem.data.names)

    algorithm = ck.Algorithm(ck.part("lottery", share=0.6))
    ck.register("algorithm", "lucky")(algorithm)
    knowledge = ck.Knowledge(forbidden=[("a", "c"), ("b", "c")], required=[("d", "e")])
    result = ck.discover(DATA, "lucky" if named else algorithm, seed=5, knowledge=knowledge)
    result.save("result.json")
    assert ck.Recipe.load("result.json").run(DATA).to_dict() == result.to_dict()
    assert result.graph != ck.discover(DATA, algorithm, knowledge=knowledge).graph


@pytest.mark.parametrize(("name", "version"), [("ftc", "0.0.1"), ("gone", ck.__version__)])
def test_a_result_runs_its_own_parts_if_its_name_may_have_changed(name, version):
    saved = ck.discover(DATA, "ges", penalty=3).to_dict()
    saved |= {"algorithm": name, "versions": {"causalkit": version}}
    Path("result.json").write_text(json.dumps(saved))
    assert ck.Recipe.load("result.json").algorithm.scorer == ck.part("bic", penalty=3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('search = "ftc"', "starts with the line: format = 2"),
        ("format = 3", "has format 3"),
        ("format = 1", "either an `algorithm`, or a `search`"),
        ('format = 1\nalgorithm = "ftc"\nscorer = "bic"', "either an `algorithm`"),
        ("format = 1\nsearch = ftc", "not a recipe.*line 2"),
        ('FTC filter = ["omega"]', "key 'filter'. Did you mean 'filters'"),
        ("FTC seed = 1.5", "seed must be"),
        ("FTC scorer = 5", "At scorer: Expected the name of a scorer"),
        ('FTC scorer = ["bic"]', "At scorer: Expected the name"),
        ('FTC filters = [["beta"]]', r"At filters\[0\]: Expected the name"),
        ("FTC filters = [{threshold = 1}]", r"At filters\[0\]: Expected the name"),
        ("FTC filters = [{part = 5}]", "A part is a name"),
        ('FTC filters = ["beta", {part = "omega", treshold = 1}]', r"At filters\[1\]: Unknown opt"),
        (
            'FTC [within]\nsearch = "ftc"\n[[within.filters]]\npart = "any-of"\n'
            'filters = ["beta", {part = "omega", threshold = "high"}]',
            r"At within.filters\[0\].filters\[1\]: The option 'threshold' .* must be a number",
        ),
        ('FTC filters = [{part = "batch", by = "bic"}]', r"\.by: Unknown precedence 'bic'"),
        ('FTC start = {search = "ftc", filter = []}', "slot of an algorithm: 'filter'"),
        ('FTC test = {part = "oracle", dag = {type = "graph"}}', "'graph' is damaged"),
        ('FTC test = {type = "pickle"}', "Unknown type of value 'pickle'"),
        ("FTC knowledge = {tier = []}", "Did you mean 'tiers'"),
        ("FTC knowledge = 5", "table of rules"),
        ("FTC filters = " + "[" * 60 + "]" * 60, "more than 50 deep"),
        ("FTC filters = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ('{"edges": []}', "no 'recipe'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_recipe_is_refused_with_the_place(text, message):
    Path("bad.toml").write_text(text.replace("FTC ", 'format = 1\nsearch = "ftc"\n'))
    with pytest.raises(ck.OptionError, match=f"^bad.toml.*{message}"):
        ck.Recipe.load("bad.toml")


def test_loading_imports_and_runs_nothing_that_is_named():
    Path("bystander.py").write_text("def search(problem): ...")
    sys.path.append(".")
    made = []
    ck.register("search", "counted")(lambda: made.append(1) or in_order)
    saved = ck.discover(DATA, ck.Algorithm("counted")).to_dict()
    for name in ("counted", "bystander", "bystander.search", "bystander:search", "bystander.py"):
        Path("result.json").write_text(json.dumps(saved | {"recipe": {"search": name}}))
        assert ck.Result.load("result.json").name == name
        if name == "counted":
            ck.Recipe.load("result.json")
        else:
            with pytest.raises(ck.OptionError, match="Unknown search"):
                ck.Recipe.load("result.json")
    assert made == [1] and "bystander" not in sys.modules


TABLE_OPTIONS = [
    {"columns": ["bmi", "bp", "ltg", "progression"]},
    {"exclude": ["tch", "ldl"], "transform": "rank"},
    {"columns": ["bmi", "bp", "glu"], "lags": 1},
    {"adjust": ["sex"], "missing_values": ["101"], "missing": "complete"},
    {"max_rows": 100, "seed": 5},
]


@pytest.mark.parametrize("options", TABLE_OPTIONS, ids=str)
def test_a_result_runs_again_on_its_table_as_it_was_read(options, tmp_path):
    file, saved = ck.example(), tmp_path / "result.json"
    result = ck.discover(ck.Data.read(file, **options), "ftc")
    result.save(saved)
    assert json.loads(saved.read_text())["table"] == options
    assert Path(file).name not in saved.read_text()
    ck.Recipe.load(saved).save(tmp_path / "recipe.toml")
    assert ck.Recipe.load(tmp_path / "recipe.toml").run(file).to_dict() == result.to_dict()
    assert np.array_equal(ck.Result.load(saved, file).data.rows, result.data.rows)
    assert ck.Result.load(saved).to_dict() == result.to_dict()
    assert ck.Result.load(saved).data.ranked == result.data.ranked


def test_table_options_given_later_win_and_a_data_stays_as_it_is():
    recipe = ck.Recipe("ftc", table_options={"exclude": "age", "transform": "rank"})
    changed = recipe.run(ck.example(), exclude=["sex"])
    assert changed.table_options == {"exclude": ["sex"], "transform": "rank"}
    assert recipe.run(DATA).table_options == {}


@pytest.mark.parametrize(
    ("table", "message"),
    [("3", "names with values"), ("{ lag = 1 }", "Did you mean 'lags'"), ("{ lags = -1 }", "lags")],
)
def test_a_bad_table_section_is_refused_on_loading(table, message, tmp_path):
    (tmp_path / "r.toml").write_text(f'format = 1\nalgorithm = "ftc"\ntable = {table}')
    with pytest.raises(ck.OptionError, match=f"r.toml.*{message}"):
        ck.Recipe.load(tmp_path / "r.toml")


def test_resampling_and_holding_out_take_the_table_options_too():
    kept = ("bmi", "bp", "progression")
    assert ck.bootstrap(ck.example(), "ftc", 2, columns=kept).nodes == kept
    assert ck.hold_out(ck.example(), "ftc", columns=kept).result.graph.nodes == kept
