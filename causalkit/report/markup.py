"""Building HTML in which every plain string is text, whatever it holds."""

from collections.abc import Iterable, Sequence
from html import escape

from causalkit.output import printable

_LONG = 60  # rows, past which a table scrolls within the page


class Markup(str):
    """HTML that is trusted as it stands."""


def tag(name: str, *children: str, **attributes: str) -> Markup:
    """An element. In an attribute's name `_` stands for `-`, and is dropped at the end."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(printable(value))}"'
        for key, value in attributes.items()
    )
    inside = "".join(
        child if isinstance(child, Markup) else escape(printable(child)) for child in children
    )
    return Markup(f"<{name}{written}>" + f"{inside}</{name}>" * (name != "input"))


def name(text: str) -> Markup:
    """A variable's name, kept from reordering the text around it if it reads right to left."""
    return tag("bdi", text)


def bullets(lines: Iterable[str]) -> Markup:
    return tag("ul", *(tag("li", line) for line in lines))


def preformatted(text: str, **attributes: str) -> Markup:
    lines = (escape(printable(line)) for line in text.rstrip().split("\n"))
    return tag("pre", Markup("\n".join(lines)), **attributes)


def row(cells: Iterable[str], **attributes: str) -> Markup:
    return tag("tr", *(tag("td", cell) for cell in cells), **attributes)


def table(heads: Sequence[str], rows: Sequence[Markup]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", each, scope="col") for each in heads)))
    whole = tag("table", head, tag("tbody", *rows))
    return tag("div", whole, class_="table" + " long" * (len(rows) > _LONG))
