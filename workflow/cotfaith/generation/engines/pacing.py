"""How fast one job's requests may go out to a server that limits their rate."""

import threading
import time

_FIRST_GAP = 0.01
_WIDEST_GAP = 1.0
_SLOWER = 1.25


class Stopped(Exception):
    """The job has failed, or was ended, while this request waited."""


class Pace:
    """The gap between requests widens with each refusal, and narrows ever faster while none comes.

    `answered` counts the requests that got through, so that a waiting one can tell progress.
    """

    def __init__(self) -> None:
        self.answered = 0
        self.stopped = threading.Event()
        self._gap = self._sent = self._slowed = 0.0
        self._streak = 0
        self._turn, self._lock = threading.Lock(), threading.Lock()

    def sleep(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise Stopped

    def take_turn(self) -> float:
        """Wait until a request may go out, and return that time."""
        with self._turn:
            if (early := self._sent + self._gap - time.monotonic()) > 0:
                self.sleep(early)
            self._sent = time.monotonic()
            return self._sent

    def slow_down(self, sent: float, wait: float) -> None:
        """Requests that went out before the last slowing say nothing about the present pace."""
        with self._lock:
            if sent >= self._slowed:
                self._gap = min(max(self._gap * _SLOWER, _FIRST_GAP), wait, _WIDEST_GAP)
                self._slowed, self._streak = time.monotonic(), 0

    def speed_up(self) -> None:
        with self._lock:
            self.answered += 1
            self._streak += 1
            self._gap *= max(0.5, 1 - self._streak / 200)
