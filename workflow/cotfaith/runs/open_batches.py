"""One job's dealings with a provider: sending batches, finding them again, and paying for them."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from cotfaith.errors import UserError
from cotfaith.generation.engines import billing, served
from cotfaith.generation.engines.batches import BatchingEngine, Ending, Undecided
from cotfaith.generation.engines.billing import FREE, Bill
from cotfaith.generation.engines.connection import Body, Rejected
from cotfaith.generation.orders import Order
from cotfaith.runs.batch_notes import Note, Notes
from cotfaith.runs.spending import JobTill

# Far below both providers' limits (50,000 requests and 200 MB), since a batch is built in memory.
MOST_REQUESTS = 10_000
_MOST_BYTES = 40_000_000
# A batch that has arrived is in the provider's list after this long.
LISTED_SECONDS = 60
# Neither provider keeps results for longer.
_KEPT_SECONDS = 31 * 24 * 3600
# Of those that are worked on together, this many are taken to miss the cache.
_AT_ONCE = 4
_QUEUE_IS_FULL = "token_limit_exceeded"
_NO_BATCH_API = (404, 405, 501)
_log = logging.getLogger(__name__)


class NotRun(Exception):
    """The provider has not got a batch, or has lost its results. Its requests are still open."""


class QueueFull(NotRun):
    """The provider takes no batch of this size until others have ended."""


class OpenBatches:
    """`noted` are the model's batches in the store, and `own` those that this job has sent."""

    def __init__(self, engine: BatchingEngine, notes: Notes, till: JobTill | None) -> None:
        self._engine, self._notes, self._till = engine, notes, till
        self._api, self._connection = engine.batches, engine.connection
        self.noted: dict[str, Note] = {}
        self.own: dict[str, Note] = {}
        self._sought_since: dict[str, float] = {}
        self._out_of_reach: set[str] = set()

    def look(self) -> None:
        """An own batch stays, though another run has collected it, until it is paid for."""
        notes = self._notes.read().items()
        self.noted = {key: it for key, it in notes if key not in self._out_of_reach} | self.own

    def _worst_case(self, body: Body, budget: int) -> Bill:
        return billing.worst_case(self._connection.settings.engine, body, budget)

    def _pack(self, orders: Sequence[Order]) -> tuple[Note, dict[str, Body], Bill]:
        """As many of the first orders as the limits and the budget allow, which may be none."""
        self._engine.cache.plan(orders, _AT_ONCE)
        packed, mosts, size = [], [], 0
        for order in orders:
            body, terms = self._engine.for_batch(order)
            packed.append((order.address, body, terms))
            mosts.append(self._worst_case(body, order.budget))
            if (size := size + mosts[-1].input) > _MOST_BYTES:
                break
        # Near the budget, ever smaller batches would each be waited for.
        count = self._till.fitting(mosts, 1 + len(mosts) // 100) if self._till else len(mosts)
        most = Bill._make(map(sum, zip(FREE, *mosts[:count], strict=True)))
        note = Note(requests={address: terms for address, _, terms in packed[:count]})
        return note, {address: body for address, body, _ in packed[:count]}, most

    def prepare(self, orders: Sequence[Order]) -> tuple[Note, dict[str, Body]] | None:
        """Note a batch and hold its worst case. None if it has to wait.

        It is noted first and compared after, so that of two runs with one request one gives way.
        """
        note, bodies, most = self._pack(orders)
        if not bodies:
            return None
        self._notes.add(note)
        is_ready = False
        try:
            self.look()
            others = (it for it in self.noted.values() if it.token != note.token)
            is_alone = all(it.requests.keys().isdisjoint(bodies) for it in others)
            is_ready = is_alone and (not self._till or self._till.hold_batch(note.token, most))
        finally:
            if not is_ready:
                self.close(note)
        return (note, bodies) if is_ready else None

    def send(self, note: Note, bodies: Mapping[str, Body]) -> None:
        """Never twice. If it is unclear whether the batch has arrived, it is looked for later."""
        self.own[note.token], url = note, self._connection.url
        try:
            self._name(note, self._api.submit(note.token, bodies))
        except Rejected as error:
            if error.status not in _NO_BATCH_API and (error.status >= 500 or error.status == 408):
                _log.warning("%s answered a batch: %s", url, self._connection.shown(error))
                return
            self.close(note)
            if error.passing or _QUEUE_IS_FULL in str(error):
                raise QueueFull(self._connection.shown(error)) from None
            if error.status in _NO_BATCH_API:
                raise UserError(f"{url} has no batch API. Remove 'batch'") from None
            raise self._connection.failure(error, {}) from None
        except (served.Busy, served.Silent) as fault:
            _log.warning("%s. It may yet have taken the batch.", fault)
        else:
            _log.info("Batch %s has %d requests.", note.id, len(bodies))

    def _name(self, note: Note, id_: str) -> None:
        note.id = id_
        self._notes.update(note)

    def _find(self, note: Note) -> None:
        since = self._sought_since.setdefault(note.token, time.time())
        if not (note.is_abandoned or note.token in self.own):  # its job may be sending it still
            since = note.sent + self._connection.settings.timeout
        is_overdue = time.time() - since >= LISTED_SECONDS
        with suppress(Undecided):
            if id_ := self._api.find(note.token, len(note.requests), note.sent):
                self._name(note, id_)
            elif is_overdue:
                self.close(note)
                raise NotRun("a batch did not arrive")

    def _give_up(self, note: Note, error: Rejected) -> NotRun:
        """Another run may have a key that reaches it, so the note stays for as long as it may."""
        self._out_of_reach.add(note.token)
        # Or else every job would wait for the money that it holds.
        if self.own.pop(note.token, None) and self._till:
            self._till.settle_batch(note.token, None)
        self.noted.pop(note.token, None)
        if time.time() - note.sent > _KEPT_SECONDS:
            self._notes.remove(note)
        return NotRun(f"batch {note.id} cannot be collected ({self._connection.shown(error)})")

    def _failure(self, note: Note, error: Rejected) -> Exception:
        if error.passing:
            return served.Busy(f"{self._connection.url} answered: {self._connection.shown(error)}")
        if error.status in (*_NO_BATCH_API, 410):
            return self._give_up(note, error)
        return self._connection.failure(error, {})

    def ending(self, note: Note) -> Ending | None:
        """None while it runs."""
        try:
            if not note.id:
                self._find(note)
            ending = self._api.ending(note.id) if note.id else None
        except Rejected as error:
            raise self._failure(note, error) from None
        if ending and ending.fault:
            is_own, fault = note.token in self.own, self._connection.shown(ending.fault)
            self.close(note)
            if _QUEUE_IS_FULL in fault:
                raise QueueFull(fault)
            if is_own:
                raise UserError(f"{self._connection.url} refused batch {note.id}: {fault}")
            raise NotRun(f"batch {note.id} was refused ({fault})")
        return ending

    def results(self, note: Note, ending: Ending) -> Iterator[tuple[str, Body | Rejected]]:
        """Once all are read, the batch is paid for."""
        bill, engine, is_unknown = FREE, self._connection.settings.engine, False
        try:
            for file in ending.files:
                for address, result in self._api.results(file):
                    if address in note.requests:
                        yield address, result
                    if not isinstance(result, Rejected):
                        reported = billing.reported(engine, result, FREE)
                        bill, is_unknown = bill.plus(reported or FREE), is_unknown or not reported
        except Rejected as error:
            raise self._failure(note, error) from None
        if self._till:
            self._till.settle_batch(note.token, None if is_unknown else bill)

    def close(self, note: Note) -> None:
        """Of a batch that was not run."""
        if self._till:
            self._till.settle_batch(note.token, FREE)
        self.forget(note)

    def forget(self, note: Note) -> None:
        self._notes.remove(note)
        self.own.pop(note.token, None)
        self.noted.pop(note.token, None)

    def leave(self) -> None:
        """At the job's end, which cancels nothing."""
        for note in self.own.values():
            with suppress(OSError):
                self._notes.update(note.model_copy(update={"process": None}))
