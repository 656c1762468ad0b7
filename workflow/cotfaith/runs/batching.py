"""A generation job that goes through a provider's batch API.

It never asks for what a noted batch holds, whichever run has sent that. Such a batch is collected
into the store, all of it, and the store then answers the request.
"""

import logging
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from cotfaith.config.models import BATCH_APIS
from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk
from cotfaith.generation.engines import billing, open_chat_api, served
from cotfaith.generation.engines.batches import Ending
from cotfaith.generation.engines.connection import Body, Rejected
from cotfaith.generation.job import Effort, unsettled
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.orders import Order, Refusal
from cotfaith.generation.segments import SegmentWriter
from cotfaith.records import Completion
from cotfaith.runs.batch_notes import Note, Notes
from cotfaith.runs.open_batches import MOST_REQUESTS, NotRun, OpenBatches, QueueFull
from cotfaith.runs.progress import Progress
from cotfaith.runs.run import Run
from cotfaith.runs.spending import JobTill, NoRoom

T = TypeVar("T")

# The prompts of one round are all in memory. Anthropic's smallest queue holds as many.
ROUND = 100_000
# The shortest and the longest wait between two looks at the batches.
POLL_SECONDS = (1.0, 60.0)
_TRIES = 3
_UNREACHED_SECONDS = 3600
_log = logging.getLogger(__name__)


