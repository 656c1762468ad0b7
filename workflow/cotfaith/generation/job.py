"""One generation job: run the model until the store can answer all of the job's work."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, Protocol, TypeVar

from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.engines import open_engine
from cotfaith.generation.orders import Engine, Order, Refusal
from cotfaith.generation.segments import SegmentWriter
from cotfaith.records import Completion

T = TypeVar("T")


class Progress(Protocol):
    def expect(self, orders: int) -> None: ...

    def advance(self, tokens: int) -> None: ...


@dataclass
class Effort:
    """What the engine read and wrote. `seconds` leaves out loading the model."""

    requests: int = 0
    prompt_tokens: int = 0
    new_tokens: int = 0
    seconds: float = 0

    def add(self, completion: Completion, done: int = 0) -> None:
        """`done` of its tokens were written earlier, and only read now."""
        self.requests += 1
        self.prompt_tokens += completion.prompt_tokens + done
        self.new_tokens += completion.completion_tokens - done

    @property
    def tokens_per_second(self) -> float:
        return self.new_tokens / self.seconds if self.seconds else 0


def unsettled(work: Iterable[T], settle: Callable[[T], object]) -> list[T]:
    """The work for which `settle` raises Pending. The desk then holds its orders."""
    waiting = []
    for piece in work:
        try:
            settle(piece)
        except Pending:
            waiting.append(piece)
    return waiting


class _Pass(Generic[T]):
    """The work that the store cannot answer yet, and the orders for it.

    A forced answer may call for a second request with nearly the same long prompt. The engine is
    offered that at once, since it would have to read the prompt again in the next pass.
    """

    def __init__(
        self, work: Iterable[T], settle: Callable[[T], object], desk: Desk, progress: Progress
    ) -> None:
        self._settle, self._desk, self._progress = settle, desk, progress
        self._waiting_for: dict[str, list[int]] = defaultdict(list)
        self._under_way: set[str] = set()
        self.pieces: dict[int, T] = {}
        for number, piece in enumerate(work):
            self._try(number, piece)

    def _try(self, number: int, piece: T) -> None:
        try:
            self._settle(piece)
            self.pieces.pop(number, None)
        except Pending as pending:
            self.pieces[number] = piece
            self._waiting_for[pending.order.address].append(number)

    def _sequels(self, address: str) -> list[Order]:
        self._under_way.remove(address)
        for number in self._waiting_for.pop(address, ()):
            self._try(number, self.pieces[number])
        return self.orders()

    def orders(self) -> list[Order]:
        orders = [it for it in self._desk.take_orders() if it.address not in self._under_way]
        if orders:
            self._progress.expect(len(orders))
        return [self._offered(it) for it in orders]

    def _offered(self, order: Order) -> Order:
        self._under_way.add(order.address)
        if not (order.decoding.until_box_closes and self._desk.model.settings.is_local):
            return order
        return replace(order, sequels=partial(self._sequels, order.address))


def run_job(
    work: Iterable[T],
    settle: Callable[[T], object],
    desk: Desk,
    writer: SegmentWriter,
    progress: Progress,
    lost: Collection[str] = (),
    has_replies: bool = False,
) -> Effort:
    """A piece of work may need a further request once it has a reply, so this goes in passes.

    The model is loaded once, and only if there is something to generate. `lost` are the addresses
    that an earlier run got no reply for, and `has_replies` says that other work of the wave has.
    """
    engine: Engine | None = None
    effort = Effort()
    with closing(writer):
        while (current := _Pass(work, settle, desk, progress)).pieces:
            has_replies = has_replies or bool(desk.used)
            orders = [
                replace(it, was_lost=it.address in lost, follows_replies=has_replies)
                for it in current.orders()
            ]
            engine = engine or open_engine(desk.model, desk.tokens)
            started = time.monotonic()
            for order, result in engine.generate(orders):
                if isinstance(result, Refusal):
                    desk.refusals[order.address] = result
                    progress.advance(0)
                else:
                    desk.add(writer.append(order.address, result))
                    progress.advance(result.completion_tokens - order.done)
                    effort.add(result, order.done)
            effort.seconds += time.monotonic() - started
            work = current.pieces.values()
    return effort
