"""Trying each served model before any other is paid for, so that none is paid for in vain."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.errors import OverBudget
from cotfaith.generation.engines.greeting import greet
from cotfaith.runs.run import Run
from cotfaith.runs.spending import paying
from cotfaith.steps.stored import Counter

Job = tuple[str, str, str]


class Greeter:
    """`due` are the jobs that are about to run. A run's only model shows its faults by itself.

    A job runs again after many an edit that leaves its requests as they were, and to find out
    takes as long as to read them. So a model that has stored completions waits for `before_paying`.
    """

    def __init__(self, run: Run, due: Collection[Job]) -> None:
        is_alone = len({runner for _, _, runner in run.schedule.jobs()}) < 2
        served = (job for job in due if not run.config.runners[job[2]].is_local)
        self._run, self._waiting = run, [] if is_alone else list(served)

    def _greet(self, name: str) -> None:
        self._waiting = [it for it in self._waiting if it[2] != name]
        # With no money for it, the model's first job stops the run, which leaves a report.
        with suppress(OverBudget), paying(self._run, name):
            greet(name, self._run.config.runners[name])

    def at_start(self) -> None:
        if self._waiting:
            counter = Counter(self._run)
            for name in dict.fromkeys(runner for _, _, runner in self._waiting):
                if not counter.has_any(name):
                    self._greet(name)

    def before_paying(self, runner: str, to_make: Collection[Path]) -> None:
        """`runner` is about to generate. `to_make` are the files of the unfinished jobs."""
        run = self._run
        self._waiting = [it for it in self._waiting if it[2] != runner]
        resolved = [it for it in run.config.runners if run.paths.model(it) not in to_make]
        with TemporaryDirectory(prefix="cotfaith-") as scratch:
            counter = Counter(Run(run.snapshot, Path(scratch)), resolved)
            while self._waiting:
                job = self._waiting.pop(0)
                if any(it in to_make for it in run.schedule.receipts(*job)):
                    count = counter.count(*job)
                    if count is None or count.missing.requests:
                        self._greet(job[2])
