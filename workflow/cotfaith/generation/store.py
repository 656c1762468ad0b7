"""The store: completions by address, and pins. It needs no locks, so it works on NFS and Lustre."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from cotfaith.errors import NOT_ALLOWED, Unwritable, UserError, some
from cotfaith.files import check_writable, replacing, write_once, write_text
from cotfaith.generation.models import Identity
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.segments import FORMAT, SUFFIX, Entry, SegmentWriter, scan
from cotfaith.hashing import digest, encoded
from cotfaith.records import Decoding

_UNSET = Decoding()
_encoded_trace = lru_cache(maxsize=2)(encoded)  # one trace goes under many prompts in turn
_log = logging.getLogger(__name__)


@cache
def _set_in(decoding: Decoding) -> list[str]:
    return [it for it in Decoding.__slots__ if getattr(decoding, it) != getattr(_UNSET, it)]


def address_of(
    model_key: str, prompt: Prompt, decoding: Decoding, seed: int, budget: int | None = None
) -> str:
    """`budget` is given only for a model whose completions cannot be continued or cut."""
    settings: dict[str, object] = {name: getattr(decoding, name) for name in _set_in(decoding)}
    # JSON writes 1 and 1.0 differently.
    for name in settings.keys() & {"temperature", "top_p"}:
        settings[name] = float(getattr(decoding, name))
    if not decoding.greedy:
        settings["seed"] = seed
    if budget is not None:
        settings["budget"] = budget
    if prompt.literals:
        settings["literals"] = prompt.literals
    text = encoded(prompt.head) + _encoded_trace(prompt.trace) + encoded(prompt.tail)
    return digest(model_key, text, settings)


@dataclass(frozen=True)
class Pin:
    """`earlier` are the values that it was moved from."""

    kind: str
    name: str
    value: str
    earlier: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _pin_path(self, kind: str, name: str) -> Path:
        return self.root / "pins" / f"{kind}-{digest(name, length=16)}.json"

    def read_pin(self, path: Path) -> Pin:
        try:
            fields = json.loads(path.read_text(encoding="utf-8"))
            if int(fields["format"]) > FORMAT:
                raise UserError(f"{path} was written by a newer cotfaith. Upgrade cotfaith")
            earlier = tuple(fields.get("earlier", ()))
            return Pin(fields["kind"], fields["name"], str(fields["value"]), earlier)
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{path} is damaged. Delete it to pin its name afresh") from None

    def pinned(self, kind: str, name: str) -> str | None:
        path = self._pin_path(kind, name)
        return self.read_pin(path).value if path.exists() else None

    def pin(self, kind: str, name: str, settle: Callable[[], str]) -> str:
        """The value that `name` got first. `settle` is called only if it has none yet."""
        if self.pinned(kind, name) is None:
            value = settle()
            try:
                write_once(self._pin_path(kind, name), Pin(kind, name, value).text)
            except Unwritable as error:
                if error.errno not in NOT_ALLOWED:
                    raise
                if kind != "folder":  # that pin only saves reading the folder again
                    _log.warning("%s is read-only, so %s is not pinned.", self.root, name)
                return value
        return str(self.pinned(kind, name))

    def hub_pins(self) -> list[Pin]:
        paths = [
            it for kind in ("dataset", "model") for it in self.root.glob(f"pins/{kind}-*.json")
        ]
        return sorted(map(self.read_pin, paths), key=lambda it: (it.kind, it.name))

    def move_pin(self, pin: Pin, value: str) -> None:
        """Only when the user asks. Jobs that have resolved the name keep what they have."""
        moved = replace(pin, value=value, earlier=(*pin.earlier, pin.value))
        write_text(self._pin_path(pin.kind, pin.name), moved.text)

    def folder(self, model: Identity) -> Path:
        return self.root / "completions" / model.key

    def segments(self, model: Identity) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder(model).glob(f"*{SUFFIX}"))

    def index(self, model: Identity) -> defaultdict[str, list[Entry]]:
        entries = defaultdict(list)
        for segment in self.segments(model):
            try:
                sound, damaged = scan(segment)
            except OSError as error:
                raise UserError(
                    f"{segment} cannot be read: {error.strerror}. Make it readable, or move it "
                    "out of the store to generate its completions again"
                ) from None
            for entry in sound:
                entries[entry.address].append(entry)
            if damaged and (news := self.set_aside(segment, damaged)):
                _log.warning("%s. What was there counts as not stored.", news)
        return entries

    def set_aside(self, segment: Path, damaged: Mapping[int, bytes]) -> str:
        """Copy damaged lines out, and say so. Returns nothing if that has been done before.

        The segment stays: a job may be writing or reading it, and runs cite its other lines.
        """
        lines = b"".join(damaged.values())
        copy = self.root / "damaged" / f"{segment.name}.{digest(lines.hex(), length=8)}"
        if copy.exists():
            return ""
        news = f"{segment}: damaged at line {some(damaged, 10)}"
        with suppress(OSError):
            with replacing(copy) as scratch:
                scratch.write_bytes(lines)
            news += f", now set aside in {copy.parent}"
        return news

    def lines_set_aside(self) -> list[Path]:
        """Each file has the name of its segment, with a further suffix."""
        return sorted(self.root.glob(f"damaged/*{SUFFIX}.????????"))

    def check_writable(self, model: Identity) -> None:
        """Before a model is loaded or a server is paid."""
        try:
            check_writable(self.folder(model))
        except Unwritable as error:
            raise Unwritable(f"completions are missing, and the store {self.root}", error) from None

    def writer(self, model: Identity, producer: Mapping[str, Any]) -> SegmentWriter:
        return SegmentWriter(self.folder(model), {"model": model.model_dump(), **producer})
