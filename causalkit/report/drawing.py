"""The one place where a graph becomes shapes and text."""

from collections.abc import Sequence

from causalkit.graph.pattern import Pattern
from causalkit.output import printable
from causalkit.report.labels import place_labels
from causalkit.report.layout.arrange import Arrangement, Layout, shelved
from causalkit.report.layout.curves import STUB
from causalkit.report.lettering import measure, name_lines, wrap
from causalkit.report.scene import PAPER, Box, Group, Path, Scene, Shape, Text, bounds
from causalkit.report.styles import NEGATIVE, Entry, Link, Stroke, Styled
from causalkit.report.view import View

_INK, _MUTED, _BORDER, _FILL, _FOCUS = "#1a202c", "#5a6577", "#8793a3", "#f5f7fa", "#fdf0c4"
_DARKER = {NEGATIVE: "#b24d0b"}  # small text needs more contrast than a line
_NAME, _SMALL, _LEADING = 13.0, 10.5, 1.25  # font sizes, and line spacing
_MARGIN, _NARROWEST, _SAMPLE, _ENTRY_GAP = 14.0, 420.0, 28.0, 12.0
_CIRCLE = 3.3
_SPREADS = (1.0, 1.2, 1.45, 1.8)


def draw(view: View, styled: Styled) -> Scene:
    """The graph, and under it the key and the captions."""
    body = draw_links(view, styled.links)
    caption = " ".join([view.caption, *styled.captions]).strip()
    footer, frame = _footer(body.frame, styled.key, caption)
    return with_margin(Scene(frame, [*body.groups, footer]))


def with_margin(scene: Scene) -> Scene:
    frame = scene.frame
    return scene._replace(frame=Box.around(frame.centre, frame.size + 2 * _MARGIN * (1 + 1j)))


def draw_sample(stroke: Stroke) -> Scene:
    """A short line, for a key."""
    return Scene(Box(-1 - 6j, _SAMPLE + 2 + 12j), [Group(_sample(0, stroke))])


def draw_links(view: View, links: Sequence[Link], hurried: bool = False) -> Scene:
    """Edges, their labels and the nodes. A `hurried` layout is the first that is tried."""
    lines = name_lines(view.nodes)
    tags = [f"+{view.beyond[name]:,}" if name in view.beyond else "" for name in view.nodes]
    remarks = [view.remarks.get(name, "") for name in view.nodes]
    sizes = [_node_size(*each) for each in zip(lines, tags, remarks, strict=True)]
    at = {name: index for index, name in enumerate(view.nodes)}
    pairs = [(at[link.edge.source], at[link.edge.target]) for link in links]
    layout, labels = _roomy(
        Arrangement(sizes, pairs, _pattern(len(at), pairs, links), hurried),
        {
            index: complex(
                max(measure(x, _SMALL) for x in link.label) + 3, (_SMALL + 1) * len(link.label)
            )
            for index, link in enumerate(links)
            if link.label
        },
    )
    groups = [
        Group(_line(path, link.stroke), link.title, f"e{index}")
        for index, (link, path) in enumerate(zip(links, layout.paths, strict=True))
    ]
    groups += [Group(_label(box, links[i]), links[i].title, f"e{i}") for i, box in labels.items()]
    for index, (name, box) in enumerate(zip(view.nodes, layout.boxes, strict=True)):
        items = _node(box, lines[index], tags[index], remarks[index], name in view.centres)
        groups.append(Group(items, printable(name), f"n{index}"))
    return Scene(bounds([*layout.boxes, *labels.values()], layout.paths), groups)


def _pattern(size: int, pairs: Sequence[tuple[int, int]], links: Sequence[Link]) -> Pattern:
    """Which end goes above: always a cause, and a possible cause unless that closes a cycle."""
    pattern = Pattern(size, lines=pairs)
    arrows = [(p, link) for p, link in zip(pairs, links, strict=True) if link.edge.mark[0] != "<"]
    for (a, b), link in sorted(arrows, key=lambda x: (not x[1].binding, x[1].edge.mark != "-->")):
        certain = link.binding and link.edge.mark == "-->"
        if certain or (link.edge.mark[-1] == ">" and not pattern.path(b, a)):
            pattern.orient(a, b)
    return pattern


def _roomy(arrangement: Arrangement, sizes: dict[int, complex]) -> tuple[Layout, dict[int, Box]]:
    """The tightest layout in which the labels find room."""
    tried = []
    for spread in _SPREADS:
        layout = arrangement.layout(spread)
        labels, trouble = place_labels(layout, sizes)
        tried.append((trouble + 5 * spread, layout, labels))
        if not trouble:
            break
    return min(tried, key=lambda each: each[0])[1:]


def _node_size(lines: list[str], tag: str, remark: str) -> complex:
    width = max(measure(line, _NAME) for line in lines) + measure(tag, _SMALL) + 4 * bool(tag)
    height = (len(lines) * _NAME + bool(remark) * _SMALL) * _LEADING
    return complex(max(width, measure(remark, _SMALL), 22) + 16, height + 10)


