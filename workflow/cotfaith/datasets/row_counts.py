"""Counting a table's rows from a stream, so that one past the limit never fills the memory."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*["}]')
_BINARY = (b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHAPES = bytes(ord("\n") if it in b"\r\n" else ord("x") for it in range(256))
_NO_CONTENT = b" \t;,|"
_NO_STRUCTURE = bytes(it for it in range(256) if it not in b'{}:"')
_SHEET_ROW = re.compile(rb"</(?:\w+:)?row>")


def most_rows(chunk: bytes) -> int:
    """A quick bound. Every row ends a line, opens an object, or is a member of one."""
    return sum(map(chunk.count, (b"\n", b"\r", b"{", b":")))


def _outside_quotes(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """With an x in the place of each quoted text."""
    is_inside = False
    for chunk in chunks:
        parts = chunk.split(b'"')
        yield b"x" * is_inside + b"x".join(parts[is_inside::2])
        is_inside ^= len(parts) % 2 == 0


def _delimited(chunks: Iterable[bytes]) -> int:
    """The lines that are not blank, less a header."""
    count, last = 0, b""
    for chunk in chain(_outside_quotes(chunks), [b"\n"]):
        shape = last + chunk.translate(_SHAPES, _NO_CONTENT)
        count, last = count + shape.count(b"x\n"), shape[-1:]
    return count - 1


def _structure(chunks: Iterable[bytes]) -> Iterator[bytes]:
    escape = b""
    for chunk in chunks:
        plain = (escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" * plain.endswith(b"\\")
        yield plain.translate(None, _NO_STRUCTURE).replace(b'""', b"")


def _json(chunks: Iterable[bytes]) -> int:
    """The outermost objects. In a lone one, the objects under it, or the cells of each column."""
    import numpy as np

    depth = outer = inner = cells = 0
    for chunk in filter(None, _outside_quotes(_structure(chunks))):
        marks = np.frombuffer(chunk, np.uint8)
        opens = marks == ord("{")
        depths = depth + np.cumsum(opens.astype(np.int8) - (marks == ord("}")))
        outer += int(np.sum(opens & (depths == 1)))
        inner += int(np.sum(opens & (depths == 2)))
        cells += int(np.sum((marks == ord(":")) & (depths == 2)))
        depth = int(depths[-1])
    return max(inner, cells // inner) if outer == 1 and inner else outer


def text_rows(chunks: Iterator[bytes]) -> int:
    """Of delimited text or JSON. Other formats state their rows, or are counted when unpacked."""
    first = next(chunks, b"")
    if first.startswith(_BINARY):
        return 0
    texts = codecs.iterdecode(chain([first], chunks), json.detect_encoding(first), "replace")
    encoded = (it.encode() for it in texts)
    start = next(encoded, b"")
    return (_json if _JSON.match(start) else _delimited)(chain([start], encoded))


def sheet_rows(chunks: Iterable[bytes]) -> int:
    """Of a workbook's sheet, less a header."""
    count, rest = 0, b""
    for chunk in chunks:
        whole, end, rest = (rest[-100:] + chunk).rpartition(b">")
        count += len(_SHEET_ROW.findall(whole + end))
    return count - 1
