"""Standard streams that cannot stop a command, so that it still writes its files."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class Outlet(io.RawIOBase):
    """Passes bytes to a stream until that fails. Then it keeps the `failure` and drops them."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def write(self, content: Any) -> int:
        if len(content) and not self.failure:
            try:
                self._send(memoryview(content))
            except OSError as error:
                self.failure = error
        return len(content)

    def _send(self, content: memoryview) -> None:
        # Past the stream's buffer, where bytes that failed would fail again as Python exits.
        buffer = self._open().buffer
        raw = getattr(buffer, "raw", buffer)
        while content:
            content = content[raw.write(content) or 0 :]

    def _open(self) -> TextIO:
        if self._stream is None:  # Python found it closed
            raise OSError(errno.EBADF, "it is closed")
        return self._stream

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def fileno(self) -> int:
        return self._open().fileno()


def guard_streams() -> Outlet:
    """Replace this process's standard streams, and return the outlet of standard output.

    A letter that a stream's encoding lacks is written as an escape, such as \\u03b1.
    """
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    output = Outlet(sys.stdout)
    sys.stdout, sys.stderr = _text(output, sys.stdout), _text(Outlet(sys.stderr), sys.stderr)
    return output


def _text(outlet: Outlet, like: TextIO | None) -> TextIO:
    encoding = like.encoding if like else "utf-8"
    buffer = io.BufferedWriter(outlet)
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)
