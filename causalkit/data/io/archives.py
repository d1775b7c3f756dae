"""Zip files and Zstandard."""

import zipfile
from contextlib import ExitStack
from typing import IO

from causalkit.data.io.forks import polars
from causalkit.errors import DataError, listed


def unzip(stream: IO[bytes], files: ExitStack) -> IO[bytes]:
    """The one file in a zip, or the zip itself if it is a workbook."""
    archive = files.enter_context(zipfile.ZipFile(stream))
    members = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(members) == 1:
        return files.enter_context(archive.open(members[0]))
    if not {"[Content_Types].xml", "mimetype"}.intersection(members):
        raise DataError(f"The zip must hold one table, and it holds: {listed(members)}.")
    stream.seek(0)
    return stream


def unzstd(content: bytes) -> bytes:
    """Python has no Zstandard of its own before 3.14, but polars reads its lines."""
    lines = polars().read_csv(
        content, has_header=False, separator="\0", quote_char=None, infer_schema=False
    )
    return "\n".join(lines.to_series().fill_null("")).encode()
