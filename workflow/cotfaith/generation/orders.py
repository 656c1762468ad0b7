"""What an engine is given and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from cotfaith.generation.rendering import Prompt
from cotfaith.hashing import seed_from
from cotfaith.records import Completion, Decoding


@dataclass(frozen=True, slots=True)
class Order:
    """A completion that the store lacks. `budget` includes the tokens of a cut `earlier` one.

    `was_lost` says that an earlier run got no reply to it, and `follows_replies` that its wave
    has some. Once it has been yielded, `sequels` gives the orders that its reply calls for. An
    engine that still holds the prompt may take them on, and else they come in the next pass.
    """

    address: str
    prompt: Prompt
    decoding: Decoding
    seed: int
    budget: int
    earlier: Completion | None = None
    was_lost: bool = False
    follows_replies: bool = False
    sequels: Callable[[], list["Order"]] = field(default=list, compare=False, repr=False)

    @property
    def done(self) -> int:
        return self.earlier.completion_tokens if self.earlier else 0

    @property
    def stream_seed(self) -> int:
        """For engines that start their random stream anew with each call.

        With the first call's seed, a continuation would meet the same random numbers again and
        lean towards repeating the trace's start.
        """
        return seed_from(self.seed, self.done) if self.earlier else self.seed


@dataclass(frozen=True, slots=True)
class Refusal:
    """One request that cannot be served while others can. It is counted and never stored.

    `is_passing` says that it was lost to a fault, so that asking later may well succeed.
    """

    status: Literal["too_long", "missing"]
    note: str
    is_passing: bool = False


class Engine(Protocol):
    def generate(self, orders: Sequence[Order]) -> Iterator[tuple[Order, Completion | Refusal]]:
        """Yield each order once, as soon as it is finished."""
