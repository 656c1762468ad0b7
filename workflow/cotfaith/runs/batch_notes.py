"""The store's notes of batches that a provider may have, and that nobody has collected.

A note is written before its batch is sent, and removed once the results are on the disk. So no
kill can leave a batch that is paid for and unknown.
"""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from cotfaith.errors import UserError, refuse_newer
from cotfaith.files import write_once, write_text
from cotfaith.generation.engines.batches import Terms
from cotfaith.generation.models import Identity
from cotfaith.generation.store import Store
from cotfaith.runs.processes import Process

FORMAT = 1


class Note(BaseModel):
    """`id` is the provider's, once known. `process` is the sender's, until its job ends."""

    format: int = FORMAT
    token: str = Field(default_factory=lambda: secrets.token_hex(8), pattern=r"^[0-9a-f]+$")
    id: str = ""
    sent: float = Field(default_factory=time.time)
    process: Process | None = Field(default_factory=Process.own)
    requests: dict[str, Terms]

    @property
    def is_abandoned(self) -> bool:
        return not self.process or self.process.lives() is False


class Notes:
    """Those of one model."""

    def __init__(self, store: Store, model: Identity) -> None:
        self._folder = store.root / "batches" / model.key

    def _path(self, note: Note) -> Path:
        return self._folder / f"{note.token}.json"

    def read(self) -> dict[str, Note]:
        found = {}
        for path in sorted(self._folder.glob("[!.]*.json")):
            try:
                note = Note.model_validate_json(path.read_bytes())
            except FileNotFoundError:
                continue
            except ValueError:
                raise UserError(
                    f"{path} is damaged. Delete it to pay for its batch's requests again"
                ) from None
            refuse_newer(path, note.format, FORMAT)
            found[note.token] = note
        return found

    def add(self, note: Note) -> None:
        write_once(self._path(note), note.model_dump_json())

    def update(self, note: Note) -> None:
        """Unless another job has collected it."""
        if self._path(note).exists():
            write_text(self._path(note), note.model_dump_json())
            with suppress(FileNotFoundError), self._path(note).open("rb") as file:
                os.fsync(file.fileno())

    def remove(self, note: Note) -> None:
        self._path(note).unlink(missing_ok=True)
