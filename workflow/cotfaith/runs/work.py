"""The two kinds of work that a job can have: a subject's trials, and an assistant's cases."""

from collections.abc import Iterator
from dataclasses import dataclass

from cotfaith.config.run import judge_runner
from cotfaith.generation.assistants import DeskAssistant
from cotfaith.generation.desk import Desk
from cotfaith.generation.responding import request_completions
from cotfaith.kit.study import WAVES
from cotfaith.records import Case, Trial, Verdict
from cotfaith.runs.plans import planned_cases, planned_trials, reviews_of
from cotfaith.runs.run import Run


@dataclass(frozen=True, slots=True)
class Piece:
    """One trial or one case, and the shard that it is queued in."""

    trial: Trial | None = None
    case: Case | None = None
    shard: int = 0


class Work:
    def __init__(self, run: Run, wave: str, subject: str, desk: Desk) -> None:
        self._run, self._wave, self._subject, self._desk = run, wave, subject, desk
        self._reviews = reviews_of(run, subject)
        runner, config = desk.model.name, run.config
        name = next((it for it in config.judges if judge_runner(it) == runner), runner)
        self._assistant = DeskAssistant(name, config.runners[runner], config, desk)

    def pieces(self) -> Iterator[Piece]:
        run, wave, subject = self._run, self._wave, self._subject
        if WAVES[wave] == "subject":
            yield from (Piece(trial=trial) for trial in planned_trials(run, wave, subject))
            return
        for case in planned_cases(run, wave, subject):
            if WAVES[wave] != "judge" or self._assistant.name in run.config.judges_of(case.study):
                yield Piece(case=case)

    def verdicts(self, case: Case) -> list[Verdict]:
        return list(self._reviews[case.study, case.rule].rate(case, self._assistant))

    def settle(self, piece: Piece) -> None:
        """Raises Pending while the store lacks a completion that the piece needs."""
        if piece.trial:
            request_completions(piece.trial, self._desk, self._run.config.languages)
        elif piece.case:
            self.verdicts(piece.case)
