"""Each experiment runs on one sample a cell, and rewrites a copy of its page."""

import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(HERE)


def without_figures(text):
    return re.sub(r"(?m)^\|.*$", lambda row: "|" * row[0].count("|"), text)


@pytest.mark.parametrize(("script", "images"), [("cohen", 0), ("dai", 3)])
def test_an_experiment_changes_only_the_figures_on_its_page(script, images, tmp_path, monkeypatch):
    monkeypatch.setitem(import_module("dai").ALGORITHMS, "auto", {"effort": 0.05})
    copy = Path(shutil.copy(HERE.parents[1] / "docs" / "papers.md", tmp_path))
    before = copy.read_text(encoding="utf-8")
    import_module(script).main(["--samples", "1", "--jobs", "1", "--update", str(tmp_path)])
    after = copy.read_text(encoding="utf-8")
    assert after != before
    assert without_figures(after) == without_figures(before)
    drawn = list(tmp_path.glob("images/*.png"))
    assert len(drawn) == images and all(f"images/{each.name}" in after for each in drawn)


def test_the_thresholds_are_measured_at_every_size(capsys):
    thresholds = import_module("thresholds")
    thresholds.main(["--samples", "1", "--jobs", "1"])
    sizes = re.findall(r"(?m)^\| (\d+) \| (\d+) \|", capsys.readouterr().out)
    assert [tuple(map(int, size)) for size in sizes] == thresholds.SIZES


def test_the_stand_ins_fit_the_papers_descriptions():
    stand_ins = import_module("stand_ins")
    models = {number: stand_ins.weak_link_model(number) for number in [*range(1, 7), "6b"]}
    for model in models.values():
        assert model.covariance().diagonal() == pytest.approx(1)
    weak = [
        number
        for number, model in models.items()
        if min(map(abs, model.coefficients.values())) < 0.1
    ]
    assert weak == [3, 5, 6, "6b"]
    assert (len(models[6].names), len(models[6].graph.edges)) == (5, 7)
    hidden = [stand_ins.proxy_model(name, 0) for name in stand_ins.PROXY_MODELS]
    assert sum(len(model.graph.parents("y")) for model in hidden) == 10
    assert sum(len(model.names) - 1 for model in hidden) == 15
