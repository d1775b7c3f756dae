"""Reading a picture back from its SVG, and making results to draw."""

import re
from itertools import combinations
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

import causalkit as ck
from causalkit.evaluation import Model

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = [
    "<script>window.hacked = 1</script>",
    '"><img src=x onerror="window.hacked = 1">',
    "</title></svg><!-- & 'single'",
    "$x$ and $\\frac{$",
    "two\nlines",
    "bell\x07 escape\x1b[31m null\x00",
    "How satisfied were you with the service that you had from us in the last year? " * 4 + "[a]",
    "How satisfied were you with the service that you had from us in the last year? " * 4 + "[b]",
    "W" * 300,
    "血圧と体重",
    "Жёсткость Шкалы",
    "ضغط الدم",
    "no\u00a0break \u202ereversed \u2028",
    "__proto__",
]


class Line(NamedTuple):
    points: np.ndarray  # complex
    style: dict
    marks: list  # (points, style) of each head or circle
    title: str


def points_of(path):
    """Points along an SVG path of absolute M, L and C commands."""
    points, t = [], np.linspace(0, 1, 120)
    for command, numbers in re.findall(r"([MLC])([^MLCZ]*)", path.get("d")):
        given = list(np.array(numbers.split(), dtype=float).view(complex))
        controls = given if command == "M" else [points[-1], *given]
        while len(controls) > 1:  # de Casteljau
            controls = [
                (1 - t) * controls[i] + t * controls[i + 1] for i in range(len(controls) - 1)
            ]
        points += list(np.atleast_1d(controls[0]))
    return np.array(points)


def box_of(points):
    return points.real.min(), points.imag.min(), points.real.max(), points.imag.max()


def inside(points, box, margin=0.0):
    left, top, right, bottom = box
    across = (points.real > left - margin) & (points.real < right + margin)
    return across & (points.imag > top - margin) & (points.imag < bottom + margin)


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


class Drawn:
    """A picture's boxes and names by variable, and its lines and labels by edge."""

    def __init__(self, picture):
        root = ElementTree.fromstring(picture.svg)
        x, y, width, height = map(float, root.get("viewBox").split())
        self.frame = x, y, x + width, y + height
        self.boxes, self.names, self.lines, self.labels, self.label_boxes = {}, {}, {}, {}, {}
        for group in root.iter(f"{SVG}g"):
            key, paths = group.get("data-key"), group.findall(f"{SVG}path")
            words = [text.text or "" for text in group.iter(f"{SVG}text")]
            if key is None:
                self.footer = " ".join(words)
            elif key[0] == "n":
                name = picture.nodes[int(key[1:])]
                self.boxes[name], self.names[name] = box_of(points_of(paths[0])), words
            elif words:
                edge = picture.edges[int(key[1:])]
                self.label_boxes[edge], self.labels[edge] = (
                    box_of(points_of(paths[0])),
                    "; ".join(words),
                )
            else:
                marks = [(points_of(each), each.attrib) for each in paths[1:]]
                line = Line(
                    points_of(paths[0]), paths[0].attrib, marks, group.findtext(f"{SVG}title")
                )
                self.lines[picture.edges[int(key[1:])]] = line

    def line(self, a, b, mark="-->"):
        return self.lines[a, b, mark]

    def crossings(self):
        """How often two lines change sides. Each runs steadily up or down."""
        tracks = [line.points[np.argsort(line.points.imag)] for line in self.lines.values()]
        count = 0
        for a, b in combinations(tracks, 2):
            y = np.arange(max(a[0].imag, b[0].imag), min(a[-1].imag, b[-1].imag))
            side = np.interp(y, a.imag, a.real) > np.interp(y, b.imag, b.real)
            count += np.count_nonzero(np.diff(side))
        return count


def table_of(edges, nodes=None, rows=400):
    model = Model.from_edges(edges, nodes=nodes)
    return ck.Data.from_rows(model.sample(rows), model.names)


def result_of(graph, data, record=lambda problem: None, **settings):
    """The result of a search that returns this very graph."""

    @ck.register("search", "fixed")
    def fixed(problem):
        record(problem)
        return graph

    return ck.discover(data, ck.Algorithm(search="fixed"), **settings)