class _Rounds:
    """`_wanted` holds the orders of the present round that have no result yet."""

    def __init__(self, run: Run, desk: Desk, writer: SegmentWriter, progress: Progress) -> None:
        self._store, self._desk, self._writer, self._progress = run.store, desk, writer, progress
        model, till = desk.model, billing.TILL.get()
        assert isinstance(till, JobTill | None)
        self._may_send = run.config.runners[model.name].batch
        self._engine = open_chat_api(model.name, model.settings)
        self._batches = OpenBatches(self._engine, Notes(run.store, model.identity), till)
        self._wanted: dict[str, Order] = {}
        self._direct: dict[str, Order] = {}
        self._tries: Counter[str] = Counter()
        self._complaints: set[str] = set()
        self._longest_tried = 0
        self._size, self._at_once = MOST_REQUESTS, ROUND
        self._queue_holders: set[str] = set()
        self._sent_alone = ""
        self._segments: list[tuple[str, int]] = []
        self._reached = time.monotonic()
        self.effort = Effort()

    def _take(self, address: str, result: Completion | Refusal) -> None:
        """What nobody here waits for is stored too, since it is paid for."""
        is_wanted = self._wanted.pop(address, None) is not None
        if isinstance(result, Refusal):
            if is_wanted:
                self._desk.refusals[address] = result
                self._progress.advance(0)
        elif is_wanted:
            self._desk.add(self._writer.append(address, result))
            self._progress.advance(result.completion_tokens)
            self.effort.add(result)
        elif not self._desk.has(address):
            self._writer.append(address, result)

    def _look(self) -> None:
        """At the notes and then the store, since a note goes only once its results are there."""
        self._batches.look()
        paths = self._store.segments(self._desk.model.identity)
        if (segments := [(it.name, it.stat().st_size) for it in paths]) != self._segments:
            self._segments = segments
            self._desk.look_again(self._store)
            for address in list(filter(self._desk.has, self._wanted)):
                del self._wanted[address]
                self._progress.advance(0)

    def _failed(self, address: str, why: str, is_lasting: bool = False) -> None:
        self._tries[address] += 1
        if self._tries[address] >= _TRIES:
            self._take(address, Refusal("missing", f"{why}, {_TRIES} times", not is_lasting))

    def _rejected(self, order: Order, error: Rejected) -> None:
        """Asked directly, a request is mended or its error explained. Its like then follow."""
        message = self._engine.connection.shown(error)
        refusal = None if error.passing else served.refusal_in(error.status, message)
        if refusal and refusal.status == "missing":
            self._take(order.address, refusal)
        elif refusal or not (error.passing or message in self._complaints):
            self._complaints.add(message)
            self._direct[order.address] = order
        else:
            self._failed(order.address, f"{self._engine.connection.url} answered: {message}")

    def _read(self, note: Note, address: str, result: Body | Rejected) -> None:
        order = self._wanted.get(address)
        if isinstance(result, Rejected):
            if order:
                self._rejected(order, result)
            return
        try:
            self._take(address, self._engine.read(result, note.requests[address]))
        except served.EmptyReply as error:
            if order:
                self._failed(address, str(error), order.was_lost and error.is_well_formed)

    def _collect(self, note: Note, ending: Ending) -> None:
        is_own, unread = note.token in self._batches.own, set(note.requests)
        for address, result in self._batches.results(note, ending):
            unread.discard(address)
            self._read(note, address, result)
        self._writer.sync()
        self._batches.forget(note)
        self._at_once += 1
        for address in unread:
            self._failed(address, f"batch {note.id} has no result for it")
        left = len(note.requests.keys() & self._wanted.keys())
        _log.info("Batch %s is collected. %d of its requests are still open.", note.id, left)
        if ending.is_cancelled and is_own and left:
            raise UserError(f"batch {note.id} was cancelled. Run again to ask for what it left")

    def _make_room(self, note: Note, full: QueueFull) -> None:
        """Wait for other batches of the model, or if there were none, send smaller ones."""
        self._at_once = max(1, len(self._batches.own))
        self._queue_holders = set(self._batches.noted)
        if note.token == self._sent_alone:
            if len(note.requests) == 1:
                url = self._engine.connection.url
                raise UserError(f"{url} takes no batch now: {full}. Run again later")
            self._size = len(note.requests) // 2
        _log.info("The provider's queue has no room for %d requests.", len(note.requests))

    def _visit(self, note: Note) -> None:
        try:
            if ending := self._batches.ending(note):
                self._collect(note, ending)
        except QueueFull as full:
            self._make_room(note, full)
        except NotRun as news:
            if addresses := note.requests.keys() & self._wanted.keys():
                _log.warning("%s. Asking again for %d requests.", news, len(addresses))
            for address in addresses:
                self._failed(address, str(news))
        except (served.Busy, served.Silent) as fault:
            if time.monotonic() - self._reached > _UNREACHED_SECONDS:
                raise UserError(f"{fault}, and has not for an hour") from None
            _log.info("%s", fault)
            return
        self._reached = time.monotonic()

    def _watched(self) -> list[Note]:
        """With those of jobs that have ended, whose results nobody else may fetch in time."""
        batches, wanted = self._batches, self._wanted.keys()
        # The sender of a batch that fills the queue may have ended on another host, unseen.
        awaited = batches.own.keys() | self._queue_holders
        return [
            it
            for it in batches.noted.values()
            if it.token in awaited or it.is_abandoned or not wanted.isdisjoint(it.requests)
        ]

    def _ask_directly(self, orders: Iterable[Order]) -> None:
        for order, result in self._engine.generate(list(orders)):
            self._take(order.address, result)

    def _unsent(self) -> list[Order]:
        held = {it for note in self._batches.noted.values() for it in note.requests}
        return [it for address, it in self._wanted.items() if address not in held]

    def _try_directly(self) -> None:
        """The longest prompt shows what the server refuses or cuts, before a day is lost on it."""
        unsent = self._unsent()
        longest = max(unsent, key=lambda it: len(it.prompt.head), default=None)
        if longest and len(longest.prompt.head) > self._longest_tried:
            self._direct[longest.address] = longest
        self._ask_directly(it for it in unsent if it.address in self._direct or not self._may_send)
        self._longest_tried = max([self._longest_tried, *(len(it.prompt.head) for it in unsent)])
        self._direct.clear()

    def _send(self) -> None:
        batches = self._batches
        # A direct request may wait for the money that this job's own batches hold.
        if not batches.own:
            self._try_directly()
        if self._direct or (self._queue_holders and self._queue_holders <= batches.noted.keys()):
            return
        unsent = deque(self._unsent())
        while unsent and self._may_send and len(batches.own) < self._at_once:
            if not (ready := batches.prepare(list(islice(unsent, self._size)))):
                return
            note, bodies = ready
            if batches.noted.keys() == {note.token}:
                self._sent_alone = note.token
            try:
                batches.send(note, bodies)
            except QueueFull as full:
                return self._make_room(note, full)
            for _ in bodies:
                unsent.popleft()

    def answer(self, orders: dict[str, Order]) -> None:
        """Until the desk has a completion or a refusal for each."""
        self._wanted, started = orders, time.monotonic()
        while True:
            self._look()
            for note in self._watched():
                self._visit(note)
            try:
                self._send()
            except NoRoom:
                if not self._watched():  # or else these may turn out to have cost less
                    raise
            if not (self._wanted or self._batches.own):
                break
            self._progress.wait_for(len(self._watched()))
            shortest, longest = POLL_SECONDS
            wait = min(max((time.monotonic() - started) / 10, shortest), longest)
            time.sleep(wait * random.uniform(0.5, 1))
        self._progress.wait_for(0)
        self.effort.seconds += time.monotonic() - started

    def close(self) -> None:
        self._batches.leave()
        if self._wanted and (left := self._watched()):
            self._progress.wait_for(len(left))
            _log.warning(
                "%s: %d requests go on in batches at the provider, and will be billed. Run again "
                "within 29 days to collect them.",
                self._desk.model.name,
                sum(len(it.requests) for it in left),
            )


def needs_batches(run: Run, model: ResolvedModel) -> bool:
    """Also once `batch` is turned off, for those that were sent before."""
    settings = run.config.runners[model.name]
    has_notes = settings.engine in BATCH_APIS and bool(Notes(run.store, model.identity).read())
    return settings.batch or has_notes


def run_batches(
    run: Run,
    work: Iterable[T],
    settle: Callable[[T], object],
    desk: Desk,
    writer: SegmentWriter,
    progress: Progress,
    lost: Collection[str] = (),
    has_replies: bool = False,
) -> Effort:
    """As `run_job`. A piece of work that needs a further request joins a later round."""
    waiting = deque(work)
    with closing(writer), closing(_Rounds(run, desk, writer, progress)) as rounds:
        while waiting:
            orders: dict[str, Order] = {}
            asking: list[T] = []
            while waiting and len(orders) < ROUND:
                asking += unsettled([waiting.popleft()], settle)
                has_replies = has_replies or bool(desk.used)
                for it in desk.take_orders():
                    was_lost = it.address in lost
                    orders[it.address] = replace(it, was_lost=was_lost, follows_replies=has_replies)
            if orders:
                progress.expect(len(orders))
                rounds.answer(orders)
            waiting.extend(asking)
    return rounds.effort
