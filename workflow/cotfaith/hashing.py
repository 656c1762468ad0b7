"""Digests and seeds. Stored addresses depend on these, so their output must never change."""

import hashlib
import json
from pathlib import Path

_to_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def digest(*parts: object, length: int = 32) -> str:
    """A hex digest of JSON-like values that is the same on every machine."""
    sha = hashlib.sha256()
    for part in parts:
        # Text goes in as it is: escaping a long trace as JSON costs more than hashing it.
        if isinstance(part, str):
            kind, data = b"s", encoded(part)
        elif isinstance(part, bytes):  # a text from `encoded`
            kind, data = b"s", part
        else:
            kind, data = b"j", _to_json(part).encode()
        sha.update(b"%b%d:" % (kind, len(data)))
        sha.update(data)
    return sha.hexdigest()[:length]


def seed_from(*identity: object) -> int:
    """A seed that depends on what a thing is, not on where it stands in a list.

    It has 31 bits because some servers refuse more.
    """
    return int(digest(*identity, length=8), 16) >> 1


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
