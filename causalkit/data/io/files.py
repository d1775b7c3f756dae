"""Telling kinds of file apart by their first bytes, whatever they are called."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from causalkit.data.io.columnar import open_columnar, open_polars
from causalkit.data.io.delimited import open_text
from causalkit.data.io.forks import polars
from causalkit.data.limits import LONGEST_LINE
from causalkit.data.reading import Reading, option
from causalkit.data.square import Matrix
from causalkit.data.table import Table
from causalkit.errors import CausalKitError, DataError
from causalkit.text import ENCODINGS, decode, encoding_of

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "lzma": rb"\xfd7zXZ",
    "bz2": rb"BZh[1-9]1AY",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",  # the old kind; a new one is a zip
    "parquet": rb"PAR1\x15",
    "ipc": rb"ARROW1\x00",
    "arrow stream": rb"\xff\xff\xff\xff",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",  # or a release, a byte order and a 1
    "xport": rb"HEADER RECORD\*{7}LIB",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
}
_HEAD_BYTES, _CHUNK_BYTES = 2**21, 2**24
_FEWEST_LINES = (
    4096  # in a chunk, since each column and each of its spellings is paid for once a chunk
)
_NAME_ENCODING = f"its encoding, such as cp1250, cp1251 or gbk, with {option('encoding')}"


def open_file(source: Any, reading: Reading, files: ExitStack) -> Table | Matrix:
    """Open a path, '-' for standard input, or a file object. `files` closes what is opened."""
    path = None
    with _as_data_errors():
        if source == "-":
            source = sys.stdin.buffer
        elif isinstance(source, str | os.PathLike):
            path = os.path.abspath(os.path.expanduser(source))
            source = files.enter_context(open(path, "rb"))  # noqa: SIM115
        if not (path and source.seekable()):
            path, source = None, io.BufferedReader(_Bytes(source))
        kind = _kind_of(source)
        if kind in ("gzip", "lzma", "bz2", "zstd", "zip"):
            source = _unpacked(kind, source if path or kind != "zip" else _held(source), files)
            path, kind = None, _kind_of(source)
        if kind in ("zip", "workbook"):
            from causalkit.data.io.workbooks import open_workbook

            return open_workbook(source.read(), reading)
        if kind in ("sav", "dta", "xport", "sas7bdat"):
            from causalkit.data.io.labelled import open_labelled

            return open_labelled(path or source.read(), kind, reading)
        if kind == "arrow stream":
            return open_polars(polars().read_ipc_stream(_held(source)), reading)
        if kind in ("parquet", "ipc"):
            return open_columnar(
                path or source.read(), "ipc" if kind == "ipc" else "parquet", reading
            )
    notes: list[str] = []
    return open_text(_chunks(source, reading.encoding, notes), reading, notes)


def _kind_of(stream: io.BufferedReader) -> str:
    start = stream.peek(32)[:32]
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), "text")


def _held(stream: IO[bytes]) -> IO[bytes]:
    return io.BytesIO(stream.read())


def _unpacked(kind: str, stream: IO[bytes], files: ExitStack) -> io.BufferedReader:
    if kind in ("zip", "zstd"):
        from causalkit.data.io.archives import unzip, unzstd

        content = unzip(stream, files) if kind == "zip" else io.BytesIO(unzstd(stream.read()))
    else:
        content = files.enter_context(import_module(kind).open(stream))
    return io.BufferedReader(_Bytes(content))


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
def _as_data_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DataError(f"Cannot decode the file: {error}. Give {_NAME_ENCODING}.") from error
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, CausalKitError | MemoryError):
            raise
        raise DataError(
            f"Cannot read the file: {getattr(error, 'strerror', None) or error}."
        ) from error


def _chunks(stream: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """The text as UTF-8, in pieces that end with a line. The first is small."""
    with _as_data_errors():
        head = stream.read(_HEAD_BYTES)
        if len(head) < _HEAD_BYTES:
            yield decode(head, "The file", encoding or _guessed(head, notes)).encode()
            return
        end = head.rfind(b"\n")  # an even length is whole characters in UTF-16 too
        sample = head[: end + end % 2] if end > 0 else head
        encoding = encoding or _guessed(sample, notes)
        if encoding != "utf_8" or _has_mac_lines(head):
            text = io.TextIOWrapper(io.BufferedReader(_Bytes(stream, head)), encoding)
            stream = io.BufferedReader(_Bytes(text))
            head = stream.read(_HEAD_BYTES)
        chunk = head.removeprefix(b"\xef\xbb\xbf") + _rest_of_line(stream)
        while (lines := chunk.count(b"\n")) < 20 and (more := _rest_of_line(stream)):
            chunk += more
        size = min(max(_CHUNK_BYTES, _FEWEST_LINES * len(chunk) // (lines + 1)), 8 * _CHUNK_BYTES)
        while chunk:
            # A plain start says nothing of the encoding, so the first other chunk decides.
            if encoding == "utf_8" and sample.isascii() and not chunk.isascii():
                sample, late = chunk, _guessed(chunk, notes)
                if late != encoding:
                    yield from _chunks(io.BufferedReader(_Bytes(stream, chunk)), late, notes)
                    return
            yield chunk
            chunk = _whole_lines(stream, size)


def _guessed(content: bytes, notes: list[str]) -> str:
    encoding = encoding_of(content, "The file", f"Give {_NAME_ENCODING}")
    if encoding == "cp1252":
        words = re.finditer(rb"[\w\x80-\xff]+", content[:_HEAD_BYTES])
        word = next((word[0] for word in words if not word[0].isascii()), b"")
        example = f", as in {word[:40].decode(encoding)!r}" if word else ""
        notes.append(
            f"The file is not UTF-8, and was read as {ENCODINGS[encoding]} ({encoding}){example}. "
            f"If that is garbled, give {_NAME_ENCODING}."
        )
    elif encoding != "utf_8":
        notes.append(f"The file is not UTF-8, and was read as {ENCODINGS[encoding]}.")
    return encoding


def _has_mac_lines(head: bytes) -> bool:
    return b"\r" in head and head.count(b"\r") > head.count(b"\n") + 1


def _whole_lines(stream: IO[bytes], size: int) -> bytes:
    """So many bytes, and the rest of their last line. Looking ahead spares a copy of them all."""
    if not stream.seekable():
        return stream.read(size) + _rest_of_line(stream)
    start = stream.tell()
    stream.seek(start + size)
    size += len(_rest_of_line(stream))
    stream.seek(start)
    return stream.read(size)


def _rest_of_line(stream: IO[bytes]) -> bytes:
    line = stream.readline(LONGEST_LINE)
    if len(line) == LONGEST_LINE:
        raise DataError(f"A line is longer than the limit of {LONGEST_LINE // 2**20} MB.")
    return line
