"""One generation job: run the model until the store can answer all of the job's work."""

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from cotfaith.generation.desk import Desk, Pending
from cotfaith.generation.engines import open_engine
from cotfaith.generation.orders import Engine, Refusal
from cotfaith.generation.segments import SegmentWriter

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
        while work := unsettled(work, settle):
            has_replies = has_replies or bool(desk.used)
            orders = [
                replace(it, was_lost=it.address in lost, follows_replies=has_replies)
                for it in desk.take_orders()
            ]
            progress.expect(len(orders))
            engine = engine or open_engine(desk.model, desk.tokens)
            started = time.monotonic()
            for order, result in engine.generate(orders):
                if isinstance(result, Refusal):
                    desk.refusals[order.address] = result
                    progress.advance(0)
                else:
                    desk.add(writer.append(order.address, result))
                    progress.advance(result.completion_tokens - order.done)
                    effort.requests += 1
                    effort.prompt_tokens += result.prompt_tokens + order.done
                    effort.new_tokens += result.completion_tokens - order.done
            effort.seconds += time.monotonic() - started
    return effort
