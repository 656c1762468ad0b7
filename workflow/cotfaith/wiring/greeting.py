"""Trying each served model before any job starts, so that none is paid for in vain."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cotfaith.errors import OverBudget
from cotfaith.generation.engines.greeting import greet
from cotfaith.runs.run import Run
from cotfaith.runs.spending import paying

Job = tuple[str, str, str]


def _with_work(run: Run, jobs: Collection[Job]) -> list[str]:
    """A job runs again after many an edit that leaves its requests as they were."""
    from cotfaith.steps.stored import Counter

    found: list[str] = []
    with TemporaryDirectory(prefix="cotfaith-") as scratch:
        counter = Counter(Run(run.snapshot, Path(scratch)))
        for wave, subject, runner in jobs:
            if runner not in found:
                count = counter.count(wave, subject, runner)
                found += [runner] * (count is None or count.missing.requests > 0)
    return found


def greet_servers(run: Run, due: Collection[Job]) -> None:
    """`due` are the jobs that are about to run. A run's only model shows its faults by itself."""
    runners = run.config.runners
    served = [job for job in due if not runners[job[2]].is_local]
    if served and len({runner for _, _, runner in run.schedule.jobs()}) > 1:
        for name in _with_work(run, served):
            # With no money for it, the model's first job stops the run, which leaves a report.
            with suppress(OverBudget), paying(run, name):
                greet(name, runners[name])
