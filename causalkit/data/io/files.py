"""Telling kinds of file apart by their first bytes, whatever they are called."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from causalkit.data.io.columnar import open_polars
from causalkit.data.io.delimited import open_text
from causalkit.data.limits import LONGEST_LINE
from causalkit.data.reading import Reading
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import CausalKitError, DataError
from causalkit.text import decode, encoding_of

_COMPRESSED = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "lzma"}
_COMPRESSED |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
_ZSTD, _ZIP, _OLD_EXCEL = b"\x28\xb5\x2f\xfd", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARQUET, _ARROW = b"PAR1\x15", b"ARROW1\0"
_HEAD_BYTES, _CHUNK_BYTES = 2**21, 2**24
_FEWEST_LINES = 500  # in a chunk, since polars pays for each column once a chunk


def open_file(source: Any, reading: Reading, files: ExitStack) -> Table | Matrix:
    """Open a path, '-' for standard input, or a file object. `files` closes what is opened."""
    path = None
    with _blamed():
        if source == "-":
            source = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            path = os.path.expanduser(source)
            source = files.enter_context(open(path, "rb"))  # noqa: SIM115
        if not (path and source.seekable()):
            path, source = None, io.BufferedReader(_Bytes(source))
        magic = source.peek(8)[:8]
        stream: IO[bytes] = source
        if magic.startswith((_PARQUET, _ARROW)):
            import polars as pl

            scan = pl.scan_parquet if magic.startswith(_PARQUET) else pl.scan_ipc
            whole = os.path.abspath(path) if path else stream.read()
            return open_polars(scan(whole, glob=False, hive_partitioning=False), reading)
        if magic.startswith((_ZIP, _OLD_EXCEL)):
            from causalkit.data.io.archives import open_archive

            found = open_archive(stream if path else io.BytesIO(stream.read()), reading, files)
            if isinstance(found, Table | Matrix):
                return found
            stream = found
        elif magic.startswith(_ZSTD):
            from causalkit.data.io.archives import unzstd

            stream = io.BytesIO(unzstd(stream.read()))
        for start, module in _COMPRESSED.items():
            if magic.startswith(start):
                stream = files.enter_context(import_module(module).open(stream))
    return open_text(_chunks(stream, reading.encoding), reading)


class _Bytes(io.RawIOBase):
    """A stream that is not ours to close, as bytes. `first` is given out before the rest."""

    def __init__(self, stream: IO[Any], first: bytes = b"") -> None:
        self.stream, self.waiting = stream, memoryview(first)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.waiting:
            more = self.stream.read(max(len(buffer), 2**16))
            self.waiting = memoryview(
                more.encode(errors="replace") if isinstance(more, str) else more
            )
        size = min(len(buffer), len(self.waiting))
        buffer[:size], self.waiting = self.waiting[:size], self.waiting[size:]
        return size


@contextmanager
def _blamed() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DataError(f"Cannot decode the file: {error}. Name its --encoding.") from error
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, CausalKitError | MemoryError):
            raise
        raise DataError(
            f"Cannot read the file: {getattr(error, 'strerror', None) or error}."
        ) from error


def _chunks(stream: IO[bytes], encoding: str | None) -> Iterator[bytes]:
    """The text as UTF-8, in pieces that end between rows. The first is small."""
    with _blamed():
        head = stream.read(_HEAD_BYTES)
        if len(head) < _HEAD_BYTES:
            yield decode(head, "The file", encoding).encode()
            return
        end = head.rfind(b"\n")  # an even length is whole characters in UTF-16 too
        encoding = encoding or encoding_of(head[: end + end % 2] if end > 0 else head, "The file")
        if encoding != "utf_8" or head.count(b"\r") > head.count(b"\n") + 1:
            text = io.TextIOWrapper(io.BufferedReader(_Bytes(stream, head)), encoding)
            stream = io.BufferedReader(_Bytes(text))
            head = stream.read(_HEAD_BYTES)
        chunk = _finished(head.removeprefix(b"\xef\xbb\xbf"), stream)
        while chunk.count(b"\n") < 20 and (more := _finished(b"", stream)):
            chunk += more
        line = len(chunk) // (chunk.count(b"\n") + 1)
        size = min(max(_CHUNK_BYTES, _FEWEST_LINES * line), 16 * _CHUNK_BYTES)
        while chunk:
            yield chunk
            chunk = _finished(stream.read(size), stream)


def _finished(chunk: bytes, stream: IO[bytes]) -> bytes:
    """Read on to the end of the line, and of a quoted cell that spans lines."""
    pieces, quotes = [chunk], chunk.count(b'"') if b'"' in chunk else 0
    while len(pieces) == 1 or (quotes % 2 and len(pieces) < 1000):
        pieces.append(stream.readline(LONGEST_LINE))
        if len(pieces[-1]) == LONGEST_LINE:
            raise DataError(f"A line is longer than the limit of {LONGEST_LINE // 2**20} MB.")
        quotes += pieces[-1].count(b'"')
    return b"".join(pieces)
