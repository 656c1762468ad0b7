"""What a run's servers did not answer: requests that were lost, and those that were refused.

A rerun asks for the lost ones. While it does so it leaves the refused ones alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.generation.orders import Refusal
from cotfaith.runs.run import Run
from cotfaith.runs.schedule import gives_responses
from cotfaith.terminal import counted

# A judge that declines its few cases would otherwise keep a run from ever finishing.
_FEW_CASES = 8


class _Note(BaseModel):
    stamp: str
    refusals: dict[str, Refusal]


@dataclass(frozen=True)
class Unanswered:
    """Of one shard. The note is no rule's output, so it outlives the start of the next job."""

    run: Run
    wave: str
    subject: str
    runner: str
    shard: int

    @property
    def receipt(self) -> Path:
        return self.run.paths.job(self.wave, self.subject, self.runner).receipt(self.shard)

    @property
    def _file(self) -> Path:
        return self.receipt.with_name(f"unanswered-{self.shard}.json")

    def _read(self) -> dict[str, Refusal]:
        try:
            note = _Note.model_validate_json(self._file.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return note.refusals if note.stamp == self.run.wave_stamp(self.wave, self.subject) else {}

    def lost(self) -> int:
        return len(self.lost_ones())

    def lost_ones(self) -> dict[str, Refusal]:
        return {address: it for address, it in self._read().items() if it.is_passing}

    def refused(self) -> dict[str, Refusal]:
        return {address: it for address, it in self._read().items() if not it.is_passing}

    def note(self, refusals: Mapping[str, Refusal]) -> None:
        if refusals:
            note = _Note(stamp=self.run.wave_stamp(self.wave, self.subject), refusals={**refusals})
            write_text(self._file, note.model_dump_json())
        else:
            self._file.unlink(missing_ok=True)

    def check_most_are_answered(self, refusals: Mapping[str, Refusal], answered: int) -> None:
        missing = [it for it in refusals.values() if it.status == "missing"]
        if not gives_responses(self.wave) and len(missing) < _FEW_CASES:
            missing = [it for it in missing if it.is_passing]
        if len(missing) > answered:
            raise UserError(
                f"{len(missing)} of {len(missing) + answered} requests are missing "
                f"({missing[0].note}). Mend that, and run again to ask for them"
            )


def _of_servers(run: Run) -> Iterator[Unanswered]:
    for job in run.schedule.jobs():
        if not run.config.runners[job[2]].is_local:
            yield from (Unanswered(run, *job, shard) for shard in range(run.schedule.shards(*job)))


def lost_requests(run: Run) -> dict[Path, int]:
    """How many, by the receipt of each job that has to run again for them."""
    return {it.receipt: lost for it in _of_servers(run) if (lost := it.lost())}


def has_unanswered(run: Run, job: tuple[str, str, str]) -> bool:
    shards = (Unanswered(run, *job, shard) for shard in range(run.schedule.shards(*job)))
    return any(it.lost() or it.refused() for it in shards)


def ask_again(lost: int) -> str:
    return f"{counted(lost, 'request')} got no reply. Run again to ask for what is missing."


def forget_refusals(run: Run) -> None:
    """A job that runs again for any other reason asks for all that the store lacks."""
    for unanswered in _of_servers(run):
        unanswered.note({})
