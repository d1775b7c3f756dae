import base64
import os
import re
import subprocess
import sys

import matplotlib
import networkx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.report.styles import CHANGED, FAINT, FIRST, NEGATIVE, NEUTRAL, POSITIVE, SECOND
from oracles.drawn import HOSTILE, Drawn, inside, result_of, table_of

CHAIN = ck.Graph.from_edges([(f"v{i}", f"v{i + 1}") for i in range(9)])


def test_colour_width_and_label_show_the_coefficient(found):
    drawn, beta = Drawn(found.plot()), found.fit().standardised
    rain, sun = drawn.line("rain", "wet").style, drawn.line("sun", "wet").style
    assert (rain["stroke"], sun["stroke"]) == (POSITIVE, NEGATIVE)
    assert float(rain["stroke-width"]) > float(sun["stroke-width"]) > 1.2
    assert drawn.labels["rain", "wet", "-->"] == f"{beta['rain', 'wet']:.2f}"
    assert drawn.labels["sun", "wet", "-->"] == f"−{-beta['sun', 'wet']:.2f}"
    assert "positive" in drawn.footer and "negative" in drawn.footer
    assert Drawn(found.plot(labels=False)).labels == {}


def test_an_undirected_edge_has_no_number(found):
    drawn = Drawn(found.plot())
    assert ("kite", "wind", "---") not in drawn.labels
    assert drawn.line("kite", "wind", "---").title == "kite --- wind"


def test_a_sign_that_depends_on_undecided_directions_is_not_shown():
    edges = [("a", "b", 1.0), ("a", "c", -0.5), ("b", "c", 1.0), ("z", "b", 1.0), ("z", "c", 0.3)]
    graph = ck.Graph.from_edges([edge[:2] for edge in edges]).cpdag()
    drawn = Drawn(ck.plot(graph, data=table_of(edges)))
    assert drawn.line("a", "c").style["stroke"] == NEUTRAL
    assert float(drawn.line("a", "c").style["stroke-width"]) < 1
    assert re.fullmatch(r"−0\.\d\d to 0\.\d\d", drawn.labels["a", "c", "-->"])
    assert "no sign known" in drawn.footer and "range" in drawn.footer


@pytest.mark.parametrize("mark", ["-->", "---", "<->", "o->", "o-o"])
@pytest.mark.parametrize("ends", ["ab", "ba"])
def test_each_mark_is_at_its_own_end(mark, ends):
    graph = ck.Graph.from_edges([(*ends, mark)])
    drawn, [edge] = Drawn(ck.plot(graph)), graph.edges
    seen = dict.fromkeys(ends, "-")
    for points, style in drawn.lines[edge].marks:
        [name] = [name for name, box in drawn.boxes.items() if inside(points, box, 2).any()]
        seen[name] = "o" if "C" in style["d"] else ">"
    assert [seen[name] for name in ends] == [mark[0].replace("<", ">"), mark[-1]]
    assert bool(drawn.footer) == (mark != "-->")


def test_a_tie_has_a_hollow_head(weather):
    graph = ck.Graph(weather.names, [("rain", "wet"), ("wind", "kite")])
    at = sorted(weather.names).index
    drawn = Drawn(result_of(graph, weather, lambda p: p.flag_tie(at("wind"), at("kite"))).plot())
    assert drawn.line("wind", "kite").marks[0][1]["fill"] == "#ffffff"
    assert drawn.line("rain", "wet").marks[0][1]["fill"] == POSITIVE
    assert "tie" in drawn.footer


def test_stability_is_opacity():
    data = table_of([("a", "b", 1.0), ("c", "d", 0.17)])
    stability = ck.bootstrap(data, "ges", resamples=20, n_jobs=1)
    graph = ck.Graph.from_edges([("a", "b"), ("c", "d"), ("a", "d")])
    drawn = Drawn(ck.plot(graph, stability=stability))
    assert len({stability.adjacent(a, b) for a, b, _ in graph.edges}) == 3
    for (a, b, _), line in drawn.lines.items():
        expected = 0.15 + 0.85 * stability.adjacent(a, b)
        for style in (line.style, line.marks[0][1]):
            assert float(style.get("opacity", 1)) == pytest.approx(expected, abs=0.006)
    assert "20 resamples" in drawn.footer


def test_probability_is_opacity(weather):
    at = sorted(weather.names).index
    shares = {(at("rain"), at("wet")): (0.3, 0.1, 0.2)}
    graph = ck.Graph(weather.names, [("rain", "wet")])
    drawn = Drawn(result_of(graph, weather, lambda p: p.report_probabilities(shares)).plot())
    assert drawn.line("rain", "wet").style["opacity"] == "0.66"
    assert "probability" in drawn.footer


