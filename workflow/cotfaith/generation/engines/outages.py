"""A server that goes away during a job may come back with other weights."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from cotfaith.errors import UserError

_CHECK: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


@contextmanager
def after_each_outage(check: Callable[[], None]) -> Iterator[None]:
    """For the connections that this thread opens in the block."""
    token = _CHECK.set(check)
    try:
        yield
    finally:
        _CHECK.reset(token)


class Outages:
    def __init__(self) -> None:
        self._check, self._lock = _CHECK.get(), threading.Lock()
        self._is_due, self._failure = False, ""

    def note(self) -> None:
        self._is_due = True

    def wait_for_check(self) -> None:
        """Before each request. One thread checks for all."""
        with self._lock:
            if self._check and self._is_due and not self._failure:
                self._is_due = False
                try:
                    self._check()
                except UserError as error:
                    self._failure = str(error)
            if self._failure:
                raise UserError(self._failure)
