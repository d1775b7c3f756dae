"""Turning a user's file into text."""

from pathlib import Path

from causalkit.errors import DataError
from causalkit.output import PathLike

# What spreadsheets and editors save, likeliest first. Among all encodings, a table fits too many.
ENCODINGS = {"utf_8": "UTF-8", "utf_32": "UTF-32", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
# charset_normalizer's measure of mess. Read as Windows-1252, French headers scored up to 0.75, and
# Russian, Polish and Chinese ones anything up to 1.7.
_GARBLED = 0.8


def read_text(path: PathLike) -> str:
    """A file's text, with no byte-order mark and every line ending in a plain newline."""
    try:
        return decode(Path(path).read_bytes(), str(path))
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error


def decode(content: bytes, label: str, encoding: str | None = None) -> str:
    """The text of the file called `label`."""
    text = content.decode(encoding or encoding_of(content, label)).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(content: bytes, label: str, remedy: str | None = None) -> str:
    """The first of `ENCODINGS` in which the content can be read.

    If the user has a `remedy`, a way to name another, then text that comes out garbled is refused.
    """
    from charset_normalizer import from_bytes

    # All of it must decode, and the mess is measured on the start, where a table has its names.
    matches = from_bytes(
        content, steps=1, chunk_size=128, cp_isolation=list(ENCODINGS), threshold=100.0
    )
    mess = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    for encoding in ENCODINGS:
        if encoding in mess and not (
            remedy and encoding == "cp1252" and mess[encoding] >= _GARBLED
        ):
            return encoding
    remedy = remedy or "Save it as UTF-8"
    raise DataError(f"{label} is not text in UTF-8, UTF-16 or Windows-1252. {remedy}.")
