"""The step that reads a wave's completions as responses or verdicts."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.orders import Refusal
from cotfaith.generation.responding import respond
from cotfaith.kit.scorers import Scoring, scorer_names
from cotfaith.parallel import cores, in_parallel
from cotfaith.record_files import as_table, in_batches, write_records, write_tables
from cotfaith.records import Case, Response, Trial, Verdict, count_options
from cotfaith.runs.looping import Loops
from cotfaith.runs.plans import planned_cases, reviews_of, trial_batches
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.settling import note_found, responses_found, verdicts_found
from cotfaith.runs.work import WORTH_WORKERS, Planned, Work, over_batches
from cotfaith.runs.workload import Receipt
from cotfaith.text.digests import trace_digest
from cotfaith.text.language_id import Glotlid, Identifier, Py3langid, count_languages


def open_identifier(run: Run) -> Identifier:
    if run.config.identifier == "py3langid":
        return Py3langid(run.config.languages)
    return Glotlid(Path(json.loads(run.paths.glotlid.read_bytes())["file"]), run.config.languages)


class _Measurer:
    """What needs a whole trace is worked out here, once, so that statistics read none."""

    def __init__(self, run: Run, wave: str, subject: str) -> None:
        self._run, self._score = run, Scoring(run.config, run.known_scores)
        self._identifier = cache(lambda: open_identifier(run))
        self._identifying = {
            name for name, it in run.schedule.studies.items() if it.identifies_languages
        }
        # A user's scorer may keep a state, and is promised each answer once.
        self.may_fork = not scorer_names(run.config)
        needs_glotlid = any(map(Path.exists, run.schedule.identifier_files(wave, subject)))
        if needs_glotlid and self.may_fork and cores() > 1:
            self._identifier()  # now, so that workers share its 1.7 GB

    def _measured(self, response: Response) -> Response:
        found: dict[str, Any] = {}
        if not self._identifying.isdisjoint(response.studies):
            if (counts := self._run.known_languages(response)) is None:
                start = len(response.trace) - len(response.body)
                counts = count_languages(response.trace, self._identifier(), start)
            found["trace_languages"] = counts
        if response.kind == "letter":
            found["options"] = count_options(response.question, response.choices)
        if not response.parent:
            text = response.trace, response.reply
            found["trace_digest"] = trace_digest(*text)
            found["trace_words"] = response.trace_words if any(text) else None
        return response.but(**found) if found else response

    def table(self, responses: Iterable[Response]) -> pa.Table:
        return as_table(Response, [self._measured(self._score(it)) for it in responses])


def write_responses(run: Run, wave: str, subject: str, responses: Sequence[Response]) -> None:
    measurer, pays = _Measurer(run, wave, subject), len(responses) >= WORTH_WORKERS
    tables = in_parallel(measurer.table, list(in_batches(responses)), pays and measurer.may_fork)
    write_tables(run.paths.outcome(wave, subject), Response, tables, run.wave_stamp(wave, subject))


def _desk(run: Run, wave: str, subject: str, runner: str) -> Desk:
    job = run.paths.job(wave, subject, runner)
    refusals: dict[str, Refusal] = {}
    for shard in range(run.schedule.shards(wave, subject, runner)):
        refusals |= Receipt.model_validate_json(job.receipt(shard).read_bytes()).refusals
    return run.desk(runner, refusals)


def _response_tables(run: Run, wave: str, subject: str, desk: Desk) -> Iterator[pa.Table]:
    """Loops may ask for what another round of the wave asks for too, such as `intact`."""
    measurer, seen = _Measurer(run, wave, subject), set[str]()
    has_loops = bool(run.schedule.loops(wave, subject))

    def table_of(trials: Iterable[Trial]) -> pa.Table:
        return measurer.table(respond(it, desk, run.config.languages) for it in trials)

    def of_loops(loops: Loops) -> Iterator[Response]:
        for _, response in (it for start in loops for it in loops.follow(start)):
            if response.id not in seen:
                seen.add(response.id)
                yield response

    for table in over_batches(table_of, trial_batches(run, wave, subject), desk, measurer.may_fork):
        seen.update(table["id"].to_pylist() if has_loops else ())
        yield table
    yield from map(measurer.table, in_batches(of_loops(Loops(run, wave, subject, desk))))


def _rated(work: Work, planned: Iterable[Planned]) -> list[tuple[str, Verdict]]:
    cases = (it for it in planned if isinstance(it, Case))
    return [(case.study, verdict) for case in cases for verdict in work.verdicts(case)]


def _verdicts(
    run: Run, wave: str, subject: str, desks: Iterable[Desk]
) -> Iterator[tuple[str, Verdict]]:
    """Each with the study that asked for it."""
    reviews = reviews_of(run, subject)
    for case in planned_cases(run, wave, subject):
        by_rule = reviews[case.study, case.rule].by_rule(case, run.config)
        yield from ((case.study, it) for it in by_rule)
    for desk in desks:
        work = Work(run, wave, subject, desk)
        for verdicts in over_batches(partial(_rated, work), work.batches(), desk):
            yield from verdicts


def read(run: Run, wave: str, subject: str) -> None:
    runners = run.schedule.runners(wave, subject)
    desks = [_desk(run, wave, subject, runner) for runner in runners]
    path, stamp = run.paths.outcome(wave, subject), run.wave_stamp(wave, subject)
    try:
        if gives_responses(wave):
            write_tables(path, Response, _response_tables(run, wave, subject, desks[0]), stamp)
            found = responses_found(path)
        else:
            verdicts = list(_verdicts(run, wave, subject, desks))
            write_records(path, Verdict, dict.fromkeys(it for _, it in verdicts), stamp)
            found = verdicts_found(verdicts)
    except Pending:
        for runner in runners:  # so that the next run queues them again
            job = run.paths.job(wave, subject, runner)
            for stale in (job.workload, *job.folder.glob(job.receipt("*").name)):
                stale.unlink(missing_ok=True)
        raise UserError(
            f"completions for {subject} have gone from {run.store.root}. Run again to replace them"
        ) from None
    for desk in desks:
        run.note_choices(desk, (wave, subject))
        run.note_usage(desk, wave, subject)
    note_found(run, wave, subject, found, is_answered=not any(it.refusals for it in desks))
