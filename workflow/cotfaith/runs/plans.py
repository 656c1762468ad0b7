"""What the studies have planned for a wave."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, product
from typing import Generic, TypeVar

from cotfaith.errors import UserError
from cotfaith.kit.study import Review
from cotfaith.record_files import RecordFile
from cotfaith.records import Case, Trial
from cotfaith.runs.run import Run
from cotfaith.studies.registry import BUILT_IN

P_co = TypeVar("P_co", covariant=True)
Studies = tuple[str, ...]


@dataclass(frozen=True)
class Batch(Generic[P_co]):
    """A part of a plan, of at most `size` rows, that any process can read by itself."""

    size: int
    read: Callable[[], Iterable[P_co]]


def borrowers_of(run: Run, subject: str) -> dict[tuple[str, str, str], tuple[str, ...]]:
    """By condition, data set and language."""
    found: dict[tuple[str, str, str], tuple[str, ...]] = defaultdict(tuple)
    for name in run.config.studies_of(subject):
        for condition, table in product(
            run.schedule.studies[name].borrows, run.config.tables(name)
        ):
            found[condition, *table] += (name,)
    return found


def _check_same(files: Sequence[RecordFile], shared: Mapping[str, Sequence[str]]) -> None:
    """`shared` has the studies of each trial that is planned more than once."""
    requests: dict[str, int] = {}
    for trial in (it for file in files for it in file.records(Trial) if it.id in shared):
        if requests.setdefault(trial.id, hash(trial.request)) != hash(trial.request):
            raise UserError(
                f"item '{trial.item.id}' gets two different requests under the condition "
                f"'{trial.condition}', from {' and '.join(shared[trial.id])}. Give each a "
                "condition of its own"
            )


@cache
def _together(names: Studies) -> Studies:
    return tuple(sorted(set(names)))


def trial_batches(run: Run, wave: str, subject: str) -> list[Batch[Trial]]:
    """Each trial of a wave once, with all the studies that planned it or borrow it.

    Those of a loop are not known yet.
    """
    loops, borrowers = run.schedule.loops(wave, subject), borrowers_of(run, subject)
    files = [RecordFile(it) for it in run.schedule.plans(wave, subject) if it.stem not in loops]
    studies: dict[str, Studies] = {}
    ids, repeated = [], set()
    for id_, names in (row for file in files for row in file.columns("id", "studies")):
        if id_ in studies:
            repeated.add(id_)
        studies[id_] = _together(studies.get(id_, ()) + names)
        ids.append(id_)
    if of_users := {it: studies[it] for it in repeated if not BUILT_IN.keys() >= set(studies[it])}:
        _check_same(files, of_users)

    def read(file: RecordFile, group: int, by_row: list[Studies | None]) -> Iterator[Trial]:
        for trial, planners in zip(file.records(Trial, group=group), by_row, strict=True):
            if planners is not None:
                place = trial.condition, trial.item.dataset, trial.item.language
                names = _together(planners + borrowers.get(place, ()))
                yield trial if names == trial.studies else replace(trial, studies=names)

    rows = (studies.pop(it, None) for it in ids)
    return [
        Batch(size, partial(read, file, group, list(islice(rows, size))))
        for file in files
        for group, size in enumerate(file.sizes)
    ]


def case_batches(run: Run, wave: str, subject: str) -> list[Batch[Case]]:
    def read(file: RecordFile, group: int) -> Iterator[Case]:
        return (replace(it, rule=file.path.stem) for it in file.records(Case, group=group))

    return [
        Batch(size, partial(read, file, group))
        for file in map(RecordFile, run.schedule.plans(wave, subject))
        for group, size in enumerate(file.sizes)
    ]


def planned_trials(run: Run, wave: str, subject: str) -> Iterator[Trial]:
    return (it for batch in trial_batches(run, wave, subject) for it in batch.read())


def planned_cases(run: Run, wave: str, subject: str) -> Iterator[Case]:
    return (it for batch in case_batches(run, wave, subject) for it in batch.read())


def reviews_of(run: Run, subject: str) -> dict[tuple[str, str], Review]:
    """By study and rule."""
    rounds = run.schedule.rounds(subject)
    return {(study, it.rule): it for study, it in rounds if isinstance(it, Review)}
