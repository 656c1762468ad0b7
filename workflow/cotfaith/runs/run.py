"""A run as a step sees it: its settings, its files and its store."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from cotfaith.config.run import Config
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.generation.claims import Claimant
from cotfaith.generation.desk import Desk
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Refusal
from cotfaith.generation.store import Store
from cotfaith.generation.tokens import Tokens
from cotfaith.records import LanguageCount, Response
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.paths import BUNDLE_NOTE, Paths
from cotfaith.runs.schedule import Schedule
from cotfaith.runs.snapshot import Snapshot
from cotfaith.runs.source import take
from cotfaith.runs.stamps import Stamps


class Usage(BaseModel):
    """All that one model gave to a wave's outcome. An audit is allowed nothing else."""

    completions: list[str] = []
    refusals: dict[str, Refusal] = {}


def project_of(root: Path) -> Path:
    """The folder that a run's paths are relative to. `results` may be a link to elsewhere."""
    return Path(os.path.normpath(root.absolute() / ".." / ".."))


def is_in_bundle(root: Path) -> bool:
    return any((project_of(it) / BUNDLE_NOTE).is_file() for it in (root, root.resolve()))


@dataclass(frozen=True)
class Run:
    snapshot: Snapshot
    root: Path | None = None
    store_root: Path | None = None

    @classmethod
    def find(cls, where: Path, trusts_bundle: bool = False) -> "Run":
        """The run in a folder results/NAME, or the one that a config file describes.

        A bundle's plugins are run only if it is trusted.
        """
        if not where.is_dir():
            return cls(take([where])[0])
        paths = Paths(where)
        if not paths.manifest.is_file():
            raise UserError(f"{where} holds no finished run: it has no manifest.json")
        file = paths.snapshot(Manifest.read(paths.manifest).snapshot)
        snapshot = Snapshot.read(file, runs_plugins=trusts_bundle or not is_in_bundle(where))
        store = snapshot.config.store_path
        if store.is_relative_to("results"):
            beside = Path(os.path.normpath(where.absolute())).parent
            return cls(snapshot, where, beside / store.relative_to("results"))
        return cls(snapshot, where, project_of(where) / store)

    @property
    def config(self) -> Config:
        return self.snapshot.config

    @property
    def paths(self) -> Paths:
        return Paths(self.root) if self.root else self.snapshot.paths

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.config, self.paths, self.snapshot.shards)

    @property
    def store(self) -> Store:
        return Store(self.store_root or self.config.store_path)

    @property
    def claimant(self) -> Claimant:
        return Claimant(self.store, self.paths.root)

    @cached_property
    def stamps(self) -> Stamps:
        return Stamps(self.snapshot, self.schedule)

    def wave_stamp(self, wave: str, subject: str) -> str:
        return self.stamps.of_wave(wave, subject)

    def model(self, name: str) -> ResolvedModel:
        return ResolvedModel.model_validate_json(self.paths.model(name).read_bytes())

    def tokens(self, name: str) -> Tokens:
        return Tokens(self.paths.tokenizer(name))

    def claim(self, name: str) -> None:
        """Keep a model's completions from being pruned. A trial in a scratch folder does not."""
        if self.root is None:
            self.claimant.begin(self.model(name).identity.key)

    def desk(self, name: str, refusals: Mapping[str, Refusal] | None = None) -> Desk:
        model = self.model(name)
        notes = self.paths.choices(model.identity.key).glob("*.txt")
        choices = {id_ for note in notes for id_ in note.read_text().split()}
        return Desk(model, self.tokens(name), self.store, choices, refusals)

    def note_choices(self, desk: Desk, step: Iterable[object]) -> None:
        """Earlier notes stay, so that going back to an earlier config gives its texts again."""
        note = self.paths.choices(desk.model.identity.key) / f"{'.'.join(map(str, step))}.txt"
        earlier = set(note.read_text().split()) if note.exists() else set()
        if not desk.used <= earlier:
            write_text(note, "\n".join(sorted(earlier | desk.used)))

    def note_usage(self, desk: Desk, wave: str, subject: str) -> None:
        usage = Usage(completions=sorted(desk.used), refusals=desk.refusals)
        write_text(self.paths.job(wave, subject, desk.model.name).usage, usage.model_dump_json())

    def usage(self, wave: str, subject: str, runner: str) -> Usage:
        return Usage.model_validate_json(self.paths.job(wave, subject, runner).usage.read_bytes())

    def label_notes(self) -> list[Path]:
        """Its own note of the traces that labels first met, and then those of other runs."""
        own = self.paths.label_traces
        return [own, *sorted(self.paths.root.parent.glob(f"*/{own.relative_to(self.paths.root)}"))]

    def known_scores(self) -> dict[str, Response] | None:
        """None has the user's scorers run. An audit that may not run them gives the run's own."""
        return None

    def known_languages(self, response: Response) -> tuple[LanguageCount, ...] | None:
        """None has them identified. An audit that lacks the identifier's file gives the run's."""
        return None
