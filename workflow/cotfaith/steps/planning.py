"""The step that lets studies plan a round, and the reading of what they planned."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Review
from cotfaith.record_files import read_columns, read_records, write_records
from cotfaith.records import Case, Item, Response, Trial, Verdict
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses


def plan(run: Run, rule: str, subject: str) -> None:
    config, schedule = run.config, run.schedule
    item_files = map(run.paths.items, schedule.datasets(rule, subject))
    items = [item for path in item_files for item in read_records(path, Item)]
    rounds = [(study, it) for study, it in schedule.rounds(subject) if it.rule == rule]
    studies = {study for study, _ in rounds}
    responses: list[Response] = []
    verdicts: list[Verdict] = []
    for wave, owner in schedule.sources(rule, subject):
        if gives_responses(wave):
            found = read_records(run.paths.outcome(wave, owner), Response)
            responses += (it for it in found if not studies.isdisjoint(it.studies))
        else:
            verdicts += read_records(run.paths.outcome(wave, owner), Verdict)
    tokens = run.tokens(subject)

    def count_tokens(text: str) -> int:
        return len(tokens.encode(text))

    def planned() -> Iterator[Any]:
        for study, round_ in rounds:
            tables = set(config.tables(study))
            own_items = [it for it in items if (it.dataset, it.language) in tables]
            own = [it for it in responses if study in it.studies]
            settings = config.studies[study]
            yield from round_.plan(
                Scope(study, settings, config, subject, count_tokens, own_items, own, verdicts)
            )

    kind: Any = Case if isinstance(rounds[0][1], Review) else Trial
    write_records(run.paths.plan(rule, subject), kind, planned())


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
