"""The step that reads a wave's completions as responses or verdicts."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.orders import Refusal
from cotfaith.generation.responding import respond
from cotfaith.kit.scorers import Scoring
from cotfaith.record_files import write_records
from cotfaith.records import Case, Response, Verdict, count_options
from cotfaith.runs.looping import Loops
from cotfaith.runs.plans import planned_cases, planned_trials, reviews_of
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.runs.work import Work
from cotfaith.runs.workload import Receipt
from cotfaith.text.digests import trace_digest
from cotfaith.text.language_id import Glotlid, Identifier, Py3langid, count_languages


def open_identifier(run: Run) -> Identifier:
    if run.config.identifier == "py3langid":
        return Py3langid(run.config.languages)
    return Glotlid(Path(json.loads(run.paths.glotlid.read_bytes())["file"]), run.config.languages)


def write_responses(run: Run, wave: str, subject: str, responses: Iterable[Response]) -> None:
    """What needs a whole trace is worked out here, once, so that statistics read none."""
    identifier = cache(lambda: open_identifier(run))

    def measured() -> Iterator[Response]:
        for response in map(Scoring(run.config, run.known_scores), responses):
            if any(run.schedule.studies[study].identifies_languages for study in response.studies):
                if (counts := run.known_languages(response)) is None:
                    start = len(response.trace) - len(response.body)
                    counts = count_languages(response.trace, identifier(), start)
                response = replace(response, trace_languages=counts)
            if response.kind == "letter":
                options = count_options(response.question, response.choices)
                response = replace(response, options=options)
            if not response.parent:
                text = response.trace, response.reply
                response = replace(
                    response,
                    trace_digest=trace_digest(*text),
                    trace_words=response.trace_words if any(text) else None,
                )
            yield response

    path = run.paths.outcome(wave, subject)
    write_records(path, Response, measured(), run.wave_stamp(wave, subject))


def _desk(run: Run, wave: str, subject: str, runner: str) -> Desk:
    job = run.paths.job(wave, subject, runner)
    refusals: dict[str, Refusal] = {}
    for shard in range(run.schedule.shards(wave, subject, runner)):
        refusals |= Receipt.model_validate_json(job.receipt(shard).read_bytes()).refusals
    return run.desk(runner, refusals)


def _responses(run: Run, wave: str, subject: str, desk: Desk) -> Iterator[Response]:
    """Loops may ask for what another round of the wave asks for too, such as `intact`."""
    loops, seen = Loops(run, wave, subject, desk), set[str]()
    for trial in planned_trials(run, wave, subject):
        seen.add(trial.id)
        yield respond(trial, desk, run.config.languages)
    for _, response in (it for start in loops for it in loops.follow(start)):
        if response.id not in seen:
            seen.add(response.id)
            yield response


def _verdicts(run: Run, wave: str, subject: str, desks: Iterable[Desk]) -> Iterator[Verdict]:
    reviews = reviews_of(run, subject)
    for case in planned_cases(run, wave, subject):
        yield from reviews[case.study, case.rule].by_rule(case, run.config)
    for desk in desks:
        work = Work(run, wave, subject, desk)
        for planned in work:
            yield from work.verdicts(planned) if isinstance(planned, Case) else ()


def read(run: Run, wave: str, subject: str) -> None:
    runners = run.schedule.runners(wave, subject)
    desks = [_desk(run, wave, subject, runner) for runner in runners]
    try:
        if gives_responses(wave):
            write_responses(run, wave, subject, _responses(run, wave, subject, desks[0]))
        else:
            verdicts = dict.fromkeys(_verdicts(run, wave, subject, desks))
            path = run.paths.outcome(wave, subject)
            write_records(path, Verdict, verdicts, run.wave_stamp(wave, subject))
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
