"""The store's file format. One job appends to one segment, and nothing ever rewrites it.

A line is `ID ADDRESS JSON`. ID is a checksum of the rest of the line, so it also names the
completion. The first line has the address `header`, and says what wrote the file in which format.
"""

import base64
import hashlib
import json
import os
import secrets
import struct
import threading
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cotfaith.errors import UserError
from cotfaith.records import Completion

FORMAT = 1
SUFFIX = ".completions"
SYNC_SECONDS = 10.0

_ID = 24
# Only chat APIs give these. They are written only where they say something.
_RARE_FIELDS = ("reasoning_tokens", "withheld", "refused_settings")


@dataclass(frozen=True, slots=True)
class Entry:
    """Where a completion lies. Only these are held in memory."""

    id: str
    address: str
    segment: Path
    offset: int
    size: int

    def load(self) -> Completion:
        try:
            descriptor = os.open(self.segment, os.O_RDONLY)
            try:
                line = os.pread(descriptor, self.size, self.offset)
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            line = b""
        if not _is_sound(line):
            raise UserError(
                f"{self.segment} was damaged or removed while in use. Run again to replace what "
                "it has lost"
            )
        fields = json.loads(line.split(b" ", 2)[2].decode())
        packed = zlib.decompress(base64.b64decode(fields["tokens"])) if fields["tokens"] else b""
        fields["tokens"] = struct.unpack(f"<{len(packed) // 4}I", packed)
        fields["refused_settings"] = tuple(fields.get("refused_settings", ()))
        return Completion(**fields, id=self.id)


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest()[:_ID].encode()


def _line(address: str, fields: Mapping[str, Any]) -> bytes:
    text = f"{address} {json.dumps(fields, ensure_ascii=False, separators=(',', ':'))}\n"
    body = text.encode("utf-8", "replace")
    return _checksum(body) + b" " + body


def header_line(header: Mapping[str, Any]) -> bytes:
    return _line("header", header)


def _is_sound(line: bytes) -> bool:
    return line[: _ID + 1] == _checksum(line[_ID + 1 :]) + b" "


def _header(path: Path, line: bytes) -> dict[str, Any]:
    header: dict[str, Any] = json.loads(line.split(b" ", 2)[2])
    if header["format"] > FORMAT:
        raise UserError(
            f"{path} has store format {header['format']}, and this cotfaith reads up to {FORMAT}. "
            "Upgrade cotfaith"
        )
    return header


def read_header(path: Path) -> dict[str, Any] | None:
    with path.open("rb") as file:
        line = file.readline()
    return _header(path, line) if _is_sound(line) else None


def is_sound_up_to(path: Path, size: int) -> bool:
    """Whether whole and sound lines cover the first `size` bytes."""
    with path.open("rb") as file:
        while file.tell() < size:
            if not _is_sound(file.readline()):
                return False
    return True


def scan(path: Path) -> tuple[list[Entry], dict[int, bytes]]:
    """The sound records of a segment, and its damaged lines by their numbers.

    A torn last line is neither: a killed or busy writer leaves one.
    """
    entries, damaged, offset = [], {}, 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if _is_sound(line):
                address = line[_ID + 1 : line.index(b" ", _ID + 1)].decode()
                if address == "header":
                    _header(path, line)
                else:
                    entries.append(Entry(line[:_ID].decode(), address, path, offset, len(line)))
            elif line.endswith(b"\n"):
                damaged[number] = line
            offset += len(line)
    return entries, damaged


class SegmentWriter:
    """Makes its file with the first completion, so that a job with nothing to do leaves none.

    A record reaches the kernel at once, which outlives a killed process, and the disk within
    SYNC_SECONDS, which outlives a dead node.
    """

    def __init__(self, folder: Path, producer: Mapping[str, Any]) -> None:
        now = datetime.now(UTC)
        self.path = folder / f"{now:%Y%m%dT%H%M%S.%f}-{secrets.token_hex(4)}{SUFFIX}"
        self._header = {"format": FORMAT, "started": now.isoformat(timespec="seconds"), **producer}
        self._descriptor: int | None = None
        self._size = 0
        self._closing = threading.Event()
        self._syncer = threading.Thread(target=self._sync_until_closed, daemon=True)
        self._failure: OSError | None = None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"{self.path} cannot be written: {error.strerror}. Make room, or point 'store' "
                "at another folder. What was stored before is kept"
            ) from None

    def _sync_name(self) -> None:
        """A new file outlives a dead node only if its folder is synced. Not all systems can."""
        with suppress(OSError):
            descriptor = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _sync_until_closed(self) -> None:
        self._sync_name()
        try:
            while not self._closing.wait(SYNC_SECONDS):
                os.fsync(self._open())
        except OSError as error:
            self._failure = error

    def _open(self) -> int:
        if self._descriptor is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            self._syncer.start()
            self._write(header_line(self._header))
        return self._descriptor

    def _write(self, line: bytes) -> int:
        descriptor, written = self._open(), 0
        if self._failure:
            raise self._failure
        while written < len(line):
            written += os.write(descriptor, line[written:])
        self._size += written
        return self._size - written

    def append(self, address: str, completion: Completion) -> Entry:
        packed = struct.pack(f"<{len(completion.tokens)}I", *completion.tokens)
        fields = {
            "text": completion.text,
            "finish": completion.finish,
            "prompt_tokens": completion.prompt_tokens,
            "completion_tokens": completion.completion_tokens,
            "budget": completion.budget,
            "continues": completion.continues,
            "tokens": base64.b64encode(zlib.compress(packed)).decode() if packed else "",
            **{name: it for name in _RARE_FIELDS if (it := getattr(completion, name))},
        }
        line = _line(address, fields)
        with self._explained():
            return Entry(line[:_ID].decode(), address, self.path, self._write(line), len(line))

    def sync(self) -> None:
        if self._descriptor is not None:
            with self._explained():
                os.fsync(self._descriptor)

    def close(self) -> None:
        self._closing.set()
        if self._syncer.is_alive():
            self._syncer.join()
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            with self._explained(), os.fdopen(descriptor, "wb"):
                os.fsync(descriptor)
                # The kernel reports a failed sync once only, and the timer may have heard it.
                if self._failure:
                    raise self._failure
