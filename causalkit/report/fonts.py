"""Choosing installed fonts that between them hold every letter of a picture."""

import os
import warnings
from contextlib import suppress
from typing import NamedTuple

from matplotlib import font_manager

from causalkit.errors import listed
from causalkit.report.scene import FONTS

_BOX = "\N{WHITE SQUARE}"
_REGULAR, _MEDIUM = 400, 500  # weights; some CJK fonts come only in medium


class Fonts(NamedTuple):
    families: list[str]
    boxes: dict[int, str]  # for `str.translate`: what to draw for the letters that none of them has


def fonts_for(text: str) -> Fonts:
    """The fonts to draw this text with. It warns of letters that no installed font has."""
    families, missing = _cover(set(text))
    if missing:
        _add_new_fonts()
        families, missing = _cover(set(text) | {_BOX})
    if missing:
        warnings.warn(
            f"No font that is installed has {listed(sorted(missing), most=6)}, so the picture "
            "shows boxes there. Save it as SVG, which uses the reader's fonts.",
            stacklevel=2,
        )
    return Fonts(families, dict.fromkeys(map(ord, missing), _BOX))


def _cover(letters: set[str]) -> tuple[list[str], set[str]]:
    """Families in order of preference, and the letters that they leave out."""
    installed: dict[str, str] = {}
    for weights in ((_REGULAR, "normal"), (_MEDIUM, "medium")):
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname):
            if font.style == "normal" and font.weight in weights and os.path.exists(font.fname):
                installed.setdefault(font.name, font.fname)
    # matplotlib's last resort has a placeholder for every letter there is.
    others = [name for name in installed if not name.startswith("Last Resort")]
    missing, families = set(letters), list[str]()
    for name in [name for name in FONTS if name in installed] + others:
        if families and not missing:
            break
        held = missing.intersection(map(chr, font_manager.get_font(installed[name]).get_charmap()))
        if held or not families:
            families.append(name)
            missing -= held
    return families, missing


def _add_new_fonts() -> None:
    """matplotlib lists the fonts when it is first used, and keeps that list on disk for good."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for file in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(Exception):  # as in its own listing: damaged files, and fonts of bitmaps
            font_manager.fontManager.addfont(file)
