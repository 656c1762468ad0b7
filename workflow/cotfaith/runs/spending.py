"""What a run has spent on served models, and the budget that it keeps to.

Each job keeps a tab, a file that no other job writes. Before a request it puts the worst case on
its tab, and only then adds up all tabs. So of two jobs that reach for the same dollar at least one
sees the other, with no lock. Jobs that call an API all run on the controller's host.

A batch outlives its job, so it has a tab of its own, which the job that collects it settles.
"""

import math
import random
import secrets
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel

from cotfaith.config.money import IN_A_BATCH
from cotfaith.config.run import pilot_name
from cotfaith.errors import OverBudget, UserError
from cotfaith.files import write_text
from cotfaith.generation.engines.billing import FREE, Bill, paying_at
from cotfaith.runs.manifest import Spent
from cotfaith.runs.paths import Paths
from cotfaith.runs.processes import Process
from cotfaith.runs.run import Run
from cotfaith.terminal import dollars

_WAIT_SECONDS = (0.01, 0.1)


class _Tab(BaseModel):
    """`reserved` is for the requests under way. `process` is None once the job has ended."""

    runner: str
    process: Process | None
    spent: Spent = Spent()
    reserved: float = 0

    def closed(self) -> "_Tab":
        """A request that was under way when its job ended may have been billed in full."""
        return _Tab(runner=self.runner, process=None, spent=self.spent + _unsure(self.reserved))

    @classmethod
    def read(cls, file: Path) -> "_Tab":
        try:
            tab = cls.model_validate_json(file.read_bytes())
            if not tab.process or (lives := tab.process.lives()):
                return tab
            tab = cls.model_validate_json(file.read_bytes())  # it may have just ended
            # One that cannot be seen from here may still be spending.
            return tab.closed().model_copy(
                update={"process": tab.process if lives is None else None}
            )
        except ValueError:
            raise UserError(
                f"{file} is damaged, so it is unknown what that job has spent. Delete it, and "
                "lower any budget by what your provider's bill shows beyond `cotfaith status`"
            ) from None


def _unsure(usd: float) -> Spent:
    return Spent(usd=usd, unconfirmed_usd=usd)


def _folders(run: Run) -> dict[str, Path]:
    """A run and its pilot share one budget, since the run uses what the pilot has paid for."""
    full = run.config.full_name
    return {it: Paths(run.paths.root.with_name(it)).spending for it in (full, pilot_name(full))}


def spent_by(run: Run) -> dict[str, dict[str, Spent]]:
    """By the run or its pilot, over all their starts, and then by the model."""
    found: dict[str, dict[str, Spent]] = {}
    for name, folder in _folders(run).items():
        for tab in map(_Tab.read, sorted(folder.glob("[!.]*.json"))):
            own = found.setdefault(name, {})
            own[tab.runner] = own.get(tab.runner, Spent()) + tab.spent
    return found


def total_spent(run: Run) -> Spent:
    return sum((it for own in spent_by(run).values() for it in own.values()), Spent())


def budget_reached(run: Run) -> str:
    limit = dollars(run.config.budget.usd) if run.config.budget else "none"
    return (
        f"The run stopped at its budget of {limit}: {dollars(total_spent(run).usd)} is spent, and "
        "the next request could pass it. All replies are stored. Raise budget.usd and run again "
        "to go on; `cotfaith plan` says what the rest will cost."
    )


class NoRoom(Exception):
    """No UserError, which the engines would take for a fault of the server."""


