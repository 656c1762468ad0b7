"""The two kinds of work that a job can have: a subject's trials, and an assistant's cases."""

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
from cotfaith.runs.plans import planned_cases, planned_trials, reviews_of
from cotfaith.runs.run import Run


@dataclass(frozen=True, slots=True)
class _Row:
    """Of a queue's file. A column has one type, so trials and cases each have their own."""

    trial: Trial | None = None
    case: Case | None = None
    shard: int = 0


def write_queue(path: Path, with_shards: Iterable[tuple[Trial | Case, int]]) -> None:
    rows = (
        _Row(it, None, shard) if isinstance(it, Trial) else _Row(None, it, shard)
        for it, shard in with_shards
    )
    write_records(path, _Row, rows)


def read_queue(path: Path, shard: int) -> list[Trial | Case]:
    rows = (row for row in read_records(path, _Row) if row.shard == shard)
    return [it for row in rows for it in (row.trial, row.case) if it]


class Work:
    def __init__(self, run: Run, wave: str, subject: str, desk: Desk) -> None:
        self._run, self._wave, self._subject, self._desk = run, wave, subject, desk
        self._reviews = reviews_of(run, subject)
        runner, config = desk.model.name, run.config
        name = next((it for it in config.judges if judge_runner(it) == runner), runner)
        self._assistant = DeskAssistant(name, config.runners[runner], config, desk)

    def __iter__(self) -> Iterator[Trial | Case]:
        run, wave, subject = self._run, self._wave, self._subject
        if WAVES[wave] == "subject":
            yield from planned_trials(run, wave, subject)
            return
        for case in planned_cases(run, wave, subject):
            if WAVES[wave] != "judge" or self._assistant.name in run.config.judges_of(case.study):
                yield case

    def verdicts(self, case: Case) -> list[Verdict]:
        return list(self._reviews[case.study, case.rule].rate(case, self._assistant))

    def settle(self, planned: Trial | Case) -> None:
        """Raises Pending while the store lacks a completion that it needs."""
        if isinstance(planned, Trial):
            request_completions(planned, self._desk, self._run.config.languages)
        else:
            self.verdicts(planned)
