"""Which start of a prompt is worth a place in a provider's cache.

A write costs 1.25 times the plain price, and a read about a tenth. So a start is marked only if
enough requests share it. No text changes: the last message is only sent in two parts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from cotfaith.generation.orders import Order

# No model caches fewer than 512 tokens. A mark on too short a start is ignored, and costs nothing.
_SHORTEST = 1000
_COMPARED_AT_ONCE = 10_000


def _starts(order: Order) -> Iterator[tuple[int, int, int]]:
    """For each line's end in the last message: its place, and the start's length and hash."""
    *before, last = order.prompt.messages
    # A provider puts the schema before the messages.
    name = hash((order.decoding.json_schema, *before))
    place, earlier = 0, sum(len(it.content) for it in before)
    for line in last.content.rstrip().split("\n")[:-1]:
        place, name = place + len(line) + 1, hash((name, line))
        if line.strip() and earlier + place >= _SHORTEST:
            yield place, earlier + place, name


def _shared(orders: Sequence[Order], least: int) -> dict[str, int]:
    sharers = Counter(name for order in orders for _, _, name in _starts(order))

    def gain(start: tuple[int, int, int]) -> float:
        _, length, name = start
        return length * (sharers[name] - least + 1) / sharers[name]

    gainful = ((it.address, [start for start in _starts(it) if gain(start) > 0]) for it in orders)
    best = {address: max(starts, key=gain) for address, starts in gainful if starts}
    takers = Counter(name for _, _, name in best.values())
    return {address: place for address, (place, _, name) in best.items() if takers[name] >= least}


def shared_starts(orders: Sequence[Order], least: int) -> dict[str, int]:
    """By address, how much of its last message an order shares with `least` or more in all."""
    found: dict[str, int] = {}
    for first in range(0, len(orders), _COMPARED_AT_ONCE):
        found |= _shared(orders[first : first + _COMPARED_AT_ONCE], least)
    return found


class Cache:
    """`mark` is what a provider wants on the part that ends a cached start."""

    def __init__(self, mark: dict[str, object], is_used: bool) -> None:
        self.is_used, self._mark = is_used, mark
        self._places: dict[str, int] = {}

    def plan(self, orders: Sequence[Order], at_once: int) -> None:
        """The requests that are `at_once` the first to arrive all miss the cache."""
        self._places = shared_starts(orders, 2 * at_once) if self.is_used else {}

    def messages(self, order: Order) -> list[dict[str, object]]:
        messages = order.prompt.messages
        sent: list[dict[str, object]] = [
            {"role": it.role, "content": it.content} for it in messages
        ]
        if self.is_used and (place := self._places.get(order.address)):
            text = messages[-1].content
            sent[-1]["content"] = [
                {"type": "text", "text": text[:place], **self._mark},
                {"type": "text", "text": text[place:]},
            ]
        return sent
