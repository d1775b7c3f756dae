"""What the page says when it is asked, against what the library says."""

import numpy as np
import pytest

import causalkit as ck
from causalkit.output import printable
from causalkit.report.numbers import without_exponents
from oracles.drawn import HOSTILE, result_of
from oracles.pages import value_of
from oracles.reported import RESULTS, shown


def ask(page, *names):
    for field, name in zip(("#find", "#other"), names, strict=False):
        page.fill(field, name)
        page.press(field, "Enter")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def reasons(result, a, b):
    return without_exponents(result.explain(a, b)).split("\n")[1:]


def assert_each_edge_explains_itself(page, result):
    page.click("nav a[href='#graph']")
    page.click("#whole")
    for index, (a, b, _) in enumerate(result.plot().edges):
        spot = page.locator(f"#canvas [data-key=e{index}] path").first.evaluate(
            """path => {
                const spot = path.getPointAtLength(path.getTotalLength() * 0.6);
                const {x, y} = new DOMPoint(spot.x, spot.y).matrixTransform(path.getScreenCTM());
                return [x, y];
            }"""
        )
        page.mouse.click(*spot)
        assert texts(page, "#panel h3 bdi") == [printable(a), printable(b)]
        assert texts(page, ".why p") == reasons(result, a, b)


def test_clicking_an_edge_explains_it_and_its_words(opened, found):
    page, _ = opened(found)
    assert_each_edge_explains_itself(page, found)
    ask(page, "rain", "wet")
    assert {"Nit", "Collider", "The scorer bic"} <= set(texts(page, "#panel dt"))
    assert f"standardised {found.fit().standardised['rain', 'wet']:.2f}" in page.inner_text(
        "#panel"
    ).replace("\n", " ")
    page.keyboard.press("Escape")
    assert "Choose a variable" in page.text_content("#panel") and not page.locator(".dim").count()


@pytest.mark.parametrize("screen", ["desktop", "phone"])
@pytest.mark.parametrize("kind", RESULTS)
def test_two_variables_with_no_edge(opened, kind, screen):
    page, result = opened(kind, screen)
    graph = result.graph
    a, b = next(
        (x.source, y.target)
        for x in graph.edges
        for y in graph.edges
        if x.target == y.source and not graph.edge(x.source, y.target)
    )
    ask(page, a, b)
    assert texts(page, "#panel h3 bdi") == [a, b] and "no edge joins" in page.text_content("#panel")
    assert len(texts(page, "#panel .chain li")) == 2
    if kind == "wide":
        assert "causalkit explain" in page.text_content(".why")
        assert "higher --effort" in page.text_content("div.effect")
        assert "No chain of edges leads that way" in page.text_content("details.effect")
    else:
        assert texts(page, ".why p") == reasons(result, *sorted((a, b), key=graph.index))


@pytest.mark.parametrize("screen", ["desktop", "phone"])
@pytest.mark.parametrize("kind", RESULTS)
def test_a_driver_leads_to_its_effect_and_mechanism(opened, kind, screen):
    page, result = opened(kind, screen)
    cause, outcome = {"mixed": ("age", "salary"), "series": ("sales", "stock"), "pag": "cf"}.get(
        kind
    ) or texts(page, "#found bdi")[:2]
    ask(page, outcome)
    row = page.locator(".drivers li", has=page.get_by_text(cause, exact=True))
    effect = result.effect(cause, outcome)
    assert row.locator("b").text_content() == f"{effect.size:.2f}"
    assert row.locator("rect").bounding_box()["width"] > 100
    row.locator("button").click()
    _, estimate, interval = texts(page, "div.effect tr:nth-child(2) td")[:3]
    figures = map(value_of, [estimate, *interval.split(" to ")])
    assert list(figures) == pytest.approx([effect.estimate, *effect.interval], rel=0.005)
    assert page.locator(".mechanism figure > svg").bounding_box()["width"] > 280
    assert page.evaluate("(box => box.scrollWidth - box.clientWidth)(panel.parentNode)") == 0


def test_levels_stand_side_by_side(opened):
    page, result = opened("mixed")
    ask(page, "department", "salary")
    response = result.fit().response("department", "salary")
    assert texts(page, ".mechanism li bdi") == list(response.grid)
    dots = [each.bounding_box()["x"] for each in page.locator(".mechanism circle").all()]
    assert np.corrcoef(dots, response.mean[:, 0])[0, 1] > 0.999


def test_link_and_direction_have_their_own_figures(opened):
    page, _ = opened("mixed")
    ask(page, "left", "salary")
    assert page.text_content("#panel .meaning") == "may cause; direction unsure"
    cells = "Linked|98%|salary → left|61%|salary ← left|37%"
    assert "|".join(texts(page, "#panel .shares td")) == cells


@pytest.mark.parametrize(
    ("kind", "screen", "options"),
    [
        ("mixed", "phone", {"min_support": 0.73}),
        ("mixed", "desktop", {"min_support": 0.45, "near_misses": True}),
        ("mixed", "desktop", {"min_strength": 0.3}),
        ("series", "desktop", {"min_strength": 0.5}),
        ("pag", "phone", {"min_strength": 0.6}),
    ],
)
def test_the_controls_leave_the_edges_that_plot_draws(opened, kind, screen, options):
    page, result = opened(kind, screen)
    for option, value in options.items():
        page.check("#misses") if value is True else page.fill(f"#{option[4:]}", str(value))
    left = {title.split(";")[0] for title in texts(page, "#canvas [data-key^=e]:not(.cut) title")}
    assert left == set(map(str, result.plot(**options).edges)) != set(map(str, shown(result).edges))
    hidden = len(set(map(str, shown(result).edges)) - left)
    assert (f"Hidden: {hidden} edge" in page.text_content("#hidden")) == (hidden > 0)


def test_hostile_names_stay_text_and_fit_their_boxes(opened, hostile):
    page, _ = opened(hostile)
    assert set(texts(page, "#edges bdi")) == set(map(printable, HOSTILE))
    assert HOSTILE[0] in page.text_content("#notes")
    assert_each_edge_explains_itself(page, hostile)
    for name in HOSTILE[:2]:
        ask(page, name)
        assert texts(page, "#panel h3 bdi") == [name]
    assert page.evaluate("window.hacked") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    spills = page.locator("#canvas [data-key] text").evaluate_all(
        """texts => texts.filter(text =>
            text.getBBox().width > text.parentNode.querySelector("path").getBBox().width
        ).map(text => text.textContent)"""
    )
    assert spills == []
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_graph_with_no_edges(opened, weather):
    page, _ = opened(result_of(ck.Graph(weather.names, []), weather))
    page.click("[data-key=n0]")
    assert "It has no edges" in page.text_content("#panel")
