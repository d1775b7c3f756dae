"""A result in a notebook."""

from causalkit.data.data import Data
from causalkit.report.findings import Findings, headline
from causalkit.report.markup import Markup, bullets, tag
from causalkit.report.picture import Picture


def cell(found: Findings, data: Data | None, picture: Picture) -> str:
    """The picture, with all that a reader should know before trusting it."""
    cautions = found.notes + found.assumptions
    return str(
        tag(
            "div",
            tag("p", headline(found, data)),
            Markup(picture._repr_html_()),
            bullets(cautions) if cautions else "",
            class_="tex2jax_ignore mathjax_ignore",  # a name such as $x$ is not mathematics
        )
    )
