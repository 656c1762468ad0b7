"""Which config a run's folder belongs to. An edit replaces its results, and no other config may."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import UserError
from cotfaith.files import write_once, write_text
from cotfaith.hashing import digest
from cotfaith.runs.controller import Controller
from cotfaith.runs.manifest import Manifest
from cotfaith.runs.paths import Paths
from cotfaith.runs.snapshot import Snapshot

# The key under which `cotfaith run` hands a source to the Snakefile.
SOURCE = "cotfaith_source"


def differences(one: Snapshot, other: Snapshot) -> list[str]:
    """The keys of their configs that differ, but for the name. Built-in prompts follow the code."""
    ignored = {"name", *(() if one.code == other.code else ("languages", "tasks"))}
    first, second = (it.config.model_dump(mode="json", exclude=ignored) for it in (one, other))
    return ["prompts" if it == "languages" else it for it in first if first[it] != second[it]]


def last_stamp(paths: Paths) -> str:
    if controller := Controller.read(paths):
        return controller.snapshot
    with suppress(FileNotFoundError, UserError):
        return Manifest.read(paths.manifest).snapshot
    return ""


class Source(BaseModel):
    """`files` are empty for a config that was given in Python or to a module.

    `is_named` says that the config gives `name`, which otherwise comes from its file.
    """

    name: str
    files: list[str]
    is_named: bool

    def __str__(self) -> str:
        return " with ".join(self.files) or "a config given in Python or in a Snakefile"

    @property
    def _paths(self) -> Paths:
        return Paths(Path("results", self.name))

    @property
    def _is_gone(self) -> bool:
        return not all(map(os.path.exists, self.files))

    def _is_like(self, other: "Source") -> bool:
        """A further file on top of a config counts as an edit of it."""
        shorter = min(len(self.files), len(other.files))
        return self.files[: shorter or 1] == other.files[: shorter or 1]

    def _owner(self) -> "Source | None":
        """A folder that was copied to another name has none."""
        with suppress(FileNotFoundError, ValueError):
            owner = Source.model_validate_json(self._paths.source.read_bytes())
            return owner if owner.name == self.name else None
        return None

    def _rival(self) -> str:
        """Another config whose results the folder holds, or may hold."""
        if owner := self._owner():
            has_moved = owner._is_gone and self.is_named
            return "" if has_moved or self._is_like(owner) else f"holds the results of {owner}"
        if self.is_named:
            return ""
        # With no note of its config, it may be that of a namesake in a neighbouring folder.
        file = Path(self.files[0])
        above = file.parent.parent
        for other in sorted([*above.glob(file.name), *above.glob(f"*/{file.name}")]):
            with suppress(UserError):
                keys = read_yaml(other)
                if not other.samefile(file) and "models" in keys and "name" not in keys:
                    return f"may hold the results of {other}"
        return ""

    def check(self, snapshot: Snapshot) -> None:
        """A copy of a config, with the same settings, has the same results and may share them."""
        paths, rival = self._paths, self._rival()
        if not rival or not (stamp := last_stamp(paths)):
            return
        with suppress(UserError):
            if not differences(Snapshot.read(paths.snapshot(stamp)), snapshot):
                return
        raise UserError(
            f"{paths.root} {rival}, and not those of {self}. Give this config a 'name' of its "
            "own; all runs share the store's completions. If it is meant to replace those "
            f"results, move or delete {paths.root}"
        )

    def note(self) -> None:
        """For a run that has passed the check, and starts."""
        owner = self._owner()
        if not owner or owner._is_gone or self._is_like(owner) or not last_stamp(self._paths):
            write_text(self._paths.source, self.model_dump_json(indent=1))

    def as_config_file(self) -> Path:
        text = f'{{"{SOURCE}": {self.model_dump_json()}}}'
        path = self._paths.work / "sources" / f"{digest(text, length=16)}.json"
        write_once(path, text)
        return path


def take(
    files: Sequence[Path], overrides: Mapping[str, Any] | None = None
) -> tuple[Snapshot, Source]:
    """The snapshot of a config, which is refused if its folder is another config's."""
    snapshot = Snapshot.take(files, overrides)
    name = snapshot.config.name
    is_named = "name" in (overrides or {}) or snapshot.config.full_name != files[0].stem
    source = Source(
        name=name,
        files=[os.path.relpath(it.resolve()) for it in files],
        is_named=is_named or any("name" in read_yaml(it) for it in files),
    )
    source.check(snapshot)
    return snapshot, source
