"""The work that a job can have: a subject's trials and loops, or an assistant's cases."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from cotfaith.cluster.shards import load_of
from cotfaith.cluster.timing import Load
from cotfaith.config.run import judge_runner
from cotfaith.generation.assistants import DeskAssistant
from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.rendering import Prompt
from cotfaith.generation.responding import request_completions
from cotfaith.kit.study import WAVES
from cotfaith.parallel import in_parallel
from cotfaith.record_files import read_records, write_records
from cotfaith.records import Case, Trial, Verdict
from cotfaith.runs.looping import Loops, Start
from cotfaith.runs.plans import Batch, case_batches, reviews_of, trial_batches
from cotfaith.runs.run import Run

Planned = Trial | Case | Start
Waiting = tuple[Planned, Prompt, Load]
P = TypeVar("P")
R = TypeVar("R")

# Fewer rows are hardly more than one batch.
WORTH_WORKERS = 600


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


def over_batches(
    function: Callable[[Iterable[P]], R],
    batches: Sequence[Batch[P]],
    desk: Desk,
    may_fork: bool = True,
) -> Iterator[R]:
    """`function` of each batch, on all cores. In the end `desk` knows what they have used."""

    def with_used(batch: Batch[P]) -> tuple[R, set[str]]:
        desk.used = set()
        return function(batch.read()), desk.used

    used, pays = desk.used, sum(it.size for it in batches) >= WORTH_WORKERS
    for result, own in in_parallel(with_used, batches, pays and may_fork):
        used |= own
        yield result
    desk.used = used


class Work:
    def __init__(self, run: Run, wave: str, subject: str, desk: Desk) -> None:
        self._run, self._wave, self._subject, self._desk = run, wave, subject, desk
        self._reviews = reviews_of(run, subject)
        self.loops = Loops(run, wave, subject, desk)
        runner, config = desk.model.name, run.config
        name = next((it for it in config.judges if judge_runner(it) == runner), runner)
        self._assistant = DeskAssistant(name, config.runners[runner], config, desk)

    def batches(self) -> Sequence[Batch[Trial | Case]]:
        """All but the loops."""
        run, wave, subject = self._run, self._wave, self._subject
        if WAVES[wave] == "subject":
            return trial_batches(run, wave, subject)

        def own(batch: Batch[Case]) -> Iterator[Case]:
            judge, judges_of = self._assistant.name, run.config.judges_of
            return (
                it for it in batch.read() if WAVES[wave] != "judge" or judge in judges_of(it.study)
            )

        return [Batch(it.size, partial(own, it)) for it in case_batches(run, wave, subject)]

    def __iter__(self) -> Iterator[Planned]:
        for batch in self.batches():
            yield from batch.read()
        yield from self.loops

    def verdicts(self, case: Case) -> list[Verdict]:
        return list(self._reviews[case.study, case.rule].rate(case, self._assistant))

    def settle(self, planned: Planned) -> None:
        """Raises Pending while the store lacks a completion that it needs."""
        if isinstance(planned, Trial):
            request_completions(planned, self._desk, self._run.config.languages)
        elif isinstance(planned, Start):
            self.loops.follow(planned)
        elif ask := self._reviews[planned.study, planned.rule].ask:
            ask(planned, self._assistant)
        else:
            self.verdicts(planned)

    def _missing_of(self, some: Iterable[Planned]) -> tuple[int, list[Waiting]]:
        desk, total, waiting = self._desk, 0, []
        for planned in some:
            try:
                if isinstance(planned, Start):
                    total += len(self.loops.follow(planned))
                else:
                    self.settle(planned)
                    total += 1
            except Pending as pending:
                total += 1
                load = load_of(desk.take_orders(), by_subject=desk.model.name == self._subject)
                if isinstance(planned, Start):
                    load = self.loops.still_to_come(planned, load)
                    total += self.loops.answered(planned)
                waiting.append((planned, pending.order.prompt, load))
        return total, waiting

    def missing(self) -> tuple[int, list[Waiting]]:
        """How many trials or cases there are, and those that need the model, with a prompt of each.

        A loop counts as the trials that it has got. If it waits, it is one more, and its load is
        the most that it may still ask.
        """
        found = list(over_batches(self._missing_of, self.batches(), self._desk))
        found.append(self._missing_of(self.loops))
        return sum(total for total, _ in found), [it for _, waiting in found for it in waiting]
