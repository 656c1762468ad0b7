"""How much of a config's work the store holds, found by planning it in a scratch folder.

Nothing is downloaded. A wave can be counted once all that it is planned from is stored.
"""

import collections
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from cotfaith.cluster.timing import Load
from cotfaith.errors import UserError
from cotfaith.generation.segments import SUFFIX, read_header
from cotfaith.record_files import read_columns, read_stamp
from cotfaith.records import Trial
from cotfaith.runs.looping import Start
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.work import Planned, Work
from cotfaith.steps.driver import Driver

# Work that is alike in length: its data set, if it has one, and its condition or rule.
Kind = tuple[str, str]


def kinds_in(run: Run, subject: str) -> Callable[[Planned], Kind]:
    @cache
    def datasets() -> dict[str, str]:
        waves = filter(gives_responses, run.schedule.waves(subject))
        files = filter(Path.exists, (run.paths.outcome(it, subject) for it in waves))
        return {id_: name for it in files for id_, name in read_columns(it, "id", "dataset")}

    def kind_of(planned: Planned) -> Kind:
        if isinstance(planned, Trial):
            return planned.item.dataset, planned.condition
        if isinstance(planned, Start):
            return planned.source.dataset, planned.rule
        return datasets().get(planned.about, ""), planned.rule

    return kind_of


@dataclass(frozen=True)
class Count:
    stored: int
    missing: Load
    waiting: Mapping[Kind, int]
    is_bound: bool = False


class _Unknown(UserError):
    """It depends on something that is not generated yet."""


def _link(own: Path, earlier: Path) -> None:
    own.parent.mkdir(parents=True, exist_ok=True)
    own.symlink_to(earlier.absolute())


class Counter(Driver):
    """`run` has the scratch folder as its root. `problems` says what could not be counted.

    `resolved` are the models whose files in the run's own folder are known to be current.
    """

    def __init__(self, run: Run, resolved: Collection[str] = ()) -> None:
        super().__init__(run)
        self._resolved = resolved
        self._counts: dict[tuple[str, str, str], Count] = {}
        self.problems: dict[str, None] = {}

    @cached_property
    def _stored_models(self) -> set[str]:
        folders = (self.run.store.root / "completions").glob("*")
        files = (file for folder in folders for file in folder.glob(f"*{SUFFIX}"))
        headers = filter(None, map(read_header, files))
        return {header["model"]["model"].partition("@")[0] for header in headers}

    def has_any(self, runner: str) -> bool:
        settings = self.run.config.runners[runner]
        in_folder = settings.is_local and Path(settings.model).expanduser().is_dir()
        return ("folder" if in_folder else settings.model.partition("@")[0]) in self._stored_models

    def model(self, runner: str) -> None:
        own, earlier = self.run.paths, self.run.snapshot.paths
        if runner in self._resolved and earlier.model(runner).exists():
            _link(own.model(runner).parent, earlier.model(runner).parent)
        else:
            super().model(runner)

    def _count(self, wave: str, subject: str, runner: str) -> None:
        self.need(self.plan, wave, subject)
        self.need(self.model, runner)
        total, waiting = Work(self.run, wave, subject, self.run.desk(runner)).missing()
        load = sum((own for _, _, own in waiting), Load())
        kind_of = kinds_in(self.run, subject)
        kinds = collections.Counter(kind_of(it) for it, _, _ in waiting)
        is_bound = any(isinstance(it, Start) for it, _, _ in waiting)
        self._counts[wave, subject, runner] = Count(total - len(waiting), load, kinds, is_bound)

    def outcome(self, wave: str, subject: str) -> None:
        """Only if that needs no model."""
        run = self.run
        own, earlier = run.paths.outcome(wave, subject), run.snapshot.paths.outcome(wave, subject)
        if earlier.exists() and read_stamp(earlier) == run.wave_stamp(wave, subject):
            _link(own, earlier)
            if gives_responses(wave) and subject in run.config.runners:
                self.need(self.model, subject)  # a later round may count tokens
            return
        for runner in run.schedule.runners(wave, subject):
            count = self.count(wave, subject, runner)
            if not count or count.missing.requests:
                raise _Unknown
        super().outcome(wave, subject)

    def count(
        self, wave: str, subject: str, runner: str, even_if_empty: bool = False
    ) -> Count | None:
        try:
            if even_if_empty or self.has_any(runner):
                self.need(self._count, wave, subject, runner)
        except _Unknown:
            pass
        except UserError as error:
            self.problems[str(error)] = None
        return self._counts.get((wave, subject, runner))
