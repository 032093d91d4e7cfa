"""Standard input, for commands that answer while more of it is still to come."""

import sys
from collections.abc import Iterator

from tttac.support.errors import UserError

_CHUNK = 1 << 16


def _read() -> bytes:
    if sys.stdin is None:
        raise UserError("standard input is closed")
    try:
        return bytes(sys.stdin.buffer.read1(_CHUNK))  # type: ignore[union-attr]
    except OSError as error:
        raise UserError(f"cannot read standard input: {error.strerror}") from None


def read_input(limit: int) -> bytes:
    """Return all of standard input, or its first `limit` bytes if it is longer."""
    data = bytearray()
    while len(data) < limit:
        chunk = _read()
        if not chunk:
            break
        data += chunk
    return bytes(data[:limit])


def read_lines() -> Iterator[list[str]]:
    """Yield all the lines that have arrived, and only then wait for more."""
    rest = b""
    while chunk := _read():
        *lines, rest = (rest + chunk).split(b"\n")
        rest = rest[:_CHUNK]  # A very long line is cut, so that it cannot fill the memory.
        yield [_text(line) for line in lines]
    if rest:
        yield [_text(rest)]


def _text(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace").rstrip("\r")