@pytest.mark.parametrize(("steps", "shown"), [(1, [3, 4, 5]), (2, [2, 3, 4, 5, 6])])
def test_a_neighbourhood(steps, shown):
    picture = ck.plot(CHAIN, around="v4", steps=steps)
    drawn = Drawn(picture)
    assert picture.nodes == tuple(f"v{i}" for i in shown) and len(picture.edges) == 2 * steps
    tagged = [name for name, words in drawn.names.items() if "+1" in words]
    assert tagged == [picture.nodes[0], picture.nodes[-1]]
    assert f"{len(shown)} of 10 variables" in drawn.footer


def test_several_neighbourhoods_and_a_limit():
    assert ck.plot(CHAIN, around=["v0", "v9"]).nodes == ("v0", "v1", "v8", "v9")
    assert ck.plot(CHAIN, around="v0", steps=9, most=3).nodes == ("v0", "v1", "v2")


def test_a_neighbourhood_keeps_the_whole_graph_s_coefficients(found):
    whole, part = Drawn(found.plot()).labels, Drawn(found.plot(around="rain")).labels
    assert part == {("rain", "wet", "-->"): whole["rain", "wet", "-->"]}


def test_a_huge_graph_shows_its_busiest_part_and_says_so():
    graph = random_model(1000, seed=0).graph
    picture, skeleton = ck.plot(graph), graph.to_networkx().to_undirected()
    assert len(picture.nodes) == 40 and networkx.is_connected(skeleton.subgraph(picture.nodes))
    assert max(skeleton.degree[name] for name in picture.nodes) == max(
        dict(skeleton.degree).values()
    )
    assert "40 of 1,000 variables" in Drawn(picture).footer


def test_unlinked_variables_are_the_first_to_go():
    picture = ck.plot(ck.Graph([*(f"a{i}" for i in range(500)), *CHAIN.nodes], CHAIN.edges))
    assert picture.edges == CHAIN.edges and "the rest have no edges" in Drawn(picture).footer


def test_a_dense_graph_is_cut_short_or_refused():
    graph = ck.Graph.from_edges([(f"a{i}", f"b{j}") for i in range(60) for j in range(60)])
    with pytest.raises(ck.OptionError, match="at most 3,000 edges"):
        ck.plot(graph, most=120)
    graph = ck.Graph.from_edges([(f"a{i}", f"b{j}") for i in range(20) for j in range(20)])
    assert 300 <= len(ck.plot(graph).edges) <= 320


def test_differences():
    first = ck.Graph.from_edges(map(tuple, ["ab", "bc", "cd", "ac"]))
    second = ck.Graph.from_edges(map(tuple, ["ab", "cb", "de", "be", "ac"]))
    drawn = Drawn(ck.plot(first, against=second, names=("old", "new")))
    looks = {
        a + b: (line.style["stroke"], "stroke-dasharray" in line.style)
        for (a, b, _), line in drawn.lines.items()
    }
    assert looks == {
        "ab": (FAINT, False),
        "ac": (FAINT, False),
        "cd": (FIRST, False),
        "de": (SECOND, True),
        "be": (SECOND, True),
        "bc": (CHANGED, False),
        "cb": (CHANGED, True),
    }
    assert "in both (2) only in old (1) only in new (2) marked differently (1)" in drawn.footer
    assert drawn.boxes["b"][3] < drawn.boxes["c"][1]
    assert inside(drawn.line("c", "b").marks[0][0], drawn.boxes["b"], 2).any()


def test_a_huge_comparison_goes_to_where_the_graphs_differ():
    first = ck.Graph.from_edges([(f"v{i}", f"v{i + 1}") for i in range(300)])
    second = ck.Graph(first.nodes, set(first.edges) - {("v250", "v251", "-->")})
    assert ("v250", "v251", "-->") in ck.plot(first, against=second).edges


