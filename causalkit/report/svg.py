"""A scene as SVG."""

from html import escape

from causalkit.report.scene import FONTS, PAPER, Group, Scene, Shape, Text

_FAMILY = ", ".join(f"'{font}'" for font in FONTS) + ", sans-serif"


def to_svg(scene: Scene, description: str) -> str:
    """Styles are attributes, so that they survive any editor and cannot leak into a page."""
    frame = scene.frame
    width, height = round(frame.size.real), round(frame.size.imag)
    x, y = round(frame.left), round(frame.top)
    role = f'role="img" aria-label="{escape(description)}"' if description else 'aria-hidden="true"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="{x} {y} {width} {height}" font-family="{_FAMILY}" stroke-linejoin="round" '
            f"{role}>",
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{PAPER}"/>',
            *map(_group, scene.groups),
            "</svg>\n",
        ]
    )


def _group(group: Group) -> str:
    key = f' data-key="{group.key}"' if group.key else ""
    title = f"<title>{escape(group.title)}</title>" if group.title else ""
    items = (_text(item) if isinstance(item, Text) else _shape(item) for item in group.items)
    return f"<g{key}>{title}{''.join(items)}</g>"


def _text(text: Text) -> str:
    anchor = ' text-anchor="middle"' if text.centred else ""
    return (
        f'<text x="{text.at.real:.1f}" y="{text.at.imag:.1f}" font-size="{text.size:g}" '
        f'fill="{text.colour}"{anchor}>{escape(text.text)}</text>'
    )


def _shape(shape: Shape) -> str:
    steps = "".join(
        ("M" if index == 0 else "L" if len(step) == 1 else "C")
        + " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in step)
        for index, step in enumerate(shape.path)
    )
    style = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        style += f' stroke="{shape.stroke}" stroke-width="{shape.width:.2f}"'
    if shape.dashes:
        style += f' stroke-dasharray="{" ".join(map(str, shape.dashes))}"'
    if shape.opacity < 1:
        style += f' opacity="{shape.opacity:.2f}"'
    return f'<path d="{steps}{"Z" if shape.fill else ""}" {style}/>'
