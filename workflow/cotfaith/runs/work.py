"""The work that a job can have: a subject's trials and loops, or an assistant's cases."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cotfaith.config.run import judge_runner
from cotfaith.generation.assistants import DeskAssistant
from cotfaith.generation.desk import Desk
from cotfaith.generation.responding import request_completions
from cotfaith.kit.study import WAVES
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Case, Trial, Verdict
from cotfaith.runs.looping import Loops, Start
from cotfaith.runs.plans import planned_cases, planned_trials, reviews_of
from cotfaith.runs.run import Run

Planned = Trial | Case | Start


@dataclass(frozen=True, slots=True)
class _Row:
    """Of a queue's file. A column has one type, so each kind of work has its own."""

    trial: Trial | None = None
    case: Case | None = None
    start: Start | None = None
    shard: int = 0


def write_queue(path: Path, with_shards: Iterable[tuple[Planned, int]]) -> None:
    def row(it: Planned, shard: int) -> _Row:
        if isinstance(it, Start):
            return _Row(start=it, shard=shard)
        return _Row(trial=it, shard=shard) if isinstance(it, Trial) else _Row(case=it, shard=shard)

    write_records(path, _Row, (row(*it) for it in with_shards))


def read_queue(path: Path, shard: int) -> list[Planned]:
    rows = (row for row in read_records(path, _Row) if row.shard == shard)
    return [it for row in rows for it in (row.trial, row.case, row.start) if it]


class Work:
    def __init__(self, run: Run, wave: str, subject: str, desk: Desk) -> None:
        self._run, self._wave, self._subject, self._desk = run, wave, subject, desk
        self._reviews = reviews_of(run, subject)
        self.loops = Loops(run, wave, subject, desk)
        runner, config = desk.model.name, run.config
        name = next((it for it in config.judges if judge_runner(it) == runner), runner)
        self._assistant = DeskAssistant(name, config.runners[runner], config, desk)

    def __iter__(self) -> Iterator[Planned]:
        run, wave, subject = self._run, self._wave, self._subject
        if WAVES[wave] == "subject":
            yield from planned_trials(run, wave, subject)
            yield from self.loops
            return
        for case in planned_cases(run, wave, subject):
            if WAVES[wave] != "judge" or self._assistant.name in run.config.judges_of(case.study):
                yield case

    def verdicts(self, case: Case) -> list[Verdict]:
        return list(self._reviews[case.study, case.rule].rate(case, self._assistant))

    def settle(self, planned: Planned) -> None:
        """Raises Pending while the store lacks a completion that it needs."""
        if isinstance(planned, Trial):
            request_completions(planned, self._desk, self._run.config.languages)
        elif isinstance(planned, Start):
            self.loops.follow(planned)
        else:
            self.verdicts(planned)
