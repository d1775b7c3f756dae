"""The page's script and styles, each joined from small files."""

from importlib.resources import files

# The scripts share one scope, and run in this order.
_SCRIPTS = (
    "facts elements viewport picture cutoffs charts effects pair variable choosing pointing search"
)
_STYLES = "page viewer answer tables phone print"


def _joined(names: str, ending: str) -> str:
    folder = files(__package__)
    return "\n".join(folder.joinpath(name + ending).read_text("utf-8") for name in names.split())


def script() -> str:
    return _joined(_SCRIPTS, ".js")


def style() -> str:
    return _joined(_STYLES, ".css")
