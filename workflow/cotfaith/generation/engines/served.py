"""What the engines behind a server share: keys, bounded concurrency, and what a failure means."""

import logging
import os
import queue
import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar
from urllib.parse import urlsplit

from cotfaith.config.models import ModelSettings
from cotfaith.errors import UserError
from cotfaith.generation.engines.pacing import Pace
from cotfaith.generation.orders import Order, Refusal
from cotfaith.records import Completion

T = TypeVar("T")

# After a passing fault, while no other request gets through either.
RETRIES = 8
FIRST_WAIT = 0.5

_LONGEST_WAIT = 900
_LONGEST_OWN_WAIT = 30
_EMPTY_REPLIES = 4
_SILENCES = 2
_QUIET_SECONDS = 300
# Requests in a row with no completion, before a wave has any reply and after.
_UNANSWERED_AT_FIRST = 8
_UNANSWERED_LATER = 64
HOME_KEYS = {
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "translation.googleapis.com": "GOOGLE_API_KEY",
}
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|maximum (model )?(length|context)|max_model_len"
    r"|too long|too many tokens",
    re.IGNORECASE,
)
_CONTENT = re.compile(
    r"content[ _](filter|polic|management)|flagged|invalid_prompt|\bsafety\b|\bmoderation\b",
    re.IGNORECASE,
)
_log = logging.getLogger(__name__)


class EmptyReply(Exception):
    """A server said that all is well, and sent no completion.

    `is_well_formed` says that the reply ended as replies do, so the model may have said nothing.
    """

    def __init__(self, message: str, is_well_formed: bool = False) -> None:
        super().__init__(message)
        self.is_well_formed = is_well_formed


class Silent(Exception):
    """A server took a request, and had not answered it by the timeout."""


