"""The bytes of a file that a user brings, within stated limits."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from cotfaith.datasets.row_counts import most_rows, text_rows
from cotfaith.errors import UserError

LARGEST_FILE = 4 << 30
LONGEST_FIELD = 10_000_000
MOST_ROWS = 20_000_000
DEEPEST = 50
_CHUNK = 1 << 20


def check_size(path: Path, size: int) -> None:
    if size > LARGEST_FILE:
        raise UserError(f"{path}: holds over {LARGEST_FILE:,} bytes when unpacked. Split it")


def check_count(path: Path, rows: int) -> None:
    if rows > MOST_ROWS:
        raise UserError(f"{path}: more than {MOST_ROWS:,} rows. Split it")


@contextmanager
def within_memory(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise UserError(f"{path}: too large for this process's memory. Split it") from None


def chunks_of(file: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK), b"")


def _measure(path: Path, file: IO[bytes] | gzip.GzipFile) -> None:
    """In pieces, so that a file past a limit never fills the memory."""
    bound = 0
    for chunk in chunks_of(file):
        check_size(path, file.tell())
        bound += most_rows(chunk)
    if bound > MOST_ROWS:
        file.seek(0)
        check_count(path, text_rows(chunks_of(file)))
    file.seek(0)


def read_bytes(path: Path) -> bytes:
    """The content of a file, gunzipped if need be."""
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as raw, within_memory(path):
            file = gzip.open(raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw  # noqa: SIM115
            _measure(path, file)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"{path}: cannot be read: {reason}") from None
