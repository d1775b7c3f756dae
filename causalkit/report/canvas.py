"""A scene as PNG or PDF, through matplotlib.

matplotlib's settings belong to the whole process, and the user may be drawing in another thread.
So every style is given to its artist, and neither pyplot nor a style sheet is used.
"""

import io
import math
import threading
from typing import Any

from matplotlib import rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text as Label
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from causalkit.report.fonts import Fonts, fonts_for
from causalkit.report.lettering import measure
from causalkit.report.scene import PAPER, Box, Scene, Shape, Text

_SHARPNESS = 3.0  # pixels for each unit of the scene
_MOST_PIXELS, _LONGEST_SIDE = 24e6, 30_000
# Embed TrueType fonts, as journals ask. matplotlib takes this from its settings and nowhere else.
_PDF_FONTS: dict[Any, Any] = {"pdf.fonttype": 42, "pdf.use14corefonts": False}
_lock = threading.Lock()  # matplotlib is not thread-safe


def to_bytes(scene: Scene, form: str) -> bytes:
    """The file's content. One unit of the scene is one point."""
    file = io.BytesIO()
    with _lock:
        figure = _figure(scene)
        if form == "pdf":
            _print_pdf(figure, file)
        else:
            FigureCanvasAgg(figure).print_png(file)  # type: ignore[no-untyped-call]
    return file.getvalue()


def _print_pdf(figure: Figure, file: io.BytesIO) -> None:
    from matplotlib.backends.backend_pdf import FigureCanvasPdf

    theirs = {key: rcParams[key] for key in _PDF_FONTS}
    rcParams.update(_PDF_FONTS)
    try:
        canvas: Any = FigureCanvasPdf(figure)
        canvas.print_pdf(file, metadata={"CreationDate": None})
    finally:
        rcParams.update(theirs)


def _figure(scene: Scene) -> Figure:
    items = [item for group in scene.groups for item in group.items]
    width, height = scene.frame.size.real, scene.frame.size.imag
    scale = min(
        _SHARPNESS, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height)
    )
    fonts = fonts_for("".join(item.text for item in items if isinstance(item, Text)))
    figure = Figure((width / 72, height / 72), dpi=72 * scale, frameon=False)
    figure.set_layout_engine("none")
    place = Affine2D().translate(-scene.frame.left, -scene.frame.bottom).scale(1 / 72, -1 / 72)
    to_page = place + figure.dpi_scale_trans
    paper = Shape(Box.around(scene.frame.centre, 2 * scene.frame.size).outline(0), fill=PAPER)
    for depth, item in enumerate([paper, *items]):
        artist = _label(item, fonts) if isinstance(item, Text) else _patch(item)
        artist.set(transform=to_page, zorder=depth, path_effects=[], sketch_params=None)
        figure.add_artist(artist)
    return figure


def _patch(shape: Shape) -> PathPatch:
    points = [(point.real, point.imag) for step in shape.path for point in step]
    codes = [Path.LINETO if len(step) == 1 else Path.CURVE4 for step in shape.path for _ in step]
    codes[0] = Path.MOVETO
    if shape.fill:
        points, codes = [*points, points[0]], [*codes, Path.CLOSEPOLY]
    unit = shape.width if rcParams["lines.scale_dashes"] else 1.0
    return PathPatch(
        Path(points, codes),
        facecolor=shape.fill or "none",
        edgecolor=shape.stroke or "none",
        linewidth=shape.width,
        linestyle=(0, [each / unit for each in shape.dashes]) if shape.dashes else "solid",
        alpha=shape.opacity,
        joinstyle="round",
        snap=False,
        antialiased=True,
    )


def _label(text: Text, fonts: Fonts) -> Label:
    letters = text.text.translate(fonts.boxes)
    font = FontProperties(
        family=fonts.families,
        size=text.size,
        style="normal",
        variant="normal",
        weight="normal",
        stretch="normal",
    )
    needed = text_to_path.get_text_width_height_descent(letters, font, ismath=False)[0]
    if needed > (room := measure(text.text, text.size)) > 0:
        font.set_size(text.size * room / needed)
    return Label(
        text.at.real,
        text.at.imag,
        letters,
        fontproperties=font,
        color=text.colour,
        horizontalalignment="center" if text.centred else "left",
        usetex=False,
        parse_math=False,
        antialiased=True,
    )
