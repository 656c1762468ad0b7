"""A generation job's progress, for the terminal, its log and a file that others can watch."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from cotfaith.generation.orders import Refusal
from cotfaith.runs.attempts import (
    Attempt,
    attempts_before,
    cause_of,
    needs_mending,
    write_attempts,
)
from cotfaith.runs.processes import SHOWS_PROGRESS, Process
from cotfaith.runs.workload import Receipt

_EVERY_SECONDS = 15
_log = logging.getLogger(__name__)


class Progress:
    """`at_first` is called once the first request is done."""

    def __init__(
        self, label: str, file: Path, attempt: Attempt, at_first: Callable[[], None]
    ) -> None:
        self._label, self._file, self._attempt, self._at_first = label, file, attempt, at_first
        self._earlier = attempts_before(file, attempt.number)
        self._shown = time.time()

    @property
    def _seconds(self) -> float:
        return time.time() - self._attempt.started

    def expect(self, orders: int) -> None:
        self._attempt.requests += orders
        self._show()

    def advance(self, tokens: int) -> None:
        attempt = self._attempt
        attempt.done += 1
        attempt.tokens += tokens
        if attempt.done == 1:
            self._at_first()
        if attempt.done == attempt.requests or time.time() - self._shown > _EVERY_SECONDS:
            self._show()

    def wait_for(self, batches: int) -> None:
        if batches != self._attempt.batches:
            self._attempt.batches = batches
            self._note()
            if batches:
                _log.info("%s: %s, which may take a day", self._label, self._attempt.waiting)

    def note_lost(self, requests: int) -> None:
        self._attempt.lost = requests

    def _show(self) -> None:
        self._shown, attempt = time.time(), self._attempt
        self._note()
        counts = f"{attempt.done} of {attempt.requests} requests, {attempt.tokens} tokens"
        _log.info("%s: %s in %.0f s", self._label, counts, self._seconds)

    def _note(self) -> None:
        self._attempt.updated = time.time()
        write_attempts(self._file, [*self._earlier, self._attempt])

    def _beat(self, over: threading.Event) -> None:
        is_watched = os.environ.get(SHOWS_PROGRESS) and not self._attempt.slurm_job
        while not over.wait(1 if is_watched else _EVERY_SECONDS):
            with suppress(OSError):
                self._note()

    @contextmanager
    def watching(self, log: Path) -> Iterator[None]:
        """Note that the job lives, even while no request ends, and then how it ended."""
        self._attempt.process, over = Process.own(), threading.Event()
        heart = threading.Thread(target=self._beat, args=[over], daemon=True)
        self._note()
        heart.start()
        try:
            yield
            self._attempt.ended = "done"
        except BaseException as error:
            self._attempt.ended = cause_of(error, log)
            self._attempt.needs_mending = needs_mending(error, log)
            self._attempt.message = str(error)[:1000] if isinstance(error, Exception) else ""
            raise
        finally:
            over.set()
            heart.join()
            with suppress(OSError):  # on a full disk, this would hide the job's own error
                self._note()

    def receipt(self, refusals: Mapping[str, Refusal]) -> Receipt:
        return Receipt(
            requests=self._attempt.done,
            tokens=self._attempt.tokens,
            seconds=round(self._seconds, 1),
            refusals=dict(refusals),
        )
