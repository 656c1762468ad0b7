"""What the studies have planned for a wave."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from cotfaith.kit.study import Review
from cotfaith.record_files import read_columns, read_records
from cotfaith.records import Case, Trial
from cotfaith.runs.run import Run


def planned_trials(run: Run, wave: str, subject: str) -> Iterator[Trial]:
    """Each trial of a wave once, with all the studies that planned it."""
    files = run.schedule.plans(wave, subject)
    studies: dict[str, tuple[str, ...]] = {}
    together = cache(lambda names: tuple(sorted(set(names))))
    for path in files:
        for id_, names in read_columns(path, "id", "studies"):
            studies[id_] = together(studies.get(id_, ()) + names)
    for path in files:
        for trial in read_records(path, Trial):
            if (names := studies.pop(trial.id, None)) is not None:
                yield trial if names == trial.studies else replace(trial, studies=names)


def planned_cases(run: Run, wave: str, subject: str) -> Iterator[Case]:
    for path in run.schedule.plans(wave, subject):
        for case in read_records(path, Case):
            yield replace(case, rule=path.stem)


def reviews_of(run: Run, subject: str) -> dict[tuple[str, str], Review]:
    """By study and rule."""
    rounds = run.schedule.rounds(subject)
    return {(study, it.rule): it for study, it in rounds if isinstance(it, Review)}