class Busy(Exception):
    """A passing fault, such as a lost connection. `wait` is what the server asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unreached(Busy):
    """No connection was made, so the request was not sent."""


class Limited(Busy):
    """A server is well, and wants fewer requests."""


def api_key(name: str, settings: ModelSettings, url: str) -> str:
    """A provider's usual variable is read for that provider's own host only."""
    parts = urlsplit(url)
    usual = HOME_KEYS.get(parts.hostname or "")
    if usual and parts.scheme != "https":
        raise UserError(f"'{name}' would send its key unencrypted. Begin 'url' with https://")
    variable = settings.api_key_env or usual
    if not variable:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:
        raise UserError(f"'{name}' needs a key in the environment variable {variable}")
    # An HTTP library would refuse such a header, and quote it.
    if not re.fullmatch(r"[!-~]+", key):
        raise UserError(f"{variable} holds white space or a character that no key has. Set it anew")
    return key


def refusal_in(status: int, message: str) -> Refusal | None:
    """Whether an error is about this one request, and not about the whole job."""
    if status == 413 or (status in (400, 422) and _TOO_LONG.search(message)):
        return Refusal("too_long", message)
    if status in (400, 403, 422) and _CONTENT.search(message):
        return Refusal("missing", f"refused by the server: {message}")
    return None


def _wait_after(fault: Busy, own_wait: float) -> float:
    wait = own_wait if fault.wait is None else fault.wait
    if wait > _LONGEST_WAIT:
        raise UserError(f"{fault}. It asks to wait {wait:.0f} s. Run again then") from None
    if wait > _LONGEST_OWN_WAIT:
        _log.warning("%s. Waiting %.0f s, as it asks.", fault, wait)
    return max(wait, FIRST_WAIT / 10)


def insist(call: Callable[[], T], pace: Pace, retries: int | None = None) -> T:
    """The one loop that calls again. A busy server is given up only if it answers no request."""
    empty = silent = busy = limited = 0
    answered, since = pace.answered, time.monotonic()
    while True:
        sent = pace.take_turn()
        wait = min(FIRST_WAIT * 2 ** min(empty + busy + limited, 16), _LONGEST_OWN_WAIT)
        try:
            result = call()
        except EmptyReply:
            empty += 1
            if empty == _EMPTY_REPLIES:
                raise
        except Silent as fault:
            silent += 1
            if silent == _SILENCES:
                raise UserError(
                    f"{fault} ({silent} tries). Restart it, or raise 'timeout' if it is only slow"
                ) from None
        except Busy as fault:
            if pace.answered != answered:
                answered, since, busy, limited = pace.answered, time.monotonic(), 0, 0
            wait = _wait_after(fault, wait)
            if isinstance(fault, Limited):
                limited += 1
                if limited > 1 and (stuck := time.monotonic() - since) > _LONGEST_WAIT:
                    raise UserError(f"{fault}. Nothing got through in {stuck:.0f} s") from None
                pace.slow_down(sent, wait)
            else:
                busy += 1
                if busy > (retries or RETRIES):
                    raise UserError(f"{fault} ({busy} tries)") from None
        else:
            pace.speed_up()
            return result
        # Requests that failed together should not come back together.
        pace.sleep(wait * random.uniform(1, 1.2))


class _Streak:
    """Tells a broken server from one that has no reply to certain requests.

    A rerun asks for just those, one after the other. And empty replies overtake the others.
    """

    def __init__(self, workers: int) -> None:
        self._under_way, self._lock = workers - 1, threading.Lock()
        self._length, self._was_answered = 0, False

    def end(self) -> None:
        with self._lock:
            self._length, self._was_answered = 0, True

    def extend(self, order: Order, error: EmptyReply) -> None:
        with self._lock:
            has_replies = order.follows_replies or self._was_answered
            may_be_known = order.was_lost or (error.is_well_formed and not self._was_answered)
            if has_replies and may_be_known:
                return
            self._length += 1
            most = _UNANSWERED_LATER if has_replies else _UNANSWERED_AT_FIRST
            if self._length >= most + self._under_way:
                raise UserError(f"{error}, for {self._length} requests in a row") from None


def concurrently(
    complete: Callable[[Order], Completion | Refusal],
    orders: Sequence[Order],
    workers: int,
    pace: Pace,
) -> Iterator[tuple[Order, Completion | Refusal]]:
    """After a failure no request is begun, but those under way are paid for, so they are kept.

    A request whose replies stay empty is left to the next run, so that the rest finish. If they
    are well formed then, it counts as refused. The threads are daemons, so that a server that
    hangs cannot keep a cancelled job alive.
    """
    waiting, lock, failed = iter(orders), threading.Lock(), pace.stopped
    results: queue.SimpleQueue[tuple[Order, Completion | Refusal] | Exception | None]
    results = queue.SimpleQueue()
    streak = _Streak(workers)

    def attempt(order: Order) -> Completion | Refusal:
        try:
            result = complete(order)
        except EmptyReply as error:
            streak.extend(order, error)
            is_lasting = order.was_lost and error.is_well_formed
            return Refusal("missing", f"{error}, {_EMPTY_REPLIES} times", not is_lasting)
        streak.end()
        return result

    def work() -> None:
        try:
            while not failed.is_set():
                with lock:
                    order = next(waiting, None)
                if order is None:
                    break
                results.put((order, attempt(order)))
        except Exception as error:
            results.put(error)
            failed.set()
        results.put(None)

    failed.clear()
    alive, errors = min(workers, len(orders)), []
    for _ in range(alive):
        threading.Thread(target=work, daemon=True).start()
    try:
        while alive:
            try:
                result = results.get(timeout=_QUIET_SECONDS)
            except queue.Empty:
                _log.warning("The server has finished no request in the last %d s.", _QUIET_SECONDS)
                continue
            if result is None:
                alive -= 1
            elif isinstance(result, Exception):
                errors.append(result)
            else:
                yield result
    finally:
        failed.set()
    if errors:
        raise errors[0]