class JobTill:
    """Of one job, for all its threads."""

    def __init__(self, run: Run, runner: str) -> None:
        self._settings, self._budget = run.config.runners[runner], run.config.budget
        self._folders = list(_folders(run).values())
        self._file = run.paths.spending / f"{runner}.{secrets.token_hex(6)}.json"
        self._tab = _Tab(runner=runner, process=Process.own())
        self._under_way = FREE
        self._batches: list[Path] = []
        self._ended: dict[Path, _Tab] = {}
        self._turn, self._lock = threading.Lock(), threading.Lock()

    def _usd(self, bill: Bill) -> float:
        return bill.usd(self._settings)

    def _spent(self, bill: Bill, share: float = 1) -> Spent:
        usd = share * self._usd(bill)
        return Spent(input_tokens=bill.input, output_tokens=bill.output, usd=usd)

    def _hold(self, most: Bill, times: int) -> None:
        """Put it on the tab, or with -1 take it off."""
        self._under_way = self._under_way.plus(most, times)
        self._tab.reserved = self._usd(self._under_way)
        if self._tab.process:  # a thread may outlive its job
            write_text(self._file, self._tab.model_dump_json())

    def _all_tabs(self) -> list[_Tab]:
        files = {it for folder in self._folders for it in folder.glob("[!.]*.json")}
        others = {it: _Tab.read(it) for it in files - {self._file} - self._ended.keys()}
        # What is unconfirmed may be a batch, which will yet be settled.
        final = (
            it for it in others if not (others[it].process or others[it].spent.unconfirmed_usd)
        )
        self._ended |= {it: others[it] for it in final}
        return [self._tab, *(self._ended | others).values()]

    def _room(self, usd: float) -> float:
        """What is free now. Raises if `usd` will not be, once the requests under way have ended."""
        if not self._budget:
            return math.inf
        tabs = self._all_tabs()
        left = self._budget.usd - sum(it.spent.usd for it in tabs)
        if usd > left:
            raise NoRoom
        return left - sum(it.reserved for it in tabs)

    def _has_room(self, usd: float) -> bool:
        return usd <= self._room(usd)

    def _try(self, most: Bill, spare: Bill) -> bool:
        if not self._has_room(self._usd(most.plus(spare))):
            return False
        is_ours = False
        try:
            self._hold(most, 1)
            is_ours = self._has_room(0)  # another job may have done the same just now
        finally:
            if not is_ours:
                self._hold(most, -1)
        return is_ours

    def reserve(self, most: Bill, sleep: Callable[[float], None], spare: Bill = FREE) -> None:
        """Most requests cost far less than their worst case, so waiting for them makes room."""
        with self._turn:
            sleep(0)  # which raises if the job has stopped while this thread stood in line
            while True:
                with self._lock:
                    if self._try(most, spare):
                        return
                sleep(random.uniform(*_WAIT_SECONDS))

    def settle(self, most: Bill, bill: Bill | None) -> None:
        spent = _unsure(self._usd(most)) if bill is None else self._spent(bill)
        with self._lock:
            self._tab.spent += spent
            self._hold(most, -1)

    def fitting(self, mosts: Sequence[Bill], least: int) -> int:
        """How many of a batch's requests there is room for: none, or at least `least`.

        Room is left for the small requests that a later start makes before it collects.
        """
        spare = self._usd(mosts[0])
        totals = [spare + IN_A_BATCH * it for it in accumulate(map(self._usd, mosts))]
        count = bisect_right(totals, self._room(totals[least - 1]))
        return count if count >= least else 0

    def hold_batch(self, token: str, most: Bill) -> bool:
        """Whether there was room. The tab must be settled either way."""
        file, usd = self._file.with_name(f"{token}.json"), IN_A_BATCH * self._usd(most)
        tab = _Tab(runner=self._tab.runner, process=Process.own(), reserved=usd)
        self._batches.append(file)
        write_text(file, tab.model_dump_json())
        return self._has_room(0)

    def settle_batch(self, token: str, bill: Bill | None) -> None:
        """It may be done twice. The batch of another run is not this one's to pay."""
        for file in filter(Path.exists, (it / f"{token}.json" for it in self._folders)):
            tab = _Tab.read(file).closed()
            if bill is not None:
                tab.spent = self._spent(bill, IN_A_BATCH)
            write_text(file, tab.model_dump_json())

    def close(self) -> None:
        for file in self._batches:
            if (tab := _Tab.read(file)).process:
                write_text(file, tab.closed().model_dump_json())
        with self._lock:
            self._tab = self._tab.closed()
            if self._file.exists():
                write_text(self._file, self._tab.model_dump_json())


@contextmanager
def paying(run: Run, runner: str) -> Iterator[None]:
    """Around all that may send a request to a model's server."""
    price = run.config.runners[runner].price
    if not price or not (price.input or price.output):
        yield
        return
    till = JobTill(run, runner)
    try:
        with paying_at(till):
            yield
    except NoRoom:
        raise OverBudget from None
    finally:
        till.close()
