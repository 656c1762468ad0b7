"""A run's share of Snakemake's locks. Each names its owner, so a dead one's can be removed."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cotfaith.errors import UserError
from cotfaith.runs.controller import SILENT_SECONDS, Controller
from cotfaith.runs.paths import Paths
from cotfaith.runs.processes import Process
from cotfaith.runs.source import Source


class RunLock:
    """A lock is a file with a path on each line. `signature` goes among them."""

    def __init__(self, paths: Paths, source: Source) -> None:
        self._paths, self._source, self._own = paths, source, Process.own()
        self._prefix = f"cotfaith:{source.name}:"
        self.signature = self._prefix + self._own.word

    def _locks(self, folder: Path) -> Iterator[tuple[Path, Process]]:
        for file in sorted(folder.glob("*.lock")):
            with suppress(FileNotFoundError, ValueError):  # it is being removed, or written
                for line in file.read_text().splitlines():
                    if line.startswith(self._prefix):
                        yield file, Process.from_word(line.removeprefix(self._prefix))

    def _check_alone(self) -> None:
        """`--unlock`, and any other workflow that ends in this folder, remove every lock."""
        last, name = Controller.read(self._paths), self._source.name
        if last and not last.outcome and last.process != self._own and last.is_alive(self._paths):
            unsure = f". If it has just ended, start again in {SILENT_SECONDS // 60} minutes"
            cure = "" if last.process.lives() else unsure
            raise UserError(f"'{name}' is running already, as {last.process}{cure}")

    def make_way(self, folder: Path) -> None:
        self._check_alone()
        for file, owner in self._locks(folder):
            lives = owner.lives()
            if lives is None:
                raise UserError(
                    f"'{self._source.name}' is locked by {owner}, which cannot be seen from here. "
                    "Start it there. Or, if that process has ended, run once with --unlock"
                )
            if lives:
                raise UserError(f"'{self._source.name}' is running already, as {owner}")
            file.unlink(missing_ok=True)

    def on_taken(self) -> None:
        self._source.note()

    def release(self, folder: Path) -> None:
        for file, owner in self._locks(folder):
            if owner == self._own:
                file.unlink(missing_ok=True)
