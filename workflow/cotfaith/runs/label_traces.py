"""The traces that labels without a digest first met, so that none moves to a new trace.

Each run notes them in a file that no rule declares. A run also heeds those of the runs beside it.
"""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from cotfaith.config.labels import LabelFile
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.hashing import file_digest
from cotfaith.runs.portable import portable


class Met(BaseModel):
    """`content` is the digest of the file of labels. `traces` go by what each label is of."""

    content: str
    traces: dict[str, str]


_NOTE = TypeAdapter(dict[str, Met])


def _read(note: Path) -> dict[str, Met]:
    try:
        return _NOTE.validate_json(note.read_bytes()) if note.is_file() else {}
    except ValueError:
        raise UserError(f"{note} is damaged. Delete it to bind its labels afresh") from None


def traces_met(labels: LabelFile, notes: Iterable[Path]) -> dict[str, str]:
    """A file is known again by its path or by its content. The first of `notes` counts most."""
    content, traces = file_digest(labels.file), dict[str, str]()
    for path, met in (it for note in notes for it in _read(note).items()):
        if path == portable(labels.path) or met.content == content:
            traces = met.traces | traces
    return traces


def note_traces(note: Path, met: Iterable[tuple[LabelFile, dict[str, str]]]) -> None:
    """What is noted of files that the config no longer lists stays."""
    own = {
        portable(labels.path): Met(content=file_digest(labels.file), traces=traces)
        for labels, traces in met
        if traces
    }
    if own:
        write_text(note, _NOTE.dump_json(_read(note) | own).decode())