def test_results_and_networkx_graphs_can_be_compared(found):
    assert found.plot(against=found).svg == found.plot(against=found.to_networkx()).svg


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"around": "v44"}, "Did you mean 'v4'"),
        ({"around": 3}, "Unknown variable '3'"),
        ({"around": "v4", "steps": 0}, "steps must be a whole number"),
        ({"most": 2.5}, "most must be a whole number"),
        ({"stability": 200}, "what ck.bootstrap returns"),
        ({"against": CHAIN, "names": "ab"}, "two names"),
        ({"path": "graph.jpg"}, "ends in .svg, .png or .pdf"),
        ({"path": "nowhere/graph.svg"}, "no folder"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(ck.CausalKitError, match=words):
        ck.plot(CHAIN, **options)


def test_png_shows_what_svg_does_whatever_the_user_s_style(found, tmp_path):
    with matplotlib.rc_context(
        {"savefig.bbox": "tight", "text.usetex": True, "path.sketch": (9, 9, 9)}
    ):
        picture = found.plot(tmp_path / "graph.PNG", labels=False)
    pixels, drawn = imread(tmp_path / "graph.PNG")[..., :3], Drawn(picture)
    left, top, right, bottom = drawn.frame
    assert pixels.shape[:2] == pytest.approx((3 * (bottom - top), 3 * (right - left)), abs=3)
    for line in drawn.lines.values():
        spot = 3 * (line.points[len(line.points) // 2] - picture.scene.frame.corner)
        colour = pixels[int(spot.imag), int(spot.real)]
        assert colour == pytest.approx(to_rgb(line.style["stroke"]), abs=0.05)
    for box in drawn.boxes.values():
        x0, y0, x1, y1 = (3 * (np.array(box) - [left, top] * 2)).astype(int)
        assert pixels[y0 + 9 : y1 - 9, x0 + 9 : x1 - 9].min() < 0.2  # the ink of its name


@pytest.mark.filterwarnings("ignore:No font")
def test_hostile_names_stay_text(hostile, tmp_path):
    picture = hostile.plot(tmp_path / "graph.svg")
    names = Drawn(picture).names
    assert (tmp_path / "graph.svg").read_bytes().decode() == picture.svg
    assert len({tuple(words) for words in names.values()}) == len(HOSTILE)
    assert "".join(names[HOSTILE[0]]).replace(" ", "") == HOSTILE[0].replace(" ", "")
    assert names["two\nlines"] == ["two lines"] and names[HOSTILE[7]][-1].endswith("[b]")
    assert "<script" not in picture.svg and "<img" not in picture.svg
    for form, signature in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        picture.save(tmp_path / f"graph.{form}")
        assert (tmp_path / f"graph.{form}").read_bytes().startswith(signature)


def test_names_that_would_look_alike_are_told_apart():
    twins = ["a b", "a  b", *(f"{'long ' * 30}{middle}{' name' * 30}" for middle in "xy")]
    assert len({tuple(words) for words in Drawn(ck.plot(ck.Graph(twins, []))).names.values()}) == 4


def test_a_letter_that_no_font_has_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="Save it as SVG") as caught:
        ck.plot(ck.Graph(["a\U00016800"], []), tmp_path / "graph.png")
    assert len(caught) == 1


def test_a_notebook_shows_the_picture_and_the_notes(hostile):
    html = hostile._repr_html_()
    assert base64.b64decode(re.search(r'base64,([^"]+)', html)[1]).decode() == hostile.plot().svg
    assert "&lt;script&gt;" in html and "<script" not in html


def test_svg_needs_no_matplotlib_and_ignores_the_hash_seed():
    code = (
        "import sys, causalkit as ck; from causalkit.evaluation import random_model\n"
        "a, b = (random_model(12, seed=s).graph.cpdag() for s in (0, 1))\n"
        "print(ck.plot(a, against=b, most=9).svg, 'matplotlib' in sys.modules)"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    )
    assert first == second and first.split()[-1] == b"False"


def test_png_keeps_dashes_and_opacity(tmp_path):
    def redness(**options):
        picture = ck.plot(path=tmp_path / "graph.png", **options)
        start, *_, end = Drawn(picture).line("a", "b").points - picture.scene.frame.corner
        spots = 3 * np.linspace(start + 2j, end - 2j, 100)
        return imread(tmp_path / "graph.png")[spots.imag.astype(int), spots.real.astype(int), 0]

    graph = ck.Graph.from_edges([("a", "b")])
    dashed = redness(graph=ck.Graph("ab", []), against=graph)
    assert 0.2 < (dashed > 0.95).mean() < 0.5
    faded = redness(graph=graph, probability=lambda a, b: 0.2)
    assert np.median(faded) == pytest.approx(0.68 + 0.32 * to_rgb(NEUTRAL)[0], abs=0.03)


def test_probabilities_that_round_to_over_one_are_drawn(tmp_path):
    graph = ck.Graph.from_edges([("a", "b")])
    for name, share in (("over.png", 1.0001), ("one.png", 1.0)):
        ck.plot(graph, tmp_path / name, probability=lambda a, b, share=share: share)
    assert np.array_equal(imread(tmp_path / "over.png"), imread(tmp_path / "one.png"))
