"""The step that lets studies plan a round."""

from collections.abc import Iterator
from typing import Any

from cotfaith.errors import UserError
from cotfaith.kit.plugins import blaming_plugins
from cotfaith.kit.scope import Scope
from cotfaith.kit.study import Loop, Review
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Case, Item, Response, Trial, Verdict
from cotfaith.runs.own_names import check_condition
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses


@blaming_plugins()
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
            scope = Scope(study, settings, config, subject, count_tokens, own_items, own, verdicts)
            for it in round_.plan(scope):
                if not isinstance(it, kind):
                    raise UserError(f"studies.{study}: {rule} plans {it!r:.60}, no {kind.__name__}")
                if isinstance(it, Trial):
                    check_condition(it, round_, study, config)
                yield it

    first = rounds[0][1]
    kind: Any = (
        Case if isinstance(first, Review) else Response if isinstance(first, Loop) else Trial
    )
    write_records(run.paths.plan(rule, subject), kind, planned())