def _baseline(middle: complex, size: float) -> complex:
    return middle + 0.35j * size


def _node(box: Box, lines: list[str], tag: str, remark: str, central: bool) -> list[Shape | Text]:
    border = (_INK, 1.5, _FOCUS) if central else (_BORDER, 1.0, _FILL)
    items: list[Shape | Text] = [Shape(box.outline(6), *border)]
    middle = box.centre
    if remark:
        foot = middle + 0.5j * len(lines) * _NAME * _LEADING
        items.append(Text(_baseline(foot, _SMALL), remark, _SMALL, _MUTED))
        middle -= 0.5j * _SMALL * _LEADING
    if tag:
        room = measure(tag, _SMALL)
        middle -= room / 2 + 2
        spot = middle + max(measure(line, _NAME) for line in lines) / 2 + 4 + room / 2
        items.append(Text(_baseline(spot, _NAME), tag, _SMALL, _MUTED))
    for index, line in enumerate(lines):
        down = (index - (len(lines) - 1) / 2) * _NAME * _LEADING
        items.append(Text(_baseline(middle + down * 1j, _NAME), line, _NAME, _INK))
    return items


def _label(box: Box, link: Link) -> list[Shape | Text]:
    colour = _DARKER.get(link.stroke.colour, link.stroke.colour)
    items: list[Shape | Text] = [Shape(box.outline(3), fill=PAPER)]
    for index, line in enumerate(link.label):
        middle = complex(box.centre.real, box.top + (index + 0.5) * (_SMALL + 1))
        items.append(Text(_baseline(middle, _SMALL), line, _SMALL, colour))
    return items


def _sample(left: complex, stroke: Stroke) -> list[Shape | Text]:
    return _line(tuple((left + x,) for x in (0, STUB, _SAMPLE - STUB, _SAMPLE)), stroke)


def _line(path: Path, stroke: Stroke) -> list[Shape | Text]:
    """A path whose first and last steps are straight, with a mark on each that needs one."""
    start, first = _end(path[0][0], path[1][0], stroke.mark[0], stroke)
    end, last = _end(path[-1][0], path[-2][-1], stroke.mark[-1], stroke)
    shaft = ((start,), *path[1:-1], (end,))
    line = Shape(shaft, stroke.colour, stroke.width, None, stroke.opacity, stroke.dashes)
    return [line, *first, *last]


def _end(tip: complex, base: complex, mark: str, stroke: Stroke) -> tuple[complex, list[Shape]]:
    """Where the line stops, and the mark that lies between there and the node."""
    back = (base - tip) / STUB
    if mark == "-":
        return tip - back * stroke.width / 2 * (stroke.width > 2), []
    if mark == "o":
        centre = tip + back * (_CIRCLE + 1.2)
        ring = Box.around(centre, 2 * _CIRCLE * (1 + 1j)).outline(_CIRCLE)
        return centre + back * _CIRCLE, [Shape(ring, stroke.colour, 1.2, PAPER, stroke.opacity)]
    wing = back * 1j * (2.7 + 0.6 * stroke.width)
    head = ((tip + back * 0.5,), (base + wing,), (base - wing,))
    if stroke.hollow:
        return base, [Shape(head, stroke.colour, 1.1, PAPER, stroke.opacity)]
    return base - back * 0.2, [Shape(head, fill=stroke.colour, opacity=stroke.opacity)]


def _footer(body: Box, key: list[list[Entry]], caption: str) -> tuple[Group, Box]:
    """The key and the caption, centred under the graph, and the box around all three."""
    width, leading = max(body.size.real, _NARROWEST), _SMALL * 1.5
    origin = complex(body.centre.real, body.bottom + 22)
    runs = []
    for group in filter(None, key):
        runs += [group] if sum(map(_entry_width, group)) <= width else [[each] for each in group]
    sizes = [complex(sum(map(_entry_width, run)) - _ENTRY_GAP, leading) for run in runs]
    items: list[Shape | Text] = []
    boxes = [body]
    for run, size, corner in zip(runs, sizes, shelved(sizes, width, _ENTRY_GAP + 2j), strict=True):
        boxes.append(Box(origin + corner, size))
        left = origin + corner + 0.5j * leading
        for stroke, words in run:
            items += _sample(left, stroke)
            items.append(Text(_baseline(left + _SAMPLE + 6, _SMALL), words, _SMALL, _INK, False))
            left += _entry_width((stroke, words))
    top = complex(origin.real, boxes[-1].bottom + 4) if runs else origin
    for index, line in enumerate(wrap(caption, width / _SMALL) if caption else ()):
        middle = top + (index + 0.5) * leading * 1j
        boxes.append(Box.around(middle, complex(measure(line, _SMALL), leading)))
        items.append(Text(_baseline(middle, _SMALL), line, _SMALL, _MUTED))
    return Group(items), bounds(boxes)


def _entry_width(entry: Entry) -> float:
    return _SAMPLE + 6 + measure(entry[1], _SMALL) + _ENTRY_GAP
