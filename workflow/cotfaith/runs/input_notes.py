"""The warnings given while a user's files are read. They are kept, so that the report has them."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cotfaith.files import write_text


class _Collector(logging.Handler):
    def __init__(self, files: Iterable[Path]) -> None:
        super().__init__(logging.WARNING)
        self._files = sorted(files, key=lambda it: -len(str(it)))
        self.notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        """A report is passed on to others, so it names files without their folders."""
        note = record.getMessage()
        for file in self._files:
            note = note.replace(str(file), file.name)
        self.notes.append(note)


@contextmanager
def collecting(files: Iterable[Path]) -> Iterator[list[str]]:
    collector, logger = _Collector(files), logging.getLogger("cotfaith")
    logger.addHandler(collector)
    try:
        yield collector.notes
    finally:
        logger.removeHandler(collector)


@contextmanager
def noting(output: Path, files: Iterable[Path]) -> Iterator[None]:
    """Keep the block's warnings beside the file that it makes from `files`."""
    with collecting(files) as notes:
        yield
    write_text(output.with_suffix(".notes"), json.dumps(notes))


def notes_on(outputs: Iterable[Path]) -> list[str]:
    files = filter(Path.exists, (it.with_suffix(".notes") for it in outputs))
    return [note for file in files for note in json.loads(file.read_bytes())]
