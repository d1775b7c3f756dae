import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.image import imread

import causalkit as ck
from causalkit.report import canvas

GRAPH = ck.Graph.from_edges([("a", "b"), ("b", "c")])
RARE = "\U0002b81d"  # a CJK ideograph of Extension D


@pytest.mark.parametrize("form", ["png", "pdf"])
def test_threads_leave_the_user_s_settings_alone(form, monkeypatch):
    scene, seen, label = ck.plot(GRAPH).scene, [], canvas._label
    alone = canvas.to_bytes(scene, form)

    def while_drawing(*arguments):  # as the user's own thread might
        seen.append(matplotlib.rcParams["font.size"])
        matplotlib.rcParams["lines.markersize"] = 11
        return label(*arguments)

    monkeypatch.setattr(canvas, "_label", while_drawing)
    with matplotlib.rc_context({"font.size": 23}), ThreadPoolExecutor(4) as pool:
        wanted = dict(matplotlib.rcParams.copy().find_all("^(?!backend$)"))
        files = set(pool.map(lambda _: canvas.to_bytes(scene, form), range(8)))
        after = dict(matplotlib.rcParams.copy().find_all("^(?!backend$)"))
    assert after == wanted | {"lines.markersize": 11}
    assert set(seen) == {23} and files == {alone}


@pytest.mark.parametrize("form", ["png", "pdf"])
@pytest.mark.parametrize("style", ["dark_background", "ggplot", "fivethirtyeight", "grayscale"])
def test_the_user_s_style_does_not_show(form, style):
    from matplotlib.style import context

    scene = ck.plot(ck.Graph("abc", []), against=GRAPH).scene  # with dashes
    plain = canvas.to_bytes(scene, form)
    own = {"font.weight": "bold", "lines.scale_dashes": False, "figure.autolayout": True}
    with context([style, own]):
        assert canvas.to_bytes(scene, form) == plain
    assert form == "png" or b"/CIDFontType2" in plain  # TrueType


def install_font(file, weight):
    """A font whose one letter is a filled square."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 900), (900, 900), (900, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "square"])
    font.setupCharacterMap({ord(RARE): "square"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    font.setupHorizontalMetrics({".notdef": (1000, 0), "square": (1000, 0)})
    font.setupHorizontalHeader(ascent=900, descent=-100)
    font.setupNameTable({"familyName": f"Square{weight}", "styleName": "Regular"})
    font.setupOS2(usWeightClass=weight)
    font.setupPost()
    font.save(file)


@pytest.mark.parametrize("weight", [400, 500])
def test_a_font_installed_after_the_first_plot_is_used(weight, tmp_path, monkeypatch):
    def ink():
        ck.plot(ck.Graph([RARE], []), tmp_path / "graph.png")
        return np.sum(imread(tmp_path / "graph.png")[..., 0] < 0.3)

    manager, find = font_manager.fontManager, font_manager.findSystemFonts
    bundled = [font for font in manager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(manager, "ttflist", bundled)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: find([str(tmp_path)]))
    with pytest.warns(UserWarning, match="No font"):
        box = ink()
    install_font(tmp_path / "square.ttf", weight)
    (tmp_path / "damaged.ttf").write_bytes(b"not a font")
    with warnings.catch_warnings(action="error"):
        assert ink() > 2 * box > 0
