"""Quotation marks in delimited text: which of them quote a cell, and so where rows end.

Each byte of the text gets a bit, 64 to a word (Langdale and Lemire 2019).
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from causalkit.arrays import Ints

_Bits: TypeAlias = NDArray[np.uint64]


class Quoting(NamedTuple):
    """How a chunk is quoted. The other fields hold only if there are no strays."""

    strays: int  # marks that break RFC 4180, as the one in `5" pipe` does
    lines: Ints  # from 0, on which a row ends
    end: int  # the offset past the last whole row
    separators: int  # that are outside quoted cells


def quoting_of(chunk: bytes, separators: str) -> Quoting:
    """A place is inside a quoted cell when an odd number of marks precede it."""
    marks, newlines, between = (_bits(chunk, each) for each in ('"', "\n", separators))
    inside = _odd_so_far(marks)
    bare = ~(inside | marks | newlines | between | _bits(chunk, "\r"))
    bare[-1] &= (1 << len(chunk) % 64) - 1
    beside = bare << 1 | bare >> 1
    beside[1:] |= bare[:-1] >> 63
    beside[:-1] |= bare[1:] << 63
    if (newlines & inside).any():
        offsets = np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))
        lines = np.flatnonzero(inside[offsets // 64] >> (offsets % 64).astype(np.uint64) & 1 == 0)
        end = int(offsets[lines[-1]]) + 1 if len(lines) else 0
    else:
        lines, end = np.arange(_count(newlines)), chunk.rfind(b"\n") + 1
    return Quoting(_count(marks & beside), lines, end, _count(between & ~inside))


def unescaped(chunk: bytes, separators: str) -> bytes:
    r"""With R's `\"` as the usual `""`, unless the backslashes are text, as in `"C:\data\"`."""
    if b"\\" not in chunk or b'\\"' not in chunk:
        return chunk

    def faults(text: bytes) -> int:
        return quoting_of(text, separators).strays + text.count(b'"') % 2

    return min(chunk, chunk.replace(b'\\"', b'""'), key=faults)


def _bits(chunk: bytes, characters: str) -> _Bits:
    """Where any of the characters is."""
    text, bits = np.frombuffer(chunk, np.uint8), np.zeros(len(chunk) // 64 + 1, "<u8")
    for byte in characters.encode():
        if byte in chunk:
            packed = np.packbits(text == byte, bitorder="little")
            bits.view(np.uint8)[: len(packed)] |= packed
    return bits


def _odd_so_far(bits: _Bits) -> _Bits:
    odd = bits.copy()
    for shift in (1, 2, 4, 8, 16, 32):
        odd ^= odd << shift
    odd[1:] ^= -np.bitwise_xor.accumulate(odd[:-1] >> 63)
    return odd


def _count(bits: NDArray[np.integer[Any]]) -> int:
    return int(np.bitwise_count(bits).sum())
