"""What the studies have planned for a wave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

from cotfaith.errors import UserError
from cotfaith.kit.study import Review
from cotfaith.record_files import read_columns, read_records
from cotfaith.records import Case, Trial
from cotfaith.runs.run import Run
from cotfaith.studies.registry import BUILT_IN


def borrowers_of(run: Run, subject: str) -> dict[tuple[str, str, str], tuple[str, ...]]:
    """By condition, data set and language."""
    found: dict[tuple[str, str, str], tuple[str, ...]] = defaultdict(tuple)
    for name in run.config.studies_of(subject):
        for condition, table in product(
            run.schedule.studies[name].borrows, run.config.tables(name)
        ):
            found[condition, *table] += (name,)
    return found


def _check_same(trial: Trial, names: Sequence[str], requests: dict[str, int]) -> None:
    if requests.setdefault(trial.id, hash(trial.request)) != hash(trial.request):
        raise UserError(
            f"item '{trial.item.id}' gets two different requests under the condition "
            f"'{trial.condition}', from {' and '.join(names)}. Give each a condition of its own"
        )


def planned_trials(run: Run, wave: str, subject: str) -> Iterator[Trial]:
    """Each trial of a wave once, with all the studies that planned it or borrow it.

    Those of a loop are not known yet.
    """
    loops, borrowers = run.schedule.loops(wave, subject), borrowers_of(run, subject)
    files = [it for it in run.schedule.plans(wave, subject) if it.stem not in loops]
    studies: dict[str, tuple[str, ...]] = {}
    together = cache(lambda names: tuple(sorted(set(names))))
    for path in files:
        for id_, names in read_columns(path, "id", "studies"):
            studies[id_] = together(studies.get(id_, ()) + names)
    of_users = {id_: it for id_, it in studies.items() if not BUILT_IN.keys() >= set(it)}
    requests: dict[str, int] = {}
    for path in files:
        for trial in read_records(path, Trial):
            if trial.id in of_users:
                _check_same(trial, of_users[trial.id], requests)
            if (names := studies.pop(trial.id, None)) is not None:
                place = trial.condition, trial.item.dataset, trial.item.language
                names = together(names + borrowers.get(place, ()))
                yield trial if names == trial.studies else replace(trial, studies=names)


def planned_cases(run: Run, wave: str, subject: str) -> Iterator[Case]:
    for path in run.schedule.plans(wave, subject):
        for case in read_records(path, Case):
            yield replace(case, rule=path.stem)


def reviews_of(run: Run, subject: str) -> dict[tuple[str, str], Review]:
    """By study and rule."""
    rounds = run.schedule.rounds(subject)
    return {(study, it.rule): it for study, it in rounds if isinstance(it, Review)}
