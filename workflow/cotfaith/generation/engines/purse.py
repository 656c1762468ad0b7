"""How a connection draws on its job's till, so that a budget never stops a reply half paid for.

Some replies can be stored only after further requests: a check for cut prompts, or the later
pieces of a translation.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cotfaith.generation.engines.billing import FREE, Bill, Till


class _Thread(threading.local):
    is_checking = False
    in_advance = 0


class Purse:
    """`sleep` raises once the job has stopped. With no till, nothing has a price."""

    def __init__(self, till: Till | None, sleep: Callable[[float], None]) -> None:
        self._till, self._sleep, self._own = till, sleep, _Thread()
        self._longest_prompt = 0

    @contextmanager
    def checking(self) -> Iterator[None]:
        """The block's requests may use the room that others leave, also after the job's stop."""
        self._own.is_checking = True
        try:
            yield
        finally:
            self._own.is_checking = False

    @contextmanager
    def in_advance(self, characters: int) -> Iterator[None]:
        """Reserve at once for all of the block's requests, which pay for their input alone."""
        if self._till and characters:
            self._till.reserve(Bill(characters), self._sleep)
            self._own.in_advance = characters
        try:
            yield
        finally:
            self._give_back()

    def _give_back(self) -> None:
        if self._till and self._own.in_advance:
            self._till.settle(Bill(self._own.in_advance), FREE)
            self._own.in_advance = 0

    def reserve(self, most: Bill) -> None:
        """The caller settles it at the till."""
        assert self._till
        if most.input <= self._own.in_advance:
            self._own.in_advance -= most.input
            return
        self._give_back()  # or the thread could wait for ever for what it holds itself
        if self._own.is_checking:
            self._till.reserve(most, time.sleep)
        else:
            # A check sends a prompt twice more. A translation has no output, and no check.
            self._longest_prompt = max(self._longest_prompt, most.input if most.output else 0)
            self._till.reserve(most, self._sleep, spare=Bill(2 * self._longest_prompt))
