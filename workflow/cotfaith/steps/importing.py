"""The steps that read a user's data: items and recorded responses."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from cotfaith.datasets.groups import check_whole_pairs
from cotfaith.datasets.hub import rows_from_hub
from cotfaith.datasets.items import build_items, rows_from_files
from cotfaith.datasets.pairs import built_pairs, holds_pairs, ready_pairs
from cotfaith.datasets.pilots import first_of_each
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.generation.checkpoints import pinned_commit
from cotfaith.hashing import file_digest
from cotfaith.kit.scoring import check_scorable
from cotfaith.record_files import write_records
from cotfaith.records import Item, NamedText, Response, Verdict
from cotfaith.runs.input_notes import noting
from cotfaith.runs.paths import RECORDED
from cotfaith.runs.run import Run
from cotfaith.runs.settling import note_found, responses_found
from cotfaith.steps.assigning import Assignment
from cotfaith.steps.reading import write_responses

# The template, pair and groups of a data set's items.
Members = set[tuple[str, str, tuple[NamedText, ...]]]

_log = logging.getLogger(__name__)


def _listed_items(run: Run, dataset: str, origin: dict[str, str]) -> list[Item]:
    config, settings, rows = run.config, run.config.datasets[dataset], {}
    for language in config.languages_of(dataset):
        if settings.path:
            rows[language] = rows_from_files(settings, language, config.languages)
        else:
            table = settings.hub_table(language)
            origin[table.id] = pinned_commit(run.store, "dataset", table.id, table.revision)
            rows[language] = rows_from_hub(
                settings, table, origin[table.id], language, config.languages
            )
    if not holds_pairs(first := next(iter(rows.values()))):
        return build_items(dataset, settings, rows, config.languages, config.seed)
    whole = settings.model_copy(update={"n": None, "kind": "yes_no"})
    every = build_items(dataset, whole, rows, config.languages, config.seed)
    paired = ready_pairs(every, first, settings.n, config.seed)
    check_whole_pairs(dataset, ((it.template, it.pair, it.groups) for it in paired))
    return paired


def items(run: Run, dataset: str) -> None:
    config, settings = run.config, run.config.datasets[dataset]
    origin = {str(path): file_digest(path) for path in config.files_of(dataset)}
    with noting(run.paths.items(dataset), config.files_of(dataset)):
        if settings.compare:
            chosen, filters = built_pairs(dataset, settings, settings.compare, config.seed)
        else:
            chosen, filters = _listed_items(run, dataset, origin), []
        if (found := len({it.slot or it.pair or it.id for it in chosen})) < (n := settings.n or 0):
            noun = "pairs" if chosen[0].pair else "items"
            _log.warning("datasets.%s: n is %d, but there are %d %s.", dataset, n, found, noun)
    chosen = list(first_of_each(chosen, config.limit, config.seed))
    studies = [it for it in config.studies if dataset in dict(config.tables(it))]
    for item in () if settings.scorer else chosen:
        check_scorable(studies, dataset, item.id, item.kind, item.gold)
    write_records(run.paths.items(dataset), Item, chosen)
    write_records(run.paths.filters(dataset), Verdict, filters, run.snapshot.dataset_stamp(dataset))
    write_text(run.paths.origin(dataset), json.dumps(origin, indent=1))


def _check_groups(run: Run, file: Path, seen: Mapping[str, Members]) -> None:
    """A file may lack a column only where the run's other models get it from the data set."""
    for dataset, members in seen.items():
        check_whole_pairs(dataset, members)
        found = {it.name for _, _, groups in members for it in groups}
        for column in (it for it in run.config.datasets[dataset].group_by if it not in found):
            problem = (
                f"datasets.{dataset}.group_by: no row of {dataset} in {file} has a value in a "
                f"column '{column}'"
            )
            if not run.config.languages_of(dataset):
                raise UserError(f"{problem}. Check its name")
            _log.warning("%s, so these responses are in none of its groups.", problem)


def recorded(run: Run, subject: str) -> None:
    assignment = Assignment(run, subject)
    grouped = {name for name, it in run.config.datasets.items() if it.group_by}
    seen: dict[str, Members] = defaultdict(set)

    def noted() -> Iterator[Response]:
        for response in assignment.responses():
            if response.dataset in grouped:
                seen[response.dataset].add((response.template, response.pair, response.groups))
            yield response

    with noting(run.paths.outcome(RECORDED, subject), [assignment.file]):
        taken = first_of_each(noted(), run.config.limit, run.config.seed)
        write_responses(run, RECORDED, subject, list(taken))
        _check_groups(run, assignment.file, seen)
    assignment.check_every_study_is_served()
    found = responses_found(run.paths.outcome(RECORDED, subject))
    note_found(run, RECORDED, subject, found, is_answered=True)
